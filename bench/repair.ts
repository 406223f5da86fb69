import { fix } from '../commands/solve.ts';
import { sum } from '../core/numbers.ts';
import { judge } from '../metrics/judge.ts';
import { vertexCountOf } from '../rig/character.ts';
import { printRates, seededFaults } from './calibration.ts';

/** How many of the seeded faults that the check catches `fix` clears, and how much it touches. */
export async function benchRepair(seeds: readonly number[]): Promise<void> {
  const outcomes = [];
  for await (const { label, kind, faulty, namedIn } of seededFaults(seeds)) {
    if (namedIn(judge(faulty, { poses: ['rest'] }).findings).length === 0) continue;
    const fixed = await fix(faulty);
    const touched = sum(fixed.changes.map(({ changed }) => changed)) / sum(faulty.meshes.map(vertexCountOf));
    const settled = (await fix(fixed)).changes.length === 0;
    const good = namedIn(fixed.after).length === 0;
    if (!good || touched > 0.1 || !settled)
      console.log(
        `${label}: ${good ? 'cleared' : 'not cleared'}, ${(100 * touched).toFixed(1)}% touched${settled ? '' : ', changed again'}`,
      );
    outcomes.push({ kind, good, touched, settled });
  }
  printRates(outcomes, 'cleared');
  console.log(
    `Vertices touched: ${((100 * sum(outcomes.map(({ touched }) => touched))) / outcomes.length).toFixed(1)}% on average, over 10% in ${outcomes.filter(({ touched }) => touched > 0.1).length} cases. A second run changed ${outcomes.filter(({ settled }) => !settled).length}.`,
  );
}

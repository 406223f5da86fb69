// How well the default limits tell shipped characters from faulty ones.
import { readCharacter } from '../commands/io/character-files.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import { judge } from '../metrics/judge.ts';
import type { Character } from '../rig/character.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';
import { FAULTS, type FaultKind, seedFault } from './faults.ts';

export interface SeededFault {
  readonly label: string;
  readonly kind: FaultKind;
  readonly faulty: Character;
  /** The errors of a character that fit this fault and that the clean file does not have. */
  readonly namedIn: (findings: readonly Finding[]) => Finding[];
}

export const errorsOf = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ severity }) => severity === 'error');

/** Every kind of fault in every corpus character that has a place for it, once for each seed. */
export async function* seededFaults(seeds: readonly number[]): AsyncGenerator<SeededFault> {
  for (const [place, file] of corpusFiles().entries()) {
    const clean = await readCharacter(file);
    const before = errorsOf(judge(clean).findings);
    const isNew = (finding: Finding): boolean =>
      !before.some(({ code, bones }) => code === finding.code && bones[0] === finding.bones[0]);
    for (const [number, kind] of (Object.keys(FAULTS) as FaultKind[]).entries()) {
      for (const seed of seeds) {
        const faulty = seedFault(clean, kind, 10_000 * seed + 100 * place + number);
        const fitting: readonly string[] = FAULTS[kind];
        if (faulty)
          yield {
            label: `${shortName(file)}, ${kind}, seed ${seed}`,
            kind,
            faulty,
            namedIn: (findings) =>
              errorsOf(findings).filter((finding) => fitting.includes(finding.code) && isNew(finding)),
          };
      }
    }
  }
}

export function printRates(outcomes: readonly { kind: FaultKind; good: boolean }[], verb: string): void {
  const row = (name: string, some: typeof outcomes): (string | number)[] => {
    const good = some.filter((outcome) => outcome.good).length;
    return [name, some.length, good, `${((100 * good) / some.length).toFixed(1)}%`];
  };
  printTable(
    ['fault', 'seeded', verb, 'rate'],
    [
      ...Object.keys(FAULTS).map((kind) =>
        row(
          kind,
          outcomes.filter((outcome) => outcome.kind === kind),
        ),
      ),
      row('all', outcomes),
    ],
  );
}

export async function benchCalibration(seeds: readonly number[]): Promise<void> {
  const rows = [];
  for (const file of corpusFiles()) {
    const { findings } = judge(await readCharacter(file));
    rows.push([
      shortName(file),
      errorsOf(findings)
        .map(({ code }) => code)
        .join(', ') || 'passes',
      findings.length - errorsOf(findings).length,
    ]);
  }
  printTable(['authored weights', 'errors', 'warnings'], rows);
  const outcomes = [];
  for await (const { label, kind, faulty, namedIn } of seededFaults(seeds)) {
    // Most faults show in the weights, and posing a hundred frames for each would only take time.
    const good =
      namedIn(judge(faulty, { poses: ['rest'] }).findings).length > 0 || namedIn(judge(faulty).findings).length > 0;
    if (!good) console.log(`missed: ${label}`);
    outcomes.push({ kind, good });
  }
  printRates(outcomes, 'caught');
}

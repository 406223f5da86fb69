// How time and memory grow with the size of a mesh and the number of characters.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readCharacter } from '../commands/io/character-files.ts';
import { unweighted } from '../commands/weights.ts';
import { range, sum } from '../core/numbers.ts';
import { printTable } from './corpus.ts';
import { inScratch, timeCommand, writeSample } from './timing.ts';

/** The same work at about 75 thousand and 1.2 million vertices. */
export function benchScale(): Promise<void> {
  return inScratch(async (folder) => {
    const source = await writeSample(folder, 1);
    const out = join(folder, 'out.glb');
    const rows = [];
    for (const detail of [3, 5]) {
      const file = await writeSample(folder, detail);
      const heat = timeCommand(['bind', file, '--method', 'heat', '--overwrite', '-o', out], 1);
      const bound = timeCommand(['bind', file, '--overwrite', '-o', out], 1);
      const result = await readCharacter(out);
      const [check, ...others] = [
        ['check', out],
        ['transfer', source, file, '-o', out],
        ['weights', 'cleanup', file, '-o', out],
      ].map((words) => timeCommand(words, 1));
      rows.push([
        sum(result.meshes.map((mesh) => mesh.positions.length / 3)),
        ...[heat, bound, check, ...others].map(
          ({ whole, gibibytes }) => `${whole.toFixed(1)} s, ${gibibytes.toFixed(2)} GiB`,
        ),
        check.whole / heat.whole,
        unweighted(result).length,
      ]);
    }
    printTable(
      ['vertices', 'heat', 'default bind', 'check', 'transfer', 'cleanup', 'check / heat', 'meshes with bare vertices'],
      rows,
    );
  });
}

/** The check of 20 copies of the sample, on one thread and on two. */
export function benchThreads(): Promise<void> {
  return inScratch(async (folder) => {
    const [source, copies] = [await writeSample(folder, 1), join(folder, 'copies')];
    mkdirSync(copies);
    for (const copy of range(20)) copyFileSync(source, join(copies, `${copy}.glb`));
    const costs = [1, 2].map((threads) => timeCommand(['check', copies, '--threads', `${threads}`]));
    printTable(
      ['threads', 'seconds for 20 characters', 'times faster than one thread', 'peak GiB'],
      costs.map(({ whole, gibibytes }, index) => [index + 1, whole, costs[0].whole / whole, gibibytes]),
    );
  });
}

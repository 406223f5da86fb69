// How time and memory grow with the size of a mesh and the number of characters.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readCharacter } from '../commands/io/character-files.ts';
import { unweighted } from '../commands/weights.ts';
import { range, sum } from '../core/numbers.ts';
import { vertexCountOf } from '../rig/character.ts';
import { printTable } from './corpus.ts';
import { inScratch, timeCommand, writeSample } from './timing.ts';

/** The same work at about 75 thousand and 1.2 million vertices. It takes minutes, so each row is printed as it is measured. */
export function benchScale(): Promise<void> {
  return inScratch(async (folder) => {
    const source = await writeSample(folder, 1);
    const out = join(folder, 'out.glb');
    for (const detail of [3, 5]) {
      const file = await writeSample(folder, detail);
      const vertices = sum((await readCharacter(file)).meshes.map(vertexCountOf));
      console.log(
        `\n| ${vertices} vertices | seconds | CPU seconds | peak GiB | times heat's time |\n${'| --- '.repeat(5)}|`,
      );
      const commands = {
        heat: ['bind', file, '--method', 'heat', '--overwrite', '-o', out],
        'default bind': ['bind', file, '--overwrite', '-o', out],
        'check of the default bind': ['check', out],
        transfer: ['transfer', source, file, '-o', out],
        cleanup: ['weights', 'cleanup', file, '-o', out],
      };
      let heat: number | undefined;
      for (const [name, words] of Object.entries(commands)) {
        const { whole, cpu, gibibytes } = timeCommand(words, 1);
        heat ??= whole;
        console.log(
          `| ${name} | ${[whole, cpu, gibibytes, whole / heat].map((figure) => figure.toFixed(2)).join(' | ')} |`,
        );
        if (unweighted(await readCharacter(out)).length > 0) throw new Error(`${name} left vertices without weights.`);
      }
    }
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
      ['threads', 'seconds for 20 characters', 'times faster than one thread', 'CPU seconds', 'peak GiB'],
      costs.map(({ whole, cpu, gibibytes }, index) => [index + 1, whole, costs[0].whole / whole, cpu, gibibytes]),
    );
  });
}

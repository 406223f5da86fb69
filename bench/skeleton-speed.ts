// What the whole of `rig` costs, with its bind and its check.
import { basename, join } from 'node:path';
import { readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { sum } from '../core/numbers.ts';
import { meshOnly } from '../samples/assemble.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { corpusFiles, printTable } from './corpus.ts';
import { inScratch, timeCommand } from './timing.ts';

/** `rig` beside a `heat` bind to the skeleton that it built: on the sample at each detail, and on some of the corpus. */
export function benchRigSpeed(details: readonly number[] = [1, 3, 5], pattern: string = 'generated/*'): Promise<void> {
  return inScratch(async (folder) => {
    const samples = details.map((detail) => join(folder, `sample-${detail}.glb`));
    for (const [i, file] of samples.entries()) await writeCharacter(file, meshOnly(humanoidSample(details[i])));
    const [rigged, rows] = [join(folder, 'rigged.glb'), [] as (string | number)[][]];
    for (const file of [...samples, ...corpusFiles(pattern)]) {
      // A sample may take most of a minute, but a short command needs a median.
      const runs = samples.includes(file) ? 1 : 5;
      const rig = timeCommand(['rig', file, '-o', rigged], runs);
      const heat = timeCommand(
        ['bind', rigged, '--method', 'heat', '--overwrite', '-o', join(folder, 'heat.glb')],
        runs,
      );
      const vertices = sum((await readCharacter(rigged)).meshes.map(({ positions }) => positions.length / 3));
      rows.push([basename(file), vertices, rig.whole, heat.whole, rig.whole / heat.whole, rig.gibibytes]);
    }
    printTable(['mesh', 'vertices', 'rig, s', 'heat, s', 'rig / heat', 'peak GiB of rig'], rows);
  });
}

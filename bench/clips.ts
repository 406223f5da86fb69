// How the time and the memory of a check grow with the number of clips.

import { join } from 'node:path';
import { readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { range } from '../core/numbers.ts';
import { corpusFiles, printTable } from './corpus.ts';
import { inScratch, timeCommand } from './timing.ts';

const [FEW, MANY] = [20, 200];

/** The longer list repeats the shorter, each copy with keys of its own, so that it is ten times the work. */
export async function benchClips(): Promise<void> {
  const library = await readCharacter(corpusFiles('characters/mannequin/*.gltf')[0]);
  const [other] = corpusFiles('characters/male.glb');
  await inScratch(async (folder) => {
    const files = [FEW, MANY].map((count) => ({ count, path: join(folder, `clips-${count}.glb`) }));
    for (const { count, path } of files) {
      const clips = range(count).map((i) => ({ ...library.clips[i % FEW], name: `clip-${i}` }));
      await writeCharacter(path, { ...library, clips });
    }
    const ways: Record<string, (path: string) => string[]> = {
      'its own': (path) => [path],
      retargeted: (path) => [other, '--clips-from', path],
    };
    const rows = Object.entries(ways).map(([name, wordsFor]) => {
      const [few, many] = files.map(({ path }) =>
        timeCommand(['check', ...wordsFor(path), '--poses', 'clips', '--threads', '1'], 1),
      );
      const [small, large] = [few, many].map(({ gibibytes }) => Math.round(1024 * gibibytes));
      return [name, few.cpu, many.cpu, many.cpu / few.cpu, small, large, large / small];
    });
    printTable(['clips', `${FEW}, CPU s`, `${MANY}, CPU s`, 'ratio', `${FEW}, MiB`, `${MANY}, MiB`, 'ratio'], rows);
  });
}

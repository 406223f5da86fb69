import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { ROOT, scratch } from './files.ts';
import { withClipThrough } from './motion.ts';
import { coarseBound, coarseHumanoid } from './shapes.ts';

export const page = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');
export const blocks = (name, language) =>
  [...page(name).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, 'gs'))].map(([, text]) => text);

/** A folder with the files that the examples speak of. */
export async function exampleFolder() {
  const [folder, hero] = [scratch(), await coarseBound()];
  await writeCharacter(join(folder, 'hero.glb'), hero);
  for (const name of ['mesh', 'coat', 'boots'])
    await writeCharacter(join(folder, `${name}.glb`), meshOnly(coarseHumanoid()));
  await writeCharacter(join(folder, 'run.fbx'), withClipThrough(hero, ['rest', 'stride']));
  return folder;
}

/** The lines of a page's shell examples that run skinproof, without that word. The studio runs until it is stopped. */
export const commandsOf = (name) =>
  blocks(name, 'sh')
    .flatMap((block) => block.split('\n'))
    .flatMap((line) => /^(?:npx )?skinproof (?!studio)(.*?)\s*(#.*)?$/.exec(line)?.[1] ?? []);

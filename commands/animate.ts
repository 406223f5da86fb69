import { Analysis } from '../anatomy/analysis.ts';
import { requireOptions } from '../config/operation-options.ts';
import { requireChoice } from '../core/choices.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { listed } from '../core/wording.ts';
import { beginStage, type Work } from '../core/work.ts';
import { stemOf } from '../formats/file-names.ts';
import { retargetClips } from '../poses/retarget/retarget.ts';
import { type Character, type Clip, uniqueNames } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { type ReadOptions, readCharacter } from './io/character-files.ts';
import { loadSettings, type ProjectOptions } from './io/project.ts';

/** The options of `animate`. */
export interface AnimateOptions extends ProjectOptions, ReadOptions, Pick<Work, 'signal' | 'onProgress'> {
  /** The characters or files whose clips to take: glTF, FBX, BVH or VRMA. */
  readonly clipsFrom: string | Character | readonly (string | Character)[];
  /** Take only the clips with these names. */
  readonly only?: readonly string[] | undefined;
  /** Roles by bone name, for the character that is animated. */
  readonly roles?: Analysis['options']['roles'];
}

/** A character with clips that were made for other skeletons. */
export interface AnimatedCharacter extends Character {
  /** The clips that it was given, with their duration in seconds and the file that each came from. */
  readonly added: readonly { readonly name: string; readonly duration: number; readonly from: string }[];
}

/** Mixamo calls every clip "mixamo.com", and a VRMA seldom names its own: the file's name then says more. */
function namedClips({ name: file, clips }: Character): Clip[] {
  const isUnnamed = clips.length === 1 && /^(clip_0|mixamo\.com|Take 001|Armature\|mixamo\.com.*)$/.test(clips[0].name);
  return isUnnamed ? [{ ...clips[0], name: stemOf(file) }] : [...clips];
}

/**
 * Retargets the clips of other files, and stores them under their own names. A clip of the character that has such a name
 * is replaced.
 * @example const runner = await animate(hero, { clipsFrom: ['run.fbx', 'wave.bvh'] });
 */
export async function animate(character: Character, options: AnimateOptions): Promise<AnimatedCharacter> {
  requireCharacter(character);
  requireOptions('animate', options);
  const given = [options.clipsFrom ?? []].flat();
  if (given.length === 0)
    throw inputError('invalid-option', (option) => `Name the files to take clips from with ${option('clipsFrom')}.`);
  const { roles } = await loadSettings(character.name, options);
  const target = new Analysis(character, { roles });
  const sources: Character[] = [];
  for (const each of given) {
    const source =
      typeof each === 'string' ? await readCharacter(each, options) : requireCharacter(each, 'A source of clips');
    sources.push({ ...source, clips: namedClips(source) });
  }
  const offered = sources.flatMap(({ clips }) => clips.map(({ name }) => name));
  const chosen = options.only?.map((name) => requireChoice('clip', name, offered));
  // A character with no skeleton is at fault itself, not the first file that is read for it.
  void target.rig;
  const made: { clip: Clip; from: string }[] = [];
  for (const [index, source] of sources.entries()) {
    beginStage(options, `retargeting ${source.name}`, index / sources.length);
    const clips = source.clips.filter(({ name }) => chosen?.includes(name) ?? true);
    if (chosen && clips.length === 0) continue;
    for (const clip of await aboutFile(source.name, () => retargetClips({ ...source, clips }, target)))
      made.push({ clip, from: source.name });
  }
  const names = uniqueNames(
    made.map(({ clip }) => clip.name),
    'clip',
  );
  const kept = character.clips.filter(({ name }) => !names.includes(name));
  const replaced = character.clips.filter(({ name }) => names.includes(name)).map(({ name }) => name);
  return {
    ...character,
    clips: [...kept, ...made.map(({ clip }, i) => ({ ...clip, name: names[i] }))],
    added: made.map(({ clip, from }, i) => ({ name: names[i], duration: clip.duration, from })),
    notes:
      replaced.length > 0 ? [`The character's own clips of the same names are replaced: ${listed(replaced)}.`] : [],
  };
}

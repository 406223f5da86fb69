import { extname } from 'node:path';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { ConvertedSource } from '../formats/conversion.ts';
import { withNeutralJoint } from '../formats/neutral-joint.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { type ReadOptions, readCharacter, requireWritable, writeCharacter } from './io/character-files.ts';
import { openProject, type ProjectOptions } from './io/project.ts';

/** The options of `convert`. */
export interface ConvertOptions extends ProjectOptions, ReadOptions {}

/** What `convert` wrote. */
export interface Conversion {
  /** How many of each the character has. */
  readonly meshes: number;
  readonly joints: number;
  readonly clips: number;
  /** What reading left out, and what the written file could not hold. */
  readonly notes: readonly string[];
}

/**
 * Writes a character, or the one in a file, in the format that the ending of `output` names, and says what it could not keep.
 * @example const { notes } = await convert('hero.glb', 'hero.fbx');
 */
export async function convert(
  input: string | Character,
  output: string,
  options: ConvertOptions = {},
): Promise<Conversion> {
  requireOptions('convert', options);
  if (typeof output !== 'string') throw inputError('invalid-option', 'The second argument of convert must be a path.');
  requireWritable(output, typeof input === 'string' ? input : output);
  // A config has no say in a conversion, but a faulty one is refused as by every command.
  await openProject(options);
  const read = typeof input === 'string' ? await readCharacter(input, options) : requireCharacter(input);
  const becomesGltf = read.source instanceof ConvertedSource && extname(output).toLowerCase() !== '.fbx';
  const character = becomesGltf ? withNeutralJoint(read) : read;
  const notes = [...character.notes];
  await writeCharacter(output, character, { onNote: (note) => notes.push(note) });
  return { meshes: character.meshes.length, joints: character.joints.length, clips: character.clips.length, notes };
}

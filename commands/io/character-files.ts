import { extname } from 'node:path';
import { requireOptions } from '../../config/operation-options.ts';
import { aboutFile, inputError } from '../../core/errors.ts';
import { decodeCharacter } from '../../formats/decode.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import type { Character } from '../../rig/character.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import { readBytes, writeAtomically } from './disk.ts';
import { resourcesBeside, writeLooseGltf } from './side-files.ts';

/** The options of `readCharacter`, and of commands that read a model. */
export interface ReadOptions {
  /** Read buffers and pictures that lie outside the model's folder. URLs are never fetched. */
  readonly allowOutside?: boolean | undefined;
}

/** The writers of the formats that are one file, by its ending. Each is loaded when it is needed. */
const ENCODERS: Record<string, () => Promise<typeof writeGlb>> = {
  '.glb': async () => writeGlb,
  '.vrm': async () => (await import('../../formats/gltf/write-vrm.ts')).writeVrm,
  '.fbx': async () => (await import('../../formats/fbx/write.ts')).writeFbx,
};

const endingOf = (path: string): string => extname(path).toLowerCase();

/** A `.blend` is plain, or compressed with Zstandard or gzip. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: gzip's signature starts with one.
const BLEND_START = /^(BLENDER|\x28\xb5\x2f\xfd|\x1f\x8b)/;

/**
 * Whether a path names a Blender file.
 * @example isBlend('hero.blend'); // true
 */
export function isBlend(path: string): boolean {
  return endingOf(path) === '.blend';
}

function requirePath(path: unknown, operation: string): void {
  if (typeof path !== 'string')
    throw inputError('invalid-option', `The first argument of ${operation} must be a path.`);
}

/**
 * Reads a glTF, GLB, VRM, FBX or OBJ file, or a `.blend` through an installed Blender. It throws an `InputError` if the
 * file is missing or invalid.
 * @example const hero = await readCharacter('hero.glb');
 */
export async function readCharacter(path: string, options: ReadOptions = {}): Promise<Character> {
  requirePath(path, 'readCharacter');
  requireOptions('readCharacter', options);
  const bytes = await readBytes(path);
  return aboutFile(path, async () =>
    isBlend(path) && BLEND_START.test(Buffer.from(bytes.subarray(0, 7)).toString('latin1'))
      ? (await import('../blender/blend-file.ts')).readBlend(path, bytes)
      : decodeCharacter(path, bytes, resourcesBeside(path, options.allowOutside)),
  );
}

/**
 * Throws unless `writeCharacter` supports the path's extension, so that a command can fail before it starts work.
 * `from` is the file that the character is read from.
 * @example requireWritable('hero.glb');
 */
export function requireWritable(path: string, from: string = path): void {
  if (isBlend(path) && !isBlend(from))
    throw inputError('invalid-option', 'A .blend is written only from a .blend. End the name in .glb.', path);
  if (![...Object.keys(ENCODERS), '.gltf', '.blend'].includes(endingOf(path))) {
    throw inputError(
      'invalid-option',
      'The name does not say which format to write. End it in .glb, .gltf, .vrm or .fbx.',
      path,
    );
  }
}

/** The options of `writeCharacter`. */
export interface WriteOptions {
  /** Is told of anything that the file could not hold, such as a texture whose image is missing. */
  readonly onNote?: ((note: string) => void) | undefined;
}

/**
 * Writes a character atomically, keeping what was not changed from its source file. The extension chooses the format:
 * `.glb`, `.gltf`, `.vrm` or `.fbx`, or `.blend` for a character that was read from one.
 * @example await writeCharacter('bound.glb', await bind(hero));
 */
export async function writeCharacter(path: string, character: Character, options: WriteOptions = {}): Promise<void> {
  requirePath(path, 'writeCharacter');
  requireCharacter(character);
  requireOptions('writeCharacter', options);
  requireWritable(path);
  if (isBlend(path))
    return aboutFile(path, async () =>
      (await import('../blender/blend-file.ts')).writeBlend(path, character, options.onNote),
    );
  if (isBlend(character.name))
    options.onNote?.(
      'Of a .blend, only the meshes at rest, the bones, the weights and samples of the actions are written. For UVs, materials and shape keys, write a .blend and export that from Blender.',
    );
  if (endingOf(path) === '.gltf') return writeLooseGltf(path, character, options.onNote);
  const encode = await ENCODERS[endingOf(path)]();
  await writeAtomically(path, await aboutFile(path, () => encode(character, options.onNote)));
}

import { createHash } from 'node:crypto';
import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { requireOptions } from '../../config/operation-options.ts';
import { aboutFile, inputError } from '../../core/errors.ts';
import { decodeCharacter } from '../../formats/decode.ts';
import type { ReadResource } from '../../formats/gltf/container.ts';
import { writeGlb, writeGltfParts } from '../../formats/gltf/write.ts';
import type { Character } from '../../rig/character.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import { exists, readBytes, writeAtomically } from './disk.ts';

/** The options of `readCharacter`, and of commands that read a model. */
export interface ReadOptions {
  /** Read buffers and pictures that lie outside the model's folder. URLs are never fetched. */
  readonly allowOutside?: boolean | undefined;
}

/**
 * Whether a path is the folder or lies under it. Symbolic links are not resolved.
 * @example isInside('/models', '/models/../other'); // false
 */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

function pathOfUri(folder: string, uri: string): string {
  const decoded = uri.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  return resolve(folder, decoded.replaceAll('\\', '/'));
}

function resourcesBeside(model: string, { allowOutside }: ReadOptions): ReadResource {
  const folder = resolve(dirname(model));
  return async (uri: string): Promise<Uint8Array> => {
    if (/^([a-z][a-z0-9+.-]+:|\/\/)/i.test(uri))
      throw inputError(
        'invalid-file',
        `It refers to the URL "${uri}", and nothing is ever fetched. Put that file beside the model and refer to it by name.`,
      );
    const path = pathOfUri(folder, uri);
    const inside =
      isInside(folder, path) && isInside(await realpath(folder), await realpath(path).catch(() => realpath(folder)));
    if (!inside && !allowOutside)
      throw inputError(
        'file-access',
        (option) =>
          `It refers to "${uri}", outside its own folder. Move that file in, or pass ${option('allowOutside')}.`,
      );
    if (!(await exists(path)))
      throw inputError('invalid-file', `It refers to "${uri}", which is missing. Put that file beside the model.`);
    return readBytes(path);
  };
}

/** A `.blend` is plain, or compressed with Zstandard or gzip. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: gzip's signature starts with one.
const BLEND_START = /^(BLENDER|\x28\xb5\x2f\xfd|\x1f\x8b)/;

/**
 * Whether a path names a Blender file.
 * @example isBlend('hero.blend'); // true
 */
export function isBlend(path: string): boolean {
  return extname(path).toLowerCase() === '.blend';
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
      : decodeCharacter(path, bytes, resourcesBeside(path, options)),
  );
}

/**
 * A `.gltf` and its buffer cannot be replaced in one atomic step. So a changed buffer is written under a new name, and
 * the `.gltf` that refers to it is written last.
 */
async function writeLooseGltf(path: string, character: Character, { onNote }: WriteOptions): Promise<void> {
  const { json, binary, pictures } = await writeGltfParts(character, onNote);
  const folder = resolve(dirname(path));
  const stem = basename(path, extname(path));
  const earlier = await readBytes(path)
    .then((bytes) => String(JSON.parse(Buffer.from(bytes).toString()).buffers[0].uri))
    .catch(() => '');
  const taken = await readBytes(join(folder, `${stem}.bin`)).then(
    (bytes) => Buffer.compare(bytes, binary) !== 0,
    () => false,
  );
  const name = taken ? `${stem}.${createHash('sha256').update(binary).digest('hex').slice(0, 8)}.bin` : `${stem}.bin`;
  if (json.buffers) {
    json.buffers[0].uri = encodeURIComponent(name);
    await writeAtomically(join(folder, name), binary);
  }
  for (const [uri, bytes] of pictures) {
    const target = pathOfUri(folder, uri);
    if (isInside(folder, target) && /\.(png|jpe?g|webp|ktx2|avif|dds)$/i.test(target) && !(await exists(target)))
      await writeAtomically(target, bytes);
  }
  await writeAtomically(path, `${JSON.stringify(json, null, 2)}\n`);
  const ours =
    earlier.startsWith(`${encodeURIComponent(stem)}.`) &&
    /^\.[0-9a-f]{8}\.bin$/.test(earlier.slice(encodeURIComponent(stem).length));
  if (ours && earlier !== encodeURIComponent(name)) await rm(pathOfUri(folder, earlier), { force: true });
}

/**
 * Throws unless `writeCharacter` supports the path's extension, so that a command can fail before it starts work.
 * `from` is the file that the character is read from.
 * @example requireWritable('hero.glb');
 */
export function requireWritable(path: string, from: string = path): void {
  if (isBlend(path) && !isBlend(from))
    throw inputError('invalid-option', 'A .blend is written only from a .blend. End the name in .glb.', path);
  if (!['.glb', '.gltf', '.vrm', '.fbx', '.blend'].includes(extname(path).toLowerCase())) {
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
  if (extname(path).toLowerCase() === '.gltf') await writeLooseGltf(path, character, options);
  else if (extname(path).toLowerCase() === '.fbx')
    await writeAtomically(
      path,
      await aboutFile(path, async () =>
        (await import('../../formats/fbx/write.ts')).writeFbx(character, options.onNote),
      ),
    );
  else if (extname(path).toLowerCase() === '.vrm')
    await writeAtomically(
      path,
      await aboutFile(path, async () =>
        (await import('../../formats/gltf/write-vrm.ts')).writeVrm(character, options.onNote),
      ),
    );
  else await writeAtomically(path, await writeGlb(character, options.onNote));
}

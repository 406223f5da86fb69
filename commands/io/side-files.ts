// The buffers and pictures that lie beside a model.

import { createHash } from 'node:crypto';
import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { inputError } from '../../core/errors.ts';
import type { ReadResource } from '../../formats/gltf/container.ts';
import { writeGltfParts } from '../../formats/gltf/write.ts';
import type { OnNote } from '../../formats/notes.ts';
import type { Character } from '../../rig/character.ts';
import { exists, readBytes, writeAtomically } from './disk.ts';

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

/**
 * Reads what a model refers to. A URL is refused, and so is a path outside the model's folder unless that is allowed.
 * @example const buffer = await resourcesBeside('hero.gltf', false)('hero.bin');
 */
export function resourcesBeside(model: string, allowOutside: boolean | undefined): ReadResource {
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

/**
 * A `.gltf` and its buffer cannot be replaced in one atomic step. So a changed buffer is written under a new name, and
 * the `.gltf` that refers to it is written last.
 * @example await writeLooseGltf('hero.gltf', hero, console.warn);
 */
export async function writeLooseGltf(path: string, character: Character, onNote: OnNote | undefined): Promise<void> {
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

import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import type { MaterialContext } from '../images.ts';
import { imageFormatOf, loadTextures } from '../images.ts';
import type { OnNote } from '../notes.ts';
import { packGlb } from './container.ts';
import { createGltf } from './create.ts';
import { GltfEditor } from './editor.ts';
import { patchGltf } from './patch.ts';
import { GltfSource, readGltf } from './read.ts';
import { retireNodes } from './retire-nodes.ts';
import { skinTaskOf, writeSkinning } from './write-weights.ts';

/** A `.gltf` before its buffer has a name, with the pictures that it refers to. */
export interface GltfParts {
  readonly json: GLTF.IGLTF;
  readonly binary: Uint8Array;
  readonly pictures: ReadonlyMap<string, Uint8Array>;
}

/** A new file is made without its skin and read again, so that one piece of code writes every skin. */
async function createWithSkin(given: Character, context: MaterialContext): Promise<GltfEditor> {
  const { bytes, character } = createGltf(given, context);
  const read = await readGltf(given.name, bytes, () =>
    Promise.reject(inputError('invalid-file', 'A new file has no resources.')),
  );
  const { file, skins, origins } = read.source as GltfSource;
  const editor = new GltfEditor(file);
  const meshAt = new Map(character.meshes.map((mesh) => [mesh.node, mesh]));
  const tasks = origins.map((origin) => skinTaskOf(meshAt.get(origin.mesh.node) as Mesh, origin));
  writeSkinning(editor, character, { skins, joints: [] }, tasks);
  if (character.retiredNodes?.length) retireNodes(editor, character);
  return editor;
}

async function buildFile(
  character: Character,
  onNote: OnNote = (): void => {},
): Promise<{ editor: GltfEditor; pictures: Map<string, Uint8Array> }> {
  requireCharacter(character);
  const source = character.source instanceof GltfSource ? character.source : undefined;
  const context = { loaded: await loadTextures(character, source?.textures ?? []), onNote };
  const editor = source ? patchGltf(character, source, context) : await createWithSkin(character, context);
  const pictures = new Map<string, Uint8Array>();
  for (const { uri } of editor.json.images ?? []) {
    if (typeof uri !== 'string' || uri.startsWith('data:')) continue;
    // A picture that is missing, or that may not be read, keeps its reference.
    const bytes = await source?.readResource(uri).catch(() => undefined);
    if (bytes) pictures.set(uri, bytes);
  }
  return { editor, pictures };
}

/**
 * A character as binary glTF, with the images that could be read inside it.
 * @example const bytes = await writeGlb(character, console.warn);
 */
export async function writeGlb(character: Character, onNote?: OnNote): Promise<Uint8Array> {
  const { editor, pictures } = await buildFile(character, onNote);
  for (const image of editor.json.images ?? []) {
    const bytes = pictures.get(image.uri ?? '');
    const format = bytes && imageFormatOf(bytes);
    const mimeType = format && !format.extension ? format.mimeType : image.mimeType;
    if (bytes && mimeType) Object.assign(image, { uri: undefined, mimeType, bufferView: editor.addView(bytes) });
  }
  const binary = editor.pack();
  return packGlb(editor.json, binary);
}

/**
 * A character as the parts of a `.gltf`.
 * @example const { json, binary, pictures } = await writeGltfParts(character);
 */
export async function writeGltfParts(character: Character, onNote?: OnNote): Promise<GltfParts> {
  const { editor, pictures } = await buildFile(character, onNote);
  const binary = editor.pack();
  return { json: editor.json, binary, pictures };
}

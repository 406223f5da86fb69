import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import { packGlb } from './container.ts';
import { createGltf, imageTypeOf } from './create.ts';
import type { GltfEditor } from './editor.ts';
import { patchGltf } from './patch.ts';
import { GltfSource, readGltf } from './read.ts';

/** A `.gltf` before its buffer has a name, with the pictures that it refers to. */
export interface GltfParts {
  readonly json: GLTF.IGLTF;
  readonly binary: Uint8Array;
  readonly pictures: ReadonlyMap<string, Uint8Array>;
}

async function edit(character: Character): Promise<{ editor: GltfEditor; pictures: Map<string, Uint8Array> }> {
  const { source } = character;
  if (!(source instanceof GltfSource)) {
    const created = createGltf(character);
    const fresh = await readGltf(character.name, created.bytes, () =>
      Promise.reject(inputError('invalid-file', 'A new file has no resources.')),
    );
    return edit({ ...created.character, source: fresh.source });
  }
  const editor = patchGltf(character, source);
  const pictures = new Map<string, Uint8Array>();
  for (const { uri } of editor.json.images ?? []) {
    if (typeof uri !== 'string' || uri.startsWith('data:')) continue;
    // A picture that is missing, or that may not be read, keeps its reference.
    const bytes = await source.readResource(uri).catch(() => undefined);
    if (bytes) pictures.set(uri, bytes);
  }
  return { editor, pictures };
}

export async function writeGlb(character: Character): Promise<Uint8Array> {
  const { editor, pictures } = await edit(character);
  for (const image of editor.json.images ?? []) {
    const bytes = pictures.get(image.uri ?? '');
    const mimeType = bytes && (imageTypeOf(bytes) ?? image.mimeType);
    if (bytes && mimeType) Object.assign(image, { uri: undefined, mimeType, bufferView: editor.addView(bytes) });
  }
  const binary = editor.pack();
  return packGlb(editor.json, binary);
}

export async function writeGltfParts(character: Character): Promise<GltfParts> {
  const { editor, pictures } = await edit(character);
  const binary = editor.pack();
  return { json: editor.json, binary, pictures };
}

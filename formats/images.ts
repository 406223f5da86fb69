import type { Character } from '../rig/character.ts';
import type { Texture } from '../rig/materials.ts';
import type { OnNote } from './notes.ts';

/** The image formats of glTF: how a file starts, its MIME type, and the extension that it needs. */
const IMAGE_FORMATS: readonly [RegExp, string, string?][] = [
  [/^\x89P/, 'image/png'],
  [/^\xff\xd8/, 'image/jpeg'],
  [/^RIFF.{4}WEBP/s, 'image/webp', 'EXT_texture_webp'],
  [/^\xabKTX 20/, 'image/ktx2', 'KHR_texture_basisu'],
];

/**
 * The MIME type of an image that glTF can hold, and the extension that it needs, if any.
 * @example const mimeType = imageFormatOf(bytes)?.mimeType;
 */
export function imageFormatOf(bytes: Uint8Array): { mimeType: string; extension: string | undefined } | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const format = IMAGE_FORMATS.find(([signature]) => signature.test(start));
  return format && { mimeType: format[1], extension: format[2] };
}

/** What writing materials needs beside the character. */
export interface MaterialContext {
  /** The images of the textures that lie beside their model. */
  readonly loaded: ReadonlyMap<Texture, Uint8Array | undefined>;
  readonly onNote: OnNote;
}

/**
 * Loads the images that lie beside their model, but for those of `known` textures.
 * @example const loaded = await loadTextures(character, source.textures);
 */
export async function loadTextures(
  { materials = [] }: Character,
  known: readonly Texture[],
): Promise<MaterialContext['loaded']> {
  const loaded = new Map<Texture, Uint8Array | undefined>();
  for (const binding of materials.flatMap(({ textures = {} }) => Object.values(textures))) {
    const texture = binding?.texture;
    if (texture?.load && !known.includes(texture) && !loaded.has(texture)) loaded.set(texture, await texture.load());
  }
  return loaded;
}

// What the page needs to draw a character in its own materials.

import type { GLTF } from '@gltf-transform/core';
import { decodeDataUri } from '../formats/gltf/container.ts';
import { materialName } from '../formats/gltf/read-materials.ts';
import { writeGltfParts } from '../formats/gltf/write.ts';
import type { Character } from '../rig/character.ts';

/** The materials as a glTF of their own, for three.js's loader, and the attributes that they read. */
export interface Appearance {
  readonly json: Pick<GLTF.IGLTF, 'asset' | 'extensionsUsed' | 'materials' | 'textures' | 'samplers'>;
  /** The encoded images. One that cannot be read is empty. */
  readonly images: readonly Uint8Array[];
  readonly meshes: readonly {
    /** For each of `Mesh.materials`, its index in `json`, or -1. */
    readonly materials: readonly number[];
    /** By glTF semantic. With `isPerCorner` there is an element for each entry of `Mesh.triangles`. */
    readonly attributes: Readonly<Record<string, { size: number; values: Float32Array; isPerCorner: boolean }>>;
  }[];
}

const SHOWN = /^(NORMAL|TEXCOORD_[0-3]|COLOR_0)$/;

/**
 * The appearance of a character, whatever format it came from.
 * @example const { json, images } = await appearanceOf(hero);
 */
export async function appearanceOf(character: Character): Promise<Appearance> {
  const { json, binary, pictures } = await writeGltfParts(character);
  const { asset, materials = [], textures = [], samplers = [], extensionsUsed = [] } = json;
  const images = (json.images ?? []).map(({ uri = '', bufferView = -1 }) => {
    const { byteOffset = 0, byteLength = 0 } = json.bufferViews?.[bufferView] ?? {};
    const bytes = uri.startsWith('data:')
      ? decodeDataUri(uri)
      : (pictures.get(uri) ?? binary.subarray(byteOffset, byteOffset + byteLength));
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  });
  const meshes = character.meshes.map((mesh) => {
    // Materials may share a name, so those of the mesh's own primitives come first.
    const primitives = json.meshes?.[json.nodes?.[mesh.node]?.mesh ?? -1]?.primitives ?? [];
    const candidates = [...primitives.flatMap(({ material }) => material ?? []), ...materials.keys()];
    const attributes = Object.entries(mesh.attributes ?? {})
      .filter(([semantic]) => SHOWN.test(semantic))
      .map(([semantic, { size, domain, read }]) => [
        semantic,
        { size, values: read(), isPerCorner: domain === 'corner' },
      ]);
    return {
      materials: mesh.materials.map((name) => candidates.find((index) => materialName(json, index) === name) ?? -1),
      attributes: Object.fromEntries(attributes),
    };
  });
  const ofMaterials = extensionsUsed.filter((name) => /_(materials|texture)_/.test(name));
  return { json: { asset, materials, textures, samplers, extensionsUsed: ofMaterials }, images, meshes };
}

import type { GLTF } from '@gltf-transform/core';
import { pointAt } from '../../core/vector.ts';
import {
  type Material,
  TEXTURE_SLOTS,
  type Texture,
  type TextureBinding,
  type TextureSlot,
} from '../../rig/materials.ts';
import { decodeDataUri, type GltfFile, type ReadResource } from './container.ts';

/** A material's reference to a texture, in any slot. */
export type TextureInfo = GLTF.ITextureInfo & { scale?: number; strength?: number };

/**
 * The object in a material's JSON that holds a slot's texture under the key `${slot}Texture`.
 * @example const info = textureHolder(definition, 'normal')?.normalTexture;
 */
export function textureHolder(
  material: GLTF.IMaterial,
  slot: TextureSlot,
): Record<string, TextureInfo | undefined> | undefined {
  const holder = slot === 'baseColor' || slot === 'metallicRoughness' ? material.pbrMetallicRoughness : material;
  return holder as Record<string, TextureInfo | undefined> | undefined;
}

/**
 * What meshes call a material of the file; the empty string for none.
 * @example const name = materialName(json, primitive.material);
 */
export function materialName({ materials }: GLTF.IGLTF, index: number | undefined): string {
  return index === undefined ? '' : String(materials?.[index]?.name ?? `material_${index}`);
}

const listOf = <Item>(list: Item[] | undefined): Item[] => (Array.isArray(list) ? list : []);

function readTexture(
  { json, buffers }: GltfFile,
  texture: GLTF.ITexture,
  index: number,
  readResource: ReadResource,
): Texture {
  // WebP and KTX2 images are named by an extension, with a PNG or JPEG as an optional fallback.
  const extended = Object.values(texture?.extensions ?? {}) as (GLTF.ITexture | undefined)[];
  const source = [texture, ...extended].find((each) => each?.source !== undefined)?.source;
  const { name, uri, bufferView } = json.images?.[source ?? -1] ?? {};
  const view = json.bufferViews?.[bufferView ?? -1];
  const beside = typeof uri === 'string' && !uri.startsWith('data:');
  const { magFilter, minFilter, wrapS, wrapT } = json.samplers?.[texture?.sampler ?? -1] ?? {};
  return {
    name: String(name || texture?.name || (beside ? uri : `texture_${index}`)),
    get bytes(): Uint8Array | undefined {
      if (view) return buffers[view.buffer]?.subarray(view.byteOffset).subarray(0, view.byteLength);
      return typeof uri === 'string' && !beside ? decodeDataUri(uri) : undefined;
    },
    load: beside ? (): Promise<Uint8Array | undefined> => readResource(uri).catch(() => undefined) : undefined,
    sampler: texture?.sampler === undefined ? undefined : { magFilter, minFilter, wrapS, wrapT },
  };
}

/**
 * The materials and textures of a file, each at its index. No image is decoded or loaded.
 * @example const { materials } = readMaterials(file, readResource);
 */
export function readMaterials(
  file: GltfFile,
  readResource: ReadResource,
): { materials: Material[]; textures: Texture[] } {
  const textures = listOf(file.json.textures).map((texture, index) => readTexture(file, texture, index, readResource));
  const materials = listOf(file.json.materials).map((given, index): Material => {
    const definition = given ?? {};
    const bindings = TEXTURE_SLOTS.flatMap((slot): [TextureSlot, TextureBinding][] => {
      const info = textureHolder(definition, slot)?.[`${slot}Texture`];
      if (!info || !textures[info.index]) return [];
      const transform = info.extensions?.KHR_texture_transform as TextureBinding['transform'];
      return [
        [
          slot,
          { texture: textures[info.index], uvSet: info.texCoord, strength: info.scale ?? info.strength, transform },
        ],
      ];
    });
    const {
      baseColorFactor = [1, 1, 1, 1],
      metallicFactor = 1,
      roughnessFactor = 1,
    } = definition.pbrMetallicRoughness ?? {};
    return {
      name: materialName(file.json, index),
      baseColor: baseColorFactor,
      metallic: metallicFactor,
      roughness: roughnessFactor,
      emissive: definition.emissiveFactor && pointAt(definition.emissiveFactor, 0),
      alphaMode: definition.alphaMode,
      alphaCutoff: definition.alphaCutoff,
      doubleSided: definition.doubleSided,
      textures: Object.fromEntries(bindings),
    };
  });
  return { materials, textures };
}

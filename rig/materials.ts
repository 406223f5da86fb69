import type { Vec3 } from '../core/vector.ts';

/** An image that a material uses. */
export interface Texture {
  readonly name: string;
  /** The encoded image, such as a PNG, where the model's file holds it. */
  readonly bytes?: Uint8Array;
  /** Reads an image that lies beside the model. It gives nothing if that is missing or may not be read. */
  readonly load?: () => Promise<Uint8Array | undefined>;
  /** Filters and wrap modes, as WebGL constants. */
  readonly sampler?: Readonly<Partial<Record<'magFilter' | 'minFilter' | 'wrapS' | 'wrapT', number>>>;
}

/** The places in a material that take a texture. */
export const TEXTURE_SLOTS = ['baseColor', 'metallicRoughness', 'normal', 'occlusion', 'emissive'] as const;
/** One of `TEXTURE_SLOTS`. */
export type TextureSlot = (typeof TEXTURE_SLOTS)[number];

/** How a material uses a texture. */
export interface TextureBinding {
  readonly texture: Texture;
  /** The n of the `TEXCOORD_n` that maps it. The default is 0. */
  readonly uvSet?: number;
  /** The scale of a normal map, or the strength of an occlusion map. The default is 1. */
  readonly strength?: number;
  /** Applied to the UVs. The rotation is in radians. */
  readonly transform?: {
    readonly offset?: readonly number[];
    readonly rotation?: number;
    readonly scale?: readonly number[];
  };
}

/** A metallic-roughness material, as glTF defines it. Colours are linear, and all factors run from 0 to 1. */
export interface Material {
  /** What `Mesh.materials` calls it. */
  readonly name: string;
  /** Red, green, blue and alpha. */
  readonly baseColor?: readonly number[];
  readonly metallic?: number;
  readonly roughness?: number;
  readonly emissive?: Vec3;
  readonly alphaMode?: 'OPAQUE' | 'MASK' | 'BLEND';
  readonly alphaCutoff?: number;
  readonly doubleSided?: boolean;
  readonly textures?: Readonly<Partial<Record<TextureSlot, TextureBinding>>>;
}

/** What a material is where it does not say: a matte light grey. */
export const MATERIAL_DEFAULTS = { baseColor: [0.8, 0.8, 0.8, 1], metallic: 0, roughness: 0.7 } as const;

// `Mesh.look` is the older form of a mesh's normals, UVs, colours and textures. This file alone converts to and from it.
import { pointAt, type Vec3 } from '../core/vector.ts';
import { type VertexAttribute, type VertexAttributes, vertexAttribute } from './attributes.ts';
import type { Character, Mesh } from './character.ts';
import { MATERIAL_DEFAULTS, type Material, type Texture } from './materials.ts';

/** A part of `Mesh.attributes` and `Character.materials`, in an older form. */
export interface MeshLook {
  /** `TEXCOORD_0`. */
  readonly uvs?: Float32Array;
  /** `NORMAL`, of any length, and only approximate for a mesh under a non-uniform scale. */
  readonly normals?: Float32Array;
  /** The base colour of each of the mesh's materials. */
  readonly colours?: readonly Vec3[];
  /** The base colour texture of each of the mesh's materials. */
  readonly textures?: readonly (Texture | undefined)[];
}

/** The key under which a mesh keeps both forms as they were made, so that the one that a caller edits can be told. */
const AS_MADE = Symbol.for('skinproof.look');
type MeshWithLook = Mesh & { readonly [AS_MADE]?: Pick<Mesh, 'look' | 'attributes'> };

const LOOK_ATTRIBUTES = [
  ['NORMAL', 'normals', 3],
  ['TEXCOORD_0', 'uvs', 2],
] as const;

/**
 * The mesh with a `look` that shows its attributes and materials. `normals` stands in for the unit normals.
 * @example const mesh = withLook(built, [{ name: 'skin', baseColor: [0.8, 0.6, 0.5, 1] }]);
 */
export function withLook(mesh: Mesh, materials: readonly Material[], normals?: Float32Array): Mesh {
  const { attributes } = mesh;
  const own = mesh.materials.map((name) => materials.find((material) => material.name === name));
  const look: MeshLook = {
    uvs: attributes?.TEXCOORD_0?.read(),
    normals: normals ?? attributes?.NORMAL?.read(),
    colours: own.map((material) => pointAt(material?.baseColor ?? MATERIAL_DEFAULTS.baseColor, 0)),
    textures: own.map((material) => material?.textures?.baseColor?.texture),
  };
  const marked: MeshWithLook = { ...mesh, look, [AS_MADE]: { look, attributes } };
  return marked;
}

/**
 * The attributes of a mesh, in whichever form its maker gave or edited them. Code that writes or resamples a mesh reads
 * them here. Normals that a caller has put in `look` need not be of unit length.
 * @example const uvs = attributesOf(mesh).TEXCOORD_0?.read();
 */
export function attributesOf({ attributes, look, [AS_MADE]: made }: MeshWithLook): VertexAttributes {
  const merged: Record<string, VertexAttribute> = { ...attributes };
  for (const [semantic, field, size] of LOOK_ATTRIBUTES) {
    const values = look?.[field];
    const replaced = merged[semantic] && merged[semantic] !== made?.attributes?.[semantic];
    if (replaced || values === made?.look?.[field]) continue;
    if (values) merged[semantic] = vertexAttribute(values, size);
    else delete merged[semantic];
  }
  return merged;
}

/**
 * The material in a slot of `mesh.materials`: the character's of that name, under what a caller has put in `look`.
 * @example const { baseColor } = materialOf(character, mesh, mesh.triangleMaterials[triangle]);
 */
export function materialOf({ materials }: Pick<Character, 'materials'>, mesh: MeshWithLook, slot: number): Material {
  const name = mesh.materials[slot];
  const listed = materials?.find((material) => material.name === name);
  const made = listed && mesh[AS_MADE]?.look;
  const [colour, texture] = [mesh.look?.colours?.[slot], mesh.look?.textures?.[slot]];
  let material = listed ?? { name };
  if (colour && colour !== made?.colours?.[slot]) material = { ...material, baseColor: [...colour, 1] };
  if (mesh.look && texture !== made?.textures?.[slot])
    material = { ...material, textures: { ...material.textures, baseColor: texture && { texture } } };
  return material;
}

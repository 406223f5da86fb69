// Version 1 converted less of an FBX or OBJ to glTF, and the WebGL images of its baselines show only that.
import { vertexAttribute } from '../rig/attributes.ts';
import type { Character, Mesh } from '../rig/character.ts';
import type { Material } from '../rig/materials.ts';
import { changedParts, successorsOf } from './changes.ts';
import { Source, type SourceDetails } from './source.ts';

/**
 * The source of a character that is converted, not patched, when it is written as glTF.
 * @example const read = { ...character, source: new ConvertedSource('obj', { original: character, unread: [] }) };
 */
export class ConvertedSource extends Source {
  constructor(
    readonly format: 'fbx' | 'obj',
    details: SourceDetails,
  ) {
    super(details);
  }
}

const CONVERTED_ATTRIBUTES = ['NORMAL', 'TEXCOORD_0'];

/**
 * A character from FBX or OBJ without the attributes and material data that version 1 did not convert. Meshes and
 * materials that a caller has edited stay whole, and so does a character from another source.
 * @example const glb = await writeGlb(asFirstConverted(character));
 */
export function asFirstConverted(character: Character): Character {
  if (!(character.source instanceof ConvertedSource)) return character;
  const { original, format } = character.source;
  const successors = successorsOf(original.meshes, character.meshes);
  const unedited = successors.filter((mesh, index) => mesh && changedParts(mesh, original.meshes[index]).length === 0);
  const meshes = character.meshes.map((mesh): Mesh => {
    if (!unedited.includes(mesh)) return mesh;
    const attributes = { ...mesh.attributes };
    for (const semantic of Object.keys(attributes).filter((each) => !CONVERTED_ATTRIBUTES.includes(each)))
      delete attributes[semantic];
    // The unit normals differ from these in their last bits, and under a non-uniform scale.
    const normals = original.meshes[successors.indexOf(mesh)].look?.normals;
    if (normals) attributes.NORMAL = vertexAttribute(normals, 3);
    return { ...mesh, attributes };
  });
  const materials = character.materials?.map((material): Material => {
    if (!original.materials?.includes(material)) return material;
    const { name, baseColor, textures = {} } = material;
    return format === 'obj' ? { name } : { name, baseColor, textures: { baseColor: textures.baseColor } };
  });
  return { ...character, meshes, materials };
}

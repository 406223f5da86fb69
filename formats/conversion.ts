// A plain conversion from FBX or OBJ keeps to a fixed set of data, so that its bytes are the same in every release.
import { vertexAttribute } from '../rig/attributes.ts';
import type { Character, Mesh } from '../rig/character.ts';
import type { Material } from '../rig/materials.ts';
import { changedParts, successorsOf } from './changes.ts';
import type { OnNote } from './notes.ts';

/**
 * The source of a character that is converted, not patched, when it is written as glTF.
 * @example const read = { ...character, source: new ConvertedSource(character, 'obj') };
 */
export class ConvertedSource {
  constructor(
    /** The character as it was read. */
    readonly original: Character,
    readonly format: 'fbx' | 'obj',
  ) {}
}

const CONVERTED_ATTRIBUTES = ['NORMAL', 'TEXCOORD_0'];

/**
 * The character without the further attributes and material data of its source, with a note of what is left out. Meshes
 * and materials that a caller has edited stay whole, and so does a character without such a source.
 * @example const { bytes } = createGltf(forConversion(character, onNote), context);
 */
export function forConversion(character: Character, onNote: OnNote): Character {
  if (!(character.source instanceof ConvertedSource)) return character;
  const { original, format } = character.source;
  const leftOut = new Set<string>();
  const successors = successorsOf(original.meshes, character.meshes);
  const unedited = successors.filter((mesh, index) => mesh && changedParts(mesh, original.meshes[index]).length === 0);
  const meshes = character.meshes.map((mesh): Mesh => {
    if (!unedited.includes(mesh)) return mesh;
    const attributes = { ...mesh.attributes };
    for (const semantic of Object.keys(attributes).filter((each) => !CONVERTED_ATTRIBUTES.includes(each))) {
      leftOut.add(semantic);
      delete attributes[semantic];
    }
    // The unit normals differ from these in their last bits, and under a non-uniform scale.
    const normals = original.meshes[successors.indexOf(mesh)].look?.normals;
    if (normals) attributes.NORMAL = vertexAttribute(normals, 3);
    return { ...mesh, attributes };
  });
  const materials = character.materials?.map((material): Material => {
    if (!original.materials?.includes(material)) return material;
    const { name, baseColor, textures = {} } = material;
    if (format === 'obj' && (baseColor || textures.baseColor)) leftOut.add('the colours and maps of the MTL file');
    if (textures.normal || textures.emissive) leftOut.add('normal and emissive maps');
    return format === 'obj' ? { name } : { name, baseColor, textures: { baseColor: textures.baseColor } };
  });
  if (leftOut.size > 0) onNote(`The conversion to glTF leaves out: ${[...leftOut].join(', ')}.`);
  return { ...character, meshes, materials };
}

// Builds the primitives of a mesh anew: one list of vertices, and one primitive for each material.

import type { GLTF } from '@gltf-transform/core';
import { range } from '../../core/numbers.ts';
import type { Matrix } from '../../core/transform.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import { selectTriangles } from '../../geometry/welded-mesh.ts';
import { vertexAttribute } from '../../rig/attributes.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { ELEMENT_ARRAY_BUFFER, MODE } from './constants.ts';
import type { GltfEditor } from './editor.ts';
import type { MaterialWriter } from './write-materials.ts';
import { type AccessorMap, labelMorphs, VertexWriter } from './write-vertices.ts';

/** The file that is being written, and its materials. */
export interface MeshTarget {
  readonly editor: GltfEditor;
  readonly materials: MaterialWriter;
}

/**
 * Writes every attribute and morph target of a mesh whose attributes are all stored by vertex.
 * @example const { attributes, targets } = writeVertexData(editor, mesh, placement);
 */
export function writeVertexData(
  editor: GltfEditor,
  mesh: Mesh,
  placement: Matrix,
): Pick<GLTF.IMeshPrimitive, 'attributes' | 'targets'> {
  const writer = new VertexWriter(editor, mesh, placement, [{ start: 0, count: vertexCountOf(mesh) }]);
  const attributes: AccessorMap = { POSITION: writer.positions()[0] };
  const { NORMAL, ...others } = attributesOf(mesh);
  for (const [semantic, attribute] of Object.entries({ NORMAL, ...others }))
    if (attribute) [attributes[semantic]] = writer.attribute(semantic, attribute);
  return {
    attributes,
    targets: mesh.morphs?.length ? mesh.morphs.map((target) => writer.morph(target)[0]) : undefined,
  };
}

/**
 * The triangle corners of each material slot that has any.
 * @example for (const { slot, corners } of trianglesByMaterial(mesh)) addPrimitive(slot, corners);
 */
export function trianglesByMaterial({
  materials,
  triangles,
  triangleMaterials,
}: Mesh): { slot: number; corners: Uint32Array }[] {
  return range(materials.length || 1)
    .map((slot) => ({ slot, corners: selectTriangles(triangles, (t) => triangleMaterials[t] === slot).slice() }))
    .filter(({ corners }) => corners.length > 0);
}

/**
 * Adds an index accessor.
 * @example primitive.indices = addIndices(editor, corners);
 */
export function addIndices(editor: GltfEditor, corners: Uint32Array): number {
  return editor.addAccessor(corners, 'SCALAR', { target: ELEMENT_ARRAY_BUFFER });
}

/**
 * Adds a mesh, without its skin, and returns its index. One without normals gets smooth ones; one without triangles is
 * written as points. Its attributes must all be stored by vertex.
 * @example json.nodes[node].mesh = addMesh({ editor, materials }, splitCornerAttributes(mesh), IDENTITY);
 */
export function addMesh({ editor, materials }: MeshTarget, mesh: Mesh, placement: Matrix): number {
  const given = attributesOf(mesh);
  const shaded = given.NORMAL
    ? mesh
    : { ...mesh, attributes: { ...mesh.attributes, NORMAL: vertexAttribute(vertexNormals(mesh), 3) } };
  const { attributes, targets } = writeVertexData(editor, shaded, placement);
  const primitives = trianglesByMaterial(mesh).map(
    ({ slot, corners }): GLTF.IMeshPrimitive => ({
      attributes: { ...attributes },
      indices: addIndices(editor, corners),
      targets,
      material: materials.indexFor(mesh, slot),
    }),
  );
  const definition = {
    name: mesh.name,
    primitives: primitives.length > 0 ? primitives : [{ attributes, targets, mode: MODE.points }],
  };
  labelMorphs(definition, mesh.morphs);
  editor.json.meshes ??= [];
  return editor.json.meshes.push(definition) - 1;
}

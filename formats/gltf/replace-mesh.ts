// Writes an edited mesh over the one that the file has.

import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import { range } from '../../core/numbers.ts';
import type { Matrix } from '../../core/transform.ts';
import type { MorphTarget, VertexAttribute } from '../../rig/attributes.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { splitCornerAttributes } from '../../rig/select-vertices.ts';
import { type MeshPart, sameAttribute, sameData, sameOffsets, sameValues } from '../changes.ts';
import { MODE } from './constants.ts';
import type { MeshOrigin } from './read.ts';
import { fillerOf, isSkinSemantic } from './read-attributes.ts';
import type { PrimitivePart, VertexBlock } from './read-mesh.ts';
import { accessorsOfPrimitive } from './references.ts';
import { DRACO_EXTENSION } from './structure.ts';
import { addIndices, type MeshTarget, trianglesByMaterial, writeVertexData } from './write-primitives.ts';
import { labelMorphs, VertexWriter } from './write-vertices.ts';

/** An edit to one mesh of the file. */
export interface MeshEdit {
  readonly mesh: Mesh;
  readonly origin: MeshOrigin;
  readonly changed: readonly MeshPart[];
  /** From the mesh's own space to the world. It is the origin's very matrix unless the node has moved. */
  readonly placement: Matrix;
}

/** A mesh as it now stands in the file. */
export interface ReplacedMesh {
  readonly mesh: Mesh;
  readonly blocks: readonly VertexBlock[];
  /** Its `JOINTS_n` and `WEIGHTS_n` have been taken out, and must be written again. */
  readonly stripped: boolean;
}

/**
 * For each morph target, the index of the original that it stands for, or -1: the same target, else its namesake, else
 * the one in its place if the list is as long as it was and that one is not found elsewhere.
 * @example const [first] = originalMorphs(mesh.morphs, origin.mesh.morphs);
 */
export function originalMorphs(morphs: readonly MorphTarget[] = [], before: readonly MorphTarget[] = []): number[] {
  const found = morphs.map((target) =>
    before.includes(target)
      ? before.indexOf(target)
      : before.findIndex(({ targetName }) => targetName && targetName === target.targetName),
  );
  return found.map((index, place) =>
    index < 0 && morphs.length === before.length && !found.includes(place) ? place : index,
  );
}

/** A primitive without its geometry: what remains is its material, its extras and its other extensions. */
function withoutGeometry({
  extensions,
  material,
  extras,
}: GLTF.IMeshPrimitive): Omit<GLTF.IMeshPrimitive, 'attributes'> {
  const { [DRACO_EXTENSION]: _draco, ...others } = extensions ?? {};
  return { material, extras, extensions: Object.keys(others).length > 0 ? others : undefined };
}

/** Whether an attribute holds nothing but filler at some vertices, as it does for a primitive that never had it. */
function isFiller(semantic: string, values: Float32Array, size: number, vertices: Iterable<number>): boolean {
  const filler = fillerOf(semantic);
  for (const v of vertices) for (let i = size * v; i < size * (v + 1); i++) if (values[i] !== filler) return false;
  return true;
}

/** Takes out the attributes that a primitive did not have, and still has no values for. */
function dropFiller(
  primitive: GLTF.IMeshPrimitive,
  old: GLTF.IMeshPrimitive,
  { mesh, origin }: MeshEdit,
  vertices: () => Iterable<number>,
): void {
  for (const [semantic, { size, read, domain }] of Object.entries(attributesOf(mesh))) {
    const wasAbsent = origin.mesh.attributes?.[semantic] && old.attributes[semantic] === undefined;
    if (!wasAbsent || (domain !== 'corner' && !isFiller(semantic, read(), size, vertices()))) continue;
    delete primitive.attributes[semantic];
  }
  primitive.targets = primitive.targets?.map((target) =>
    Object.fromEntries(Object.entries(target).filter(([semantic]) => semantic in primitive.attributes)),
  );
}

/** With the same vertices and triangles, every primitive stays, and only what has changed gets new accessors. */
function replaceAccessors(
  { editor, materials }: MeshTarget,
  definition: GLTF.IMesh,
  edit: MeshEdit,
  rewritesAll: boolean,
): void {
  const { mesh, origin, changed, placement } = edit;
  const [attributes, before] = [attributesOf(mesh), attributesOf(origin.mesh)];
  const keeps = (semantic: string): boolean =>
    !rewritesAll &&
    (semantic === 'POSITION'
      ? !changed.includes('positions')
      : isSkinSemantic(semantic) || sameAttribute(attributes[semantic], before[semantic]));
  const kept = ['POSITION', ...Object.keys({ ...before, ...attributes })].filter(keeps);
  const morphs = mesh.morphs ?? [];
  const storedMorphs = originalMorphs(morphs, origin.mesh.morphs).map((index, target) =>
    !rewritesAll && index >= 0 && sameOffsets(morphs[target], (origin.mesh.morphs ?? [])[index]) ? index : -1,
  );
  const old = structuredClone(definition.primitives);
  for (const { primitive: index } of origin.parts) {
    const primitive = definition.primitives[index];
    for (const semantic of Object.keys(primitive.attributes))
      if (!kept.includes(semantic) && (rewritesAll || !isSkinSemantic(semantic))) delete primitive.attributes[semantic];
    primitive.targets =
      morphs.length > 0 ? storedMorphs.map((stored) => old[index].targets?.[stored] ?? {}) : undefined;
    if (primitive.extensions?.[DRACO_EXTENSION])
      Object.assign(primitive, withoutGeometry(primitive), { indices: undefined });
  }
  editor.release(old.flatMap(accessorsOfPrimitive));
  const writer = new VertexWriter(editor, mesh, placement, origin.blocks);
  const written = Object.entries({ POSITION: undefined, ...attributes } as Record<string, VertexAttribute | undefined>)
    .filter(([semantic]) => !kept.includes(semantic))
    .map(([semantic, attribute]) => ({
      semantic,
      accessors: attribute ? writer.attribute(semantic, attribute) : writer.positions(),
    }));
  const newMorphs = morphs.map((target, index) => (storedMorphs[index] < 0 ? writer.morph(target) : undefined));
  for (const { primitive: index, block, slot, corners } of origin.parts) {
    const [primitive, at] = [definition.primitives[index], origin.blocks.indexOf(block)];
    for (const { semantic, accessors } of written) primitive.attributes[semantic] = accessors[at];
    primitive.targets = primitive.targets?.map((stored, target) => newMorphs[target]?.[at] ?? stored);
    if (old[index].extensions?.[DRACO_EXTENSION])
      Object.assign(primitive, { indices: addIndices(editor, Uint32Array.from(corners)), mode: undefined });
    primitive.material = materials.indexFor(mesh, slot, primitive.material);
    dropFiller(primitive, old[index], edit, () => range(block.count).map((v) => block.start + v));
  }
}

/** The primitive whose material, extras and extensions the triangles of a material name inherit. */
function templateFor(
  old: readonly GLTF.IMeshPrimitive[],
  { mesh, origin }: MeshEdit,
  name: string,
): GLTF.IMeshPrimitive | undefined {
  const [first, ...others] = origin.parts
    .filter(({ slot, corners }) => corners.length > 0 && origin.mesh.materials[slot] === name)
    .map(({ primitive }) => old[primitive]);
  const shadingOf = (primitive: GLTF.IMeshPrimitive): unknown => [
    primitive.material,
    withoutGeometry(primitive).extensions,
  ];
  if (others.some((other) => !sameData(shadingOf(other), shadingOf(first))))
    throw inputError(
      'not-applicable',
      `The mesh "${mesh.name}" has different materials that are all called "${name}", so its new triangles cannot be divided among them. Give them different names in the file.`,
    );
  return first;
}

/** With other vertices or triangles, the primitives are built anew. Returns the mesh as it was written. */
function rebuildPrimitives({ editor, materials }: MeshTarget, definition: GLTF.IMesh, given: MeshEdit): Mesh {
  const { origin, placement } = given;
  const old = definition.primitives;
  const pointsAndLines = origin.parts.filter(
    ({ primitive }) => (old[primitive].mode ?? MODE.triangles) < MODE.triangles,
  );
  const { positions } = origin.mesh;
  const keepsNumbers =
    given.mesh.positions.length === positions.length ||
    sameValues(given.mesh.positions.subarray(0, positions.length), positions);
  if (pointsAndLines.length > 0 && !keepsNumbers)
    throw inputError(
      'not-applicable',
      `The mesh "${given.mesh.name}" has points or lines, which refer to its vertices by number. Keep those vertices, and add new ones after them.`,
    );
  const mesh = splitCornerAttributes(given.mesh);
  const edit = { ...given, mesh };
  definition.primitives = [];
  editor.release(old.flatMap(accessorsOfPrimitive));
  const { attributes, targets } = writeVertexData(editor, mesh, placement);
  const add = (
    template: GLTF.IMeshPrimitive | undefined,
    corners: Uint32Array,
    own: Partial<GLTF.IMeshPrimitive>,
  ): void => {
    const primitive = {
      ...(template && withoutGeometry(template)),
      attributes: { ...attributes },
      indices: addIndices(editor, corners),
      targets,
      ...own,
    };
    if (template) dropFiller(primitive, template, edit, () => corners);
    definition.primitives.push(primitive);
  };
  for (const { slot, corners } of trianglesByMaterial(mesh)) {
    const template = templateFor(old, edit, mesh.materials[slot] ?? '');
    add(template, corners, { material: materials.indexFor(mesh, slot, template?.material) });
  }
  const indicesOf = ({ indices, block }: PrimitivePart): Uint32Array =>
    Uint32Array.from(indices ?? range(block.count), (v) => block.start + v);
  for (const part of pointsAndLines) add(old[part.primitive], indicesOf(part), { mode: old[part.primitive].mode });
  if (definition.primitives.length === 0) definition.primitives.push({ attributes, targets, mode: MODE.points });
  return mesh;
}

/**
 * Writes an edited mesh into its definition, which no other node may use. The skin is left to the caller.
 * @example const { blocks } = replaceMesh({ editor, materials }, json.meshes[node.mesh], edit);
 */
export function replaceMesh(target: MeshTarget, definition: GLTF.IMesh, edit: MeshEdit): ReplacedMesh {
  const { mesh, origin, changed } = edit;
  const before = attributesOf(origin.mesh);
  // Draco holds all attributes in one stream, so a primitive leaves it as a whole.
  const rewritesAll =
    edit.placement !== origin.placement ||
    definition.primitives.some(({ extensions }) => extensions?.[DRACO_EXTENSION]);
  const splitsVertices = Object.entries(attributesOf(mesh)).some(
    ([semantic, attribute]) =>
      attribute.domain === 'corner' && (rewritesAll || !sameAttribute(attribute, before[semantic])),
  );
  const renumbered =
    splitsVertices || changed.includes('triangles') || mesh.positions.length !== origin.mesh.positions.length;
  let replaced: ReplacedMesh = { mesh, blocks: origin.blocks, stripped: renumbered || rewritesAll };
  if (renumbered) {
    const written = rebuildPrimitives(target, definition, edit);
    // The old sets only say in which precision to write the weights.
    const block = {
      primitives: range(definition.primitives.length),
      start: 0,
      count: vertexCountOf(written),
      sets: origin.blocks[0].sets,
    };
    replaced = { ...replaced, mesh: written, blocks: [block] };
  } else replaceAccessors(target, definition, edit, rewritesAll);
  if (changed.includes('morph targets')) labelMorphs(definition, mesh.morphs);
  if (changed.includes('attributes') || changed.includes('materials'))
    for (const { material } of definition.primitives) target.materials.requireUvs(mesh, material);
  return replaced;
}

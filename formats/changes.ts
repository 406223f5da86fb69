// What a caller has edited since a file was read. Values are compared, so that a mere copy is no edit.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../core/numbers.ts';
import type { MorphTarget, VertexAttribute, VertexAttributes } from '../rig/attributes.ts';
import type { Mesh } from '../rig/character.ts';
import { attributesOf } from '../rig/look.ts';

/**
 * Whether two lists hold the same values.
 * @example if (!sameValues(mesh.positions, original.positions)) writePositions(mesh);
 */
export function sameValues<Value>(a: ArrayLike<Value>, b: ArrayLike<Value>): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !Object.is(a[i], b[i])) return false;
  return true;
}

/**
 * Whether two pieces of plain data, such as nodes, tracks or materials, are equal in depth.
 * @example const edited = !sameData(character.nodes, original.nodes);
 */
export function sameData(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(a, b);
}

/**
 * Whether two attributes are equal. One that is the very same object is not decoded.
 * @example const kept = sameAttribute(attributes.NORMAL, original.NORMAL);
 */
export function sameAttribute(a: VertexAttribute | undefined, b: VertexAttribute | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  return a.size === b.size && (a.domain === 'corner') === (b.domain === 'corner') && sameValues(a.read(), b.read());
}

function sameAttributes(a: VertexAttributes = {}, b: VertexAttributes = {}): boolean {
  return Object.keys({ ...a, ...b }).every((semantic) => sameAttribute(a[semantic], b[semantic]));
}

/**
 * Whether two morph targets have the same offsets, whatever their names and weights.
 * @example const stored = original.morphs.findIndex((other) => sameOffsets(target, other));
 */
export function sameOffsets(a: MorphTarget, b: MorphTarget): boolean {
  return a === b || (sameValues(a(), b()) && sameAttributes(a.attributes, b.attributes));
}

/** A part of a mesh that can be edited, as messages name it. */
export type MeshPart = 'positions' | 'triangles' | 'materials' | 'attributes' | 'morph targets';

/**
 * The parts of a mesh's geometry that differ from the original's.
 * @example if (changedParts(mesh, original).includes('triangles')) rebuildPrimitives(mesh);
 */
export function changedParts(mesh: Mesh, original: Mesh): MeshPart[] {
  const [morphs, before] = [mesh.morphs ?? [], original.morphs ?? []];
  const sameTarget = (target: MorphTarget, i: number): boolean =>
    target.targetName === before[i].targetName &&
    (target.defaultWeight ?? 0) === (before[i].defaultWeight ?? 0) &&
    sameOffsets(target, before[i]);
  const same: [MeshPart, boolean][] = [
    ['positions', sameValues(mesh.positions, original.positions)],
    [
      'triangles',
      sameValues(mesh.triangles, original.triangles) && sameValues(mesh.triangleMaterials, original.triangleMaterials),
    ],
    ['materials', sameValues(mesh.materials, original.materials)],
    ['attributes', sameAttributes(attributesOf(mesh), attributesOf(original))],
    ['morph targets', morphs.length === before.length && morphs.every(sameTarget)],
  ];
  return same.flatMap(([part, kept]) => (kept ? [] : [part]));
}

/**
 * For each original mesh, what it has become, or nothing if it was removed. A mesh is known by its node, and among
 * copies that have one node, by its name.
 * @example const added = character.meshes.filter((mesh) => !successorsOf(originals, character.meshes).includes(mesh));
 */
export function successorsOf(originals: readonly Mesh[], meshes: readonly Mesh[]): (Mesh | undefined)[] {
  const byNode = groupBy(meshes, ({ node }) => node);
  return originals.map(
    ({ node, name }) => byNode.get(node)?.find((mesh) => mesh.name === name) ?? byNode.get(node)?.[0],
  );
}

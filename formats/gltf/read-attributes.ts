// Joins the attributes and morph targets of a mesh's primitives, decoding them only when they are read.

import type { Accessor, GLTF, Primitive } from '@gltf-transform/core';
import {
  gatherElements,
  type MorphTarget,
  morphTarget,
  type VertexAttribute,
  type VertexAttributes,
} from '../../rig/attributes.ts';
import { COMPONENT } from './constants.ts';
import type { MeshLayout } from './read-mesh.ts';

/** By component type, the integer that stands for 1 in a normalised accessor. */
export const FULL_SCALE: Readonly<Record<number, number>> = {
  [COMPONENT.byte]: 127,
  [COMPONENT.unsignedByte]: 255,
  [COMPONENT.short]: 32767,
  [COMPONENT.unsignedShort]: 65535,
};

/**
 * The values of an accessor, dequantised.
 * @example const times = floatsOf(sampler.getInput());
 */
export function floatsOf(accessor: Accessor): Float32Array {
  const array = accessor.getArray() ?? new Float32Array(0);
  if (array instanceof Float32Array) return array;
  const unit = accessor.getNormalized() ? FULL_SCALE[accessor.getComponentType()] : 0;
  return Float32Array.from(array as ArrayLike<number>, (value) => (unit ? Math.max(value / unit, -1) : value));
}

/**
 * Whether a semantic is one of `JOINTS_n` and `WEIGHTS_n`.
 * @example const stale = Object.keys(primitive.attributes).filter(isSkinSemantic);
 */
export const isSkinSemantic = (semantic: string): boolean => /^(JOINTS|WEIGHTS)_\d+$/.test(semantic);

/**
 * What an attribute holds for the vertices of a primitive that lacks it: white for a colour, else zero.
 * @example const absent = values.every((value) => value === fillerOf('COLOR_0'));
 */
export const fillerOf = (semantic: string): number => Number(semantic.startsWith('COLOR_'));

/** `count` elements of `size` components, filled up where the accessor has fewer or is missing. */
function elementsOf(accessor: Accessor | null | undefined, count: number, size: number, filler: number): Float32Array {
  const [stored, storedSize] = accessor ? [floatsOf(accessor), accessor.getElementSize()] : [undefined, 0];
  if (storedSize === size && stored?.length === size * count) return stored;
  return new Float32Array(size * count).map((_, i) =>
    i % size < storedSize ? (stored?.[storedSize * Math.floor(i / size) + (i % size)] ?? filler) : filler,
  );
}

/** One attribute of a whole mesh, from its accessor in each primitive. */
function joinAttribute(
  { blocks, parts }: MeshLayout,
  accessors: readonly (Accessor | null | undefined)[],
  filler: number,
): VertexAttribute {
  const size = accessors.reduce((most, accessor) => Math.max(most, accessor?.getElementSize() ?? 0), 0);
  // Primitives with the same positions may still differ in an attribute, which then has no one value at a vertex.
  const byCorner = parts.some(
    ({ primitive, block, corners }) => corners.length > 0 && accessors[primitive] !== accessors[block.primitives[0]],
  );
  const readByVertex = (): Float32Array => {
    const values = new Float32Array(size * blocks.reduce((total, { count }) => total + count, 0));
    for (const { primitives, start, count } of blocks)
      values.set(elementsOf(accessors[primitives[0]], count, size, filler), size * start);
    return values;
  };
  const readByCorner = (): Float32Array => {
    const values = new Float32Array(size * parts.reduce((total, { corners }) => total + corners.length, 0));
    let at = 0;
    for (const { primitive, block, corners } of parts) {
      gatherElements(elementsOf(accessors[primitive], block.count, size, filler), size, corners, values.subarray(at));
      at += size * corners.length;
    }
    return values;
  };
  return byCorner ? { size, domain: 'corner', read: readByCorner } : { size, read: readByVertex };
}

type AttributeOwner = Pick<Primitive, 'listSemantics' | 'getAttribute'> | undefined;

function joinAttributes(
  layout: MeshLayout,
  owners: readonly AttributeOwner[],
  filler: (semantic: string) => number,
): VertexAttributes {
  const semantics = new Set(layout.parts.flatMap(({ primitive }) => owners[primitive]?.listSemantics() ?? []));
  return Object.fromEntries(
    [...semantics]
      .filter((semantic) => semantic !== 'POSITION' && !isSkinSemantic(semantic))
      .map((semantic) => [
        semantic,
        joinAttribute(
          layout,
          owners.map((owner) => owner?.getAttribute(semantic)),
          filler(semantic),
        ),
      ]),
  );
}

/**
 * The `POSITION` of each primitive, or of one morph target of each, in one list and in the mesh's own space.
 * @example const positions = readPositions(layout, primitives);
 */
export function readPositions({ blocks }: MeshLayout, owners: readonly AttributeOwner[]): Float64Array {
  const points = new Float64Array(3 * blocks.reduce((total, { count }) => total + count, 0));
  for (const { primitives, start, count } of blocks) {
    const accessor = owners[primitives[0]]?.getAttribute('POSITION');
    if (accessor) points.set(floatsOf(accessor).subarray(0, 3 * count), 3 * start);
  }
  return points;
}

/**
 * All attributes but the positions and the skin, in the mesh's own space.
 * @example const { NORMAL } = readAttributes(layout, primitives);
 */
export function readAttributes(layout: MeshLayout, primitives: readonly Primitive[]): VertexAttributes {
  return joinAttributes(layout, primitives, fillerOf);
}

/**
 * The morph targets of a node's mesh, in the mesh's own space. Names are in `extras.targetNames`, by convention.
 * @example const morphs = readMorphs(layout, primitives, json.meshes[node.mesh], node);
 */
export function readMorphs(
  layout: MeshLayout,
  primitives: readonly Primitive[],
  mesh: GLTF.IMesh,
  node: GLTF.INode,
): MorphTarget[] {
  const names = [mesh, ...mesh.primitives].map(({ extras }) => extras?.targetNames).find(Array.isArray);
  const targets = primitives.map((primitive) => primitive.listTargets());
  return (targets[0] ?? []).map((_, index) => {
    const owners = targets.map((list) => list[index]);
    return morphTarget(() => readPositions(layout, owners), {
      targetName: names?.[index] ? String(names[index]) : undefined,
      defaultWeight: Number((node.weights ?? mesh.weights)?.[index]) || 0,
      attributes: joinAttributes(layout, owners, () => 0),
    });
  });
}

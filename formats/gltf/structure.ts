// Checks a file's counts and references before decoding, because the decoder allocates whatever the counts say.

import type { GLTF } from '@gltf-transform/core';
import { damaged, requireTree, requireWithin } from '../limits.ts';
import { COMPONENT } from './constants.ts';
import type { GltfFile } from './container.ts';

/** The two names of meshopt compression. */
export const MESHOPT_EXTENSIONS: readonly string[] = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];
/** The name of Draco compression. */
export const DRACO_EXTENSION = 'KHR_draco_mesh_compression';

/** A part of a buffer, in bytes. */
export interface ByteRange {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
}

const COMPONENT_BYTES: Record<number, number> = {
  [COMPONENT.byte]: 1,
  [COMPONENT.unsignedByte]: 1,
  [COMPONENT.short]: 2,
  [COMPONENT.unsignedShort]: 2,
  [COMPONENT.unsignedInt]: 4,
  [COMPONENT.float]: 4,
};
/** The numbers in one element of each type of accessor. */
export const COMPONENTS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function requireItem<Item>(list: readonly Item[] | undefined, index: unknown, kind: string): Item {
  const item = isCount(index) ? list?.[index] : undefined;
  if (!item) throw damaged(`it refers to ${kind} ${JSON.stringify(index)}, which it does not have`);
  return item;
}

/**
 * Where a view's bytes really are: in its compressed stream, if it has one.
 * @example const isCompressed = storedRange(view) !== view;
 */
export function storedRange(view: GLTF.IBufferView): ByteRange {
  const packed = MESHOPT_EXTENSIONS.map((name) => view.extensions?.[name]).find(Boolean);
  return (packed as ByteRange | undefined) ?? view;
}

function checkViews({ json, buffers }: GltfFile): void {
  let unpacked = 0;
  for (const [index, view] of (json.bufferViews ?? []).entries()) {
    const stored: ByteRange & { count?: number; byteStride?: number } = storedRange(view);
    const { byteOffset = 0, byteLength } = stored;
    if (
      !isCount(byteOffset) ||
      !isCount(byteLength) ||
      byteOffset + byteLength > (buffers[stored.buffer]?.length ?? -1)
    ) {
      throw damaged(`buffer view ${index} reaches past the end of its buffer`);
    }
    if (stored !== view) unpacked += Math.max(view.byteLength, Number(stored.count) * Number(stored.byteStride));
  }
  requireWithin('bytes after unpacking', unpacked);
}

function checkAccessors({ accessors = [], bufferViews }: GLTF.IGLTF): void {
  let unpacked = 0;
  for (const [index, accessor] of accessors.entries()) {
    const size = COMPONENT_BYTES[accessor.componentType] * COMPONENTS[accessor.type];
    const requireRoom = (place: { bufferView?: number; byteOffset?: number }, count: number, bytes: number): void => {
      const view = requireItem(bufferViews, place.bufferView, 'buffer view');
      const [offset, stride] = [place.byteOffset ?? 0, view.byteStride ?? bytes];
      if (
        !isCount(count) ||
        !isCount(offset) ||
        !isCount(stride) ||
        !(offset + (count - 1) * Math.max(stride, bytes) + bytes <= view.byteLength)
      ) {
        throw damaged(`accessor ${index} counts ${count} elements, which is more than the file holds`);
      }
    };
    if (!size || !isCount(accessor.count)) throw damaged(`accessor ${index} has no valid type or count`);
    if (accessor.bufferView !== undefined) requireRoom(accessor, accessor.count, size);
    else requireWithin('vertices', accessor.type === 'SCALAR' ? accessor.count / 6 : accessor.count);
    if (accessor.sparse) {
      requireRoom(
        accessor.sparse.indices,
        accessor.sparse.count,
        COMPONENT_BYTES[accessor.sparse.indices.componentType],
      );
      requireRoom(accessor.sparse.values, accessor.sparse.count, size);
    }
    unpacked += size * accessor.count;
  }
  requireWithin('bytes after unpacking', unpacked);
}

function checkMeshes({ nodes = [], meshes, accessors, skins }: GLTF.IGLTF): void {
  let [vertices, corners] = [0, 0];
  for (const node of nodes) {
    if (node.skin !== undefined) requireItem(skins, node.skin, 'skin');
    if (node.mesh === undefined) continue;
    for (const { attributes, indices } of requireItem(meshes, node.mesh, 'mesh').primitives) {
      if (attributes.POSITION === undefined) continue;
      const { count, type } = requireItem(accessors, attributes.POSITION, 'accessor');
      if (type !== 'VEC3') throw damaged(`the positions of mesh ${node.mesh} are not 3D`);
      for (const [name, index] of Object.entries(attributes).filter(([key]) => /^(JOINTS|WEIGHTS)_/.test(key))) {
        const set = requireItem(accessors, index, 'accessor');
        if (set.count !== count || set.type !== 'VEC4')
          throw damaged(`${name} of mesh ${node.mesh} does not have four values for each vertex`);
      }
      vertices += count;
      corners += indices === undefined ? count : requireItem(accessors, indices, 'accessor').count;
    }
  }
  requireWithin('vertices', vertices);
  requireWithin('triangles', Math.floor(corners / 3));
  for (const skin of skins ?? []) {
    requireWithin('joints', skin.joints.length);
    for (const joint of skin.joints) requireItem(nodes, joint, 'node');
    if (skin.inverseBindMatrices === undefined) continue;
    const { count, type } = requireItem(accessors, skin.inverseBindMatrices, 'accessor');
    if (count < skin.joints.length || type !== 'MAT4')
      throw damaged('a skin has fewer inverse bind matrices than joints');
  }
}

/**
 * The parent of each node, or -1.
 * @example const roots = parentsOf(json).filter((parent) => parent < 0).length;
 */
export function parentsOf({ nodes = [] }: GLTF.IGLTF): number[] {
  const parents = nodes.map(() => -1);
  nodes.forEach((node, index) => {
    for (const child of node.children ?? []) {
      requireItem(nodes, child, 'node');
      if (parents[child] >= 0 && parents[child] !== index)
        throw damaged(`node ${child} has two parents, or its nodes form a cycle`);
      parents[child] = index;
    }
  });
  return parents;
}

/**
 * Refuses a file whose counts or references are wrong or past a limit.
 * @example checkStructure(await openGltf(bytes, readResource));
 */
export function checkStructure(file: GltfFile): void {
  checkViews(file);
  checkAccessors(file.json);
  requireTree(parentsOf(file.json));
  checkMeshes(file.json);
}

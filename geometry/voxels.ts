import { distanceBetween, type Vec3 } from '../core/vector.ts';
import { boundsOf } from './bounds.ts';
import { areaNormals } from './normals.ts';
import type { TriangleMesh } from './topology.ts';

/** A solid voxelisation on a regular grid, with X varying fastest. */
export interface Voxels {
  /** Non-zero on or inside the mesh. The outermost layer is always empty. */
  readonly solid: Uint8Array;
  readonly strides: Vec3;
  readonly counts: readonly number[];
  /** The side of a voxel, in the units of the mesh. */
  readonly cell: number;
  /** The voxel of a point, or -1 outside the grid. */
  indexOf(x: number, y: number, z: number): number;
  centreOf(voxel: number): Vec3;
}

/** Scans along one axis, and gives a vote to each voxel between a face that enters the solid and the next face. */
function voteAlong(axis: number, faces: Uint8Array, votes: Uint8Array, counts: readonly number[], strides: Vec3): void {
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
  const [opens, closes] = [1 << (2 * axis), 2 << (2 * axis)];
  for (let line = 0; line < counts[u] * counts[v]; line++) {
    const start = (line % counts[u]) * strides[u] + Math.floor(line / counts[u]) * strides[v];
    let [from, depth, last] = [0, 0, 0];
    for (let step = 0; step < counts[axis]; step++) {
      const flags = faces[start + step * strides[axis]] & (opens | closes);
      if (flags && depth > 0) for (let i = from + 1; i < step; i++) votes[start + i * strides[axis]]++;
      if (flags & opens && !(last & opens)) depth++;
      if (flags & closes && !(last & closes)) depth = Math.max(0, depth - 1);
      if (flags) from = step;
      last = flags;
    }
  }
}

/**
 * Solid voxelisation of an outward-facing mesh, with `resolution` voxels along its longest side. A voxel is inside if
 * the scans along two of the three axes agree, so holes in the mesh do not leak.
 * @example const { solid } = voxelise(surface, 256);
 */
export function voxelise(mesh: TriangleMesh, resolution: number): Voxels {
  const { positions, triangles } = mesh;
  const { low, high, size } = boundsOf(positions);
  const cell = size / resolution;
  const counts = [0, 1, 2].map((axis) => Math.floor((high[axis] - low[axis]) / cell + 0.5) + 3);
  const strides: Vec3 = [1, counts[0], counts[0] * counts[1]];
  const indexOf = (x: number, y: number, z: number): number => {
    const i = Math.floor((x - low[0]) / cell + 1.5),
      j = Math.floor((y - low[1]) / cell + 1.5),
      k = Math.floor((z - low[2]) / cell + 1.5);
    return Math.min(i, j, k) < 1 || i > counts[0] - 2 || j > counts[1] - 2 || k > counts[2] - 2
      ? -1
      : i + j * strides[1] + k * strides[2];
  };
  const faces = new Uint8Array(strides[2] * counts[2]);
  const normals = areaNormals(mesh);
  for (let t = 0; t < triangles.length; t += 3) {
    const [a, b, c] = triangles.subarray(t, t + 3);
    const steps =
      Math.ceil(
        (2 *
          Math.max(
            distanceBetween(positions, a, b),
            distanceBetween(positions, a, c),
            distanceBetween(positions, b, c),
          )) /
          cell,
      ) || 1;
    const flags = [0, 1, 2].reduce(
      (bits, axis) => bits | ((normals[t + axis] < 0 ? 1 : normals[t + axis] > 0 ? 2 : 0) << (2 * axis)),
      64,
    );
    const at = (axis: number, i: number, j: number): number =>
      (positions[3 * a + axis] * (steps - i - j) + positions[3 * b + axis] * i + positions[3 * c + axis] * j) / steps;
    for (let i = 0; i <= steps; i++)
      for (let j = 0; i + j <= steps; j++) faces[indexOf(at(0, i, j), at(1, i, j), at(2, i, j))] |= flags;
  }
  const votes = new Uint8Array(faces.length);
  for (let axis = 0; axis < 3; axis++) voteAlong(axis, faces, votes, counts, strides);
  const centreOf = (voxel: number): Vec3 => [
    low[0] + ((voxel % counts[0]) - 1) * cell,
    low[1] + ((Math.floor(voxel / strides[1]) % counts[1]) - 1) * cell,
    low[2] + (Math.floor(voxel / strides[2]) - 1) * cell,
  ];
  for (let voxel = 0; voxel < votes.length; voxel++) votes[voxel] = votes[voxel] >= 2 || faces[voxel] !== 0 ? 1 : 0;
  return { counts, centreOf, solid: votes, strides, cell, indexOf };
}

/**
 * Also fills voxels that are occluded in all six axis directions, such as the gaps between layers of open clothing.
 * @example const voxels = fillHidden(voxelise(mesh, 256));
 */
export function fillHidden(voxels: Voxels): Voxels {
  const { solid, strides, counts } = voxels;
  const hidden = new Uint8Array(solid.length);
  for (let axis = 0; axis < 3; axis++) {
    const [u, v, step] = [(axis + 1) % 3, (axis + 2) % 3, strides[axis]];
    for (let line = 0; line < counts[u] * counts[v]; line++) {
      let first = (line % counts[u]) * strides[u] + Math.floor(line / counts[u]) * strides[v];
      let last = first + (counts[axis] - 1) * step;
      while (first < last && !solid[first]) first += step;
      while (last >= first && !solid[last]) last -= step;
      for (let voxel = first; voxel <= last; voxel += step) hidden[voxel]++;
    }
  }
  for (let voxel = 0; voxel < hidden.length; voxel++) hidden[voxel] = hidden[voxel] === 3 ? 1 : 0;
  return { ...voxels, solid: hidden };
}

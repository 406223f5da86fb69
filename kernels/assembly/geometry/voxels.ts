// Solid voxelisation. A grid has `counts` voxels along the axes, X varies fastest, and its outermost layer is empty.

import { Bytes, Doubles, Ints, zeros } from '../runtime/list';
import { areaNormals } from './normals';
import { distanceBetween } from './points';

/** Set on each voxel that a triangle touches. Below it are two bits an axis: a face enters the solid, or leaves it. */
const ON_SURFACE: i32 = 64;

/** The difference between the indices of neighbours along an axis. */
export function strideOf(counts: Ints, axis: i32): i32 {
  return axis == 0 ? 1 : axis == 1 ? counts[0] : counts[0] * counts[1];
}

/** The first voxel of one of the rows that run along an axis. Rows that follow each other are adjacent in memory. */
export function rowStart(counts: Ints, axis: i32, row: i32): i32 {
  const stride = strideOf(counts, axis);
  return (row % stride) + (row / stride) * stride * counts[axis];
}

/** Samples each triangle at half a voxel's spacing. */
function markFaces(points: Doubles, triangles: Ints, low: Doubles, cell: f64, counts: Ints): Bytes {
  const faces = zeros<u8>(counts[0] * counts[1] * counts[2]);
  const normals = areaNormals(points, triangles);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = triangles[t];
    const b = triangles[t + 1];
    const c = triangles[t + 2];
    const longest = max(
      distanceBetween(points, a, b),
      max(distanceBetween(points, a, c), distanceBetween(points, b, c)),
    );
    const steps = max(1, ceil((2 * longest) / cell));
    let flags = ON_SURFACE;
    for (let axis = 0; axis < 3; axis++)
      flags |= (normals[t + axis] < 0 ? 1 : normals[t + axis] > 0 ? 2 : 0) << (2 * axis);
    for (let i: f64 = 0; i <= steps; i++) {
      for (let j: f64 = 0; i + j <= steps; j++) {
        let voxel = 0;
        for (let axis = 2; axis >= 0; axis--) {
          const sum = points[3 * a + axis] * (steps - i - j) + points[3 * b + axis] * i + points[3 * c + axis] * j;
          const layer = <i32>((sum / steps - low[axis]) / cell + 1.5);
          voxel = voxel * counts[axis] + min(max(layer, 1), counts[axis] - 2);
        }
        faces[voxel] |= <u8>flags;
      }
    }
  }
  return faces;
}

/** Scans along one axis, and gives a vote to each voxel between a face that enters the solid and the next face. */
function voteAlong(axis: i32, faces: Bytes, votes: Bytes, counts: Ints): void {
  const stride = strideOf(counts, axis);
  const count = counts[axis];
  for (let row = 0, rows = faces.length / count; row < rows; row++) {
    const start = rowStart(counts, axis, row);
    let from = 0;
    let depth = 0;
    let last = 0;
    for (let step = 0; step < count; step++) {
      const flags = (<i32>faces[start + step * stride] >> (2 * axis)) & 3;
      if (flags) {
        if (depth > 0) for (let i = from + 1; i < step; i++) votes[start + i * stride]++;
        if (flags & ~last & 1) depth++;
        if (flags & ~last & 2) depth = max(0, depth - 1);
        from = step;
      }
      last = flags;
    }
  }
}

/**
 * 1 for each voxel that is on the mesh, or inside it along two axes. The centre of voxel (1, 1, 1) is at `low`.
 * @example const solid = kernels.voxelise(positions, triangles, low, cell, counts);
 */
export function voxelise(points: Doubles, triangles: Ints, low: Doubles, cell: f64, counts: Ints): Bytes {
  const faces = markFaces(points, triangles, low, cell, counts);
  const votes = zeros<u8>(faces.length);
  for (let axis = 0; axis < 3; axis++) voteAlong(axis, faces, votes, counts);
  for (let voxel = 0, end = votes.length; voxel < end; voxel++)
    votes[voxel] = <u8>(votes[voxel] >= 2 || faces[voxel] != 0);
  return votes;
}

/**
 * 1 for each voxel that is solid, or occluded in all six axis directions.
 * @example const filled = kernels.fillHidden(solid, counts);
 */
export function fillHidden(solid: Bytes, counts: Ints): Bytes {
  const hidden = zeros<u8>(solid.length);
  for (let axis = 0; axis < 3; axis++) {
    const stride = strideOf(counts, axis);
    for (let row = 0, rows = solid.length / counts[axis]; row < rows; row++) {
      let first = rowStart(counts, axis, row);
      let last = first + (counts[axis] - 1) * stride;
      while (first < last && !solid[first]) first += stride;
      while (last >= first && !solid[last]) last -= stride;
      for (let voxel = first; voxel <= last; voxel += stride) hidden[voxel]++;
    }
  }
  for (let voxel = 0, end = hidden.length; voxel < end; voxel++) hidden[voxel] = <u8>(hidden[voxel] == 3);
  return hidden;
}

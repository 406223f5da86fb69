// The exact Euclidean distance transform (Felzenszwalb and Huttenlocher 2012).

import type { Voxels } from './voxels.ts';

/** Replaces the squared distances along one run of solid voxels by the lower envelope of their parabolas. */
function lowerEnvelope(
  field: Float32Array,
  start: number,
  step: number,
  count: number,
  [sites, heights, bounds]: readonly Float64Array[],
): void {
  let top = -1;
  for (let i = 0; i < count; i++) {
    const height = field[start + i * step] + i * i;
    let from = -Infinity;
    for (; top >= 0; top--) {
      from = (height - heights[top]) / (2 * (i - sites[top]));
      if (from > bounds[top]) break;
    }
    top++;
    sites[top] = i;
    heights[top] = height;
    bounds[top] = top > 0 ? from : -Infinity;
  }
  for (let i = 0, at = 0; i < count; i++) {
    while (at < top && bounds[at + 1] < i) at++;
    field[start + i * step] = heights[at] + i * i - 2 * i * sites[at];
  }
}

/**
 * For each voxel, the distance from its centre to that of the nearest empty one, in cells.
 * @example const depth = distanceTransform(voxelise(mesh, 128));
 */
export function distanceTransform({ solid, counts, strides }: Voxels): Float32Array {
  const longest = Math.max(...counts);
  const field = new Float32Array(solid.length);
  for (let voxel = 0; voxel < field.length; voxel++) if (solid[voxel]) field[voxel] = 3 * longest * longest;
  const scratch = [0, 1, 2].map(() => new Float64Array(longest));
  for (let axis = 0; axis < 3; axis++) {
    const [u, v, step] = [(axis + 1) % 3, (axis + 2) % 3, strides[axis]];
    for (let line = 0; line < counts[u] * counts[v]; line++) {
      const start = (line % counts[u]) * strides[u] + Math.floor(line / counts[u]) * strides[v];
      for (let i = 1, empty = 0; i < counts[axis]; i++) {
        if (solid[start + i * step]) continue;
        if (i > empty + 1) lowerEnvelope(field, start + empty * step, step, i + 1 - empty, scratch);
        empty = i;
      }
    }
  }
  for (let voxel = 0; voxel < field.length; voxel++) field[voxel] = Math.sqrt(field[voxel]);
  return field;
}

// Distances in a voxel grid: straight to the outside, and geodesic through the solid.

import { Bytes, Doubles, Floats, Ints, uninitialised } from '../runtime/list';
import { Heap, popHeap, pushHeap } from './heap';
import { rowStart, strideOf } from './voxels';

/** The parabolas of a lower envelope: where each has its vertex, its height at 0, and from where on it is the lowest. */
@unmanaged
class Envelope {
  sites: Doubles;
  heights: Doubles;
  bounds: Doubles;

  constructor(capacity: i32) {
    this.sites = uninitialised<f64>(capacity);
    this.heights = uninitialised<f64>(capacity);
    this.bounds = uninitialised<f64>(capacity);
  }
}

/** Replaces the squared distances along one run of solid voxels by the lower envelope of their parabolas. */
function lowerEnvelope(field: Floats, start: i32, stride: i32, count: i32, envelope: Envelope): void {
  const sites = envelope.sites;
  const heights = envelope.heights;
  const bounds = envelope.bounds;
  let top = -1;
  for (let i = 0; i < count; i++) {
    const x = <f64>i;
    const height = <f64>field[start + i * stride] + x * x;
    let from: f64 = -Infinity;
    for (; top >= 0; top--) {
      from = (height - heights[top]) / (2 * (x - sites[top]));
      if (from > bounds[top]) break;
    }
    top++;
    sites[top] = x;
    heights[top] = height;
    bounds[top] = top > 0 ? from : -Infinity;
  }
  for (let i = 0, at = 0; i < count; i++) {
    const x = <f64>i;
    while (at < top && bounds[at + 1] < x) at++;
    field[start + i * stride] = <f32>(heights[at] + x * x - 2 * x * sites[at]);
  }
}

/**
 * The exact Euclidean distance transform (Felzenszwalb and Huttenlocher 2012), in cells.
 * @example const depth = kernels.distanceTransform(solid, counts);
 */
export function distanceTransform(solid: Bytes, counts: Ints): Floats {
  const longest = max(counts[0], max(counts[1], counts[2]));
  const far: i32 = 3 * longest * longest;
  const field = uninitialised<f32>(solid.length);
  for (let voxel = 0, end = field.length; voxel < end; voxel++) field[voxel] = solid[voxel] ? <f32>far : 0;
  const envelope = new Envelope(longest);
  for (let axis = 0; axis < 3; axis++) {
    const stride = strideOf(counts, axis);
    const count = counts[axis];
    for (let row = 0, rows = solid.length / count; row < rows; row++) {
      const start = rowStart(counts, axis, row);
      for (let i = 1, empty = 0; i < count; i++) {
        if (solid[start + i * stride]) continue;
        if (i > empty + 1) lowerEnvelope(field, start + empty * stride, stride, i + 1 - empty, envelope);
        empty = i;
      }
    }
  }
  for (let voxel = 0, end = field.length; voxel < end; voxel++) field[voxel] = sqrt(field[voxel]);
  return field;
}

/**
 * Dijkstra's algorithm from a solid voxel, by steps of the given index offsets and lengths.
 * @example const geodesic = kernels.gridDistances(solid, offsets, lengths, seed);
 */
export function gridDistances(solid: Bytes, offsets: Ints, lengths: Doubles, seed: i32): Doubles {
  const distances = uninitialised<f64>(solid.length).fill(Infinity);
  const queue = new Heap();
  distances[seed] = 0;
  pushHeap(queue, seed, 0);
  while (queue.size > 0) {
    const current = queue.costs[0];
    const from = popHeap(queue);
    if (current > distances[from]) continue;
    for (let i = 0, end = offsets.length; i < end; i++) {
      const to = from + offsets[i];
      const total = current + lengths[i];
      if (!solid[to] || total >= distances[to]) continue;
      distances[to] = total;
      pushHeap(queue, to, total);
    }
  }
  return distances;
}

// Geodesic voxel binding: Dionne and de Lasa 2013.

import type { Bone } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { distance, lerp } from '../../core/vector.ts';
import type { Steps } from '../../core/work.ts';
import { gridSteps } from '../../geometry/grid-paths.ts';
import { type Voxels, voxelise } from '../../geometry/voxels.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { smoothWeights } from '../shared/smoothing.ts';

/** Each voxel keeps its nearest few bones. Distances use the 3-4-5 chamfer metric. */
const NEAREST = 5;
const STEP = 3;

/** For each solid voxel, its geodesically nearest bones as (slot + 1) and distance. Dijkstra with a bucket queue. */
function* geodesicDistances(
  { solid, strides, cell, indexOf }: Voxels,
  bones: readonly Bone[],
): Steps<{ idOf: Int32Array; slots: Uint16Array; costs: Uint16Array }> {
  const steps = gridSteps(strides.toReversed());
  const offsets = Int32Array.from(steps, ([step]) => step);
  const stepCosts = Uint8Array.from(steps, ([, length]) => Math.round(STEP * length));
  const buckets: number[][] = range(6).map(() => []);
  bones.forEach(({ head, tail }, slot) => {
    const count = Math.ceil((2 * distance(head, tail)) / cell) || 1;
    for (const voxel of range(count + 1)
      .map((i) => indexOf(...lerp(head, tail, i / count)))
      .filter((index) => index >= 0)) {
      solid[voxel] = 1;
      buckets[0].push(voxel, slot + 1);
    }
  });
  let count = 0;
  const idOf = Int32Array.from(solid, (filled) => (filled ? count++ : -1));
  const [slots, costs] = [0, 1].map(() => new Uint16Array(NEAREST * count));
  const freeEntry = (voxel: number, slot: number): number => {
    for (let at = NEAREST * idOf[voxel]; at < NEAREST * (idOf[voxel] + 1) && slots[at] !== slot; at++)
      if (slots[at] === 0) return at;
    return -1;
  };
  const [queuedSlot, queuedCost] = [0, 1].map(() => new Uint16Array(count));
  for (let cost = 0; buckets.some((bucket) => bucket.length > 0); cost++) {
    if (cost % 4 === 0) yield;
    const bucket = buckets[cost % 6].splice(0);
    for (let i = 0; i < bucket.length; i += 2) {
      const [voxel, slot] = [bucket[i], bucket[i + 1]];
      const at = freeEntry(voxel, slot);
      if (at < 0) continue;
      slots[at] = slot;
      costs[at] = cost;
      for (let k = 0; k < offsets.length; k++) {
        const id = idOf[voxel + offsets[k]];
        if (
          id < 0 ||
          (queuedSlot[id] === slot && queuedCost[id] <= cost + stepCosts[k]) ||
          freeEntry(voxel + offsets[k], slot) < 0
        )
          continue;
        queuedSlot[id] = slot;
        queuedCost[id] = cost + stepCosts[k];
        buckets[(cost + stepCosts[k]) % 6].push(voxel + offsets[k], slot);
      }
    }
  }
  return { idOf, slots, costs };
}

/**
 * Weights from geodesic distance through the voxelised volume; none where no bone reaches. `size` is the character's,
 * in metres, and a larger `alpha` (0 to 1) makes joints sharper.
 * @example const weights = runSteps(voxelWeights(surface, deformingBones(rig), rig.size, 256, 0.7));
 */
export function* voxelWeights(
  surface: WeldedMesh,
  bones: readonly Bone[],
  size: number,
  resolution: number,
  alpha: number,
): Steps<Weights> {
  const voxels = voxelise(surface, resolution);
  const { idOf, slots, costs } = yield* geodesicDistances(voxels, bones);
  const falloff = (at: number): number => {
    const relativeDistance = ((costs[at] / STEP + 0.5) * voxels.cell) / size;
    return slots[at] === 0
      ? 0
      : 1 / ((1 - alpha) * relativeDistance + alpha * relativeDistance * relativeDistance) ** 2;
  };
  const { positions } = surface;
  const stepped = buildWeights(surface.vertexCount, (row, v) => {
    const first = NEAREST * idOf[voxels.indexOf(positions[3 * v], positions[3 * v + 1], positions[3 * v + 2])];
    // Subtracting the weakest keeps the weights continuous where a bone enters or leaves the nearest few.
    const floor = 0.999 * falloff(first + NEAREST - 1);
    for (let at = first; at < first + NEAREST && slots[at] > 0; at++)
      row.add(bones[slots[at] - 1].index, falloff(at) - floor);
    row.normalize();
  });
  return smoothWeights(surface.topology, stepped, { passes: 2, factor: 0.5 });
}

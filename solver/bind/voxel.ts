// Geodesic voxel binding: Dionne and de Lasa 2013.

import type { Bone } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { distance, lerp } from '../../core/vector.ts';
import { gridSteps } from '../../geometry/grid-paths.ts';
import { type Voxels, voxelise } from '../../geometry/voxels.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { smoothWeights } from '../shared/smoothing.ts';

/** Each voxel keeps its nearest few bones, and a step to a face, edge or corner neighbour costs 3, 4 or 5. */
const NEAREST = 5;
const STEP = 3;

/** For each solid voxel, its nearest bones through the volume, as (slot + 1) and distance. */
function spread(
  { solid, strides, cell, indexOf }: Voxels,
  bones: readonly Bone[],
): { idOf: Int32Array; slots: Uint16Array; costs: Uint16Array } {
  const steps = gridSteps(strides.toReversed());
  const offsets = Int32Array.from(steps, ([step]) => step);
  const prices = Uint8Array.from(steps, ([, length]) => Math.round(STEP * length));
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
  const freePlace = (voxel: number, slot: number): number => {
    for (let at = NEAREST * idOf[voxel]; at < NEAREST * (idOf[voxel] + 1) && slots[at] !== slot; at++)
      if (slots[at] === 0) return at;
    return -1;
  };
  const [queuedSlot, queuedCost] = [0, 1].map(() => new Uint16Array(count));
  for (let cost = 0; buckets.some((bucket) => bucket.length > 0); cost++) {
    const bucket = buckets[cost % 6].splice(0);
    for (let i = 0; i < bucket.length; i += 2) {
      const [voxel, slot] = [bucket[i], bucket[i + 1]];
      const at = freePlace(voxel, slot);
      if (at < 0) continue;
      slots[at] = slot;
      costs[at] = cost;
      for (let k = 0; k < offsets.length; k++) {
        const id = idOf[voxel + offsets[k]];
        if (
          id < 0 ||
          (queuedSlot[id] === slot && queuedCost[id] <= cost + prices[k]) ||
          freePlace(voxel + offsets[k], slot) < 0
        )
          continue;
        queuedSlot[id] = slot;
        queuedCost[id] = cost + prices[k];
        buckets[(cost + prices[k]) % 6].push(voxel + offsets[k], slot);
      }
    }
  }
  return { idOf, slots, costs };
}

/** Vertices that no bone reaches through the volume are left without weights. */
export function voxelWeights(
  surface: WeldedMesh,
  bones: readonly Bone[],
  size: number,
  resolution: number,
  alpha: number,
): Weights {
  const voxels = voxelise(surface, resolution);
  const { idOf, slots, costs } = spread(voxels, bones);
  const falloff = (at: number): number => {
    const share = ((costs[at] / STEP + 0.5) * voxels.cell) / size;
    return slots[at] === 0 ? 0 : 1 / ((1 - alpha) * share + alpha * share * share) ** 2;
  };
  const { positions } = surface;
  const stepped = buildWeights(surface.vertexCount, (row, v) => {
    const first = NEAREST * idOf[voxels.indexOf(positions[3 * v], positions[3 * v + 1], positions[3 * v + 2])];
    // Taking off the weakest keeps the weights continuous where a bone enters or leaves the nearest few.
    const floor = 0.999 * falloff(first + NEAREST - 1);
    for (let at = first; at < first + NEAREST && slots[at] > 0; at++)
      row.add(bones[slots[at] - 1].index, falloff(at) - floor);
    row.normalize();
  });
  return smoothWeights(surface.topology, stepped, { passes: 2, factor: 0.5 });
}

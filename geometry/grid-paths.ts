import { kernels } from '../kernels/arena.ts';
import type { Voxels } from './voxels.ts';

/**
 * The index offsets of a cell's neighbours (8 in 2D, 26 in 3D), each with its length in cells.
 * @example gridSteps([1, width]).length; // 8
 */
export function gridSteps(strides: readonly number[]): [step: number, length: number][] {
  const steps = strides.reduce<[number, number][]>(
    (known, stride) =>
      known.flatMap(([step, axes]): [number, number][] => [
        [step - stride, axes + 1],
        [step, axes],
        [step + stride, axes + 1],
      ]),
    [[0, 0]],
  );
  return steps.filter(([, axes]) => axes > 0).map(([step, axes]) => [step, Math.sqrt(axes)]);
}

/**
 * The geodesic distance from one solid voxel to each other, in cells, or Infinity.
 * @example const fromWrist = gridDistances(voxels, wrist);
 */
export function gridDistances({ solid, strides }: Voxels, seed: number): Float64Array {
  const steps = gridSteps(strides);
  return kernels.gridDistances(
    solid,
    steps.map(([step]) => step),
    steps.map(([, length]) => length),
    seed,
  );
}

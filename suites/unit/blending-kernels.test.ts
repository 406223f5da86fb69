// The kernels that blend weights, against the plain functions that they stand in for on dense meshes.
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { range } from '../../core/numbers.ts';
import { cotangentLaplacian } from '../../geometry/laplacian.ts';
import { nearestSeeds, shortestPaths } from '../../geometry/shortest-paths.ts';
import { kernels } from '../../kernels/arena.ts';
import { smoothValidWeights, weightsOfTriplets } from '../../rig/weight-sets.ts';
import { buildWeights, type Weights, weightDistance } from '../../rig/weights.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { diffuse } from '../../solver/shared/diffusion.ts';
import { smoothWeights } from '../../solver/shared/smoothing.ts';

const { surface, segmentation } = new Analysis(humanoidSample(0));
const { positions, topology, vertexCount } = surface;
const rigid = buildWeights(vertexCount, (row, v) => row.add(segmentation.owner[v], 1));
const largestChange = (a: Weights, b: Weights): number =>
  Math.max(...range(vertexCount).map((v) => weightDistance(a, v, b, v)));

test('the nearest seeds are those of the shortest paths', () => {
  const seeds = [5, 300, 301, 700, 5];
  expect(nearestSeeds(positions, topology, seeds)).toEqual(shortestPaths(positions, topology, seeds).seedOf);
});

test('valid weights are smoothed as any are', () => {
  const moves = (v: number): boolean => v % 5 > 0;
  const smooth = smoothValidWeights(topology, rigid, 3, 0.8, moves);
  expect(smooth).toEqual(smoothWeights(topology, rigid, { passes: 3, factor: 0.8, moves }));
  expect(largestChange(smooth, rigid)).toBeGreaterThan(0.5);
});

test('a brief diffusion by conjugate gradients agrees with the direct solve', () => {
  const time = 1e-3;
  const laplacian = cotangentLaplacian(positions, topology);
  const penalty = surface.areas.map((area) => area / time);
  const sources = { rows: range(vertexCount), columns: segmentation.owner, values: penalty };
  const direct = diffuse(laplacian, { penalty, sources, fade: 0.002 });
  const { offsets, joints, values } = rigid;
  const solved = kernels.diffuseBriefly(
    positions,
    laplacian.offsets,
    laplacian.neighbours,
    laplacian.values,
    penalty,
    offsets,
    joints,
    values,
    10 * Math.sqrt(time),
    0.001,
  );
  expect(largestChange(direct, rigid)).toBeGreaterThan(0.5);
  expect(largestChange(weightsOfTriplets(solved, vertexCount, 0.002), direct)).toBeLessThan(0.02);
});

// Work on all vertices of a set of weights at once, as kernels.

import type { Triplets } from '../geometry/cholesky.ts';
import type { CsrGraph } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import type { Weights } from './weights.ts';

/**
 * Normalised weights from (vertex, joint, value) triplets. Values under `fade` ramp down, to zero at half of it.
 * @example const weights = weightsOfTriplets(solution, vertexCount, 0.05);
 */
export function weightsOfTriplets({ rows, columns, values }: Triplets, vertexCount: number, fade: number = 0): Weights {
  return kernels.weightsOfTriplets(rows, columns, values, vertexCount, fade);
}

/**
 * `limitSmoothly` and `normalize` on every vertex. The joints must be valid, and each at most once in a vertex.
 * @example const limited = limitWeights(weights, 4);
 */
export function limitWeights({ offsets, joints, values }: Weights, limit: number): Weights {
  return kernels.limitWeights(offsets, joints, values, limit);
}

/**
 * The weights of some vertices, bit for bit, in the order given. A vertex of -1 gets none.
 * @example const unwelded = pickWeights(weights, surface.weldedOf);
 */
export function pickWeights({ offsets, joints, values }: Weights, vertices: Integers): Weights {
  return kernels.pickWeights(offsets, joints, values, vertices);
}

/** Concatenates the vertices of two sets of weights. */
function joinWeights(first: Weights, second: Weights): Weights {
  const [count, entries] = [first.offsets.length - 1, first.joints.length];
  const joined = {
    offsets: new Uint32Array(count + second.offsets.length),
    joints: new Uint16Array(entries + second.joints.length),
    values: new Float32Array(entries + second.joints.length),
  };
  for (const key of ['offsets', 'joints', 'values'] as const) joined[key].set(first[key]);
  joined.offsets.set(kernels.shiftIndices(second.offsets, entries), count);
  joined.joints.set(second.joints, entries);
  joined.values.set(second.values, entries);
  return joined;
}

/**
 * A copy of `weights` in which vertex `vertices[i]` has row i of `rows`.
 * @example const edited = replaceWeights(weights, handVertices, handWeights);
 */
export function replaceWeights(weights: Weights, vertices: Integers, rows: Weights): Weights {
  const rowOf = new Int32Array(weights.offsets.length - 1);
  for (let v = 0; v < rowOf.length; v++) rowOf[v] = v;
  for (let i = 0; i < vertices.length; i++) rowOf[vertices[i]] = rowOf.length + i;
  return pickWeights(joinWeights(weights, rows), rowOf);
}

/**
 * Whether any vertex has no entries.
 * @example const complete = !hasUnweightedVertex(weights);
 */
export function hasUnweightedVertex({ offsets }: Weights): boolean {
  return kernels.findUnweightedVertex(offsets) >= 0;
}

/**
 * The triangles whose corners all have weights.
 * @example new Bvh({ positions, triangles: weightedTriangles(triangles, weights) });
 */
export function weightedTriangles(triangles: Uint32Array, { offsets }: Weights): Uint32Array {
  return kernels.weightedTriangles(triangles, offsets);
}

/**
 * The joints that have an entry, in rising order.
 * @example const boneCount = jointsInUse(weights).length;
 */
export function jointsInUse({ joints }: Weights): number[] {
  return [...kernels.distinctJoints(joints)];
}

/**
 * Passes of Laplacian smoothing that move the chosen vertices by `factor`, from 0 to 1, toward the mean of their neighbours.
 * The joints must be valid, and each at most once in a vertex.
 * @example const smooth = smoothValidWeights(topology, weights, 2, 0.5, () => true);
 */
export function smoothValidWeights(
  graph: CsrGraph,
  start: Weights,
  passes: number,
  factor: number,
  moves: (vertex: number) => unknown,
): Weights {
  const moving = new Uint8Array(graph.offsets.length - 1).map((_, v) => (moves(v) ? 1 : 0));
  let weights = start;
  for (let pass = 0; pass < passes; pass++)
    weights = kernels.smoothOnce(
      graph.offsets,
      graph.neighbours,
      weights.offsets,
      weights.joints,
      weights.values,
      moving,
      factor,
    );
  return weights;
}

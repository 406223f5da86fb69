// Smooths weights just where a pose would overstretch an edge, as at the short edges and slivers that a cut or a generator
// leaves in an armpit or a web.

import type { Analysis } from '../../anatomy/analysis.ts';
import { range, sum } from '../../core/numbers.ts';
import { distanceBetween } from '../../core/vector.ts';
import { edgeLengths } from '../../geometry/laplacian.ts';
import { growRings, neighboursOf } from '../../geometry/topology.ts';
import { selectPoints } from '../../geometry/welded-mesh.ts';
import type { Pose } from '../../poses/pose.ts';
import { Skinner } from '../../rig/skinning.ts';
import { pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';

/** An edge that a pose stretches by more than this ratio is eased. */
const MAX_STRETCH = 4;
const MAX_ROUNDS = 60;

/**
 * The weights, smoothed round each edge that one of the poses overstretches until none is, or the rounds run out.
 * @example const eased = easeStretch(analysis, analysis.weights, poses, 4);
 */
export function easeStretch(
  { surface, rig }: Analysis,
  start: Weights,
  poses: readonly Pose[],
  limit: number,
): Weights {
  const { positions, topology, vertexCount, bounds } = surface;
  const { edges, offsets, neighbourEdges } = topology;
  const allowed = edgeLengths(positions, topology).map((length) => MAX_STRETCH * length + 1e-4 * rig.size);
  const local = new Uint32Array(vertexCount);
  /** The ends of those of some edges that are overstretched. Only the skin that they span is posed. */
  const strainedEnds = (weights: Weights, suspects: readonly number[]): number[] => {
    const ends = suspects.flatMap((edge) => [edges[2 * edge], edges[2 * edge + 1]]);
    const vertices = [...new Set(ends)];
    for (const [i, v] of vertices.entries()) local[v] = i;
    const points = selectPoints(positions, vertices);
    const skinner = new Skinner(points, pickWeights(weights, vertices), rig.bones.length, bounds.centre);
    const strained = new Set<number>();
    for (const { matrices } of poses) {
      const posed = skinner.pose(matrices);
      for (let i = 0; i < suspects.length; i++)
        if (distanceBetween(posed, local[ends[2 * i]], local[ends[2 * i + 1]]) > allowed[suspects[i]])
          strained.add(ends[2 * i]).add(ends[2 * i + 1]);
    }
    return [...strained];
  };

  let [weights, suspects] = [start, range(topology.edgeCount)];
  for (let round = 0; round < MAX_ROUNDS && suspects.length > 0; round++) {
    const around = [...new Set(growRings(topology, strainedEnds(weights, suspects), 1))].sort((a, b) => a - b);
    const before = weights;
    const rows = buildWeights(around.length, (row, i) => {
      // The nearer a neighbour, the more it counts: the ends of a sliver must agree the most.
      const ring = [...neighboursOf(topology, around[i])];
      const pulls = ring.map((next) => 1 / (distanceBetween(positions, around[i], next) + 1e-6 * rig.size));
      row.addVertex(before, around[i], 0.7 * sum(pulls));
      for (const [k, next] of ring.entries()) row.addVertex(before, next, pulls[k]);
      row.normalize().limitSmoothly(limit).normalize();
    });
    weights = replaceWeights(before, around, rows);
    suspects = [...new Set(around.flatMap((v) => [...neighbourEdges.subarray(offsets[v], offsets[v + 1])]))];
  }
  return weights;
}

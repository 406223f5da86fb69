import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { smoothValidWeights } from '../../rig/weight-sets.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';

/**
 * Up to `count` candidate joints for each vertex: its own, then those of its two-ring, so that a blend can widen.
 * @example const candidates = widenCandidates(surface, weights, () => true, 6);
 */
export function widenCandidates(
  surface: WeldedMesh,
  weights: Weights,
  isFree: (vertex: number) => unknown,
  count: number,
): Weights {
  const spread = smoothValidWeights(surface.topology, weights, 2, 0.8, isFree);
  return mapWeights(spread, (row, v) => row.addVertex(weights, v, 1000).limit(count));
}

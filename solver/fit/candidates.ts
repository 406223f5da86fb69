import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';
import { smoothWeights } from '../shared/smoothing.ts';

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
  const spread = smoothWeights(surface.topology, weights, { passes: 2, factor: 0.8, moves: isFree });
  return mapWeights(spread, (row, v) => row.addVertex(weights, v, 1000).limit(count));
}

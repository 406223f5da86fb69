// On an asymmetric mesh, the fit can give one shoulder or hip much more weight on the trunk than the other.

import { hasSymmetricSkeleton, pointOpposite } from '../../anatomy/mirror-map.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { range } from '../../core/numbers.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { Influences, type Weights, weightOf } from '../../rig/weights.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { applyCaps } from './initial-weights.ts';

/** How far a limb's weight on the trunk may exceed its twin's at the mirror point, and its own in the one-ring. */
const BEYOND_TWIN = 0.17;
const BEYOND_NEIGHBOURS = 0.08;
/** The most that a capped weight may be, so that the trunk keeps some influence. */
const HIGHEST_CAP = 0.84;
/** Capping one side lowers the other's cap, and can leave a neighbour as a local maximum, so it is repeated. */
const PASSES = 3;

/**
 * Caps the weight of each thigh and upper arm on the trunk by that of its twin at the mirror point.
 * @example const balanced = evenShouldersAndHips(rigged, fitted);
 */
export function evenShouldersAndHips(rigged: RiggedSurface, start: Weights): Weights {
  const { surface, rig } = rigged;
  if (rig.humanoids.length === 0 || !hasSymmetricSkeleton(rig)) return start;
  const { owner } = rigged.segmentation;
  const opposite = new Influences();
  const isUneven = rigged.mirrorMap.filter((image) => image >= 0).length < 0.9 * surface.vertexCount;
  const isTrunk = (vertex: number): boolean => TRUNK_ROLES.includes(rig.bones[owner[vertex]].role);
  const capOf = (weights: Weights, vertex: number, joint: number): number => {
    const { role, twin } = rig.bones[joint];
    if ((role !== 'thigh' && role !== 'upper-arm') || surface.areas[vertex] === 0) return 1;
    const [weight, neighbours] = [weightOf(weights, vertex, joint), [...neighboursOf(surface.topology, vertex)]];
    // On an asymmetric mesh the limb's border counts too, as the segmentation there is close to arbitrary.
    if (weight <= BEYOND_TWIN || !(isTrunk(vertex) || (isUneven && weight < 0.5 && neighbours.some(isTrunk)))) return 1;
    const mirrorPoint = pointOpposite(surface, rig, vertex);
    const byTwin = mirrorPoint
      ? addInterpolated(opposite.clear(), weights, surface.triangles, mirrorPoint).get(twin) + BEYOND_TWIN
      : 1;
    const cap = Math.min(
      byTwin,
      Math.max(...neighbours.map((next) => weightOf(weights, next, joint))) + BEYOND_NEIGHBOURS,
    );
    return cap < weight ? Math.min(cap, HIGHEST_CAP) : 1;
  };
  return range(PASSES).reduce(
    (weights) => applyCaps(rigged, weights, (vertex, joint) => capOf(weights, vertex, joint)),
    start,
  );
}

// Where no vertices pair up, the fit can give one shoulder or hip much more of the trunk than the other.

import { hasSymmetricSkeleton, pointOpposite } from '../../anatomy/mirror-map.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { range } from '../../core/numbers.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { Influences, type Weights, weightOf } from '../../rig/weights.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { applyCaps } from './initial-weights.ts';

/** How much more of the trunk a limb may hold than its twin holds opposite, and than it holds of any neighbour. */
const BEYOND_TWIN = 0.17;
const BEYOND_NEIGHBOURS = 0.08;
/** A limb that is capped at all leaves the trunk a real share. */
const HIGHEST_CAP = 0.84;
/** Lowering one side lowers what the other may hold, and can leave a neighbour standing as a peak. */
const PASSES = 3;

/** Caps what each thigh and upper arm holds of the trunk by what its twin holds. */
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
    const [held, neighbours] = [weightOf(weights, vertex, joint), [...neighboursOf(surface.topology, vertex)]];
    // On an uneven mesh the rim of the limb counts too: on which side of the line a vertex falls is close to chance.
    if (held <= BEYOND_TWIN || !(isTrunk(vertex) || (isUneven && held < 0.5 && neighbours.some(isTrunk)))) return 1;
    const place = pointOpposite(surface, rig, vertex);
    const byTwin = place
      ? addInterpolated(opposite.clear(), weights, surface.triangles, place).get(twin) + BEYOND_TWIN
      : 1;
    const cap = Math.min(
      byTwin,
      Math.max(...neighbours.map((next) => weightOf(weights, next, joint))) + BEYOND_NEIGHBOURS,
    );
    return cap < held ? Math.min(cap, HIGHEST_CAP) : 1;
  };
  return range(PASSES).reduce(
    (weights) => applyCaps(rigged, weights, (vertex, joint) => capOf(weights, vertex, joint)),
    start,
  );
}

// The webs between fingers that have been cut apart. They lie at the knuckles, so they belong to the palm.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy, type Hand } from '../../anatomy/rig.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';

/** What two fingers both hold of a vertex goes to the palm. That is continuous across a web, where the two swap rank. */
function giveSharedToPalm(row: Influences, fingers: readonly (readonly number[])[], palm: number): void {
  const totals = fingers.map((bones) => row.total((joint) => bones.includes(joint)));
  const [, shared = 0] = [...totals].sort((a, b) => b - a);
  if (shared === 0) return;
  row.map((value, joint) => {
    const total = totals[fingers.findIndex((bones) => bones.includes(joint))];
    return total === undefined ? value : value * (1 - shared / total);
  });
  row.add(palm, 1 - row.total());
}

/**
 * Keeps each digit of a hand from holding its neighbours.
 * @example const settled = settleWebs(analysis, analysis.weights, rig.hands[0], 4);
 */
export function settleWebs({ rig, segmentation }: Analysis, weights: Weights, hand: Hand, limit: number): Weights {
  const vertices = indicesOfKeys(segmentation.owner, carriedBy(rig, hand.wrist));
  const fingers = hand.digits.map(({ name, bones }) => (name === 'thumb' && bones.length > 2 ? bones.slice(1) : bones));
  const palm = rig.bones[hand.wrist].deforms ? hand.wrist : hand.digits[0].metacarpal;
  const own = mapWeights(
    pickWeights(weights, vertices),
    (row) => palm !== undefined && giveSharedToPalm(row, fingers, palm),
  );
  return replaceWeights(
    weights,
    vertices,
    mapWeights(own, (row) => row.limitSmoothly(limit).normalize()),
  );
}

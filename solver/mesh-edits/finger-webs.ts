// The webs between fingers that have been cut apart. They lie at the knuckles, so they belong to the palm.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy, type Hand, type Rig } from '../../anatomy/rig.ts';
import { indicesWhere, sum } from '../../core/numbers.ts';
import { distanceBetween } from '../../core/vector.ts';
import { edgeLengths } from '../../geometry/laplacian.ts';
import { growRings, indicesOfKeys, neighboursOf } from '../../geometry/topology.ts';
import { subMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { SideAngles } from '../../poses/angles.ts';
import { poseHand } from '../../poses/hand-posing.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { DEFAULT_RANGES, type RangeOptions } from '../../poses/ranges.ts';
import { Skinner } from '../../rig/skinning.ts';
import { pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';

/** An edge that a hand pose stretches by more than this ratio is eased. */
const MAX_STRETCH = 4;
const MAX_ROUNDS = 60;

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

function easeStretch(
  skin: WeldedMesh,
  rig: Rig,
  hand: Hand,
  start: Weights,
  limit: number,
  ranges: RangeOptions,
): Weights {
  const fist: SideAngles = { fingers: [180, 180, 180], thumb: 'across' };
  const oneStraight = hand.digits.map(({ name }) => ({ ...fist, [name]: name === 'thumb' ? 'flat' : [0, 0, 0] }));
  const poses = [fist, ...oneStraight].map((angles) => {
    const builder = new PoseBuilder(rig);
    poseHand(builder, hand, angles, { ...DEFAULT_RANGES, ...ranges });
    return builder.toPose('clench').matrices;
  });
  const { edges } = skin.topology;
  const allowed = edgeLengths(skin.positions, skin.topology).map((length) => MAX_STRETCH * length + 1e-4 * rig.size);
  let weights = start;
  for (let round = 0; ; round++) {
    weights = mapWeights(weights, (row) => row.limitSmoothly(limit).normalize());
    const skinner = new Skinner(skin.positions, weights, rig.bones.length, rig.bones[hand.wrist].head);
    const strained = poses.flatMap((matrices) => {
      const posed = skinner.pose(matrices);
      return indicesWhere(allowed.length, (e) => distanceBetween(posed, edges[2 * e], edges[2 * e + 1]) > allowed[e]);
    });
    if (strained.length === 0 || round === MAX_ROUNDS) return weights;
    const ends = strained.flatMap((edge) => [edges[2 * edge], edges[2 * edge + 1]]);
    const around = new Set(growRings(skin.topology, ends, 1));
    const before = weights;
    weights = mapWeights(before, (row, v) => {
      if (!around.has(v)) return;
      // The nearer a neighbour, the more it counts: the ends of a sliver must agree the most.
      const ring = [...neighboursOf(skin.topology, v)];
      const pulls = ring.map((next) => 1 / (distanceBetween(skin.positions, v, next) + 1e-6 * rig.size));
      row.normalize(0.7 * sum(pulls));
      for (const [i, next] of ring.entries()) row.addVertex(before, next, pulls[i]);
      row.normalize();
    });
  }
}

/**
 * Keeps each digit of a hand from holding its neighbours, and smooths where a fist would then overstretch an edge.
 * @example const settled = settleWebs(analysis, analysis.weights, rig.hands[0], 4);
 */
export function settleWebs(
  { surface, rig, segmentation }: Analysis,
  weights: Weights,
  hand: Hand,
  limit: number,
  ranges: RangeOptions = {},
): Weights {
  const vertices = indicesOfKeys(segmentation.owner, carriedBy(rig, hand.wrist));
  const fingers = hand.digits.map(({ name, bones }) => (name === 'thumb' && bones.length > 2 ? bones.slice(1) : bones));
  const palm = rig.bones[hand.wrist].deforms ? hand.wrist : hand.digits[0].metacarpal;
  const own = mapWeights(
    pickWeights(weights, vertices),
    (row) => palm !== undefined && giveSharedToPalm(row, fingers, palm),
  );
  return replaceWeights(weights, vertices, easeStretch(subMesh(surface, vertices), rig, hand, own, limit, ranges));
}

// A limb bends at its joint. Left free, the fit slides a bend to wherever the limb is thinnest, and by different amounts
// in front and behind, which crumples a knee. Bone heat leaves a cuff on the bone that its lining sees.

import type { Piece } from '../../anatomy/pieces.ts';
import { carriedBy, hasEnd } from '../../anatomy/rig.ts';
import { smoothstep } from '../../core/numbers.ts';
import { add, direction, distance, dot, normalize, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import type { LooseCloth } from './loose-cloth.ts';

/** The most that a joint may hold of a vertex. */
export type Cap = (vertex: number, joint: number) => number;

/** How far a bend may lie from its joint, in limb radii. A shoulder joint is deep in the trunk. */
const SLACK = { hinge: 0.5, shoulder: 0.8 };
const HALF_WIDTH = 1.1;
/** Up the limb, a radius counts as at most this fraction of the upper bone. A stout leg's skin would otherwise skip the thigh. */
const WIDEST = 0.4;

/** The most that a bone may hold at a distance beyond its own end, in limb radii. It is a half at `slack`. */
const mostBeyond = (beyond: number, slack: number): number =>
  smoothstep(slack + HALF_WIDTH, slack - HALF_WIDTH, beyond);

/**
 * Upper bounds on the bones at either side of each elbow and knee (`hinge`), and on the trunk along each arm
 * (`shoulder`).
 * @example const most = bendCaps(findLooseCloth(rigged, pieces), pieces).hinge(vertex, joint);
 */
export function bendCaps({ rigged, besideLegs }: LooseCloth, pieces: readonly Piece[]): { hinge: Cap; shoulder: Cap } {
  const { surface, rig } = rigged;
  const { bones } = rig;
  const { owner, depth, radius } = rigged.segmentation;
  const limbs = rig.humanoids.flatMap(({ arms, legs }) =>
    [...arms, ...legs].map((limb) => {
      const { upper, lower } = limb;
      const along = direction(bones[upper].head, bones[lower].head);
      const onward = direction(bones[lower].head, hasEnd(limb) ? bones[limb.end].head : bones[lower].tail, along);
      const [inLimb, inLower] = [carriedBy(rig, upper), carriedBy(rig, lower)];
      return {
        upper,
        lower,
        along,
        across: normalize(add(along, onward), along),
        widest: WIDEST * distance(bones[upper].head, bones[lower].head),
        inLimb,
        inLower,
        isArm: arms.includes(limb),
      };
    }),
  );
  const limbOf = bones.map(({ index }) =>
    limbs.find(({ inLimb, upper, lower }) => inLimb[index] && bones[upper].deforms && bones[lower].deforms),
  );
  // For each vertex, the most that each side of its limb's hinge may hold, and the most that the trunk may.
  const [ofUpper, ofLower, ofTrunk] = [0, 1, 2].map(() => new Float32Array(surface.vertexCount).fill(1));
  for (let v = 0; v < surface.vertexCount; v++) {
    const limb = limbOf[owner[v]];
    // A robot's segments slide on each other, and a cape does not bend with the knee.
    if (!limb || !pieces[surface.shellOf[v]].follows || besideLegs[v]) continue;
    const point = pointAt(surface.positions, v);
    const beyond = (joint: number, axis: Vec3, widest: number = Infinity): number =>
      dot(subtract(point, bones[joint].head), axis) / (Math.min(Math.max(radius[joint], depth[v]), widest) || 1e-9);
    const [pastHinge, isLower] = [beyond(limb.lower, limb.across), limb.inLower[owner[v]]];
    // The plane of a hinge may also cut the limb elsewhere, if that is bound folded.
    const isNear = bones[owner[v]].main === limb.upper || bones[owner[v]].main === limb.lower;
    if (isNear || isLower === pastHinge > 0) {
      ofUpper[v] = mostBeyond(pastHinge, SLACK.hinge);
      ofLower[v] = mostBeyond(-beyond(limb.lower, limb.across, limb.widest), SLACK.hinge);
    }
    if (limb.isArm) ofTrunk[v] = mostBeyond(beyond(limb.upper, limb.along), SLACK.shoulder);
  }
  return {
    hinge: (v, joint) => {
      const limb = limbOf[owner[v]];
      return limb?.inLimb[joint] ? (limb.inLower[joint] ? ofLower : ofUpper)[v] : 1;
    },
    shoulder: (v, joint) => (limbOf[owner[v]]?.inLimb[joint] ? 1 : ofTrunk[v]),
  };
}

// The constraints of the fit: how much each part of the body may hold of each vertex.

import type { Piece } from '../../anatomy/pieces.ts';
import { type Bone, deformingParent, jointsBetween } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { smoothstep } from '../../core/numbers.ts';
import { distance, distanceToSegment, parameterAlong, pointAt } from '../../core/vector.ts';
import { Influences, mapWeights, type Weights, weightOf } from '../../rig/weights.ts';
import { bendCaps, type Cap } from './bend-bounds.ts';
import { allowancesOf } from './body-bounds.ts';
import { hangCloth, type LooseCloth } from './loose-cloth.ts';
import { legSharesOf } from './pelvis.ts';

/** Upper bounds on the summed weights of disjoint groups of joints. A lower bound on one is an upper bound on the rest. */
export interface Bounds {
  /** For each joint, a number that the joints of its group have in common. */
  readonly groupOf: readonly number[];
  /** The most that the group of a joint may hold of a vertex. */
  readonly limit: (vertex: number, joint: number) => number;
}

/** Upper bounds that let a finger influence its neighbour only in the web at their base. */
function fingerCaps(rigged: RiggedSurface): Cap {
  const { surface, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  const digits = rig.digitOf;
  const isFirst = rig.bones.map(({ index, parent }) => digits[index] !== digits[parent]);
  const fingerOf = rig.bones.map(({ index, role }) => (role === 'thumb' && isFirst[index] ? -1 : digits[index]));
  return (vertex: number, joint: number): number => {
    const [own, other] = [rig.bones[owner[vertex]], rig.bones[joint]];
    if (fingerOf[own.index] < 0 || fingerOf[joint] < 0 || fingerOf[own.index] === fingerOf[joint]) return 1;
    if (!isFirst[own.index]) return 0;
    const point = pointAt(surface.positions, vertex);
    const between = depth[vertex] / (depth[vertex] + distanceToSegment(point, other.head, other.tail));
    return 0.5 * smoothstep(0.27, 0.47, between) * smoothstep(0.9, 0.4, parameterAlong(point, own.head, own.tail));
  };
}

/** Upper bounds that keep an ear, a horn or an antenna off the skull behind its root. */
function protrusionCaps({ surface, rig }: RiggedSurface): Cap {
  const { bones } = rig;
  const isRoot = ({ role, parent, twin, index }: Bone): boolean =>
    role === 'other' && twin !== index && bones[parent]?.role === 'head';
  const rootOf = rig.paths.map((path) => path.map((bone) => bones[bone]).find(isRoot));
  return (vertex: number, joint: number): number => {
    const root = rootOf[joint];
    return root ? smoothstep(-0.3, 0.3, parameterAlong(pointAt(surface.positions, vertex), root.head, root.tail)) : 1;
  };
}

/** Far from its own segment a joint may gain only a little, as the fit could otherwise grow an island of weight. */
function islandCaps(rigged: RiggedSurface, start: Weights): Cap {
  const { surface, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  // A creature has no bounds on its hinges, so this also keeps a bend from spreading along a leg, or skipping a short bone.
  const firstCapped = rig.creature ? 1 : 2;
  const farthest = rig.bones.map(({ head, tail }) => (rig.creature ? distance(head, tail) / 2 : Infinity));
  return (vertex: number, joint: number): number => {
    const { head, tail } = rig.bones[joint];
    const apart = jointsBetween(rig, owner[vertex], joint);
    const reach = Math.min(1.3 * depth[vertex] + 0.01 * rig.size, Math.hypot(depth[vertex], farthest[owner[vertex]]));
    const isAway =
      apart > 2 || (apart >= firstCapped && distanceToSegment(pointAt(surface.positions, vertex), head, tail) > reach);
    return isAway ? weightOf(start, vertex, joint) + 0.08 : 1;
  };
}

/** Scales each group down to its bound. The excess goes to the other joints, or to the vertex's own bone. */
function clampWeights(rigged: RiggedSurface, weights: Weights, { groupOf, limit }: Bounds): Weights {
  const { rig } = rigged;
  const { owner } = rigged.segmentation;
  const held = new Influences();
  return mapWeights(weights, (row, v) => {
    const before = row.total();
    held.clear();
    for (let i = 0; i < row.count; i++) held.add(groupOf[row.joints[i]], row.values[i]);
    const hasRoom = (joint: number): boolean => held.get(groupOf[joint]) < limit(v, joint);
    row.map((value, joint) => value * Math.min(1, limit(v, joint) / held.get(groupOf[joint])));
    const excess = before - row.total();
    if (excess < 1e-6) return;
    const others = row.total(hasRoom);
    let fallback: number = owner[v];
    while (!hasRoom(fallback) && deformingParent(rig, fallback) >= 0) fallback = deformingParent(rig, fallback);
    const proportional = smoothstep(0, 0.3, others);
    row
      .map((value, joint) => (hasRoom(joint) ? value * (1 + (proportional * excess) / others) : value))
      .add(fallback, excess * (1 - proportional));
  });
}

/** The bounds on the parts of a body, and on single joints. */
export interface AnatomicalBounds extends Bounds {
  /** Brings a first guess into the bounds. */
  readonly conform: (weights: Weights) => Weights;
  /** The bounds on single joints, for a fit from these weights. */
  readonly capsFrom: (start: Weights) => Cap;
}

/**
 * The anatomical bounds of a character.
 * @example const start = boundsOf(findLooseCloth(rigged, pieces), pieces).conform(heat);
 */
export function boundsOf(cloth: LooseCloth, pieces: readonly Piece[]): AnatomicalBounds {
  const { rigged } = cloth;
  const { surface, rig } = rigged;
  const kindAt = (v: number): Piece['kind'] => pieces[surface.shellOf[v]].kind;
  const shares = rig.humanoids.map((body) => legSharesOf(cloth, body, pieces));
  const allowances = rig.humanoids.flatMap((body, i) => allowancesOf(rigged, body, shares[i]));
  const groupOf = rig.bones.map(({ index }) => allowances.findIndex(({ members }) => members[index]));
  const known = allowances.map(() => new Float32Array(surface.vertexCount).fill(-1));
  const limit = (v: number, joint: number): number => {
    const group = groupOf[joint];
    if (group < 0 || kindAt(v) === 'hair') return 1;
    if (known[group][v] < 0) known[group][v] = allowances[group].at(v);
    return known[group][v];
  };
  const byGroup = { groupOf, limit };
  const [finger, protrusion, { hinge, shoulder }] = [
    fingerCaps(rigged),
    protrusionCaps(rigged),
    bendCaps(cloth, pieces),
  ];
  const inLimb: Cap = (v, joint) => Math.min(finger(v, joint), protrusion(v, joint), hinge(v, joint));
  const byBone = { groupOf: rig.bones.map(({ main }) => main), limit: inLimb };
  return {
    ...byGroup,
    // The arms let go first, so that what they held of a skirt is shared out between the pelvis and the legs.
    conform: (guess) => {
      const shaped = shares.reduce((weights, ofBody) => ofBody?.shape(weights) ?? weights, hangCloth(cloth, guess));
      const clamped = allowances.length > 0 ? clampWeights(rigged, shaped, byGroup) : shaped;
      return clampWeights(rigged, clamped, byBone);
    },
    capsFrom: (start) => {
      const island = islandCaps(rigged, start);
      // The ribs under a lowered arm may count as that arm's skin, so the trunk keeps what it starts with.
      return (v, joint) =>
        Math.min(inLimb(v, joint), island(v, joint), Math.max(shoulder(v, joint), weightOf(start, v, joint)));
    },
  };
}

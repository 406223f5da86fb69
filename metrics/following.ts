// Does the skin follow its bones? Turning one joint moves a vertex by the weight that it has beyond that joint, times its
// lever arm. So the weight on the wrong side of a joint says what any pose of that joint will show.

import type { Analysis } from '../anatomy/analysis.ts';
import type { Role } from '../anatomy/names.ts';
import { FACE_ROLES } from '../anatomy/names.ts';
import { type Bone, carriedBy, type Rig } from '../anatomy/rig.ts';
import { flagsOf, range } from '../core/numbers.ts';
import { direction, lerp } from '../core/vector.ts';
import { packLists } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import { SLEEVE_FIGURES } from '../kernels/generated/layout.ts';
import type { Misweight, MisweightArrays } from './misweights.ts';

/** Vertices with weight on the wrong side of a joint, field by field. */
export interface Crossings {
  readonly vertices: Int32Array;
  readonly weights: Float64Array;
  /** The bone with most of that weight. */
  readonly holders: Int32Array;
  /** From the joint along the skeleton, in radii of the limb at that joint. */
  readonly offsets: Float64Array;
}

/** The core skin of one bone on one shell, against one joint. Core skin lies outside the joint's blend. */
export interface Sleeve {
  readonly joint: number;
  readonly crossings: Crossings;
  /** In square metres. */
  readonly area: number;
  /** The fraction of the motion that its farther half lacks, and the part of that which is no tail of a blend. */
  readonly missing: number;
  readonly beyondTail: number;
  /** How far out and how wide that half is, in limb radii. */
  readonly offset: number;
  readonly radius: number;
  /** The median over all its vertices of the weight on the wrong side. */
  readonly medianWeight: number;
}

/** Joints inside the trunk, the palm or the face, and those of hair and accessories, have no skin that must follow them wholly. */
const EMBEDDED: readonly Role[] = ['hips', 'clavicle', 'palm', 'toe', 'hair', ...FACE_ROLES];

/**
 * Whether the skin beyond a bone's joint has to follow it.
 * @example mustBeFollowed(rig, rig.bones[forearm]); // true
 */
function mustBeFollowed(rig: Rig, { role, parent, next }: Bone): boolean {
  const isMetacarpal =
    role === 'thumb' && rig.bones[parent]?.role !== role && rig.bones[rig.bones[next]?.next]?.role === role;
  const isTailRoot = role === 'tail' && rig.bones[parent]?.role !== role;
  if (isMetacarpal || isTailRoot) return false;
  return role === 'other' ? rig.humanoids.length + rig.hands.length === 0 : !EMBEDDED.includes(role);
}

/** A tail or another appendage lies against the body, whose skin is then nearest to it. Its own skin is that close round it, in metres. */
function reachOf({ surface: { bvh }, rig }: Analysis, { role, head, tail, deforms, next }: Bone): number {
  if (!deforms || (role !== 'tail' && (role !== 'other' || rig.humanoids.length > 0))) return Infinity;
  // A leaf was only guessed to end at the nearest skin.
  if (next < 0) return 0;
  return 2.5 * Math.max(...[0.3, 0.7].map((t) => bvh.nearest(lerp(head, tail, t))?.distance ?? 0));
}

function unpackSleeves(
  { zones }: Analysis,
  { figures, vertices, weights, holders, offsets }: Crossings & { figures: Float64Array },
): Sleeve[] {
  return range(figures.length / SLEEVE_FIGURES.stride).map((index) => {
    const at = SLEEVE_FIGURES.stride * index;
    const joint = figures[at + SLEEVE_FIGURES.joint] | 0;
    const start = index > 0 ? figures[at - SLEEVE_FIGURES.stride + SLEEVE_FIGURES.end] : 0;
    const end = figures[at + SLEEVE_FIGURES.end];
    return {
      joint,
      crossings: {
        vertices: vertices.subarray(start, end),
        weights: weights.subarray(start, end),
        holders: holders.subarray(start, end),
        offsets: offsets.subarray(start, end),
      },
      area: figures[at + SLEEVE_FIGURES.area],
      missing: figures[at + SLEEVE_FIGURES.missing],
      beyondTail: figures[at + SLEEVE_FIGURES.beyondTail],
      offset: figures[at + SLEEVE_FIGURES.offset],
      radius: Math.max(1, figures[at + SLEEVE_FIGURES.depth] / zones.radius[joint]),
      medianWeight: figures[at + SLEEVE_FIGURES.medianWeight],
    };
  });
}

/**
 * The pieces of core skin beyond each joint that go round their bone, as a limb or a sleeve does, with the weight that stays
 * behind when the joint turns. Only these have to follow it: what merely hangs near a bone may be meant to stay. `lagging`
 * has the crossings of all.
 * @example const stuck = findSleeves(analysis).sleeves.filter(({ missing }) => missing > 0.5);
 */
export function findSleeves(analysis: Analysis): { sleeves: Sleeve[]; lagging: MisweightArrays } {
  const { rig, zones, restMesh } = analysis;
  const chains = packLists(zones.chains);
  const found = restMesh.kernels.findSleeves(
    chains.offsets,
    chains.neighbours,
    flagsOf(rig.bones.map((bone) => mustBeFollowed(rig, bone))),
    zones.radius,
    rig.bones.map((bone) => reachOf(analysis, bone)),
    rig.bones.flatMap(({ head, tail }) => direction(head, tail)),
  );
  const sleeves = unpackSleeves(analysis, found);
  const owners = new Int32Array(found.vertices.length);
  let end = 0;
  for (const { joint, crossings } of sleeves) {
    owners.fill(joint, end, end + crossings.vertices.length);
    end += crossings.vertices.length;
  }
  return { sleeves, lagging: { vertices: found.vertices, weights: found.weights, holders: found.holders, owners } };
}

/**
 * The core skin of a limb bone, on all shells but hair, with the weight that turns with a joint at its far end.
 * @example const taken = findLeadingSleeve(analysis, forearm, hand)?.missing;
 */
export function findLeadingSleeve(analysis: Analysis, bone: number, joint: number): Sleeve | undefined {
  const { rig, zones, restMesh, hair } = analysis;
  const beyond = flagsOf(carriedBy(rig, joint));
  return unpackSleeves(
    analysis,
    restMesh.kernels.findLeadingSleeve(restMesh.skinOf(bone), hair, beyond, joint, zones.radius[joint]),
  )[0];
}

/**
 * Crossings as misweights that belong to `owner`, first those that a turn of the joint moves most.
 * @example misweightsOf(sleeve.crossings, sleeve.joint);
 */
export function misweightsOf({ vertices, weights, holders, offsets }: Crossings, owner: number): Misweight[] {
  const order = kernels.descendingOrder(weights.map((weight, i) => weight * offsets[i]));
  return range(order.length).map((rank) => {
    const i = order[rank];
    return { vertex: vertices[i], weight: weights[i], holder: holders[i], owner };
  });
}

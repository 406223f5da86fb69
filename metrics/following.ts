// Does the skin follow its bones? Turning one joint moves a vertex by the weight that it has beyond that joint, times its
// lever arm. So the weight on the wrong side of a joint says what any pose of that joint will show.

import type { Analysis } from '../anatomy/analysis.ts';
import { offsetFromJoint } from '../anatomy/joint-zones.ts';
import type { Role } from '../anatomy/names.ts';
import { FACE_ROLES } from '../anatomy/names.ts';
import type { Bone, Rig } from '../anatomy/rig.ts';
import { groupBy } from '../core/numbers.ts';
import {
  addScaled,
  direction,
  distanceToSegment,
  length,
  lerp,
  normalize,
  ORIGIN,
  pointAt,
  reject,
  subtract,
} from '../core/vector.ts';
import type { Misweight } from './misweights.ts';

/** Skin this many limb radii from a joint is outside its blend: the core skin of a bone. */
export const CORE_FROM = 1;
/** A bone that is less than this many times as far from a vertex as its own has an equal claim to it. */
const TIE = 1.25;

/** The weight of one vertex beyond a joint that is on bones before that joint. */
export interface Crossing {
  readonly vertex: number;
  readonly weight: number;
  /** From the joint along the skeleton, in radii of the limb at that joint. */
  readonly offset: number;
  /** The bone with most of that weight. */
  readonly holder: number;
  /** The part of `weight` that is on no bone between the root and the vertex, but on another branch. */
  readonly sideways: number;
}

/** Joints inside the trunk, the palm or the face, and those of hair and accessories, have no skin that must follow them wholly. */
const EMBEDDED: readonly Role[] = ['hips', 'clavicle', 'palm', 'toe', 'hair', ...FACE_ROLES];

/**
 * Whether the skin beyond a bone's joint has to follow it.
 * @example mustBeFollowed(rig, rig.bones[forearm]); // true
 */
export function mustBeFollowed(rig: Rig, { role, parent, next }: Bone): boolean {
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

/**
 * For each joint, the core skin beyond it, with the weight that stays behind when it turns.
 * @example const stuck = findCrossings(analysis)[forearm].filter(({ weight }) => weight > 0.5);
 */
export function findCrossings(analysis: Analysis): Crossing[][] {
  const { surface, rig, segmentation, zones, judged } = analysis;
  const { offsets, joints, values } = analysis.weights;
  const lagging = rig.bones.map((): Crossing[] => []);
  const follows = rig.bones.map((bone) => mustBeFollowed(rig, bone));
  const reach = rig.bones.map((bone) => reachOf(analysis, bone));
  const crossed = new Float64Array(rig.bones.length);
  const sideways = new Float64Array(rig.bones.length);
  const holders = new Int32Array(rig.bones.length).fill(-1);
  const touched: number[] = [];
  const cross = (chain: readonly number[], from: number, entry: number, total: number, isSideways: boolean): void => {
    for (let step = Math.max(1, from); step < chain.length; step++) {
      const joint = chain[step];
      if (holders[joint] < 0) touched.push(joint);
      if (holders[joint] < 0 || values[entry] > values[holders[joint]]) holders[joint] = entry;
      crossed[joint] += values[entry] / total;
      if (isSideways) sideways[joint] += values[entry] / total;
    }
  };
  const list = (vertex: number, joint: number): void => {
    const offset = offsetFromJoint(analysis, vertex, joint) / zones.radius[joint];
    if (offset <= CORE_FROM || segmentation.depth[vertex] > reach[segmentation.owner[vertex]]) return;
    const holder = joints[holders[joint]] ?? joint;
    // Where the bone that holds it is hardly farther than its own, the segmentation may as well be wrong as the weight.
    const { head, tail } = rig.bones[holder];
    const isTied =
      holder !== joint &&
      distanceToSegment(pointAt(surface.positions, vertex), head, tail) < TIE * segmentation.depth[vertex];
    lagging[joint].push({ vertex, weight: isTied ? 0 : crossed[joint], sideways: sideways[joint], offset, holder });
  };
  for (let v = 0; v < surface.vertexCount; v++) {
    if (!judged[v] || surface.areas[v] === 0 || offsets[v] === offsets[v + 1]) continue;
    const own = zones.chains[segmentation.owner[v]];
    let total = 0;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) total += values[i];
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      const other = zones.chains[joints[i]];
      let common = 0;
      while (common < own.length && own[common] === other[common]) common++;
      cross(own, common, i, total, common < other.length);
    }
    // The three nearest joints are enough: skin that ignores a farther one ignores these too.
    for (let step = Math.max(1, own.length - 3); step < own.length; step++) if (follows[own[step]]) list(v, own[step]);
    for (let joint = touched.pop(); joint !== undefined; joint = touched.pop()) {
      crossed[joint] = sideways[joint] = 0;
      holders[joint] = -1;
    }
  }
  return lagging;
}

/** The core skin of one bone on one shell, against one joint. */
export interface Sleeve {
  readonly joint: number;
  readonly owner: number;
  readonly crossings: readonly Crossing[];
  /** In square metres. */
  readonly area: number;
}

/** Round a bone the outward directions cancel. Their mean is longer than this on a pouch, a cape or one leg's part of a skirt. */
const ONE_SIDED = 0.5;

/**
 * The pieces of core skin that go round their bone, as a limb or a sleeve does. Only these have to follow it: what merely
 * hangs near a bone may be meant to stay.
 * @example const sleeves = findSleeves(analysis, findCrossings(analysis));
 */
export function findSleeves({ surface, rig, segmentation }: Analysis, lagging: readonly Crossing[][]): Sleeve[] {
  const axes = rig.bones.map(({ head, tail }) => direction(head, tail));
  return lagging.flatMap((crossings, joint) => {
    const groups = groupBy(
      crossings,
      ({ vertex }) => surface.shellOf[vertex] * rig.bones.length + rig.bones[segmentation.owner[vertex]].main,
    );
    return [...groups].flatMap(([key, members]): Sleeve[] => {
      let [outward, area] = [ORIGIN, 0];
      for (const { vertex } of members) {
        const owner = segmentation.owner[vertex];
        const radial = normalize(
          reject(subtract(pointAt(surface.positions, vertex), rig.bones[owner].head), axes[owner]),
        );
        outward = addScaled(outward, radial, surface.areas[vertex]);
        area += surface.areas[vertex];
      }
      return length(outward) < ONE_SIDED * area
        ? [{ joint, owner: key % rig.bones.length, crossings: members, area }]
        : [];
    });
  });
}

/**
 * The crossings that have weight, as misweights.
 * @example misweightsOf(sleeve.crossings, () => sleeve.joint);
 */
export function misweightsOf(crossings: readonly Crossing[], ownerOf: (vertex: number) => number): Misweight[] {
  return crossings.flatMap(({ vertex, weight, holder }) =>
    weight > 0.01 ? { vertex, weight, holder, owner: ownerOf(vertex) } : [],
  );
}

// Where helper joints would save most volume. Blending two rotations that lie θ apart loses sin²(θ/2) of the volume
// halfway, so joints that divide θ into steps save most of it (compare Mohr and Gleicher 2003).

import type { Analysis } from '../../anatomy/analysis.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import { type Bone, deformingParent, hasEnd, type Rig } from '../../anatomy/rig.ts';
import { groupBy, maxBy, quantile, radians, range, sum } from '../../core/numbers.ts';
import { movableJoints } from '../../poses/joint-motions.ts';
import type { Pose } from '../../poses/pose.ts';
import { degreesApart } from '../../poses/pose.ts';
import { weightOfSet } from '../../rig/weights.ts';

/** A joint that gets helpers. Those of a `bend` lie at the joint, and those of a `twist` along the bone before it. */
export interface Site {
  readonly joint: number;
  readonly motion: 'bend' | 'twist';
  /** The percentage of the joint's motion that each helper takes. */
  readonly percentages: readonly number[];
}

/** A step that saves less than this fraction of all that the character loses is not worth a joint. */
const LEAST_GAIN = 0.004;
/** A joint that loses less than this, as a fraction of the surface at its worst, loses nothing that shows. */
const LEAST_LOSS = 1e-4;
/** One helper leaves a wrist that is turned by 150 degrees with 79% of its radius, and two with 91%. */
const STEPS = { bend: [0, 1, 2], twist: [0, 2] } as const;

/**
 * For each bone, whether it lies just before a joint, and whether it lies just beyond it.
 * @example const { before, beyond } = sidesOf(rig, forearm);
 */
export function sidesOf({ bones, paths }: Rig, joint: number): { before: boolean[]; beyond: boolean[] } {
  const above = paths[joint].filter((bone) => bones[bone].deforms).slice(0, -1);
  // Some rigs hang the legs beside the pelvis that they blend with, not from it.
  const isBeside = ({ index, parent, role }: Bone): boolean =>
    index !== joint && parent === bones[joint].parent && TRUNK_ROLES.includes(role) && bones[joint].role === 'thigh';
  return {
    before: bones.map((bone) => above.includes(bone.main) || isBeside(bone)),
    beyond: bones.map(({ main }) => main === joint),
  };
}

/**
 * Whether a joint is the wrist of an arm, which twists farther than it bends.
 * @example isWrist(rig, rig.hands[0].wrist); // true
 */
export function isWrist({ humanoids, creature, hands }: Rig, joint: number): boolean {
  return (
    humanoids.some(({ arms }) => arms.some((arm) => hasEnd(arm) && arm.end === joint)) ||
    (creature !== undefined && hands.some(({ wrist }) => wrist === joint))
  );
}

/**
 * The twist bones of the limb that ends at a joint.
 * @example twistBonesBefore(rig, hand).length; // 0 for a plain Mixamo skeleton
 */
export function twistBonesBefore({ bones }: Rig, joint: number): number[] {
  const { main } = bones[bones[joint].parent];
  return bones.filter((bone) => bone.main === main && bone.index !== main && bone.deforms).map(({ index }) => index);
}

interface Candidate extends Omit<Site, 'percentages'> {
  /** The area of skin that blends across it, in square metres. */
  readonly area: number;
  /** What it loses with each number of helpers, in square metres of wholly collapsed skin. */
  readonly lossWith: (count: number) => number;
}

function candidateAt(
  { character, rig, surface, weights, judged }: Analysis,
  joint: number,
  poses: readonly Pose[],
): Candidate[] {
  const { parent } = rig.bones[joint];
  const motion = isWrist(rig, joint) ? 'twist' : 'bend';
  const stored = character.joints[joint].parent;
  const turnAgainst = (bone: number, other: number): number[] =>
    poses.map(({ matrices }) => (other < 0 ? 180 : degreesApart(matrices[other], matrices[bone])));
  // A constraint reads the turn against the parent in the file, which for a foot that hangs from the root is no bend.
  const angles = turnAgainst(joint, parent);
  if (stored !== parent && (motion === 'twist' || sum(turnAgainst(parent, stored)) > 0.4 * sum(angles))) return [];
  if (
    motion === 'twist' &&
    (twistBonesBefore(rig, joint).length > 0 ||
      character.nodes[character.joints[joint].node].parent !== character.joints[parent].node)
  )
    return [];
  const { before, beyond } = sidesOf(rig, joint);
  let blended = 0;
  for (let v = 0; v < surface.vertexCount; v++) {
    const far = judged[v] ? weightOfSet(weights, v, beyond) : 0;
    if (far > 0) blended += 4 * surface.areas[v] * far * weightOfSet(weights, v, before);
  }
  const widest = radians(quantile(angles, 0.95));
  return [{ joint, motion, area: blended, lossWith: (count) => blended * Math.sin(widest / 2 / (count + 1)) ** 2 }];
}

/**
 * How much a saving shows for its size. A deep dent in a slender joint shows more than a shallow one in the trunk, a twisted
 * wrist most of all, and a joint's second helper less than another's first.
 */
function visibilityOf({ motion, area }: Candidate, helpers: number): number {
  return (motion === 'twist' ? 6 : helpers > 0 ? 0.5 : 1) / area ** 0.15;
}

/**
 * The joints to help with at most `maxJoints` new ones, in groups that are kept or dropped as one: a joint and its mirror
 * image. The most useful come first, and `excluded` joints get none.
 * @example const groups = chooseSites(analysis, trainingPoses(rig), 16, new Set());
 */
export function chooseSites(
  analysis: Analysis,
  poses: readonly Pose[],
  maxJoints: number,
  excluded: ReadonlySet<number>,
): Site[][] {
  const { rig, character } = analysis;
  const candidates = movableJoints(rig)
    .filter(
      ({ index, main, deforms }) =>
        deforms &&
        main === index &&
        deformingParent(rig, index) >= 0 &&
        !character.nodes[character.joints[index].node].constraint,
    )
    .flatMap(({ index }) => candidateAt(analysis, index, poses));
  const total = sum(candidates.map(({ lossWith }) => lossWith(0)));
  const groups = [...groupBy(candidates, ({ joint }) => Math.min(joint, rig.bones[joint].twin)).values()]
    .filter(
      (members) =>
        members.every(({ joint }) => !excluded.has(joint)) &&
        members.some(({ lossWith }) => lossWith(0) > LEAST_LOSS * analysis.area),
    )
    .map((members) => ({ members, count: 0 }));
  const chosen = new Set<(typeof groups)[number]>();
  for (let left = maxJoints; ; ) {
    const steps = groups.flatMap((group) => {
      const { members, count } = group;
      const next = STEPS[members[0].motion].find((each) => each > count) ?? Infinity;
      const cost = (next - count) * members.length;
      const gain = sum(members.map(({ lossWith }) => lossWith(count) - lossWith(next))) / cost;
      return cost <= left && (members[0].motion === 'twist' || gain > LEAST_GAIN * total)
        ? { group, next, cost, gain }
        : [];
    });
    const best = maxBy(steps, ({ group, gain }) => gain * visibilityOf(group.members[0], group.count));
    if (!best) break;
    chosen.add(Object.assign(best.group, { count: best.next }));
    left -= best.cost;
  }
  return [...chosen].map(({ members, count }) =>
    members.map(({ joint, motion }) => ({
      joint,
      motion,
      percentages: range(count).map((step) => Math.round((100 * (step + 1)) / (count + 1))),
    })),
  );
}

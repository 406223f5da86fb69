// Adds the helper joints that measure better, and leaves the rest of the character as it was.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { direction } from '../../core/vector.ts';
import { beginStage, type Work } from '../../core/work.ts';
import { bakeConstraints } from '../../poses/baking.ts';
import { planPoses } from '../../poses/plan.ts';
import { type Pose, PoseBuilder } from '../../poses/pose.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { type Budgets, maxInfluenceCount } from '../../rig/weights.ts';
import { trainingPoses, withClipFrames } from '../fit/training-poses.ts';
import { extendPoses, type HelpedSite, helpedSitesOf, withHelperJoints, withTwistBonesDriven } from './joints.ts';
import { chooseSites, isWrist, type Site } from './sites.ts';
import { weighHelpers } from './weights.ts';

/** How skin deforms over some poses: each a mean, but for the worst collapse. Less is better in all. */
export interface Deformation {
  /** The fraction of the volume that linear blending loses. */
  readonly collapse: number;
  /** The same for the vertex and the pose in which it is largest. */
  readonly worstCollapse: number;
  /** The RMS of the logarithm of the edges' stretch. */
  readonly stretch: number;
  /** The RMS change of the angle between neighbouring triangles, in radians. */
  readonly crease: number;
}

/** The deformation of the skin round some joints, or of all of it. */
type Figures = (joints?: readonly number[]) => Deformation;

/** Measures a character in some poses. */
export type Measure = (analysis: Analysis, poses: readonly Pose[]) => Figures;

/** What limits the helpers. */
export interface HelperLimits {
  readonly maxJoints: number;
  readonly maxInfluences?: number | undefined;
  readonly budgets?: Budgets | undefined;
  readonly ranges?: RangeOptions | undefined;
}

/** One joint that was helped. */
export interface HelpedJoint {
  readonly joint: string;
  readonly motion: 'bend' | 'twist';
  /** The names of the joints that serve it. Twist bones that the character had are among them. */
  readonly helpers: readonly string[];
  readonly before: Deformation;
  readonly after: Deformation;
}

/** A character with helper joints, and how its skin deforms with and without them. */
export interface HelpedCharacter extends Character {
  /** The names of the new joints. */
  readonly added: readonly string[];
  readonly helped: readonly HelpedJoint[];
  readonly before: Deformation;
  readonly after: Deformation;
}

/** How far a wrist is turned in the poses that test it, in degrees: clips often put the forearm's whole twist there. */
const WRIST_TWIST = 150;
/** Helpers must bring the collapse round their joint below this fraction of what it was. */
const MOST_COLLAPSE_LEFT = 0.9;

/** Helpers that fail are dropped and the others fitted again. After this many rounds none takes their place. */
const ROUNDS_WITH_SUBSTITUTES = 2;

function wristTwistPose(rig: Rig, degrees: number): Pose {
  const builder = new PoseBuilder(rig);
  for (const { index, parent, head, side } of rig.bones.filter((bone) => isWrist(rig, bone.index)))
    builder.turnAbout(index, direction(rig.bones[parent].head, head), side === 'left' ? degrees : -degrees);
  return builder.toPose(`wrist-twist:${degrees}`);
}

/** The poses to fit on, and the others by which the result is judged. */
function posesOf({ character, rig }: Analysis, ranges: RangeOptions | undefined): Record<'training' | 'test', Pose[]> {
  const hasWrists = rig.bones.some(({ index }) => isWrist(rig, index));
  const random = trainingPoses(rig, ranges);
  const fromClips = withClipFrames(random, character, rig);
  // One in twelve twists the wrists, each way in turn, and one in four is a frame of a clip.
  const training = random.map((pose, i) => {
    if (hasWrists && i % 12 === 2) return wristTwistPose(rig, i % 24 === 2 ? WRIST_TWIST : -WRIST_TWIST);
    return i % 4 === 1 ? fromClips[i] : pose;
  });
  const library = planPoses(character, rig, { ranges, clips: false }).sets.filter(({ name }) => name !== 'rest');
  return {
    training,
    test: [...library.flatMap((set) => set.poses()), ...(hasWrists ? [wristTwistPose(rig, WRIST_TWIST)] : [])],
  };
}

/**
 * Volume is what helpers are for, and they may not pay for it with more stretch and crease than they save. A twist is
 * spread along the limb on purpose, so it may gain only where it is narrowest.
 */
function isBetter(sites: readonly Site[], without: Figures, withHelpers: Figures): boolean {
  const [{ motion }, joints] = [sites[0], sites.map(({ joint }) => joint)];
  const [before, after] = [without(joints), withHelpers(joints)];
  const ratio = (key: keyof Deformation): number => (after[key] + 1e-9) / (before[key] + 1e-9);
  const collapse = Math.min(ratio('collapse'), motion === 'twist' ? ratio('worstCollapse') : 1);
  return collapse < MOST_COLLAPSE_LEFT && collapse * ratio('stretch') * ratio('crease') < 1;
}

const weightedJoints = ({ meshes }: Character): Set<number>[] => meshes.map(({ weights }) => new Set(weights?.joints));

/** The most joints by which a mesh exceeds its budget. One that was over it already may keep the number that it `used`. */
function jointsOverBudget(result: Character, used: readonly Set<number>[], budget: number = Infinity): number {
  return Math.max(...weightedJoints(result).map(({ size }, mesh) => size - Math.max(used[mesh].size, budget)));
}

/** Each site together with its mirror image, as the two are kept or dropped as one. */
function withTwins({ bones }: Rig, sites: readonly Site[]): Site[][] {
  return sites.map((site) => sites.filter(({ joint }) => [joint, bones[joint].twin].includes(site.joint)));
}

function withHelperWeights(
  analysis: Analysis,
  helped: readonly HelpedSite[],
  poses: readonly Pose[],
  limit: number,
): Character {
  const { weights, changed } = weighHelpers(analysis, helped, extendPoses(poses, analysis.rig), limit);
  return scatterWeights(
    analysis.character,
    analysis.surface,
    weights,
    (mesh) => mesh.weights !== undefined,
    (v) => changed[v],
  );
}

/** Bakes the helpers into the clips, and says what each gained. */
function finished(
  given: Character,
  result: Character,
  helped: readonly HelpedSite[],
  before: Figures,
  after: Figures,
): HelpedCharacter {
  const driven = new Set(helped.flatMap(({ helpers }) => helpers.map((helper) => result.joints[helper].node)));
  const nameOf = (joint: number): string => result.joints[joint].name;
  return {
    ...result,
    clips: result.clips.map((clip) => bakeConstraints(result, clip, (node) => driven.has(node))),
    added: result.joints.slice(given.joints.length).map(({ name }) => name),
    helped: helped.map(({ joint, motion, helpers }) => ({
      joint: nameOf(joint),
      motion,
      helpers: helpers.map(nameOf),
      before: before([joint]),
      after: after([joint]),
    })),
    before: before(),
    after: after(),
    notes: [],
  };
}

/**
 * Adds helper joints where the skin loses most volume, weights them, and bakes them into the clips. `measure` judges the
 * result, as the solver does not know the check's measures.
 * @example const helped = addHelpers(new Analysis(hero), { maxJoints: 16 }, measure, {});
 */
export function addHelpers(analysis: Analysis, limits: HelperLimits, measure: Measure, work: Work): HelpedCharacter {
  const { character, rig } = analysis;
  const { budgets = {} } = limits;
  const poses = posesOf(analysis, limits.ranges);
  beginStage(work, 'measuring', 0);
  const before = measure(analysis, poses.test);
  const unchanged = (note: string): HelpedCharacter => ({
    ...character,
    added: [],
    helped: [],
    before: before(),
    after: before(),
    notes: [note],
  });
  if (analysis.skinning !== 'linear')
    return unchanged('Dual-quaternion skinning loses no volume, so it needs no helper joints.');
  const [existing, used] = [helpedSitesOf(character), weightedJoints(character)];
  if (existing.some(({ helpers }) => helpers.some((helper) => used.some((joints) => joints.has(helper)))))
    return unchanged('It has its helper joints already. To choose others, start from the file without them.');
  const limit = Math.min(
    limits.maxInfluences ?? Math.max(4, maxInfluenceCount(analysis.weights)),
    budgets.influences ?? Infinity,
  );
  const twisting = withTwistBonesDriven(character, rig);
  const failed = new Set<number>();
  let groups: Site[][] = [];
  for (let round = 0, room = limits.maxJoints; ; round++) {
    beginStage(work, 'fitting', 1 - 0.9 / (round + 1));
    // Helpers that a new bind has emptied are weighted again, and no others join them.
    if (existing.length === 0 && round < ROUNDS_WITH_SUBSTITUTES)
      groups = chooseSites(analysis, poses.training, room, failed);
    groups = groups.filter(([{ joint }]) => !failed.has(joint));
    const reused = [...existing, ...twisting.helped].filter(({ joint }) => !failed.has(joint));
    if (groups.length + reused.length === 0)
      return unchanged('No helper joint measures better within the limits, so none is added.');
    const nodes = twisting.character.nodes.map((node, index) =>
      failed.has(character.joints.findIndex((joint) => joint.node === node.constraint?.source))
        ? character.nodes[index]
        : node,
    );
    const grown = withHelperJoints({ ...character, nodes }, rig, groups.flat());
    const helped: HelpedSite[] = [...grown.helped, ...reused];
    const unweighted = analysis.with(grown.character);
    const result = withHelperWeights(unweighted, helped, poses.training, limit);
    const excess = jointsOverBudget(result, used, budgets.bonesPerMesh);
    if (excess > 0) {
      room = grown.character.joints.length - character.joints.length - excess;
      if (round + 1 >= ROUNDS_WITH_SUBSTITUTES || groups.length === 0)
        for (const { joint } of groups.at(-1) ?? reused) failed.add(joint);
      continue;
    }
    const after = measure(unweighted.with(result), extendPoses(poses.test, unweighted.rig));
    const worse = [...groups, ...withTwins(rig, reused)].filter((sites) => !isBetter(sites, before, after));
    if (worse.length === 0) return finished(character, result, helped, before, after);
    for (const { joint } of worse.flat()) failed.add(joint);
  }
}

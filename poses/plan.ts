import { planNamed } from '../anatomy/plans/registry.ts';
import type { Rig } from '../anatomy/rig.ts';
import { editDistance, nearestName, unknownName } from '../core/choices.ts';
import { inputError } from '../core/errors.ts';
import { maxBy } from '../core/numbers.ts';
import { NO_ROTATION } from '../core/transform.ts';
import type { Character, Clip } from '../rig/character.ts';
import { adjustPose } from './adjust.ts';
import { defaultPoses, POSE_LIBRARY, type PoseAngles } from './angles.ts';
import { buildPose } from './body-posing.ts';
import { framesOf, poseAt, sampleTimes } from './clips.ts';
import { motionsOf, movableJoints } from './joint-motions.ts';
import { obstacleTo } from './obstacles.ts';
import { type Pose, PoseBuilder } from './pose.ts';
import { type RangeOptions, rangesOf } from './ranges.ts';

/** Which poses to run, and how far joints may move, in degrees. */
export interface PoseOptions {
  /** Names of poses, `joint:NAME`, `clip:NAME`, or `joints` and `clips` for all of those. */
  readonly poses?: readonly string[] | undefined;
  /** Play the file's own clips as well. A creature or a generic rig does so unless this is false. */
  readonly clips?: boolean | undefined;
  readonly borrowedClips?: readonly Clip[] | undefined;
  readonly ownPoses?: readonly PoseAngles[] | undefined;
  readonly ranges?: RangeOptions | undefined;
}

/** Poses that share a picture: one of the library, the motions of one joint, or the frames of one clip. */
export interface PoseSet {
  readonly name: string;
  readonly kind: 'pose' | 'joint' | 'clip';
  readonly poses: () => Pose[];
}

/** A pose that the rig cannot take, with the reason as a report gives it. */
export interface SkippedPose {
  readonly name: string;
  readonly reason: string;
}

/** The poses to run, in order, and those that were skipped. */
export interface PosePlan {
  readonly sets: PoseSet[];
  readonly skipped: SkippedPose[];
}

/** The name of a frame gives its time to a hundredth of a second. */
const TIME_ROUNDING = 0.005;

function jointSets(rig: Rig, ranges: RangeOptions): PoseSet[] {
  return movableJoints(rig).flatMap((bone): PoseSet[] => {
    const motions = motionsOf(rig, bone, ranges);
    const poses = (): Pose[] =>
      motions.map(({ name, apply }) => {
        const builder = new PoseBuilder(rig);
        apply(builder);
        return { ...builder.toPose(`joint:${bone.name}:${name}`), stressed: [bone.index] };
      });
    return motions.length > 0 ? [{ name: `joint:${bone.name}`, kind: 'joint', poses }] : [];
  });
}

function clipSet(character: Character, rig: Rig, clip: Clip): PoseSet {
  return {
    name: `clip:${clip.name}`,
    kind: 'clip',
    poses: (): Pose[] => framesOf(character, rig, clip),
  };
}

/** The angles count from the bind pose, or from the moment of a clip that they name. */
function poseOfAngles(
  character: Character,
  rig: Rig,
  angles: PoseAngles,
  ranges: RangeOptions,
  clips: readonly Clip[],
): Pose {
  const builder = buildPose(rig, angles, rangesOf(rig, ranges));
  const clip = clips.find((known) => known.name === angles.clip?.name);
  if (!clip || !angles.clip) return builder.toPose(angles.name);
  const turns = Object.fromEntries([...builder.turns.entries()].filter(([, turn]) => turn !== NO_ROTATION));
  return { ...adjustPose(rig, poseAt(character, rig, clip, angles.clip.time), turns), name: angles.name };
}

/** One motion of a joint, or one moment of a clip. */
function singlePose(
  character: Character,
  rig: Rig,
  name: string,
  joints: readonly PoseSet[],
  clips: readonly Clip[],
): PoseSet | undefined {
  const [stem, last] = [name.slice(0, name.lastIndexOf(':')), name.slice(name.lastIndexOf(':') + 1)];
  const clip = clips.find((candidate) => `clip:${candidate.name}` === stem);
  if (clip && /^\d+(\.\d+)?s?$/.test(last)) {
    const typed = Number.parseFloat(last);
    if (typed > clip.duration + TIME_ROUNDING)
      throw inputError(
        'invalid-option',
        `The clip "${clip.name}" is ${clip.duration.toFixed(2)} s long. Choose a moment within it.`,
      );
    const sampled = maxBy(sampleTimes(clip), (time) => -Math.abs(time - typed)) as number;
    return {
      name,
      kind: 'pose',
      poses: (): Pose[] => [poseAt(character, rig, clip, Math.abs(sampled - typed) <= TIME_ROUNDING ? sampled : typed)],
    };
  }
  const pose = joints
    .find((set) => set.name === stem)
    ?.poses()
    .find((candidate) => candidate.name === name);
  return pose && { name, kind: 'pose', poses: (): Pose[] => [pose] };
}

/**
 * Why a pose that was made for another character is skipped. A misspelt bone is left to be an error, as is any bone
 * that is absent from a pose that was asked for.
 */
function whatIsLacking(
  rig: Rig,
  { bones = {}, clip }: PoseAngles,
  clips: readonly Clip[],
  wasAsked: boolean,
): string | undefined {
  if (clip && !clips.some(({ name }) => name === clip.name)) return `the file has no clip "${clip.name}"`;
  const [named, known] = [Object.keys(bones), rig.bones.map(({ name }) => name)];
  const absent = named.filter((bone) => !known.includes(bone));
  if (absent.length === 0 || wasAsked) return undefined;
  const nearest = nearestName(absent[0], known) ?? '';
  const digitsOf = (name: string): string => name.replace(/\D/g, '');
  const isMisspelt =
    absent.length === 1 &&
    named.length > 1 &&
    !named.includes(nearest) &&
    editDistance(absent[0], nearest) <= 2 &&
    digitsOf(absent[0]) === digitsOf(nearest);
  return isMisspelt ? undefined : `the rig has no bone "${absent[0]}" (the nearest is "${nearest}")`;
}

/**
 * The poses to run on a character, and those that it cannot take.
 * @example planPoses(character, rig, { poses: ['squat', 'joint:neck'] }).sets.flatMap((set) => set.poses());
 */
export function planPoses(character: Character, rig: Rig, options: PoseOptions = {}): PosePlan {
  const ranges = options.ranges ?? {};
  const own = options.ownPoses ?? [];
  const defaults = [
    { name: 'rest' },
    ...defaultPoses(rig).filter(({ name }) => !own.some((pose) => pose.name === name)),
    ...own,
  ];
  const library = rig.measuresVersion >= 2 ? [...defaults, ...POSE_LIBRARY] : defaults;
  const borrowed = options.borrowedClips ?? [];
  const clips = [...borrowed, ...character.clips.filter(({ name }) => !borrowed.some((clip) => clip.name === name))];
  const playsOwn = options.clips ?? (planNamed(rig.plan).playsClips && !options.poses);
  const runsJoints = rig.measuresVersion < 2 && rig.plan === 'generic';
  const names = [
    ...(options.poses ?? [...defaults.map(({ name }) => name), ...(runsJoints ? ['joints'] : [])]),
    ...(playsOwn ? clips : borrowed).map(({ name }) => `clip:${name}`),
  ];
  const joints = names.some((name) => name.startsWith('joint')) ? jointSets(rig, ranges) : [];
  const clipSets = clips.map((clip) => clipSet(character, rig, clip));
  const plan: PosePlan = { sets: [], skipped: [] };
  if (options.clips && clips.length === 0) plan.skipped.push({ name: 'clips', reason: 'the file has no clips' });
  for (const name of new Set(names)) {
    const angles = library.find((pose) => pose.name === name);
    const reason =
      angles && (whatIsLacking(rig, angles, clips, options.poses !== undefined) ?? obstacleTo(rig, angles));
    if (reason) plan.skipped.push({ name, reason });
    else if (angles)
      plan.sets.push({
        name,
        kind: 'pose',
        poses: (): Pose[] => [poseOfAngles(character, rig, angles, ranges, clips)],
      });
    else if (name === 'joints' || name === 'clips') {
      const sets = name === 'joints' ? joints : clipSets;
      plan.sets.push(...sets);
      if (sets.length === 0)
        plan.skipped.push({
          name,
          reason: `the file has no ${name === 'joints' ? 'joint between two deforming bones' : 'clips'}`,
        });
    } else {
      const set =
        [...joints, ...clipSets].find((candidate) => candidate.name === name) ??
        singlePose(character, rig, name, joints, clips);
      if (!set)
        throw unknownName(
          'pose',
          name,
          [...library, ...joints, ...joints.flatMap((joint) => joint.poses()), ...clipSets].map((known) => known.name),
        );
      plan.sets.push(set);
    }
  }
  return { ...plan, sets: plan.sets.filter((set, i) => plan.sets.findIndex(({ name }) => name === set.name) === i) };
}

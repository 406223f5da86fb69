// The poses that weights are fitted on: random, within each joint's range, and none of the library's.

import type { CreatureLimbAngles } from '../../anatomy/plans/pose-angles.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { range, seededRandom } from '../../core/numbers.ts';
import { degreesOf, NO_ROTATION, slerp } from '../../core/transform.ts';
import type { PoseAngles, SideAngles } from '../../poses/angles.ts';
import { buildPose } from '../../poses/body-posing.ts';
import { poseAt, sampleTimes } from '../../poses/clips.ts';
import { poseHand } from '../../poses/hand-posing.ts';
import { motionsOf, movableJoints } from '../../poses/joint-motions.ts';
import { poseArm, poseLeg } from '../../poses/limb-posing.ts';
import { type Pose, PoseBuilder } from '../../poses/pose.ts';
import { type JointRanges, type RangeOptions, rangesOf } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';

const POSE_COUNT = 96;

/** Latin hypercube samples in [0, 1): each slot is a dimension, stratified over every 16 poses. */
function stratifiedSampler(): (pose: number, slot: number) => number {
  const orders: number[][] = [];
  return (pose: number, slot: number): number => {
    if (!orders[slot]) {
      const random = seededRandom(slot + 1);
      orders[slot] = range(POSE_COUNT / 16).flatMap(() =>
        range(16)
          .map((step) => [random(), (step + random()) / 16])
          .sort(([a], [b]) => a - b)
          .map(([, value]) => value),
      );
    }
    return orders[slot][pose];
  };
}

function randomSide(draw: () => number, ranges: JointRanges): SideAngles {
  const between = (low: number, high: number): number => low + (high - low) * draw();
  const curl = between(-0.2, 1.1);
  const finger = (): [number, number, number] => {
    const own = Math.max(0, draw() < 0.2 ? draw() : curl);
    return [own * ranges.knuckle, own * ranges.fingerMiddle, own * ranges.fingerEnd * 0.8];
  };
  return {
    arm: { raise: between(20, ranges.shoulder * 0.92), toward: between(-60, 130), twist: between(-20, 20) },
    elbow: between(0, ranges.elbow),
    forearmTwist: between(-ranges.forearmTwist, ranges.forearmTwist),
    wrist: 0.6 * between(-ranges.wristExtend, ranges.wristFlex),
    leg: {
      forward: between(-ranges.hipBack, ranges.hipForward),
      out: between(-5, ranges.hipOut * 0.7),
      twist: between(-10, 10),
    },
    knee: between(0, ranges.knee),
    ankle: between(-ranges.ankle, ranges.ankle),
    index: finger(),
    middle: finger(),
    ring: finger(),
    little: finger(),
    thumb: (['flat', 'opposed', 'across'] as const)[Math.floor(3 * draw())],
  };
}

function randomCreature(draw: () => number, ranges: JointRanges): PoseAngles {
  const between = (low: number, high: number): number => low + (high - low) * draw();
  const within = (degrees: number): number => between(-degrees, degrees);
  const limb = (fold: number): CreatureLimbAngles => ({
    forward: between(-ranges.hipBack, ranges.hipForward),
    out: between(-0.3 * ranges.hipOut, ranges.hipOut),
    fold: between(0, 0.65 * fold),
  });
  const side = (): SideAngles => ({
    forelimb: limb(ranges.elbow),
    hindlimb: limb(ranges.knee),
    wing: { raise: within(ranges.wing), forward: within(ranges.wing / 3), fold: between(0, ranges.wing) },
  });
  return {
    name: 'practice',
    left: side(),
    right: side(),
    spine: { turn: within(ranges.spineTurn), bend: within(ranges.spineBend), lean: within(ranges.spineBend / 2) },
    neck: { turn: within(ranges.neckTurn), bend: within(ranges.neckBend) },
    tail: { turn: within(ranges.tail), bend: within(ranges.tail) },
  };
}

/**
 * Random poses within each joint's range, the same on every run.
 * @example const poses = trainingPoses(rig);
 */
export function trainingPoses(rig: Rig, options: RangeOptions = {}): Pose[] {
  const ranges = rangesOf(rig, options);
  const draws = stratifiedSampler();
  const limbs = rig.humanoids.flatMap(({ arms, legs }) => [...arms, ...legs]);
  const posedAsLimbs = new Set([
    ...limbs.flatMap(({ upper, lower, end, girdle }) => [upper, lower, end, girdle]),
    ...rig.hands.flatMap(({ digits }) => digits.flatMap(({ bones }) => bones)),
  ]);
  // Sorted by name, so that the order of the joints in a file does not change the weights.
  const free = movableJoints(rig)
    .filter(({ index, role }) => !posedAsLimbs.has(index) && role !== 'twist')
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const turnsOf = free.map((bone) =>
    motionsOf(rig, bone, options).map(({ apply }) => {
      const builder = new PoseBuilder(rig);
      apply(builder);
      return builder.turns[bone.index];
    }),
  );
  return range(POSE_COUNT).map((number) => {
    let slot = 0;
    const draw = (): number => draws(number, slot++);
    const builder = rig.creature ? buildPose(rig, randomCreature(draw, ranges), ranges) : new PoseBuilder(rig);
    const isPlanned = builder.turns.map((turn) => degreesOf(turn) > 0);
    for (const { frame, arms, legs } of rig.humanoids) {
      for (const arm of arms)
        poseArm(
          builder,
          frame,
          arm,
          rig.hands.find(({ wrist }) => wrist === arm.end),
          randomSide(draw, ranges),
          ranges,
        );
      for (const leg of legs) poseLeg(builder, frame, leg, randomSide(draw, ranges), ranges);
    }
    for (const hand of rig.hands) poseHand(builder, hand, randomSide(draw, ranges), ranges);
    free.forEach(({ index }, i) => {
      // Bends come in opposite pairs and the twist alone, so each axis is drawn from one end of its range to the other.
      for (let motion = 0; motion < turnsOf[i].length; motion += 2)
        builder.turn(index, slerp(NO_ROTATION, turnsOf[i][motion], (isPlanned[index] ? 0.35 : 0.6) * (2 * draw() - 1)));
    });
    return builder.toPose(`practice:${number}`);
  });
}

/**
 * Replaces every other training pose with a frame of the character's clips, if it has any.
 * @example const poses = withClipFrames(trainingPoses(rig), character, rig);
 */
export function withClipFrames(poses: readonly Pose[], character: Character, rig: Rig): Pose[] {
  const frames = character.clips.flatMap((clip) => sampleTimes(clip).map((time) => ({ clip, time })));
  return poses.map((pose, i) => {
    const frame = frames[Math.floor(((i * 0.6180339887) % 1) * frames.length)];
    return frame && i % 2 === 1 ? poseAt(character, rig, frame.clip, frame.time) : pose;
  });
}

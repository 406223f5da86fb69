import type { BodyPlan } from './body-plan.ts';
import { FACE_POSES, SWING } from './common-poses.ts';
import type { FingerAngles, PoseAngles, SideAngles } from './pose-angles.ts';

const FIST: SideAngles = { fingers: [85, 95, 65], thumb: 'across' };
const STRAIGHT: FingerAngles = [0, 0, 0];
const OVERHEAD: SideAngles = { arm: { raise: 160 }, elbow: 0 };
const ACROSS: SideAngles = { arm: { raise: 90, toward: 130 }, elbow: 0 };

/** The default poses of version 1 of the measures, whatever the rig. */
export const VERSION_1_POSES: readonly PoseAngles[] = [
  { name: 'overhead', both: OVERHEAD },
  { name: 'arms-forward', both: { arm: { raise: 90, toward: 90 }, elbow: 0 } },
  { name: 'arms-back', both: { arm: { raise: 45, toward: -70 }, elbow: 0 } },
  { name: 'arms-across', both: ACROSS },
  { name: 'elbow-curl', both: { elbow: 140 } },
  { name: 'forearm-twist', left: { forearmTwist: 80 }, right: { forearmTwist: -80 } },
  { name: 'squat', both: { leg: { forward: 110 }, knee: 130, ankle: 25 } },
  { name: 'stride', left: { leg: { forward: 60 }, knee: 25 }, right: { leg: { forward: -30 }, knee: 25 } },
  { name: 'kick', right: { leg: { forward: 90, out: 30 }, knee: 0 } },
  { name: 'torso-twist', spine: { turn: 45 } },
  { name: 'head-turn', neck: { turn: 60, bend: 20 } },
  { name: 'reach-twist', spine: { turn: 45 }, left: OVERHEAD, right: ACROSS },
  {
    name: 'run',
    spine: { turn: 15, bend: 10 },
    left: { arm: { raise: 50, toward: -70 }, elbow: 80, leg: { forward: 70 }, knee: 95, ankle: 10 },
    right: { arm: { raise: 55, toward: 75 }, elbow: 100, leg: { forward: -25 }, knee: 35, ankle: -25 },
  },
  { name: 'fist', both: FIST },
  { name: 'grip', both: { fingers: [45, 55, 30], thumb: 'opposed' } },
  { name: 'flat-hand', both: { fingers: STRAIGHT, thumb: 'flat' } },
  { name: 'point', both: { ...FIST, index: STRAIGHT } },
  { name: 'point-middle', both: { ...FIST, middle: STRAIGHT } },
  { name: 'point-little', both: { ...FIST, little: STRAIGHT } },
];

/** Arms and legs on an upright trunk. */
export const HUMANOID: BodyPlan<'humanoid'> = {
  name: 'humanoid',
  fits: ({ humanoids }) => humanoids.length > 0,
  playsClips: false,
  ranges: {},
  poses: [
    ...VERSION_1_POSES,
    { name: 'arms-down', both: { arm: { raise: 15 } } },
    { name: 'shrug', both: { shrug: 20 } },
    { name: 'wrist-bend', left: { wrist: 60 }, right: { wrist: -50 } },
    { name: 'spine-bend', spine: { bend: 40 } },
    { name: 'side-bend', spine: { lean: 30 } },
    { name: 'look-up', neck: { bend: -35 } },
    { name: 'crouch', spine: { bend: 20 }, both: { leg: { forward: 95, out: 25 }, knee: 115, ankle: 20 } },
    { name: 'side-split', both: { leg: { out: 45 }, knee: 0 } },
    { name: 'toe-roll', both: { ankle: -25, toes: 35 } },
    ...FACE_POSES,
    SWING,
  ],
};

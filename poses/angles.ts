import type { Vec3 } from '../core/vector.ts';

/** Degrees at the knuckle, the middle joint and the end joint. */
export type FingerAngles = readonly [number, number, number];

/** One side of the body, in degrees from anatomical neutral. What is left out stays as in the bind pose. */
export interface SideAngles {
  /** `raise` from hanging down; `toward` 0 is sideways, 90 forward and -90 back; `twist` turns it outward. */
  readonly arm?: { readonly raise: number; readonly toward?: number; readonly twist?: number };
  readonly elbow?: number;
  /** Positive turns the thumb outward and the palm up. */
  readonly forearmTwist?: number;
  /** Positive bends toward the palm. */
  readonly wrist?: number;
  readonly leg?: { readonly forward?: number; readonly out?: number; readonly twist?: number };
  readonly knee?: number;
  /** Positive lifts the toes. */
  readonly ankle?: number;
  readonly fingers?: FingerAngles;
  readonly index?: FingerAngles;
  readonly middle?: FingerAngles;
  readonly ring?: FingerAngles;
  readonly little?: FingerAngles;
  readonly thumb?: 'flat' | 'opposed' | 'across';
}

/** `turn` to the left, `bend` forward, `lean` to the left; spread over the bones of the chain. */
export interface TrunkAngles {
  readonly turn?: number;
  readonly bend?: number;
  readonly lean?: number;
}

/** A pose that any rig with the parts that it names can take. */
export interface PoseAngles {
  readonly name: string;
  readonly both?: SideAngles;
  readonly left?: SideAngles;
  readonly right?: SideAngles;
  readonly spine?: TrunkAngles;
  readonly neck?: TrunkAngles;
  /** Turns of single bones from the bind pose, about an axis given as left, up, forward. */
  readonly bones?: Readonly<Record<string, { readonly axis: Vec3; readonly degrees: number }>>;
}

const FIST: SideAngles = { fingers: [85, 95, 65], thumb: 'across' };
const STRAIGHT: FingerAngles = [0, 0, 0];
const OVERHEAD: SideAngles = { arm: { raise: 160 }, elbow: 0 };
const ACROSS: SideAngles = { arm: { raise: 90, toward: 130 }, elbow: 0 };

export const POSE_LIBRARY: readonly PoseAngles[] = [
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

// The vocabulary in which body plans and pose files describe a pose. `poses/` turns it into matrices.

import type { Vec3 } from '../../core/vector.ts';

/** Degrees of flexion at the knuckle (MCP), the middle joint (PIP) and the end joint (DIP). */
export type FingerAngles = readonly [number, number, number];

/** A creature's leg or arm, in degrees from the bind pose. `fold` flexes its elbow or knee, and the joint after that. */
export interface CreatureLimbAngles {
  readonly forward?: number;
  readonly out?: number;
  readonly fold?: number;
}

/** A wing or a paired fin, in degrees from the bind pose. `fold` closes it toward the body. */
export interface WingAngles {
  readonly raise?: number;
  readonly forward?: number;
  readonly fold?: number;
}

/** One side of the body, in degrees from anatomical neutral. What is left out stays as in the bind pose. */
export interface SideAngles {
  /** `raise` from hanging down; `toward` 0 is sideways, 90 forward and -90 back; `twist` turns it outward. */
  readonly arm?: { readonly raise: number; readonly toward?: number; readonly twist?: number };
  /** Elevates the clavicle, while the arm keeps its direction. */
  readonly shrug?: number;
  readonly elbow?: number;
  /** Positive supinates: the thumb turns outward and the palm up. */
  readonly forearmTwist?: number;
  /** Positive bends toward the palm. */
  readonly wrist?: number;
  readonly leg?: { readonly forward?: number; readonly out?: number; readonly twist?: number };
  readonly knee?: number;
  /** Positive lifts the toes. */
  readonly ankle?: number;
  /** Positive bends the toes up, at the ball of the foot. */
  readonly toes?: number;
  readonly fingers?: FingerAngles;
  readonly index?: FingerAngles;
  readonly middle?: FingerAngles;
  readonly ring?: FingerAngles;
  readonly little?: FingerAngles;
  readonly thumb?: 'flat' | 'opposed' | 'across';
  /** A quadruped's front leg, or the arm of a biped that is no humanoid. */
  readonly forelimb?: CreatureLimbAngles;
  readonly hindlimb?: CreatureLimbAngles;
  readonly wing?: WingAngles;
}

/** Degrees over a whole chain: `turn` to the left, `bend` forward or down, and `lean` to the left. */
export interface TrunkAngles {
  readonly turn?: number;
  readonly bend?: number;
  readonly lean?: number;
}

/** A creature from its head to the tip of its tail, in degrees over that length. */
export interface BodyAngles {
  /** One arc to the left. */
  readonly turn?: number;
  /** One arc downward. */
  readonly bend?: number;
  /** An S seen from above: this far to the left over the front half, and as far to the right over the rest. */
  readonly wave?: number;
}

/** One motion of many joints at once, whatever they are. */
export interface JointSweep {
  /** `bend` and `sway` are the two directions across a bone, and `twist` is about it. */
  readonly motion: 'bend' | 'sway' | 'twist';
  readonly sign: 1 | -1;
  /** Neighbours in a chain turn opposite ways. */
  readonly alternate?: boolean;
  /** Only the bones that the other poses of the body plan leave still, and only a little. */
  readonly onlyUnmoved?: boolean;
}

/** A pose that any rig with the parts that it names can take. Angles are in degrees. */
export interface PoseAngles {
  readonly name: string;
  readonly both?: SideAngles;
  readonly left?: SideAngles;
  readonly right?: SideAngles;
  readonly spine?: TrunkAngles;
  readonly neck?: TrunkAngles;
  /** `turn` takes its tip to the left and `bend` down. */
  readonly tail?: Omit<TrunkAngles, 'lean'>;
  readonly body?: BodyAngles;
  /** Positive opens the mouth. */
  readonly jaw?: number;
  /** `turn` looks to the left and `bend` down. */
  readonly eyes?: Omit<TrunkAngles, 'lean'>;
  /** How far the upper lids close. The lower lids rise by a quarter of it. */
  readonly eyelids?: number;
  /** Swings chains of hair and cloth away from the body, and tails to the left. */
  readonly swing?: number;
  readonly sweep?: JointSweep;
  /** A moment of one of the character's clips, in seconds, to which the angles are added. */
  readonly clip?: { readonly name: string; readonly time: number };
  /** In a config or a pose file, a path or pattern of the characters that it is for. The default is all. */
  readonly file?: string;
  /** Turns of single bones from the bind pose, about an axis given as left, up, forward. */
  readonly bones?: Readonly<Record<string, { readonly axis: Vec3; readonly degrees: number }>>;
}

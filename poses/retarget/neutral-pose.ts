// The pose that two skeletons have in common, whatever they were modelled in: a T-pose, or for an animal its own stance
// with the wings spread. It is found from where the joints lie, so the bones' own axes do not matter.

import { type BodyFrame, endOfLimb, type Hand, hasEnd, type Limb, type Rig } from '../../anatomy/rig.ts';
import { maxBy, smoothstep } from '../../core/numbers.ts';
import {
  axisOf,
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  rotationAbout,
  rotationBetween,
  rotationBetweenFrames,
  rotationMatrix,
  transformPoint,
  translation,
} from '../../core/transform.ts';
import { add, cross, degreesBetween, dot, scale, subtract, type Vec3 } from '../../core/vector.ts';
import { outwardOf } from '../body-frame.ts';
import { handOf, signedDegrees } from '../hand-posing.ts';

/** The directions that a body stands in. */
export type Stance = Pick<BodyFrame, 'left' | 'up' | 'forward'>;

/** A limb that is bent by less than the first angle says nothing of its hinge, and by the second says all. */
const HINGE_DEGREES = [12, 30] as const;

/** From the rotation that its parent hands down, the rotation that takes a bone to the neutral pose. */
type Rule = (inherited: Rotation) => Rotation;

const aim = (turn: Rotation, along: Vec3, toward: Vec3): Rotation =>
  multiplyRotations(rotationBetween(rotate(turn, along), toward), turn);

/**
 * The phalanges of a digit. In a file with no mesh the last one reads as an end marker, and counts all the same.
 * @example phalangesOf(rig, hand.digits[1].bones).length; // 3
 */
export function phalangesOf({ bones }: Rig, digit: readonly number[]): number[] {
  const { next } = bones[digit[digit.length - 1]];
  return digit.length < 3 && next >= 0 ? [...digit, next] : [...digit];
}

/**
 * The joint at the ball of a foot: the child that lies farthest from the ankle.
 * @example const toe = toeOf(rig, rig.humanoids[0].legs[0]);
 */
export function toeOf({ bones }: Rig, limb: Limb): number | undefined {
  const { end } = limb;
  if (!hasEnd(limb)) return undefined;
  const children = bones.filter(({ parent, role }) => parent === end && role !== 'helper');
  const reach = (bone: number): number => Math.hypot(...subtract(bones[bone].head, bones[end].head));
  return maxBy(children, ({ index }) => reach(index))?.index;
}

/** What is known of a skeleton whose file holds no rest pose, only some frame of a motion. */
export interface PosedRest {
  /** The matrix of each bone in that frame. Riggers set a bone's axes square to the body, which tells its neutral. */
  readonly binds: readonly Matrix[];
  /** By bone, the rotation that sets a foot or a toe flat on the ground. */
  readonly planted: ReadonlyMap<number, Rotation>;
}

class NeutralRules {
  readonly rules = new Map<number, Rule>();

  constructor(
    private readonly rig: Rig,
    private readonly stance: Stance,
    private readonly posed: PosedRest | undefined,
  ) {}

  private between(from: number, to: number): Vec3 {
    return subtract(this.rig.bones[to].head, this.rig.bones[from].head);
  }

  /** In a posed rest, turns a bone on to the nearest orientation whose axes are the body's. */
  square(bone: number, turn: Rotation): Rotation {
    if (!this.posed) return turn;
    const { left, up, forward } = this.stance;
    const options = [left, up, forward].flatMap((axis) => [axis, scale(axis, -1)]);
    const [x, y] = [0, 1].map((axis) => rotate(turn, axisOf((this.posed as PosedRest).binds[bone], axis)));
    const pairs = options.flatMap((a) => options.filter((b) => Math.abs(dot(a, b)) < 0.5).map((b) => [a, b]));
    const [a, b] = maxBy(
      pairs,
      ([first, second]) =>
        dot(first, x) / Math.hypot(...x) +
        dot(second, y) / Math.hypot(...y) +
        dot(cross(first, second), cross(x, y)) / Math.hypot(...cross(x, y)),
    ) as Vec3[];
    return multiplyRotations(rotationBetweenFrames(x, y, a, b), turn);
  }

  point(bone: number, toward: Vec3): void {
    const { head, tail } = this.rig.bones[bone];
    this.rules.set(bone, (inherited) => aim(inherited, subtract(tail, head), toward));
  }

  /** Straightens a limb along `toward`, rolled so that it folds toward `fold`. */
  limb(limb: Limb, toward: Vec3, fold: Vec3): void {
    const { upper, lower } = limb;
    const [first, second] = [
      this.between(upper, lower),
      subtract(endOfLimb(this.rig, limb), this.rig.bones[lower].head),
    ];
    const straight = (bone: number, along: Vec3, inherited: Rotation): Rotation =>
      aim(this.square(bone, aim(inherited, along, toward)), along, toward);
    this.rules.set(upper, (inherited) => {
      const turn = straight(upper, first, inherited);
      const roll = signedDegrees(rotate(turn, second), fold, toward);
      // A modelled limb that bends the other way is overstretched, or bowed.
      const trust = this.posed || Math.abs(roll) < 90 ? smoothstep(...HINGE_DEGREES, degreesBetween(first, second)) : 0;
      return multiplyRotations(rotationAbout(toward, trust * roll), turn);
    });
    this.rules.set(lower, (inherited) => straight(lower, second, inherited));
  }

  /** Lays a hand flat with its palm down, and its thumb halfway between sideways and forward. */
  hand({ end, side }: Limb, hand: Hand | undefined): void {
    const [outward, { forward }] = [outwardOf(this.stance, side), this.stance];
    // Only a row of knuckles tells the plane of the palm.
    const hasKnuckles = hand && hand.digits.filter(({ name }) => name !== 'thumb').length >= 2;
    this.rules.set(end, (inherited) => {
      if (hasKnuckles) return rotationBetweenFrames(hand.along, hand.thumbward, outward, forward);
      return hand ? aim(this.square(end, inherited), hand.along, outward) : this.square(end, inherited);
    });
    for (const { name, bones } of hand?.digits ?? [])
      for (const bone of phalangesOf(this.rig, bones))
        this.point(bone, name === 'thumb' ? add(outward, forward) : outward);
  }

  /** A foot stays flat on the ground, however the leg above it is turned, and points forward. */
  foot(leg: Limb, standing: Rotation): void {
    const { up, forward } = this.stance;
    const toe = toeOf(this.rig, leg);
    const planted = this.posed?.planted;
    let yaw = NO_ROTATION;
    this.rules.set(leg.end, (inherited) => {
      if (planted && (toe === undefined || !planted.has(leg.end)))
        return toe === undefined ? this.square(leg.end, inherited) : inherited;
      const flat = planted?.get(leg.end) ?? standing;
      const ahead = toe === undefined ? forward : rotate(flat, this.between(leg.end, toe));
      // A foot that points down, as on a hoof, has no heading of its own.
      if (Math.abs(90 - degreesBetween(ahead, up)) < 70) yaw = rotationAbout(up, signedDegrees(ahead, forward, up));
      return multiplyRotations(yaw, flat);
    });
    const flatToe = planted?.get(toe ?? -1);
    if (toe !== undefined && flatToe) this.rules.set(toe, () => multiplyRotations(yaw, flatToe));
  }
}

/**
 * For each bone, the rotation in the world that takes it from the bind pose to the neutral pose, standing as `stance`
 * says. The trunk keeps its own curve.
 * @example const turns = neutralTurns(rig, rig.frame);
 */
export function neutralTurns(rig: Rig, stance: Stance, posed?: PosedRest): Rotation[] {
  const standing = rotationBetweenFrames(rig.frame.up, rig.frame.forward, stance.up, stance.forward);
  const neutral = new NeutralRules(rig, stance, posed);
  for (const { hips, spine, neck, head, arms, legs } of rig.humanoids.slice(0, 1)) {
    for (const bone of [hips, ...spine, ...neck, head, ...arms.map(({ girdle }) => girdle)])
      if (bone !== undefined) neutral.rules.set(bone, (inherited) => neutral.square(bone, inherited));
    for (const arm of arms) {
      neutral.limb(arm, outwardOf(stance, arm.side), stance.forward);
      if (hasEnd(arm)) neutral.hand(arm, handOf(rig, arm));
    }
    for (const leg of legs) {
      neutral.limb(leg, scale(stance.up, -1), scale(stance.forward, -1));
      if (hasEnd(leg)) neutral.foot(leg, standing);
    }
  }
  for (const { kind, side, joints } of rig.creature?.appendages ?? [])
    if (kind === 'wing') for (const bone of joints) neutral.point(bone, outwardOf(stance, side));
  const turns: Rotation[] = [];
  for (const bone of rig.order) {
    const inherited = turns[rig.parents[bone]] ?? standing;
    turns[bone] = neutral.rules.get(bone)?.(inherited) ?? inherited;
  }
  return turns;
}

/**
 * The skinning matrices of a skeleton whose bones have these rotations in the world. Each joint stays on the bone that
 * carries it, but for its `shift` in metres.
 * @example const tPose = matricesOfTurns(rig, neutralTurns(rig, rig.frame));
 */
export function matricesOfTurns(
  rig: Rig,
  turns: readonly Rotation[],
  shifts: readonly (Vec3 | undefined)[] = [],
): Matrix[] {
  const matrices: Matrix[] = [];
  for (const bone of rig.order) {
    const { parent, head } = rig.bones[bone];
    const shift = shifts[bone];
    if (parent >= 0 && turns[bone] === turns[parent] && !shift) matrices[bone] = matrices[parent];
    else {
      const carried = parent < 0 ? head : transformPoint(matrices[parent], head);
      const place = subtract(shift ? add(carried, shift) : carried, rotate(turns[bone], head));
      matrices[bone] = multiply(translation(place), rotationMatrix(turns[bone]));
    }
  }
  return matrices;
}

// The thumb of a fist, placed by inverse kinematics: rigs differ too much in where a thumb starts for fixed angles to serve.

import { DigitAxis } from '../anatomy/digit-axes.ts';
import type { Digit, Hand, Rig } from '../anatomy/rig.ts';
import { clamp, range } from '../core/numbers.ts';
import {
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  rotationAbout,
  rotationBetween,
  transformDirection,
  transformPoint,
} from '../core/transform.ts';
import {
  add,
  addScaled,
  degreesBetween,
  direction,
  distance,
  distanceToSegment,
  lerp,
  mean,
  normalize,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { poseFinger, signedDegrees, thumbHinge } from './hand-posing.ts';
import { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** The clenched fingers that a thumb closes over. */
interface Fist {
  /** Where the tip of the thumb belongs. */
  readonly target: Vec3;
  readonly phalanges: readonly (readonly [Vec3, Vec3])[];
  /** The width of a finger, in metres. */
  readonly width: number;
}

/** The middle of the middle phalanx, as a fraction of a finger's length. */
const MIDDLE_PHALANX = 0.6;
/** The distance between the axes of two digits that press on each other, in finger widths. */
const CONTACT = 0.7;
/** The most that the base of a thumb swings from the bind pose, and rolls about the line to its tip, in degrees. */
const BASE_RANGE = { swing: 60, roll: 40 };

const FLEXIONS = range(9).map((step) => 0.2 + 0.1 * step);
/**
 * The ways to close a thumb, the least strained first. Each has an index into `FLEXIONS` and a roll. A long thumb slides on
 * across the fist, by up to one and a half fingers.
 */
const CANDIDATES = FLEXIONS.flatMap((amount, flexion) =>
  [0, 0.5, 1, 1.5].flatMap((slide) =>
    [-1, -0.5, 0, 0.5, 1].map((roll) => ({
      flexion,
      slide,
      roll,
      strain: 0.1 * roll ** 2 + 0.1 * slide ** 2 + (amount - 0.7) ** 2,
    })),
  ),
).sort((a, b) => a.strain - b.strain);

function clench(rig: Rig, hand: Hand, ranges: JointRanges): Fist {
  const fingers = hand.digits.filter(({ name }) => name !== 'thumb').slice(0, 2);
  const builder = new PoseBuilder(rig);
  for (const finger of fingers) poseFinger(builder, hand, finger, [85, 95, 65], ranges);
  const { matrices } = builder.toPose('fist');
  const axes = fingers.map((finger) => new DigitAxis(rig, { ...finger, bones: finger.bones.slice(0, 3) }));
  const spacing = axes.length > 1 ? distance(axes[0].points[0], axes[1].points[0]) : 0;
  const width = clamp(spacing, 0.2 * axes[0].length, 0.5 * axes[0].length);
  const overPhalanges = axes.map(({ digit, points, arcs, length }) => {
    const i = Math.min(
      digit.bones.length - 1,
      arcs.findLastIndex((arc) => arc <= MIDDLE_PHALANX * length),
    );
    const at = lerp(points[i], points[i + 1], (MIDDLE_PHALANX * length - arcs[i]) / (arcs[i + 1] - arcs[i] || 1));
    const matrix = matrices[digit.bones[i]];
    const dorsal = normalize(add(transformDirection(matrix, scale(hand.palm, -1)), hand.palm), hand.palm);
    return addScaled(transformPoint(matrix, at), dorsal, CONTACT * width);
  });
  const phalanges = fingers.flatMap(({ bones }) =>
    bones.map((bone): [Vec3, Vec3] => [
      transformPoint(matrices[bone], rig.bones[bone].head),
      transformPoint(matrices[bone], rig.bones[bone].tail),
    ]),
  );
  return { target: mean(overPhalanges), phalanges, width };
}

/** The joints and the tip of a chain after each of its bones has turned about its head. */
function forwardKinematics(points: readonly Vec3[], turns: readonly Rotation[]): Vec3[] {
  const posed = [points[0]];
  let carried = NO_ROTATION;
  for (let i = 1; i < points.length; i++) {
    carried = multiplyRotations(carried, turns[i - 1] ?? NO_ROTATION);
    posed.push(add(posed[i - 1], rotate(carried, subtract(points[i], points[i - 1]))));
  }
  return posed;
}

/** How far the tip is from its target plus how deep the thumb is in the fingers, in finger widths squared. */
function misfit(posed: readonly Vec3[], target: Vec3, { phalanges, width }: Fist): number {
  let cost = (distance(posed[posed.length - 1], target) / width) ** 2;
  // At each joint beyond the base, and halfway between two of them.
  for (let half = 2; half <= 2 * (posed.length - 1); half++) {
    const point = half % 2 === 0 ? posed[half >> 1] : lerp(posed[half >> 1], posed[(half >> 1) + 1], 0.5);
    let gap = Infinity;
    for (let i = 0; i < phalanges.length; i++)
      gap = Math.min(gap, distanceToSegment(point, phalanges[i][0], phalanges[i][1]));
    cost += 6 * Math.max(0, CONTACT - gap / width) ** 2;
  }
  return cost;
}

/**
 * Lays the thumb over the middle phalanges of the clenched index and middle fingers, or as near as it reaches. Of a grid of
 * flexions and rolls, each aimed at that point, it takes the one that fits best and strains least.
 * @example closeThumb(builder, hand, hand.digits[0], DEFAULT_RANGES);
 */
export function closeThumb(builder: PoseBuilder, hand: Hand, thumb: Digit, ranges: JointRanges): void {
  const fist = clench(builder.rig, hand, ranges);
  const { points } = new DigitAxis(builder.rig, { ...thumb, bones: thumb.bones.slice(0, 3) });
  const segment = (i: number): Vec3 => direction(points[i], points[i + 1]);
  const hinge = thumbHinge(hand, segment(0));
  const limits = [ranges.thumbKnuckle, ranges.thumbEnd].slice(0, thumb.bones.length - 1);
  const flexed = FLEXIONS.map((flexion) => {
    const bends = limits.map((limit, i) =>
      rotationAbout(hinge, flexion * limit - signedDegrees(segment(i), segment(i + 1), hinge)),
    );
    return { bends, tip: forwardKinematics(points, [NO_ROTATION, ...bends]).at(-1) as Vec3 };
  });
  let best = { turns: [] as Rotation[], cost: Infinity };
  // No part of the cost is negative, so one that strains more than the best costs in all need not be posed.
  for (const { flexion, slide, roll, strain } of CANDIDATES) {
    if (strain >= best.cost) break;
    const { bends, tip } = flexed[flexion];
    const target = addScaled(fist.target, hand.thumbward, -slide * fist.width);
    const aim = direction(points[0], target);
    const swing = rotationBetween(subtract(tip, points[0]), aim);
    const base = multiplyRotations(rotationAbout(aim, roll * BASE_RANGE.roll), swing);
    const excess = Math.max(0, degreesBetween(segment(0), rotate(base, segment(0))) - BASE_RANGE.swing);
    const strained = strain + (excess / 10) ** 2;
    if (strained >= best.cost) continue;
    const turns = [base, ...bends];
    const cost = misfit(forwardKinematics(points, turns), target, fist) + strained;
    if (cost < best.cost) best = { turns, cost };
  }
  for (const [i, turn] of best.turns.entries()) builder.turn(thumb.bones[i], turn);
}

// The branches of a curve skeleton as limbs, and how two of them make a pair.

import { clamp, maxBy, smoothstep, sum } from '../../core/numbers.ts';
import { direction, distance, type Vec3 } from '../../core/vector.ts';
import { pathBetween } from '../../geometry/curve-skeleton.ts';
import { alongLine } from '../../geometry/polyline.ts';
import type { ShapeView } from './shape.ts';

/** A branch that leaves a body's axis. Its measures are those of the part that stands clear, in body space. */
export interface Limb {
  /** Its balls, from the axis to its tip. */
  readonly path: readonly number[];
  /** The place in `path` of the first ball that is clear of the axis. */
  readonly clear: number;
  readonly base: Vec3;
  readonly tip: Vec3;
  readonly length: number;
  readonly radius: number;
  /** Its surface over that of a tube: about 1 for an arm, and several times that for a wing or antlers. */
  readonly spread: number;
  /** The fraction of its length that lies in a sheet. */
  readonly flatness: number;
}

/** The left and the right limb, and how well they suit their part, from 0 to 1. */
export interface LimbPair {
  readonly limbs: readonly [Limb, Limb];
  readonly score: number;
}

/**
 * A soft window: 1 from `low` to `high`, falling to 0 at `least` and `most`.
 * @example within(armLength / height, 0.1, 0.25, 0.6, 1);
 */
export function within(
  value: number,
  least: number,
  low: number,
  high: number = Infinity,
  most: number = high,
): number {
  return value < low ? smoothstep(least, low, value) : value > high ? smoothstep(most, high, value) : 1;
}

/**
 * The opposite of a soft threshold: 1 up to `high`, falling to 0 at `most`.
 * @example below(spread, 2, 4);
 */
export const below = (value: number, high: number, most: number): number => smoothstep(most, high, value);

/**
 * The limb from some balls of the curve skeleton to a tip.
 * @example const arm = limbTo(view, trunk, fingertip);
 */
export function limbTo({ shape, balls }: ShapeView, axis: readonly number[], tip: number): Limb {
  const whole = pathBetween(shape.tree, axis[0], tip);
  const path = whole.slice(whole.findLastIndex((ball) => axis.includes(ball)));
  const isClear = (ball: number): boolean =>
    axis.every((other) => distance(balls[ball].centre, balls[other].centre) > balls[other].radius);
  const first = path.findIndex(isClear);
  const clear = first < 0 ? path.length - 1 : first;
  const free = path.slice(clear).map((ball) => balls[ball]);
  const steps = free.map(({ centre, radius }, i) => (free[i + 1] ? distance(centre, free[i + 1].centre) : radius));
  const length = sum(steps);
  const radius = sum(free.map((ball, i) => ball.radius * steps[i])) / length;
  const spread = shape.areasBeyond[path[clear]] / (2 * Math.PI * (radius + shape.cell / 2) * length);
  const flatness = sum(steps.filter((_, i) => shape.inSheet[path[clear + i]])) / length;
  return { path, clear, flatness, base: free[0].centre, tip: balls[tip].centre, length, radius, spread };
}

/**
 * The unit direction from a limb's base to its tip.
 * @example const isHanging = headingOf(arm)[1] < -0.5;
 */
export const headingOf = ({ base, tip }: Limb): Vec3 => direction(base, tip);

/**
 * Whether two limbs share any of their clear parts, as two toes of one foot do.
 * @example const others = limbs.filter((limb) => !overlap(limb, leg));
 */
export function overlap(a: Limb, b: Limb): boolean {
  return a.path.slice(a.clear).some((ball) => b.path.includes(ball));
}

const ratio = (a: number, b: number): number => Math.min(a, b) / Math.max(a, b);

/**
 * How alike two limbs are, from 0 to 1, by length and thickness, so in any pose.
 * @example likeness(leftLeg, tail); // near 0
 */
export function likeness(a: Pick<Limb, 'length' | 'radius'>, b: Pick<Limb, 'length' | 'radius'>): number {
  return Math.sqrt(within(ratio(a.length, b.length), 0.25, 0.9) * within(ratio(a.radius, b.radius), 0.25, 0.85));
}

/**
 * The best pair of a left and a right limb. `suits` scores one limb from 0 to 1; of equals, the bulkiest win. With
 * `mayTurn`, both may lie a little to one side of the mirror plane, as the forelegs of an animal that turns do.
 * @example const wings = bestPair(limbs, ({ spread }) => within(spread, 1, 2));
 */
export function bestPair(
  limbs: readonly Limb[],
  suits: (limb: Limb) => number,
  mayTurn: boolean = false,
): LimbPair | undefined {
  const rated = limbs.map((limb) => ({ limb, own: suits(limb) })).filter(({ own }) => own > 0);
  const sideways = ({ base, tip }: Limb): number => base[0] + 0.3 * tip[0];
  const straddling = (left: Limb, right: Limb): number =>
    sideways(left) > sideways(right)
      ? within(Math.min(sideways(left), -sideways(right)) / (sideways(left) - sideways(right)), mayTurn ? -0.7 : 0, 0)
      : 0;
  const pairs = rated.flatMap((left) =>
    rated
      .filter(({ limb }) => straddling(left.limb, limb) > 0 && !overlap(left.limb, limb))
      .map(({ limb, own }): LimbPair => {
        const apart = Math.hypot(limb.base[1] - left.limb.base[1], limb.base[2] - left.limb.base[2]);
        const across = Math.abs(limb.base[0] - left.limb.base[0]);
        const level =
          below(apart / (limb.length + left.limb.length), 0.15, 0.6) *
          within(across / (apart + across || 1), 0.1, 0.45);
        return {
          limbs: [left.limb, limb],
          score: Math.sqrt(left.own * own) * likeness(left.limb, limb) * level * straddling(left.limb, limb),
        };
      }),
  );
  return maxBy(
    pairs.filter(({ score }) => score > 0),
    meritOf,
  );
}

/**
 * What pairs are ranked by: their score, and the bulk of the smaller limb.
 * @example const best = maxBy(pairs, meritOf);
 */
export function meritOf({ limbs, score }: LimbPair): number {
  return score * Math.sqrt(Math.min(...limbs.map(({ length, radius }) => length * radius)));
}

/**
 * The point at a fraction of a limb's clear part.
 * @example const nearElbow = alongLimb(view, arm, 0.4);
 */
export function alongLimb({ balls }: ShapeView, { path, clear }: Limb, fraction: number): Vec3 {
  return alongLine(
    path.slice(clear).map((ball) => balls[ball].centre),
    fraction,
  );
}

/**
 * How far a foot lies ahead of the leg above it, in radii of the leg, from -1 to 1. All its toes count, by their surface.
 * @example const facesBack = toesAhead(view, leg) < 0;
 */
export function toesAhead({ balls, shape }: ShapeView, { path, clear, tip, radius, length }: Limb): number {
  const above = tip[1] + Math.min(2 * radius, 0.4 * length);
  const ankle = path.slice(clear).findLast((ball) => balls[ball].centre[1] > above) ?? path[clear];
  const foot = new Set([ankle]);
  for (const ball of shape.tree.order) if (foot.has(shape.tree.parents[ball])) foot.add(ball);
  const moment = sum([...foot].map((ball) => balls[ball].area * (balls[ball].centre[2] - balls[ankle].centre[2])));
  return clamp(moment / shape.areasBeyond[ankle] / radius || 0, -1, 1);
}

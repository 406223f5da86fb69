// Embeds a humanoid in a curve skeleton: which branches are its legs and arms, and how well they suit.

import { indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { degreesBetween, distance, mean, subtract } from '../../core/vector.ts';
import { pathBetween } from '../../geometry/curve-skeleton.ts';
import {
  alongLimb,
  below,
  bestPair,
  headingOf,
  type Limb,
  type LimbPair,
  limbTo,
  meritOf,
  overlap,
  within,
} from './limbs.ts';
import { ShapeView, withSkeleton } from './shape.ts';
import { FORWARD, LEFT, UP } from './sketch.ts';

/** The head's largest ball has at least this fraction of the radius of the body's. */
const LEAST_HEAD = 0.3;
/** The score of a pair of limbs that cannot be seen, as under a robe. */
const HIDDEN = 0.5;

/** The parts of a humanoid in a curve skeleton. */
export interface HumanoidFit {
  readonly view: ShapeView;
  /** From 0 to 1. */
  readonly score: number;
  /** From the floor to the top of the head. */
  readonly height: number;
  /** The balls from the head down to where the legs part. */
  readonly trunk: readonly number[];
  /** Either pair is missing where it is merged into the trunk. */
  readonly legs: LimbPair | undefined;
  readonly arms: LimbPair | undefined;
}

/** The balls from the head down to the lowest place where two branches part for opposite sides of the floor. */
function findLegs(view: ShapeView, head: number, height: number): { trunk: number[]; legs: LimbPair } | undefined {
  const { balls, shape, floor } = view;
  const lift = (tip: number): number => (balls[tip].centre[1] - balls[tip].radius - floor) / height;
  const feet = shape.tips.filter((tip) => lift(tip) < 0.35).slice(0, 10);
  const paths = feet.map((tip) => pathBetween(shape.tree, head, tip));
  const options = paths.flatMap((path, i) =>
    paths.slice(0, i).flatMap((other, j) => {
      const trunk = path.filter((ball, k) => other[k] === ball);
      const legs = bestPair(
        [feet[i], feet[j]].map((tip) => limbTo(view, trunk, tip)),
        (leg) =>
          within(leg.length / height, 0.02, 0.14, 0.8, 1.1) *
          within(-headingOf(leg)[1], 0, 0.55) *
          within(leg.radius / height, 0.004, 0.015) *
          within(leg.spread, 0.2, 0.5) *
          below(leg.flatness, 0.5, 0.9),
      );
      const [low, high] = [lift(feet[i]), lift(feet[j])].sort((a, b) => a - b);
      const standing = below(low, 0.06, 0.25) * below(high, 0.1, 0.6);
      return legs ? [{ trunk, legs: { ...legs, score: legs.score * standing } }] : [];
    }),
  );
  // An ape's arms reach the floor too, but from far higher up.
  const lowness = ({ limbs }: LimbPair): number =>
    below((Math.max(...limbs.map(({ base }) => base[1])) - floor) / height, 0.58, 0.78);
  return maxBy(options, ({ legs }) => meritOf(legs) * (0.2 + lowness(legs)));
}

function findArms(
  { view, trunk, legs, height }: Omit<HumanoidFit, 'arms' | 'score'>,
  limbs: readonly Limb[],
): LimbPair | undefined {
  const { balls, floor } = view;
  const level = (y: number): number => (y - floor) / height;
  const fork = balls[trunk[trunk.length - 1]];
  // In a broad trunk the paths to the legs part high up.
  const hips = Math.min(fork.centre[1], ...(legs?.limbs.map(({ base }) => base[1] + 0.1 * height) ?? []));
  const head = balls[trunk[0]];
  const chin = head.centre[1] - 0.8 * head.radius;
  // What leaves the topmost ball is hair or a helmet, unless the body is all head or the limb is too long for that.
  const onHead = ({ base, length }: Limb): number =>
    base[1] > chin ? within((chin - fork.centre[1]) / height, 0, 0.1) * below(length / height, 0.3, 0.45) : 0;
  const arms = bestPair(
    limbs,
    (arm) =>
      within(arm.length / (arm.base[1] - floor), 0.15, 0.42) *
      below(arm.length / height, 0.85, 1.4) *
      (1 - 0.9 * onHead(arm)) *
      within(level(arm.base[1]), 0.1, 0.28, 0.87, 0.95) *
      within((arm.base[1] - hips) / height, -0.15, 0.05) *
      within(arm.radius / height, 0.005, 0.014) *
      within(Math.abs(alongLimb(view, arm, 0.3)[0]) / balls[arm.path[0]].radius, 0.4, 1) *
      within(arm.radius / balls[arm.path[0]].radius, 0.05, 0.14) *
      within(arm.length / arm.radius, 2, 4.5) *
      below(arm.flatness, 0.35, 0.8) *
      below(arm.spread, 1.8, 4),
  );
  // An animal stands on its forelimbs.
  return (
    arms && {
      ...arms,
      score: arms.score * (1 - 0.8 * below(Math.max(...arms.limbs.map(({ tip }) => level(tip[1]))), 0.03, 0.1)),
    }
  );
}

/**
 * Searches again for the arms, with no way through the hips and legs. That finds those which are fused to the body more
 * thickly than they hang from it.
 * @example const { arms } = withArmsFromChest(fitHumanoid(view));
 */
export function withArmsFromChest(fit: HumanoidFit): HumanoidFit {
  const { view, trunk, legs } = fit;
  const { balls, shape } = view;
  const [top, bottom] = [trunk[0], trunk[trunk.length - 1]].map((ball) => balls[ball].centre[1]);
  const upper = trunk.filter((ball) => balls[ball].centre[1] >= 0.6 * bottom + 0.4 * top);
  const lower = [...trunk.slice(upper.length), ...(legs?.limbs.flatMap(({ path }) => path) ?? [])];
  const isOpen = (ball: number): boolean =>
    upper.includes(ball) ||
    lower.every((other) => distance(balls[ball].centre, balls[other].centre) > balls[other].radius);
  const again = new ShapeView(withSkeleton(shape, shape.size, trunk[0], isOpen), view.frame);
  const arms = findArms(
    { ...fit, view: again },
    again.shape.tips.map((tip) => limbTo(again, trunk, tip)),
  );
  return withArms(
    fit,
    maxBy([fit.arms, arms], (pair) => (pair ? meritOf(pair) * (pair === arms ? 0.9 : 1) : 0)),
  );
}

/** Completes a fit with its arms, unless hidden ones suit much better. */
function withArms(fit: Omit<HumanoidFit, 'arms' | 'score'>, arms: LimbPair | undefined): HumanoidFit {
  const [seen, hidden] = [scoreOf(fit, arms), scoreOf(fit, undefined)];
  const isKept = arms && arms.score > HIDDEN && seen > 0.7 * hidden;
  return { ...fit, arms: isKept ? arms : undefined, score: isKept ? Math.max(seen, hidden) : hidden };
}

/** How plainly a trunk has a neck, from 0 to 1: a narrowing high up, between a head and broad shoulders. */
function neckOf(view: ShapeView, trunk: readonly number[], height: number): number {
  const balls = trunk.map((ball) => view.balls[ball]);
  const necks = balls.map(({ centre: [, y, z], radius }, i) => {
    const head = Math.max(...balls.slice(0, i + 1).map((ball) => ball.radius));
    const throat = below(radius / head, 0.8, 0.95) * within((y - view.floor) / height, 0.5, 0.6);
    if (throat === 0) return 0;
    const [width, depth] = [LEFT, FORWARD].map((across) => view.chord([0, y - 0.08 * height, z], across).length);
    return throat * within(width / depth || 0, 0.9, 1.2) * within(width / height, 0.08, 0.14);
  });
  return Math.max(...necks);
}

function scoreOf(
  { view, trunk, legs, height }: Omit<HumanoidFit, 'arms' | 'score'>,
  arms: LimbPair | undefined,
): number {
  const { balls, shape, floor } = view;
  const chest = arms ? mean(arms.limbs.map(({ base }) => base)) : balls[trunk[0]].centre;
  const hips = legs ? mean(legs.limbs.map(({ base }) => base)) : balls[trunk[trunk.length - 1]].centre;
  const [, rise, lean] = subtract(chest, hips);
  const upright = below(degreesBetween([0, rise, lean], UP), 32, 58) * within(rise / height, 0, 0.1);
  const overhead = sum(balls.map(({ centre, area }) => (centre[1] > floor + 1.25 * height ? area : 0)));
  // What stands tall on two legs is likely to have arms. Under a robe, a head on a neck must do for both.
  const tall = within(height / view.extent[2], 1, 1.8);
  const armless = Math.max(
    (HIDDEN + 0.2 * tall) * (legs?.score ?? 0),
    0.9 * HIDDEN * tall * neckOf(view, trunk, height),
  );
  const seen = arms ? Math.max(legs?.score ?? 0, HIDDEN) * arms.score : armless;
  return (
    seen * upright * below(balls[0].radius / height, 0.36, 0.48) * below(overhead / shape.areasBeyond[0], 0.2, 0.6)
  );
}

/**
 * The humanoid that best fits a shape as it stands in one frame, whether it faces forward or back.
 * @example const { score, arms } = fitHumanoid(new ShapeView(shape, frame));
 */
export function fitHumanoid(view: ShapeView): HumanoidFit {
  const { balls, shape, floor } = view;
  const thick = indicesWhere(balls.length, (ball) => balls[ball].radius >= LEAST_HEAD * balls[0].radius);
  const endToward = (sign: number): number =>
    maxBy(thick, (i) => sign * balls[i].centre[1] + 1.3 * balls[i].radius - Math.abs(balls[i].centre[0])) as number;
  const head = endToward(1);
  const height = balls[head].centre[1] + balls[head].radius - floor;
  const found = findLegs(view, head, height);
  const legs = found && found.legs.score > 0.5 * HIDDEN ? found.legs : undefined;
  const trunk = legs && found ? found.trunk : pathBetween(shape.tree, head, endToward(-1));
  const limbs = shape.tips
    .map((tip) => limbTo(view, trunk, tip))
    .filter((limb) => !legs?.limbs.some((leg) => overlap(limb, leg)));
  const fit = { view, height, trunk, legs };
  return withArms(fit, findArms(fit, limbs));
}

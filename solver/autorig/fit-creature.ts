// Embeds the plans of animals in a curve skeleton: an axis from the nose to the tail, with pairs of limbs on it.

import type { CreatureBody } from '../../anatomy/chain-markers.ts';
import { clamp, indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { degreesBetween, direction, distance, mean, subtract, type Vec3 } from '../../core/vector.ts';
import { pathBetween } from '../../geometry/curve-skeleton.ts';
import type { Ball } from '../../geometry/medial-graph.ts';
import { lengthOfLine } from '../../geometry/polyline.ts';
import { flipped } from './body.ts';
import { divide } from './centre-lines.ts';
import {
  below,
  bestPair,
  headingOf,
  type Limb,
  type LimbPair,
  likeness,
  limbTo,
  overlap,
  toesAhead,
  within,
} from './limbs.ts';
import type { ShapeView } from './shape.ts';
import { UP } from './sketch.ts';

/** The axis ends where its balls are thinner than this fraction of the largest. */
const LEAST_AXIS = 0.22;
/** A fish is shorter than this many of its largest radius, and a snake longer. */
const STOUT = 16;

/** The parts of an animal in a curve skeleton. */
export interface CreatureFit {
  readonly body: CreatureBody;
  readonly view: ShapeView;
  /** From 0 to 1. */
  readonly score: number;
  /** The balls from the tip of the tail to the nose. */
  readonly axis: readonly number[];
  readonly pairs: { readonly [Kind in 'hindleg' | 'foreleg' | 'arm' | 'wing' | 'fin']?: LimbPair | undefined };
}

const centresOf = ({ balls }: ShapeView, path: readonly number[]): Vec3[] => path.map((ball) => balls[ball].centre);
const baseOf = ({ limbs }: LimbPair): Vec3 => mean(limbs.map(({ base }) => base));
const lengthOf = ({ limbs }: LimbPair): number => Math.min(...limbs.map(({ length }) => length));

/**
 * The limbs that are part of none of some pairs.
 * @example const wings = bestPair(apartFrom(limbs, [legs]), suitsWing);
 */
export function apartFrom(limbs: readonly Limb[], pairs: readonly (LimbPair | undefined)[]): Limb[] {
  return limbs.filter((limb) => !pairs.some((pair) => pair?.limbs.some((other) => overlap(limb, other))));
}

/** The largest radius in the first quarter of a path's length. */
function thicknessAtStart(view: ShapeView, path: readonly number[]): number {
  const centres = centresOf(view, path);
  const quarter = lengthOfLine(centres) / 4;
  const near = path.filter((_, i) => lengthOfLine(centres.slice(0, i + 1)) <= quarter);
  return Math.max(...near.map((ball) => view.balls[ball].radius));
}

/**
 * How much an animal looks as if it faces forward: a head is thicker than a tail and is carried higher, and toes point
 * ahead. Each sign is bounded, so that a bushy or a raised tail does not outvote the others.
 */
function headFirst(view: ShapeView, axis: readonly number[], { hindleg, foreleg }: CreatureFit['pairs']): number {
  const { balls, shape } = view;
  const hips = hindleg ? baseOf(hindleg) : balls[0].centre;
  /** The thickest ball of the outer part of what stands out beyond a girdle. A rump with no tail has none. */
  const thicknessBeyond = (girdle: Vec3, inward: readonly number[]): number => {
    const joint = maxBy(inward.keys(), (i) => -Math.abs(balls[inward[i]].centre[2] - girdle[2])) as number;
    const gapOf = (ball: number): number => distance(balls[ball].centre, balls[inward[joint]].centre);
    const outer = inward
      .slice(0, joint)
      .filter((ball) => gapOf(ball) > Math.max(balls[ball].radius, 0.4 * gapOf(inward[0])));
    return Math.max(shape.cell, ...outer.map((ball) => balls[ball].radius));
  };
  const [tail, head] = [
    thicknessBeyond(hips, axis),
    thicknessBeyond(foreleg ? baseOf(foreleg) : hips, axis.toReversed()),
  ];
  const legs = [hindleg, foreleg].flatMap((pair) => pair?.limbs ?? []);
  const line = divide(centresOf(view, axis), 20);
  // The top of each end counts, and not its tip, since a trunk hangs.
  const [rear, front] = [line.slice(0, 7), line.slice(-7)].map((end) => Math.max(...end.map(([, y]) => y)));
  const signs = [
    0.7 * Math.log2(head / tail),
    clamp((4 * (front - rear)) / distance(line[0], line[20]), -0.7, 0.7),
    (2 * sum(legs.map((leg) => toesAhead(view, leg)))) / legs.length,
  ];
  return 0.7 + 0.3 * within(sum(signs.map((sign) => clamp(sign || 0, -1, 1))), -1.2, 0.6);
}

/** Whether a ball lies to one side and has a twin on the other, as in a leg or an antler, and never in a tail. */
function hasTwin(view: ShapeView, ball: number): boolean {
  const { centre, radius } = view.balls[ball];
  const isAside = Math.abs(centre[0]) > 1.5 * radius + view.shape.cell;
  return isAside && !view.shape.inSheet[ball] && view.depthAt(flipped(centre)) > radius / 3;
}

/** The fraction of a path's balls that have a twin. */
const twinned = (view: ShapeView, path: readonly number[]): number =>
  path.filter((ball) => hasTwin(view, ball)).length / path.length;

/** Lengthens a trunk by the tail and the snout: the longest branches that carry on from near its ends. */
function withEnds(view: ShapeView, trunk: readonly number[], branches: readonly Limb[], hips: Vec3): number[] {
  const { balls, shape } = view;
  const limbs = branches.filter(({ path, clear }) => twinned(view, path.slice(clear)) < 0.5);
  const [rump, skull] = [trunk[0], trunk[trunk.length - 1]];
  const tail = maxBy(
    limbs.filter(({ base }) => base[2] < hips[2]),
    ({ length, base, tip }) => length - 3 * Math.abs(base[0]) - 0.5 * Math.abs(tip[0]) - tip[2],
  );
  const { centre, radius } = maxBy(
    trunk.map((ball) => balls[ball]).filter((ball) => distance(ball.centre, balls[skull].centre) < 2 * ball.radius),
    (ball) => ball.radius + ball.centre[2],
  ) as Ball;
  // A muzzle points ahead, or down if it is thicker than an open jaw. A long one that hangs is a trunk, and gets a chain of its own.
  const lead = ([, y, z]: Vec3): number => Math.max(z - centre[2], 0.5 * (z - centre[2]) + 0.85 * (centre[1] - y));
  const isMuzzle = ({ path, radius: own }: Limb): boolean =>
    own > 0.4 * radius && distance(balls[path[0]].centre, centre) < radius;
  const snouts = limbs.filter(
    (limb) =>
      distance(limb.base, centre) < 3 * radius &&
      Math.abs(limb.tip[0] - centre[0]) < radius &&
      limb.tip[2] > centre[2] + (isMuzzle(limb) ? -radius : radius) &&
      lead(limb.tip) > radius &&
      (limb.length < 3 * radius || headingOf(limb)[2] > 0.8),
  );
  const noses = [{ path: [skull], tip: balls[skull].centre, radius: balls[skull].radius }, ...snouts];
  const nose = maxBy(noses, ({ tip, radius: own }) => lead(tip) * own)?.path.at(-1) as number;
  const isTail =
    tail &&
    Math.abs(tail.base[0]) < 2 * balls[tail.path[0]].radius &&
    tail.tip[2] < balls[rump].centre[2] + balls[rump].radius;
  return pathBetween(shape.tree, isTail ? (tail.path.at(-1) as number) : rump, nose);
}

/** An axis without an elephant's trunk: a thin end that hangs from a head ahead of the forelegs. It gets its own chain. */
function withoutTrunk({ balls, shape }: ShapeView, axis: number[], shoulders: Vec3): number[] {
  const end = axis[axis.length - 1];
  const tips = shape.tips.filter((tip) => pathBetween(shape.tree, axis[0], tip).includes(end));
  const lowest = Math.min(...[end, ...tips].map((ball) => balls[ball].centre[1]));
  const head = axis.findIndex((ball, i) => {
    const { centre, radius } = balls[ball];
    const beyond = axis.slice(i).filter((other) => distance(balls[other].centre, centre) > 1.5 * radius);
    return (
      centre[2] > shoulders[2] + radius &&
      centre[1] - lowest > 2.5 * radius &&
      beyond.every((other) => balls[other].radius < 0.45 * radius)
    );
  });
  if (head < 0) return axis;
  const { centre, radius } = balls[axis[head]];
  return axis.filter((ball, i) => i <= head || distance(balls[ball].centre, centre) < 0.7 * radius);
}

/** The most branches that end near the floor and are alike, in their reach from the middle and in their thickness. */
function countLegs({ shape, balls, floor, extent }: ShapeView): number {
  const legs = shape.longBranches().flatMap(({ path }) => {
    const [outer, tip] = [path.slice(path.length >> 1), path[path.length - 1]];
    const isLeg =
      balls[tip].centre[1] - floor < 0.4 * extent[1] &&
      2 * outer.filter((ball) => shape.inSheet[ball]).length < outer.length;
    const radius = sum(outer.map((ball) => balls[ball].radius)) / outer.length;
    return isLeg ? [{ length: shape.tree.lengths[tip], radius }] : [];
  });
  return Math.max(0, ...legs.map((leg) => legs.filter((other) => likeness(leg, other) > 0.9).length));
}

/**
 * The quadruped, the bird and the biped that best fit a shape as it stands and faces in one frame. What stands on six
 * legs or more fits the generic plan.
 * @example const best = maxBy(fitWalkers(view), ({ score }) => score);
 */
export function fitWalkers(view: ShapeView): CreatureFit[] {
  const { balls, shape, floor } = view;
  const thick = indicesWhere(
    balls.length,
    (ball) => ball === 0 || (balls[ball].radius >= LEAST_AXIS * balls[0].radius && !shape.inSheet[ball]),
  );
  const [rump, skull] = [-1, 1].map(
    (ahead) =>
      maxBy(thick, (ball) => {
        const { centre, radius } = balls[ball];
        return ahead * centre[2] + 0.4 * centre[1] + radius - Math.abs(centre[0]);
      }) as number,
  );
  const trunk = pathBetween(shape.tree, rump, skull);
  const [girth, back] = [balls[0].radius, balls[0].centre[1] + balls[0].radius - floor];
  const span = lengthOfLine(centresOf(view, trunk)) + girth;
  const limbs = shape.tips.map((tip) => limbTo(view, trunk, tip));
  if (countLegs(view) >= 6) return [{ body: 'generic', view, axis: trunk, pairs: {}, score: 1 }];
  const suitsLeg = (leg: Limb): number =>
    below((leg.tip[1] - floor) / back, 0.25, 0.55) *
    // Of a sitting animal's hind leg only the foot shows, and that lies level.
    within(-Math.min(headingOf(leg)[1], direction(balls[leg.path[0]].centre, leg.tip)[1]), 0, 0.35) *
    within(leg.length / girth, 0.25, 0.8) *
    within(leg.spread, 0.25, 0.55) *
    below(leg.flatness, 0.4, 0.8);
  const first = bestPair(limbs, suitsLeg);
  const besides = (pair: LimbPair, leg: Limb): number =>
    within(Math.abs(leg.base[2] - baseOf(pair)[2]) / girth, 0.3, 1.2);
  // One foot of a pair may be lifted. Two that hang clear of the floor are hands.
  const planted = (pair: LimbPair | undefined): LimbPair | undefined =>
    pair && {
      ...pair,
      score: pair.score * below((Math.min(...pair.limbs.map(({ tip }) => tip[1])) - floor) / back, 0.15, 0.4),
    };
  const second =
    first && planted(bestPair(apartFrom(limbs, [first]), (leg) => suitsLeg(leg) * besides(first, leg), true));
  const wingsBeside = (legs: (LimbPair | undefined)[]): LimbPair | undefined =>
    bestPair(
      apartFrom(limbs, legs),
      (wing) =>
        within(wing.length / span, 0.3, 0.55) *
        within(Math.abs(wing.tip[0]) / girth, 1.5, 3) *
        (0.4 + 0.6 * within(Math.max(headingOf(wing)[1], wing.flatness - 1), -0.8, -0.5)) *
        within(distance(wing.base, balls[skull].centre) / balls[skull].radius, 2, 4) *
        (0.5 + 0.5 * within(Math.max(wing.flatness, wing.length / span - 0.5), 0.1, 0.35)),
    );
  const fitOf = (
    body: CreatureFit['body'],
    pairs: CreatureFit['pairs'],
    score: (axis: number[]) => number,
  ): CreatureFit => {
    const hips = pairs.hindleg ? baseOf(pairs.hindleg) : balls[0].centre;
    const whole = withEnds(view, trunk, apartFrom(limbs, Object.values(pairs)), hips);
    const axis = pairs.foreleg ? withoutTrunk(view, whole, baseOf(pairs.foreleg)) : whole;
    const single = below(twinned(view, axis), 0.1, 0.5);
    return { body, view, axis, pairs, score: score(axis) * headFirst(view, axis, pairs) * single };
  };
  const fits: CreatureFit[] = [];
  if (first && second) {
    const [hindleg, foreleg] = [first, second].sort((a, b) => baseOf(a)[2] - baseOf(b)[2]);
    const level = below(Math.abs(direction(baseOf(hindleg), baseOf(foreleg))[1]), 0.75, 0.97);
    const wing = wingsBeside([first, second]);
    const pairs = { hindleg, foreleg, wing: wing && wing.score > 0.6 ? wing : undefined };
    fits.push(fitOf('quadruped', pairs, () => Math.sqrt(first.score * second.score) * level));
  }
  const wing = wingsBeside([first]);
  const twoLegs = (first?.score ?? 0) * (1 - 0.9 * (second?.score ?? 0));
  const hips = first ? balls[first.limbs[0].path[0]].centre : balls[0].centre;
  const [, rise, ahead] = subtract(balls[skull].centre, hips);
  const leans = within(degreesBetween([0, rise, ahead], UP), 15, 38);
  const flies = first ? 0.6 * (1 - (second?.score ?? 0)) : 0.7;
  // Wings straight over the hips are more likely to be arms.
  const level = wing && first ? 0.6 + 0.4 * below((baseOf(wing)[1] - hips[1]) / span, 0.25, 0.5) : 1;
  if (wing)
    fits.push(fitOf('bird', { hindleg: first, wing }, () => wing.score * leans * level * Math.max(twoLegs, flies)));
  if (first) {
    const arm = bestPair(
      apartFrom(limbs, [first]),
      (limb) =>
        within(limb.length / limb.radius, 2, 4) *
        within((limb.base[2] - hips[2]) / girth, 0, 0.7) *
        within(Math.abs(limb.tip[0]) / limb.radius, 1, 2) *
        within(distance(limb.base, balls[skull].centre) / balls[skull].radius, 1.5, 3) *
        below(limb.flatness, 0.3, 0.6),
    );
    // Without a tail to balance it, a trunk that leans is a person who stoops.
    const balanced = (axis: number[]): number =>
      0.3 + 0.6 * within((hips[2] - balls[axis[0]].centre[2]) / girth, 0.8, 2);
    const winged = wing ? wing.score * within(lengthOf(wing) / lengthOf(first), 0.8, 1.2) : 0;
    // Two legs carry a belly clear of the floor, where a fish's fins do not.
    const carried = 0.5 + 0.5 * within((back - 2 * girth) / girth, 0.2, 0.9);
    const pairs = { hindleg: first, arm: arm && arm.score > 0.4 ? arm : undefined };
    fits.push(fitOf('biped', pairs, (axis) => twoLegs * leans * carried * balanced(axis) * (1 - 0.5 * winged)));
  }
  return fits;
}

/** The snake or fish that best fits a shape in one frame: its longest path, with at most fins on it. */
function fitSerpent(view: ShapeView): CreatureFit {
  const { balls, shape, frame } = view;
  const farthestFrom = (start: number): number[] =>
    maxBy(
      [0, ...shape.tips].map((tip) => pathBetween(shape.tree, start, tip)),
      (path) =>
        sum(
          path
            .slice(1)
            .map((ball, i) => distance(balls[ball].centre, balls[path[i]].centre) * Math.sqrt(balls[ball].radius)),
        ),
    ) as number[];
  const winding = farthestFrom(shape.tips[0] ?? 0);
  // A stout body cannot wind, and its longest path would stray into a fin.
  const [back, front] = [-1, 1].map(
    (ahead) =>
      maxBy(
        balls.keys(),
        (i) => ahead * balls[i].centre[2] + balls[i].radius - 0.5 * Math.abs(balls[i].centre[1] - balls[0].centre[1]),
      ) as number,
  );
  const isStout = lengthOfLine(centresOf(view, winding)) < STOUT * balls[0].radius;
  const path = isStout ? pathBetween(shape.tree, back, front) : winding;
  const axis = thicknessAtStart(view, path) > thicknessAtStart(view, path.toReversed()) ? path.toReversed() : path;
  const length = lengthOfLine(centresOf(view, axis));
  const limbs = shape.tips.map((tip) => limbTo(view, axis, tip)).filter(({ path: own }) => own.length > 1);
  const fin = bestPair(
    limbs,
    (limb) =>
      within(limb.length / balls[0].radius, 0.4, 0.9) * within(Math.abs(limb.tip[0]) / balls[0].radius, 0.8, 1.4),
  );
  const longest = Math.max(0, ...limbs.map((limb) => limb.length * (1 - 0.5 * limb.flatness)));
  const [, rise, ahead] = direction(balls[axis[0]].centre, balls[axis[axis.length - 1]].centre);
  // A body with no fins shows no back, so it lies as glTF has it.
  const lies = frame.up[1] > 0.5 ? 1 : fin ? 0.9 + 0.1 * within(-headingOf(fin.limbs[0])[1], -0.2, 0.2) : 0.5;
  const score =
    0.8 *
    within(length / balls[0].radius, 3, 7) *
    below(longest / length, 0.2, 0.4) *
    below(Math.abs(rise), 0.6, 0.8) *
    (0.4 + 0.6 * below(view.extent[1] / Math.max(view.extent[0], view.extent[2]), 0.7, 1.1)) *
    (0.7 + 0.3 * ahead) *
    (0.5 + 0.5 * below(twinned(view, axis), 0.1, 0.4)) *
    lies;
  return { body: 'serpent', view, axis, score, pairs: { fin: fin && fin.score > 0.4 ? fin : undefined } };
}

/**
 * The animals that fit a shape as it stands and faces in one frame.
 * @example const best = maxBy(fitCreatures(view), ({ score }) => score);
 */
export function fitCreatures(view: ShapeView): CreatureFit[] {
  const [walkers, serpent] = [fitWalkers(view), fitSerpent(view)];
  // A rat or a lizard is as long and thin as a snake, and only its legs tell it from one.
  const legs = walkers.find(({ body }) => body === 'quadruped')?.score ?? 0;
  return [...walkers, { ...serpent, score: serpent.score * (1 - 0.5 * within(legs, 0.3, 0.8)) }];
}

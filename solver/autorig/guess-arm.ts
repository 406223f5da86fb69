// Finds the joints of an arm along its centre line.

import { clamp, maxBy, quantile, range, smoothstep, sum } from '../../core/numbers.ts';
import {
  addScaled,
  degreesBetween,
  direction,
  distance,
  distanceToSegment,
  lerp,
  scale,
  type Vec3,
} from '../../core/vector.ts';
import { alongLine, lengthOfLine } from '../../geometry/polyline.ts';
import { flipped } from './body.ts';
import { centreLine, crossSection, divide, jointsAlong, partOf, pointAtHeight } from './centre-lines.ts';
import type { Limb } from './limbs.ts';
import type { ShapeView } from './shape.ts';
import { LEFT, UP } from './sketch.ts';

/** The joints of an arm and the radius of its upper part, in body space. */
export interface Arm {
  readonly shoulder: Vec3;
  readonly elbow: Vec3;
  readonly wrist: Vec3;
  readonly radius: number;
}

/** The trunk that arms hang from: its axis from the head down, the top of its shoulders and the whole body's height. */
export interface Trunk {
  readonly view: ShapeView;
  readonly axis: readonly Vec3[];
  readonly collar: Vec3;
  readonly height: number;
}

/** Shoulders that are no mirror images to this fraction of the height have not both been found. */
const UNLIKE_SHOULDERS = 0.04;
/** Of two arms whose lengths differ by this factor, one holds something, or has its hand sunk into the body. */
const UNLIKE_ARMS = 1.12;
/** An arm is seldom longer than this fraction of its shoulder's height. */
const LONG_ARM = 0.55;
/** The usual length of an arm: this fraction of its shoulder's height, and no more than this many of its radii. */
const USUAL_ARM = { height: 0.49, radii: 18 };
/** A line that is this many times an arm's usual length, and turns by this many degrees at the hand, has a prop on it. */
const HOLDING = { length: 1.6, degrees: 30 };
/** A hand is seldom shorter than this many radii of the upper arm, so it takes up more of a stout arm. */
const SHORT_HAND = 3;
/** The usual length from a shoulder to its wrist, as a fraction of the shoulder's height. */
const WRIST_REACH = 0.37;

/**
 * The usual length of an arm to its fingertips. Under a large head it is longer than the shoulder's height suggests.
 * @example usualArmLength(1.45, 1.8); // about 0.75
 */
export function usualArmLength(shoulderHeight: number, height: number): number {
  return 0.36 * shoulderHeight + 0.135 * height;
}

/** How far the trunk extends to one side of a point on its axis: to the surface, or to the valley before an arm. */
function halfWidthAt(view: ShapeView, point: Vec3, side: number): number {
  const { cell } = view.shape;
  let [least, valley] = [Infinity, 0];
  for (let far = 0; ; far += cell / 2) {
    const depth = view.depthAt(addScaled(point, LEFT, side * far));
    if (depth === 0) return far - cell / 2;
    if (depth > least + 0.7 * cell && least < 0.7 * view.depthAt(point)) return valley + least / 2;
    if (depth < least) [least, valley] = [depth, far];
  }
}

/** Extends the upper arm's axis until it is over the side of the trunk, or just under the top of the shoulder. */
function findShoulder({ view, axis, collar }: Trunk, start: Vec3, inward: Vec3, radius: number, side: number): Vec3 {
  const hasRoom = (point: Vec3): boolean =>
    view.reach(point, inward, 2 * radius) > 1.1 * radius && (inward[1] < 0.5 || view.reach(point, UP) > 1.3 * radius);
  const beside = (limit: number): Vec3 => {
    let [last, next] = [start, start];
    // The search goes on across the hollow inside a sleeve.
    for (
      ;
      side * next[0] > limit && distance(last, next) < 2 * radius;
      next = addScaled(next, inward, view.shape.cell / 2)
    )
      if (hasRoom(next) && (next[1] < collar[1] || distance(last, next) < view.shape.cell)) last = next;
    return last;
  };
  const level = beside(view.depthAt(pointAtHeight(axis, start[1])) * 1.5)[1];
  const widths = [2, 2.5, 3, 3.5, 4].map((radii) =>
    halfWidthAt(view, pointAtHeight(axis, level - radii * radius), side),
  );
  // The joint is just outside the ribs of a slim trunk, and well inside a stout one.
  const width = Math.min(1.15 * quantile(widths, 0.3), 0.245 * (level - view.floor));
  return beside(inward[1] > 0.85 ? 0.7 * Math.min(width, side * start[0]) : width);
}

/** Follows the outline up from a hanging arm to where it turns in, and gives the point just inside that corner. */
function cornerAbove({ view, collar }: Trunk, start: Vec3, radius: number, side: number): Vec3 {
  const outward = scale(LEFT, side);
  let point = start;
  while (view.reach(point, UP) > 1.5 * radius && point[1] < collar[1] - radius) {
    const above = addScaled(point, UP, view.shape.cell);
    const next = addScaled(above, outward, view.reach(above, outward) - 1.2 * radius);
    if (side * (start[0] - next[0]) > radius) break;
    point = next;
  }
  return point;
}

/** A line that is too long for an arm and turns sharply where a hand would be goes on into a prop. Ends it as a hand. */
function withoutProp({ view, height }: Trunk, line: Vec3[]): Vec3[] {
  const usual = usualArmLength(line[0][1] - view.floor, height) / lengthOfLine(line);
  if (usual > 1 / HOLDING.length) return line;
  const at = (t: number): Vec3 => alongLine(line, t * usual);
  const turnAt = (t: number): number => degreesBetween(direction(at(t - 0.2), at(t)), direction(at(t), at(t + 0.3)));
  const grip = maxBy(
    range(21).map((step) => 0.7 + 0.02 * step),
    (t) => turnAt(t) * (1 - 4 * (t - 0.9) ** 2),
  ) as number;
  if (turnAt(grip) < HOLDING.degrees) return line;
  const arm = partOf(line, 0, (grip - 0.05) * usual);
  return divide([...arm, lerp(at(grip - 0.25), at(grip - 0.05), 1 + grip)], line.length);
}

/** The shoulder, and the centre line from the upper arm to the fingertip. */
function traceArm(trunk: Trunk, limb: Limb, side: number): { shoulder: Vec3; line: Vec3[]; radius: number } {
  const { view } = trunk;
  const whole = centreLine(view, limb.path);
  const outer = withoutProp(trunk, partOf(whole, Math.max(0, 1 - limb.length / lengthOfLine(whole)), 1));
  const length = lengthOfLine(outer);
  const radius = Math.max(
    view.shape.cell,
    quantile(
      partOf(outer, 0.15, 0.5).map((point) => view.depthAt(point)),
      0.5,
    ),
  );
  const narrowed = outer.findIndex((point, i) => view.depthAt(point) < 1.25 * radius || i > 0.3 * outer.length);
  const free = partOf(outer, narrowed / outer.length, 1);
  // The straightest stretch near the root is the upper arm, between the curve of the shoulder and the elbow.
  const crookedness = (t: number): number =>
    distanceToSegment(alongLine(free, t + 0.12), alongLine(free, t), alongLine(free, t + 0.24));
  const from = maxBy([0.04, 0.08, 0.12, 0.16], (t) => -crookedness(t) - 5 * radius * (t - 0.1) ** 2) as number;
  const [near, start, far] = [0.02, 0.16, 0.22].map((t) => alongLine(free, from + t));
  const inward = direction(far, near);
  const found = findShoulder(trunk, start, inward, radius, side);
  // An upper arm that is merged with the ribs has no axis of its own, and the forearm's leads into the chest.
  const corner =
    view.reach(found, UP) > 4 * radius ? cornerAbove(trunk, inward[1] > 0.7 ? near : found, radius, side) : found;
  // The top of a shoulder plate may stand free of the trunk, above the joint.
  const isJoined = view.reach(corner, scale(LEFT, -side)) > 0.7 * side * corner[0];
  const isBetter = isJoined && corner[1] > found[1] + 2 * radius && distance(corner, near) < length * 1.3;
  const shoulder = isBetter ? corner : found;
  return { shoulder, line: partOf(free, from + 0.18, 1), radius };
}

/** The wrist, as a fraction of the arc length from the shoulder to the fingertip. */
function findWrist(view: ShapeView, line: readonly Vec3[], radius: number): number {
  const length = lengthOfLine(line);
  const byGirth = clamp(1 - (SHORT_HAND * radius) / length, 0.6, 0.72);
  const byHeight = Math.min((WRIST_REACH * (line[0][1] - view.floor)) / length, byGirth + 0.08);
  // A large hand makes an arm long for the height of its shoulder. One that nearly reaches the floor is an ape's.
  const usual = Math.round(Math.max(60, 100 * byGirth + 50 * (byHeight - byGirth) * smoothstep(0.38, 0.48, byHeight)));
  const radii = range(101).map((i) =>
    i < usual - 14 ? 0 : crossSection(view, line[i], direction(line[i - 5], line[Math.min(100, i + 5)]), radius).radius,
  );
  const girthAt = (i: number): number => sum(radii.slice(i - 1, i + 2)) + 1e-9;
  // A wrist is narrower than the hand beyond it, and not far from where wrists usually are.
  const narrowing = (i: number): number =>
    girthAt(i) / Math.max(...range(6).map((step) => girthAt(Math.min(99, i + 4 + 2 * step))));
  const narrowest = maxBy(
    range(24).map((step) => usual - 13 + step),
    (i) => -narrowing(i) * (1 + 14 * ((i - usual) / 100) ** 2),
  ) as number;
  // The joint itself is where the hand starts to widen.
  return (narrowest + (range(2).find((step) => girthAt(narrowest + step + 1) > 1.08 * girthAt(narrowest)) ?? 2)) / 100;
}

/** The length that an arm should have, if it ends early and the solid goes on: its hand is then sunk into the body. */
function sunkLength(view: ShapeView, line: readonly Vec3[], radius: number): number | undefined {
  const usual = Math.min(USUAL_ARM.height * (line[0][1] - view.floor), USUAL_ARM.radii * radius);
  const seen = lengthOfLine(line);
  const reach = 0.9 * seen + view.reach(line[90], direction(line[70], line[90]));
  return usual > UNLIKE_ARMS * seen && reach > (seen + usual) / 2 ? usual : undefined;
}

/**
 * The left and the right arm. Their bones are equally long, so one shows where the other's hand ends, in a prop or a thigh.
 * @example const [left, right] = guessArms({ view, axis, collar, height }, fit.arms.limbs);
 */
export function guessArms(trunk: Trunk, limbs: readonly Limb[]): Arm[] {
  const traces = limbs.map((limb, i) => traceArm(trunk, limb, i === 0 ? 1 : -1));
  const [left, right] = traces.map(({ shoulder }) => shoulder);
  // The search stops early where it fails, so the higher shoulder stands for both.
  const higher = left[1] > right[1] ? [left, flipped(left)] : [flipped(right), right];
  const shoulders = distance(left, flipped(right)) > UNLIKE_SHOULDERS * trunk.height ? higher : [left, right];
  const wholes = traces.map(({ line }, i) => divide([shoulders[i], ...line], 100));
  const [shorter, longer] = wholes.map(lengthOfLine).sort((a, b) => a - b);
  const [leftSunk, rightSunk] = wholes.map((line, i) => sunkLength(trunk.view, line, traces[i].radius));
  const seen = longer < LONG_ARM * (shoulders[0][1] - trunk.view.floor) ? longer : shorter;
  const length = leftSunk && rightSunk ? Math.min(leftSunk, rightSunk) : seen;
  const lines = wholes.map((line) => {
    if (Math.max(length, longer) < UNLIKE_ARMS * shorter) return line;
    const extended = [...line, addScaled(line[100], direction(line[80], line[100]), length)];
    return divide(partOf(divide(extended, 200), 0, length / lengthOfLine(extended)), 100);
  });
  const wrist = sum(lines.map((line, i) => findWrist(trunk.view, line, traces[i].radius))) / lines.length;
  return lines.map((line, i) => {
    const [shoulder, elbow, hand] = jointsAlong(partOf(line, 0, wrist), [0.52]);
    return { shoulder, elbow, wrist: hand, radius: traces[i].radius };
  });
}

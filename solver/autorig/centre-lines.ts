// From a path of balls to a smooth centre line, and from that to joints.

import { maxBy, range, sum } from '../../core/numbers.ts';
import { rotate, rotationAbout } from '../../core/transform.ts';
import {
  addScaled,
  direction,
  distance,
  distanceToSegment,
  lerp,
  mean,
  perpendicularTo,
  type Vec3,
} from '../../core/vector.ts';
import { alongLine, lengthOfLine, smoothLine } from '../../geometry/polyline.ts';
import type { ShapeView } from './shape.ts';
import { UP } from './sketch.ts';

const RAYS = 12;
/** A ray that runs this many times as far as the solid is deep has entered another part. */
const OPEN_RAY = 2.6;

/** `count` + 1 points at even steps between two fractions of a polyline's length, in one pass along it. */
function resample(line: readonly Vec3[], from: number, to: number, count: number): Vec3[] {
  const length = lengthOfLine(line);
  let [next, passed] = [1, 0];
  return range(count + 1).map((step) => {
    const wanted = length * (from + ((to - from) * step) / count);
    for (; next < line.length; next++) {
      const edge = distance(line[next - 1], line[next]);
      if (wanted - passed < edge) return lerp(line[next - 1], line[next], (wanted - passed) / edge);
      passed += edge;
    }
    return line[line.length - 1];
  });
}

/**
 * `count` + 1 points at even steps along a polyline.
 * @example const joints = divide(tailLine, 5);
 */
export function divide(line: readonly Vec3[], count: number): Vec3[] {
  return resample(line, 0, 1, count);
}

/**
 * The part of a polyline between two fractions of its length, in as many points.
 * @example const upperHalf = partOf(leg, 0, 0.5);
 */
export function partOf(line: readonly Vec3[], from: number, to: number): Vec3[] {
  return resample(line, from, to, Math.max(2, Math.ceil((to - from) * line.length)));
}

/**
 * The centre and mean radius of the cross-section at a point. Where it is fused to another part, it is taken to be round.
 * @example const { radius } = crossSection(view, wrist, direction(elbow, wrist));
 */
export function crossSection(
  view: ShapeView,
  point: Vec3,
  along: Vec3,
  usualRadius: number = view.depthAt(point),
): { centre: Vec3; radius: number } {
  const [first, depth] = [perpendicularTo(along), view.depthAt(point)];
  const limit = OPEN_RAY * (usualRadius + view.shape.cell);
  const rays = range(RAYS).map((ray) => rotate(rotationAbout(along, (360 * ray) / RAYS), first));
  const reaches = rays.map((ray) => view.reach(point, ray, limit)).map((far) => (far < limit ? far : depth));
  return { centre: mean(rays.map((ray, i) => addScaled(point, ray, 1.5 * reaches[i]))), radius: sum(reaches) / RAYS };
}

/**
 * The direction of a polyline at one of its points.
 * @example const along = tangentAt(line, 5);
 */
export function tangentAt(line: readonly Vec3[], index: number): Vec3 {
  return direction(line[Math.max(0, index - 2)], line[Math.min(line.length - 1, index + 2)], UP);
}

/**
 * A smooth line through some balls, in steps of about a cell.
 * @example const line = lineThrough(view, limb.path);
 */
export function lineThrough({ balls, shape }: ShapeView, path: readonly number[]): Vec3[] {
  const centres = path.map((ball) => balls[ball].centre);
  return smoothLine(divide(centres, Math.max(2, Math.round(lengthOfLine(centres) / shape.cell))), 3);
}

/**
 * The same, moved to the middle of each cross-section.
 * @example const arm = centreLine(view, limb.path);
 */
export function centreLine(view: ShapeView, path: readonly number[]): Vec3[] {
  const line = lineThrough(view, path);
  const centred = line.map((point, i) =>
    i === 0 || i === line.length - 1 ? point : crossSection(view, point, tangentAt(line, i)).centre,
  );
  return divide(smoothLine(centred, 3), line.length - 1);
}

/**
 * The joints of a limb, its ends included. Each lies at its usual fraction of the length, or at a clear bend near that.
 * @example const [shoulder, elbow, wrist] = jointsAlong(arm, [0.52]);
 */
export function jointsAlong(line: readonly Vec3[], usual: readonly number[]): Vec3[] {
  const length = lengthOfLine(line);
  const fractions = [0, ...usual, 1];
  usual.forEach((own, i) => {
    const [before, after] = [fractions[i], fractions[i + 2]];
    const [start, end, span] = [alongLine(line, before), alongLine(line, after), after - before];
    fractions[i + 1] = maxBy(
      range(21).map((step) => own + (span * (step - 10)) / 100),
      (t) => distanceToSegment(alongLine(line, t), start, end) / (span * length) - 4 * ((t - own) / span) ** 2,
    ) as number;
  });
  return fractions.map((t) => alongLine(line, t));
}

/**
 * The point of a trunk's axis at a height, moved sideways to `x`.
 * @example const betweenShoulders = pointAtHeight(axis, shoulder[1]);
 */
export function pointAtHeight(axis: readonly Vec3[], y: number, x: number = 0): Vec3 {
  const [, , z] = maxBy(axis, (point) => -Math.abs(point[1] - y)) as Vec3;
  return [x, y, z];
}

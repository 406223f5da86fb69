// Finds the joints of an arm in the thickness map of one half of a body.
import { indicesWhere, maxBy, quantile, range, sum } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import { addScaled, direction, distance, distanceToSegment, lerp } from '../../core/vector.ts';
import { gridDistances } from '../../geometry/grid-paths.ts';
import { alongLine, lengthOfLine, smoothLine } from '../../geometry/polyline.ts';
import type { Relief } from './relief.ts';

/** The joints of an arm and the radius of its upper part, in the pixels of a `Relief`. */
export interface Arm {
  readonly shoulder: Vec3;
  readonly elbow: Vec3;
  readonly wrist: Vec3;
  readonly radius: number;
}

/** Below the neck and above the hips in a body of any build, as a fraction of the height. */
const TRUNK = { low: 0.3, high: 0.75 };

/** Of the pixels near the silhouette's outermost point, the geodesically farthest from the chest. */
function findFingertip(relief: Relief, chest: number): number {
  const fromChest = gridDistances(relief.filled, relief.strides, [chest]);
  const reached = indicesWhere(
    fromChest.length,
    (pixel) => fromChest[pixel] < Infinity && relief.pointAt(pixel)[1] > 0.2 * relief.height,
  );
  const widest = maxBy(reached, (pixel) => pixel % relief.width) ?? chest;
  const fromWidest = gridDistances(relief.filled, relief.strides, [widest]);
  return (
    maxBy(
      reached.filter((pixel) => fromWidest[pixel] < 0.4 * (widest % relief.width)),
      (pixel) => fromChest[pixel],
    ) ?? widest
  );
}

/** The corner of the empty space between the arm and the trunk. */
function findArmpit(relief: Relief, path: readonly number[]): Vec3 | undefined {
  const under = new Uint8Array(relief.filled.length);
  for (const [x, top] of path.map((pixel) => relief.pointAt(pixel)))
    for (let y = 0; y < top; y++) under[relief.at(x, y)] = 1 - relief.filled[relief.at(x, y)];
  const [x, top] = relief.pointAt(path[Math.floor(0.35 * path.length)]);
  const seed = range(top)
    .map((y) => relief.at(x, top - y))
    .find((pixel) => under[pixel]);
  const distances = gridDistances(under, relief.strides, seed === undefined ? [] : [seed]);
  return maxBy(
    indicesWhere(under.length, (pixel) => distances[pixel] < Infinity).map((pixel) => relief.pointAt(pixel)),
    ([across, high]) => high - across,
  );
}

/** The medial axis of the arm, from its tip to where it passes the armpit. */
function freePart(relief: Relief, path: readonly number[], armpit: Vec3): number[] {
  const beside = path.filter((pixel) => relief.pointAt(pixel)[0] >= armpit[0] && relief.pointAt(pixel)[1] >= armpit[1]);
  const last = maxBy(
    beside,
    (pixel) => -Math.hypot(relief.pointAt(pixel)[0] - armpit[0], relief.pointAt(pixel)[1] - armpit[1]),
  );
  return path.slice(0, path.indexOf(last ?? path[0]) + 1).filter((pixel) => relief.thickness[pixel] > 0);
}

/** Extends the arm's axis from `near` into the trunk. */
function findShoulder(relief: Relief, near: Vec3, inward: Vec3, armpit: Vec3, radius: number): Vec3 {
  const { inset } = relief;
  // A horizontal arm extends a little into the trunk. A hanging one meets the trunk early, and continues to near its
  // top.
  const isShort = ([x, y]: Vec3): boolean =>
    x > armpit[0] - 0.4 * radius * inward[0] ** 4 ||
    (inward[1] > 0.6 && x > 0.6 * armpit[0] && inset[relief.at(x + 0.5 * radius, y + 1.3 * radius)] > 0);
  let shoulder = near;
  for (
    let next = near;
    isShort(next) && inset[relief.at(next[0], next[1])] > 0.6 * radius;
    next = addScaled(next, inward, 0.5)
  )
    shoulder = next;
  return [shoulder[0], shoulder[1], lerp(near, relief.inside(shoulder[0], shoulder[1]), 0.5)[2]];
}

/** The wrist, as a fraction of the arc length from the shoulder to the fingertip. */
function findWrist(relief: Relief, whole: readonly Vec3[], radius: number): number {
  const { inset, thickness } = relief;
  const girthAt = (t: number): number =>
    sum(
      [-0.015, 0, 0.015]
        .map((shift) => alongLine(whole, t + shift))
        .map(([x, y]) => 2 * inset[relief.at(x, y)] + (thickness[relief.at(x, y)] || 2 * radius)),
    );
  // A wrist is narrower than the hand beyond it, and not far from where wrists usually are.
  const narrowing = (t: number): number =>
    girthAt(t) / Math.max(...range(6).map((step) => girthAt(t + 0.04 + 0.02 * step)));
  const narrowest = maxBy(
    range(28).map((step) => 0.55 + step / 100),
    (t) => -narrowing(t) * (1 + 6 * (t - 0.7) ** 2),
  ) as number;
  // The joint itself is where the hand starts to widen.
  return (
    narrowest +
    0.005 * (range(5).find((step) => girthAt(narrowest + 0.005 * (step + 1)) > 1.08 * girthAt(narrowest)) ?? 4)
  );
}

/**
 * Finds an arm along the medial axis of the silhouette. Nothing, if no round limb stands clear of the trunk.
 * @example const arm = guessArm(new Relief(voxels, 1));
 */
export function guessArm(relief: Relief): Arm | undefined {
  const { height, inset, thickness } = relief;
  const trunk = range(height)
    .filter((y) => y > TRUNK.low * height && y < TRUNK.high * height)
    .map((y) => relief.at(0, y));
  const belly = maxBy(trunk, (pixel) => inset[pixel]) as number;
  if (!(inset[belly] > 0)) return undefined;
  const path = relief.medialPath(findFingertip(relief, belly), belly);
  const armpit = findArmpit(relief, path);
  const free = armpit ? freePart(relief, path, armpit) : [];
  if (!armpit || free.length < 0.12 * height) return undefined;
  const upper = free.slice(Math.floor(0.5 * free.length), Math.ceil(0.85 * free.length));
  const radius = quantile(
    upper.map((pixel) => inset[pixel]),
    0.5,
  );
  const depth =
    quantile(
      upper.map((pixel) => thickness[pixel]),
      0.5,
    ) / 2;
  // A wing or a fin is flat.
  if (Math.max(radius / depth, depth / radius) > 2.2 || free.length < 3.5 * radius) return undefined;

  const line = smoothLine(
    free.map((pixel) => relief.pointAt(pixel)),
    4,
  ).reverse();
  const near = alongLine(line, 0.15);
  const shoulder = findShoulder(relief, near, direction(alongLine(line, 0.6), near), armpit, radius);
  const whole = [shoulder, ...line.filter((point) => distance(point, shoulder) > distance(near, shoulder))];
  const wrist = findWrist(relief, whole, radius);
  const [hand, length] = [alongLine(whole, wrist), wrist * lengthOfLine(whole)];
  // An elbow is halfway, unless the arm is clearly bent somewhere near there.
  const elbow = maxBy(
    range(21).map((step) => 0.42 + step / 100),
    (t) => distanceToSegment(alongLine(whole, t * wrist), shoulder, hand) / length - 4 * (t - 0.52) ** 2,
  ) as number;
  return { shoulder, elbow: alongLine(whole, elbow * wrist), wrist: alongLine(whole, wrist), radius };
}

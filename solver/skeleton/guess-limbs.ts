// Where the joints of an arm and a leg are, in the relief of one half of a body.
import { gridDistances } from '../../geometry/grid-paths.ts';
import { best, clamp, indicesWhere, quantile, range, smoothstep, sum } from '../../geometry/numbers.ts';
import { alongLine, lengthOfLine, smoothLine } from '../../geometry/polyline.ts';
import { addScaled, direction, distance, distanceToSegment, mix, type Vec3 } from '../../geometry/vector.ts';
import type { Relief } from './relief.ts';

export interface Arm {
  readonly shoulder: Vec3;
  readonly elbow: Vec3;
  readonly wrist: Vec3;
  readonly radius: number;
}

export interface Leg {
  readonly hip: Vec3;
  readonly knee: Vec3;
  readonly ankle: Vec3;
  /** How far the sole lies in front of the ankle. */
  readonly footAhead: number;
  /** Whether the legs could be told apart, which a long skirt prevents. */
  readonly seen: boolean;
}

/** Below the neck and above the hips in a body of any build, as a share of the height. */
const TRUNK = { low: 0.3, high: 0.75 };

/** The end of the outline that is nearest to its widest point. */
function findFingertip(relief: Relief, chest: number): number {
  const fromChest = gridDistances(relief.filled, relief.strides, [chest]);
  const reached = indicesWhere(
    fromChest.length,
    (pixel) => fromChest[pixel] < Infinity && relief.pointAt(pixel)[1] > 0.2 * relief.height,
  );
  const widest = best(reached, (pixel) => pixel % relief.width) ?? chest;
  const fromWidest = gridDistances(relief.filled, relief.strides, [widest]);
  return (
    best(
      reached.filter((pixel) => fromWidest[pixel] < 0.4 * (widest % relief.width)),
      (pixel) => fromChest[pixel],
    ) ?? widest
  );
}

/** The corner of the empty space between the arm and the trunk. */
function findArmpit(relief: Relief, way: readonly number[]): Vec3 | undefined {
  const under = new Uint8Array(relief.filled.length);
  for (const [x, top] of way.map((pixel) => relief.pointAt(pixel)))
    for (let y = 0; y < top; y++) under[relief.at(x, y)] = 1 - relief.filled[relief.at(x, y)];
  const [x, top] = relief.pointAt(way[Math.floor(0.35 * way.length)]);
  const seed = range(top)
    .map((y) => relief.at(x, top - y))
    .find((pixel) => under[pixel]);
  const distances = gridDistances(under, relief.strides, seed === undefined ? [] : [seed]);
  return best(
    indicesWhere(under.length, (pixel) => distances[pixel] < Infinity).map((pixel) => relief.pointAt(pixel)),
    ([across, high]) => high - across,
  );
}

export function guessArm(relief: Relief): Arm | undefined {
  const { height, inset, thickness } = relief;
  const trunk = range(height)
    .filter((y) => y > TRUNK.low * height && y < TRUNK.high * height)
    .map((y) => relief.at(0, y));
  const belly = best(trunk, (pixel) => inset[pixel]) as number;
  if (!(inset[belly] > 0)) return undefined;
  const tip = findFingertip(relief, belly);
  const way = relief.middleWay(tip, belly);
  const armpit = findArmpit(relief, way);
  if (!armpit) return undefined;
  // The arm is free of the trunk up to where its middle passes the armpit.
  const gapAt = (pixel: number): number =>
    Math.hypot(relief.pointAt(pixel)[0] - armpit[0], relief.pointAt(pixel)[1] - armpit[1]);
  const outer = way.filter((pixel) => pixel % relief.width >= armpit[0]);
  const free = way
    .slice(
      0,
      way.indexOf(
        best(
          outer.filter((pixel) => relief.pointAt(pixel)[1] >= armpit[1]),
          (pixel) => -gapAt(pixel),
        ) ?? tip,
      ) + 1,
    )
    .filter((pixel) => thickness[pixel] > 0);
  if (free.length < 0.12 * height) return undefined;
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
  const [near, far] = [alongLine(line, 0.15), alongLine(line, 0.6)];
  const inward = direction(far, near);
  // A level arm goes a little way into the trunk. One that hangs touches the trunk early, and goes on up to near its top.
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
  shoulder = [shoulder[0], shoulder[1], mix(near, relief.inside(shoulder[0], shoulder[1]), 0.5)[2]];
  const whole = [shoulder, ...line.filter((point) => distance(point, shoulder) > distance(near, shoulder))];
  const girthAt = (share: number): number =>
    sum(
      [-0.015, 0, 0.015]
        .map((shift) => alongLine(whole, share + shift))
        .map(([x, y]) => 2 * inset[relief.at(x, y)] + (thickness[relief.at(x, y)] || 2 * radius)),
    );
  // A wrist is narrower than the hand beyond it, and not far from where wrists usually are.
  const narrowing = (share: number): number =>
    girthAt(share) / Math.max(...range(6).map((step) => girthAt(share + 0.04 + 0.02 * step)));
  const narrowest = best(
    range(28).map((step) => 0.55 + step / 100),
    (share) => -narrowing(share) * (1 + 6 * (share - 0.7) ** 2),
  ) as number;
  // The joint itself is where the hand starts to widen.
  const wrist =
    narrowest +
    0.005 * (range(5).find((step) => girthAt(narrowest + 0.005 * (step + 1)) > 1.08 * girthAt(narrowest)) ?? 4);
  const [hand, length] = [alongLine(whole, wrist), wrist * lengthOfLine(whole)];
  // An elbow is halfway, unless the arm is clearly bent somewhere near there.
  const elbow = best(
    range(21).map((step) => 0.42 + step / 100),
    (share) => distanceToSegment(alongLine(whole, share * wrist), shoulder, hand) / length - 4 * (share - 0.52) ** 2,
  ) as number;
  return { shoulder, elbow: alongLine(whole, elbow * wrist), wrist: alongLine(whole, wrist), radius };
}

/** The middle of the leg in a row, and how thick it is. `reach` keeps a hand that hangs beside it out. */
function legAt(relief: Relief, y: number, reach: number): { centre: Vec3; thickness: number } {
  const row = relief.row(y).subarray(0, reach);
  const thickness = Math.max(...row);
  const peak = row.indexOf(thickness);
  let [from, to] = [peak, peak];
  while (row[from - 1] > 0.4 * thickness) from--;
  while (row[to + 1] > 0.4 * thickness) to++;
  const columns = range(to + 1 - from).map((step) => from + step);
  const mean = (of: (x: number) => number): number =>
    sum(columns.map((x) => row[x] * of(x))) / (sum(columns.map((x) => row[x])) || 1);
  return { centre: [mean((x) => x), y, mean((x) => relief.middle[relief.at(x, y)])], thickness };
}

export function guessLeg(relief: Relief, { shoulder }: Arm): Leg | undefined {
  const reach = Math.ceil(Math.max(1.5 * shoulder[0], 0.22 * shoulder[1]));
  // Thighs that touch still leave a groove, where the body is much thinner on the centre line than beside it.
  const parted = (y: number): boolean => relief.row(y)[0] <= 0.5 * Math.max(...relief.row(y).subarray(0, reach));
  const staysParted = (top: number): boolean =>
    parted(top) && parted(top - 1) && range(top).filter(parted).length > 0.75 * top;
  const found = range(Math.floor(0.72 * shoulder[1])).findLast(staysParted) ?? 0;
  const seen = found > 0.15 * shoulder[1];
  // A slender figure has long legs, however far down a tunic or touching thighs hide them.
  const slender = smoothstep(0.2, 0.15, relief.halfWidth(0.72 * shoulder[1]) / shoulder[1]);
  const crotch = seen ? Math.max(found, Math.round(0.54 * slender * shoulder[1])) : 0.57 * shoulder[1];
  const isHidden = crotch > found + 0.08 * shoulder[1];
  const rows = range(Math.ceil(crotch)).map((y) => legAt(relief, y, reach + (seen ? crotch - y : 0)));
  if (rows.filter(({ thickness }) => thickness < 0.025 * relief.height).length > 0.25 * crotch) return undefined;

  // The hips are about where the underside of the trunk has rounded out.
  const pelvisRows = range(Math.ceil(0.35 * (shoulder[1] - crotch))).map((step) => relief.row(crotch + step)[0]);
  const roundsOut = pelvisRows.findIndex((thickness) => thickness >= 0.88 * Math.max(...pelvisRows));
  const hipHeight =
    crotch + 0.07 * (shoulder[1] - crotch) + (!isHidden ? 0.5 * roundsOut : 0.07 * (shoulder[1] - crotch));
  const low = rows.slice(0, Math.ceil(0.5 * hipHeight));
  const sole = best(low.slice(0, Math.ceil(0.12 * hipHeight)), ({ thickness }) => thickness) ?? rows[0];
  const slimmest = Math.min(...low.slice(low.indexOf(sole)).map(({ thickness }) => thickness));
  const footTop = low.findIndex(
    ({ thickness }, y) => y >= low.indexOf(sole) && thickness <= slimmest + 0.25 * (sole.thickness - slimmest),
  );
  const centreAt = (y: number): Vec3 => {
    const [x, , z] = rows[Math.min(rows.length - 1, Math.round(y))].centre;
    return [y > found && isHidden ? 0.5 * shoulder[0] : x, y, z];
  };
  const between = (from: number, to: number): Vec3[] =>
    range(Math.ceil((to - from) * hipHeight)).map((step) => centreAt(from * hipHeight + step));
  const aboveFoot = seen ? clamp(footTop, 0.09 * hipHeight, 0.35 * hipHeight) : 0.11 * hipHeight;
  // A leg like a dog's has its ankle high up, at a hock that stands well behind both the foot and the knee.
  const hock = best(between(0.2, 0.45), ([, , z]) => -z) as Vec3;
  const bentKnee = best(between(0.45, 0.7), ([, , z]) => z) as Vec3;
  const hasHock = seen && Math.min(bentKnee[2] - hock[2], 2 * (sole.centre[2] - hock[2])) > 0.07 * relief.height;
  const ankleHeight = hasHock ? hock[1] : aboveFoot;
  const [ankleX, , ankleZ] = centreAt(ankleHeight + 0.03 * hipHeight);
  const thigh = centreAt(0.92 * crotch);
  const pelvis = relief.inside(thigh[0], hipHeight);
  return {
    // A crouched thigh leans back, to above the hock.
    hip: hasHock
      ? [hock[0], hipHeight, hock[2]]
      : [Math.min(thigh[0], 0.6 * relief.halfWidth(hipHeight)), hipHeight, (thigh[2] + pelvis[2]) / 2],
    knee: hasHock ? bentKnee : centreAt(Math.min((hipHeight + ankleHeight) / 2, 0.85 * crotch)),
    ankle: [ankleX, ankleHeight, ankleZ],
    footAhead: sole.centre[2] - ankleZ,
    seen,
  };
}

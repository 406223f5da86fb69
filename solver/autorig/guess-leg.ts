import { clamp, maxBy, range, smoothstep, sum } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import type { Arm } from './guess-arm.ts';
import type { Relief } from './relief.ts';

/** The joints of a leg, in the pixels of a `Relief`. */
export interface Leg {
  readonly hip: Vec3;
  readonly knee: Vec3;
  readonly ankle: Vec3;
  /** How far the sole lies in front of the ankle. */
  readonly footAhead: number;
  /** Whether the legs could be told apart, which a long skirt prevents. */
  readonly seen: boolean;
}

type Row = ReturnType<typeof legAt>;

/** The centroid and thickness of the leg in a row. `reach` excludes a hand that hangs beside it. */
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

/** The highest row in which the legs are apart. */
function findGap(relief: Relief, shoulder: Vec3, reach: number): number {
  // Thighs that touch still leave a groove, where the body is much thinner on the centre line than beside it.
  const parted = (y: number): boolean => relief.row(y)[0] <= 0.5 * Math.max(...relief.row(y).subarray(0, reach));
  const staysParted = (top: number): boolean =>
    parted(top) && parted(top - 1) && range(top).filter(parted).length > 0.75 * top;
  return range(Math.floor(0.72 * shoulder[1])).findLast(staysParted) ?? 0;
}

/** How far above the crotch the underside of the trunk has rounded out. */
function findRounding(relief: Relief, crotch: number, trunk: number): number {
  const thicknesses = range(Math.ceil(0.35 * trunk)).map((step) => relief.row(crotch + step)[0]);
  return thicknesses.findIndex((thickness) => thickness >= 0.88 * Math.max(...thicknesses));
}

/** The longest row near the floor, and the height at which the foot has narrowed to the leg. */
function findFoot(rows: readonly Row[], hipHeight: number): { sole: Row; footTop: number } {
  const low = rows.slice(0, Math.ceil(0.5 * hipHeight));
  const sole = maxBy(low.slice(0, Math.ceil(0.12 * hipHeight)), ({ thickness }) => thickness) ?? rows[0];
  const slimmest = Math.min(...low.slice(low.indexOf(sole)).map(({ thickness }) => thickness));
  const footTop = low.findIndex(
    ({ thickness }, y) => y >= low.indexOf(sole) && thickness <= slimmest + 0.25 * (sole.thickness - slimmest),
  );
  return { sole, footTop };
}

/**
 * Finds a leg, by proportion where a skirt hides it. Nothing, if there is too little below the trunk.
 * @example const leg = guessLeg(relief, arm);
 */
export function guessLeg(relief: Relief, { shoulder }: Arm): Leg | undefined {
  const reach = Math.ceil(Math.max(1.5 * shoulder[0], 0.22 * shoulder[1]));
  const found = findGap(relief, shoulder, reach);
  const seen = found > 0.15 * shoulder[1];
  // A slender figure has long legs, however far down a tunic or touching thighs hide them.
  const slender = smoothstep(0.2, 0.15, relief.halfWidth(0.72 * shoulder[1]) / shoulder[1]);
  const crotch = seen ? Math.max(found, Math.round(0.54 * slender * shoulder[1])) : 0.57 * shoulder[1];
  const isHidden = crotch > found + 0.08 * shoulder[1];
  const rows = range(Math.ceil(crotch)).map((y) => legAt(relief, y, reach + (seen ? crotch - y : 0)));
  if (rows.filter(({ thickness }) => thickness < 0.025 * relief.height).length > 0.25 * crotch) return undefined;

  const trunk = shoulder[1] - crotch;
  const hipHeight = crotch + 0.07 * trunk + (isHidden ? 0.07 * trunk : 0.5 * findRounding(relief, crotch, trunk));
  const { sole, footTop } = findFoot(rows, hipHeight);
  const centreAt = (y: number): Vec3 => {
    const [x, , z] = rows[Math.min(rows.length - 1, Math.round(y))].centre;
    return [y > found && isHidden ? 0.5 * shoulder[0] : x, y, z];
  };
  const between = (from: number, to: number): Vec3[] =>
    range(Math.ceil((to - from) * hipHeight)).map((step) => centreAt(from * hipHeight + step));
  const aboveFoot = seen ? clamp(footTop, 0.09 * hipHeight, 0.35 * hipHeight) : 0.11 * hipHeight;
  // A leg like a dog's has its ankle high up, at a hock that stands well behind both the foot and the knee.
  const hock = maxBy(between(0.2, 0.45), ([, , z]) => -z) as Vec3;
  const bentKnee = maxBy(between(0.45, 0.7), ([, , z]) => z) as Vec3;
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

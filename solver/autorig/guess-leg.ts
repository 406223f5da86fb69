// Finds the joints of the legs along their centre lines.

import { clamp, maxBy, range, smoothstep, sum } from '../../core/numbers.ts';
import {
  addScaled,
  direction,
  distance,
  dot,
  lerp,
  mean,
  perpendicularTo,
  scale,
  type Vec3,
} from '../../core/vector.ts';
import { alongLine } from '../../geometry/polyline.ts';
import { centreLine, jointsAlong } from './centre-lines.ts';
import { type Limb, toesAhead } from './limbs.ts';
import type { ShapeView } from './shape.ts';
import { FORWARD, LEFT, UP } from './sketch.ts';

/** The usual height of an ankle, as a fraction of the whole height. */
const USUAL_ANKLE = 0.052;

/** The joints of a leg, in body space. */
export interface Leg {
  readonly hip: Vec3;
  readonly knee: Vec3;
  readonly ankle: Vec3;
}

/** A point of a leg, moved to the middle of its width. A short, stout leg ends before its path has got there. */
function centredAcross(view: ShapeView, point: Vec3): Vec3 {
  const { middle, length } = view.chord(point, LEFT);
  const isOwn = Math.abs(middle[0]) > length / 2 && length < 4 * view.depthAt(middle);
  return isOwn ? middle : point;
}

/** A line up a leg to the shoulders, which goes straight from where the leg is free. The paths stray into a pack or a belly. */
function withoutDetour(view: ShapeView, line: readonly Vec3[], base: Vec3): Vec3[] {
  const free = maxBy(line.keys(), (i) => -distance(line[i], base)) as number;
  const [[, fromY, fromZ], [, toY, toZ]] = [line[free], line[line.length - 1]];
  return line.map(([x, y, z], i): Vec3 => {
    const straight = fromZ + (toZ - fromZ) * clamp((y - fromY) / (toY - fromY || 1), 0, 1);
    return [x, y, i > free && view.depthAt([x, y, straight]) > 0 ? straight : z];
  });
}

/** A leg and the trunk above it as one line, from the sole to the shoulders, by its length seen from the side. */
class Column {
  readonly height: number;
  /** From the sole up the shin. */
  readonly rise: Vec3;
  readonly #points: Vec3[];
  readonly #heights: number[] = [0];

  constructor(view: ShapeView, trunk: readonly Vec3[], { path, radius, base }: Limb) {
    const leg = centreLine(view, path).map((point) => centredAcross(view, point));
    const shin = direction(alongLine(leg, 0.8), alongLine(leg, 0.6));
    const lift = Math.min(...leg.map(([, y]) => y)) - view.floor;
    // A foot is level unless it is off the floor, on a shin that is far from upright.
    this.rise = shin[1] > 0.6 || lift < 1.5 * radius ? UP : shin;
    const level = (point: Vec3): number => dot(point, this.rise);
    const lowest = Math.min(...leg.map(level));
    const heel = leg.findIndex(
      (point) => level(point) < lowest + clamp(1.5 * view.depthAt(point), radius, 1.8 * radius),
    );
    const sole = addScaled(leg[heel], this.rise, -view.reach(leg[heel], scale(this.rise, -1)));
    const bottom = addScaled(sole, this.rise, Math.min(0, lowest - level(sole)));
    this.#points = [...trunk, ...leg.slice(0, heel + 1), bottom].reverse();
    if (trunk.length > 0) this.#points = withoutDetour(view, this.#points, base);
    this.#points.slice(1).forEach(([, y, z], i) => {
      this.#heights.push(this.#heights[i] + Math.hypot(y - this.#points[i][1], z - this.#points[i][2]));
    });
    this.height = this.#heights[this.#heights.length - 1];
  }

  at(height: number): Vec3 {
    const next = this.#heights.findIndex((own) => own > Math.max(0, height));
    if (next < 0) return this.#points[this.#points.length - 1];
    const [low, high] = this.#heights.slice(next - 1);
    return lerp(this.#points[next - 1], this.#points[next], (height - low) / (high - low));
  }

  between(from: number, to: number): Vec3[] {
    return range(31).map((step) => this.at(from + ((to - from) * step) / 30));
  }
}

/** How far below the shoulders the legs part. Thighs that touch still leave a groove, where the body is thin. */
function findCrotch(view: ShapeView, columns: readonly Column[], height: number): number {
  const { cell } = view.shape;
  const parted = range(Math.floor(height / cell)).map((step) => {
    const points = columns.map((column) => column.at(column.height - step * cell));
    return view.depthAt(mean(points)) <= 0.4 * Math.min(...points.map((point) => view.depthAt(point)));
  });
  const staysParted = (from: number): boolean =>
    from > 0.25 * parted.length &&
    parted[from] &&
    parted.slice(from).filter(Boolean).length > 0.5 * (parted.length - from);
  return cell * (range(parted.length).find(staysParted) ?? parted.length);
}

/** The height at which the foot has narrowed to the leg. */
function findFootTop(view: ShapeView, column: Column, hip: number, stature: number): number {
  const { cell } = view.shape;
  const along = perpendicularTo(column.rise, FORWARD, UP);
  const lengths = range(Math.ceil((0.5 * hip) / cell) + 1).map(
    (step) => view.chord(column.at((step + 0.5) * cell), along).length,
  );
  const sole = maxBy(range(Math.ceil((0.12 * hip) / cell)), (step) => lengths[step]) ?? 0;
  const slimmest = Math.min(...lengths.slice(sole).filter((length) => length > 0));
  const narrowed = (length: number, step: number): boolean =>
    step >= sole && length <= slimmest + 0.35 * (lengths[sole] - slimmest);
  const seen = cell * lengths.findIndex(narrowed);
  // A stump, or a foot under a wide trouser leg, is hardly longer than it or the leg is thick, and shows no top.
  const thickness = Math.max(slimmest, 2 * view.depthAt(column.at((sole + 0.5) * cell)));
  const trust = smoothstep(0.15, 0.5, 1 - thickness / lengths[sole]) || 0;
  return trust * seen + (1 - trust) * USUAL_ANKLE * stature;
}

/** The joint in a sharp bend that points `toward`. A centre line cuts the corner, so the outline counts. */
function cornerOf(view: ShapeView, line: readonly Vec3[], toward: Vec3): Vec3 {
  const underSkin = line.map((point) =>
    addScaled(point, toward, clamp(view.reach(point, toward) - view.depthAt(point), 0, view.depthAt(point))),
  );
  return maxBy(underSkin, (point) => dot(point, toward)) as Vec3;
}

/** A leg like a dog's has its ankle high up, at a hock that stands well behind both the foot and the knee. */
function findHock(view: ShapeView, column: Column, hip: number, height: number): Omit<Leg, 'hip'> | undefined {
  const [low, high] = [column.between(0.2 * hip, 0.45 * hip), column.between(0.45 * hip, 0.75 * hip)];
  const [back, front] = [Math.min(...low.map(([, , z]) => z)), Math.max(...high.map(([, , z]) => z))];
  if (Math.min(front - back, 3 * (column.at(0)[2] - back)) <= 0.07 * height) return undefined;
  const ankle = cornerOf(view, low, scale(FORWARD, -1));
  // A leg that trails in a stride has its heel behind too. Its knee is then the corner, and not the foremost point.
  const ahead = perpendicularTo(direction(ankle, column.at(hip)), FORWARD);
  return { knee: cornerOf(view, high, ahead), ankle };
}

/** A thigh that slopes enters the trunk behind its axis. The hip is in line with it, a thigh's radius above the crotch. */
function hipInLine(view: ShapeView, upright: Vec3, knee: Vec3, atCrotch: Vec3): Vec3 {
  const [thigh, radius] = [view.chord(atCrotch, FORWARD).middle, view.depthAt(atCrotch)];
  // Too little of the thigh is free to show its slope.
  if (thigh[1] - knee[1] < radius / 2) return upright;
  const y = Math.max(upright[1], thigh[1] + radius);
  const [, , z] = lerp(knee, thigh, (y - knee[1]) / (thigh[1] - knee[1]));
  const room = Math.max(0, view.reach([upright[0], y, upright[2]], scale(FORWARD, -1)) - radius);
  return [upright[0], y, clamp(z, upright[2] - room, upright[2])];
}

/** How high the hips are at least, as a fraction of the shoulders' height. Legs are long under a slim waist and a small head. */
function usualHips(view: ShapeView, waist: Vec3, height: number, stature: number): number {
  const depth = view.depthAt(waist) / height;
  return Math.min(0.36 + 0.28 * smoothstep(0.18, 0.08, depth), 0.24 + (0.5 * height) / stature);
}

/**
 * The left and the right leg. `trunk` runs from between the shoulders down to where the limbs part.
 * @example const [left, right] = guessLegs(view, trunk, fit.legs.limbs, fit.height);
 */
export function guessLegs(view: ShapeView, trunk: readonly Vec3[], limbs: readonly Limb[], stature: number): Leg[] {
  const columns = limbs.map((limb) => new Column(view, trunk, limb));
  const height = Math.min(...columns.map((column) => column.height));
  const crotch = findCrotch(view, columns, height);
  // The joints are just above a high crotch. A low one may be a tunic's hem, but on a stout figure is as often its own.
  const seen = crotch - 0.03 * height - 0.15 * Math.max(0, crotch - 0.4 * height);
  const drop = Math.min(seen, (1 - usualHips(view, columns[0].at(0.72 * height), height, stature)) * height);
  const pelvis = mean(columns.map((column) => column.at(column.height - drop)));
  const middle = view.chord(pelvis, FORWARD).middle;
  const thighs = columns.map((column) => column.at(column.height - crotch - 0.08 * (height - crotch)));
  const apart = Math.min(Math.abs(thighs[0][0] - thighs[1][0]) / 2, 0.3 * view.chord(middle, LEFT).length);
  return columns.map((column, i) => {
    const level = column.height - drop;
    const hip = addScaled(lerp(pelvis, middle, 0.5), LEFT, i === 0 ? apart : -apart);
    const hock = findHock(view, column, level, stature);
    if (hock) return { hip: hipInLine(view, hip, hock.knee, column.at(column.height - crotch)), ...hock };
    const low = clamp(findFootTop(view, column, level, stature), 0.09 * level, 0.3 * level);
    const ankle = addScaled(column.at(low + 0.03 * level), column.rise, -0.03 * level);
    const free = Math.max(column.height - crotch - 0.08 * (height - crotch), low + 0.1 * level);
    const [, knee] = jointsAlong([hip, ...column.between(free, low + 0.03 * level), ankle], [0.5]);
    // A knee lies nearer to its cap than to its hollow.
    return { hip, knee: addScaled(knee, FORWARD, 0.2 * view.depthAt(knee)), ankle };
  });
}

/**
 * Legs by proportion, where a robe hides them.
 * @example const [left, right] = hiddenLegs(view, betweenShoulders, 0.18);
 */
export function hiddenLegs(view: ShapeView, chest: Vec3, halfWidth: number): Leg[] {
  const at = (side: number, fraction: number): Vec3 => {
    const y = view.floor + fraction * (chest[1] - view.floor);
    return [chest[0] + 0.5 * side * halfWidth, y, view.chord([chest[0], y, chest[2]], FORWARD).middle[2]];
  };
  return [1, -1].map((side) => ({ hip: at(side, 0.63), knee: at(side, 0.35), ankle: at(side, 0.07) }));
}

/**
 * The evidence that two legs face forward, in radii of a leg: toes point ahead, and so do knees.
 * @example const facesBack = feetAhead(view, fit.legs.limbs) < 0;
 */
export function feetAhead(view: ShapeView, limbs: readonly Limb[]): number {
  const leads = limbs.map((limb) => {
    const column = new Column(view, [], limb);
    const [ankle, knee, hip] = [0.2, 0.55, 0.9].map((t) => column.at(t * column.height));
    return toesAhead(view, limb) + (0.4 * (knee[2] - lerp(hip, ankle, 0.5)[2])) / limb.radius;
  });
  return sum(leads) / leads.length;
}

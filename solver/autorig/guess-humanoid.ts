// From the branches of a humanoid to its markers, in body space.

import { mapSide, type SideMarkers } from '../../anatomy/markers.ts';
import { maxBy, range } from '../../core/numbers.ts';
import { addScaled, distance, lerp, mean, type Vec3 } from '../../core/vector.ts';
import { flipped } from './body.ts';
import { lineThrough, pointAtHeight } from './centre-lines.ts';
import type { HumanoidFit } from './fit-humanoid.ts';
import { type Arm, guessArms } from './guess-arm.ts';
import { guessLegs, hiddenLegs } from './guess-leg.ts';
import { mergedArms } from './merged-arms.ts';
import type { ShapeView } from './shape.ts';
import { FORWARD, LEFT } from './sketch.ts';

/** Limbs that are mirror images to this fraction of the height are given once, to be mirrored. */
const ALIKE = 0.04;

/** The markers of a humanoid but for its fingertips, in body space. `right` has only those that are no mirror image. */
export interface BodyMarkers {
  readonly chin: Vec3;
  readonly neck: Vec3;
  readonly spineRoot: Vec3;
  readonly left: SideMarkers;
  readonly right: SideMarkers;
}

/** A neck is narrower than the head above it. A body without one gets it low. */
function findThroat(view: ShapeView, axis: readonly Vec3[], x: number, from: number, room: number): Vec3[] {
  const { cell } = view.shape;
  const count = Math.max(1, Math.ceil((0.4 * room) / cell));
  const rows = range(2 * count).map((step) => pointAtHeight(axis, from + step * cell, x));
  const girths = rows.map((row) => view.chord(row, LEFT).length + view.chord(row, FORWARD).length);
  const narrowest =
    maxBy(
      range(count).filter((step) => girths[step] > 0),
      (step) => (-girths[step] / Math.max(...girths.slice(step, step + count))) * (1 + (0.5 * step * cell) / room),
    ) ?? 0;
  return rows.slice(narrowest, count);
}

/** The top of the shoulders, where the body narrows most on the way up to a head. */
function findCollar({ view, height }: HumanoidFit, axis: readonly Vec3[]): Vec3 {
  const rowAt = (percent: number): Vec3 => pointAtHeight(axis, view.floor + (percent * height) / 100);
  const widths = range(92).map((percent) => view.chord(rowAt(percent), LEFT).length);
  const depths = range(100).map((percent) => view.depthAt(rowAt(percent)));
  // The brim of a hat is wide too, but it is thin, and the solid does not swell again above it.
  const fall = (percent: number): number => {
    const [under, neck] = [Math.min(widths[percent - 4], widths[percent - 8]), widths[percent + 2]];
    const throat = Math.min(...depths.slice(percent, percent + 5));
    const [chest, head] = [depths.slice(percent - 20, percent), depths.slice(percent + 2)].map((part) =>
      Math.max(0, 1 - throat / Math.max(...part) || 0),
    );
    return (0.1 + (under - neck) / (neck + 0.1 * height)) * (0.03 + head) * (0.1 + Math.min(chest, head));
  };
  // Knees that touch below a gap between the thighs narrow to nothing, so the search starts above any gap.
  const from = Math.max(30, widths.lastIndexOf(0, 65) + 1);
  const near = maxBy(range(90).slice(from), fall) as number;
  const halfway = (widths[near - 4] + widths[near + 2]) / 2;
  return rowAt(range(near + 3).find((percent) => percent > near - 4 && widths[percent] <= halfway) ?? near);
}

function guessNeck({ view, height }: HumanoidFit, axis: readonly Vec3[], arms: readonly Arm[]): [Vec3, Vec3] {
  const chest = mean(arms.map(({ shoulder }) => shoulder));
  const room = Math.max(view.floor + height - chest[1], 0.05 * height);
  const rows = findThroat(view, axis, chest[0], chest[1] + Math.min(1.1 * arms[0].radius, 0.3 * room), room);
  const fronts = rows.map((row) => addScaled(row, FORWARD, view.reach(row, FORWARD)));
  const chin = maxBy(fronts, ([, y, z]) => z - 0.8 * y) as Vec3;
  const [low, throat] = [pointAtHeight(axis, chest[1], chest[0]), rows[0]].map(
    (row) => view.chord(row, FORWARD).middle,
  );
  const neck = lerp(low, throat, 0.65);
  return [neck, [chin[0], chin[1], Math.max(chin[2], neck[2])]];
}

/** The left limb and what the right one adds to its mirror image: nothing, if the two agree beyond their roots. */
function evened([left, right]: readonly SideMarkers[], { view, height }: HumanoidFit): [SideMarkers, SideMarkers] {
  const names = Object.keys(left) as (keyof SideMarkers)[];
  const mirrored = mapSide(right, flipped);
  const gaps = names.map((name) => distance(left[name] as Vec3, mirrored[name] as Vec3));
  if (gaps.slice(1).some((gap) => gap > ALIKE * height))
    return [left, view.mirrors([left, right].flatMap(Object.values)) ? {} : right];
  return [Object.fromEntries(names.map((name) => [name, lerp(left[name] as Vec3, mirrored[name] as Vec3, 0.5)])), {}];
}

/**
 * Places the markers of a humanoid that faces forward in its view.
 * @example const { neck, left } = guessHumanoid(fitHumanoid(view));
 */
export function guessHumanoid(fit: HumanoidFit): BodyMarkers {
  const { view, height, trunk } = fit;
  const axis = lineThrough(view, trunk);
  const collar = findCollar(fit, axis);
  const arms = fit.arms ? guessArms({ view, axis, height, collar }, fit.arms.limbs) : mergedArms(fit, collar);
  const chest = mean(arms.map(({ shoulder }) => shoulder));
  const spine = [chest, ...axis.filter(([, y]) => y < chest[1])];
  const legs = fit.legs
    ? guessLegs(view, spine, fit.legs.limbs, height)
    : hiddenLegs(view, spine[0], arms[0].shoulder[0] - chest[0]);
  const [neck, chin] = guessNeck(fit, axis, arms);
  const root = lerp(mean(legs.map(({ hip }) => hip)), chest, 0.06);
  const [arm, leg] = [arms.map(({ radius, ...joints }) => joints), legs].map((pair) => evened(pair, fit));
  // A marker is mirrored across the plane through the neck and the spine root, so those must then lie on the middle.
  const isMirrored = [arm, leg].some(([, right]) => Object.keys(right).length === 0);
  const centred = ([x, y, z]: Vec3): Vec3 => [isMirrored ? 0 : x, y, z];
  return {
    chin: centred(chin),
    neck: centred(neck),
    spineRoot: centred(root),
    left: { ...arm[0], ...leg[0] },
    right: { ...arm[1], ...leg[1] },
  };
}

import type { SideMarkers } from '../../anatomy/markers.ts';
import { DIGITS } from '../../anatomy/names.ts';
import { maxBy, range, sum } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import {
  cross,
  degreesBetween,
  dot,
  mean,
  normalize,
  principalAxis,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { extentOf } from '../../geometry/bounds.ts';
import { gridSteps } from '../../geometry/grid-paths.ts';
import type { HandVolume } from './hand-volume.ts';

/** A branch whose persistence is under this fraction of the hand's length is a bump, not a digit. */
const LEAST_DIGIT = 0.09;
/** A branch that ends less than this fraction of the hand's length beyond the wrist is a cuff. */
const CUFF = 0.1;
/** At least this fraction of a digit's voxels have solid neighbours all round. */
const LEAST_CORE = 0.02;
/** A cross-section this much wider than it is thick is more than one finger. */
const FUSED_ASPECT = 1.6;
const GROOVE = 0.85;
/** A mitten with fewer vertices than this for each finger cannot bend them apart, and gets one. */
const FINGER_VERTICES = 16;

/**
 * A branch of the merge tree. `reach` and `joinsAt` are the geodesic distances, in metres, from the wrist to its tip
 * and its saddle.
 */
export interface Branch {
  readonly tip: Vec3;
  readonly reach: number;
  readonly cells: number[];
  joinsAt: number;
}

/**
 * The persistent branches of the merge tree of geodesic distance from the wrist, longest first. Voxels are swept from
 * the farthest inward, with union-find.
 * @example const digits = findBranches(hand);
 */
export function findBranches({ voxels, fromWrist, cells, length }: HandVolume): Branch[] {
  const owners = new Int32Array(fromWrist.length).fill(-1);
  const branches: (Branch & { parent: number })[] = [];
  const rootOf = (branch: number): number =>
    branches[branch].parent === branch ? branch : rootOf(branches[branch].parent);
  const steps = Int32Array.from(gridSteps(voxels.strides), ([step]) => step);
  for (const voxel of cells) {
    const level = fromWrist[voxel];
    const adjacent: number[] = [];
    for (let i = 0, last = -1; i < steps.length; i++) {
      const owner = owners[voxel + steps[i]];
      if (owner < 0 || owner === last) continue;
      last = owner;
      if (!adjacent.includes(rootOf(owner))) adjacent.push(rootOf(owner));
    }
    if (adjacent.length > 1) adjacent.sort((a, b) => a - b);
    if (adjacent.length === 0)
      adjacent.push(
        branches.push({ tip: voxels.centreOf(voxel), reach: level, cells: [], joinsAt: 0, parent: branches.length }) -
          1,
      );
    const own = branches[adjacent[0]];
    for (let i = 1; i < adjacent.length; i++) {
      const other = branches[adjacent[i]];
      other.parent = adjacent[0];
      other.joinsAt ||= level;
      if (other.reach - level > LEAST_DIGIT * length) own.joinsAt ||= level;
      else if (!own.joinsAt) own.cells.push(...other.cells);
    }
    owners[voxel] = adjacent[0];
    if (!own.joinsAt) own.cells.push(voxel);
  }
  // A scrap of the thigh that a hand rests on is a sheet, with no voxel inside it.
  const hasCore = ({ cells: own }: Branch): boolean =>
    own.filter((voxel) => steps.every((step) => voxels.solid[voxel + step])).length > LEAST_CORE * own.length;
  return (
    branches
      .filter((branch, index) => index === 0 || hasCore(branch))
      .filter(
        ({ reach, joinsAt, tip }, index) =>
          index === 0 || (reach - joinsAt > LEAST_DIGIT * length && reach > 0.4 * length && tip[1] > CUFF * length),
      )
      // The farthest voxel of a square fingertip is one of its corners.
      .map((branch) => ({
        ...branch,
        tip: mean([
          branch.tip,
          ...branch.cells.filter((voxel) => fromWrist[voxel] > branch.reach - 0.04 * length).map(voxels.centreOf),
        ]),
      }))
  );
}

/** Counts the local minima of thickness across a cross-section, which lie between fingers that touch. */
function countGrooves(section: readonly Vec3[], across: Vec3, flat: Vec3, cell: number): number {
  const { low, size } = extentOf(section, across);
  const strips = range(Math.round(size / cell) + 1).map((strip) =>
    section.filter((point) => Math.abs(dot(point, across) - low - strip * cell) < 0.6 * cell),
  );
  let [grooves, peak, dip] = [0, 0, Infinity];
  for (const thickness of strips.map((strip) => (strip.length > 0 ? extentOf(strip, flat).size + cell : 0))) {
    if (dip < GROOVE * Math.min(peak, thickness)) [grooves, peak] = [grooves + 1, 0];
    [peak, dip] = thickness >= peak ? [thickness, Infinity] : [peak, Math.min(dip, thickness)];
  }
  return grooves;
}

/** The thumb leaves the hand first, and points away from the others. */
function findThumb(branches: readonly Branch[], length: number): Branch | undefined {
  const candidate = maxBy(
    branches.slice(1),
    ({ joinsAt, tip }) => degreesBetween(tip, branches[0].tip) / 90 - joinsAt / length,
  );
  if (!candidate) return undefined;
  // One that is shorter still may leave late, as from a gauntlet.
  return candidate.reach < (candidate.joinsAt < 0.62 * length ? 0.9 : 0.86) * length ? candidate : undefined;
}

/**
 * The fingertip markers, in body space. Fused fingers are spaced evenly across their width.
 * @example const tips = guessFingertips(handVolume(mesh, elbow, wrist, shoulder));
 */
export function guessFingertips(
  hand: HandVolume | undefined,
  branches: readonly Branch[] = hand ? findBranches(hand) : [],
): SideMarkers {
  if (!hand || hand.holdsProp) return {};
  const { voxels, fromWrist, length, toBody } = hand;
  if (branches.length < 2) return {};
  const thumb = findThumb(branches, length);
  const fingers = branches.filter((branch) => branch !== thumb).slice(0, 4);
  const sections = fingers.map(({ cells, reach, joinsAt }) => {
    const level = Math.max(reach - 0.22 * length, joinsAt + 1.5 * voxels.cell);
    return cells.filter((voxel) => Math.abs(fromWrist[voxel] - level) < 1.5 * voxels.cell).map(voxels.centreOf);
  });
  const along = normalize(mean(sections.flat()));
  const wide = principalAxis(sections.flat(), along);
  const thumbward = scale(wide, dot(wide, thumb ? subtract(thumb.tip, mean(sections.flat())) : [0, 0, 1]) < 0 ? -1 : 1);
  const spans = sections.map((section) => extentOf(section, thumbward));
  const flat = cross(along, thumbward);
  const counts = sections.map((section) => 1 + countGrooves(section, thumbward, flat, voxels.cell));
  const isFused = sections.map((section, i) => spans[i].size / counts[i] > FUSED_ASPECT * extentOf(section, flat).size);
  while (sum(counts) > 4) counts[maxBy(counts.keys(), (i) => counts[i]) as number]--;
  while (isFused.includes(true) && sum(counts) < 4 && hand.detail >= 4 * FINGER_VERTICES)
    counts[maxBy(counts.keys(), (i) => (isFused[i] ? spans[i].size / counts[i] : 0)) as number]++;
  const tips = fingers.flatMap(({ tip, cells }, i) =>
    range(counts[i]).map((lane) => {
      const width = spans[i].size / counts[i];
      const inLane = (voxel: number): boolean =>
        Math.abs(dot(voxels.centreOf(voxel), thumbward) - spans[i].low - (lane + 0.5) * width) <
        Math.max(width / 5, voxels.cell);
      const end = counts[i] > 1 ? maxBy(cells.filter(inLane), (voxel) => fromWrist[voxel]) : undefined;
      return { tip: end === undefined ? tip : voxels.centreOf(end), offset: spans[i].low + (lane + 0.5) * width };
    }),
  );
  const named = tips.sort((a, b) => b.offset - a.offset).map(({ tip }, i) => [DIGITS[i + 1], tip] as const);
  return Object.fromEntries(
    [...(thumb ? [['thumb', thumb.tip] as const] : []), ...named].map(([name, tip]) => [
      name,
      transformPoint(toBody, tip),
    ]),
  );
}

/**
 * The distance from the wrist to the deepest web between fingers, as a fraction of the hand's length, if there is a
 * web.
 * @example const web = findWeb(hand, findBranches(hand));
 */
export function findWeb(hand: HandVolume, branches: readonly Branch[]): number | undefined {
  const thumb = findThumb(branches, hand.length);
  const gaps = branches.slice(1).filter((branch) => branch !== thumb);
  return gaps.length > 0 ? Math.min(...gaps.map(({ joinsAt }) => joinsAt)) / hand.length : undefined;
}

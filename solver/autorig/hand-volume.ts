// A hand as fine voxels, each with its geodesic distance from the wrist through the volume.
import { maxBy, sum } from '../../core/numbers.ts';
import {
  fromAxes,
  invert,
  type Matrix,
  transformDirection,
  transformPoint,
  transformPoints,
} from '../../core/transform.ts';
import {
  cross,
  direction,
  distance,
  dot,
  mean,
  ORIGIN,
  perpendicularTo,
  pointAt,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { gridDistances } from '../../geometry/grid-paths.ts';
import { smoothLine } from '../../geometry/polyline.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { fillHidden, type Voxels, voxelise } from '../../geometry/voxels.ts';
import { selectPoints, selectTriangles } from '../../geometry/welded-mesh.ts';

/** A fist is far fuller than spread fingers, so the grid is as fine as this many solid voxels allow. */
const SOLID_VOXELS = 50_000;
const RESOLUTION = { trial: 40, most: 140 };
/** As a fraction of the hand's length. */
const FINGER_RADIUS = 0.05;

/** No hand reaches farther from its wrist than this fraction of its arm. */
export const HAND_REACH = 0.8;

/** A voxelised hand. `length` is the greatest geodesic distance from the wrist, in metres. */
export interface HandVolume {
  /** In hand space, which has the wrist at its origin and Y along the forearm. */
  readonly voxels: Voxels;
  readonly toBody: Matrix;
  /** In metres, or Infinity outside the hand. */
  readonly fromWrist: Float64Array;
  /** The voxels of the hand, the farthest first. */
  readonly cells: readonly number[];
  readonly length: number;
  /** How many vertices the mesh has in the outer half of the hand. */
  readonly detail: number;
  /** Its farthest part goes on sideways, to where no finger reaches. */
  readonly holdsProp: boolean;
}

/** Sets the voxels of the first rows along Y. */
function fillRows({ solid, strides: [, row, layer] }: Voxels, rows: number, value: number): void {
  for (let first = 0; first < solid.length; first += layer) solid.fill(value, first, first + rows * row);
}

/**
 * Voxelises the mesh beyond the wrist; nothing if there is none. All points are in body space.
 * @example const hand = handVolume(mesh, elbow, wrist, shoulder);
 */
export function handVolume(mesh: TriangleMesh, elbow: Vec3, wrist: Vec3, shoulder: Vec3): HandVolume | undefined {
  const along = direction(elbow, wrist);
  const ahead = perpendicularTo(along, [0, 0, 1]);
  const toBody = fromAxes(cross(along, ahead), along, ahead, wrist);
  const points = transformPoints(invert(toBody), mesh.positions);
  const reach = HAND_REACH * distance(shoulder, wrist);
  const isInCone = ([x, y, z]: Vec3): boolean => Math.hypot(x, z) < 0.3 * reach + 0.5 * y;
  const isNear = (v: number): boolean =>
    points[3 * v + 1] > 0 && points[3 * v + 1] < reach && isInCone(pointAt(points, v));
  const corners = selectTriangles(
    mesh.triangles,
    (t) => isNear(mesh.triangles[3 * t]) || isNear(mesh.triangles[3 * t + 1]) || isNear(mesh.triangles[3 * t + 2]),
  );
  if (corners.length === 0) return undefined;
  // What reaches back up the arm is flattened, which keeps the voxels small.
  const positions = selectPoints(points, corners).map((value, i) =>
    i % 3 === 1 ? Math.max(value, -0.02 * reach) : value,
  );
  const voxelsAt = (resolution: number): Voxels => {
    const open = voxelise({ positions, triangles: corners.map((_, corner) => corner) }, resolution);
    // A lid on the cut lets the inside of a hollow hand count as hidden.
    fillRows(open, 1, 1);
    const filled = fillHidden(open);
    fillRows(filled, Math.max(1, Math.floor(-open.centreOf(0)[1] / open.cell)), 0);
    return filled;
  };
  const voxels = voxelsAt(
    Math.min(
      RESOLUTION.most,
      Math.round(RESOLUTION.trial * Math.cbrt(SOLID_VOXELS / sum(voxelsAt(RESOLUTION.trial).solid))),
    ),
  );
  const inside = voxels.solid;
  const solid: number[] = [];
  for (let voxel = 0; voxel < inside.length; voxel++) if (inside[voxel]) solid.push(voxel);
  const offCentre = (voxel: number): number => distance(voxels.centreOf(voxel), ORIGIN);
  const start = maxBy(solid, (voxel) => -offCentre(voxel));
  if (start === undefined || offCentre(start) > 0.2 * reach) return undefined;
  const fromWrist = gridDistances(voxels, start);
  for (const voxel of solid) fromWrist[voxel] *= voxels.cell;
  const cells = solid.filter((voxel) => fromWrist[voxel] < Infinity).sort((a, b) => fromWrist[b] - fromWrist[a]);
  const length = fromWrist[cells[0]];
  const detail = [...new Set(corners)].filter(
    (v) => fromWrist[voxels.indexOf(...pointAt(points, v))] > length / 2,
  ).length;
  return { voxels, toBody, fromWrist, cells, length, detail, holdsProp: !isInCone(voxels.centreOf(cells[0])) };
}

/** The 6-connected component of the seed among the voxels of the hand that pass a test. */
function floodFill({ voxels, fromWrist }: HandVolume, seed: number, accepts: (voxel: number) => boolean): number[] {
  const found = new Set([seed]);
  for (const voxel of found) {
    for (const stride of voxels.strides) {
      for (const next of [voxel - stride, voxel + stride])
        if (fromWrist[next] < Infinity && !found.has(next) && accepts(next)) found.add(next);
    }
  }
  return [...found];
}

function nearestVoxel({ voxels }: HandVolume, point: Vec3, among: readonly number[]): number {
  return maxBy(among, (voxel) => -distance(voxels.centreOf(voxel), point)) as number;
}

/** The voxel of the hand that is nearest to a point, which is usually the one that holds it. */
function voxelAt(hand: HandVolume, point: Vec3): number {
  const own = hand.voxels.indexOf(...point);
  return hand.fromWrist[own] < Infinity ? own : nearestVoxel(hand, point, hand.cells);
}

/**
 * The voxel centres of the connected cross-section at a point, perpendicular to `along`. All in body space.
 * @example const centre = mean(sliceAt(hand, knuckle, along));
 */
export function sliceAt(hand: HandVolume, point: Vec3, along: Vec3): Vec3[] {
  const { voxels, toBody } = hand;
  const [seed, normal] = [
    voxelAt(hand, transformPoint(invert(toBody), point)),
    transformDirection(invert(toBody), along),
  ];
  const slice = floodFill(
    hand,
    seed,
    (voxel) => Math.abs(dot(subtract(voxels.centreOf(voxel), voxels.centreOf(seed)), normal)) < 1.1 * voxels.cell,
  );
  return slice.map((voxel) => transformPoint(toBody, voxels.centreOf(voxel)));
}

/**
 * The centre line of a digit in body space, from `until` metres beyond the wrist to its tip: the centroids of level
 * sets of geodesic distance. Each step searches only a finger's width, so it does not drift into a fused neighbour.
 * @example const centreLine = traceDigit(hand, tip, 0.48 * hand.length);
 */
export function traceDigit(hand: HandVolume, tip: Vec3, until: number): Vec3[] {
  const { voxels, fromWrist, length, toBody } = hand;
  const step = Math.max(0.025 * length, 1.5 * voxels.cell);
  let seed = voxelAt(hand, transformPoint(invert(toBody), tip));
  const line = [voxels.centreOf(seed)];
  for (let level = fromWrist[seed] - step; level > until - step / 2; level -= step) {
    const last = line[line.length - 1];
    const ring = floodFill(
      hand,
      seed,
      (voxel) => distance(voxels.centreOf(voxel), last) < step + FINGER_RADIUS * length,
    ).filter((voxel) => Math.abs(fromWrist[voxel] - level) < step / 2);
    if (ring.length === 0) break;
    line.push(mean(ring.map(voxels.centreOf)));
    seed = nearestVoxel(hand, line[line.length - 1], ring);
  }
  return smoothLine(line, 1)
    .reverse()
    .map((point) => transformPoint(toBody, point));
}

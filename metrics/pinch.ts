import type { Analysis } from '../anatomy/analysis.ts';
import { clamp } from '../core/numbers.ts';
import { direction, dot, pointAt, scale, subtract } from '../core/vector.ts';
import { JointStatistic } from './joint-statistic.ts';

/** A slice of a limb is this many of its radii thick. */
const SLICE = 0.5;

/**
 * The fraction of its radius that a twisted limb loses at a collapse. A blend of two rotations scales the plane across their
 * axis by the root of its determinant.
 * @example radiusLost(0.75); // 0.5
 */
export function radiusLost(collapse: number): number {
  return 1 - Math.sqrt(clamp(1 - collapse, 0, 1));
}

/** The skin round each joint, cut across its bone. */
export interface Slices {
  /** For each vertex, its slice; -1 for one that is not judged. */
  readonly sliceOf: Int32Array;
  readonly list: readonly { readonly joint: number; readonly area: number; readonly firstVertex: number }[];
}

/**
 * Cuts the skin at rest into the slices whose radii `measurePinch` compares.
 * @example const { sliceOf } = findSlices(analysis);
 */
export function findSlices({ surface, rig, segmentation, zones, judged }: Analysis): Slices {
  const axes = rig.bones.map(({ index, head, tail }) =>
    scale(direction(head, tail), 1 / (SLICE * zones.radius[index])),
  );
  const sliceOf = new Int32Array(surface.vertexCount).fill(-1);
  const places = new Map<number, number>();
  const list: { joint: number; area: number; firstVertex: number }[] = [];
  for (let vertex = 0; vertex < sliceOf.length; vertex++) {
    if (!judged[vertex]) continue;
    const joint = segmentation.joint[vertex];
    const step = Math.round(dot(subtract(pointAt(surface.positions, vertex), rig.bones[joint].head), axes[joint]));
    const key = step * rig.bones.length + joint;
    if (!places.has(key)) places.set(key, list.push({ joint, area: 0, firstVertex: vertex }) - 1);
    sliceOf[vertex] = places.get(key) as number;
    list[sliceOf[vertex]].area += surface.areas[vertex];
  }
  return { sliceOf, list };
}

/**
 * The narrowest cross-section at each joint, as the fraction of its radius that is lost.
 * @example const { peaks } = measurePinch(analysis, measureCollapse(posed), findSlices(analysis));
 */
export function measurePinch(
  { surface: { areas }, rig, zones }: Analysis,
  { tally, field }: { tally: JointStatistic; field: Float32Array },
  { sliceOf, list }: Slices,
): JointStatistic {
  const pinch = new JointStatistic(rig.bones.length);
  const lost = new Float64Array(list.length);
  const worst = list.map(({ firstVertex }) => firstVertex);
  for (let vertex = 0; vertex < field.length; vertex++) {
    if (!(field[vertex] > 0)) continue;
    const slice = sliceOf[vertex];
    lost[slice] += areas[vertex] * radiusLost(field[vertex]);
    if (field[vertex] > field[worst[slice]]) worst[slice] = vertex;
  }
  // A slice with less than half of a ring's area is the edge of something, not a cross-section.
  list.forEach(({ joint, area }, slice) => {
    if (tally.peaks[joint] > 0.02 && area > Math.PI * SLICE * zones.radius[joint] ** 2)
      pinch.add(joint, lost[slice], lost[slice] / area, worst[slice]);
  });
  return pinch;
}

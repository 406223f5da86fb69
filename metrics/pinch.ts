import type { Analysis } from '../anatomy/analysis.ts';
import { clamp } from '../core/numbers.ts';
import { direction, scale } from '../core/vector.ts';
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
  /** For each slice, a vertex of it and its area. */
  readonly firstVertices: Int32Array;
  readonly areas: Float64Array;
}

/**
 * Cuts the skin at rest into the slices whose radii `measurePinch` compares.
 * @example const { sliceOf } = findSlices(analysis);
 */
export function findSlices({ restMesh, rig, segmentation, zones }: Analysis): Slices {
  const axes = rig.bones.flatMap(({ index, head, tail }) =>
    scale(direction(head, tail), 1 / (SLICE * zones.radius[index])),
  );
  return restMesh.kernels.findSlices(segmentation.joint, axes);
}

/**
 * The narrowest cross-section at each joint, as the fraction of its radius that is lost.
 * @example const { peaks } = measurePinch(analysis, measureCollapse(posed), findSlices(analysis));
 */
export function measurePinch(
  { restMesh, rig, zones, segmentation }: Analysis,
  { tally, field }: { tally: JointStatistic; field: Float32Array },
  { sliceOf, firstVertices, areas }: Slices,
): JointStatistic {
  const pinch = new JointStatistic(rig.bones.length);
  const { lost, worst } = restMesh.kernels.tallyPinch(field, sliceOf, firstVertices);
  // A slice with less than half of a ring's area is the edge of something, not a cross-section.
  areas.forEach((area, slice) => {
    const joint = segmentation.joint[firstVertices[slice]];
    if (tally.peaks[joint] > 0.02 && area > Math.PI * SLICE * zones.radius[joint] ** 2)
      pinch.add(joint, lost[slice], lost[slice] / area, worst[slice]);
  });
  return pinch;
}

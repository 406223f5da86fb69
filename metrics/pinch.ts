import { clamp } from '../core/numbers.ts';
import { direction, dot, pointAt, scale, subtract } from '../core/vector.ts';
import { JointStatistic } from './joint-statistic.ts';
import type { Posed } from './posed.ts';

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

/**
 * The narrowest cross-section at each joint, as the fraction of its radius that is lost.
 * @example const { peaks } = measurePinch(posed, measureCollapse(posed).field);
 */
export function measurePinch({ analysis, bodies }: Posed, collapse: Float32Array): JointStatistic {
  const { surface, rig, segmentation, zones, judged } = analysis;
  const pinch = new JointStatistic(rig.bones.length);
  const collapses = new Uint8Array(rig.bones.length);
  for (let v = 0; v < bodies.length; v++) if (collapse[v] > 0.02) collapses[segmentation.joint[v]] = 1;
  const axes = rig.bones.map(({ index, head, tail }) =>
    scale(direction(head, tail), 1 / (SLICE * zones.radius[index])),
  );
  const slices = new Map<number, { joint: number; area: number; lost: number; vertex: number }>();
  for (let vertex = 0; vertex < bodies.length; vertex++) {
    const joint = segmentation.joint[vertex];
    if (!collapses[joint] || !judged[vertex]) continue;
    const step = Math.round(dot(subtract(pointAt(surface.positions, vertex), rig.bones[joint].head), axes[joint]));
    const key = step * rig.bones.length + joint;
    const slice = slices.get(key) ?? { joint, area: 0, lost: 0, vertex };
    slices.set(key, slice);
    slice.area += surface.areas[vertex];
    slice.lost += surface.areas[vertex] * radiusLost(collapse[vertex]);
    if (collapse[vertex] > collapse[slice.vertex]) slice.vertex = vertex;
  }
  // A slice with less than half of a ring's area is the edge of something, not a cross-section.
  for (const { joint, area, lost, vertex } of slices.values())
    if (area > Math.PI * SLICE * zones.radius[joint] ** 2) pinch.add(joint, lost, lost / area, vertex);
  return pinch;
}

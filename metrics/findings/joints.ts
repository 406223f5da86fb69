// Joints that the mesh cannot serve, whatever its weights.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Bone } from '../../anatomy/rig.ts';
import { flagsOf, quantile, radians, range } from '../../core/numbers.ts';
import { add, addScaled, cross, direction, normalize, perpendicularTo, scale, type Vec3 } from '../../core/vector.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { findHinges } from '../bend-profile.ts';
import type { Observation } from './observation.ts';

/** How the mesh is built round one joint. */
export interface JointShape {
  readonly bone: Bone;
  /** Edge loops within one limb radius of the joint. */
  readonly loops: number;
  /** The length of the edges that cross it, over the limb's radius. */
  readonly spacing: number;
  /** 0 in the middle of the limb, 1 at the skin or outside it. */
  readonly offCentre: number;
  readonly vertices: number[];
}

function offCentre({ surface, segmentation }: Analysis, bone: Bone, axis: Vec3): number {
  const first = perpendicularTo(axis, [0, 0, 1]);
  const far = 6 * Math.max(segmentation.radius[bone.index], segmentation.radius[bone.parent]);
  const wall = (toward: Vec3): number | undefined =>
    surface.bvh.cast(bone.head, toward, { facing: 'back', far })?.distance;
  const skews = range(6).map((step) => {
    const toward = addScaled(
      scale(first, Math.cos(radians(30 * step))),
      cross(axis, first),
      Math.sin(radians(30 * step)),
    );
    const [ahead, behind] = [wall(toward), wall(scale(toward, -1))];
    return ahead === undefined && behind === undefined
      ? undefined
      : ahead === undefined || behind === undefined
        ? 1
        : Math.abs(ahead - behind) / (ahead + behind);
  });
  const measured = skews.filter((skew) => skew !== undefined);
  return measured.length > 0 ? quantile(measured, 0.7) : 1;
}

function shapeOf(analysis: Analysis, bone: Bone): JointShape {
  const { surface, segmentation, rig, restMesh } = analysis;
  const axis = normalize(
    add(direction(bone.head, bone.tail), direction(rig.bones[bone.parent].head, bone.head)),
    [0, 1, 0],
  );
  const radius = (segmentation.radius[bone.index] + segmentation.radius[bone.parent]) / 2;
  const adjoins = flagsOf(rig.bones.map(({ main }) => main === bone.index || main === rig.bones[bone.parent].main));
  const { positions, edges, owner } = restMesh;
  const { vertices, spans } = restMesh.kernels.findEdgesAcross(
    positions,
    edges,
    owner,
    adjoins,
    bone.head,
    axis,
    radius,
  );
  const spacing = quantile(spans, 0.5);
  const nearest = surface.bvh.nearest(bone.head);
  return {
    bone,
    spacing,
    loops: spacing > 0 ? Math.floor(2 / spacing) + 1 : 0,
    offCentre: offCentre(analysis, bone, axis),
    vertices: nearest ? [nearestCorner(surface.triangles, nearest), ...vertices] : [...vertices],
  };
}

/**
 * The edge loops at each joint that has skin, and how far it lies off the limb's centre.
 * @example const shapes = measureJointShapes(analysis);
 */
export function measureJointShapes(analysis: Analysis): JointShape[] {
  const { owner } = analysis.segmentation;
  // A part in a file of its own has the whole skeleton, and no skin round most of it.
  return findHinges(analysis.rig)
    .filter(({ index, parent }) => owner.includes(index) || owner.includes(parent))
    .map((bone) => shapeOf(analysis, bone));
}

/**
 * Joints that have too few edge loops, or lie off centre.
 * @example const observations = observeJoints(analysis);
 */
export function observeJoints(analysis: Analysis): Observation[] {
  return measureJointShapes(analysis).flatMap(({ bone, spacing, offCentre: skew, vertices }): Observation[] => [
    {
      code: 'too-few-loops',
      value: spacing,
      bones: [bone.index],
      vertices,
      message: `The edges across ${bone.name} are ${spacing.toFixed(1)} times as long as the limb's radius.`,
    },
    {
      code: 'joint-misplaced',
      value: skew,
      bones: [bone.index],
      vertices,
      message: `${bone.name} ${skew >= 1 ? 'lies outside the mesh' : 'is far from the middle of its limb'}.`,
    },
  ]);
}

// Heat maps of a pose and close-ups of a finding, for reports.

import type { Analysis } from '../anatomy/analysis.ts';
import { clamp } from '../core/numbers.ts';
import { transformDirection, transformPoint } from '../core/transform.ts';
import { add, addScaled, direction, distance, pointAt, type Vec3 } from '../core/vector.ts';
import { nearestCorner } from '../geometry/bvh.ts';
import { measureBendProfiles } from '../metrics/bend-profile.ts';
import { measureMisweights } from '../metrics/misweights.ts';
import { radiusLost } from '../metrics/pinch.ts';
import type { Posed } from '../metrics/posed.ts';
import { applyPose } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import { measureCollapse, measureVolume } from '../metrics/volume.ts';
import { surveyWeights } from '../metrics/weight-survey.ts';
import { type Pose, PoseBuilder } from '../poses/pose.ts';
import { type Camera, lookAt } from './cameras.ts';
import { type Colour, drawRing, type Image } from './image.ts';
import type { Show } from './paints.ts';
import { COLOUR_MAPS, paintField, paintWeights } from './paints.ts';
import { pixelOf } from './raster.ts';

/** No heat map has this colour. */
const MARK: Colour = [255, 90, 255];

function volumeLost(posed: Posed): Float32Array {
  const { analysis } = posed;
  if (analysis.skinning === 'linear') return measureCollapse(posed).field;
  // Dual quaternion skinning has no per-vertex collapse, so each vertex shows the volume loss of its whole joint.
  const [lost, volumes, { joint }] = [measureVolume(posed), analysis.jointVolumes, analysis.segmentation];
  return Float32Array.from(joint, (j, v) => (posed.bodies[v] < 0 ? lost[j] / volumes[j] : 0));
}

function bendTaken({ analysis }: Posed): Float32Array {
  const field = new Float32Array(analysis.surface.vertexCount);
  // Skin that has taken all of the bend is left plain, like that which has taken none, so that only the passage shows.
  for (const { samples } of measureBendProfiles(analysis))
    for (const [i, weight] of samples.weights.entries())
      if (weight > 0.02 && weight < 0.98) field[samples.vertices[i]] = weight;
  return field;
}

/** The values at the end of the colour maps, as their labels give them: a ratio of lengths, and fractions of the size. */
const FULL_SCALE = { stretch: 3, lag: 0.1, roughness: 0.01 };

/** The value of each vertex in each heat map of a pose, from 0 at the start of its colour map to 1 at the end. */
const FIELDS: Record<Exclude<Show, 'shaded' | 'weights'>, (posed: Posed) => Float32Array> = {
  stretch: (posed) => measureStretch(posed).field.map((strain) => 0.5 + strain / (2 * Math.log(FULL_SCALE.stretch))),
  volume: volumeLost,
  lag: ({ analysis, pose }) =>
    measureMisweights(analysis, surveyWeights(analysis).lagging, pose).field.map((lag) => lag / FULL_SCALE.lag),
  bend: bendTaken,
  roughness: ({ analysis, pose }) =>
    measureMisweights(analysis, surveyWeights(analysis).noise, pose).field.map(
      (height) => height / FULL_SCALE.roughness,
    ),
  pinch: (posed) => measureCollapse(posed).field.map(radiusLost),
};

/**
 * The vertex colours of a heat map, or undefined for `shaded`. `bone` matters only for `weights`.
 * @example const colours = paintFor(analysis, pose, 'stretch');
 */
export function paintFor(analysis: Analysis, pose: Pose, show: Show, bone: number = 0): Uint8Array | undefined {
  if (show === 'shaded') return undefined;
  if (show === 'weights') return paintWeights(analysis.weights, bone);
  return paintField(COLOUR_MAPS[show], FIELDS[show](applyPose(analysis, pose)));
}

/**
 * The pose in which no joint is rotated.
 * @example const rest = restPose(analysis);
 */
export function restPose({ rig }: Analysis): Pose {
  return new PoseBuilder(rig).toPose('rest');
}

function vertexAt({ surface }: Analysis, point: Vec3): number {
  const hit = surface.bvh.nearest(point);
  return hit ? nearestCorner(surface.triangles, hit) : 0;
}

/**
 * Rings a region of the skin in a picture that `camera` took of a pose, and returns that picture.
 * @example markPlace(image, analysis, pose, camera, finding.place);
 */
export function markPlace(
  image: Image,
  analysis: Analysis,
  pose: Pose,
  camera: Camera,
  place: { centre: Vec3; radius: number },
): Image {
  const posed = add(pointAt(analysis.pose(pose), vertexAt(analysis, place.centre)), analysis.surface.bounds.centre);
  const radius = clamp((1.2 * place.radius) / camera.span, 0.06, 0.4) * image.width;
  drawRing(image, pixelOf(camera, posed, image.width), radius, MARK);
  return image;
}

/**
 * A close-up camera on a region of the skin, which follows it into the pose. `place` is a sphere in the bind pose, in
 * metres.
 * @example const camera = placeView(analysis, pose, { centre: [0.4, 1.4, 0], radius: 0.05 });
 */
export function placeView(analysis: Analysis, pose: Pose, place: { centre: Vec3; radius: number }): Camera {
  const { surface, rig, segmentation } = analysis;
  const vertex = vertexAt(analysis, place.centre);
  const bone = rig.bones[segmentation.owner[vertex]];
  const outward = addScaled(
    addScaled(pointAt(surface.normals, vertex), direction(bone.head, place.centre), 0.5),
    rig.frame.forward,
    0.5,
  );
  const span = Math.min(
    0.7 * surface.size,
    Math.max(3 * place.radius, 7 * segmentation.radius[bone.index], 0.08 * surface.size),
  );
  const posed = add(pointAt(analysis.pose(pose), vertex), surface.bounds.centre);
  // If bad weights drag the vertex far away, aim at where its bone would carry it rigidly, and widen the view.
  const rigidPosition = transformPoint(pose.matrices[bone.index], pointAt(surface.positions, vertex));
  const isTorn = distance(rigidPosition, posed) > span / 2;
  const width = isTorn ? Math.min(0.7 * surface.size, 2.4 * distance(rigidPosition, posed)) : span;
  return lookAt(
    isTorn ? rigidPosition : posed,
    transformDirection(pose.matrices[bone.index], outward),
    rig.frame.up,
    width,
    width / 2,
  );
}

import type { SideMarkers } from '../../anatomy/markers.ts';
import { DIGITS } from '../../anatomy/names.ts';
import { clamp, range } from '../../core/numbers.ts';
import { rotate, rotationAbout } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import { addScaled, cross, direction, dot, lerp, mean, perpendicularTo, scale, subtract } from '../../core/vector.ts';
import { extentOf } from '../../geometry/bounds.ts';
import type { Bvh } from '../../geometry/bvh.ts';
import { alongLine } from '../../geometry/polyline.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { findBranches, findWeb, guessFingertips } from './fingertips.ts';
import { type HandVolume, handVolume, sliceAt, traceDigit } from './hand-volume.ts';
import { type BoneSketch, chainOf } from './sketch.ts';

/** Where a digit starts, as a fraction of the hand's length, and where its joints lie, as fractions of its own. */
const DIGIT_SHAPES = {
  thumb: { starts: 0.18, joints: [0, 0.4, 0.72, 1] },
  finger: { starts: 0.48, joints: [0, 0.45, 0.74, 1] },
};

const RAYS = 12;

/**
 * The centre of a finger's cross-section, by casting a fan of rays. Nothing, if the mesh does not enclose it within
 * `reach`.
 */
function middleOfFinger(bvh: Bvh, start: Vec3, along: Vec3, reach: number): Vec3 | undefined {
  const first = perpendicularTo(along);
  const rays = range(RAYS).map((ray) => rotate(rotationAbout(along, (360 * ray) / RAYS), first));
  let middle = start;
  for (let round = 0; round < 4; round++) {
    const hits = rays.flatMap((rayDirection) =>
      [bvh.cast(middle, rayDirection, { facing: 'back', far: reach })].flatMap((hit) =>
        hit ? [addScaled(middle, rayDirection, hit.distance)] : [],
      ),
    );
    if (hits.length < (round < 2 ? 0.7 * RAYS : RAYS)) return undefined;
    middle = lerp(middle, mean(hits), 1.6);
  }
  return middle;
}

/**
 * Voxels blur fingers that nearly touch, and traces crowd together toward the wrist. So a joint is centred again on the
 * mesh where its finger is free, and where it is fused it goes into an even lane between the knuckle and the tip.
 */
function intoLanes(bvh: Bvh, volume: HandVolume, fingers: readonly Vec3[][], along: Vec3, thumbward: Vec3): Vec3[][] {
  const across = (point: Vec3): number => dot(point, thumbward);
  const span = across(fingers[0][3]) - across(fingers[fingers.length - 1][3]);
  const palm = extentOf(sliceAt(volume, mean(fingers.map(([knuckle]) => knuckle)), along), thumbward);
  // The root of the thumb can widen the slice, so the lanes count from the little finger's side.
  const width = Math.min(palm.size / fingers.length, (1.15 * span) / (fingers.length - 1));
  const isPalm = palm.size > 0.5 * span;
  return fingers.map((points, finger) => {
    const knuckle = isPalm ? palm.low + (fingers.length - finger - 0.5) * width : across(points[0]);
    const inLane = (joint: number, offset: number): Vec3 => {
      const slice = sliceAt(volume, points[joint], direction(points[joint], points[joint + 1]));
      const lane = slice.filter((other) => Math.abs(across(other) - offset) < width / 4);
      return extentOf(slice, thumbward).size < 1.5 * width ? mean(slice) : lane.length > 0 ? mean(lane) : points[joint];
    };
    const reach = isPalm ? width : palm.size;
    const outer = [1, 2].map((joint) => {
      const point = inLane(joint, knuckle + (across(points[3]) - knuckle) * DIGIT_SHAPES.finger.joints[joint]);
      return middleOfFinger(bvh, point, direction(points[joint - 1], points[joint + 1]), reach) ?? point;
    });
    // A finger that is free near its root shows where its knuckle is.
    const root = middleOfFinger(bvh, lerp(inLane(0, knuckle), outer[0], 0.6), direction(points[0], outer[0]), reach);
    return [inLane(0, root ? across(lerp(outer[0], root, 1.5)) : knuckle), ...outer, points[3]];
  });
}

/**
 * The bones of a hand and its digits, in body space. `outward` is 1 for the left hand and -1 for the right.
 * @example const bones = handBones(volume, markers.left, shoulder, forearm, 1);
 */
export function handBones(
  { mesh, bvh }: { mesh: TriangleMesh; bvh: Bvh },
  marked: SideMarkers,
  shoulder: Vec3,
  { head: elbow, tail: wrist, bends }: BoneSketch,
  outward: number,
): BoneSketch[] {
  const volume = handVolume(mesh, elbow, wrist, shoulder);
  const branches = volume ? findBranches(volume) : [];
  const tips = DIGITS.some((name) => marked[name]) ? marked : guessFingertips(volume, branches);
  const names = DIGITS.filter((name) => tips[name]);
  // Knuckles lie a little inside the web. Fingers that part later than this are fused, and their web tells nothing.
  const web = (volume && findWeb(volume, branches)) ?? 1;
  const knuckles = web < 0.7 ? clamp(web - 0.1, 0.38, 0.53) : DIGIT_SHAPES.finger.starts;
  const traces = names.map((name) => {
    const [{ starts, joints }, tip] = [DIGIT_SHAPES[name === 'thumb' ? name : 'finger'], tips[name] as Vec3];
    const traced = volume ? traceDigit(volume, tip, (name === 'thumb' ? starts : knuckles) * volume.length) : [];
    return joints.map((fraction) => alongLine(traced.length > 2 ? traced : [lerp(wrist, tip, starts), tip], fraction));
  });
  const [thumbs, traced] = [traces.slice(0, tips.thumb ? 1 : 0), traces.slice(tips.thumb ? 1 : 0)];
  const tail = traced.length > 0 ? mean(traced.map(([knuckle]) => knuckle)) : lerp(elbow, wrist, 1.3);
  const along = direction(wrist, tail);
  const thumbward = perpendicularTo(along, subtract(traced[0]?.[1] ?? tail, traced.at(-1)?.[1] ?? tail), bends);
  const palm = scale(cross(along, thumbward), outward);
  const digits = [
    ...thumbs,
    ...(volume && traced.length > 1 ? intoLanes(bvh, volume, traced, along, thumbward) : traced),
  ];
  return [
    ...chainOf(['hand'], 'forearm', [wrist, tail], palm),
    ...names.flatMap((name, i) =>
      chainOf(
        [`${name}1`, `${name}2`, `${name}3`],
        'hand',
        digits[i],
        name === 'thumb' ? subtract(palm, thumbward) : palm,
      ),
    ),
  ];
}

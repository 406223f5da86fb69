import { extentOf } from '../../geometry/bounds.ts';
import { alongLine } from '../../geometry/polyline.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { cross, direction, dot, mean, mix, scale, squareTo, subtract, type Vec3 } from '../../geometry/vector.ts';
import { DIGITS } from '../../rig/names.ts';
import { guessFingertips } from './fingertips.ts';
import { type HandVolume, handVolume, sliceAt, traceDigit } from './hand-volume.ts';
import type { SideMarkers } from './markers.ts';
import { type BoneSketch, chainOf } from './sketch.ts';

/** The share of the hand's length at which a digit starts, and the shares of its own length at which its joints lie. */
const DIGIT_SHAPES = {
  thumb: { starts: 0.18, joints: [0, 0.4, 0.72, 1] },
  finger: { starts: 0.5, joints: [0, 0.45, 0.74, 1] },
};

/**
 * Traces crowd together toward the wrist, so where fingers have no gap between them they are put into even lanes: the
 * knuckles across the palm, and fused joints on the way from there to the tip.
 */
function intoLanes(volume: HandVolume, fingers: readonly Vec3[][], along: Vec3, thumbward: Vec3): Vec3[][] {
  const across = (point: Vec3): number => dot(point, thumbward);
  const span = across(fingers[0][1]) - across(fingers[fingers.length - 1][1]);
  const lane = span / (fingers.length - 1);
  const palm = extentOf(sliceAt(volume, mean(fingers.map(([knuckle]) => knuckle)), along), thumbward);
  // The root of the thumb can widen the slice, so the lanes count from the little finger's side.
  const width = Math.min(palm.size / fingers.length, 1.15 * lane);
  return fingers.map((points, finger) => {
    const knuckle = palm.size > 0.8 * span ? palm.low + (fingers.length - finger - 0.5) * width : across(points[0]);
    return points.map((point, joint) => {
      const slice = joint < 3 ? sliceAt(volume, point, direction(point, points[joint + 1])) : [point];
      if (extentOf(slice, thumbward).size < 1.5 * width) return joint < 3 ? mean(slice) : point;
      const place = knuckle + (across(points[3]) - knuckle) * DIGIT_SHAPES.finger.joints[joint];
      const inLane = slice.filter((other) => Math.abs(across(other) - place) < width / 4);
      return inLane.length > 0 ? mean(inLane) : point;
    });
  });
}

/** `outward` is 1 for the left hand and -1 for the right. */
export function handBones(
  mesh: TriangleMesh,
  marked: SideMarkers,
  shoulder: Vec3,
  elbow: Vec3,
  wrist: Vec3,
  outward: number,
): BoneSketch[] {
  const volume = handVolume(mesh, elbow, wrist, shoulder);
  const tips = DIGITS.some((name) => marked[name]) ? marked : guessFingertips(volume);
  const names = DIGITS.filter((name) => tips[name]);
  const traces = names.map((name) => {
    const [{ starts, joints }, tip] = [DIGIT_SHAPES[name === 'thumb' ? name : 'finger'], tips[name] as Vec3];
    const traced = volume ? traceDigit(volume, tip, starts * volume.length) : [];
    return joints.map((share) => alongLine(traced.length > 2 ? traced : [mix(wrist, tip, starts), tip], share));
  });
  const [thumbs, traced] = [traces.slice(0, tips.thumb ? 1 : 0), traces.slice(tips.thumb ? 1 : 0)];
  const tail = traced.length > 0 ? mean(traced.map(([knuckle]) => knuckle)) : mix(elbow, wrist, 1.3);
  const along = direction(wrist, tail);
  const thumbward = squareTo(along, subtract(traced[0]?.[1] ?? tail, traced.at(-1)?.[1] ?? tail), [0, 0, 1]);
  const palm = scale(cross(along, thumbward), outward);
  const digits = [...thumbs, ...(volume && traced.length > 1 ? intoLanes(volume, traced, along, thumbward) : traced)];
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

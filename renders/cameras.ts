// Cameras come from the posed skeleton and the character's size at rest, so a change of weights never moves them.

import { type BodyFrame, type Bone, carriedBy, deformingBones, type Hand, type Rig } from '../anatomy/rig.ts';
import { clamp, radians } from '../core/numbers.ts';
import { decompose, IDENTITY, invert, multiply, transformDirection, transformPoint } from '../core/transform.ts';
import {
  add,
  addScaled,
  cross,
  direction,
  distance,
  dot,
  length,
  mean,
  normalize,
  perpendicularTo,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { Pose } from '../poses/pose.ts';
import { degreesApart } from '../poses/pose.ts';

/** An orthographic camera with a square view, in world space. `right`, `up` and `back` are an orthonormal basis. */
export interface Camera {
  /** The point that the camera looks at, in metres. */
  readonly centre: Vec3;
  readonly right: Vec3;
  readonly up: Vec3;
  /** From the centre toward the viewer. */
  readonly back: Vec3;
  /** The width and height of the view, in metres. */
  readonly span: number;
  /** The distance from the centre to the near plane, in metres. `Infinity` clips nothing. */
  readonly clip: number;
}

/**
 * A camera that looks at `centre`. `from` is the direction toward the viewer; `span` and `clip` are in metres.
 * @example const front = lookAt([0, 1, 0], [0, 0, 1], [0, 1, 0], 2);
 */
export function lookAt(centre: Vec3, from: Vec3, upward: Vec3, span: number, clip: number = Infinity): Camera {
  const back = normalize(from, [0, 0, 1]);
  const up = perpendicularTo(back, upward);
  return { centre, right: cross(up, back), up, back, span, clip };
}

/**
 * A camera turned about its centre, in degrees. The azimuth runs from the body's front toward its left, and the elevation up.
 * @example const side = orbited(overview(rig, pose), rig.frame, 90, 0);
 */
export function orbited(camera: Camera, frame: Omit<BodyFrame, 'centre'>, azimuth: number, elevation: number): Camera {
  const [turn, tilt] = [azimuth, elevation].map(radians);
  const level = addScaled(scale(frame.forward, Math.cos(turn)), frame.left, Math.sin(turn));
  const back = addScaled(scale(level, Math.cos(tilt)), frame.up, Math.sin(tilt));
  const up = addScaled(scale(frame.up, Math.cos(tilt)), level, -Math.sin(tilt));
  return lookAt(camera.centre, back, up, camera.span, camera.clip);
}

/**
 * A camera moved and widened to show some points, with a margin. `size` is the character's, in metres.
 * @example const camera = framed(side, boneEnds(rig, pose), rig.size);
 */
export function framed(view: Camera, points: readonly Vec3[], size: number): Camera {
  const { low, high, centre } = boundsOf(
    points.flatMap((point) => [dot(point, view.right), dot(point, view.up), dot(point, view.back)]),
  );
  return {
    ...view,
    centre: add(scale(view.right, centre[0]), add(scale(view.up, centre[1]), scale(view.back, centre[2]))),
    span: Math.max(high[0] - low[0], high[1] - low[1], 0.6 * size) + 0.16 * size,
  };
}

/**
 * The heads and tails of the deforming bones in a pose.
 * @example const { low, high } = boundsOf(boneEnds(rig, pose).flat());
 */
export function boneEnds(rig: Rig, pose: Pose): Vec3[] {
  return deformingBones(rig).flatMap((bone) =>
    [bone.head, bone.tail].map((point) => transformPoint(pose.matrices[bone.index], point)),
  );
}

/**
 * A camera that frames the whole posed skeleton from the front left, or from behind.
 * @example const camera = overview(rig, pose, 'back');
 */
export function overview(rig: Rig, pose: Pose, side: 'front' | 'back' = 'front'): Camera {
  const { left, up, forward } = rig.frame;
  const hand = rig.plan === 'hand' ? rig.hands[0] : undefined;
  const front = hand
    ? addScaled(hand.palm, hand.thumbward, 0.6)
    : addScaled(forward, left, rig.humanoids.length > 0 ? 0.6 : 1.6);
  const view = lookAt(
    [0, 0, 0],
    addScaled(scale(normalize(front), side === 'front' ? 1 : -1), up, hand ? 0 : 0.2),
    hand?.along ?? up,
    1,
  );
  return framed(view, boneEnds(rig, pose), rig.size);
}

function handViews(rig: Rig, pose: Pose, hand: Hand): Camera[] {
  const matrix = pose.matrices[hand.wrist];
  const ends = hand.digits.flatMap((digit) => digit.bones).map((bone) => rig.bones[bone]);
  const reach = Math.max(...ends.map((bone) => distance(bone.tail, rig.bones[hand.wrist].head)));
  const centre = mean(ends.map((bone) => transformPoint(pose.matrices[bone.index], bone.head)));
  const views = [
    add(hand.palm, add(scale(hand.thumbward, 0.5), scale(hand.along, 0.3))),
    add(scale(hand.palm, -0.6), add(scale(hand.thumbward, -0.3), hand.along)),
  ];
  return views.map((from, i) =>
    lookAt(
      centre,
      transformDirection(matrix, from),
      transformDirection(matrix, i === 0 ? hand.along : scale(hand.palm, -1)),
      1.3 * reach,
      reach,
    ),
  );
}

/**
 * Two close-up cameras on a joint: one along its swing axis from outside the body, and one from the other side.
 * @example const [outer, inner] = jointViews(rig, pose, rig.bones[elbow]);
 */
export function jointViews(rig: Rig, pose: Pose, bone: Bone): Camera[] {
  const { left, up, forward } = rig.frame;
  const parentMatrix = pose.matrices[bone.parent] ?? IDENTITY;
  const [x, y, z] = decompose(multiply(invert(parentMatrix), pose.matrices[bone.index])).rotation;
  const along = direction(bone.head, bone.tail, up);
  const swing = reject(normalize([x, y, z]), along);
  const outward = add(
    scale(left, Math.sign(Math.round((100 * dot(subtract(bone.head, rig.frame.centre), left)) / rig.size)) || 1),
    add(scale(forward, 1.1), scale(up, 0.9)),
  );
  const axis = length(swing) > 0.5 ? normalize(swing) : perpendicularTo(along, forward, left);
  const boneLength = (member: Bone | undefined): number => (member?.deforms ? distance(member.head, member.tail) : 0);
  const span =
    clamp(1.6 * Math.max(boneLength(bone), boneLength(rig.bones[bone.parent])), 0.12 * rig.size, 0.4 * rig.size) +
    0.06 * rig.size;
  const centre = transformPoint(pose.matrices[bone.index], bone.head);
  const first = scale(axis, dot(axis, outward) < -1e-3 ? -1 : 1);
  // The second view also swings toward the front or the back, to see past the body.
  const second =
    Math.abs(dot(first, left)) > 0.7 && bone.side
      ? addScaled(scale(first, 0.3), forward, -1)
      : addScaled(scale(first, -1), outward, 0.15);
  return [addScaled(first, outward, 0.15), second].map((from) =>
    lookAt(
      centre,
      transformDirection(parentMatrix, from),
      Math.abs(dot(normalize(from), up)) > 0.8 ? scale(forward, -1) : up,
      span,
    ),
  );
}

/**
 * The angle by which a pose turns a bone against its parent, in degrees.
 * @example turnOf(rig, pose, pose.stressed[0]);
 */
export function turnOf({ bones }: Rig, { matrices }: Pose, bone: number): number {
  return degreesApart(matrices[bones[bone].parent] ?? IDENTITY, matrices[bone]);
}

/**
 * Up to `count` close-up cameras on the joints that a pose stresses. All fingers of a hand count as one joint.
 * @example const [camera] = closeUps(rig, pose, 1);
 */
export function closeUps(rig: Rig, pose: Pose, count: number): Camera[] {
  const inHand = rig.hands.map((hand) => carriedBy(rig, hand.wrist));
  const viewsByTarget = new Map<Hand | Bone, Camera[]>();
  for (const index of pose.stressed) {
    const bone = rig.bones[index];
    const hand = rig.hands.find((candidate, i) => inHand[i][index] && candidate.wrist !== index);
    const minor = bone.role === 'clavicle' || bone.role === 'twist';
    if (viewsByTarget.size < count && !minor && !viewsByTarget.has(hand ?? bone))
      viewsByTarget.set(hand ?? bone, hand ? handViews(rig, pose, hand) : jointViews(rig, pose, bone));
  }
  return [0, 1].flatMap((view) => [...viewsByTarget.values()].map((views) => views[view])).slice(0, count);
}

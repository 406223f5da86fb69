// A turntable camera, as in Blender. Points are in world space, in metres; pixels count from the viewport's top left.

import { computed, signal } from '@preact/signals';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { clamp } from '../../core/numbers.ts';
import { add, addScaled, cross, dot, normalize, scale, subtract, type Vec3 } from '../../core/vector.ts';
import { surface, survey } from './opened.ts';

/** A position or offset in the viewport, in CSS pixels, with y down. */
export type Pixel = readonly [number, number];

/** The tangent of half the vertical field of view. `flat` is narrow enough to pass for an orthographic camera. */
const TAN_HALF_FOV = { perspective: 0.25, flat: 0.004 };

/** The size of the canvas, in CSS pixels. */
export const viewport = signal({ width: 1, height: 1 });
/** The character's up and forward directions, which orient the turntable. */
export const bodyFrame = signal<Pick<BodyFrame, 'up' | 'forward'>>(
  survey.rig?.frame ?? { up: [0, 1, 0], forward: [0, 0, 1] },
);
/** The camera's state. Yaw and pitch are in radians; `span` is the view's height at the target, in metres. */
export const orbit = signal({
  target: surface.bounds.centre,
  yaw: survey.rig ? 0.35 : 0,
  pitch: survey.rig ? 0.08 : 0,
  span: 1.25 * surface.size,
  flat: false,
});

/** The camera's position, orthonormal basis, field of view and distance to the target, derived from `orbit`. */
export const view = computed(() => {
  const { target, yaw, pitch, span, flat } = orbit.value;
  const { up: vertical, forward } = bodyFrame.value;
  const level = addScaled(scale(forward, Math.cos(yaw)), cross(vertical, forward), Math.sin(yaw));
  const back = addScaled(scale(level, Math.cos(pitch)), vertical, Math.sin(pitch));
  const right = cross(vertical, level);
  const tanHalfFov = flat ? TAN_HALF_FOV.flat : TAN_HALF_FOV.perspective;
  const distance = span / 2 / tanHalfFov;
  return { eye: addScaled(target, back, distance), right, up: cross(back, right), back, tanHalfFov, distance };
});

/**
 * The world size of a pixel at the depth of a point.
 * @example const radiusInPixels = radius / metresPerPixel(hit.point);
 */
export function metresPerPixel(point: Vec3): number {
  const { eye, back, tanHalfFov } = view.value;
  return (2 * tanHalfFov * dot(subtract(eye, point), back)) / viewport.value.height;
}

/**
 * Projects a world-space point to the viewport.
 * @example const [x, y] = pixelOf(posedHead(bone));
 */
export function pixelOf(point: Vec3): Pixel {
  const { eye, right, up } = view.value;
  const [offset, unit] = [subtract(point, eye), metresPerPixel(point)];
  return [viewport.value.width / 2 + dot(offset, right) / unit, viewport.value.height / 2 - dot(offset, up) / unit];
}

/**
 * The picking ray through a pixel: its origin and unit direction.
 * @example const { from, toward } = rayThrough(mouse.value);
 */
export function rayThrough([x, y]: Pixel): { from: Vec3; toward: Vec3 } {
  const { eye, right, up, back, tanHalfFov, distance } = view.value;
  const { width, height } = viewport.value;
  const toward = normalize(
    addScaled(
      addScaled(scale(back, -1), right, (tanHalfFov * (2 * x - width)) / height),
      up,
      (tanHalfFov * (height - 2 * y)) / height,
    ),
  );
  // Start near the character: rays are cast in single precision, and the eye may be very far away.
  return { from: addScaled(eye, toward, Math.max(0, distance - 3 * surface.size)), toward };
}

/**
 * The world-space offset, parallel to the image plane, that moves a point by so many pixels.
 * @example const moved = add(point, offsetOnScreen(point, [10, 0]));
 */
export function offsetOnScreen(point: Vec3, [x, y]: Pixel): Vec3 {
  const unit = metresPerPixel(point);
  return addScaled(scale(view.value.right, x * unit), view.value.up, -y * unit);
}

/**
 * Orbits the camera by angles in radians. Pitch stops at the poles.
 * @example turnView(Math.PI / 12, 0);
 */
export function turnView(yaw: number, pitch: number): void {
  orbit.value = {
    ...orbit.value,
    yaw: orbit.value.yaw + yaw,
    pitch: clamp(orbit.value.pitch + pitch, -Math.PI / 2, Math.PI / 2),
  };
}

/**
 * Pans so that the scene moves by so many pixels.
 * @example panView([20, 0]);
 */
export function panView([x, y]: Pixel): void {
  orbit.value = { ...orbit.value, target: add(orbit.value.target, offsetOnScreen(orbit.value.target, [-x, -y])) };
}

/**
 * Scales the height of the view. A factor below 1 zooms in.
 * @example zoomView(0.8);
 */
export function zoomView(factor: number): void {
  orbit.value = { ...orbit.value, span: clamp(orbit.value.span * factor, 0.01 * surface.size, 20 * surface.size) };
}

/**
 * Sets the camera's yaw and pitch, in radians.
 * @example viewFrom(0, 0); // the front
 */
export function viewFrom(yaw: number, pitch: number): void {
  orbit.value = { ...orbit.value, yaw, pitch };
}

/**
 * Frames a square `width` metres wide around `target`. `back` is the unit direction toward the camera, if it should
 * change.
 * @example frameView(surface.bounds.centre, 1.2 * surface.size);
 */
export function frameView(target: Vec3, width: number, back?: Vec3): void {
  const { up, forward } = bodyFrame.value;
  const angles = back && {
    yaw: Math.atan2(dot(back, cross(up, forward)), dot(back, forward)),
    pitch: Math.asin(clamp(dot(back, up), -1, 1)),
  };
  orbit.value = {
    ...orbit.value,
    ...angles,
    target,
    span: width * Math.max(1, viewport.value.height / viewport.value.width),
  };
}

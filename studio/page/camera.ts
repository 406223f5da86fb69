// A turntable round a target, as in Blender. Points are in the world; pixels count from the viewport's top left.

import { computed, signal } from '@preact/signals';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { clamp } from '../../core/numbers.ts';
import { add, addScaled, cross, dot, normalize, scale, subtract, type Vec3 } from '../../core/vector.ts';
import { surface, survey } from './opened.ts';

export type Pixel = readonly [number, number];

/** Half the height of the view over its distance: a long lens, and one so long that it is as good as orthographic. */
const SLOPES = { perspective: 0.25, flat: 0.004 };

export const viewport = signal({ width: 1, height: 1 });
export const bodyFrame = signal<Pick<BodyFrame, 'up' | 'forward'>>(
  survey.rig?.frame ?? { up: [0, 1, 0], forward: [0, 0, 1] },
);
export const orbit = signal({
  target: surface.bounds.centre,
  yaw: survey.rig ? 0.35 : 0,
  pitch: survey.rig ? 0.08 : 0,
  span: 1.25 * surface.size,
  flat: false,
});

export const view = computed(() => {
  const { target, yaw, pitch, span, flat } = orbit.value;
  const { up: vertical, forward } = bodyFrame.value;
  const level = addScaled(scale(forward, Math.cos(yaw)), cross(vertical, forward), Math.sin(yaw));
  const back = addScaled(scale(level, Math.cos(pitch)), vertical, Math.sin(pitch));
  const right = cross(vertical, level);
  const slope = flat ? SLOPES.flat : SLOPES.perspective;
  const distance = span / 2 / slope;
  return { eye: addScaled(target, back, distance), right, up: cross(back, right), back, slope, distance };
});

/** How large a pixel is at the depth of a point. */
export function metresPerPixel(point: Vec3): number {
  const { eye, back, slope } = view.value;
  return (2 * slope * dot(subtract(eye, point), back)) / viewport.value.height;
}

export function pixelOf(point: Vec3): Pixel {
  const { eye, right, up } = view.value;
  const [offset, unit] = [subtract(point, eye), metresPerPixel(point)];
  return [viewport.value.width / 2 + dot(offset, right) / unit, viewport.value.height / 2 - dot(offset, up) / unit];
}

export function rayThrough([x, y]: Pixel): { from: Vec3; toward: Vec3 } {
  const { eye, right, up, back, slope, distance } = view.value;
  const { width, height } = viewport.value;
  const toward = normalize(
    addScaled(
      addScaled(scale(back, -1), right, (slope * (2 * x - width)) / height),
      up,
      (slope * (height - 2 * y)) / height,
    ),
  );
  // From near the character, as the rays are cast in single precision.
  return { from: addScaled(eye, toward, Math.max(0, distance - 3 * surface.size)), toward };
}

/** The move, square to the view, that takes a point so many pixels across the screen. */
export function offsetOnScreen(point: Vec3, [x, y]: Pixel): Vec3 {
  const unit = metresPerPixel(point);
  return addScaled(scale(view.value.right, x * unit), view.value.up, -y * unit);
}

export function turnView(yaw: number, pitch: number): void {
  orbit.value = {
    ...orbit.value,
    yaw: orbit.value.yaw + yaw,
    pitch: clamp(orbit.value.pitch + pitch, -Math.PI / 2, Math.PI / 2),
  };
}

export function panView([x, y]: Pixel): void {
  orbit.value = { ...orbit.value, target: add(orbit.value.target, offsetOnScreen(orbit.value.target, [-x, -y])) };
}

export function zoomView(factor: number): void {
  orbit.value = { ...orbit.value, span: clamp(orbit.value.span * factor, 0.01 * surface.size, 20 * surface.size) };
}

export function viewFrom(yaw: number, pitch: number): void {
  orbit.value = { ...orbit.value, yaw, pitch };
}

/** Fits a square of this width into the view, and looks at it from `back` if that is given. */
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

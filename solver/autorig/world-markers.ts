// Guessed places and directions as a marker file has them.

import type { BodyFrame } from '../../anatomy/rig.ts';
import { transformPoint } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import type { ShapeView } from './shape.ts';

/**
 * From body space to the world, with the digits that matter at the body's size.
 * @example const placed = mapMarkers(markers, placeIn(view));
 */
export function placeIn({ toWorld, shape }: ShapeView): (point: Vec3) => Vec3 {
  const digits = Math.max(0, 4 - Math.floor(Math.log10(shape.size)));
  return (point) => transformPoint(toWorld, point).map((value) => Number(value.toFixed(digits)) + 0) as unknown as Vec3;
}

/**
 * The `up` and `forward` of a marker file.
 * @example const markers = { ...directionsOf(view.frame), chains };
 */
export function directionsOf({ up, forward }: BodyFrame): { up: Vec3; forward: Vec3 } {
  const rounded = (toward: Vec3): Vec3 => toward.map((value) => Number(value.toFixed(5)) + 0) as unknown as Vec3;
  return { up: rounded(up), forward: rounded(forward) };
}

import { transformPoint } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import { add, addScaled, distance, dot, lerp, pointAt, subtract } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type Hit, interpolateAt, nearestCorner } from '../../geometry/bvh.ts';
import { frameView, type Pixel, rayThrough } from './camera.ts';
import { surface } from './opened.ts';
import { pose, posedHead } from './posing.ts';
import { skin, uploaded } from './scene.ts';
import { selectedBone } from './state.ts';

/** A ray's hit on the posed skin, with its world-space point and the nearest welded vertex of the triangle. */
export interface Pick extends Hit {
  readonly point: Vec3;
  readonly vertex: number;
}

/**
 * The visible skin under a pixel, if any.
 * @example const vertex = pickAt(mouse.value)?.vertex;
 */
export function pickAt(pixel: Pixel): Pick | undefined {
  const { from, toward } = rayThrough(pixel);
  const hit = skin.cast(subtract(from, surface.bounds.centre), toward);
  return (
    hit && {
      ...hit,
      point: add(interpolateAt(skin.points, surface.triangles, hit), surface.bounds.centre),
      vertex: nearestCorner(surface.triangles, hit),
    }
  );
}

const SPIRAL_STEPS = 24;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Like `pickAt`, but on a miss it searches outward, up to a radius of `pixels`.
 * @example const hit = pickNear(mouse.value, 24);
 */
export function pickNear([x, y]: Pixel, pixels: number): Pick | undefined {
  // A spiral by the golden angle covers the disc evenly.
  for (let step = 0; step <= SPIRAL_STEPS; step++) {
    const [radius, angle] = [(step / SPIRAL_STEPS) * pixels, GOLDEN_ANGLE * step];
    const hit = pickAt([x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
    if (hit) return hit;
  }
  return undefined;
}

/**
 * The point midway between where the ray through a pixel enters the mesh and leaves it. A given `point` is returned
 * unchanged if it is already inside, or if the ray misses.
 * @example const joint = pickInside(mouse.value);
 */
export function pickInside(pixel: Pixel, point?: Vec3): Vec3 | undefined {
  const { from, toward } = rayThrough(pixel);
  const castFrom = (near: number, facing?: 'back'): number | undefined =>
    skin.cast(subtract(from, surface.bounds.centre), toward, { near, facing })?.distance;
  const entry = castFrom(0);
  if (entry === undefined) return point;
  const depth = point ? dot(subtract(point, from), toward) : 0;
  return depth > entry && castFrom(depth, 'back') !== undefined
    ? point
    : addScaled(from, toward, (entry + (castFrom(entry, 'back') ?? entry)) / 2);
}

/**
 * The world-space position of a welded vertex in the current pose.
 * @example const [x, y] = pixelOf(posedVertex(0));
 */
export function posedVertex(vertex: number): Vec3 {
  return add(pointAt(uploaded.value.points, vertex), surface.bounds.centre);
}

/**
 * Frames the posed character, ignoring stray meshes.
 * @example frameAll();
 */
export function frameAll(): void {
  const { centre, size } = boundsOf(
    skin.points.filter((_, i) => !surface.strayMeshes.includes(surface.meshOf[Math.floor(i / 3)])),
  );
  frameView(add(centre, surface.bounds.centre), 1.2 * size);
}

/**
 * Frames the selected bone.
 * @example frameSelected();
 */
export function frameSelected(): void {
  const bone = selectedBone.value;
  if (!bone) return;
  const [head, tail] = [posedHead(bone), transformPoint(pose.value.matrices[bone.index], bone.tail)];
  frameView(lerp(head, tail, 0.5), Math.max(3 * distance(head, tail), 0.1 * surface.size));
}

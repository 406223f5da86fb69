// Where one shell lies against or under another at rest.

import { indicesWhere, sum } from '../core/numbers.ts';
import { dot, pointAt } from '../core/vector.ts';
import { nearestCorner, type SurfacePoint } from '../geometry/bvh.ts';
import { neighboursOf } from '../geometry/topology.ts';
import type { Surface } from '../rig/surface.ts';
import { jointsBetween } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A vertex, and the place on another shell that it is near. */
export interface Contact extends SurfacePoint {
  readonly vertex: number;
  readonly gap: number;
}

/** As shares of the character's size. */
export const TOUCH_DISTANCE = 0.005;
const LAYER_DISTANCE = 0.02;

/** Whether two vertices belong to one part of the body. Limbs and fingers that merely meet do not. */
function samePartTest(rigged: RiggedSurface): (a: number, b: number) => boolean {
  const { rig } = rigged;
  const { owner } = rigged.segmentation;
  const digits = rig.digitOf;
  return (a: number, b: number): boolean => {
    const [first, second] = [rig.bones[owner[a]], rig.bones[owner[b]]];
    const otherFinger =
      digits[first.index] >= 0 && digits[second.index] >= 0 && digits[first.index] !== digits[second.index];
    const otherLeg =
      first.side &&
      second.side &&
      first.side !== second.side &&
      first.twin !== first.index &&
      (first.twin === second.index || first.role !== 'other');
    return jointsBetween(rig, first.index, second.index) <= 2 && !otherFinger && !otherLeg;
  };
}

/**
 * The vertices that touch another shell at rest, each with the point that it touches.
 * @example const contacts = findTouching(analysis, () => true);
 */
export function findTouching(
  rigged: RiggedSurface,
  takesPart: (vertex: number) => unknown,
  reach: number = TOUCH_DISTANCE,
): Contact[] {
  const { surface, rig } = rigged;
  if (surface.shells.length < 2) return [];
  const tree = surface.bvh;
  const samePart = samePartTest(rigged);
  const contacts: Contact[] = [];
  for (let vertex = 0; vertex < surface.vertexCount; vertex++) {
    const hit = takesPart(vertex)
      ? tree.nearest(pointAt(surface.positions, vertex), { far: reach * rig.size, skipGroup: surface.shellOf[vertex] })
      : undefined;
    const other = hit ? nearestCorner(surface.triangles, hit) : -1;
    if (hit && takesPart(other) && samePart(vertex, other))
      contacts.push({ vertex, triangle: hit.triangle, u: hit.u, v: hit.v, gap: hit.distance });
  }
  return contacts;
}

/** Vertices that lie just under another layer, which faces the same way as they do. */
export function findCovered(rigged: RiggedSurface, takesPart: (vertex: number) => unknown): Contact[] {
  const { surface, rig } = rigged;
  if (surface.shells.length < 2) return [];
  const tree = surface.bvh;
  const samePart = samePartTest(rigged);
  const covered: Contact[] = [];
  for (let vertex = 0; vertex < surface.vertexCount; vertex++) {
    if (!takesPart(vertex)) continue;
    const normal = pointAt(surface.normals, vertex);
    const hit = tree.cast(pointAt(surface.positions, vertex), normal, {
      near: 1e-4 * rig.size,
      far: LAYER_DISTANCE * rig.size,
      facing: 'back',
      skipGroup: surface.shellOf[vertex],
    });
    const other = hit ? nearestCorner(surface.triangles, hit) : -1;
    if (!hit || !takesPart(other) || !samePart(vertex, other) || dot(normal, pointAt(surface.normals, other)) < 0.7)
      continue;
    covered.push({ vertex, triangle: hit.triangle, u: hit.u, v: hit.v, gap: hit.distance });
  }
  return covered;
}

/** The contacts between the shells of a character at rest. */
export interface Layers {
  readonly touching: readonly Contact[];
  /** The area of the touching vertices, in square metres. */
  readonly touchingArea: number;
  /** The same, by the joint that the vertices lie round. */
  readonly touchingAreas: Float64Array;
  readonly covered: readonly Contact[];
}

/**
 * Which shells lie on which, among the vertices that take part.
 * @example const layers = findLayers(analysis, () => true);
 */
export function findLayers(rigged: RiggedSurface, takesPart: (vertex: number) => unknown): Layers {
  const touching = findTouching(rigged, takesPart);
  const touchingAreas = new Float64Array(rigged.rig.bones.length);
  const { surface, segmentation } = rigged;
  for (const { vertex } of touching) touchingAreas[segmentation.joint[vertex]] += surface.areas[vertex];
  return {
    touching,
    touchingAreas,
    touchingArea: sum(touching.map(({ vertex }) => surface.areas[vertex])),
    covered: findCovered(rigged, takesPart),
  };
}

/** Rays are cast from no more than about this many vertices of a character. */
const MAX_PROBES = 6000;

/** Vertices spread over the surface that are not inside their own shell at rest. */
export function findProbes(surface: Surface, takesPart: (vertex: number) => unknown): number[] {
  const stride = Math.ceil(surface.vertexCount / MAX_PROBES);
  const isClear = (v: number): boolean =>
    surface.bvh.cast(pointAt(surface.positions, v), pointAt(surface.normals, v), {
      onlyGroup: surface.shellOf[v],
      skipVertex: v,
      far: 0.1 * surface.size,
    })?.front !== false;
  return indicesWhere(
    surface.vertexCount,
    (v) => v % stride === 0 && takesPart(v) && neighboursOf(surface.topology, v).length > 2 && isClear(v),
  );
}

// Where one shell lies against or under another at rest.

import { indicesWhere } from '../core/numbers.ts';
import { dot, pointAt } from '../core/vector.ts';
import { type Hits, nearestCorner, type SurfacePoint } from '../geometry/bvh.ts';
import { pickIndices } from '../geometry/topology.ts';
import { selectPoints } from '../geometry/welded-mesh.ts';
import type { Surface } from '../rig/surface.ts';
import { type Bone, jointsBetween, type Rig } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A vertex, and the place on another shell that it is near. */
export interface Contact extends SurfacePoint {
  readonly vertex: number;
  readonly gap: number;
}

/** As fractions of the character's size. */
export const TOUCH_DISTANCE = 0.005;
const LAYER_DISTANCE = 0.02;

/** Whether two bones belong to one part of the body. Limbs and fingers that merely meet do not. */
function isSamePart(rig: Rig, first: Bone, second: Bone): boolean {
  const digits = rig.digitOf;
  const otherFinger =
    digits[first.index] >= 0 && digits[second.index] >= 0 && digits[first.index] !== digits[second.index];
  const otherLeg =
    first.side &&
    second.side &&
    first.side !== second.side &&
    first.twin !== first.index &&
    (first.twin === second.index || first.role !== 'other');
  return jointsBetween(rig, first.index, second.index) <= 2 && !otherFinger && !otherLeg;
}

/** The hits of queries from some vertices that lie on the same part of the body, at a vertex which passes a test. */
function contactsOf(
  { surface, rig, segmentation: { owner } }: RiggedSurface,
  vertices: readonly number[],
  { queries, triangles, us, vs, distances }: Hits,
  accepts: (other: number, vertex: number) => unknown,
): Contact[] {
  const contacts: Contact[] = [];
  for (let i = 0; i < queries.length; i++) {
    const vertex = vertices[queries[i]];
    const contact = { vertex, triangle: triangles[i], u: us[i], v: vs[i], gap: distances[i] };
    const other = nearestCorner(surface.triangles, contact);
    const isOnePart =
      owner[vertex] === owner[other] || isSamePart(rig, rig.bones[owner[vertex]], rig.bones[owner[other]]);
    if (isOnePart && accepts(other, vertex)) contacts.push(contact);
  }
  return contacts;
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
  const vertices = indicesWhere(surface.vertexCount, takesPart);
  const query = { far: reach * rig.size, skipGroups: pickIndices(surface.shellOf, vertices) };
  return contactsOf(
    rigged,
    vertices,
    surface.bvh.nearestToAll(selectPoints(surface.positions, vertices), query),
    takesPart,
  );
}

/** Vertices that lie under another layer, which faces the same way as they do. `reach` is a fraction of the size. */
export function findCovered(
  rigged: RiggedSurface,
  takesPart: (vertex: number) => unknown,
  reach: number = LAYER_DISTANCE,
): Contact[] {
  const { surface, rig } = rigged;
  if (surface.shells.length < 2) return [];
  const { positions, normals, shellOf } = surface;
  const vertices = indicesWhere(surface.vertexCount, takesPart);
  const hits = surface.bvh.castAll(selectPoints(positions, vertices), selectPoints(normals, vertices), {
    near: 1e-4 * rig.size,
    far: reach * rig.size,
    facing: 'back',
    skipGroups: pickIndices(shellOf, vertices),
  });
  return contactsOf(
    rigged,
    vertices,
    hits,
    (other, vertex) => takesPart(other) && dot(pointAt(normals, vertex), pointAt(normals, other)) >= 0.7,
  );
}

/** The contacts between the shells of a character at rest. */
export interface Layers {
  readonly touching: readonly Contact[];
  /** The area of the touching vertices in square metres, by the joint that they lie round. */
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
    covered: findCovered(rigged, takesPart),
  };
}

/** Rays are cast from no more than about this many vertices of a character. */
const MAX_PROBES = 6000;

/** Vertices spread over the surface that are not inside their own shell at rest. */
export function findProbes(surface: Surface, takesPart: (vertex: number) => unknown): number[] {
  const { positions, normals, shellOf, vertexCount, topology } = surface;
  const stride = Math.ceil(vertexCount / MAX_PROBES);
  const spread: number[] = [];
  for (let v = 0; v < vertexCount; v += stride)
    if (takesPart(v) && topology.offsets[v + 1] - topology.offsets[v] > 2) spread.push(v);
  const { queries, fronts } = surface.bvh.castAll(selectPoints(positions, spread), selectPoints(normals, spread), {
    onlyGroups: pickIndices(shellOf, spread),
    skipVertices: spread,
    far: 0.1 * surface.size,
  });
  const inside = new Set(queries.filter((_, hit) => !fronts[hit]));
  return spread.filter((_, query) => !inside.has(query));
}

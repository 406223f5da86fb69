// Where one shell lies against or under another at rest.

import { dot, pointAt } from '../core/vector.ts';
import { nearestCorner, type SurfacePoint } from '../geometry/bvh.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { treeOf } from '../rig/surface.ts';
import type { Rig } from './rig.ts';
import { digitsOf, hopsOf, segmentationOf } from './segmentation.ts';

/** A vertex, and the place on another shell that it is near. */
export interface Contact extends SurfacePoint {
  readonly vertex: number;
  readonly gap: number;
}

/** As shares of the character's size. */
export const TOUCH_DISTANCE = 0.005;
const LAYER_DISTANCE = 0.02;

/** Whether two vertices belong to one part of the body. Limbs and fingers that merely meet do not. */
function samePartTest(patch: WeldedMesh, rig: Rig): (a: number, b: number) => boolean {
  const { owner } = segmentationOf(patch, rig);
  const [hops, digits] = [hopsOf(rig), digitsOf(rig)];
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
    return hops(first.index, second.index) <= 2 && !otherFinger && !otherLeg;
  };
}

export function findTouching(
  patch: WeldedMesh,
  rig: Rig,
  takesPart: (vertex: number) => unknown,
  reach: number = TOUCH_DISTANCE,
): Contact[] {
  if (patch.shells.length < 2) return [];
  const tree = treeOf(patch);
  const samePart = samePartTest(patch, rig);
  const contacts: Contact[] = [];
  for (let vertex = 0; vertex < patch.vertexCount; vertex++) {
    const hit = takesPart(vertex)
      ? tree.nearest(pointAt(patch.positions, vertex), { far: reach * rig.size, skipGroup: patch.shellOf[vertex] })
      : undefined;
    const other = hit ? nearestCorner(patch.triangles, hit) : -1;
    if (hit && takesPart(other) && samePart(vertex, other))
      contacts.push({ vertex, triangle: hit.triangle, u: hit.u, v: hit.v, gap: hit.distance });
  }
  return contacts;
}

/** Vertices that lie just under another layer, which faces the same way as they do. */
export function findCovered(patch: WeldedMesh, rig: Rig, takesPart: (vertex: number) => unknown): Contact[] {
  if (patch.shells.length < 2) return [];
  const tree = treeOf(patch);
  const samePart = samePartTest(patch, rig);
  const covered: Contact[] = [];
  for (let vertex = 0; vertex < patch.vertexCount; vertex++) {
    if (!takesPart(vertex)) continue;
    const normal = pointAt(patch.normals, vertex);
    const hit = tree.cast(pointAt(patch.positions, vertex), normal, {
      near: 1e-4 * rig.size,
      far: LAYER_DISTANCE * rig.size,
      facing: 'back',
      skipGroup: patch.shellOf[vertex],
    });
    const other = hit ? nearestCorner(patch.triangles, hit) : -1;
    if (!hit || !takesPart(other) || !samePart(vertex, other) || dot(normal, pointAt(patch.normals, other)) < 0.7)
      continue;
    covered.push({ vertex, triangle: hit.triangle, u: hit.u, v: hit.v, gap: hit.distance });
  }
  return covered;
}

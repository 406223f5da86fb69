// Where a humanoid's chin and lips are, from the shape of the head. Face bones often lie far from what they move.

import { indicesWhere, maxBy, range } from '../core/numbers.ts';
import { addScaled, distanceBetween, dot, pointAt, scale, subtract, type Vec3 } from '../core/vector.ts';
import { nearestCorner } from '../geometry/bvh.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import type { Face, Rig } from './rig.ts';

/** A point of a face, in units of the height from the chin to the eyes: sideways, above the chin, and ahead of the hinge. */
export interface FacePoint {
  readonly side: number;
  readonly height: number;
  readonly ahead: number;
}

/** What is known of a mouth whose lips are apart. */
export interface Opening {
  /** How far the lips are ahead of the hinge. */
  readonly ahead: number;
  /** Whether a vertex of the lips is of the lower one. */
  readonly isLower: (vertex: number) => boolean;
  /** Whether the palate is above a vertex, as it is above the tongue and the floor of the mouth. */
  readonly isUnderPalate: (vertex: number) => boolean;
}

/** The landmarks of a face that has a jaw, in the units of `FacePoint`. */
export interface Mouth {
  /** The shell of the face's skin. */
  readonly shell: number;
  /** The height from the chin to the eyes, in metres. */
  readonly unit: number;
  readonly place: (point: Vec3) => FacePoint;
  /** How far the chin is ahead of the hinge. */
  readonly depth: number;
  /** The height at which the lips meet. */
  readonly height: number;
  /** It is absent if the lips are one surface. */
  readonly opening?: Opening;
}

/** On a person the lips meet at about this height. They are looked for in this range. */
const USUAL_HEIGHT = 0.33;
const SEARCH = { from: 0.08, to: 0.7, steps: 48 };
/** Neighbours on the profile that are this much farther apart along the skin than in the air lie on two lips. */
const DETOUR = 0.2;
/** The palate is at most this far above the lips. */
const PALATE = 0.35;

/**
 * Finds the chin and the line between the lips. `onHead` lists the vertices of the skin of the head.
 * @example const mouth = findMouth(surface, rig, rig.faces[0], onHead);
 */
export function findMouth(surface: WeldedMesh, rig: Rig, face: Face, onHead: readonly number[]): Mouth | undefined {
  const { positions, topology, triangles, shellOf, bvh } = surface;
  const { left, up, forward } = face.frame;
  if (!face.jaw || onHead.length === 0) return undefined;
  const { pivot } = face.jaw;
  const along = (axis: Vec3, v: number): number => dot(subtract(pointAt(positions, v), pivot), axis);
  const crown = along(up, maxBy(onHead, (v) => along(up, v)) as number);
  const chin = maxBy(onHead, (v) => along(forward, v) - along(up, v) - Math.abs(along(left, v))) as number;
  const [shell, base] = [shellOf[chin], along(up, chin)];
  const eyeLevel = face.eyes.length > 0 ? dot(subtract(rig.bones[face.eyes[0]].head, pivot), up) : (crown + base) / 2;
  const unit = eyeLevel - base;
  if (!(unit > 0.01 * rig.size && along(forward, chin) > 0.1 * unit)) return undefined;
  const place = (point: Vec3): FacePoint => {
    const offset = scale(subtract(point, pivot), 1 / unit);
    return { side: Math.abs(dot(offset, left)), height: dot(offset, up) - base / unit, ahead: dot(offset, forward) };
  };
  const landmarks = { shell, unit, place, depth: along(forward, chin) / unit };

  // The lower lip is near to the chin along the skin, and the upper lip only round the corner of the mouth.
  const fromChin = shortestPaths(positions, topology, [chin], { limit: 3 * unit }).distances;
  const profile = range(SEARCH.steps + 1).flatMap((step) => {
    const height = SEARCH.from + ((SEARCH.to - SEARCH.from) * step) / SEARCH.steps;
    const origin = addScaled(addScaled(pivot, up, base + height * unit), forward, (landmarks.depth + 2) * unit);
    const hit = bvh.cast(origin, scale(forward, -1), { onlyGroup: shell, far: 2.25 * unit });
    return hit ? { height, vertex: nearestCorner(triangles, hit) } : [];
  });
  const detourAt = (i: number): number => {
    const [below, above] = [profile[i - 1].vertex, profile[i].vertex];
    return (fromChin[above] - fromChin[below] - distanceBetween(positions, above, below)) / unit;
  };
  const slit = maxBy(
    indicesWhere(profile.length, (i) => i > 0 && Number.isFinite(detourAt(i))),
    detourAt,
  );
  if (slit === undefined || detourAt(slit) < DETOUR) return { ...landmarks, height: USUAL_HEIGHT };
  const lips = [profile[slit - 1], profile[slit]];
  const { seedOf } = shortestPaths(
    positions,
    topology,
    lips.map(({ vertex }) => vertex),
    { limit: 2 * unit },
  );
  const height = (lips[0].height + lips[1].height) / 2;
  const isUnderPalate = (v: number): boolean => {
    const point = pointAt(positions, v);
    const far = (height + PALATE - place(point).height) * unit;
    return far > 0 && bvh.cast(point, up, { far, facing: 'front', onlyGroup: shell, skipVertex: v }) !== undefined;
  };
  const ahead = Math.max(...lips.map(({ vertex }) => place(pointAt(positions, vertex)).ahead));
  return { ...landmarks, height, opening: { ahead, isLower: (v) => seedOf[v] === lips[0].vertex, isUnderPalate } };
}

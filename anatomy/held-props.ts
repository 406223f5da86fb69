// A sword or a staff that is one shell with the hand. Its far end may lie nearest to the head or a foot, but it hangs
// from the hand alone.

import { listOf, quantile, range, smoothstep } from '../core/numbers.ts';
import { rotate, rotationAbout } from '../core/transform.ts';
import { direction, distance, distanceToSegment, dot, perpendicularTo, pointAt, subtract } from '../core/vector.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { carriedBy, hasEnd, type Limb, type Rig } from './rig.ts';

/** Skin passes from the hand to its prop between these distances from the hand's bones, in lengths of the forearm. */
const GRIP = [0.2, 0.4] as const;
/** A prop stands out by at least this much. */
const LEAST_PROP = 0.8;
/** If more than this fraction of a shell lies beyond a wrist, the hand is fused to the body or is a piece of its own. */
const MOST_AREA = 0.35;
const RAYS = 8;

/** What one hand holds. */
export interface HeldProp {
  /** The hand's bone. */
  readonly hand: number;
  readonly vertices: readonly number[];
  /** For each of those, from 0 at the fingers to 1 where it is plainly the prop's. */
  readonly fractions: readonly number[];
}

/** The vertices that can be reached from a hand without passing back over its wrist. None, if that leads to the body. */
function beyondWrist(surface: WeldedMesh, { bones }: Rig, { lower, end }: Limb): number[] {
  const { positions, topology, triangles, bvh, areas, shells, shellOf } = surface;
  const [elbow, wrist] = [bones[lower].head, bones[end].head];
  const along = direction(elbow, wrist);
  const walls = range(RAYS).flatMap((ray) => {
    const outward = rotate(rotationAbout(along, (360 * ray) / RAYS), perpendicularTo(along));
    return bvh.cast(wrist, outward, { far: distance(elbow, wrist) }) ?? [];
  });
  if (walls.length < RAYS / 2) return [];
  const radius = quantile(
    walls.map((wall) => wall.distance),
    0.5,
  );
  const isAhead = (v: number): boolean => dot(subtract(pointAt(positions, v), wrist), along) > 0;
  const seed = walls.flatMap(({ triangle }) => [...triangles.subarray(3 * triangle, 3 * triangle + 3)]).find(isAhead);
  if (seed === undefined) return [];
  const { offsets, neighbours } = topology;
  const isReached = new Uint8Array(surface.vertexCount);
  const reached = [seed];
  isReached[seed] = 1;
  let area = 0;
  for (let at = 0; at < reached.length; at++) {
    const v = reached[at];
    area += areas[v];
    if (area > MOST_AREA * shells[shellOf[seed]].area) return [];
    const isAtWrist = distanceToSegment(pointAt(positions, v), wrist, bones[end].tail) < 2.2 * radius && isAhead(v);
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      if (isReached[neighbours[i]] || (isAtWrist && !isAhead(neighbours[i]))) continue;
      isReached[neighbours[i]] = 1;
      reached.push(neighbours[i]);
    }
  }
  return listOf(Uint32Array.from(reached).sort());
}

/**
 * The props that are fused to a humanoid's hands.
 * @example const [sword] = findHeldProps(surface, rig);
 */
export function findHeldProps(surface: WeldedMesh, rig: Rig): HeldProp[] {
  return rig.humanoids
    .flatMap(({ arms }) => arms.filter((arm) => hasEnd(arm) && rig.bones[arm.end].deforms))
    .flatMap((arm) => {
      const carried = carriedBy(rig, arm.end);
      const joints = rig.bones.filter(({ index }) => carried[index]);
      const wrist = rig.bones[arm.end].head;
      // A huge hand sets the scale in place of its forearm.
      const unit = Math.max(...[rig.bones[arm.lower], ...joints].map(({ head }) => distance(head, wrist)));
      const skin = beyondWrist(surface, rig, arm);
      if (skin.every((v) => distance(pointAt(surface.positions, v), wrist) < 1.5 * unit)) return [];
      const gaps = skin.map((v) =>
        Math.min(
          ...joints.map(({ head, tail }) => distanceToSegment(pointAt(surface.positions, v), head, tail) / unit),
        ),
      );
      if (gaps.every((gap) => gap < LEAST_PROP)) return [];
      const held = range(skin.length).filter((i) => gaps[i] > GRIP[0]);
      return [
        { hand: arm.end, vertices: held.map((i) => skin[i]), fractions: held.map((i) => smoothstep(...GRIP, gaps[i])) },
      ];
    });
}

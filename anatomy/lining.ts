// Many generated meshes are hollow: a second wall runs just inside the first, and the bones lie in the void within it.

import { indicesWhere, range, sum } from '../core/numbers.ts';
import { direction, distance, dot, lerp, nearestOnSegment, pointAt, scale, type Vec3 } from '../core/vector.ts';
import { SegmentSet } from '../geometry/segment-set.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { deformingBones, type Rig } from './rig.ts';

/** Without a lining, less of the surface than this faces its nearest bone. It is estimated from so many vertices. */
const LEAST_FACING = 0.25;
const SAMPLES = 200;
/** A mesh is hollow when this fraction of its skeleton's length lies in a void. */
const LEAST_IN_VOID = 0.4;
const AXES: readonly Vec3[] = [
  [0.8, 0.36, 0.48],
  [-0.6, 0.48, 0.64],
  [0, 0.8, -0.6],
];

/** Whether a point is walled in by faces that look at it. One ray may slip through a hole, or end in solid. */
function isInVoid({ bvh }: WeldedMesh, point: Vec3): boolean {
  return AXES.flatMap((axis) => [axis, scale(axis, -1)]).filter((ray) => !bvh.cast(point, ray)?.front).length <= 1;
}

/**
 * 1 for each vertex on the inner wall of a hollow mesh, or nothing for a mesh that is not hollow.
 * @example const isHollow = findLining(surface, rig) !== undefined;
 */
export function findLining(surface: WeldedMesh, rig: Rig): Uint8Array | undefined {
  const { positions, normals, areas, topology, vertexCount } = surface;
  const bones = deformingBones(rig);
  if (bones.length === 0 || vertexCount === 0) return undefined;
  const segments = new SegmentSet(bones);
  /** The nearest point of the skeleton, if the vertex faces it. */
  const faced = (v: number): Vec3 | undefined => {
    const point = pointAt(positions, v);
    const { head, tail } = bones[segments.nearest(point)];
    const core = nearestOnSegment(point, head, tail);
    return dot(direction(point, core), pointAt(normals, v)) > 0.3 ? core : undefined;
  };
  // This comes first because it needs no BVH, which a quick bind does not otherwise build.
  const sample = range(SAMPLES).map((i) => Math.floor(((i * 0.618034) % 1) * vertexCount));
  const areaOf = (vertices: readonly number[]): number => sum(vertices.map((v) => areas[v]));
  if (areaOf(sample.filter(faced)) <= LEAST_FACING * areaOf(sample)) return undefined;
  const lengthOf = (some: typeof bones): number => sum(some.map(({ head, tail }) => distance(head, tail)));
  const inVoid = bones.filter(({ head, tail }) => isInVoid(surface, lerp(head, tail, 0.5)));
  if (lengthOf(inVoid) <= LEAST_IN_VOID * lengthOf(bones)) return undefined;

  // The outer wall sees the sky and the lining sees a bone. A crevice belongs to whichever is nearer over the surface.
  const sides = Int8Array.from(range(vertexCount), (v) => {
    const [point, normal] = [pointAt(positions, v), pointAt(normals, v)];
    const hit = surface.bvh.cast(point, normal, { skipVertex: v });
    if (!hit) return -1;
    const core = faced(v);
    const sees =
      core && !surface.bvh.cast(point, direction(point, core), { skipVertex: v, far: distance(point, core) });
    return sees && isInVoid(surface, lerp(point, core, 0.5)) ? 1 : 0;
  });
  const { seedOf } = shortestPaths(
    positions,
    topology,
    indicesWhere(vertexCount, (v) => sides[v]),
  );
  const lining = Uint8Array.from(seedOf, (seed) => Number(sides[seed] === 1));
  return lining.includes(1) && sides.includes(-1) ? lining : undefined;
}

import { distance, pointAt } from '../../core/vector.ts';
import { interpolateAt, type SurfacePoint } from '../../geometry/bvh.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';

/** What a brush can do to a bone's weight. */
export const BRUSH_KINDS = ['add', 'subtract', 'set', 'blur'] as const;

/** The brush profiles: the strength at t, the distance from the centre as a fraction of the radius. */
export const FALLOFFS = {
  smooth: (t: number): number => 1 - t * t * (3 - 2 * t),
  linear: (t: number): number => 1 - t,
  sharp: (t: number): number => (1 - t) ** 2,
  constant: (): number => 1,
};

/** A weight brush. `strength` and `weight` are from 0 to 1. */
export interface Brush {
  readonly kind: (typeof BRUSH_KINDS)[number];
  /** In metres, on the character at rest. */
  readonly radius: number;
  readonly strength: number;
  /** What `set` paints. */
  readonly weight: number;
  readonly falloff: keyof typeof FALLOFFS;
}

/** A path along edges overestimates geodesic distance by up to this factor, about √2. */
const EDGE_DETOUR = 1.42;

/**
 * The strength of a dab at each vertex. Distance is geodesic, so paint does not jump to the next finger.
 * @example const coverage = coverageOf(surface, hit, brush);
 */
export function coverageOf(
  surface: WeldedMesh,
  point: SurfacePoint,
  { radius, strength, falloff }: Brush,
): Map<number, number> {
  const { positions, triangles, topology } = surface;
  const centre = interpolateAt(positions, triangles, point);
  const euclidean = (vertex: number): number => distance(pointAt(positions, vertex), centre);
  const corners = triangles.subarray(3 * point.triangle, 3 * point.triangle + 3);
  const { distances, reached } = shortestPaths(positions, topology, corners, {
    start: euclidean,
    limit: EDGE_DETOUR * radius,
  });
  const coverage = new Map<number, number>();
  for (const vertex of reached) {
    const t = Math.max(euclidean(vertex), distances[vertex] / EDGE_DETOUR) / radius;
    if (t < 1) coverage.set(vertex, strength * FALLOFFS[falloff](t));
  }
  return coverage;
}

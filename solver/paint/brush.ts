import { distance, pointAt } from '../../core/vector.ts';
import { interpolateAt, type SurfacePoint } from '../../geometry/bvh.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';

export const BRUSH_KINDS = ['add', 'subtract', 'set', 'blur'] as const;

/** How much of the brush's strength arrives at a share of its radius. */
export const FALLOFFS = {
  smooth: (share: number): number => 1 - share * share * (3 - 2 * share),
  linear: (share: number): number => 1 - share,
  sharp: (share: number): number => (1 - share) ** 2,
  constant: (): number => 1,
};

export interface Brush {
  readonly kind: (typeof BRUSH_KINDS)[number];
  /** In metres, on the character at rest. */
  readonly radius: number;
  readonly strength: number;
  /** What `set` paints. */
  readonly weight: number;
  readonly falloff: keyof typeof FALLOFFS;
}

/** A way along edges is up to this much longer than the straight one on the same surface. */
const EDGE_DETOUR = 1.42;

/** How strongly a dab covers each vertex. It spreads along the surface, so it does not jump to the next finger. */
export function coverageOf(
  surface: WeldedMesh,
  place: SurfacePoint,
  { radius, strength, falloff }: Brush,
): Map<number, number> {
  const { positions, triangles, topology } = surface;
  const centre = interpolateAt(positions, triangles, place);
  const straight = (vertex: number): number => distance(pointAt(positions, vertex), centre);
  const corners = triangles.subarray(3 * place.triangle, 3 * place.triangle + 3);
  const { distances, reached } = shortestPaths(positions, topology, corners, {
    start: straight,
    limit: EDGE_DETOUR * radius,
  });
  const coverage = new Map<number, number>();
  for (const vertex of reached) {
    const share = Math.max(straight(vertex), distances[vertex] / EDGE_DETOUR) / radius;
    if (share < 1) coverage.set(vertex, strength * FALLOFFS[falloff](share));
  }
  return coverage;
}

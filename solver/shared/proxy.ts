import { pointAt } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { buildWeldedMesh, selectPoints, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { addInterpolated } from './sampling.ts';

/** The least vertex count for which a proxy is made. */
export const LEAST_FOR_PROXY = 3000;

/** A simplified mesh, whose vertices are a subset of the original's. */
export interface Proxy {
  readonly surface: WeldedMesh;
  /** The original vertex of each proxy vertex. */
  readonly sources: readonly number[];
}

/**
 * Simplifies a mesh toward a fraction of its triangles.
 * @example const proxy = await makeProxy(surface, 0.1);
 */
export async function makeProxy(dense: WeldedMesh, fraction: number): Promise<Proxy> {
  const { MeshoptSimplifier } = await import('meshoptimizer/simplifier');
  await MeshoptSimplifier.ready;
  const { centre, size } = boundsOf(dense.positions);
  const points = new Float32Array(dense.positions.length);
  for (let i = 0; i < points.length; i++) points[i] = (dense.positions[i] - centre[i % 3]) / size;
  // Regular triangles matter more than the silhouette here: a straight limb still needs edge loops to bend at.
  const [corners] = MeshoptSimplifier.simplify(
    dense.triangles,
    points,
    3,
    3 * Math.ceil((fraction * dense.triangles.length) / 3),
    0.01,
    ['Regularize'],
  );
  const sources = [...new Set(corners)].sort((a, b) => a - b);
  const localOf = new Map(sources.map((vertex, local) => [vertex, local]));
  return {
    surface: buildWeldedMesh(
      selectPoints(dense.positions, sources),
      corners.map((vertex) => localOf.get(vertex) as number),
    ),
    sources,
  };
}

/**
 * Transfers a proxy's weights to the dense mesh by closest point, within the same shell if that survived in one piece.
 * @example const weights = carryBack(surface, proxy, proxyWeights);
 */
export function carryBack(dense: WeldedMesh, { surface, sources }: Proxy, weights: Weights): Weights {
  const bvh = surface.bvh;
  const shellOf = new Map<number, number | undefined>();
  surface.shells.forEach(({ firstVertex }, shell) => {
    const own = dense.shellOf[sources[firstVertex]];
    shellOf.set(own, shellOf.has(own) ? undefined : shell);
  });
  const localOf = new Map(sources.map((vertex, local) => [vertex, local]));
  const { seedOf } = shortestPaths(dense.positions, dense.topology, sources);
  const { triangles, topology } = surface;
  const isWithinTwoRings = (home: number, corner: number): boolean =>
    neighboursOf(topology, home).some((next) => next === corner || neighboursOf(topology, next).includes(corner));
  return buildWeights(dense.vertexCount, (row, vertex) => {
    const hit = bvh.nearest(pointAt(dense.positions, vertex), { onlyGroup: shellOf.get(dense.shellOf[vertex]) });
    const home = localOf.get(seedOf[vertex]);
    // Where two fingers touch, the closest point may lie across the gap, and far away along the surface.
    if (hit && home !== undefined && !isWithinTwoRings(home, nearestCorner(triangles, hit)))
      row.addVertex(weights, home);
    else if (hit)
      addInterpolated(row, weights, surface.triangles, hit)
        .map((value) => value)
        .normalize();
  });
}

import { pointAt } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { cotangentLaplacian } from '../../geometry/laplacian.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { buildWeldedMesh, selectPoints, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { diffuse } from './diffusion.ts';
import { addInterpolated } from './sampling.ts';
import { TripletList } from './triplet-list.ts';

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

/**
 * Weights that were carried back are linear over each of the proxy's triangles, whose edges would show as creases. One
 * implicit step of cotangent diffusion rounds them off. Unlike a mean over neighbours it leaves a linear field as it
 * is, however unevenly the dense mesh is cut.
 * @example const smooth = withoutFacets(surface, proxy, carryBack(surface, proxy, proxyWeights));
 */
export function withoutFacets(dense: WeldedMesh, proxy: Proxy, weights: Weights): Weights {
  const time = (0.2 * proxy.surface.totalArea) / proxy.surface.vertexCount;
  const penalty = dense.areas.map((area) => Math.max(area / time, 1e-6));
  const sources = new TripletList();
  for (let v = 0; v < dense.vertexCount; v++)
    for (let i = weights.offsets[v]; i < weights.offsets[v + 1]; i++)
      sources.add(v, weights.joints[i], penalty[v] * weights.values[i]);
  return diffuse(cotangentLaplacian(dense.positions, dense.topology), { penalty, sources, fade: 0.002 });
}

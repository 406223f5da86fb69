import { boundsOf } from '../../geometry/bounds.ts';
import { cotangentLaplacian } from '../../geometry/laplacian.ts';
import { nearestSeeds } from '../../geometry/shortest-paths.ts';
import { pickIndices } from '../../geometry/topology.ts';
import { buildWeldedMesh, selectPoints, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { kernels } from '../../kernels/arena.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';
import { diffuse } from './diffusion.ts';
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
  const points = new Float32Array(kernels.relativeTo(dense.positions, centre).map((value) => value / size));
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
  const shellOf = new Map<number, number | undefined>();
  surface.shells.forEach(({ firstVertex }, shell) => {
    const own = dense.shellOf[sources[firstVertex]];
    shellOf.set(own, shellOf.has(own) ? undefined : shell);
  });
  const localOf = new Int32Array(dense.vertexCount);
  for (const [local, vertex] of sources.entries()) localOf[vertex] = local;
  // Where two fingers touch, the closest point may lie across the gap, and far from its home along the surface.
  const homes = nearestSeeds(dense.positions, dense.topology, sources).map((seed) => (seed < 0 ? -1 : localOf[seed]));
  const onlyGroups = pickIndices(
    dense.shells.map((_, shell) => shellOf.get(shell) ?? -1),
    dense.shellOf,
  );
  const { queries, triangles, us, vs } = surface.bvh.nearestToAll(dense.positions, { onlyGroups });
  const { offsets, neighbours } = surface.topology;
  return kernels.carryWeights(
    surface.triangles,
    offsets,
    neighbours,
    weights.offsets,
    weights.joints,
    weights.values,
    homes,
    queries,
    triangles,
    us,
    vs,
  );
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
  const laplacian = cotangentLaplacian(dense.positions, dense.topology);
  const fade = 0.002;
  // Over this distance even a step from 0 to 1 falls under the fade.
  const reach = 6 * Math.sqrt(time);
  const solved = kernels.diffuseBriefly(
    dense.positions,
    laplacian.offsets,
    laplacian.neighbours,
    laplacian.values,
    penalty,
    weights.offsets,
    weights.joints,
    weights.values,
    reach,
    fade / 2,
  );
  if (solved) return weightsOfTriplets(solved, dense.vertexCount, fade);
  // Slivers can keep the iteration from converging.
  const sources = new TripletList();
  for (let v = 0; v < dense.vertexCount; v++)
    for (let i = weights.offsets[v]; i < weights.offsets[v + 1]; i++)
      sources.add(v, weights.joints[i], penalty[v] * weights.values[i]);
  return diffuse(laplacian, { penalty, sources, fade });
}

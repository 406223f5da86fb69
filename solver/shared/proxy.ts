import { range } from '../../core/numbers.ts';
import { startTask, type Task, type TaskPool } from '../../core/work.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import type { Hits } from '../../geometry/bvh.ts';
import { cotangentLaplacian } from '../../geometry/laplacian.ts';
import { nearestSeeds } from '../../geometry/shortest-paths.ts';
import { type CsrGraph, indicesOfKeys, pickIndices } from '../../geometry/topology.ts';
import { buildWeldedMesh, type MeshData, selectPoints, WeldedMesh } from '../../geometry/welded-mesh.ts';
import { kernels } from '../../kernels/arena.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';
import { diffuse } from './diffusion.ts';
import { TripletList } from './triplet-list.ts';

/** The least vertex count for which a proxy is made. */
export const LEAST_FOR_PROXY = 3000;
/** A mesh with more vertices than this is fitted on a proxy, unless the options say otherwise. */
export const PROXY_FROM = 30_000;

/** Where each vertex of a dense mesh lies on its proxy. */
interface Projection extends Pick<Hits, 'queries' | 'triangles' | 'us' | 'vs'> {
  /** For each dense vertex, the proxy's vertex that is nearest along the surface, or -1. */
  readonly homes: Int32Array;
}

/** A simplified mesh, whose vertices are a subset of the original's. */
export interface Proxy {
  readonly surface: WeldedMesh;
  /** The original vertex of each proxy vertex. */
  readonly sources: Uint32Array;
  readonly project: () => Promise<Projection>;
}

interface ProjectionInput extends Pick<WeldedMesh, 'positions' | 'shellOf' | 'shells'> {
  readonly graph: CsrGraph;
  readonly proxy: MeshData<WeldedMesh>;
  readonly sources: Uint32Array;
}

/** By closest point, within the same shell if that survived in one piece. */
function projectOntoProxy({ positions, shellOf, shells, graph, proxy, sources }: ProjectionInput): Projection {
  const survivorOf = new Map<number, number>();
  proxy.shells.forEach(({ firstVertex }, shell) => {
    const own = shellOf[sources[firstVertex]];
    survivorOf.set(own, survivorOf.has(own) ? -1 : shell);
  });
  const onlyGroups = pickIndices(
    shells.map((_, shell) => survivorOf.get(shell) ?? -1),
    shellOf,
  );
  const { queries, triangles, us, vs } = new WeldedMesh(proxy).bvh.nearestToAll(positions, { onlyGroups });
  const localOf = new Int32Array(shellOf.length);
  for (let local = 0; local < sources.length; local++) localOf[sources[local]] = local;
  // Where two fingers touch, the closest point may lie across the gap, and far from its home along the surface.
  const homes = nearestSeeds(positions, graph, sources).map((seed) => (seed < 0 ? -1 : localOf[seed]));
  return { queries, triangles, us, vs, homes };
}

/** `Proxy.project` as a task for the worker pool. */
export const PROJECT_TASK: Task<ProjectionInput, Projection> = { name: 'project-onto-proxy', run: projectOntoProxy };

/** `points` lie in a unit cube. */
async function simplify(points: Float32Array, triangles: Uint32Array, fraction: number): Promise<Uint32Array> {
  const { MeshoptSimplifier } = await import('meshoptimizer/simplifier');
  await MeshoptSimplifier.ready;
  const target = 3 * Math.ceil((fraction * triangles.length) / 3);
  // Regular triangles matter more than the silhouette here: a straight limb still needs edge loops to bend at.
  return MeshoptSimplifier.simplify(triangles, points, 3, target, 0.01, ['Regularize'])[0];
}

/**
 * Simplifies a small grid, some time before `makeProxy`. V8 optimises WebAssembly only between calls, so that a first call
 * runs unoptimised to its end, and takes twice as long.
 * @example await warmUpSimplifier();
 */
export async function warmUpSimplifier(): Promise<void> {
  const side = 24;
  const points = range(side * side).flatMap((v) => [(v % side) / side, Math.floor(v / side) / side, 0]);
  const cells = range(side * (side - 1)).filter((v) => v % side > 0);
  const triangles = cells.flatMap((v) => [v - 1, v, v + side, v - 1, v + side, v + side - 1]);
  await simplify(Float32Array.from(points), Uint32Array.from(triangles), 0.1);
}

/**
 * Simplifies a mesh toward a fraction of its triangles. With a pool, a worker goes on to project the mesh onto the result.
 * @example const proxy = await makeProxy(surface, 0.1);
 */
export async function makeProxy(dense: WeldedMesh, fraction: number, pool?: TaskPool): Promise<Proxy> {
  const { positions, shellOf, shells, vertexCount } = dense;
  const { centre, size } = boundsOf(positions);
  const points = new Float32Array(kernels.relativeTo(positions, centre).map((value) => value / size));
  const corners = await simplify(points, dense.triangles, fraction);
  const isKept = new Uint8Array(vertexCount);
  for (let i = 0; i < corners.length; i++) isKept[corners[i]] = 1;
  const sources = indicesOfKeys(isKept, [false, true]);
  const surface = buildWeldedMesh(
    selectPoints(positions, sources),
    kernels.trianglesAmong(corners, sources, vertexCount),
  );
  const graph = { offsets: dense.topology.offsets, neighbours: dense.topology.neighbours };
  const project = startTask(PROJECT_TASK, { positions, shellOf, shells, graph, proxy: surface, sources }, pool);
  return { surface, sources, project };
}

/**
 * Transfers a proxy's weights to the dense mesh.
 * @example const weights = await carryBack(proxy, proxyWeights);
 */
export async function carryBack({ surface, project }: Proxy, weights: Weights): Promise<Weights> {
  const { queries, triangles, us, vs, homes } = await project();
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
 * @example const smooth = withoutFacets(surface, proxy, await carryBack(proxy, proxyWeights));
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

import { pointAt } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { buildWeldedMesh, selectPoints, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { addInterpolated } from './sampling.ts';

/** A mesh smaller than this has no detail to spare for a proxy. */
export const LEAST_FOR_PROXY = 3000;

/** A coarser copy of a surface, made of some of its own vertices. */
export interface Proxy {
  readonly surface: WeldedMesh;
  /** The vertex of the dense surface that each of its own is. */
  readonly sources: readonly number[];
}

export async function makeProxy(dense: WeldedMesh, share: number): Promise<Proxy> {
  const { MeshoptSimplifier } = await import('meshoptimizer/simplifier');
  await MeshoptSimplifier.ready;
  const { centre, size } = boundsOf(dense.positions);
  const points = new Float32Array(dense.positions.length);
  for (let i = 0; i < points.length; i++) points[i] = (dense.positions[i] - centre[i % 3]) / size;
  // Even triangles matter more than the silhouette here: a straight limb still needs loops to bend at.
  const [corners] = MeshoptSimplifier.simplify(
    dense.triangles,
    points,
    3,
    3 * Math.ceil((share * dense.triangles.length) / 3),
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

/** The proxy's weights at each dense vertex, from the same shell wherever that has survived. */
export function carryBack(dense: WeldedMesh, { surface, sources }: Proxy, weights: Weights): Weights {
  const tree = surface.bvh;
  const shellOf = new Map<number, number | undefined>();
  surface.shells.forEach(({ firstVertex }, shell) => {
    const own = dense.shellOf[sources[firstVertex]];
    shellOf.set(own, shellOf.has(own) ? undefined : shell);
  });
  return buildWeights(dense.vertexCount, (row, vertex) => {
    const hit = tree.nearest(pointAt(dense.positions, vertex), { onlyGroup: shellOf.get(dense.shellOf[vertex]) });
    if (hit)
      addInterpolated(row, weights, surface.triangles, hit)
        .map((value) => value)
        .normalize();
  });
}

import { groupBy } from '../core/numbers.ts';
import { lerp, pointAt, type Vec3 } from '../core/vector.ts';
import type { WeldedMesh } from './welded-mesh.ts';

/** Where a contour crosses an edge, and the end of that edge that is nearer to it. */
export interface ContourPoint {
  readonly point: Vec3;
  readonly vertex: number;
  /** How far the field at that vertex is from the contour's level. */
  readonly offset: number;
}

/**
 * The connected contours of a field on the vertices, at each of the levels 0, 1, … `count` − 1. The points of a contour
 * are in no order.
 * @example const [atAnkles] = findContours(surface, heights.map((y) => (y - 0.1) / 0.05), 20);
 */
export function findContours(
  { positions, topology }: WeldedMesh,
  field: ArrayLike<number>,
  count: number,
): ContourPoint[][][] {
  const { edges, cornerEdges } = topology;
  const links = Array.from({ length: count }, () => new Map<number, number>());
  const rootOf = (level: number, edge: number): number => {
    let root = edge;
    while ((links[level].get(root) ?? root) !== root) root = links[level].get(root) as number;
    links[level].set(edge, root);
    return root;
  };
  const crosses = (edge: number, level: number): boolean =>
    field[edges[2 * edge]] < level !== field[edges[2 * edge + 1]] < level;
  for (let corner = 0; corner < cornerEdges.length; corner++) {
    const [edge, next] = [cornerEdges[corner], cornerEdges[corner % 3 === 2 ? corner - 2 : corner + 1]];
    const [a, b] = [field[edges[2 * edge]], field[edges[2 * edge + 1]]];
    for (let level = Math.max(0, Math.ceil(Math.min(a, b))); level < count && level <= Math.max(a, b); level++)
      if (crosses(edge, level) && crosses(next, level)) links[level].set(rootOf(level, edge), rootOf(level, next));
  }
  return links.map((crossed, level) =>
    [...groupBy([...crossed.keys()], (edge) => rootOf(level, edge)).values()].map((members) =>
      members.map((edge) => {
        const [a, b] = [edges[2 * edge], edges[2 * edge + 1]];
        const fraction = (level - field[a]) / (field[b] - field[a]);
        const vertex = fraction < 0.5 ? a : b;
        const point = lerp(pointAt(positions, a), pointAt(positions, b), fraction);
        return { point, vertex, offset: Math.abs(field[vertex] - level) };
      }),
    ),
  );
}

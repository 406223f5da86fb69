// Seams whose two sides were saved apart, as when each mesh is rounded or moved by itself.
import { indicesWhere } from '../core/numbers.ts';
import {
  direction,
  distance,
  distanceToSegment,
  dot,
  normalize,
  pointAt,
  reject,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { KdTree } from './kd-tree.ts';
import { previousCorner } from './topology.ts';
import type { MeshData, WeldedMesh } from './welded-mesh.ts';

/** Two triangles that close to less than about 75° lie on each other, as layers and lips do. */
const FOLDED_COSINE = 0.25;
/** A gap must be small beside the edges that it parts, or it is a feature of a fine mesh. */
const GAP_PER_LENGTH = 0.25;
const CANDIDATES = 8;

/** A border edge, seen from one of its ends. */
interface RimEdge {
  readonly vertex: number;
  readonly start: Vec3;
  readonly end: Vec3;
  /** The unit vector from the edge into its triangle. */
  readonly inward: Vec3;
}

function rimEdges({ positions, triangles, topology }: MeshData<WeldedMesh>, vertex: number): RimEdge[] {
  const { offsets, neighbours, neighbourEdges, edgeUses, edgeCorners } = topology;
  const start = pointAt(positions, vertex);
  const edges: RimEdge[] = [];
  for (let entry = offsets[vertex]; entry < offsets[vertex + 1]; entry++) {
    const edge = neighbourEdges[entry];
    if (edgeUses[edge] !== 1) continue;
    const end = pointAt(positions, neighbours[entry]);
    const apex = pointAt(positions, triangles[previousCorner(edgeCorners[2 * edge])]);
    edges.push({ vertex, start, end, inward: normalize(reject(subtract(apex, start), direction(start, end))) });
  }
  return edges;
}

/** Whether the shorter edge runs along the longer, and their triangles continue one surface. */
function continues(a: RimEdge, b: RimEdge, tolerance: number): boolean {
  const [short, long] = distance(a.start, a.end) < distance(b.start, b.end) ? [a, b] : [b, a];
  const gap = Math.max(distance(a.start, b.start), distanceToSegment(short.end, long.start, long.end));
  return (
    gap <= Math.min(tolerance, GAP_PER_LENGTH * distance(short.start, short.end)) &&
    dot(a.inward, b.inward) < FOLDED_COSINE
  );
}

/**
 * Pairs of vertices, one after the other, at which the rims of two shells or two parts meet to within `tolerance` metres.
 * `partOf` has the part of each vertex. A slit in one shell of one part, such as a mouth, is no seam.
 * @example const pairs = findMeetingRims(surface, surface.meshOf, 0.001);
 */
export function findMeetingRims(mesh: MeshData<WeldedMesh>, partOf: Uint32Array, tolerance: number): number[] {
  const { positions, topology, shellOf, vertexCount } = mesh;
  const onRim = new Uint8Array(vertexCount);
  for (let edge = topology.edgeUses.indexOf(1); edge >= 0; edge = topology.edgeUses.indexOf(1, edge + 1))
    onRim[topology.edges[2 * edge]] = onRim[topology.edges[2 * edge + 1]] = 1;
  const rim = indicesWhere(vertexCount, (v) => onRim[v]);
  const apart = (a: number, b: number): boolean => shellOf[a] !== shellOf[b] || partOf[a] !== partOf[b];
  if (!rim.some((v) => apart(v, rim[0]))) return [];
  const tree = new KdTree(positions, rim);
  const partners = new Map<number, number[]>();
  for (const vertex of rim) {
    const near = tree.nearest(pointAt(positions, vertex), CANDIDATES, tolerance);
    const others = near.filter(({ index }) => apart(vertex, index)).flatMap(({ index }) => rimEdges(mesh, index));
    if (others.length === 0) continue;
    const nearestAlong = (edge: RimEdge): number[] | number =>
      others.find((other) => continues(edge, other, tolerance))?.vertex ?? [];
    partners.set(vertex, rimEdges(mesh, vertex).flatMap(nearestAlong));
  }
  // Only the nearest both ways are joined, so that each of two close layers finds its own other half.
  return [...partners].flatMap(([vertex, others]) =>
    [...new Set(others)].flatMap((other) =>
      vertex < other && partners.get(other)?.includes(vertex) ? [vertex, other] : [],
    ),
  );
}

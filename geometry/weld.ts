import { findCoincident } from './coincident.ts';
import { DisjointSets } from './disjoint-sets.ts';
import { groupByKey, neighboursOf, nextCorner, previousCorner, type TriangleMesh } from './topology.ts';
import { direction, dot, normalize, pointAt, reject, subtract, type Vec3 } from './vector.ts';

/** Two borders whose triangles close to within about 14° lie on each other, like lips; they continue no surface. */
const FOLDED_COSINE = 0.97;

export interface Welding {
  /** The welded vertex of each input vertex. */
  readonly weldedOf: Uint32Array;
  /** The first input vertex of each welded one. */
  readonly firstCopy: Uint32Array;
  /** Without those that collapsed or repeat another. */
  readonly triangles: Uint32Array;
  /** The input triangle of each welded one. */
  readonly sourceTriangles: Uint32Array;
}

/** Non-zero for a vertex on a border: inside a surface, each neighbour appears in two triangles and cancels. */
function borderSignatures(triangles: Uint32Array, vertexCount: number, idOf: (vertex: number) => number): Int32Array {
  const scramble = (id: number): number => {
    const bits = Math.imul(id + 1, 0x9e3779b1);
    return Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  };
  const signatures = new Int32Array(vertexCount);
  for (let i = 0; i < triangles.length; i += 3) {
    const a = idOf(triangles[i]),
      b = idOf(triangles[i + 1]),
      c = idOf(triangles[i + 2]);
    if (a === b || b === c || a === c) continue;
    signatures[a] ^= scramble(b) ^ scramble(c);
    signatures[b] ^= scramble(a) ^ scramble(c);
    signatures[c] ^= scramble(a) ^ scramble(b);
  }
  return signatures;
}

function isFolded({ positions, triangles }: TriangleMesh, first: number, second: number): boolean {
  const start = pointAt(positions, triangles[first]);
  const along = direction(start, pointAt(positions, triangles[nextCorner(first)]));
  const wing = (corner: number): Vec3 =>
    normalize(reject(subtract(pointAt(positions, triangles[previousCorner(corner)]), start), along));
  return dot(wing(first), wing(second)) > FOLDED_COSINE;
}

/** Joins border edges that lie on each other, and returns the vertices that were left apart as lips. */
function joinSeams(mesh: TriangleMesh, place: Uint32Array, shared: Uint8Array, sets: DisjointSets): Uint8Array {
  const { triangles } = mesh;
  const lowEnd = (corner: number): number =>
    triangles[place[triangles[corner]] < place[triangles[nextCorner(corner)]] ? corner : nextCorner(corner)];
  const highEnd = (corner: number): number => triangles[corner] + triangles[nextCorner(corner)] - lowEnd(corner);
  const corners: number[] = [];
  for (let corner = 0; corner < triangles.length; corner++) {
    const from = place[triangles[corner]];
    const to = place[triangles[nextCorner(corner)]];
    if (from !== to && (shared[from] || shared[to])) corners.push(corner);
  }
  const byLowEnd = groupByKey(
    corners.map((corner) => place[lowEnd(corner)]),
    place.length,
  );
  const lips = new Uint8Array(place.length);
  for (let low = 0; low < place.length; low++) {
    if (byLowEnd.offsets[low + 1] - byLowEnd.offsets[low] < 2) continue;
    const byHighEnd = new Map<number, number[]>();
    for (const index of neighboursOf(byLowEnd, low)) {
      const corner = corners[index];
      const same = byHighEnd.get(place[highEnd(corner)]) ?? [];
      const twin = same.findIndex((other) => lowEnd(other) === lowEnd(corner) && highEnd(other) === highEnd(corner));
      if (twin < 0) same.push(corner);
      // The same triangle given twice does not close its own border.
      else if (triangles[previousCorner(same[twin])] !== triangles[previousCorner(corner)]) same.splice(twin, 1);
      byHighEnd.set(place[highEnd(corner)], same);
    }
    for (const [first, ...others] of byHighEnd.values()) {
      for (const other of others) {
        const doubled = place[triangles[previousCorner(first)]] === place[triangles[previousCorner(other)]];
        if (others.length === 1 && !doubled && isFolded(mesh, first, other)) {
          for (const corner of [first, other]) lips[lowEnd(corner)] = lips[highEnd(corner)] = 1;
        } else {
          sets.join(lowEnd(first), lowEnd(other));
          sets.join(highEnd(first), highEnd(other));
        }
      }
    }
  }
  return lips;
}

/** Joins what seams leave over, within one part: corners beside holes, doubled triangles and unused copies. */
function joinLeftovers(
  mesh: TriangleMesh,
  place: Uint32Array,
  partOf: Uint32Array,
  lips: Uint8Array,
  sets: DisjointSets,
): void {
  const border = borderSignatures(mesh.triangles, place.length, (vertex) => sets.find(vertex));
  const used = new Uint8Array(place.length);
  for (const vertex of mesh.triangles) used[sets.find(vertex)] = 1;
  const open = new Uint8Array(place.length);
  for (let v = 0; v < place.length; v++) open[v] = border[sets.find(v)] !== 0 || !used[sets.find(v)] ? 1 : 0;
  for (let v = 0; v < place.length; v++) {
    const first = place[v];
    if (first !== v && partOf[v] === partOf[first] && !lips[v] && (open[v] || open[first])) sets.join(v, first);
  }
}

function distinctTriangles(
  triangles: Uint32Array,
  weldedOf: Uint32Array,
  vertexCount: number,
): Pick<Welding, 'triangles' | 'sourceTriangles'> {
  const kept = new Uint32Array(triangles.length);
  const sources = new Uint32Array(triangles.length / 3);
  const heads = new Int32Array(vertexCount).fill(-1);
  const links = new Int32Array(sources.length);
  let count = 0;
  for (let t = 0; t < sources.length; t++) {
    const a = weldedOf[triangles[3 * t]],
      b = weldedOf[triangles[3 * t + 1]],
      c = weldedOf[triangles[3 * t + 2]];
    if (a === b || b === c || a === c) continue;
    // The middle corner is the key, because the hub of a large fan is usually its first or last vertex.
    const high = Math.max(a, b, c);
    const middle = a + b + c - high - Math.min(a, b, c);
    let other = heads[middle];
    for (; other >= 0; other = links[other]) {
      const x = kept[3 * other],
        y = kept[3 * other + 1],
        z = kept[3 * other + 2];
      if (x + y + z === a + b + c && Math.max(x, y, z) === high) break;
    }
    if (other >= 0) continue;
    kept[3 * count] = a;
    kept[3 * count + 1] = b;
    kept[3 * count + 2] = c;
    links[count] = heads[middle];
    heads[middle] = count;
    sources[count++] = t;
  }
  return { triangles: kept.slice(0, 3 * count), sourceTriangles: sources.slice(0, count) };
}

/**
 * Joins the copies of a vertex along borders that continue one surface. Closed lips, and whole surfaces that merely
 * touch, stay apart. Different parts (`partOf`, by vertex) are joined only along shared border edges.
 * `known` are pairs that the file itself says are one vertex.
 */
export function weld(
  mesh: TriangleMesh,
  tolerance: number,
  partOf: Uint32Array,
  known: readonly (readonly [number, number])[] = [],
): Welding {
  const place = findCoincident(mesh.positions, tolerance);
  const shared = new Uint8Array(place.length);
  for (let v = 0; v < place.length; v++) if (place[v] !== v) shared[place[v]] = 1;
  const sets = new DisjointSets(place.length);
  if (shared.includes(1)) joinLeftovers(mesh, place, partOf, joinSeams(mesh, place, shared, sets), sets);
  for (const [copy, first] of known) sets.join(copy, first);
  const { labels: weldedOf, count } = sets.label();
  const firstCopy = new Uint32Array(count);
  for (let v = weldedOf.length - 1; v >= 0; v--) firstCopy[weldedOf[v]] = v;
  return { weldedOf, firstCopy, ...distinctTriangles(mesh.triangles, weldedOf, count) };
}

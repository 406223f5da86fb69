import { Bytes, Doubles, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { countingSort, findRoot, labelSets, makeSets, unite } from './groups';
import { findCoincident } from './points';
import { nextCorner, previousCorner } from './topology';

/** Two coincident borders whose triangles fold to within about 14° are closed lips, not a seam. */
const FOLDED_COSINE = 0.97;

function hashVertex(id: i32): i32 {
  const bits = (id + 1) * 0x9e3779b1;
  return (bits ^ (bits >>> 15)) * 0x85ebca6b;
}

/** (a − from) · (b − from). */
function dotFrom(points: Doubles, from: i32, a: i32, b: i32): f64 {
  let total = 0.0;
  for (let axis = 0; axis < 3; axis++)
    total += (points[3 * a + axis] - points[3 * from + axis]) * (points[3 * b + axis] - points[3 * from + axis]);
  return total;
}

function isFolded(points: Doubles, triangles: Ints, first: i32, second: i32): bool {
  const start = triangles[first];
  const end = triangles[nextCorner(first)];
  const a = triangles[previousCorner(first)];
  const b = triangles[previousCorner(second)];
  const edge = dotFrom(points, start, end, end);
  const alongA = dotFrom(points, start, end, a);
  const alongB = dotFrom(points, start, end, b);
  const heightsSquared =
    (dotFrom(points, start, a, a) - (alongA * alongA) / edge) *
    (dotFrom(points, start, b, b) - (alongB * alongB) / edge);
  return (
    heightsSquared > 0 && dotFrom(points, start, a, b) - (alongA * alongB) / edge > FOLDED_COSINE * sqrt(heightsSquared)
  );
}

/** Merges coincident border edges, and flags the vertices that were left apart as lips. */
function joinSeams(points: Doubles, triangles: Ints, positionId: Ints, shared: Bytes, sets: Ints): Bytes {
  const corners = uninitialised<i32>(triangles.length);
  const lows = uninitialised<i32>(triangles.length);
  const highs = uninitialised<i32>(triangles.length);
  const keys = uninitialised<i32>(triangles.length);
  let count = 0;
  for (let corner = 0, end = triangles.length; corner < end; corner++) {
    const from = triangles[corner];
    const to = triangles[nextCorner(corner)];
    if (positionId[from] == positionId[to] || !(shared[positionId[from]] | shared[positionId[to]])) continue;
    corners[count] = corner;
    lows[count] = positionId[from] < positionId[to] ? from : to;
    highs[count] = from + to - lows[count];
    keys[count] = positionId[highs[count]];
    count++;
  }
  const byHigh = countingSort(keys.truncate(count), zeros<i32>(positionId.length + 1));
  for (let i = 0; i < count; i++) keys[i] = positionId[lows[byHigh[i]]];
  const sorted = countingSort(keys, zeros<i32>(positionId.length + 1));
  for (let i = 0; i < count; i++) sorted[i] = byHigh[sorted[i]];
  const lips = zeros<u8>(positionId.length);
  const open = byHigh;
  for (let i = 0; i < count; ) {
    const low = positionId[lows[sorted[i]]];
    const high = positionId[highs[sorted[i]]];
    let openCount = 0;
    for (; i < count && positionId[lows[sorted[i]]] == low && positionId[highs[sorted[i]]] == high; i++) {
      const edge = sorted[i];
      let twin = 0;
      while (twin < openCount && (lows[open[twin]] != lows[edge] || highs[open[twin]] != highs[edge])) twin++;
      if (twin == openCount) open[openCount++] = edge;
      // The same triangle given twice does not close its own border.
      else if (triangles[previousCorner(corners[open[twin]])] != triangles[previousCorner(corners[edge])]) {
        for (openCount--; twin < openCount; twin++) open[twin] = open[twin + 1];
      }
    }
    for (let j = 1; j < openCount; j++) {
      const first = open[0];
      const other = open[j];
      const doubled =
        positionId[triangles[previousCorner(corners[first])]] == positionId[triangles[previousCorner(corners[other])]];
      if (openCount == 2 && !doubled && isFolded(points, triangles, corners[first], corners[other])) {
        lips[lows[first]] = 1;
        lips[highs[first]] = 1;
        lips[lows[other]] = 1;
        lips[highs[other]] = 1;
      } else {
        unite(sets, lows[first], lows[other]);
        unite(sets, highs[first], highs[other]);
      }
    }
  }
  return lips;
}

/** Joins what seams leave over, within one part: corners beside holes, doubled triangles and unused copies. */
function joinLeftovers(triangles: Ints, positionId: Ints, partOf: Ints, lips: Bytes, sets: Ints): void {
  const count = positionId.length;
  // An XOR of hashes, non-zero on a border: each neighbour of an interior vertex is in two triangles, and cancels.
  const border = zeros<i32>(count);
  const used = zeros<u8>(count);
  for (let i = 0, end = triangles.length; i < end; i += 3) {
    const a = findRoot(sets, triangles[i]);
    const b = findRoot(sets, triangles[i + 1]);
    const c = findRoot(sets, triangles[i + 2]);
    used[a] = 1;
    used[b] = 1;
    used[c] = 1;
    if (a == b || b == c || a == c) continue;
    border[a] ^= hashVertex(b) ^ hashVertex(c);
    border[b] ^= hashVertex(a) ^ hashVertex(c);
    border[c] ^= hashVertex(a) ^ hashVertex(b);
  }
  const open = uninitialised<u8>(count);
  for (let v = 0; v < count; v++) open[v] = border[findRoot(sets, v)] != 0 || !used[findRoot(sets, v)] ? 1 : 0;
  for (let v = 0; v < count; v++) {
    const first = positionId[v];
    if (first != v && partOf[v] == partOf[first] && !lips[v] && open[v] | open[first]) unite(sets, v, first);
  }
}

/** The arrays of a `Welding`. */
@unmanaged
export class WeldArrays {
  weldedOf!: Indices;
  firstCopy!: Indices;
  triangles!: Indices;
  sourceTriangles!: Indices;
  keptApart!: i32;
}

function withDistinctTriangles(triangles: Ints, weldedOf: Ints, firstCopy: Ints, keptApart: i32): WeldArrays {
  const total = triangles.length / 3;
  const sources = uninitialised<i32>(total);
  const links = uninitialised<i32>(total);
  const heads = uninitialised<i32>(firstCopy.length).fill(-1);
  const kept = triangles;
  let count = 0;
  for (let t = 0; t < total; t++) {
    const a = weldedOf[triangles[3 * t]];
    const b = weldedOf[triangles[3 * t + 1]];
    const c = weldedOf[triangles[3 * t + 2]];
    if (a == b || b == c || a == c) continue;
    // The middle corner is the key, because the hub of a large fan is usually its first or last vertex.
    const high = max(a, max(b, c));
    const middle = a + b + c - high - min(a, min(b, c));
    let other = heads[middle];
    for (; other >= 0; other = links[other]) {
      const x = kept[3 * other];
      const y = kept[3 * other + 1];
      const z = kept[3 * other + 2];
      if (x + y + z == a + b + c && max(x, max(y, z)) == high) break;
    }
    if (other >= 0) continue;
    kept[3 * count] = a;
    kept[3 * count + 1] = b;
    kept[3 * count + 2] = c;
    links[count] = heads[middle];
    heads[middle] = count;
    sources[count++] = t;
  }
  return {
    weldedOf,
    firstCopy,
    triangles: kept.truncate(3 * count),
    sourceTriangles: sources.truncate(count),
    keptApart,
  };
}

/**
 * Welds seams within `tolerance`. `known` lists pairs of vertices to merge in any case.
 * @example const { weldedOf } = kernels.weld(positions, triangles, 1e-5, partOf, []);
 */
export function weld(points: Doubles, triangles: Ints, tolerance: f64, partOf: Ints, known: Ints): WeldArrays {
  const positionId = findCoincident(points, tolerance);
  const count = positionId.length;
  const shared = zeros<u8>(count);
  let anyShared = false;
  for (let v = 0; v < count; v++) {
    if (positionId[v] == v) continue;
    shared[positionId[v]] = 1;
    anyShared = true;
  }
  const sets = makeSets(count);
  if (anyShared)
    joinLeftovers(triangles, positionId, partOf, joinSeams(points, triangles, positionId, shared, sets), sets);
  for (let i = 0; i < known.length; i += 2) unite(sets, known[i], known[i + 1]);
  let keptApart = 0;
  for (let v = 0; v < count; v++) if (positionId[v] != v && sets[v] == v) keptApart++;
  const weldedOf = positionId;
  const firstCopy = labelSets(sets, weldedOf);
  return withDistinctTriangles(triangles, weldedOf, firstCopy, keptApart);
}

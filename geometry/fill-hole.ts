// Liepa 2003, "Filling Holes in Meshes": a triangulation of least area, refined, and relaxed into a membrane.

import { range } from '../core/numbers.ts';
import { cross, degreesBetween, distance, length, lerp, mean, subtract, type Vec3 } from '../core/vector.ts';

/** The triangulation of least area takes cubic time, so a longer polygon is first divided at its waist. */
const MAX_CORNERS = 80;
const ROUNDS = 12;

/** A disc of triangles. Its first points are the boundary that was given, and its triangles run the same way round. */
export interface Patch {
  readonly points: Vec3[];
  readonly triangles: number[][];
}

function leastArea(points: readonly Vec3[], polygon: readonly number[]): number[][] {
  const count = polygon.length;
  const [costs, apexes] = [new Float64Array(count * count), new Int32Array(count * count)];
  const at = polygon.map((corner) => points[corner]);
  for (let span = 2; span < count; span++) {
    for (let i = 0, k = span; k < count; i++, k++) {
      const base = subtract(at[k], at[i]);
      let least = Infinity;
      for (let j = i + 1; j < k; j++) {
        const parts = costs[i * count + j] + costs[j * count + k];
        const cost = parts < least ? parts + length(cross(base, subtract(at[j], at[i]))) : Infinity;
        if (cost < least) [least, apexes[i * count + k]] = [cost, j];
      }
      // All triangulations of a flat polygon have one area, so short diagonals decide.
      costs[i * count + k] = least + 0.05 * length(base) ** 2;
    }
  }
  const between = (i: number, k: number): number[][] => {
    const j = apexes[i * count + k];
    return k - i < 2 ? [] : [[polygon[i], polygon[j], polygon[k]], ...between(i, j), ...between(j, k)];
  };
  return between(0, count - 1);
}

function triangulate(points: readonly Vec3[], polygon: readonly number[]): number[][] {
  const count = polygon.length;
  if (count <= MAX_CORNERS) return leastArea(points, polygon);
  const stride = Math.ceil(count / 200);
  let [least, from, to] = [Infinity, 0, 0];
  for (let i = 0; i < count; i += stride) {
    for (let k = i + (count >> 3); k < count && k - i <= count - (count >> 3); k += stride) {
      const ratio = distance(points[polygon[i]], points[polygon[k]]) / Math.min(k - i, count - k + i);
      if (ratio < least) [least, from, to] = [ratio, i, k];
    }
  }
  return [polygon.slice(from, to + 1), [...polygon.slice(to), ...polygon.slice(0, from + 1)]].flatMap((part) =>
    triangulate(points, part),
  );
}

/** A triangulation as a map from each directed edge to the third corner of its triangle. */
class Disc {
  static readonly #BASE = 2 ** 24;
  readonly #apexes = new Map<number, number>();

  apex(a: number, b: number): number | undefined {
    return this.#apexes.get(a * Disc.#BASE + b);
  }

  add(a: number, b: number, c: number): void {
    this.#apexes.set(a * Disc.#BASE + b, c);
    this.#apexes.set(b * Disc.#BASE + c, a);
    this.#apexes.set(c * Disc.#BASE + a, b);
  }

  get halfEdges(): [number, number, number][] {
    return Array.from(this.#apexes, ([key, c]) => [Math.floor(key / Disc.#BASE), key % Disc.#BASE, c]);
  }

  /** Offers each inner edge a-b with its triangles a-b-c and b-a-d. It is removed if `replace` gives others for the two. */
  rework(replace: (a: number, b: number, c: number, d: number) => number[][] | undefined): boolean {
    let changed = false;
    for (const [a, b] of this.halfEdges) {
      const [c, d] = [this.apex(a, b), this.apex(b, a)];
      const others = a < b && c !== undefined && d !== undefined ? replace(a, b, c, d) : undefined;
      if (!others) continue;
      this.#apexes.delete(a * Disc.#BASE + b);
      this.#apexes.delete(b * Disc.#BASE + a);
      for (const [x, y, z] of others) this.add(x, y, z);
      changed = true;
    }
    return changed;
  }
}

/**
 * Spans a closed polygon in space with a membrane whose edges are about `spacing` long. No inner edge joins two points
 * of the boundary, so every triangle has a corner that can be moved.
 * @example const { points, triangles } = fillHole(rim, 0.01);
 */
export function fillHole(boundary: readonly Vec3[], spacing: number): Patch {
  const [points, count, disc] = [[...boundary], boundary.length, new Disc()];
  if (count === 3) {
    points.push(mean(boundary));
    for (const i of range(3)) disc.add(i, (i + 1) % 3, 3);
  } else for (const [a, b, c] of triangulate(points, range(count))) disc.add(a, b, c);
  const angleAt = (apex: number, a: number, b: number): number =>
    degreesBetween(subtract(points[a], points[apex]), subtract(points[b], points[apex]));
  const split = (): boolean =>
    disc.rework((a, b, c, d) => {
      if (b >= count && distance(points[a], points[b]) < 1.6 * spacing) return undefined;
      const middle = points.push(lerp(points[a], points[b], 0.5)) - 1;
      return [
        [a, middle, c],
        [middle, b, c],
        [b, middle, d],
        [middle, a, d],
      ];
    });
  const flip = (): boolean =>
    disc.rework((a, b, c, d) => {
      const isFree = disc.apex(c, d) === undefined && disc.apex(d, c) === undefined;
      if (!isFree || Math.max(c, d) < count || !(angleAt(c, a, b) + angleAt(d, a, b) > 181)) return undefined;
      return [
        [c, a, d],
        [d, b, c],
      ];
    });
  const relax = (): void => {
    const rings = points.map((): number[] => []);
    for (const [a, b] of disc.halfEdges) rings[a].push(b);
    for (let pass = 0; pass < 4; pass++)
      for (let v = count; v < points.length; v++) points[v] = mean(rings[v].map((next) => points[next]));
  };
  for (let round = 0; round < ROUNDS; round++) {
    const refined = split();
    for (let pass = 0; pass < 4 && flip(); pass++);
    relax();
    if (!refined) break;
  }
  return { points, triangles: disc.halfEdges.filter(([a, b, c]) => a < b && a < c) };
}

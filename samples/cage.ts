// Box modelling: rings of points bridged into tubes, then rounded by subdivision (Catmull and Clark 1978).
import { maxBy, range, sum } from '../core/numbers.ts';
import { add, addScaled, distance, mean, scale, type Vec3 } from '../core/vector.ts';
import type { Shape } from './assemble.ts';

/**
 * A control cage for subdivision, built from edge loops.
 * @example const loop = new Cage().ring([0, 1, 0], [0.1, 0, 0], [0, 0, 0.1], 8);
 */
export class Cage implements Shape {
  readonly points: Vec3[] = [];
  readonly faces: number[][] = [];

  loop(points: readonly Vec3[]): number[] {
    return points.map((point) => this.points.push(point) - 1);
  }

  /** An ellipse with the half-axes `a` and `b`, starting `phase` steps from the end of `a`. */
  ring(centre: Vec3, a: Vec3, b: Vec3, count: number, phase: number = 0): number[] {
    const angles = range(count).map((i) => (2 * Math.PI * (i + phase)) / count);
    return this.loop(angles.map((angle) => addScaled(addScaled(centre, a, Math.cos(angle)), b, Math.sin(angle))));
  }

  /** Joins each loop to the next in the way that twists least, and returns them in that order. */
  bridge(...loops: number[][]): number[][] {
    const joined = [loops[0]];
    for (const loop of loops.slice(1)) {
      const from = joined[joined.length - 1];
      const turns = [loop, [...loop].reverse()].flatMap((order) =>
        range(order.length).map((shift) => order.map((_, i) => order[(i + shift) % order.length])),
      );
      const to = maxBy(
        turns,
        (turn) => -sum(turn.map((point, i) => distance(this.points[point], this.points[from[i]]) ** 2)),
      ) as number[];
      from.forEach((point, i) => {
        this.faces.push([point, from[(i + 1) % from.length], to[(i + 1) % to.length], to[i]]);
      });
      joined.push(to);
    }
    return joined;
  }

  /** Cuts out the faces whose points are all among these. */
  open(points: readonly number[]): void {
    const kept = this.faces.filter((face) => !face.every((point) => points.includes(point)));
    this.faces.splice(0, this.faces.length, ...kept);
  }
}

/**
 * The faces that pass the test, without the points that they do not use.
 * @example const quads = keepFaces(shape, (face) => face.length === 4);
 */
export function keepFaces({ points, faces }: Shape, keep: (face: number[]) => boolean = () => true): Shape {
  const kept = faces.filter(keep);
  const used = [...new Set(kept.flat())];
  const renumbered = new Map(used.map((point, index) => [point, index]));
  return {
    points: used.map((point) => points[point]),
    faces: kept.map((face) => face.map((point) => renumbered.get(point) as number)),
  };
}

function subdivideOnce({ points, faces }: Shape): Shape {
  const centres = faces.map((face) => mean(face.map((point) => points[point])));
  const edges = new Map<number, { ends: number[]; faces: number[]; index: number }>();
  const edgeOf = (a: number, b: number): { ends: number[]; faces: number[]; index: number } => {
    const key = Math.min(a, b) * points.length + Math.max(a, b);
    const edge = edges.get(key) ?? { ends: [a, b], faces: [], index: points.length + faces.length + edges.size };
    edges.set(key, edge);
    return edge;
  };
  const quads = faces.flatMap((face, f) => {
    const sides = face.map((point, i) => edgeOf(point, face[(i + 1) % face.length]));
    for (const side of sides) side.faces.push(f);
    return face.map((point, i) => [
      point,
      sides[i].index,
      points.length + f,
      sides[(i + face.length - 1) % face.length].index,
    ]);
  });
  const around = points.map((): { inner: Vec3[]; border: Vec3[] } => ({ inner: [], border: [] }));
  for (const edge of edges.values()) {
    edge.ends.forEach((end, i) => {
      const other = points[edge.ends[1 - i]];
      if (edge.faces.length === 1) around[end].border.push(other);
      around[end].inner.push(add(other, mean(edge.faces.map((f) => centres[f]))));
    });
  }
  const moved = points.map((point, p) => {
    const { inner, border } = around[p];
    if (border.length > 0) return addScaled(scale(point, 0.75), mean(border), 0.25);
    return scale(addScaled(mean(inner), point, inner.length - 2), 1 / inner.length);
  });
  const middles = [...edges.values()].map((edge) =>
    mean([...edge.ends.map((end) => points[end]), ...(edge.faces.length > 1 ? edge.faces.map((f) => centres[f]) : [])]),
  );
  return { points: [...moved, ...centres, ...middles], faces: quads };
}

/**
 * Catmull-Clark subdivision, `levels` times.
 * @example const smooth = subdivide(cage, 2);
 */
export function subdivide(shape: Shape, levels: number): Shape {
  return range(levels).reduce(subdivideOnce, keepFaces(shape));
}

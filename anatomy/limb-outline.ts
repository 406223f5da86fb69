// Where the skin of a limb ends. The nearest bone is a poor guide where a thin limb lies against a thick trunk, so skin
// that plainly wraps a bone votes for it, and a minimum cut that is cheap in valleys settles the rest.

import { indicesWhere, maxBy, range, smoothstep } from '../core/numbers.ts';
import {
  direction,
  distance,
  distanceBetween,
  dot,
  nearestOnSegment,
  parameterAlong,
  pointAt,
} from '../core/vector.ts';
import { minCut } from '../geometry/min-cut.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { type FreeLimb, type Girth, measureGirth } from './free-limbs.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** Skin stops voting for its bone between these distances from it, in radii of the body there. */
const WRAPS = [1.15, 1.6] as const;
/** What a cut costs along the sharpest valley, against 1 on flat skin. */
const VALLEY_COST = 0.1;
/** A limb's skin votes with this much cut length for each radius squared of its area. */
const VOTE = 2;
/** The cut may run this many radii into skin that votes for another part. */
const MARGIN = 1.5;

/** An edge that leads from a limb's skin to other skin. */
export interface Crossing {
  readonly edge: number;
  readonly inner: number;
  readonly outer: number;
  /** The triangle between this crossing and the next, or -1 where the outline leaves the surface. */
  readonly triangle: number;
}

/** The normal curvature along an edge, in 1/m: positive across a valley, and negative across a ridge. */
function concavity({ positions, normals, topology }: WeldedMesh, edge: number): number {
  const a = 3 * topology.edges[2 * edge],
    b = 3 * topology.edges[2 * edge + 1];
  let turn = 0,
    squared = 1e-30;
  for (let axis = 0; axis < 3; axis++) {
    const step = positions[b + axis] - positions[a + axis];
    turn += (normals[a + axis] - normals[b + axis]) * step;
    squared += step * step;
  }
  return turn / squared;
}

/**
 * How each vertex lies round the bone that owns it. A vertex is looked at when it is first asked for.
 * @example const wrapping = new Wrapping(analysis); const isPlain = wrapping.certainty(vertex) > 0.5;
 */
export class Wrapping {
  readonly girth: Girth;
  /** Negative for a lining. */
  readonly #facing: Float32Array;
  readonly #radii: Float32Array;
  readonly #certainties: Float32Array;

  constructor(readonly rigged: RiggedSurface) {
    this.girth = measureGirth(rigged);
    [this.#facing, this.#radii, this.#certainties] = range(3).map(() => new Float32Array(rigged.surface.vertexCount));
  }

  #look(vertex: number): void {
    if (this.#radii[vertex] > 0) return;
    const { surface, rig, segmentation } = this.rigged;
    const { index, head, tail } = rig.bones[segmentation.owner[vertex]];
    const point = pointAt(surface.positions, vertex);
    const core = nearestOnSegment(point, head, tail);
    const [inward, depth] = [direction(point, core), distance(point, core)];
    const facing = -dot(pointAt(surface.normals, vertex), inward);
    const isHidden = facing < 0 && surface.bvh.cast(point, inward, { far: depth, skipVertex: vertex });
    this.#facing[vertex] = isHidden ? 0 : facing;
    this.#radii[vertex] = this.girth(index, parameterAlong(point, head, tail));
    this.#certainties[vertex] =
      smoothstep(0.2, 0.7, Math.abs(this.#facing[vertex])) * (1 - smoothstep(...WRAPS, depth / this.#radii[vertex]));
  }

  /** From 0 to 1: how plainly the vertex is part of the tube round its bone. */
  certainty(vertex: number): number {
    this.#look(vertex);
    return this.#certainties[vertex];
  }

  /** The radius of that tube, in metres. */
  radius(vertex: number): number {
    this.#look(vertex);
    return this.#radii[vertex];
  }

  /** Whether it faces its bone across empty space: many generated meshes are hollow, with a second wall inside. */
  isLining(vertex: number): boolean {
    this.#look(vertex);
    return this.#facing[vertex] < 0;
  }

  /** The curvature along an edge as seen from outside the body, in 1/m: positive across a valley. */
  valley(edge: number): number {
    const { surface } = this.rigged;
    const { edges } = surface.topology;
    return (this.isLining(edges[2 * edge]) || this.isLining(edges[2 * edge + 1]) ? -1 : 1) * concavity(surface, edge);
  }
}

/**
 * 1 for each vertex of a limb's skin. `radius` is the limb's, in metres.
 * @example const inLimb = findLimbSkin(new Wrapping(analysis), limb, radius);
 */
export function findLimbSkin(wrapping: Wrapping, { carries }: FreeLimb, radius: number): Uint8Array {
  const { positions, topology, areas, edgeAreas, vertexCount } = wrapping.rigged.surface;
  const { owner } = wrapping.rigged.segmentation;
  const seeds = indicesWhere(vertexCount, (v) => carries[owner[v]] && wrapping.certainty(v) > 0);
  const { reached } = shortestPaths(positions, topology, seeds, {
    limit: MARGIN * radius,
    cost: (from, _to, length) =>
      Math.min(length, radius) * (0.1 + (carries[owner[from]] ? 0 : wrapping.certainty(from))),
  });
  const cutCost = (edge: number): number => {
    const length = distanceBetween(positions, topology.edges[2 * edge], topology.edges[2 * edge + 1]);
    const dualLength = Math.min((2 * edgeAreas[edge]) / (length || 1), 4 * radius);
    return dualLength * (VALLEY_COST + 1 / (1 + Math.max(0, wrapping.valley(edge) * radius)));
  };
  const vote = (v: number): number =>
    ((carries[owner[v]] ? VOTE : -VOTE) * wrapping.certainty(v) * areas[v]) / wrapping.radius(v);
  return minCut(topology, reached, cutCost, vote);
}

/** Joins each open chain to the one that starts nearest to its end, which steps over small holes in the mesh. */
function closeChains(positions: Float64Array, open: Crossing[][]): Crossing[][] {
  const loops: Crossing[][] = [];
  const waiting = new Set(open);
  for (const first of waiting) {
    let loop = first;
    for (;;) {
      const end = loop[loop.length - 1].inner;
      const next = maxBy(waiting, ([start]) => -distanceBetween(positions, end, start.inner)) as Crossing[];
      waiting.delete(next);
      if (next === first) break;
      loop = loop.concat(next);
    }
    loops.push(loop);
  }
  return loops;
}

/**
 * The closed loops that part some vertices from the others. Seen from outside, those vertices lie to their left.
 * @example const [rootLoop] = traceOutline(surface, inLimb);
 */
export function traceOutline({ positions, triangles, topology }: WeldedMesh, inside: Uint8Array): Crossing[][] {
  const { edges, cornerEdges } = topology;
  const steps = new Map<number, { triangle: number; to: number }[]>();
  const entered = new Set<number>();
  for (let at = 0; at < triangles.length; at += 3) {
    if ((inside[triangles[at]] + inside[triangles[at + 1]] + inside[triangles[at + 2]]) % 3 === 0) continue;
    const [from, to] = [1, -1].map((change) => {
      const corner = [0, 1, 2].findIndex(
        (i) => inside[triangles[at + i]] - inside[triangles[at + ((i + 1) % 3)]] === change,
      );
      return cornerEdges[at + corner];
    });
    steps.set(from, [...(steps.get(from) ?? []), { triangle: at / 3, to }]);
    entered.add(to);
  }
  const crossing = (edge: number, triangle: number): Crossing => {
    const first = inside[edges[2 * edge]];
    return { edge, triangle, inner: edges[2 * edge + 1 - first], outer: edges[2 * edge + first] };
  };
  const [closed, open]: Crossing[][][] = [[], []];
  for (const start of [...[...steps.keys()].filter((edge) => !entered.has(edge)), ...steps.keys()]) {
    while (steps.get(start)?.length) {
      const chain: Crossing[] = [];
      let edge = start;
      do {
        const step = steps.get(edge)?.pop();
        chain.push(crossing(edge, step?.triangle ?? -1));
        edge = step?.to ?? -1;
      } while (edge >= 0 && edge !== start);
      (edge < 0 ? open : closed).push(chain);
    }
  }
  return [...closed, ...closeChains(positions, open)];
}

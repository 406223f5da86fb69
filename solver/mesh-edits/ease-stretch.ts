// Smooths weights just where a pose would overstretch an edge, as at the short edges and slivers that a cut or a generator
// leaves in an armpit or a web.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { range, smoothstep, sum } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { add, distance, distanceBetween, dot, pointAt, type Vec3 } from '../../core/vector.ts';
import { edgeLengths } from '../../geometry/laplacian.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { growRings, neighboursOf } from '../../geometry/topology.ts';
import { selectPoints, subMesh } from '../../geometry/welded-mesh.ts';
import type { Pose } from '../../poses/pose.ts';
import { Skinner } from '../../rig/skinning.ts';
import { pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { buildWeights, Influences, mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** How far the easing goes: the ratio by which a pose may stretch an edge, and the most rounds of smoothing. */
export interface Easing {
  readonly stretch: number;
  readonly rounds: number;
  /** Cloth between the legs that is overstretched is blurred over each of these fractions of the size in turn. */
  readonly widths: readonly number[];
}

/** A sliver may grow by this fraction of the character's size besides, which nobody sees. */
const UNSEEN = 1e-3;
/** For this many rounds only the ends of an edge change, and mostly the one that travels farther, which keeps a limb's
 * weight off the trunk. */
const NARROW_ROUNDS = 12;
/** A shoe lies within this fraction of the character's size from its bones. */
const SHOE = 0.035;
/** For new weights. */
export const THOROUGH: Easing = { stretch: 4, rounds: 60, widths: [] };
/** For weights that a repair has placed, which should change as little as they can. */
export const GENTLE: Easing = { stretch: 4.6, rounds: NARROW_ROUNDS, widths: [] };
/** For a robe or a cloak that is one solid with both legs. */
export const ACROSS_LEGS: Easing = { stretch: 4.4, rounds: 0, widths: [0.03, 0.04, 0.05, 0.06, 0.07] };

/**
 * Limits a row by giving the weight of one bone to another that moves most like it. Dropping the lightest would cut off
 * the fringe of a limb's weight, and that step would tear.
 */
function mergerOf(poses: readonly Pose[], limit: number): (row: Influences, point: Vec3) => Influences {
  const gaps = new Map<number, number>();
  const gapBetween = (a: number, b: number, point: Vec3): number => {
    const key = 0x10000 * Math.min(a, b) + Math.max(a, b);
    const apart = ({ matrices }: Pose): number =>
      distance(transformPoint(matrices[a], point), transformPoint(matrices[b], point));
    if (!gaps.has(key)) gaps.set(key, Math.max(...poses.map(apart)));
    return gaps.get(key) as number;
  };
  return (row: Influences, point: Vec3): Influences => {
    while (row.count > limit) {
      let [least, from, to] = [Infinity, 0, 1];
      for (let i = 0; i < row.count; i++)
        for (let k = 0; k < row.count; k++) {
          const cost = i === k ? Infinity : row.values[i] * gapBetween(row.joints[i], row.joints[k], point);
          if (cost < least) [least, from, to] = [cost, i, k];
        }
      const dropped = row.joints[from];
      row.add(row.joints[to], row.values[from]).map((value, joint) => (joint === dropped ? 0 : value));
    }
    return row;
  };
}

/**
 * Blurs the weights round some vertices over `width` metres, by one implicit step of diffusion. Smoothing ring by ring
 * would need thousands of rounds to get as far on a dense mesh.
 */
function blurRound(
  { surface, rig, segmentation }: Analysis,
  weights: Weights,
  seeds: readonly number[],
  width: number,
): [number[], Weights] {
  const { distances, reached } = shortestPaths(surface.positions, surface.topology, seeds, { limit: 3 * width });
  const vertices = reached.sort((a, b) => a - b);
  const [sources, row] = [new TripletList(), new Influences()];
  const inFeet = carriedBy(rig, ...rig.humanoids.flatMap(({ legs }) => legs.map(({ end }) => end)));
  // A shoe that shows keeps its shape. The underside of a robe, which faces the floor, need not.
  const isShoe = (v: number): boolean =>
    inFeet[segmentation.owner[v]] &&
    segmentation.depth[v] < SHOE * rig.size &&
    dot(pointAt(surface.normals, v), rig.frame.up) > 0;
  const penalty = Float64Array.from(vertices, (v, i) => {
    const reach = width * (isShoe(v) ? 0.01 : 1.01 - smoothstep(0, 3 * width, distances[v]));
    const own = (surface.areas[v] + 1e-9 * width ** 2) / reach ** 2;
    sources.addRow(i, row.clear().addVertex(weights, v), own);
    return own;
  });
  return [vertices, diffuse(subMesh(surface, vertices).clampedLaplacian, { penalty, sources, fade: 0.002 })];
}

/**
 * The weights, smoothed round each edge that one of the poses overstretches until none is, or the rounds run out.
 * @example const eased = easeStretch(analysis, analysis.weights, poses, 4);
 */
export function easeStretch(
  analysis: Analysis,
  start: Weights,
  poses: readonly Pose[],
  limit: number,
  { stretch, rounds, widths }: Easing = THOROUGH,
): Weights {
  const { surface, rig } = analysis;
  const { positions, topology, vertexCount, bounds } = surface;
  const { edges, offsets, neighbourEdges } = topology;
  const allowed = edgeLengths(positions, topology).map((length) => stretch * length + UNSEEN * rig.size);
  const local = new Uint32Array(vertexCount);
  /** The overstretched ones of some edges, as the far ends at each vertex. Only the skin that they span is posed. */
  const strainedEnds = (
    weights: Weights,
    suspects: readonly number[],
    takesBoth: boolean,
  ): Map<number, Set<number>> => {
    const ends = suspects.flatMap((edge) => [edges[2 * edge], edges[2 * edge + 1]]);
    const vertices = [...new Set(ends)];
    for (const [i, v] of vertices.entries()) local[v] = i;
    const points = selectPoints(positions, vertices);
    const skinner = new Skinner(points, pickWeights(weights, vertices), rig.bones.length, bounds.centre);
    const strained = new Map<number, Set<number>>();
    const link = (from: number, to: number): unknown =>
      strained.set(from, (strained.get(from) ?? new Set<number>()).add(to));
    for (const { matrices } of poses) {
      const posed = skinner.pose(matrices);
      const travel = (v: number): number =>
        distance(add(pointAt(posed, local[v]), bounds.centre), pointAt(positions, v));
      for (let i = 0; i < suspects.length; i++) {
        const a = ends[2 * i];
        const b = ends[2 * i + 1];
        if (distanceBetween(posed, local[a], local[b]) <= allowed[suspects[i]]) continue;
        const isFirst = travel(a) > travel(b);
        if (takesBoth || isFirst) link(a, b);
        if (takesBoth || !isFirst) link(b, a);
      }
    }
    return strained;
  };

  const merge = mergerOf(poses, limit);
  let [weights, suspects] = [start, range(topology.edgeCount)];
  const change = (vertices: readonly number[], rows: Weights): void => {
    weights = replaceWeights(weights, vertices, rows);
    suspects = [...new Set(vertices.flatMap((v) => [...neighbourEdges.subarray(offsets[v], offsets[v + 1])]))];
  };
  const smooth = (round: number): void => {
    const isWide = round >= NARROW_ROUNDS;
    const strained = strainedEnds(weights, suspects, isWide || round % 2 === 1);
    const around = [...new Set(growRings(topology, [...strained.keys()], Number(isWide)))].sort((a, b) => a - b);
    const before = weights;
    const rows = buildWeights(around.length, (row, i) => {
      // The nearer a neighbour, the more it counts: the ends of a sliver must agree the most.
      const ring = isWide ? [...neighboursOf(topology, around[i])] : [...(strained.get(around[i]) ?? [])];
      const pulls = ring.map((next) => 1 / (distanceBetween(positions, around[i], next) + 1e-6 * rig.size));
      row.addVertex(before, around[i], (isWide ? 0.7 : 3) * sum(pulls));
      for (const [k, next] of ring.entries()) row.addVertex(before, next, pulls[k]);
      merge(row.normalize(), pointAt(positions, around[i]));
    });
    change(around, rows);
  };
  for (let round = 0; round < rounds && suspects.length > 0; round++) smooth(round);

  const legs = rig.humanoids.flatMap((body) => body.legs.map(({ upper }) => carriedBy(rig, upper)));
  const spansLegs = (v: number): boolean => legs.filter((leg) => weightOfSet(weights, v, leg) > 0.1).length > 1;
  for (const width of widths) {
    suspects = suspects.filter((edge) => spansLegs(edges[2 * edge]));
    const seeds = suspects.length > 0 ? [...strainedEnds(weights, suspects, true).keys()] : [];
    if (seeds.length === 0) break;
    const [vertices, blurred] = blurRound(analysis, weights, seeds, width * rig.size);
    change(
      vertices,
      mapWeights(blurred, (row, i) => merge(row, pointAt(positions, vertices[i]))),
    );
    for (let round = 0; round < NARROW_ROUNDS && suspects.length > 0; round++) smooth(NARROW_ROUNDS);
  }
  return weights;
}

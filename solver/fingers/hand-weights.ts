// Finger weights by arc length, blended across the webs, because a single ring of edges would tear as fingers part.
// They are the first guess of the fit in fit-hand.ts.

import type { DigitAxis } from '../../anatomy/digit-axes.ts';
import { carriedBy, type Hand, type Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { clamp, indicesWhere, smoothstep } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { startTask, type TaskPool } from '../../core/work.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { hasNeighbour } from '../../geometry/topology.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import { replaceWeights, smoothValidWeights } from '../../rig/weight-sets.ts';
import { buildWeights, type Influences, type Weights } from '../../rig/weights.ts';
import { FIT_HAND_TASK, fitHand, type HandProblem } from './fit-hand.ts';
import { findHandRegion, type HandRegion, PALM } from './hand-region.ts';

/** In millimetres of an adult hand. */
const JOINT_BLEND = 9;
const PALM_RAMP = 14;
/** Across a web, the neighbouring finger's weight grows to a half over this geodesic distance. */
const WEB_WIDTH = 7;

/**
 * The hands in which neighbouring fingers are joined by the mesh beyond the first joint.
 * @example solveHands(rigged, weights, fusedHands(rigged), 4);
 */
export function fusedHands(rigged: RiggedSurface): Hand[] {
  const { surface, rig } = rigged;
  const { owner } = rigged.segmentation;
  const digits = rig.digitOf;
  const isOuter = rig.bones.map(
    ({ index, parent, role }) => digits[index] >= 0 && digits[parent] === digits[index] && role !== 'thumb',
  );
  const joined = new Set<number>();
  const { edges } = surface.topology;
  for (let i = 0; i < edges.length; i += 2) {
    const a = owner[edges[i]];
    const b = owner[edges[i + 1]];
    if (isOuter[a] && isOuter[b] && digits[a] !== digits[b]) joined.add(a);
  }
  return rig.hands.filter((hand) => hand.digits.some(({ bones }) => bones.some((bone) => joined.has(bone))));
}

function addChain(row: Influences, { digit, arcs }: DigitAxis, arc: number, blend: number, weight: number): void {
  let before = 1;
  digit.bones.forEach((bone, i) => {
    const width = Math.min(blend, 0.5 * (arcs[i + 1] - arcs[i]) + 0.2 * blend);
    const beyond =
      i + 1 < digit.bones.length ? Math.min(before, smoothstep(arcs[i + 1] - width, arcs[i + 1] + width, arc)) : 0;
    row.add(bone, weight * (before - beyond));
    before = beyond;
  });
}

/** For each vertex, the fingers across nearby webs and their weights, which are a half on the web itself. */
function webWeights({ surface, labels, axes, across }: HandRegion): { neighbour: number; weight: number }[][] {
  const isFinger = (label: number): boolean => label !== PALM && axes[label].digit.name !== 'thumb';
  const weights = Array.from(labels, (): { neighbour: number; weight: number }[] => []);
  for (const neighbour of indicesWhere(axes.length, isFinger)) {
    const onWeb = indicesWhere(
      labels.length,
      (v) =>
        labels[v] === neighbour &&
        hasNeighbour(surface.topology, v, (next) => labels[next] !== neighbour && isFinger(labels[next])),
    );
    const { distances, reached } = shortestPaths(surface.positions, surface.topology, onWeb, {
      limit: 2 * WEB_WIDTH * across,
      cost: (_from, to, length) => (labels[to] === neighbour ? Infinity : length),
    });
    for (const v of reached.filter((vertex) => labels[vertex] !== neighbour && isFinger(labels[vertex]))) {
      // The web itself lies half an edge short of the neighbour's vertices.
      const fromWeb = Math.max(0, distances[v] - 0.5 * Math.sqrt(surface.areas[v]));
      // Near the knuckles two fingers never part far, so a narrow blend is enough.
      const width =
        WEB_WIDTH *
        across *
        clamp(axes[labels[v]].arcAt(pointAt(surface.positions, v)) / (0.5 * axes[labels[v]].length), 0.3, 1);
      weights[v].push({ neighbour, weight: 0.5 * clamp(1 - fromWeb / width, 0, 1) });
    }
  }
  return weights;
}

function weightsByArcLength(region: HandRegion, rig: Rig, hand: Hand, old: Weights): Weights {
  const { surface, vertices, axes, labels, along } = region;
  const isFinger = rig.bones.map(({ index }) =>
    hand.digits.some(({ name, bones }) => bones.indexOf(index) >= (name === 'thumb' ? 1 : 0)),
  );
  const inHand = carriedBy(rig, hand.wrist);
  const webs = webWeights(region);
  const fromPalm = shortestPaths(
    surface.positions,
    surface.topology,
    indicesWhere(labels.length, (v) => labels[v] === PALM),
  ).distances;
  const sharp = buildWeights(surface.vertexCount, (row, v) => {
    const point = pointAt(surface.positions, v);
    const axis = axes[labels[v]];
    const arc = axis?.arcAt(point) ?? 0;
    // The thumb's first bone shares the palm with the hand, and keeps what it had there.
    const start = axis?.digit.name === 'thumb' ? 0.6 * axis.arcs[1] : 0;
    const ramp = axis
      ? Math.min(
          smoothstep(start - PALM_RAMP * along, start + PALM_RAMP * along, arc),
          smoothstep(0, PALM_RAMP * along, fromPalm[v]),
        )
      : 0;
    // Finger weight on the palm goes to the hand, as does any that bled here from a distant bone.
    row
      .addVertex(old, vertices[v])
      .map((value, joint) =>
        !isFinger[joint] &&
        (inHand[joint] || !axis || rig.bones[joint].main === rig.bones[rig.bones[hand.wrist].parent]?.main)
          ? value
          : 0,
      );
    row.add(axis?.digit.metacarpal ?? hand.wrist, Math.max(1e-9, 1 - row.total())).normalize(1 - ramp);
    if (!axis) return;
    const given = Math.min(
      0.6,
      webs[v].reduce((total, { weight }) => total + weight, 0),
    );
    addChain(row, axis, arc, JOINT_BLEND * along, ramp * (1 - given));
    for (const { neighbour, weight } of webs[v])
      addChain(row, axes[neighbour], axes[neighbour].arcAt(point), JOINT_BLEND * along, ramp * weight);
    row.dropZeros().normalize();
  });
  const passes = clamp(Math.round((3 * along) ** 2 / (surface.totalArea / surface.vertexCount)), 0, 6);
  const inner = (v: number): boolean =>
    labels[v] !== PALM || hasNeighbour(surface.topology, v, (next) => labels[next] !== PALM);
  return smoothValidWeights(surface.topology, sharp, passes, 0.5, inner);
}

function problemOf(
  rigged: RiggedSurface,
  start: Weights,
  hand: Hand,
  limit: number,
  ranges: RangeOptions,
): HandProblem {
  const { rig } = rigged;
  const region = findHandRegion(rigged, start, hand);
  return { ...region, rig, hand, first: weightsByArcLength(region, rig, hand, start), limit, ranges };
}

/**
 * New weights for some hands. Nothing changes outside their regions.
 * @example const refined = solveHands(rigged, weights, rig.hands, 4);
 */
export function solveHands(
  rigged: RiggedSurface,
  start: Weights,
  hands: readonly Hand[],
  limit: number,
  ranges: RangeOptions = {},
): Weights {
  return hands
    .map((hand) => problemOf(rigged, start, hand, limit, ranges))
    .reduce((weights, problem) => replaceWeights(weights, problem.vertices, fitHand(problem)), start);
}

/**
 * `solveHands`, with every other hand on a worker if there is a pool.
 * @example const refined = await solveHandsOnPool(rigged, weights, rig.hands, 4, {}, pool);
 */
export async function solveHandsOnPool(
  rigged: RiggedSurface,
  start: Weights,
  hands: readonly Hand[],
  limit: number,
  ranges: RangeOptions = {},
  pool?: TaskPool,
): Promise<Weights> {
  const solved = await Promise.all(
    hands.map(async (hand, index) => {
      const problem = problemOf(rigged, start, hand, limit, ranges);
      const isHere = (hands.length - index) % 2 === 1;
      return { vertices: problem.vertices, rows: await startTask(FIT_HAND_TASK, problem, isHere ? undefined : pool)() };
    }),
  );
  return solved.reduce((weights, { vertices, rows }) => replaceWeights(weights, vertices, rows), start);
}

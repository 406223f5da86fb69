// Finger weights by arc length, blended across the webs, because a single ring of edges would tear as fingers part.

import type { DigitAxis } from '../../anatomy/digit-axes.ts';
import { carriedBy, type Hand, type Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { clamp, indicesWhere, smoothstep } from '../../core/numbers.ts';
import { distanceBetween, pointAt } from '../../core/vector.ts';
import { edgeLengths } from '../../geometry/laplacian.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { connectedComponents, growRings, neighboursOf } from '../../geometry/topology.ts';
import type { SideAngles } from '../../poses/angles.ts';
import { poseHand } from '../../poses/hand-posing.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import { DEFAULT_RANGES } from '../../poses/ranges.ts';
import { Skinner } from '../../rig/skinning.ts';
import { buildWeights, type Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { smoothWeights } from '../shared/smoothing.ts';
import { findHandRegion, type HandRegion, PALM } from './hand-region.ts';

/** In millimetres of an adult hand. */
const JOINT_BLEND = 9;
const PALM_RAMP = 14;
/** Across a web, the neighbouring finger's weight grows to a half over this geodesic distance. */
const WEB_WIDTH = 9;

/** The edge stretch ratios that are tolerated in a fist, and with one finger left straight. */
const NEARLY_TORN = 3.8;
const WORST_WEB = 8;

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
    const [a, b] = [owner[edges[i]], owner[edges[i + 1]]];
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
        neighboursOf(surface.topology, v).some((next) => labels[next] !== neighbour && isFinger(labels[next])),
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

function solveRegion(region: HandRegion, rig: Rig, hand: Hand, old: Weights): Weights {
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
    row.map((value) => value).normalize();
  });
  const passes = clamp(Math.round((3 * along) ** 2 / (surface.totalArea / surface.vertexCount)), 0, 6);
  const inner = (v: number): boolean =>
    labels[v] !== PALM || neighboursOf(surface.topology, v).some((next) => labels[next] !== PALM);
  return smoothWeights(surface.topology, sharp, { passes, factor: 0.5, moves: inner });
}

/** Smooths, for up to 32 rounds, wherever a fully closed fist overstretches an edge. */
function relaxFist(
  { surface }: HandRegion,
  rig: Rig,
  hand: Hand,
  start: Weights,
  limit: number,
  ranges: RangeOptions,
): Weights {
  const limited = (weights: Weights): Weights => mapWeights(weights, (row) => row.limitSmoothly(limit).normalize());
  const fist: SideAngles = { fingers: [180, 180, 180], thumb: 'across' };
  // With one finger left straight a web has to stretch, so there only the worst is eased.
  const testPoses = [
    fist,
    ...hand.digits.map(({ name }) => ({ ...fist, [name]: name === 'thumb' ? 'flat' : [0, 0, 0] })),
  ].map((angles, i) => {
    const builder = new PoseBuilder(rig);
    poseHand(builder, hand, angles, { ...DEFAULT_RANGES, ...ranges });
    return { matrices: builder.toPose('clench').matrices, maxStretch: i === 0 ? NEARLY_TORN : WORST_WEB };
  });
  const { edges } = surface.topology;
  const lengths = edgeLengths(surface.positions, surface.topology);
  const sliver = 0.5 * Math.sqrt(surface.totalArea / surface.vertexCount);
  let weights = limited(start);
  for (let round = 0; round < 32; round++) {
    const skinner = new Skinner(surface.positions, weights, rig.bones.length, rig.bones[hand.wrist].head);
    const strained: number[] = [];
    for (const { matrices, maxStretch } of testPoses) {
      const posed = skinner.pose(matrices);
      for (let edge = 0; edge < lengths.length; edge++) {
        if (distanceBetween(posed, edges[2 * edge], edges[2 * edge + 1]) > maxStretch * lengths[edge] + 1e-4 * rig.size)
          strained.push(edges[2 * edge], edges[2 * edge + 1]);
      }
    }
    if (strained.length === 0) break;
    // A sliver that smoothing cannot save gets the same weights at both ends.
    const slivers =
      round >= 16 && round % 2 === 1
        ? connectedComponents(surface.topology, [...new Set(strained)]).filter((ends) =>
            ends.every((v) => distanceBetween(surface.positions, v, ends[0]) < sliver),
          )
        : [];
    if (slivers.length > 0) {
      const [before, endsOf] = [weights, new Map(slivers.flatMap((ends) => ends.map((v) => [v, ends])))];
      weights = limited(
        mapWeights(before, (row, v) =>
          endsOf
            .get(v)
            ?.reduce((all, end) => all.addVertex(before, end), row.clear())
            .normalize(),
        ),
      );
      continue;
    }
    const around = new Set(growRings(surface.topology, strained, round < 8 ? 1 : 2));
    weights = limited(
      smoothWeights(surface.topology, weights, { passes: 1, factor: 0.6, moves: (v) => around.has(v) }),
    );
  }
  return weights;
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
  const { rig } = rigged;
  let weights = start;
  for (const hand of hands) {
    const region = findHandRegion(rigged, weights, hand);
    const solved = relaxFist(region, rig, hand, solveRegion(region, rig, hand, weights), limit, ranges);
    const localOf = new Map(region.vertices.map((vertex, local) => [vertex, local]));
    weights = mapWeights(
      weights,
      (row, v) => localOf.has(v) && row.clear().addVertex(solved, localOf.get(v) as number),
    );
  }
  return weights;
}

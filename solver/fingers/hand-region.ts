// The skin of one hand, and which digit each of its vertices belongs to.

import { DigitAxis } from '../../anatomy/digit-axes.ts';
import { carriedBy, type Hand } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { indicesWhere, listOf, quantile, sum } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { subMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Weights } from '../../rig/weights.ts';
import { weightOfSet } from '../../rig/weights.ts';

/** The label of a vertex that belongs to no digit. */
export const PALM = -1;

/** The submesh of one hand, segmented into digits and palm. */
export interface HandRegion {
  /** The submesh. `vertices` maps its vertices to those of the whole character. */
  readonly surface: WeldedMesh;
  readonly vertices: readonly number[];
  /** For each vertex, whether it lies in the margin round what the fingers influence or own. */
  readonly inMargin: readonly boolean[];
  readonly axes: readonly DigitAxis[];
  /** By digit, the distance of each vertex from its axis. */
  readonly gaps: readonly Float64Array[];
  /** The length here, in metres, of one millimetre of an adult hand: across a finger, and along it. */
  readonly across: number;
  readonly along: number;
  /** For each vertex, an index into `axes`, or PALM. */
  readonly labels: Int8Array;
}

function labelDigits(
  { surface, axes, gaps, across, along }: Omit<HandRegion, 'labels'>,
  fingerWeight: (v: number) => number,
  owningDigit: (v: number) => number,
): Int8Array {
  const count = surface.vertexCount;
  const nearest = new Int8Array(count).map((_, v) =>
    gaps.reduce((least, gap, digit) => (gap[v] < gaps[least][v] ? digit : least), 0),
  );
  const least = (v: number): number => gaps[nearest[v]][v];
  // However thick or fused the fingers are, the palm ends at the knuckles.
  const isBeyondPalm = (v: number): boolean => {
    const axis = axes[nearest[v]];
    const arc = axis.arcAt(pointAt(surface.positions, v));
    return axis.digit.name === 'thumb' ? arc > 0.8 * axis.arcs[1] && least(v) < 18 * across : arc > -6 * along;
  };
  const seedLabel = new Map<number, number>();
  axes.forEach((axis, digit) => {
    const clear = indicesWhere(
      count,
      (v) =>
        nearest[v] === digit &&
        gaps.every((gap, other) => other === digit || gap[v] - least(v) > 2 * across) &&
        axis.arcAt(pointAt(surface.positions, v)) > 0.5 * axis.arcs[1],
    );
    const radius =
      [7, 8.5, 10, 12, 14, 16].find((mm) => clear.filter((v) => least(v) < mm * across).length >= 100) ?? 16;
    for (const v of clear) if (least(v) < radius * across) seedLabel.set(v, digit);
  });
  for (let v = 0; v < count; v++)
    if (least(v) > 16 * across && fingerWeight(v) < 0.4 && !isBeyondPalm(v)) seedLabel.set(v, PALM);
  const { seedOf } = shortestPaths(surface.positions, surface.topology, seedLabel.keys(), {
    cost: (from, to, length, seed) => {
      const label = seedLabel.get(seed) as number;
      if (label === PALM && isBeyondPalm(to)) return Infinity;
      if (label === PALM) return least(to) < 10 * across ? 8 * length + 2 * across : length;
      if (gaps[label][to] - least(to) > 2.5 * across) return Infinity;
      return nearest[from] === nearest[to] ? length : 4 * length + across;
    },
  });
  // A coarse hand has too few vertices for region growing, so the character's segmentation decides.
  const isCoarse = Math.sqrt(surface.totalArea / count) > 9 * across;
  return nearest.map((digit, v) =>
    isCoarse && owningDigit(v) >= 0
      ? owningDigit(v)
      : (seedLabel.get(seedOf[v]) ??
        (isBeyondPalm(v) || least(v) < (fingerWeight(v) > 0.1 ? 15 : 9) * across ? digit : PALM)),
  );
}

/**
 * Segments the vertices that the fingers influence or own, with a geodesic margin of 12 mm at adult scale.
 * @example const region = findHandRegion(rigged, weights, rig.hands[0]);
 */
export function findHandRegion(rigged: RiggedSurface, weights: Weights, hand: Hand): HandRegion {
  const { surface: whole, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  const axes = hand.digits.map((digit) => new DigitAxis(rig, digit));
  const isFinger = rig.bones.map(({ index }) => hand.digits.some(({ bones }) => bones.includes(index)));
  const inHand = carriedBy(rig, hand.wrist);
  const fingers = axes.filter(({ digit }) => digit.name !== 'thumb');
  const along = sum(fingers.map((axis) => axis.length)) / fingers.length / 85;
  const outer = listOf(
    indicesOfKeys(
      owner,
      rig.bones.map(({ index, parent }) => isFinger[index] && isFinger[parent] === true),
    ),
  );
  const across =
    outer.length > 0
      ? quantile(
          outer.map((v) => depth[v]),
          0.5,
        ) / 9
      : along;
  const reach =
    1.5 * Math.max(...axes.map(({ points }) => distance(points[points.length - 1], rig.bones[hand.wrist].head)));
  const isNear = (v: number): boolean => distance(pointAt(whole.positions, v), rig.bones[hand.wrist].head) < reach;
  const core = indicesOfKeys(owner, inHand).filter(
    (v) => isNear(v) && (isFinger[owner[v]] || weightOfSet(weights, v, isFinger) > 0),
  );
  const { reached, distances } = shortestPaths(whole.positions, whole.topology, core, { limit: 12 * along });
  const vertices = reached.sort((a, b) => a - b);
  const inMargin = vertices.map((v) => distances[v] > 0);
  const surface = subMesh(whole, vertices);
  const gaps = axes.map((axis) => Float64Array.from(vertices, (v) => axis.distanceTo(pointAt(whole.positions, v))));
  const region = { surface, vertices, inMargin, axes, gaps, across, along };
  return {
    ...region,
    labels: labelDigits(
      region,
      (v) => weightOfSet(weights, vertices[v], isFinger),
      (v) => hand.digits.findIndex(({ bones }) => bones.includes(owner[vertices[v]])),
    ),
  };
}

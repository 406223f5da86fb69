import type { DeformedMesh } from '../anatomy/deformed-mesh.ts';
import { sum } from '../core/numbers.ts';
import { distanceBetween } from '../core/vector.ts';
import { JointStatistic } from './joint-statistic.ts';
import type { Posed } from './posed.ts';

/** An edge is torn when it is this many times its length, and has grown by this fraction of the character's size. */
const TORN_RATIO = 5;
const TORN_GROWTH = 0.002;
/** A triangle with a torn edge is a needle when that edge is this many times its height. */
const NEEDLE_ASPECT = 10;

/** How the edges change length in a pose. */
export interface Stretch {
  /** Sums of area × ln(ratio)², with the largest ratio as the peak. */
  readonly tally: JointStatistic;
  readonly torn: number[];
  /** Those of them between two fingers. */
  readonly crossDigit: number[];
  readonly needles: number;
  /** For each vertex, the ln(ratio) of its most changed edge. */
  readonly field: Float32Array;
}

function countNeedles({ analysis, points }: Posed, torn: readonly number[]): number {
  const { triangles, topology } = analysis.surface;
  const faces = new Set(
    torn
      .flatMap((edge) => [...topology.edgeCorners.subarray(2 * edge, 2 * edge + 2)])
      .filter((corner) => corner >= 0)
      .map((corner) => corner - (corner % 3)),
  );
  return [...faces].filter((face) => {
    const [a, b, c] = [0, 1, 2].map((i) =>
      distanceBetween(points, triangles[face + i], triangles[face + ((i + 1) % 3)]),
    );
    const area = Math.sqrt(Math.max(0, (a + b + c) * (b + c - a) * (a + c - b) * (a + b - c))) / 4;
    return Math.max(a, b, c) ** 2 > NEEDLE_ASPECT * 2 * area;
  }).length;
}

function tallyStretch({ analysis }: Posed, strictness: number): ReturnType<DeformedMesh['kernels']['tallyStretch']> {
  const { size } = analysis.surface;
  // Shorter edges than this are lost in single precision.
  const shortest = 1e-5 * size;
  return analysis.deformedMesh.kernels.tallyStretch(shortest, strictness * TORN_RATIO, strictness * TORN_GROWTH * size);
}

/**
 * The fraction of the surface that is torn, if an edge has to stretch `strictness` times as far as usual to count.
 * @example const clearlyTorn = tornAreaAt(applyPose(analysis, pose), 1.02);
 */
export function tornAreaAt(posed: Posed, strictness: number): number {
  const { surface, area } = posed.analysis;
  return sum([...tallyStretch(posed, strictness).edges].map((edge) => surface.edgeAreas[edge])) / area;
}

/**
 * The stretch and the torn edges of a pose.
 * @example const stretch = measureStretch(applyPose(analysis, pose));
 */
export function measureStretch(posed: Posed): Stretch {
  const { surface, rig, segmentation } = posed.analysis;
  const { edges } = surface.topology;
  const tallied = tallyStretch(posed, 1);
  const [tally, torn, { field }] = [JointStatistic.of(tallied), [...tallied.edges], tallied];
  const digits = rig.digitOf;
  const crossDigit = torn.filter((edge) => {
    const [first, second] = [
      digits[segmentation.owner[edges[2 * edge]]],
      digits[segmentation.owner[edges[2 * edge + 1]]],
    ];
    return first >= 0 && second >= 0 && first !== second;
  });
  return { tally, torn, crossDigit, needles: countNeedles(posed, torn), field };
}

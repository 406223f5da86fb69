// How far the metrics of a pose may move before they count as changed.

import type { PoseMetrics } from '../metrics/measure.ts';
import type { Baseline } from './baseline.ts';
import { type PixelWindow, STRICT_WINDOW } from './image-comparison.ts';

/** The relative tolerance: a metric has changed if it moves by more than this fraction plus its absolute tolerance. */
export const DEFAULT_TOLERANCE = 0.02;
/** The absolute tolerance of each metric, in its own unit. */
const ABSOLUTE_TOLERANCE: PoseMetrics = {
  stretchRms: 2e-4,
  stretchMax: 0.02,
  tornEdges: 1,
  tornArea: 2e-5,
  needles: 2,
  crossDigitTears: 1,
  volumeLoss: 2e-4,
  bulge: 2e-4,
  collapse: 1e-4,
  crease: 1e-3,
  slip: 5e-5,
  pokeThrough: 3e-4,
  selfIntersection: 5e-3,
  lag: 5e-5,
  roughness: 2e-5,
  pinch: 5e-3,
};

/** What a comparison allows for, beyond the user's tolerance. */
export interface Allowance {
  /** What the relative tolerance and the absolute ones are multiplied by. */
  readonly relative: number;
  readonly absolute: number;
  /** For the full-size golden images of the first version, and for the small ones since. */
  readonly window: PixelWindow;
  readonly smallWindow: PixelWindow;
  /** The metrics that are left out, because a few edges or vertices that cross a threshold decide them. */
  readonly skipped: readonly (keyof PoseMetrics)[];
}

const DISCRETE = ['stretchMax', 'tornEdges', 'needles', 'crossDigitTears', 'selfIntersection', 'roughness'] as const;

/** By what happened to the mesh since its baseline was written. */
export const ALLOWANCES = {
  // Two pixels that differ by two steps of grey are what the strict window's least change comes to at half the size.
  unchanged: {
    relative: 1,
    absolute: 1,
    window: STRICT_WINDOW,
    smallWindow: { size: 8, pixels: 1, threshold: 0.024, includeAA: true },
    skipped: [],
  },
  // Rounding flips the shading of single triangles, which on a coarse mesh fill a small window.
  exported: {
    relative: 2.5,
    absolute: 3,
    window: { size: 96, pixels: 900 },
    smallWindow: { size: 48, pixels: 225 },
    skipped: DISCRETE,
  },
  edited: {
    relative: 10,
    absolute: 10,
    window: { size: 96, pixels: 3000 },
    smallWindow: { size: 48, pixels: 750 },
    skipped: [...DISCRETE, 'crease'],
  },
} as const satisfies Record<string, Allowance>;

/** One metric of one pose that moved beyond the tolerance. */
export interface FigureChange {
  pose: string;
  metric: keyof PoseMetrics;
  before: number;
  after: number;
}

/**
 * The metrics that moved beyond the tolerance, the largest move relative to it first. `tolerance` is a fraction of the
 * value before. Only poses on both sides are compared.
 * @example const changes = changedFigures(expected.poses, actual.poses, 0.05);
 */
export function changedFigures(
  before: Baseline['poses'],
  after: Baseline['poses'],
  tolerance: number = DEFAULT_TOLERANCE,
  { relative, absolute, skipped }: Allowance = ALLOWANCES.unchanged,
): FigureChange[] {
  const size = (change: FigureChange): number =>
    Math.abs(change.after - change.before) /
    (relative * tolerance * Math.abs(change.before) + absolute * ABSOLUTE_TOLERANCE[change.metric]);
  const metrics = Object.keys(ABSOLUTE_TOLERANCE) as (keyof PoseMetrics)[];
  const all = Object.keys(after)
    .filter((pose) => Object.hasOwn(before, pose))
    .flatMap((pose) =>
      metrics
        .filter((metric) => metric in before[pose] && !skipped.includes(metric))
        .map((metric) => ({ pose, metric, before: before[pose][metric], after: after[pose][metric] })),
    );
  return all.filter((change) => !(size(change) <= 1)).sort((a, b) => size(b) - size(a));
}

/**
 * A change as a phrase.
 * @example describeChange(change); // 'tornEdges in squat from 0 to 12'
 */
export function describeChange({ pose, metric, before, after }: FigureChange): string {
  return `${metric} in ${pose} from ${Number(Number(before).toPrecision(3))} to ${Number(after.toPrecision(3))}`;
}

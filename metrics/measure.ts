import type { Analysis } from '../anatomy/analysis.ts';
import { sum } from '../core/numbers.ts';
import type { Pose } from '../poses/pose.ts';
import { measureCrease } from './crease.ts';
import type { JointStatistic } from './joint-statistic.ts';
import { measurePokeThrough, measureSelfIntersection, measureSlip, type Slip } from './layers.ts';
import { rmsDisplacement } from './misweights.ts';
import { measurePinch } from './pinch.ts';
import { applyPose, type Posed } from './posed.ts';
import type { Stretch } from './stretch.ts';
import { measureStretch } from './stretch.ts';
import { measureCollapse, measureVolume } from './volume.ts';
import type { WeightSurvey } from './weight-survey.ts';
import { surveyWeights } from './weight-survey.ts';

/** Lengths are fractions of the character's size, areas of its surface and volumes of its volume. Less is better in all. */
export interface PoseMetrics {
  stretchRms: number;
  stretchMax: number;
  tornEdges: number;
  tornArea: number;
  needles: number;
  crossDigitTears: number;
  volumeLoss: number;
  bulge: number;
  collapse: number;
  /** In radians. */
  crease: number;
  slip: number;
  pokeThrough: number;
  selfIntersection: number;
  /** RMS distance by which core skin stays behind its bone. */
  lag: number;
  /** RMS height of the bumps that noise in the weights raises. */
  roughness: number;
  /** The fraction of its radius that the narrowest cross-section of any limb loses. */
  pinch: number;
}

/** Everything measured in one pose. */
export interface Measurement {
  readonly posed: Posed;
  readonly metrics: PoseMetrics;
  readonly stretch: Stretch;
  readonly lost: Float64Array;
  readonly collapse: { readonly tally: JointStatistic; readonly field: Float32Array };
  readonly crease: { readonly angles: JointStatistic; readonly curvature: JointStatistic };
  readonly slip: Slip;
  readonly poke: JointStatistic;
  readonly intersection: JointStatistic;
  readonly pinch: JointStatistic;
}

/**
 * Every metric of one pose.
 * @example const measurement = measurePose(analysis, pose, surveyWeights(analysis));
 */
export function measurePose(
  analysis: Analysis,
  pose: Pose,
  survey: WeightSurvey = surveyWeights(analysis),
): Measurement {
  const posed = applyPose(analysis, pose);
  const stretch = measureStretch(posed);
  const lost = measureVolume(posed);
  const collapse = measureCollapse(posed);
  const crease = measureCrease(posed);
  const slip = measureSlip(posed);
  const poke = measurePokeThrough(posed);
  const intersection = measureSelfIntersection(posed);
  const pinch = measurePinch(analysis, collapse, survey.slices);
  const volume = sum(analysis.jointVolumes) || 1;
  const edgeAreas = analysis.surface.edgeAreas;
  const metrics: PoseMetrics = {
    stretchRms: Math.sqrt(stretch.tally.total / analysis.area),
    stretchMax: Math.max(1, stretch.tally.peak),
    tornEdges: stretch.torn.length,
    tornArea: sum(stretch.torn.map((edge) => edgeAreas[edge])) / analysis.area,
    needles: stretch.needles,
    crossDigitTears: stretch.crossDigit.length,
    volumeLoss: sum(lost.map((loss) => Math.max(0, loss))) / volume,
    bulge: sum(lost.map((loss) => Math.max(0, -loss))) / volume,
    collapse: collapse.tally.total / analysis.area,
    crease: Math.sqrt(crease.angles.total / analysis.area),
    slip: slip.rms,
    pokeThrough: poke.total / analysis.area,
    selfIntersection: intersection.peak,
    lag: rmsDisplacement(analysis, survey.lagging, pose),
    roughness: rmsDisplacement(analysis, survey.noise, pose),
    pinch: pinch.peak,
  };
  return { posed, metrics, stretch, lost, collapse, crease, slip, poke, intersection, pinch };
}

/** The metrics of the skin round one joint. */
export type JointMetrics = Omit<PoseMetrics, 'tornArea' | 'needles' | 'crossDigitTears' | 'lag' | 'roughness'> & {
  curvature: number;
};

/** The same figures for the skin round one joint, as fractions of that skin's area and volume. */
export function metricsAtJoint(
  { posed: { analysis }, stretch, lost, collapse, crease, slip, poke, intersection, pinch }: Measurement,
  joint: number,
): JointMetrics {
  const area = analysis.jointAreas[joint] || 1;
  const loss = lost[joint] / (analysis.jointVolumes[joint] || 1);
  const { edges } = analysis.surface.topology;
  return {
    stretchRms: Math.sqrt(stretch.tally.sums[joint] / area),
    stretchMax: Math.max(1, stretch.tally.peaks[joint]),
    tornEdges: stretch.torn.filter((edge) => analysis.segmentation.joint[edges[2 * edge]] === joint).length,
    volumeLoss: Math.max(0, loss),
    bulge: Math.max(0, -loss),
    collapse: collapse.tally.sums[joint] / area,
    crease: Math.sqrt(crease.angles.sums[joint] / area),
    curvature: Math.sqrt(crease.curvature.sums[joint] / area) * analysis.segmentation.radius[joint],
    slip: Math.sqrt(slip.tally.sums[joint] / (slip.areas[joint] || 1)),
    pokeThrough: poke.sums[joint] / area,
    selfIntersection: intersection.peaks[joint],
    pinch: pinch.peaks[joint],
  };
}

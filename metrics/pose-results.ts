import type { Analysis } from '../anatomy/analysis.ts';
import { maxBy } from '../core/numbers.ts';
import { pointAt, type Vec3 } from '../core/vector.ts';
import type { Steps } from '../core/work.ts';
import type { PoseSet } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { observePose } from './findings/in-pose.ts';
import type { Observation } from './findings/observation.ts';
import { type JointMetrics, type Measurement, measurePose, metricsAtJoint, type PoseMetrics } from './measure.ts';
import type { WeightSurvey } from './weight-survey.ts';

/** The joints with the most stretch that a pose's result lists. */
const LISTED_JOINTS = 6;

/** One pose as the report has it. */
export interface PoseResult {
  name: string;
  metrics: PoseMetrics;
  /** The joints that deform most, with the figures of the skin round each. */
  joints: { bone: string; metrics: JointMetrics }[];
  /** Where each measure is worst, in the bind pose. */
  worst: Partial<
    Record<
      'stretch' | 'collapse' | 'crease' | 'slip' | 'pokeThrough' | 'selfIntersection',
      { mesh: string; bone: string; position: Vec3 }
    >
  >;
}

/** One set of poses, measured. */
export interface MeasuredSet {
  readonly set: PoseSet;
  readonly poses: readonly Pose[];
  /** One for each pose; for a clip, only its worst frame. */
  readonly results: PoseResult[];
  /** What a baseline holds, by name; for a clip, the worst of each figure over its frames. */
  readonly figures: Record<string, PoseMetrics>;
  readonly observations: Observation[];
}

function toResult(measurement: Measurement): PoseResult {
  const { posed, metrics, stretch, collapse, crease, slip, poke, intersection } = measurement;
  const { rig, surface, character, segmentation } = posed.analysis;
  const { sums, total } = stretch.tally;
  const joints = [...sums.keys()]
    .filter((joint) => sums[joint] > 0.01 * total)
    .sort((a, b) => sums[b] - sums[a])
    .slice(0, LISTED_JOINTS);
  const tallies = {
    stretch: stretch.tally,
    collapse: collapse.tally,
    crease: crease.angles,
    slip: slip.tally,
    pokeThrough: poke,
    selfIntersection: intersection,
  };
  const worst = Object.entries(tallies)
    .filter(([, tally]) => tally.peakVertex >= 0)
    .map(([name, { peakVertex: v }]) => [
      name,
      {
        mesh: character.meshes[surface.meshOf[v]].name,
        bone: rig.bones[segmentation.joint[v]].name,
        position: pointAt(surface.positions, v),
      },
    ]);
  return {
    name: posed.pose.name,
    metrics,
    joints: joints.map((joint) => ({ bone: rig.bones[joint].name, metrics: metricsAtJoint(measurement, joint) })),
    worst: Object.fromEntries(worst),
  };
}

/**
 * Measures the poses of a set, which is one pose, the motions of a joint or the frames of a clip.
 * @example const { figures } = runSteps(measureSet(analysis, set, surveyWeights(analysis)));
 */
export function* measureSet(analysis: Analysis, set: PoseSet, survey: WeightSurvey): Steps<MeasuredSet> {
  const poses = set.poses();
  const observations: Observation[] = [];
  const results: PoseResult[] = [];
  for (const pose of poses) {
    yield;
    const measurement = measurePose(analysis, pose, survey);
    observations.push(...observePose(measurement));
    results.push(toResult(measurement));
  }
  if (set.kind !== 'clip')
    return {
      set,
      poses,
      results,
      observations,
      figures: Object.fromEntries(results.map(({ name, metrics }) => [name, metrics])),
    };
  const worst = maxBy(results, ({ metrics }) => metrics.stretchRms + 10 * metrics.tornArea) as PoseResult;
  const peaks = Object.keys(worst.metrics).map((key) => [
    key,
    Math.max(...results.map(({ metrics }) => metrics[key as keyof PoseMetrics])),
  ]);
  return { set, poses, results: [worst], observations, figures: { [set.name]: Object.fromEntries(peaks) } };
}

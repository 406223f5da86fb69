import type { Analysis } from '../anatomy/analysis.ts';
import { withoutDrivenWeights } from '../anatomy/driven-weights.ts';
import type { Sleeve } from './following.ts';
import { findSleeves } from './following.ts';
import type { Misweight, MisweightArrays } from './misweights.ts';
import type { Slices } from './pinch.ts';
import { findSlices } from './pinch.ts';
import type { Spike } from './roughness.ts';
import { excessHeight, findSpikes } from './roughness.ts';

/** What the weights say of every pose. It is worked out once for a character, and each pose then only scales it. */
export interface WeightSurvey {
  /** What was surveyed: the character with the weight of its driven joints on the bones that they follow. */
  readonly analysis: Analysis;
  readonly sleeves: readonly Sleeve[];
  readonly slices: Slices;

  /** Weight that keeps core skin from following its bone. */
  readonly lagging: MisweightArrays;
  /** Weight that raises a bump. */
  readonly noise: MisweightArrays;
  /** The part of that weight whose bump is steep enough to show. */
  readonly bumps: readonly Misweight[];
}

/**
 * Finds the weight that lags and the weight that is noise.
 * @example const measurements = poses.map((pose) => measurePose(analysis, pose, survey));
 */
export function surveyWeights(given: Analysis): WeightSurvey {
  const analysis = withoutDrivenWeights(given);
  const { sleeves, lagging } = findSleeves(analysis);
  const spikes = findSpikes(analysis);
  const { owner } = analysis.segmentation;
  const misweightOf = ({ vertex, bone }: Spike, weight: number): Misweight => ({
    vertex,
    weight,
    holder: bone,
    owner: owner[vertex],
  });
  return {
    analysis,
    sleeves,
    slices: findSlices(given),
    lagging,
    noise: {
      vertices: Int32Array.from(spikes, ({ vertex }) => vertex),
      weights: Float64Array.from(spikes, ({ height }) => height),
      holders: Int32Array.from(spikes, ({ bone }) => bone),
      owners: Int32Array.from(spikes, ({ vertex }) => owner[vertex]),
    },
    bumps: spikes.map((spike) => misweightOf(spike, excessHeight(analysis, spike))).filter(({ weight }) => weight > 0),
  };
}

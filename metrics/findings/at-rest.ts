import type { Analysis } from '../../anatomy/analysis.ts';
import type { Steps } from '../../core/work.ts';
import type { WeightSurvey } from '../weight-survey.ts';
import { observeAsymmetry, observeChains } from './balance.ts';
import { observeBends } from './bends.ts';
import { observeDrag } from './drag.ts';
import { observeEyes } from './eyes.ts';
import { observeFingers } from './fingers.ts';
import { observeFusedLimbs } from './fused-limbs.ts';
import { observeJoints } from './joints.ts';
import { observeLag } from './lag.ts';
import { observeLeading } from './leading.ts';
import { observeNoise } from './noise.ts';
import type { Observation } from './observation.ts';
import { observeIslands } from './strays.ts';
import { observeValidity } from './validity.ts';

const OBSERVERS: readonly ((analysis: Analysis, survey: WeightSurvey) => Observation[])[] = [
  observeValidity,
  observeIslands,
  observeDrag,
  observeLag,
  observeLeading,
  observeEyes,
  observeBends,
  observeNoise,
  observeFingers,
  observeChains,
  observeAsymmetry,
  observeJoints,
  observeFusedLimbs,
];

/**
 * What can be told from the weights and the shape alone, for every pose at once. `skipFusions` saves the longest search.
 * @example const observations = runSteps(observeAtRest(analysis, surveyWeights(analysis)));
 */
export function* observeAtRest(
  analysis: Analysis,
  survey: WeightSurvey,
  skipFusions: boolean = false,
): Steps<Observation[]> {
  const observations: Observation[][] = [];
  for (const observe of OBSERVERS) {
    if (skipFusions && observe === observeFusedLimbs) continue;
    yield;
    observations.push(observe(observe === observeValidity ? analysis : survey.analysis, survey));
  }
  return observations.flat();
}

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

interface Observer {
  readonly observe: (analysis: Analysis, survey: WeightSurvey) => Observation[];
  /** It reads the weights as they are stored, and not with those of driven joints moved to the bones that they follow. */
  readonly readsStoredWeights?: boolean;
  readonly findsFusions?: boolean;
}

const OBSERVERS: readonly Observer[] = [
  { observe: observeValidity, readsStoredWeights: true },
  { observe: observeIslands },
  { observe: observeDrag },
  { observe: observeLag },
  { observe: observeLeading },
  { observe: observeEyes },
  { observe: observeBends },
  { observe: observeNoise },
  { observe: observeFingers },
  { observe: observeChains },
  { observe: observeAsymmetry },
  { observe: observeJoints },
  { observe: observeFusedLimbs, findsFusions: true },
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
  for (const { observe, readsStoredWeights } of OBSERVERS.filter(
    ({ findsFusions }) => !(skipFusions && findsFusions),
  )) {
    yield;
    observations.push(observe(readsStoredWeights ? analysis : survey.analysis, survey));
  }
  return observations.flat();
}

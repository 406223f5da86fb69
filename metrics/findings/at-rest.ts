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
import type { MeasuredCode } from './kinds.ts';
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
  /** All the codes that it gives, where they only warn by default, so that it can be left out. */
  readonly codes?: readonly MeasuredCode[];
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
  { observe: observeChains, codes: ['broken-chain'] },
  { observe: observeAsymmetry, codes: ['asymmetry'] },
  { observe: observeJoints, codes: ['too-few-loops', 'joint-misplaced'] },
  { observe: observeFusedLimbs, codes: ['fused-limb'] },
];

/**
 * What can be told from the weights and the shape alone, for every pose at once. Only wanted codes are given.
 * @example const observations = runSteps(observeAtRest(analysis, surveyWeights(analysis)));
 */
export function* observeAtRest(
  analysis: Analysis,
  survey: WeightSurvey,
  isWanted: (code: MeasuredCode) => boolean = () => true,
): Steps<Observation[]> {
  const observations: Observation[][] = [];
  for (const { observe, readsStoredWeights, codes } of OBSERVERS) {
    if (codes && !codes.some(isWanted)) continue;
    yield;
    observations.push(observe(readsStoredWeights ? analysis : survey.analysis, survey));
  }
  return observations.flat().filter(({ code }) => isWanted(code));
}

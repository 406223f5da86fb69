import { Analysis, type AnalysisOptions } from '../../anatomy/analysis.ts';
import { inputError } from '../../core/errors.ts';
import { sum } from '../../core/numbers.ts';
import { parseOptions } from '../../core/options.ts';
import { measureFingerBleed, observeFingers } from '../../metrics/findings/fingers.ts';
import { kindOf } from '../../metrics/findings/kinds.ts';
import { applyPose } from '../../metrics/posed.ts';
import { measureStretch } from '../../metrics/stretch.ts';
import { planPoses } from '../../poses/plan.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import type { Budgets } from '../../rig/weights.ts';
import { maxInfluenceCount, weightDistance } from '../../rig/weights.ts';
import { INFLUENCE_CAP, listChanges } from '../cleanup/edit-scope.ts';
import type { EditedCharacter } from '../cleanup/operations.ts';
import { solveHands } from '../fingers/hand-weights.ts';

/** The options of `fingers`. */
export interface FingersOptions extends AnalysisOptions {
  readonly maxInfluences?: number | undefined;
  readonly ranges?: RangeOptions | undefined;
  readonly budgets?: Budgets | undefined;
}

/** Over the fist and the fists with one finger left straight. */
export interface HandFigures {
  readonly tornEdges: number;
  readonly stretch: number;
  readonly fingerBleed: number;
}

/** The result of `fingers`, with the hands' figures before and after. */
export interface FingeredCharacter extends EditedCharacter {
  readonly before: HandFigures;
  readonly after: HandFigures;
}

/**
 * The figures by which `fingers` judges the hands.
 * @example const before = measureHands(analysis);
 */
export function measureHands(analysis: Analysis, ranges?: RangeOptions): HandFigures {
  const { sets } = planPoses(analysis.character, analysis.rig, {
    ranges,
    poses: ['fist', 'point', 'point-middle', 'point-little'],
  });
  const stretches = sets.map((set) => measureStretch(applyPose(analysis, set.poses()[0])));
  return {
    tornEdges: sum(stretches.map(({ torn }) => torn.length)),
    stretch: Math.sqrt(sum(stretches.map(({ tally }) => tally.total)) / sets.length / analysis.area),
    fingerBleed: measureFingerBleed(analysis),
  };
}

/** Solves the hands again and leaves the rest alone. A hand keeps its old weights where those measure better. */
export function fingers(character: Character, options: FingersOptions = {}): FingeredCharacter {
  let analysis = new Analysis(character, options);
  const { surface, rig } = analysis;
  if (rig.hands.length === 0)
    throw inputError('not-applicable', 'Its skeleton has no fingers. If it has, give their roles in the config.');
  if (!character.meshes.some(({ weights }) => weights))
    throw inputError('not-applicable', 'There are no weights to work on. Bind it first, with "skinproof bind".');
  const limit =
    parseOptions(INFLUENCE_CAP, options).maxInfluences ??
    Math.min(options.budgets?.influences ?? Infinity, Math.max(4, maxInfluenceCount(analysis.weights)));
  const before = measureHands(analysis, options.ranges);
  let figures = before;
  const notes: string[] = [];
  for (const hand of rig.hands) {
    const { weights } = analysis;
    const solved = solveHands(analysis, weights, [hand], limit, options.ranges);
    const touched = (v: number): boolean => weightDistance(weights, v, solved, v) > 1e-5;
    const tried = analysis.with(
      scatterWeights(analysis.character, surface, solved, (mesh) => mesh.weights !== undefined, touched),
    );
    const now = measureHands(tried, options.ranges);
    const mendsBleed =
      now.fingerBleed < figures.fingerBleed - 0.005 &&
      now.tornEdges <= figures.tornEdges &&
      now.stretch <= 1.03 * figures.stretch;
    const noWorse =
      now.tornEdges <= figures.tornEdges &&
      now.stretch <= figures.stretch &&
      now.fingerBleed <= figures.fingerBleed + 0.001;
    if (now.tornEdges < 0.9 * figures.tornEdges || mendsBleed || noWorse) [analysis, figures] = [tried, now];
    else notes.push(`The ${hand.side} hand keeps its weights, which measure better than the solver's.`);
  }
  const fused = observeFingers(analysis).some(
    ({ code, value }) => code === 'fused-digits' && value > (kindOf(code).warning ?? Infinity),
  );
  if (fused)
    notes.push(
      'Some fingers are fused. Their webs are graded, but no weights can part them: cut them apart with "skinproof separate".',
    );
  return { ...analysis.character, notes, changes: listChanges(character, analysis.character), before, after: figures };
}

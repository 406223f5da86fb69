import { Analysis, type AnalysisOptions } from '../anatomy/analysis.ts';
import { unknownName } from '../core/choices.ts';
import { beginStage, type Work } from '../core/work.ts';
import { POSE_LIBRARY } from '../poses/angles.ts';
import { type PoseOptions, planPoses, type SkippedPose } from '../poses/plan.ts';
import type { Character } from '../rig/character.ts';
import type { Budgets } from '../rig/weights.ts';
import {
  applyRules,
  type Finding,
  groupVerdicts,
  type Limits,
  matchesPattern,
  type Rules,
  type Verdict,
} from './findings/verdicts.ts';
import { type MeasuredSet, measureSet, observeAtRest } from './pose-results.ts';

export interface JudgeOptions extends AnalysisOptions, PoseOptions, Rules, Work {
  readonly budgets?: Budgets | undefined;
}

export interface Judgement {
  readonly analysis: Analysis;
  readonly measuredSets: readonly MeasuredSet[];
  readonly skipped: readonly SkippedPose[];
  /** Whether anything was proved: a pose other than rest ran, or rest alone was asked for. */
  readonly ranPoses: boolean;
  readonly verdicts: readonly Verdict[];
  readonly findings: Finding[];
  /** Overrides and accepted findings that name something which the character does not have. */
  readonly idleRules: string[];
}

function withBudgets({ budgets = {}, limits }: JudgeOptions): Limits {
  const only = (budget: number): { warning: null; error: number } => ({ warning: null, error: budget });
  return {
    ...(budgets.influences === undefined ? {} : { 'too-many-influences': only(budgets.influences) }),
    ...(budgets.bonesPerMesh === undefined ? {} : { 'over-budget': only(budgets.bonesPerMesh) }),
    ...limits,
  };
}

function findIdleRules(
  { character }: Analysis,
  { overrides = [], accepted = [], ownPoses = [] }: JudgeOptions,
): string[] {
  const known = {
    pose: ['rest', ...[...POSE_LIBRARY, ...ownPoses].map(({ name }) => name)],
    bone: character.joints.map(({ name }) => name),
    mesh: character.meshes.map(({ name }) => name),
  };
  return [...overrides, ...accepted].flatMap((scope) =>
    (['pose', 'bone', 'mesh'] as const).flatMap((kind) => {
      const pattern = scope[kind];
      const matches =
        pattern === undefined ||
        (kind === 'pose' && /^(joint|clip)/.test(pattern)) ||
        known[kind].some((name) => matchesPattern(pattern, name));
      return matches ? [] : [`A rule of the config does not apply. ${unknownName(kind, pattern, known[kind]).message}`];
    }),
  );
}

/** Poses a character, measures it and draws the findings. What `earlier` knows of its shape is not computed again. */
export function judge(character: Character, options: JudgeOptions = {}, earlier?: Analysis): Judgement {
  const analysis = new Analysis(character, options, earlier);
  const { sets, skipped } = planPoses(character, analysis.rig, options);
  const measuredSets = sets.map((set, index) => {
    beginStage(options, `posing ${set.name}`, index / sets.length);
    return measureSet(analysis, set);
  });
  const observations = [...observeAtRest(analysis), ...measuredSets.flatMap((trial) => trial.observations)];
  const verdicts = applyRules(
    analysis,
    observations,
    measuredSets.flatMap((trial) => trial.poses),
    { ...options, limits: withBudgets(options) },
  );
  return {
    analysis,
    measuredSets,
    skipped,
    ranPoses: sets.some(({ name }) => name !== 'rest') || (sets.length > 0 && options.poses?.length === 1),
    verdicts,
    findings: groupVerdicts(analysis, verdicts),
    idleRules: findIdleRules(analysis, options),
  };
}

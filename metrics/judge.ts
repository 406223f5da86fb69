import { Analysis, type AnalysisOptions } from '../anatomy/analysis.ts';
import { unknownName } from '../core/choices.ts';
import { beginStage, runAbortably, runSteps, type Steps, type Work } from '../core/work.ts';
import { POSE_LIBRARY } from '../poses/angles.ts';
import { type PoseOptions, planPoses, type SkippedPose } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import type { Character } from '../rig/character.ts';
import type { Budgets } from '../rig/weights.ts';
import { observeAtRest } from './findings/at-rest.ts';
import { withoutMergedBones } from './findings/budget.ts';
import type { Limits, Rules, Verdict } from './findings/limits.ts';
import { applyRules, canBeError, matchesPattern, mayPassLimit } from './findings/limits.ts';
import type { Finding } from './findings/verdicts.ts';
import { groupVerdicts } from './findings/verdicts.ts';
import type { MeasuredSet } from './pose-results.ts';
import { measureSet } from './pose-results.ts';
import { surveyWeights } from './weight-survey.ts';

/** How a character is read, which poses it takes, and the limits that it is held to. */
export interface JudgeOptions extends AnalysisOptions, PoseOptions, Rules, Work {
  readonly budgets?: Budgets | undefined;
  /** At rest, do not look for what can only warn under these limits, such as fused limbs or too few edge loops. */
  readonly skipWarningCodes?: boolean | undefined;
}

/** A character's measured poses and its findings. */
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

function* judgeInSteps(character: Character, options: JudgeOptions, earlier?: Analysis): Steps<Judgement> {
  const analysis = new Analysis(character, { ...options, skipIdleBones: true }, earlier);
  // Each of these is computed when it is first read, and takes long on a large mesh.
  for (const quantity of ['surface', 'rig', 'segmentation'] as const) if (analysis[quantity]) yield;
  const survey = surveyWeights(analysis);
  yield;
  const { sets, skipped } = planPoses(character, analysis.rig, options);
  const rules = { ...options, limits: withBudgets(options) };
  const isSuspect = mayPassLimit(rules);
  const measuredSets: MeasuredSet[] = [];
  for (const [index, set] of sets.entries()) {
    beginStage(options, `posing ${set.name}`, index / sets.length);
    const measured = yield* measureSet(analysis, set, survey);
    measuredSets.push({ ...measured, observations: measured.observations.filter(isSuspect) });
  }
  const observations = [
    ...(yield* observeAtRest(analysis, survey, (code) => !options.skipWarningCodes || canBeError(code, rules))),
    ...measuredSets.flatMap((trial) => trial.observations),
  ];
  const poses = measuredSets.flatMap((measured) => measured.poses);
  let defaults: Pose[] | undefined;
  const allPoses = (): Pose[] => {
    defaults ??= options.poses
      ? planPoses(character, analysis.rig, { ranges: options.ranges, clips: false }).sets.flatMap((set) => set.poses())
      : [];
    return defaults;
  };
  const meant = withoutMergedBones(analysis, observations, options.budgets?.bonesPerMesh);
  const verdicts = applyRules(analysis, meant, poses, allPoses, rules);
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

/** Poses a character, measures it and draws the findings. What `earlier` knows of its shape is not computed again. */
export function judge(character: Character, options: JudgeOptions = {}, earlier?: Analysis): Judgement {
  return runSteps(judgeInSteps(character, options, earlier));
}

/** Like `judge`, but a timer or an event can abort it through the options' `signal`. */
export function judgeAbortably(
  character: Character,
  options: JudgeOptions = {},
  earlier?: Analysis,
): Promise<Judgement> {
  return runAbortably(judgeInSteps(character, options, earlier), options);
}

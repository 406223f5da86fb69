import { Analysis } from '../../anatomy/analysis.ts';
import { inputError } from '../../core/errors.ts';
import { beginStage, type Work } from '../../core/work.ts';
import type { MeasuredCode } from '../../metrics/findings/kinds.ts';
import { kindOf, MEASURED_CODES, weightsCanMend } from '../../metrics/findings/kinds.ts';
import type { Finding, Verdict } from '../../metrics/findings/verdicts.ts';
import { type Judgement, type JudgeOptions, judge } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { gatherWeights } from '../../rig/surface.ts';
import type { Weights } from '../../rig/weights.ts';
import { MAX_INFLUENCES, maxInfluenceCount } from '../../rig/weights.ts';
import { bindCharacter } from '../bind/bind.ts';
import { listChanges } from '../cleanup/edit-scope.ts';
import type { EditedCharacter } from '../cleanup/operations.ts';
import { proposalsFor } from './strategies.ts';

export interface RepairOptions extends Omit<JudgeOptions, keyof Work> {
  /** Mend warnings too. By default only errors are, so that the artist's choices stay. */
  readonly warnings?: boolean | undefined;
}

export interface RepairedCharacter extends EditedCharacter {
  /** The findings before and after. */
  readonly before: readonly Finding[];
  readonly after: readonly Finding[];
}

/** A finding that stays has improved when it falls to this share, and another has grown when it rises by this one. */
const IMPROVED = 0.7;
const GROWN = 1.02;

type Concern = (verdict: Verdict) => boolean;

const keyOf = ({ code, severity }: Verdict): string => `${code} ${severity}`;

/** For each code, the sum over its bones of the worst value in any pose. */
function burdens(verdicts: readonly Verdict[], only?: Verdict['severity']): Map<MeasuredCode, number> {
  const worst = new Map<string, Verdict>();
  for (const verdict of verdicts.filter(({ accepted, severity }) => !accepted && (!only || severity === only))) {
    const key = `${verdict.code} ${verdict.bones[0]} ${verdict.mesh}`;
    if (verdict.value > (worst.get(key)?.value ?? 0)) worst.set(key, verdict);
  }
  const totals = new Map<MeasuredCode, number>();
  for (const { code, value } of worst.values()) totals.set(code, (totals.get(code) ?? 0) + value);
  return totals;
}

function isBetter(
  before: readonly Verdict[],
  after: readonly Verdict[],
  { code, severity }: Verdict,
  concerns: Concern,
): boolean {
  const noneGrew = (only?: Verdict['severity']): boolean => {
    const was = burdens(before, only);
    return [...burdens(after, only)].every(
      ([other, value]) => other === code || value <= (was.get(other) ?? 0) * GROWN,
    );
  };
  const level = severity === 'error' ? severity : undefined;
  const improved =
    (burdens(after.filter(concerns), level).get(code) ?? 0) <=
    IMPROVED * (burdens(before.filter(concerns), level).get(code) ?? 0);
  // Broken skin cannot show its milder faults, so mending it may bring back a warning that it had before it broke.
  return improved && noneGrew('error') && (noneGrew() || (severity === 'error' && kindOf(code).category === 'invalid'));
}

function targetsOf(verdicts: readonly Verdict[], warnings: boolean | undefined): Verdict[][] {
  const open = verdicts.filter(({ code, accepted, bones }) => !accepted && weightsCanMend(code) && bones.length > 0);
  const wanted = open.filter(({ severity }) => warnings || severity === 'error');
  const groups = [...new Set(wanted.map(keyOf))].map((key) => {
    const [first, ...others] = wanted.filter((verdict) => keyOf(verdict) === key).sort((a, b) => b.value - a.value);
    // The faint edge of a fault may only warn, and belongs with it.
    const fringe =
      kindOf(first.code).category === 'symptom'
        ? []
        : open.filter(
            (verdict) =>
              verdict.code === first.code && verdict.severity !== first.severity && first.severity === 'error',
          );
    return [first, ...others, ...fringe];
  });
  const rank = ([{ severity, code }]: Verdict[]): number =>
    (severity === 'error' ? 0 : 100) + MEASURED_CODES.indexOf(code);
  return groups.sort((a, b) => rank(a) - rank(b));
}

/** Mends each finding in the smallest region that works, and keeps a change only if it measures better. With `only`, just that one. */
export async function repair(
  character: Character,
  options: RepairOptions = {},
  work: Work = {},
  only?: Finding,
  earlier?: Analysis,
): Promise<RepairedCharacter> {
  if (!character.meshes.some(({ weights }) => weights))
    throw inputError('not-applicable', 'There are no weights to mend. Bind it first, with "skinproof bind".');
  const shape = new Analysis(character, options, earlier);
  const measure = (candidate: Character): Judgement =>
    judge(candidate, { ...options, onProgress: undefined, signal: work.signal }, shape);
  // A rig that was made for two influences keeps to two. One with a single bone on each vertex needs a second to blend at all.
  const limit = Math.min(
    options.budgets?.influences ?? Infinity,
    Math.max(2, maxInfluenceCount(shape.weights) || MAX_INFLUENCES.initial),
  );
  let fresh: Promise<Weights> | undefined;
  const reference = (): Promise<Weights> => {
    const { roles, meshTypes, ranges, bones, skinning } = options;
    fresh ??= bindCharacter(
      character,
      {
        overwrite: true,
        roles,
        meshTypes,
        ranges,
        bones,
        skinning,
        maxInfluences: Math.min(limit, MAX_INFLUENCES.initial),
      },
      { ...work, onProgress: undefined },
      shape,
    ).then(({ meshes }) => gatherWeights(meshes, first.analysis.surface));
    return fresh;
  };
  const concerns: Concern = ({ code, bones }) =>
    !only || (code === only.code && bones.some((bone) => only.bones.includes(character.joints[bone].name)));
  const mendOne = async (from: Judgement, verdicts: Verdict[]): Promise<Judgement | undefined> => {
    let partly: Judgement | undefined;
    for (const propose of proposalsFor(from.analysis, verdicts, { limit, ranges: options.ranges, reference })) {
      const tried = measure(await propose());
      if (!isBetter(from.verdicts, tried.verdicts, verdicts[0], concerns)) continue;
      if (
        !tried.verdicts.filter(concerns).some((verdict) => keyOf(verdict) === keyOf(verdicts[0]) && !verdict.accepted)
      )
        return tried;
      partly ??= tried;
    }
    return partly;
  };
  const first = measure(character);
  let current = first;
  // It ends only when no finding can be improved, so a second run finds nothing to do.
  for (let mended = true; mended; ) {
    mended = false;
    for (const [index, verdicts] of targetsOf(
      current.verdicts.filter(concerns),
      options.warnings || only?.severity === 'warning',
    ).entries()) {
      beginStage(work, `mending ${verdicts[0].code}`, index / (index + 2));
      const better = await mendOne(current, verdicts);
      if (!better) continue;
      [current, mended] = [better, true];
      break;
    }
  }
  const repaired = current.analysis.character;
  return {
    ...repaired,
    notes: [],
    changes: listChanges(character, repaired),
    before: first.findings,
    after: current.findings,
  };
}

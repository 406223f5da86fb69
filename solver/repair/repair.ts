import { Analysis } from '../../anatomy/analysis.ts';
import { inputError } from '../../core/errors.ts';
import { beginStage, type Work } from '../../core/work.ts';
import { kindOf, MEASURED_CODES, weightsCanMend } from '../../metrics/findings/kinds.ts';
import type { Verdict } from '../../metrics/findings/limits.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { Judgement, JudgeOptions } from '../../metrics/judge.ts';
import { judgeAbortably } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { gatherWeights } from '../../rig/surface.ts';
import type { Weights } from '../../rig/weights.ts';
import { MAX_INFLUENCES, maxInfluenceCount } from '../../rig/weights.ts';
import { bindCharacter } from '../bind/bind.ts';
import type { BindMethod } from '../bind/methods.ts';
import { listChanges } from '../cleanup/edit-scope.ts';
import type { EditedCharacter } from '../cleanup/operations.ts';
import type { Concern } from './acceptance.ts';
import { hasImproved, isBetter } from './acceptance.ts';
import { proposalsFor } from './strategies.ts';

/** The options of `fix`. */
export interface RepairOptions extends Omit<JudgeOptions, keyof Work> {
  /** Mend warnings too. By default only errors are, so that the artist's choices stay. */
  readonly warnings?: boolean | undefined;
}

/** The result of `fix`. */
export interface RepairedCharacter extends EditedCharacter {
  /** The findings before and after. */
  readonly before: readonly Finding[];
  readonly after: readonly Finding[];
}

const keyOf = ({ code, severity }: Verdict): string => `${code} ${severity}`;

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

/**
 * Mends each finding in the smallest region that works, and keeps a change only if it measures better. With `only`, just that one.
 * Regions are bound again by `referenceMethod`, or else by the default method. If `earlier` is a judgement, it must be
 * that of this character with these options.
 * @example const { after } = await repair(hero, { warnings: true });
 */
export async function repair(
  character: Character,
  options: RepairOptions & { readonly referenceMethod?: BindMethod } = {},
  work: Work = {},
  only?: Finding,
  earlier?: Analysis | Judgement,
): Promise<RepairedCharacter> {
  if (!character.meshes.some(({ weights }) => weights))
    throw inputError('not-applicable', 'There are no weights to mend. Bind it first, with "skinproof bind".');
  const [known, judged] = earlier instanceof Analysis ? [earlier] : [earlier?.analysis, earlier];
  const shape = new Analysis(character, options, known);
  const measure = (candidate: Character, more: JudgeOptions = {}): Promise<Judgement> =>
    judgeAbortably(candidate, { ...options, ...more, onProgress: undefined, signal: work.signal }, shape);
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
        method: options.referenceMethod,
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
      const candidate = await propose();
      // Posing takes most of the time, and a fault in the weights shows without it.
      const showsAtRest = kindOf(verdicts[0].code).category !== 'symptom';
      if (
        showsAtRest &&
        !hasImproved(
          from.verdicts,
          (await measure(candidate, { poses: [], clips: false, borrowedClips: [] })).verdicts,
          verdicts[0],
          concerns,
        )
      )
        continue;
      const tried = await measure(candidate);
      if (!isBetter(from, tried, verdicts, concerns)) continue;
      if (
        !tried.verdicts.filter(concerns).some((verdict) => keyOf(verdict) === keyOf(verdicts[0]) && !verdict.accepted)
      )
        return tried;
      partly ??= tried;
    }
    return partly;
  };
  const first = judged ?? (await measure(character));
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

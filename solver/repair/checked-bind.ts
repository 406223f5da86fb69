// The bind, held to the check's own measures of the weights.

import type { Analysis } from '../../anatomy/analysis.ts';
import { groupBy, indicesWhere } from '../../core/numbers.ts';
import { counted, listed } from '../../core/wording.ts';
import { beginStage, type Work } from '../../core/work.ts';
import type { Rules } from '../../metrics/findings/limits.ts';
import { type Judgement, type JudgeOptions, judgeAbortably } from '../../metrics/judge.ts';
import { notesOnReplacing } from '../../rig/adopt-skeleton.ts';
import type { Character } from '../../rig/character.ts';
import { analyseForBind, type BoundCharacter, bindAnalysed, withSkeleton } from '../bind/bind.ts';
import { mergeToBudget } from '../bind/bone-budget.ts';
import { findNeighbours } from '../bind/kept-meshes.ts';
import { hasLocks, scopeOfLocks } from '../bind/locks.ts';
import { type BindOptions, type BindValues, parseBindOptions } from '../bind/options.ts';
import { withoutScenery } from '../bind/scenery.ts';
import { bindWithVariants } from '../bind/variants.ts';
import { tryCandidates } from './candidates.ts';
import { AT_REST, faultsOf, findSuspects, findUnbound, notesOnFaults } from './proof.ts';
import { repair } from './repair.ts';

type Options = BindOptions & Rules;

const boundMeshes = ({ outcomes }: BoundCharacter): number[] =>
  indicesWhere(outcomes.length, (mesh) => outcomes[mesh].outcome === 'bound');

const errorsOf = ({ verdicts }: Judgement): number => verdicts.filter(({ severity }) => severity === 'error').length;

/** Checks the meshes whose outcome is `bound`. With `isOwn` they were solved, and else took their weights from others. */
async function prove(
  bound: BoundCharacter,
  shape: Analysis,
  settings: BindValues,
  options: Options,
  work: Work,
  isOwn: boolean,
): Promise<BoundCharacter> {
  const { method, verify, maxInfluences, meshTypes = {} } = settings;
  const chosen = boundMeshes(bound);
  // A blank skin is meant not to follow, and the quick methods are checked in full only on suspicion.
  const bending = chosen.filter((mesh) => bound.outcomes[mesh].type !== 'rigid');
  if (!(verify ?? (method === 'fit' || (method !== 'blank' && findSuspects(bound, bending).length > 0)))) return bound;

  beginStage(work, 'checking', 0.97);
  const { ranges, limits, overrides, accepted } = options;
  const budgets = { influences: maxInfluences };
  const atRest: JudgeOptions = { ...shape.options, ranges, limits, overrides, accepted, budgets, ...AT_REST };
  const quietly = { ...work, onProgress: undefined };
  const judge = (candidate: Character): Promise<Judgement> =>
    judgeAbortably(candidate, { ...atRest, signal: work.signal }, shape);
  const names = chosen.map((mesh) => bound.meshes[mesh].name);
  let best = await judge(bound);
  const notes = [...bound.notes];
  // A repair knows nothing of what the user asked to lock, skip or hold rigid.
  const isFree = maxInfluences > 1 && Object.keys(meshTypes).length === 0 && !hasLocks(settings);
  const mend = async (current: Judgement): Promise<Judgement> => {
    if (!isFree || faultsOf(current, names).length === 0) return current;
    const { character } = current.analysis;
    const mended = await repair(character, { ...atRest, referenceMethod: 'heat' }, quietly, undefined, current);
    if (!mended.changes.some(({ mesh }) => names.includes(mesh))) return current;
    const meshes = mended.meshes.map((mesh, index) => (chosen.includes(index) ? mesh : character.meshes[index]));
    const tried = await judge({ ...character, meshes });
    // Without its changes to the other meshes, a repair may open a seam.
    const isWhole = mended.changes.every(({ mesh }) => names.includes(mesh));
    return isWhole || errorsOf(tried) < errorsOf(current) ? tried : current;
  };
  // Another method was asked for by name, so its result is only reported on.
  if (method === 'fit' && isOwn) {
    const bind = (changes: Partial<BindValues>): Promise<Character> => {
      const changed = { ...settings, ...changes };
      return bindAnalysed(analyseForBind(shape.character, changed, options, shape), changed, options, quietly);
    };
    const tried = await tryCandidates(best, { bind, judge, mend, meshTypes, meshes: names });
    best = tried.best;
    notes.push(...tried.notes);
  } else if (method === 'fit') best = await mend(best);
  const unbound = findUnbound(best, names);
  return {
    ...bound,
    meshes: best.analysis.character.meshes,
    outcomes: bound.outcomes.map((entry) =>
      entry.type !== 'rigid' && unbound.includes(entry.mesh) ? { ...entry, follows: false } : entry,
    ),
    notes: [...notes, ...notesOnFaults('bind', best, names)],
  };
}

function withinBudget(bound: BoundCharacter, shape: Analysis, settings: BindValues, budget: number): BoundCharacter {
  const locked = hasLocks(settings) ? scopeOfLocks(shape, { ...settings, region: undefined }).locked : [];
  const { meshes, merged } = mergeToBudget(bound, shape.rig, budget, boundMeshes(bound), locked);
  if (merged.length === 0) return bound;
  const moves = [...groupBy(merged, ({ into }) => into)].map(
    ([into, group]) =>
      `${listed(
        group.map(({ bone }) => bone),
        Infinity,
      )} into ${into}`,
  );
  const note = `Merged ${counted(merged.length, 'bone')} to keep to ${budget} a mesh: ${moves.join('; ')}.`;
  return { ...bound, meshes, merged, notes: [...bound.notes, note] };
}

async function bindWorn(
  own: Character,
  parsed: BindValues,
  options: Options,
  work: Work,
  earlier?: Analysis,
): Promise<BoundCharacter> {
  // The skeleton's file may hold the body that these meshes continue.
  const neighbours = options.skeleton ? findNeighbours(own, options.skeleton) : [];
  const character = neighbours.length > 0 ? { ...own, meshes: [...own.meshes, ...neighbours] } : own;
  const settings =
    neighbours.length > 0 ? { ...parsed, include: parsed.include ?? own.meshes.map(({ name }) => name) } : parsed;
  let first: Analysis | undefined;
  const bound = await bindWithVariants(character, options, settings, {
    bind: async (worn, ofWorn) => {
      const shape = analyseForBind(worn, ofWorn, options, earlier);
      first ??= shape;
      return prove(await bindAnalysed(shape, ofWorn, options, work), shape, ofWorn, options, work, true);
    },
    prove: (taken, shape, ofWorn) => prove(taken, shape, ofWorn, options, work, false),
  });
  const { length } = own.meshes;
  const result = {
    ...bound,
    meshes: bound.meshes.slice(0, length),
    outcomes: bound.outcomes.slice(0, length),
    merged: undefined,
  };
  const budget = options.budgets?.bonesPerMesh;
  return budget === undefined
    ? result
    : withinBudget(result, first ?? analyseForBind(own, settings, options), settings, budget);
}

/**
 * Binds each variant as it is worn, and checks the weights. After `fit` it tries other candidates and mends errors where it
 * can. The rest are noted, and a mesh that does not follow its bones is marked in its outcome.
 * @example const { outcomes, notes } = await bindAndCheck(character, { overwrite: true });
 */
export async function bindAndCheck(
  given: Character,
  options: Options = {},
  work: Work = {},
  earlier?: Analysis,
): Promise<BoundCharacter> {
  const settings = parseBindOptions(options);
  const bound = await withoutScenery(withSkeleton(given, options), settings, (own) =>
    bindWorn(own, settings, options, work, earlier),
  );
  return options.skeleton ? { ...bound, notes: [...notesOnReplacing(given), ...bound.notes] } : bound;
}

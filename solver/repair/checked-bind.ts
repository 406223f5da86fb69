// The default bind, held to the check's own measures of the weights.

import { Analysis } from '../../anatomy/analysis.ts';
import type { MeshType } from '../../anatomy/parts.ts';
import { beginStage, type Work } from '../../core/work.ts';
import type { MeasuredCode } from '../../metrics/findings/kinds.ts';
import { kindOf } from '../../metrics/findings/kinds.ts';
import type { Rules } from '../../metrics/findings/limits.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { JudgeOptions } from '../../metrics/judge.ts';
import { judge } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import type { BoundCharacter } from '../bind/bind.ts';
import { bindCharacter } from '../bind/bind.ts';
import type { BindOptions } from '../bind/options.ts';
import { parseBindOptions } from '../bind/options.ts';
import { bindWithVariants } from '../bind/variants.ts';
import { repair } from './repair.ts';

/** A mesh that lags by more than this fraction of the character's size is not bound in any useful sense. */
const UNBOUND_FROM = 0.1;

/** The errors in the weights of the meshes that were just bound. */
function faultsOf({ outcomes }: BoundCharacter, findings: readonly Finding[]): Finding[] {
  return findings.filter(
    ({ code, severity, accepted, mesh }) =>
      severity === 'error' &&
      accepted === undefined &&
      kindOf(code as MeasuredCode).category === 'cause' &&
      outcomes.some((entry) => entry.mesh === mesh && entry.outcome === 'bound'),
  );
}

async function bindWorn(
  character: Character,
  options: BindOptions & Rules,
  work: Work,
  earlier?: Analysis,
): Promise<BoundCharacter> {
  const { method, maxInfluences, meshTypes: stated = {} } = parseBindOptions(options);
  const meshTypes = stated as Record<string, MeshType>;
  const { bones, roles, ranges, limits, overrides, accepted } = options;
  const shape = new Analysis(character, { bones, roles, meshTypes }, earlier);
  const bound = await bindCharacter(character, options, work, shape);
  if (method !== 'fit' || options.verify === false) return bound;

  beginStage(work, 'checking', 0.97);
  // Faults in the weights show without posing, which would take longer than the bind.
  const atRest: JudgeOptions = {
    bones,
    roles,
    meshTypes,
    ranges,
    limits,
    overrides,
    accepted,
    poses: [],
    clips: false,
  };
  let [{ meshes }, faults] = [bound, faultsOf(bound, judge(bound, atRest, shape).findings)];
  // A repair knows nothing of what the user asked to keep, skip or hold rigid.
  const isFree =
    maxInfluences > 1 &&
    Object.keys(meshTypes).length === 0 &&
    bound.outcomes.every(({ outcome }, mesh) => outcome === 'bound' || !bound.meshes[mesh].weights);
  if (faults.length > 0 && isFree) {
    const settings = { ...atRest, budgets: { influences: maxInfluences }, referenceMethod: 'heat' } as const;
    const mended = await repair(bound, settings, { ...work, onProgress: undefined }, undefined, shape);
    [meshes, faults] = [mended.meshes, faultsOf(bound, mended.after)];
  }
  const lagging = faults.filter(({ code, displacement = 0 }) => code === 'lagging-skin' && displacement > UNBOUND_FROM);
  return {
    ...bound,
    meshes,
    outcomes: bound.outcomes.map((entry) =>
      entry.type !== 'rigid' && lagging.some(({ mesh }) => mesh === entry.mesh) ? { ...entry, follows: false } : entry,
    ),
    notes: [...bound.notes, ...faults.map(({ code, message }) => `The bind left an error, ${code}: ${message}`)],
  };
}

/**
 * Binds, and if the method is `fit` checks the weights, mends their errors where it can, and notes the rest. A mesh that
 * still does not follow its bones is marked in its outcome.
 * @example const { outcomes, notes } = await bindAndCheck(character, { overwrite: true });
 */
export function bindAndCheck(
  character: Character,
  options: BindOptions & Rules = {},
  work: Work = {},
  earlier?: Analysis,
): Promise<BoundCharacter> {
  return bindWithVariants(character, options, (worn) => bindWorn(worn, options, work, earlier));
}

// The solver's operations, with the config and worker threads.

import type { JudgeOptions } from '../metrics/judge.ts';
import type { Character } from '../rig/character.ts';
import { MAX_INFLUENCES } from '../rig/weights.ts';
import { type BoundCharacter, bindCharacter } from '../solver/bind/bind.ts';
import type { BindOptions as SolverBindOptions } from '../solver/bind/options.ts';
import type { FingeredCharacter, FingersOptions } from '../solver/repair/fingers.ts';
import type { RepairedCharacter, RepairOptions } from '../solver/repair/repair.ts';
import { type RunOptions, withPool } from './io/pool.ts';
import { openProject, type ProjectOptions, settingsFor } from './io/project.ts';

export interface BindOptions extends SolverBindOptions, ProjectOptions, RunOptions {}

/** Gives a character its skin weights. */
export async function bind(character: Character, options: BindOptions = {}): Promise<BoundCharacter> {
  const { roles, meshTypes, ranges, skinning, budgets } = settingsFor(
    await openProject(options),
    character.name,
    options as JudgeOptions,
  );
  const maxInfluences = options.maxInfluences ?? Math.min(MAX_INFLUENCES.initial, budgets?.influences ?? Infinity);
  const preserveVolume = options.preserveVolume ?? (skinning && skinning === 'dual-quaternion');
  return withPool(options, (work) =>
    bindCharacter(character, { ...options, roles, meshTypes, ranges, preserveVolume, maxInfluences }, work),
  );
}

export interface FixOptions extends RepairOptions, ProjectOptions, RunOptions {
  /** A folder for pictures of the poses that changed: before, after and the difference. */
  readonly report?: string | undefined;
}

/** Repairs what `check` finds, in the smallest area, keeping only what measures better. */
export async function fix(character: Character, options: FixOptions = {}): Promise<RepairedCharacter> {
  const [{ repair }, settings] = [
    await import('../solver/repair/repair.ts'),
    settingsFor(await openProject(options), character.name, options),
  ];
  const fixed = await withPool(options, (work) => repair(character, settings, work));
  if (options.report !== undefined) await (await import('./compare.ts')).compare(character, fixed, options);
  return fixed;
}

/** Solves the hands again and leaves the rest alone. */
export async function fingers(
  character: Character,
  options: FingersOptions & ProjectOptions = {},
): Promise<FingeredCharacter> {
  const solver = await import('../solver/repair/fingers.ts');
  return solver.fingers(character, settingsFor(await openProject(options), character.name, options));
}

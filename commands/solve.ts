// The solver's operations, with the config and worker threads.

import type { JudgeOptions } from '../metrics/judge.ts';
import type { Character } from '../rig/character.ts';
import { type BoundCharacter, bindCharacter } from '../solver/bind/bind.ts';
import type { BindOptions as SolverBindOptions } from '../solver/bind/options.ts';
import { type RunOptions, withPool } from './pool.ts';
import { openProject, type ProjectOptions, settingsFor } from './project.ts';

export interface BindOptions extends SolverBindOptions, ProjectOptions, RunOptions {}

/** Gives a character its skin weights. */
export async function bind(character: Character, options: BindOptions = {}): Promise<BoundCharacter> {
  const { roles, meshTypes, ranges, skinning } = settingsFor(
    await openProject(options),
    character.name,
    options as JudgeOptions,
  );
  const preserveVolume = options.preserveVolume ?? (skinning && skinning === 'dual-quaternion');
  return withPool(options, (work) =>
    bindCharacter(character, { ...options, roles, meshTypes, ranges, preserveVolume }, work),
  );
}

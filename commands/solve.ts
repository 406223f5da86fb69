// The solver's operations, with the config and worker threads.

import { requireOptions } from '../config/operation-options.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { type BoundCharacter, bindCharacter, removeSkin } from '../solver/bind/bind.ts';
import type { BindOptions as SolverBindOptions } from '../solver/bind/options.ts';
import type { EditedCharacter } from '../solver/cleanup/operations.ts';
import type { FingeredCharacter, FingersOptions } from '../solver/repair/fingers.ts';
import type { RepairedCharacter, RepairOptions } from '../solver/repair/repair.ts';
import type { TransferOptions } from '../solver/transfer/transfer.ts';
import { transferWeights } from '../solver/transfer/transfer.ts';
import { type RunOptions, withPool } from './io/pool.ts';
import { openProject, type ProjectOptions, settingsFor } from './io/project.ts';

export interface BindOptions extends SolverBindOptions, ProjectOptions, RunOptions {}

/** Gives a character its skin weights. */
export async function bind(character: Character, options: BindOptions = {}): Promise<BoundCharacter> {
  requireCharacter(character);
  requireOptions('bind', options);
  if (options.skeleton !== undefined) requireCharacter(options.skeleton, 'The skeleton');
  const settings = settingsFor(await openProject(options), character.name, options);
  return withPool(options, (work) => bindCharacter(character, settings, work));
}

export interface FixOptions extends RepairOptions, ProjectOptions, RunOptions {
  /** A folder for pictures of the poses that changed: before, after and the difference. */
  readonly report?: string | undefined;
}

/** Repairs what `check` finds, in the smallest area, keeping only what measures better. */
export async function fix(character: Character, options: FixOptions = {}): Promise<RepairedCharacter> {
  requireCharacter(character);
  requireOptions('fix', options);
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
  requireCharacter(character);
  requireOptions('fingers', options);
  const solver = await import('../solver/repair/fingers.ts');
  return solver.fingers(character, settingsFor(await openProject(options), character.name, options));
}

/**
 * Gives the meshes of `target` the weights of `source`, in world space. The two may be one character.
 * @example const dressed = transfer(hero, coat, { method: 'inpaint' });
 */
export function transfer(source: Character, target: Character, options: TransferOptions = {}): EditedCharacter {
  requireOptions('transfer', options);
  return transferWeights(requireCharacter(source, 'The source'), requireCharacter(target, 'The target'), options);
}

/**
 * Takes the skin off meshes. They stay where they are.
 * @example const bare = unbind(hero, ['Shirt']);
 */
export function unbind(character: Character, meshes: string | readonly string[]): Character {
  return removeSkin(requireCharacter(character), meshes);
}

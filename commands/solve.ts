// The solver's operations, with the config and worker threads.

import type { VariantOptions } from '../anatomy/variants.ts';
import { requireOptions } from '../config/operation-options.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { type BoundCharacter, removeSkin } from '../solver/bind/bind.ts';
import type { BindOptions as SolverBindOptions } from '../solver/bind/options.ts';
import { bindAndCheck } from '../solver/repair/checked-bind.ts';
import { transferAndCheck } from '../solver/repair/checked-transfer.ts';
import type { FingeredCharacter, FingersOptions } from '../solver/repair/fingers.ts';
import type { RepairedCharacter, RepairOptions } from '../solver/repair/repair.ts';
import type { TransferOptions, TransferredCharacter } from '../solver/transfer/transfer.ts';
import { type RunOptions, withPool } from './io/pool.ts';
import { loadPoseSettings, loadSettings, type ProjectOptions } from './io/project.ts';

/** The options of `bind`. They take precedence over the config. */
export interface BindOptions extends SolverBindOptions, ProjectOptions, RunOptions {}

/**
 * Computes skin weights from the meshes and the skeleton, and returns a new character. A mesh that has weights keeps
 * them unless `overwrite` is set. The default method checks its result, and lists in `notes` what it could not mend.
 * @example const bound = await bind(hero, { maxInfluences: 4, meshTypes: { Plate: 'rigid' } });
 */
export async function bind(character: Character, options: BindOptions = {}): Promise<BoundCharacter> {
  requireCharacter(character);
  requireOptions('bind', options);
  if (options.skeleton !== undefined) requireCharacter(options.skeleton, 'The skeleton');
  const settings = await loadSettings(character.name, options);
  return withPool(options, (work) => bindAndCheck(character, settings, work));
}

/** The options of `fix`. They take precedence over the config. */
export interface FixOptions extends RepairOptions, ProjectOptions, RunOptions, VariantOptions {
  /** A folder for pictures of the poses that changed: before, after and the difference. */
  readonly report?: string | undefined;
}

/**
 * Repairs what `check` finds by editing weights locally, and keeps only edits that improve the metrics. The result
 * lists the findings `before` and `after`.
 * @example const fixed = await fix(hero, { warnings: true });
 */
export async function fix(character: Character, options: FixOptions = {}): Promise<RepairedCharacter> {
  requireCharacter(character);
  requireOptions('fix', options);
  const { repairVariants } = await import('../solver/repair/variants.ts');
  const settings = await loadPoseSettings(character.name, options);
  const fixed = await withPool(options, (work) => repairVariants(character, settings, work));
  if (options.report !== undefined) await (await import('./compare.ts')).compare(character, fixed, options);
  return fixed;
}

/**
 * Recomputes the weights of the hands, and leaves the rest unchanged.
 * @example const fixed = await fingers(hero, { maxInfluences: 4 });
 */
export async function fingers(
  character: Character,
  options: FingersOptions & ProjectOptions = {},
): Promise<FingeredCharacter> {
  requireCharacter(character);
  requireOptions('fingers', options);
  const solver = await import('../solver/repair/fingers.ts');
  return solver.fingers(character, await loadSettings(character.name, options));
}

/**
 * Gives the meshes of `target` the weights of `source`, in world space. The two may be one character.
 * @example const dressed = transfer(hero, coat, { method: 'inpaint' });
 */
export function transfer(source: Character, target: Character, options: TransferOptions = {}): TransferredCharacter {
  requireOptions('transfer', options);
  return transferAndCheck(requireCharacter(source, 'The source'), requireCharacter(target, 'The target'), options);
}

/**
 * Removes the weights of the named meshes. The meshes stay where they are.
 * @example const bare = unbind(hero, ['Shirt']);
 */
export function unbind(character: Character, meshes: string | readonly string[]): Character {
  return removeSkin(requireCharacter(character), meshes);
}

import { parseUserJson } from '../config/user-json.ts';
import { requireChoice } from '../core/choices.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { type OptionSpecs, parseOptions, refuseUnknown } from '../core/options.ts';
import type { Character } from '../rig/character.ts';
import { unbind } from '../solver/bind/bind.ts';
import { BIND_OPTIONS } from '../solver/bind/options.ts';
import { INFLUENCE_CAP, listChanges, type MeshChange, SCOPE_OPTIONS } from '../solver/cleanup/edit-scope.ts';
import { editWeights, OPERATIONS, type OperationName } from '../solver/cleanup/operations.ts';
import type { WeightTable } from '../solver/cleanup/weight-table.ts';
import { TRANSFER_OPTIONS, transfer } from '../solver/transfer/transfer.ts';
import { type ReadOptions, readCharacter } from './io/character-files.ts';
import { readBytes } from './io/disk.ts';
import type { RunOptions } from './io/pool.ts';
import { openProject, type ProjectOptions, pathIn, settingsFor } from './io/project.ts';
import { bind, fingers, fix } from './solve.ts';

/** The name of a command or of an operation on weights, with its options. Files are named from the config's folder. */
export type RecipeStep = { readonly step: string } & Readonly<Record<string, unknown>>;

export interface RecipeOptions extends ProjectOptions, RunOptions, ReadOptions {}

export interface CookedCharacter extends Character {
  readonly steps: readonly { readonly step: string; readonly changes: readonly MeshChange[] }[];
}

const FILE = { about: 'a file', kind: 'name' } as const;

const STEP_SETTINGS: Record<string, OptionSpecs> = {
  bind: { ...BIND_OPTIONS, skeleton: FILE },
  fingers: INFLUENCE_CAP,
  fix: { warnings: { about: 'mend warnings too', kind: 'switch' } },
  unbind: { mesh: SCOPE_OPTIONS.mesh },
  transfer: { ...TRANSFER_OPTIONS, source: FILE },
  ...Object.fromEntries(
    Object.entries(OPERATIONS).map(([name, { settings }]) => [
      name,
      { ...SCOPE_OPTIONS, ...settings, ...(name === 'import' && { from: FILE }) },
    ]),
  ),
};

export function readWeightTable(path: string): Promise<WeightTable> {
  return aboutFile(path, async () => parseUserJson(await readBytes(path)) as WeightTable);
}

/** Runs a list of steps, or the config's recipe of that name, on a character in memory. */
export async function run(
  character: Character,
  recipe: string | readonly RecipeStep[] | undefined,
  options: RecipeOptions = {},
): Promise<CookedCharacter> {
  const project = await openProject(options);
  const recipes = project.config.recipes ?? {};
  const names = Object.keys(recipes);
  if (recipe === undefined && names.length !== 1)
    throw inputError(
      'invalid-option',
      names.length === 0
        ? 'The config has no "recipes". Add one.'
        : (option) => `Choose a recipe with ${option('recipe')}: ${names.join(', ')}.`,
    );
  const list = typeof recipe === 'object' ? recipe : recipes[requireChoice('recipe', recipe ?? names[0], names)];
  // Every step is checked before the first one runs, so a typing error does not cost a bind.
  for (const { step, ...given } of list) {
    const settings = STEP_SETTINGS[requireChoice('step', step, Object.keys(STEP_SETTINGS))];
    refuseUnknown(given, Object.keys(settings), step);
    parseOptions(settings, given);
  }
  const { roles } = settingsFor(project, character.name, {} as { roles?: undefined });
  const read = (path: unknown): Promise<Character> | undefined =>
    path === undefined ? undefined : readCharacter(pathIn(project.root, String(path)), options);
  const apply = async (current: Character, { step, ...given }: RecipeStep): Promise<Character> => {
    if (step === 'bind') return bind(current, { ...options, ...given, skeleton: await read(given.skeleton) });
    if (step === 'fingers' || step === 'fix') return { fingers, fix }[step](current, { ...options, ...given });
    if (step === 'unbind') return unbind(current, (given.mesh ?? []) as string[]);
    if (step === 'transfer') return transfer((await read(given.source)) ?? current, current, given);
    const table =
      step === 'import' && given.from ? await readWeightTable(pathIn(project.root, String(given.from))) : undefined;
    return editWeights(current, step as OperationName, { ...given, roles, table } as object);
  };
  let cooked: CookedCharacter = { ...character, steps: [], notes: [] };
  for (const step of list) {
    const next = await apply(cooked, step);
    cooked = {
      ...next,
      notes: [...cooked.notes, ...next.notes],
      steps: [...cooked.steps, { step: step.step, changes: listChanges(cooked, next) }],
    };
  }
  return cooked;
}

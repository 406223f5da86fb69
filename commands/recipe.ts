import type { AnyMarkers } from '../anatomy/markers.ts';
import { OPERATION_OPTIONS, requireOptions } from '../config/operation-options.ts';
import { parseUserJson } from '../config/user-json.ts';
import { requireChoice } from '../core/choices.ts';
import { aboutFile, InputError, inputError } from '../core/errors.ts';
import { type OptionSpecs, parseOptions, pickSpecs, refuseUnknown } from '../core/options.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { BODY_OPTIONS, SKELETON_OPTIONS } from '../solver/autorig/options.ts';
import type { MeshOutcome } from '../solver/bind/bind.ts';
import { BIND_OPTIONS } from '../solver/bind/options.ts';
import type { ScopeOptions } from '../solver/cleanup/edit-scope.ts';
import { INFLUENCE_CAP, listChanges, type MeshChange, SCOPE_OPTIONS } from '../solver/cleanup/edit-scope.ts';
import { editWeights, OPERATIONS, type OperationName } from '../solver/cleanup/operations.ts';
import type { WeightTable } from '../solver/cleanup/weight-table.ts';
import { HELPER_OPTIONS } from '../solver/helpers/options.ts';
import { REFINE_OPTIONS, RIG_EDIT_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import { TRANSFER_OPTIONS } from '../solver/transfer/transfer.ts';
import { type ReadOptions, readCharacter, requireWritable } from './io/character-files.ts';
import { readBytes } from './io/disk.ts';
import type { RunOptions } from './io/pool.ts';
import { openProject, type ProjectOptions, pathIn, settingsFor } from './io/project.ts';
import { chains, refine, separate } from './mesh-edits.ts';
import { bind, fingers, fix, transfer, unbind } from './solve.ts';

/** One step: the name of a command or weight operation, with its options. Paths are relative to the config's folder. */
export type RecipeStep = { readonly step: string } & Readonly<Record<string, unknown>>;

/** The options of `run`. */
export interface RecipeOptions extends ProjectOptions, RunOptions, ReadOptions {}

/** The character that a recipe produced. */
export interface RecipeResult extends Character {
  /** What each step changed, in order. */
  readonly steps: readonly { readonly step: string; readonly changes: readonly MeshChange[] }[];
  /** The meshes that a bind or a transfer found not to follow their bones, and that no later step changed. */
  readonly outcomes: readonly Pick<MeshOutcome, 'mesh' | 'follows'>[];
}

const FILE = { about: 'a file', kind: 'file' } as const;

interface StepContext {
  readonly options: RecipeOptions;
  readonly roles: ScopeOptions['roles'];
  /** Resolves a path in the recipe against the config's folder. */
  readonly pathOf: (name: unknown) => string;
  readonly read: (name: unknown) => Promise<Character> | undefined;
}

interface Step {
  readonly specs: OptionSpecs;
  /** Refuses what the specs cannot, before any step runs. */
  readonly validate?: (given: Record<string, unknown>, character: Character) => void;
  readonly run: (
    character: Character,
    given: Record<string, unknown>,
    context: StepContext,
  ) => Character | Promise<Character>;
}

/** A weight operation as a step. Where the library takes a `table`, a recipe gives the path of its file as `from`. */
function weightStep(name: OperationName): Step {
  const { table, ...specs }: OptionSpecs = OPERATIONS[name].settings;
  return {
    specs: { ...SCOPE_OPTIONS, ...specs, ...(table && { from: FILE }) },
    run: async (character, given, { roles, pathOf }) =>
      editWeights(character, name, {
        ...given,
        roles,
        table: given.from && (await readWeightTable(pathOf(given.from))),
      } as object),
  };
}

/** A command that takes no file as a step. */
function commandStep(specs: OptionSpecs, command: (character: Character, options: object) => Promise<Character>): Step {
  return { specs, run: (character, given, { options }) => command(character, { ...options, ...given }) };
}

const STEPS: Record<string, Step> = {
  animate: {
    specs: pickSpecs(OPERATION_OPTIONS.animate, 'clipsFrom', 'only'),
    run: async (character, { clipsFrom = [], ...given }, { options, pathOf }) =>
      (await import('./animate.ts')).animate(character, {
        ...options,
        ...given,
        clipsFrom: [clipsFrom].flat().map(pathOf),
      }),
  },
  bind: {
    specs: { ...BIND_OPTIONS, skeleton: FILE },
    run: async (character, given, { options, read }) =>
      bind(character, { ...options, ...given, skeleton: await read(given.skeleton) }),
  },
  convert: {
    specs: { output: FILE },
    validate: ({ output }, { name }) => {
      if (output === undefined) throw inputError('invalid-option', 'The step convert needs an "output".');
      requireWritable(String(output), name);
    },
    run: async (character, { output }, { options, pathOf }) => {
      const { convert } = await import('./convert.ts');
      const { notes } = await convert({ ...character, notes: [] }, pathOf(output), options);
      return { ...character, notes };
    },
  },
  rig: {
    specs: {
      ...BIND_OPTIONS,
      ...SKELETON_OPTIONS,
      ...BODY_OPTIONS,
      ...RIG_EDIT_OPTIONS,
      ...pickSpecs(OPERATION_OPTIONS.rig, 'markers', 'bind'),
    },
    run: async (character, { markers, ...given }, { options, pathOf }) =>
      (await import('./rig.ts')).rig(character, {
        ...options,
        ...given,
        markers: typeof markers === 'string' ? pathOf(markers) : (markers as AnyMarkers | undefined),
      }),
  },
  fingers: commandStep(INFLUENCE_CAP, fingers),
  fix: commandStep(pickSpecs(OPERATION_OPTIONS.fix, 'warnings'), fix),
  separate: commandStep(SEPARATE_OPTIONS, separate),
  refine: commandStep(REFINE_OPTIONS, refine),
  chains: commandStep(INFLUENCE_CAP, chains),
  helpers: commandStep(HELPER_OPTIONS, async (...given) => (await import('./helpers.ts')).helpers(...given)),
  unbind: {
    specs: pickSpecs(SCOPE_OPTIONS, 'mesh'),
    run: (character, { mesh = [] }) => unbind(character, mesh as string[]),
  },
  transfer: {
    specs: { ...TRANSFER_OPTIONS, source: FILE },
    run: async (character, { source, ...given }, { read }) =>
      transfer((await read(source)) ?? character, character, given),
  },
  ...Object.fromEntries((Object.keys(OPERATIONS) as OperationName[]).map((name) => [name, weightStep(name)])),
};

/**
 * Reads the JSON that `weights export` writes. Its content is validated on import, not here.
 * @example const table = await readWeightTable('weights.json');
 */
export function readWeightTable(path: string): Promise<WeightTable> {
  return aboutFile(path, async () => parseUserJson(await readBytes(path)) as WeightTable);
}

/**
 * Runs a list of steps, or the config's recipe of that name, on a character in memory. Pass undefined for the config's
 * only recipe. Every step is validated before the first one runs.
 * @example const bound = await run(hero, [{ step: 'bind', overwrite: true }, { step: 'fix' }]);
 */
export async function run(
  character: Character,
  recipe: string | readonly RecipeStep[] | undefined,
  options: RecipeOptions = {},
): Promise<RecipeResult> {
  requireCharacter(character);
  requireOptions('run', options);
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
    const { specs, validate } = STEPS[requireChoice('step', step, Object.keys(STEPS))];
    try {
      refuseUnknown(given, Object.keys(specs), step);
      parseOptions(specs, given);
      validate?.(given, character);
    } catch (error) {
      // Fix the message's option names as keys: a recipe has no flags, even when the command line runs it.
      throw error instanceof InputError ? inputError(error.code, error.message) : error;
    }
  }
  const pathOf = (name: unknown): string => pathIn(project.root, String(name));
  const context: StepContext = {
    options,
    roles: settingsFor(project, character.name, {}).roles,
    pathOf,
    read: (name) => (name === undefined ? undefined : readCharacter(pathOf(name), options)),
  };
  let result: RecipeResult = { ...character, steps: [], notes: [], outcomes: [] };
  for (const { step, ...given } of list) {
    const next = await STEPS[step].run(result, given, context);
    const changes = listChanges(result, next);
    // A step that does not check carries the outcomes of an earlier one along, which lapse where it changes the weights.
    const { outcomes = [] } = next as Partial<RecipeResult>;
    const fresh = outcomes === result.outcomes ? [] : outcomes;
    const standing = result.outcomes.filter(({ mesh }) => !changes.some((change) => change.mesh === mesh));
    result = {
      ...next,
      notes: [...result.notes, ...next.notes],
      steps: [...result.steps, { step, changes }],
      outcomes: [...standing, ...fresh.filter(({ follows }) => follows === false)],
    };
  }
  return result;
}

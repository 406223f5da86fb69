import * as z from 'zod/mini';
import { Analysis } from '../../anatomy/analysis.ts';
import { requireChoice } from '../../core/choices.ts';
import type { NumberRange } from '../../core/options.ts';
import { type Given, type OptionSpecs, parseOptions, type Values } from '../../core/options.ts';
import type { Character } from '../../rig/character.ts';
import { MAX_INFLUENCES } from '../../rig/weights.ts';
import { TIGHTENING_OPTIONS, tightenWeights } from '../shared/tightening.ts';
import { fixBleeding, STRENGTHS } from './bleeding.ts';
import { EditScope, INFLUENCE_CAP, listChanges, type MeshChange, type ScopeOptions } from './edit-scope.ts';
import { mirror } from './mirror.ts';
import { attach, clamp, limit, normalize, prune, removeUnused, removeZero } from './per-vertex.ts';
import { cleanup, smartSmooth, smooth } from './smooth.ts';
import { smoothTwist } from './twist-ramp.ts';
import { importTable, type WeightTable } from './weight-table.ts';

interface Operation<All extends OptionSpecs> {
  readonly about: string;
  readonly settings: All;
  readonly run: (scope: EditScope, settings: Values<All>) => Character;
}

function operation<const All extends OptionSpecs>(
  about: string,
  settings: All,
  run: Operation<All>['run'],
): Operation<All> {
  return { about, settings, run };
}

const LIMIT = { maxInfluences: { about: 'influences per vertex', ...MAX_INFLUENCES } } as const;
const BONE = { bone: { about: 'the bone', kind: 'name' } } as const;
type NumberSpec = NumberRange & { about: string; initial: number };
const passes = (max: number, initial: number): NumberSpec => ({
  about: 'passes',
  min: 1,
  max,
  initial,
  whole: true,
});
const fraction = (about: string, initial: number): NumberSpec => ({
  about,
  min: 0,
  max: 1,
  initial,
});

/** The registry of weight operations: the description, options and function of each. */
export const OPERATIONS = {
  cleanup: operation('repair invalid weights, drop faint ones, limit, normalise and even out spikes', LIMIT, cleanup),
  normalize: operation('scale each vertex to sum to one', {}, normalize),
  limit: operation('keep the strongest influences', LIMIT, limit),
  'remove-zero': operation('drop weights under 0.001', {}, removeZero),
  prune: operation(
    'drop weights under a threshold',
    { threshold: { about: 'the least weight that stays', min: 0.001, max: 0.1, initial: 0.01 } },
    prune,
  ),
  clamp: operation(
    'cap one bone and give the excess to the others',
    { ...BONE, max: { about: 'the cap', min: 0.1, max: 1, initial: 0.8 }, ...INFLUENCE_CAP },
    clamp,
  ),
  smooth: operation(
    'smooth, sparing face, finger, forearm and palm bones',
    { passes: passes(5, 1), factor: fraction('strength of each pass', 0.3), ...INFLUENCE_CAP },
    smooth,
  ),
  'smart-smooth': operation(
    'smooth along the edges on which the weights change',
    {
      passes: passes(20, 5),
      factor: fraction('strength of each pass', 0.5),
      edgeFlow: fraction('0 treats edges alike, 1 favours those along which the weights change most', 0.7),
      keepBorders: { about: 'stop at open borders', kind: 'switch' },
      keepSeams: { about: 'stop at UV and normal seams', kind: 'switch' },
      keepMaterials: { about: 'stop at the borders of materials', kind: 'switch' },
      ...INFLUENCE_CAP,
    },
    smartSmooth,
  ),
  'smooth-twist': operation('even the ramp between limb bones and their twist bones', INFLUENCE_CAP, smoothTwist),
  mirror: operation(
    'copy one side to the other',
    {
      direction: {
        about: "the character's own sides",
        choices: ['left-to-right', 'right-to-left'],
        initial: 'left-to-right',
      },
      ...INFLUENCE_CAP,
    },
    mirror,
  ),
  'fix-bleeding': operation(
    'reduce weight that is far from its bone',
    { strength: { about: 'how much to take away', choices: STRENGTHS, initial: 'moderate' }, ...INFLUENCE_CAP },
    fixBleeding,
  ),
  tighten: operation('keep bones within their limbs', TIGHTENING_OPTIONS, (scope, settings) =>
    scope.adopt(tightenWeights(scope.analysis, scope.analysis.weights, settings), { byBone: true }),
  ),
  'remove-unused': operation('drop from the skin the joints that hold nothing', {}, removeUnused),
  attach: operation('give a mesh or shell wholly to one bone', BONE, attach),
  import: operation(
    'read weights that "weights export" wrote',
    { ...INFLUENCE_CAP, table: { about: 'the weights', schema: z.custom<WeightTable>() } },
    (scope, { table }) => importTable(scope, table),
  ),
};

/** The name of a weight operation. */
export type OperationName = keyof typeof OPERATIONS;

/** The options of one operation, with those of the scope. */
export type OperationOptions<Name extends OperationName> = ScopeOptions &
  Given<(typeof OPERATIONS)[Name]['settings']> &
  (Name extends 'import' ? { readonly table: WeightTable } : unknown);

/** The result of an edit or a transfer. */
export interface EditedCharacter extends Character {
  /** The meshes whose weights changed. */
  readonly changes: readonly MeshChange[];
}

/**
 * Looks up an operation. Throws an `unknown-name` error if there is none.
 * @example const { about, settings } = operationNamed('smooth');
 */
export function operationNamed(name: string): Operation<OptionSpecs> {
  return OPERATIONS[
    requireChoice('operation', name, Object.keys(OPERATIONS) as OperationName[])
  ] as Operation<OptionSpecs>;
}

/**
 * Runs one operation on the weights that a character has.
 * @example const smoothed = editWeights(character, 'smooth', { passes: 2 });
 */
export function editWeights<Name extends OperationName>(
  character: Character,
  name: Name,
  options?: OperationOptions<Name>,
  earlier?: Analysis,
): EditedCharacter {
  const { settings, run } = operationNamed(name);
  const values = parseOptions(settings, options ?? {});
  const edited = run(new EditScope(new Analysis(character, { roles: options?.roles }, earlier), options ?? {}), values);
  return { ...edited, changes: listChanges(character, edited) };
}

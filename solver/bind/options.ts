import type { RigOptions } from '../../anatomy/skeleton/analyse.ts';
import type { VariantOptions } from '../../anatomy/variants.ts';
import type { Given, OptionSpecs, Values } from '../../core/options.ts';
import { parseOptions } from '../../core/options.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character, Skinning } from '../../rig/character.ts';
import type { Budgets } from '../../rig/weights.ts';
import { MAX_INFLUENCES } from '../../rig/weights.ts';
import { TIGHTENING_OPTIONS } from '../shared/tightening.ts';
import { hasLocks } from './locks.ts';
import { BIND_METHODS } from './methods.ts';

/** The options of a bind, with their ranges and defaults. */
export const BIND_OPTIONS = {
  method: { about: 'how to compute the weights', choices: BIND_METHODS, initial: 'fit' },
  maxInfluences: { about: 'influences per vertex', ...MAX_INFLUENCES },
  overwrite: { about: 'replace weights that the meshes have', kind: 'switch' },
  verify: {
    about: 'check the result in full; by default after fit, and on suspicion after the others',
    off: 'skip the check of the result',
    kind: 'switch',
  },
  lock: { about: 'bind again, but keep the weights of these bones', kind: 'names' },
  keep: { about: 'bind again, but keep the weights of these groups of bones: face, spring or fingers', kind: 'names' },
  region: { about: 'bind again only within the sphere X,Y,Z,RADIUS (metres, bind pose), or this shell', kind: 'name' },
  bones: { about: 'only these bones deform', kind: 'names' },
  include: { about: 'bind only these meshes', kind: 'names' },
  meshTypes: {
    about: 'NAME=TYPE for a mesh, material or shell: body, clothing, hair, rigid, eyes, teeth, tongue or skip',
    kind: 'table',
  },
  fitClips: { about: "fit to the file's clips as well as to the range of each joint", kind: 'switch' },
  splitParts: { about: 'bind each shell by itself', kind: 'switch' },
  proxy: {
    about: 'bind a copy with a tenth of the triangles, and carry the weights back',
    off: 'fit a dense mesh itself, not a coarse copy',
    kind: 'switch',
  },
  preserveVolume: { about: 'the weights are for dual-quaternion skinning', kind: 'switch' },
  tighten: { about: 'tighten the joints (heat-map does by default)', off: 'do not tighten the joints', kind: 'switch' },
  ...TIGHTENING_OPTIONS,
  smooth: { about: 'smooth the weights (heat-map does by default)', off: 'do not smooth the weights', kind: 'switch' },
  smoothPasses: { about: 'passes of smoothing', min: 1, max: 20, initial: 3, whole: true },
  smoothFactor: { about: 'strength of each pass', min: 0, max: 1, initial: 0.3 },
  protectFace: {
    about: 'keep the weights of face bones out of tightening and smoothing (the default)',
    off: 'tighten and smooth face bones too',
    kind: 'switch',
  },
  voxelResolution: { about: 'voxels along the longest side', min: 16, max: 512, initial: 256, whole: true },
  voxelFalloff: { about: 'α of the voxel method: more makes joints sharper', min: 0, max: 1, initial: 0.7 },
} as const satisfies OptionSpecs;

/** The options of a bind, as a caller gives them. */
export interface BindOptions extends Given<typeof BIND_OPTIONS>, Pick<RigOptions, 'roles'>, VariantOptions {
  /** Bind to the skeleton of this character instead of the mesh's own. */
  readonly skeleton?: Character | undefined;
  readonly ranges?: RangeOptions | undefined;
  /** The default of `maxInfluences` keeps to the budget of influences, and bones are merged to keep to theirs. */
  readonly budgets?: Budgets | undefined;
  /** The default of `preserveVolume`. */
  readonly skinning?: Skinning | undefined;
}

/** The options of a bind, with defaults filled in. */
export type BindValues = Values<typeof BIND_OPTIONS>;

/**
 * The options of a bind, validated, with the defaults that the budgets and the skinning give.
 * @example parseBindOptions({ budgets: { influences: 2 } }).maxInfluences; // 2
 */
export function parseBindOptions(options: BindOptions): BindValues {
  const { budgets, skinning } = options;
  return parseOptions(BIND_OPTIONS, {
    ...options,
    overwrite: options.overwrite ?? (hasLocks(options) || undefined),
    maxInfluences: options.maxInfluences ?? Math.min(MAX_INFLUENCES.initial, budgets?.influences ?? Infinity),
    preserveVolume: options.preserveVolume ?? (skinning && skinning === 'dual-quaternion'),
  });
}

import { CREATURE_BODIES } from '../../anatomy/chain-markers.ts';
import type { Given, OptionSpecs } from '../../core/options.ts';
import { NAME_STYLES } from './naming.ts';

/** The options of `buildSkeleton`, with their defaults. */
export const SKELETON_OPTIONS = {
  names: { about: 'the style of the bone names', choices: NAME_STYLES, initial: 'mixamo' },
  twist: { about: 'add a twist bone to each half of each limb', kind: 'switch' },
  fingers: {
    about: 'build the fingers that the mesh has (the default)',
    off: 'end each arm at the hand',
    kind: 'switch',
  },
} as const satisfies OptionSpecs;

/** The options of `buildSkeleton`, as a caller gives them. */
export type SkeletonOptions = Given<typeof SKELETON_OPTIONS>;

/** The options of `rig` that choose the body plan, and how the result stands. */
export const BODY_OPTIONS = {
  body: { about: 'the body plan', choices: ['auto', 'humanoid', ...CREATURE_BODIES], initial: 'auto' },
  upright: { about: 'stand the mesh on the origin, with Y up and facing +Z', kind: 'switch' },
  tPose: { about: "make a T-pose a humanoid's bind pose", kind: 'switch' },
} as const satisfies OptionSpecs;

/** The options of `BODY_OPTIONS`, as a caller gives them. */
export type BodyOptions = Given<typeof BODY_OPTIONS>;

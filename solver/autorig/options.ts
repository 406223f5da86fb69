import type { Given, OptionSpecs } from '../../core/options.ts';
import { NAME_STYLES } from './naming.ts';

/** The options of `buildSkeleton`, with their defaults. */
export const SKELETON_OPTIONS = {
  names: { about: 'the style of the bone names', choices: NAME_STYLES, initial: 'mixamo' },
  twist: { about: 'add a twist bone to each half of each limb', kind: 'switch' },
  fingers: { about: 'build the fingers that the mesh has (the default)', kind: 'switch' },
} as const satisfies OptionSpecs;

/** The options of `buildSkeleton`, as a caller gives them. */
export type SkeletonOptions = Given<typeof SKELETON_OPTIONS>;

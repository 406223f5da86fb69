import type { OptionSpecs } from '../../core/options.ts';
import { INFLUENCE_CAP } from '../cleanup/edit-scope.ts';

/** The options of `separate`. */
export const SEPARATE_OPTIONS = {
  only: { about: 'cut only these free: arms, legs, fingers, or the limbs that start at some bones', kind: 'names' },
  ...INFLUENCE_CAP,
} as const satisfies OptionSpecs;

/** The options of `refine`. */
export const REFINE_OPTIONS = {
  joints: { about: 'add loops at these joints, instead of those that have too few', kind: 'names' },
  loops: { about: 'edge loops that each joint should have', min: 2, max: 9, initial: 3, whole: true },
} as const satisfies OptionSpecs;

/** The edits that `rig` can make along with its skeleton. */
export const RIG_EDIT_OPTIONS = {
  separate: { about: 'cut fused fingers and limbs apart before binding', kind: 'switch' },
  refine: { about: 'add edge loops at joints that have too few before binding', kind: 'switch' },
  chains: { about: 'add bone chains for skirts, coats, capes and long hair', kind: 'switch' },
} as const satisfies OptionSpecs;

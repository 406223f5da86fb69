import type { OptionSpecs } from '../../core/options.ts';
import { INFLUENCE_CAP } from '../cleanup/edit-scope.ts';

/** The options of `helpers`. */
export const HELPER_OPTIONS = {
  maxJoints: { about: 'the most joints to add', min: 0, max: 256, initial: 16, whole: true },
  ...INFLUENCE_CAP,
} as const satisfies OptionSpecs;

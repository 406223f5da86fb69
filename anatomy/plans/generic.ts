import type { BodyPlan } from './body-plan.ts';
import { VERSION_1_POSES } from './humanoid.ts';

/** Any other rig. The humanoid's poses are listed so that the report says that they were skipped, and why. */
export const GENERIC: BodyPlan<'generic'> = {
  name: 'generic',
  fits: () => true,
  playsClips: true,
  ranges: {},
  poses: [
    ...VERSION_1_POSES,
    { name: 'bend', sweep: { motion: 'bend', sign: 1 } },
    { name: 'bend-back', sweep: { motion: 'bend', sign: -1 } },
    { name: 'sway', sweep: { motion: 'sway', sign: 1 } },
    { name: 'sway-back', sweep: { motion: 'sway', sign: -1 } },
    { name: 'twist', sweep: { motion: 'twist', sign: 1 } },
    { name: 'zigzag', sweep: { motion: 'bend', sign: 1, alternate: true } },
  ],
};

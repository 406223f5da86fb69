import type { BodyPlan } from './body-plan.ts';
import { HUMANOID } from './humanoid.ts';

/** A hand with no body. It takes the humanoid's hand poses, and the report lists the rest as skipped. */
export const HAND: BodyPlan<'hand'> = {
  name: 'hand',
  fits: ({ hands, creature }) => hands.length > 0 && !creature,
  playsClips: false,
  ranges: {},
  poses: HUMANOID.poses,
};

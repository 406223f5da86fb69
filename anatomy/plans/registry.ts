import { BIPED } from './biped.ts';
import { BIRD } from './bird.ts';
import type { BodyParts, BodyPlan } from './body-plan.ts';
import { GENERIC } from './generic.ts';
import { HAND } from './hand.ts';
import { HUMANOID } from './humanoid.ts';
import { QUADRUPED } from './quadruped.ts';
import { SERPENT } from './serpent.ts';

/** Every body plan. A rig gets the first that fits it. */
export const BODY_PLANS = [HUMANOID, HAND, QUADRUPED, BIRD, BIPED, SERPENT, GENERIC] as const;

/** The name of a body plan, as `inspect` shows it. */
export type BodyPlanName = (typeof BODY_PLANS)[number]['name'];

/**
 * The plan of a body with these parts.
 * @example choosePlan({ humanoids: [], hands: [], creature: undefined }); // 'generic'
 */
export function choosePlan(parts: BodyParts): BodyPlanName {
  return (BODY_PLANS.find((plan) => plan.fits(parts)) ?? GENERIC).name;
}

/**
 * The registry's entry for a plan.
 * @example planNamed(rig.plan).playsClips;
 */
export function planNamed(name: BodyPlanName): BodyPlan {
  return BODY_PLANS.find((plan) => plan.name === name) ?? GENERIC;
}

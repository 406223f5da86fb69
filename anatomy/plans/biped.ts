import { type BodyPlan, pairsOf } from './body-plan.ts';
import { FACE_POSES, NECK_AND_TAIL_POSES, SWING, TWO_LEGGED_POSES, WING_POSES } from './common-poses.ts';

/** Two legs under a trunk that leans too far for a humanoid's poses, as a theropod's does. */
export const BIPED: BodyPlan<'biped'> = {
  name: 'biped',
  fits: ({ creature }) => pairsOf(creature, 'hindleg') === 1 && pairsOf(creature, 'foreleg') === 0,
  playsClips: true,
  ranges: { spineTurn: 35, spineBend: 30, hipForward: 60, hipBack: 45, hipOut: 30 },
  poses: [
    ...TWO_LEGGED_POSES,
    { name: 'side-split', both: { hindlimb: { out: 25 } } },
    { name: 'arms-forward', both: { forelimb: { forward: 50, out: 15 } } },
    { name: 'arms-back', both: { forelimb: { forward: -25, out: -20 } } },
    { name: 'elbow-curl', both: { forelimb: { fold: 80 } } },
    { name: 'grip', both: { fingers: [45, 55, 30], thumb: 'opposed' } },
    ...NECK_AND_TAIL_POSES,
    ...WING_POSES,
    ...FACE_POSES,
    SWING,
  ],
};

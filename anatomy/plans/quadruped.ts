import { type BodyPlan, pairsOf } from './body-plan.ts';
import { FACE_POSES, NECK_AND_TAIL_POSES, SWING, WING_POSES } from './common-poses.ts';

/** Four legs on the ground, with or without wings. */
export const QUADRUPED: BodyPlan<'quadruped'> = {
  name: 'quadruped',
  fits: ({ creature }) => pairsOf(creature, 'foreleg') === 1 && pairsOf(creature, 'hindleg') === 1,
  playsClips: true,
  ranges: { spineTurn: 35, spineBend: 30, neckBend: 60, hipForward: 60, hipBack: 45, hipOut: 25 },
  poses: [
    {
      name: 'stride',
      left: { forelimb: { forward: 25, fold: 40 }, hindlimb: { forward: -25 } },
      right: { forelimb: { forward: -25 }, hindlimb: { forward: 30, fold: 30 } },
    },
    { name: 'gallop', spine: { bend: -10 }, both: { forelimb: { forward: 50 }, hindlimb: { forward: -40 } } },
    {
      name: 'gallop-gathered',
      spine: { bend: 20 },
      both: { forelimb: { forward: -25, fold: 60 }, hindlimb: { forward: 35, fold: 25 } },
    },
    {
      name: 'sit',
      spine: { bend: -20 },
      neck: { bend: 15 },
      both: { forelimb: { forward: -15 }, hindlimb: { forward: 45, out: 10, fold: 65 } },
    },
    { name: 'side-split', both: { forelimb: { out: 20 }, hindlimb: { out: 20 } } },
    { name: 'side-bend', spine: { turn: 35 } },
    { name: 'torso-twist', spine: { lean: 20 } },
    ...NECK_AND_TAIL_POSES,
    ...WING_POSES,
    ...FACE_POSES,
    SWING,
  ],
};

import { type BodyPlan, pairsOf } from './body-plan.ts';
import { FACE_POSES, NECK_AND_TAIL_POSES, SWING, TWO_LEGGED_POSES, WING_POSES } from './common-poses.ts';

/** Wings in place of arms, and at most two legs: birds, bats and wyverns. */
export const BIRD: BodyPlan<'bird'> = {
  name: 'bird',
  fits: ({ creature }) =>
    pairsOf(creature, 'wing') > 0 && pairsOf(creature, 'arm') === 0 && pairsOf(creature, 'foreleg') === 0,
  playsClips: true,
  ranges: { spineTurn: 20, spineBend: 15, neckBend: 60, hipForward: 60, hipBack: 45, hipOut: 25, tail: 40 },
  poses: [...WING_POSES, ...TWO_LEGGED_POSES, ...NECK_AND_TAIL_POSES, ...FACE_POSES, SWING],
};

import type { BodyPlan } from './body-plan.ts';
import { FACE_POSES, SWING } from './common-poses.ts';

/** One long chain with at most fins on it: snakes, worms and fish. */
export const SERPENT: BodyPlan<'serpent'> = {
  name: 'serpent',
  fits: ({ creature }) => creature?.appendages.every(({ kind }) => kind === 'fin') ?? false,
  playsClips: true,
  ranges: { bodyBend: 120, wing: 30 },
  poses: [
    { name: 's-curve', body: { wave: 70 } },
    { name: 's-curve-mirrored', body: { wave: -70 } },
    { name: 'curl-left', body: { turn: 110 } },
    { name: 'curl-right', body: { turn: -110 } },
    { name: 'arch', body: { bend: 50 } },
    { name: 'arch-back', body: { bend: -50 } },
    { name: 'head-turn', neck: { turn: 25 } },
    { name: 'look-up', neck: { bend: -20 } },
    { name: 'fins-up', both: { wing: { raise: 30 } } },
    { name: 'fins-back', both: { wing: { raise: -10, forward: -25 } } },
    ...FACE_POSES,
    SWING,
  ],
};

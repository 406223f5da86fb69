// Small animals of known anatomy, one for each body plan that has no sample of its own.

import { range } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type JointSketch, withRightSide } from './assemble.ts';
import { type Capsule, meltCapsules } from './blobs.ts';

/** A joint's name, its place, and the radius of the body there, in metres. */
type Link = readonly [string, Vec3, number];
/** A chain's parent, then its joints. The last point only ends the chain. */
type Chain = readonly [string | undefined, ...Link[]];

const CELL = 0.025;

function fromChains(name: string, chains: readonly Chain[]): Character {
  const joints = chains.flatMap(([parent, ...links]) =>
    links.slice(0, -1).map(([joint, at], i): JointSketch => [joint, i === 0 ? parent : links[i - 1][0], at]),
  );
  const capsules = chains.flatMap(([, ...links]) =>
    links.slice(1).flatMap(([, [x, y, z], radius], i) => {
      const [, from, fromRadius] = links[i];
      const sides = links[0][0].endsWith('.L') ? [1, -1] : [1];
      return sides.map((side): Capsule => [[from[0] * side, from[1], from[2]], [x * side, y, z], fromRadius, radius]);
    }),
  );
  const shape = meltCapsules(capsules, 0.03, CELL);
  return assemble(name, withRightSide(joints), [{ name: 'Body', shape, colour: [0.45, 0.55, 0.4] }]);
}

/** A level trunk on two legs whose ankles trail behind the hips. */
const TWO_LEGGED_BODY: readonly Chain[] = [
  [
    undefined,
    ['hips', [0, 0.45, -0.1], 0.1],
    ['spine', [0, 0.5, 0.02], 0.11],
    ['chest', [0, 0.56, 0.13], 0.1],
    ['neck', [0, 0.64, 0.24], 0.05],
    ['head', [0, 0.76, 0.31], 0.07],
    ['', [0, 0.75, 0.46], 0.03],
  ],
  ['hips', ['tail.01', [0, 0.44, -0.2], 0.05], ['tail.02', [0, 0.43, -0.33], 0.035], ['', [0, 0.43, -0.48], 0.025]],
  [
    'hips',
    ['thigh.L', [0.07, 0.42, -0.08], 0.055],
    ['shin.L', [0.08, 0.29, -0.04], 0.035],
    ['foot.L', [0.08, 0.17, -0.17], 0.025],
    ['toe.L', [0.08, 0.03, -0.04], 0.025],
    ['toe.02.L', [0.08, 0.03, 0.06], 0.025],
    ['', [0.08, 0.03, 0.14], 0.025],
  ],
];

/**
 * A bird with its wings spread, 1.8 m across.
 * @example new Analysis(birdSample()).rig.plan; // 'bird'
 */
export function birdSample(): Character {
  return fromChains('bird', [
    ...TWO_LEGGED_BODY,
    [
      'chest',
      ['wing.01.L', [0.08, 0.6, 0.13], 0.05],
      ['wing.02.L', [0.32, 0.62, 0.09], 0.04],
      ['wing.03.L', [0.6, 0.62, 0.14], 0.035],
      ['', [0.88, 0.62, 0.06], 0.025],
    ],
  ]);
}

/**
 * A theropod: the bird's body with short arms.
 * @example new Analysis(theropodSample()).rig.plan; // 'biped'
 */
export function theropodSample(): Character {
  return fromChains('theropod', [
    ...TWO_LEGGED_BODY,
    [
      'chest',
      ['upper_arm.L', [0.09, 0.53, 0.16], 0.035],
      ['forearm.L', [0.16, 0.44, 0.16], 0.028],
      ['hand.L', [0.18, 0.39, 0.25], 0.025],
      ['', [0.19, 0.37, 0.32], 0.025],
    ],
  ]);
}

/**
 * A straight snake of twelve bones, 1.5 m long, whose root is its head.
 * @example new Analysis(snakeSample()).rig.plan; // 'serpent'
 */
export function snakeSample(): Character {
  const body = range(12).map((i): Link => [`body.${i + 1}`, [0, 0.08, 0.5 - 0.11 * i], 0.06 - 0.003 * i]);
  return fromChains('snake', [
    [undefined, ['head', [0, 0.08, 0.62], 0.08], ...body],
    ['head', ['jaw', [0, 0.05, 0.66], 0.04], ['', [0, 0.05, 0.76], 0.03]],
  ]);
}

import { range } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type JointSketch } from './assemble.ts';
import { type Capsule, meltCapsules } from './blobs.ts';

const FINGERS: readonly (readonly [string, number, number])[] = [
  ['index', 0.027, 0.082],
  ['middle', 0.009, 0.09],
  ['ring', -0.009, 0.084],
  ['pinky', -0.027, 0.066],
];

/**
 * A left hand whose fingers have grown together, as on a generated mesh. `cell` is the spacing of its vertices in
 * metres.
 * @example const hand = fusedHandSample(0.004);
 */
export function fusedHandSample(cell: number = 0.003): Character {
  const digits: [string, Vec3[], number][] = [
    [
      'thumb',
      [
        [0.02, -0.006, 0.018],
        [0.048, -0.014, 0.046],
        [0.072, -0.02, 0.064],
        [0.094, -0.025, 0.076],
      ],
      0.0115,
    ],
    ...FINGERS.map(([name, z, reach]): [string, Vec3[], number] => [
      name,
      [0, 0.45, 0.75, 1].map((fraction) => [0.09 + fraction * reach, -0.008 * fraction * fraction, z]),
      0.0092,
    ]),
  ];
  const joints: JointSketch[] = [
    ['hand.L', undefined, [0, 0, 0]],
    ...digits.flatMap(([name, points]) =>
      range(3).map((i): JointSketch => [`${name}.0${i + 1}.L`, i === 0 ? 'hand.L' : `${name}.0${i}.L`, points[i]]),
    ),
  ];
  const capsules: Capsule[] = [
    ...[-1, 1].map((side): Capsule => [[-0.03, 0, 0.008 * side], [0.005, 0, 0.009 * side], 0.018, 0.017]),
    ...FINGERS.map(([, z]): Capsule => [[0.015, 0, z * 0.6], [0.085, 0, z], 0.015, 0.011]),
    ...digits.flatMap(([, points, radius]) =>
      range(3).map((i): Capsule => [points[i], points[i + 1], radius - 0.0003 * i, radius - 0.0003 * (i + 1)]),
    ),
  ];
  return assemble('fused-hand', joints, [
    { name: 'Hand', shape: meltCapsules(capsules, 0.003, cell), colour: [0.8, 0.6, 0.48] },
  ]);
}

import { rotationAbout } from '../core/transform.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Character, Clip } from '../rig/character.ts';
import { assemble, type JointSketch, withRightSide } from './assemble.ts';
import { type Capsule, meltCapsules } from './blobs.ts';

/** Each chain's parent, then its joints with the radius of the body there. The last point only ends the chain. */
const CHAINS: readonly (readonly [string | undefined, ...(readonly [string, Vec3, number])[]])[] = [
  [
    undefined,
    ['hips', [0, 0.56, -0.3], 0.105],
    ['spine', [0, 0.55, -0.08], 0.1],
    ['chest', [0, 0.54, 0.14], 0.13],
    ['neck', [0, 0.6, 0.32], 0.08],
    ['head', [0, 0.77, 0.45], 0.075],
    ['', [0, 0.73, 0.64], 0.032],
  ],
  ['hips', ['tail.01', [0, 0.6, -0.4], 0.032], ['tail.02', [0, 0.64, -0.54], 0.028], ['', [0, 0.73, -0.66], 0.022]],
  [
    'chest',
    ['front_upper.L', [0.09, 0.5, 0.24], 0.058],
    ['front_lower.L', [0.1, 0.29, 0.21], 0.036],
    ['front_paw.L', [0.1, 0.06, 0.23], 0.028],
    ['', [0.1, 0.03, 0.3], 0.03],
  ],
  [
    'hips',
    ['hind_upper.L', [0.08, 0.52, -0.3], 0.072],
    ['hind_lower.L', [0.1, 0.31, -0.25], 0.042],
    ['hind_paw.L', [0.1, 0.12, -0.37], 0.028],
    ['', [0.1, 0.03, -0.3], 0.03],
  ],
];

function trot({ joints }: Character): Clip {
  const times = Float32Array.of(0, 0.25, 0.5);
  const swings: Record<string, number> = {
    'front_upper.L': 30,
    'front_upper.R': -30,
    'hind_upper.L': -30,
    'hind_upper.R': 30,
  };
  const tracks = Object.entries(swings).map(([name, degrees]) => ({
    node: joints.findIndex((joint) => joint.name === name),
    path: 'rotation' as const,
    interpolation: 'LINEAR' as const,
    times,
    values: Float32Array.from([degrees, -degrees, degrees].flatMap((angle) => rotationAbout([1, 0, 0], angle))),
  }));
  return { name: 'trot', duration: 0.5, tracks };
}

/**
 * A dog with one clip. `cell` is the spacing of its vertices in metres.
 * @example const dog = quadrupedSample();
 */
export function quadrupedSample(cell: number = 0.02): Character {
  const joints = CHAINS.flatMap(([parent, ...links]) =>
    links.slice(0, -1).map(([name, at], i): JointSketch => [name, i === 0 ? parent : links[i - 1][0], at]),
  );
  const ear: Capsule = [[0.045, 0.82, 0.43], [0.07, 0.91, 0.42], 0.026, 0.016];
  const half = [
    ear,
    ...CHAINS.flatMap(([, ...links]) =>
      links.slice(1).map(([, at, radius], i): Capsule => [links[i][1], at, links[i][2], radius]),
    ),
  ];
  const capsules = half.flatMap(([a, b, from, to]): Capsule[] =>
    (a[0] === 0 ? [1] : [1, -1]).map((side) => [[a[0] * side, a[1], a[2]], [b[0] * side, b[1], b[2]], from, to]),
  );
  const dog = assemble('quadruped', withRightSide(joints), [
    { name: 'Body', shape: meltCapsules(capsules, 0.03, cell), colour: [0.6, 0.42, 0.25] },
  ]);
  return { ...dog, clips: [trot(dog)] };
}

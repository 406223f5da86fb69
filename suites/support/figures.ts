// Figures as generators make them: one fused shell, in any pose, with known joints.

import { range } from '../../core/numbers.ts';
import { addScaled, lerp, normalize, type Vec3 } from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import { assemble } from '../../samples/assemble.ts';
import { type Capsule, meltCapsules } from '../../samples/blobs.ts';

/** The directions of a left limb's three bones. A right limb's are mirrored. */
type LimbPose = readonly [Vec3, Vec3, Vec3];

/** The lengths of a limb's three bones, and its radii from root to tip. An arm has one more, at the palm. */
interface Build {
  readonly lengths: readonly number[];
  readonly radii: readonly number[];
}

const ARM: Build = { lengths: [0.28, 0.25, 0.16], radii: [0.052, 0.04, 0.024, 0.038, 0.02] };
const LEG: Build = { lengths: [0.42, 0.41, 0.16], radii: [0.085, 0.055, 0.038, 0.035] };

interface Person {
  readonly arm?: Build;
  readonly leg?: Build;
  readonly arms?: readonly [LimbPose, LimbPose?];
  readonly legs?: readonly [LimbPose, LimbPose?];
  /** How far the trunk leans forward for each metre that it rises. */
  readonly lean?: number;
  readonly head?: number;
  /** How far each hip is from the middle. */
  readonly hips?: number;
  /** More parts, given the wrists. */
  readonly more?: (wrists: readonly Vec3[]) => Capsule[];
}

const mirrored = ([x, y, z]: Vec3): Vec3 => [-x, y, z];
const bothSides = (capsules: readonly Capsule[]): Capsule[] =>
  capsules.flatMap(([a, b, from, to]): Capsule[] => [
    [a, b, from, to],
    [mirrored(a), mirrored(b), from, to],
  ]);

/** Capsules through points, each given as x, y, z and a radius. */
function tube(...points: readonly (readonly number[])[]): Capsule[] {
  return points
    .slice(1)
    .map(([x, y, z, radius], i) => [points[i].slice(0, 3) as unknown as Vec3, [x, y, z], points[i][3], radius]);
}

/** A sheet of ribs from one line to another. */
function sheet(from: readonly [Vec3, Vec3], to: readonly [Vec3, Vec3], ribs: number): Capsule[] {
  return range(ribs).map((i) => [lerp(...from, i / (ribs - 1)), lerp(...to, i / (ribs - 1)), 0.016, 0.016]);
}

function melted(name: string, capsules: readonly Capsule[]): Character {
  return assemble(name, [], [{ name: 'Body', shape: meltCapsules(capsules, 0.025, 0.022), colour: [0.6, 0.6, 0.6] }]);
}

const A_POSE: LimbPose = [
  [1, -1, 0],
  [1, -1, 0.2],
  [1, -1, 0.2],
];
const HANGING: LimbPose = [
  [0.14, -1, 0],
  [0.02, -1, 0.1],
  [-0.15, -1, 0.1],
];
const ON_HIP: LimbPose = [
  [1, -1, -0.2],
  [-0.8, -1, 0.3],
  [-0.5, -1, 0.3],
];
const RAISED: LimbPose = [
  [1, 0.1, 0.1],
  [0.2, 1, 0.3],
  [0.2, 1, 0.3],
];
const STANDING: LimbPose = [
  [0.05, -1, 0.02],
  [0.05, -1, -0.04],
  [0.1, -0.3, 1],
];

const PEOPLE = {
  'arms down': { arms: [HANGING] },
  'hands on hips': { arms: [ON_HIP] },
  'one arm raised': { arms: [RAISED, HANGING] },
  crouch: { legs: [[[0.25, -0.7, 1], [0, -1, -0.7], STANDING[2]]], lean: 0.4 },
  stride: {
    arms: [
      [
        [0.3, -1, -0.5],
        [0.1, -1, 0.1],
        [0.1, -1, 0.1],
      ],
      [
        [0.3, -1, 0.3],
        [0.1, -0.4, 1],
        [0.1, -0.4, 1],
      ],
    ],
    legs: [
      [[0.03, -1, 0.5], [0, -1, 0.1], STANDING[2]],
      [
        [0.03, -1, -0.2],
        [0, -1, -0.6],
        [0, -0.6, 1],
      ],
    ],
  },
  'huge head': { head: 0.33 },
  tail: {
    more: () => tube([0, 0.95, -0.08, 0.06], [0, 0.6, -0.3, 0.055], [0, 0.2, -0.42, 0.04], [0, 0.04, -0.6, 0.025]),
  },
  wings: {
    more: () =>
      bothSides(
        sheet(
          [
            [0.06, 1.38, -0.1],
            [0.06, 1.25, -0.1],
          ],
          [
            [0.75, 1.85, -0.4],
            [0.7, 1.35, -0.4],
          ],
          14,
        ),
      ),
  },
  cape: {
    more: () =>
      sheet(
        [
          [0.15, 1.45, -0.08],
          [-0.15, 1.45, -0.08],
        ],
        [
          [0.3, 0.35, -0.3],
          [-0.3, 0.35, -0.3],
        ],
        18,
      ),
  },
  staff: { more: ([, [x, y, z]]) => tube([x - 0.05, 0.03, z + 0.03, 0.02], [x - 0.05, y + 0.7, z + 0.03, 0.02]) },
  sword: { arms: [HANGING], more: ([, [x, y, z]]) => tube([x, y - 0.08, z, 0.02], [x - 0.1, y - 0.2, z + 0.75, 0.02]) },
  'baggy knees': { arms: [HANGING], more: () => bothSides(tube([0.11, 0.6, 0, 0.125], [0.11, 0.55, 0, 0.125])) },
  'big hands on stout arms': { arm: { lengths: [0.22, 0.19, 0.26], radii: [0.095, 0.09, 0.07, 0.08, 0.03] } },
  'hocks under a belly': {
    legs: [
      [
        [0.12, -1, 0.7],
        [0, -0.7, -1],
        [0, -1, 0.5],
      ],
    ],
    leg: { lengths: [0.48, 0.36, 0.32], radii: [0.14, 0.075, 0.045, 0.045] },
    hips: 0.14,
    lean: 0.25,
    more: () => tube([0, 1.02, 0.14, 0.19], [0, 1.15, 0.12, 0.17]),
  },
  'short legs under a stout trunk': {
    leg: { lengths: [0.22, 0.22, 0.16], radii: [0.085, 0.075, 0.06, 0.05] },
    hips: 0.11,
    more: () => tube([0, 1.08, 0, 0.19], [0, 1.22, 0, 0.18]),
  },
  robe: { more: () => tube([0, 1, 0, 0.16], [0, 0.27, 0, 0.27]) },
} as const satisfies Record<string, Person>;

/** The poses and builds of `person`. */
export const PERSON_KINDS = Object.keys(PEOPLE) as (keyof typeof PEOPLE)[];

/** A person of about 1.8 m, with the shoulder, elbow, wrist, hip, knee and ankle of the left side and then the right. */
export function person(kind: keyof typeof PEOPLE | Person): { mesh: Character; joints: Vec3[] } {
  const [name, build] = typeof kind === 'string' ? [kind, PEOPLE[kind]] : ['person', kind];
  const {
    arms = [A_POSE],
    legs = [STANDING],
    arm = ARM,
    leg = LEG,
    lean = 0,
    head = 0.1,
    hips = 0.09,
    more,
  }: Person = build;
  const up = (height: number, x: number = 0): Vec3 => addScaled([x, 0.92, 0], normalize([0, 1, lean]), height);
  const limbs = [0, 1].flatMap((side) =>
    [
      { root: up(0.5, 0.18), pose: arms[side] ?? arms[0], lengths: arm.lengths },
      { root: up(0, hips), pose: legs[side] ?? legs[0], lengths: leg.lengths },
    ].map(({ root, pose, lengths }) => {
      const points = [root];
      for (const [i, length] of lengths.entries()) points.push(addScaled(points[i], normalize(pose[i]), length));
      return side ? points.map(mirrored) : points;
    }),
  );
  const flesh = limbs.flatMap(([root, middle, end, tip], i) =>
    i % 2
      ? tube(...[root, middle, end, tip].map((point, k) => [...point, leg.radii[k]]))
      : tube(...[root, middle, end, lerp(end, tip, 0.45), tip].map((point, k) => [...point, arm.radii[k]])),
  );
  const capsules = [
    ...bothSides(
      tube([...up(0.04, 0.05), 0.1], [...up(0.2, 0.035), 0.085], [...up(0.43, 0.06), 0.1], [...up(0.5, 0.18), 0.04]),
    ),
    ...tube([...up(0.5), 0.05], [...up(0.68), 0.045]),
    ...tube([...up(0.64 + head), head], [...up(0.68 + head), head]),
    ...flesh,
    ...(more?.([limbs[0][2], limbs[2][2]]) ?? []),
  ];
  return { mesh: melted(name, capsules), joints: limbs.flatMap((points) => points.slice(0, 3)) };
}

const legAt = (z: number, stride: number, radius: number): Capsule[] =>
  tube([0.13, 0.7, z, 1.3 * radius], [0.15, 0.38, z + stride / 2, radius], [0.15, radius, z + stride, radius]);
const onRight = (capsules: Capsule[]): Capsule[] => bothSides(capsules).filter((_, i) => i % 2);

const ANIMALS = {
  'trotting dog': () => [
    ...tube(
      [0, 0.95, -0.85, 0.025],
      [0, 0.78, -0.5, 0.04],
      [0, 0.72, -0.35, 0.15],
      [0, 0.72, 0.3, 0.17],
      [0, 0.95, 0.52, 0.07],
      [0, 1.02, 0.6, 0.11],
      [0, 0.97, 0.82, 0.04],
    ),
    ...legAt(0.3, 0.2, 0.04),
    ...legAt(-0.35, -0.2, 0.045),
    ...onRight([...legAt(0.3, -0.12, 0.04), ...legAt(-0.35, 0.12, 0.045)]),
  ],
  'long-armed dinosaur': () => [
    ...tube(
      [0, 0.8, -1.1, 0.025],
      [0, 0.75, -0.45, 0.07],
      [0, 0.72, -0.2, 0.15],
      [0, 0.72, 0.25, 0.14],
      [0, 1, 0.52, 0.06],
      [0, 1.05, 0.6, 0.1],
      [0, 1, 0.82, 0.04],
    ),
    ...bothSides([
      ...legAt(-0.2, 0, 0.055),
      ...tube([0.12, 0.68, 0.25, 0.04], [0.17, 0.48, 0.25, 0.03], [0.17, 0.3, 0.35, 0.025]),
    ]),
  ],
  elephant: () => [
    ...tube([0, 0.85, -0.3, 0.27], [0, 0.87, 0.25, 0.28], [0, 1, 0.6, 0.19]),
    ...tube([0, 0.92, -0.52, 0.03], [0, 0.85, -0.64, 0.025], [0, 0.5, -0.68, 0.02]),
    ...tube([0, 0.97, 0.72, 0.085], [0, 0.75, 0.92, 0.06], [0, 0.2, 0.97, 0.04]),
    ...bothSides([...legAt(0.25, 0, 0.08), ...legAt(-0.33, 0, 0.08)]),
  ],
  fish: () => [
    ...tube([0, 0.3, 0.6, 0.07], [0, 0.3, 0.35, 0.15], [0, 0.3, -0.1, 0.11], [0, 0.3, -0.55, 0.035]),
    ...sheet(
      [
        [0, 0.31, -0.53],
        [0, 0.29, -0.53],
      ],
      [
        [0, 0.5, -0.78],
        [0, 0.1, -0.78],
      ],
      12,
    ),
    ...bothSides(
      sheet(
        [
          [0.1, 0.24, 0.35],
          [0.1, 0.24, 0.22],
        ],
        [
          [0.36, 0.14, 0.18],
          [0.33, 0.15, 0.12],
        ],
        5,
      ),
    ),
  ],
  'winding snake': () =>
    tube(...range(21).map((i) => [0.2 * Math.sin(0.55 * i), 0.06, 0.7 - 0.07 * i, i < 2 ? 0.065 : 0.055 - 0.0015 * i])),
  spider: () => [
    ...tube([0, 0.3, 0.12, 0.12], [0, 0.31, -0.08, 0.08], [0, 0.35, -0.3, 0.18]),
    ...bothSides(
      [0.9, 0.3, -0.25, -0.75].flatMap((turn) =>
        tube(
          ...[
            [0.08, 0.3],
            [0.42, 0.5],
            [0.75, 0.03],
          ].map(([out, y]) => [out * Math.cos(turn), y, 0.1 + out * Math.sin(turn), 0.025]),
        ),
      ),
    ),
  ],
} as const satisfies Record<string, () => Capsule[]>;

/** An animal with no skeleton, which stands on Y and faces +Z. */
export function animal(kind: keyof typeof ANIMALS): Character {
  return melted(kind, ANIMALS[kind]());
}

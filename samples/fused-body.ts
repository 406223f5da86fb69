import { maxBy } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type JointSketch, type Shape, withRightSide } from './assemble.ts';
import { type Capsule, meltCapsules } from './blobs.ts';

/** How a fused body stands, and how it is meshed. Lengths are in metres. */
export interface FusedBodyOptions {
  /** Against the ribs, with the hands on the hips, or clear of the body. */
  readonly arms?: 'down' | 'akimbo' | 'clear';
  /** Touching down to the ankles, under a solid robe, or apart. */
  readonly legs?: 'together' | 'robed' | 'apart';
  /** Gives it a second wall inside, as many generators do. */
  readonly hollow?: boolean;
  /** The spacing of its vertices. */
  readonly cell?: number;
}

/** The elbow, the wrist and the fingertips. */
const ARMS: Record<NonNullable<FusedBodyOptions['arms']>, readonly Vec3[]> = {
  down: [
    [0.19, 1.13, -0.01],
    [0.26, 0.89, 0.02],
    [0.28, 0.78, 0.03],
  ],
  akimbo: [
    [0.38, 1.19, -0.02],
    [0.23, 1.01, 0.02],
    [0.16, 0.95, 0.03],
  ],
  clear: [
    [0.39, 1.22, -0.01],
    [0.57, 1.04, 0.01],
    [0.65, 0.96, 0.02],
  ],
};
const WALL = 0.02;

/** Turns the inner wall inside out, and joins it to the outer by a tunnel at the top. */
function joinWalls(outer: Shape, inner: Shape): Shape {
  const points = [...outer.points, ...inner.points];
  const lining = inner.faces.map((face) => face.map((point) => point + outer.points.length));
  const [a, b] = [outer.faces, lining].map((faces) => maxBy(faces, ([first]) => points[first][1]) as number[]);
  const tunnel = a.map((_, i) => [a[i], a[(i + 1) % a.length], b[(i + 1) % b.length], b[i]]);
  const kept = [
    ...outer.faces.filter((face) => face !== a),
    ...lining.filter((face) => face !== b).map((face) => face.toReversed()),
  ];
  return { points, faces: [...kept, ...tunnel] };
}

/**
 * A person in one closed shell, whose limbs have grown together with what they touch, as on a generated mesh.
 * @example const body = fusedBodySample({ arms: 'akimbo', legs: 'apart' });
 */
export function fusedBodySample({
  arms = 'down',
  legs = 'together',
  hollow = false,
  cell = 0.016,
}: FusedBodyOptions = {}): Character {
  const shoulder: Vec3 = [0.19, 1.41, 0];
  const [elbow, wrist, tip] = ARMS[arms];
  const [hip, knee, ankle]: Vec3[] =
    legs === 'together'
      ? [
          [0.085, 0.92, 0],
          [0.055, 0.5, 0.01],
          [0.06, 0.08, 0],
        ]
      : [
          [0.09, 0.92, 0],
          [0.13, 0.5, 0.01],
          [0.15, 0.08, 0],
        ];
  const toe: Vec3 = [ankle[0] + 0.04, 0.04, 0.14];
  const joints: JointSketch[] = withRightSide([
    ['hips', undefined, [0, 0.95, 0]],
    ['spine', 'hips', [0, 1.08, 0]],
    ['chest', 'spine', [0, 1.25, 0]],
    ['neck', 'chest', [0, 1.48, 0]],
    ['head', 'neck', [0, 1.58, 0]],
    ['shoulder.L', 'chest', [0.04, 1.43, 0]],
    ['upper_arm.L', 'shoulder.L', shoulder],
    ['forearm.L', 'upper_arm.L', elbow],
    ['hand.L', 'forearm.L', wrist],
    ['thigh.L', 'hips', hip],
    ['shin.L', 'thigh.L', knee],
    ['foot.L', 'shin.L', ankle],
  ]);
  const left: Capsule[] = [
    [[0.05, 0.97, 0], [0.055, 1.34, 0], 0.1, 0.1],
    [[0.03, 1.42, 0], shoulder, 0.06, 0.055],
    [shoulder, elbow, 0.052, 0.045],
    [elbow, wrist, 0.045, 0.034],
    [wrist, tip, 0.036, 0.034],
    [hip, knee, 0.08, 0.06],
    [knee, ankle, 0.06, 0.04],
    [ankle, toe, 0.04, 0.036],
  ];
  const mirror = ([x, y, z]: Vec3): Vec3 => [-x, y, z];
  const robe: Capsule[] = legs === 'robed' ? [[[0, 0.9, 0], [0, 0.5, 0], 0.15, 0.22]] : [];
  const capsules: Capsule[] = [
    [[0, 1.42, 0], [0, 1.6, 0], 0.05, 0.05],
    [[0, 1.65, 0.01], [0, 1.69, 0.01], 0.09, 0.095],
    ...robe,
    ...left,
    ...left.map(([a, b, from, to]): Capsule => [mirror(a), mirror(b), from, to]),
  ];
  const walls: Shape[] = (hollow ? [0, WALL] : [0]).map((inset) =>
    meltCapsules(
      capsules.map(([a, b, from, to]) => [a, b, from - inset, to - inset]),
      hollow ? 0.05 : 0.02,
      cell,
    ),
  );
  const shape = hollow ? joinWalls(walls[0], walls[1]) : walls[0];
  return assemble('fused-body', joints, [{ name: 'Body', shape, colour: [0.8, 0.6, 0.48] }]);
}

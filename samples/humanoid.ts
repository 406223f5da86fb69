import { range } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import { add, addScaled, cross, direction, lerp, perpendicularTo, pointAt, scale } from '../core/vector.ts';
import { buildWeldedMesh } from '../geometry/welded-mesh.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type JointSketch, type Shape, triangulate, withRightSide } from './assemble.ts';
import { Cage, keepFaces, subdivide } from './cage.ts';

const ARM_HEIGHT = 1.42;
const WRIST = 0.69;
const KNUCKLES = 0.785;

/** Height, half width, half depth and how far forward, from the hips to the crown. */
const TRUNK: readonly (readonly [number, number, number, number])[] = [
  [0.9, 0.185, 0.115, -0.005],
  [0.97, 0.175, 0.118, -0.005],
  [1.04, 0.155, 0.105, 0],
  [1.11, 0.145, 0.1, 0.005],
  [1.2, 0.158, 0.112, 0.008],
  [1.28, 0.172, 0.125, 0.012],
  [1.345, 0.18, 0.128, 0.01],
  [1.4, 0.19, 0.118, 0.003],
  [1.445, 0.19, 0.1, -0.003],
  [1.485, 0.17, 0.075, -0.008],
  [1.51, 0.068, 0.06, -0.008],
  [1.55, 0.054, 0.056, -0.002],
  [1.575, 0.062, 0.082, 0.018],
  [1.62, 0.076, 0.097, 0.015],
  [1.66, 0.082, 0.1, 0.008],
  [1.7, 0.085, 0.102, 0.004],
  [1.755, 0.074, 0.09, 0],
  [1.79, 0.035, 0.045, 0],
];

/** Distance from the centre line, half height and half depth. */
const ARM: readonly Vec3[] = [
  [0.235, 0.064, 0.062],
  [0.29, 0.055, 0.052],
  [0.35, 0.052, 0.049],
  [0.41, 0.043, 0.042],
  [0.45, 0.04, 0.041],
  [0.49, 0.043, 0.046],
  [0.56, 0.037, 0.042],
  [0.63, 0.026, 0.033],
  [0.67, 0.021, 0.03],
  [0.7, 0.02, 0.032],
];

/** Height, radius and how far forward. */
const LEG: readonly Vec3[] = [
  [0.82, 0.092, 0],
  [0.74, 0.088, 0.004],
  [0.64, 0.076, 0.008],
  [0.55, 0.062, 0.012],
  [0.5, 0.059, 0.013],
  [0.45, 0.057, 0.004],
  [0.37, 0.064, -0.008],
  [0.25, 0.049, -0.01],
  [0.15, 0.037, -0.012],
  [0.1, 0.038, -0.012],
];

const FINGERS: readonly (readonly [string, number, number])[] = [
  ['index', 0.034, 0.084],
  ['middle', 0.0113, 0.092],
  ['ring', -0.0113, 0.086],
  ['pinky', -0.034, 0.068],
];
const THUMB: readonly Vec3[] = [
  [0.712, 1.415, 0.022],
  [0.738, 1.407, 0.058],
  [0.76, 1.402, 0.083],
  [0.779, 1.398, 0.103],
];

function fingerJoints(across: number, reach: number): Vec3[] {
  return [0, 0.45, 0.74, 1].map((fraction) => [
    KNUCKLES - 0.004 + fraction * reach,
    ARM_HEIGHT - 0.006 * fraction * fraction,
    across * (1 + 0.3 * fraction),
  ]);
}

const mirrored = ([x, y, z]: Vec3, side: number): Vec3 => [x * side, y, z];

function addDigit(cage: Cage, base: number[], joints: readonly Vec3[], first: number, radius: number): void {
  const along = direction(joints[0], joints[3]);
  const up = perpendicularTo(along, [0, 1, 0]);
  const stops = [first, 0.8, 1.2, 1.8, 2.2, 2.8, 3.05].filter((stop) => stop >= first);
  const rings = [...new Set(stops)].map((stop) => {
    const bone = Math.min(2, Math.floor(stop));
    const thickness = radius * (1 - 0.07 * stop);
    return cage.ring(
      lerp(joints[bone], joints[bone + 1], stop - bone),
      scale(up, thickness),
      scale(cross(along, up), thickness),
      4,
      0.5,
    );
  });
  cage.faces.push(cage.bridge(base, ...rings).at(-1) as number[]);
}

function addArm(cage: Cage, socket: number[], side: number): void {
  const rings = ARM.map(([x, high, deep]) => cage.ring([x * side, ARM_HEIGHT, -0.003], [0, high, 0], [0, 0, deep], 10));
  const palm = [
    [0.718, 0.04, 0.018],
    [0.752, 0.046, 0.016],
    [KNUCKLES, 0.047, 0.013],
  ].map(([x, wide, high]) => {
    const edge = (y: number): Vec3[] => range(5).map((i) => [x * side, ARM_HEIGHT + y, wide * (1 - i / 2)]);
    return cage.loop([...edge(high), ...edge(-high).reverse()]);
  });
  cage.bridge(socket, ...rings, ...palm);
  FINGERS.forEach(([, across, reach], i) => {
    const base = [i, i + 1, 8 - i, 9 - i].map((point) => palm[2][point]);
    addDigit(
      cage,
      base,
      fingerJoints(across, reach).map((joint) => mirrored(joint, side)),
      0.35,
      0.0145,
    );
  });
  const thumbBase = [palm[0][0], palm[1][0], palm[1][9], palm[0][9]];
  cage.open(thumbBase);
  addDigit(
    cage,
    thumbBase,
    THUMB.map((joint) => mirrored(joint, side)),
    1.05,
    0.018,
  );
}

function addLeg(cage: Cage, socket: number[], side: number): void {
  const x = 0.098 * side;
  const rings = LEG.map(([y, radius, z]) => cage.ring([x, y, z], [radius * 0.95, 0, 0], [0, 0, radius * 1.05], 8));
  const foot = [
    [0.045, -0.012, 0.042, 0.05, 0.066],
    [0.036, 0.06, 0.048, 0.042, 0.012],
    [0.024, 0.125, 0.052, 0.028, 0],
    [0.018, 0.19, 0.04, 0.018, 0],
  ];
  const sole = foot.map(([y, z, wide, high, deep]) => cage.ring([x, y, z], [wide, 0, 0], [0, high, deep], 8));
  cage.faces.push(cage.bridge(socket, ...rings, ...sole).at(-1) as number[]);
}

function bodyCage(): Cage {
  const cage = new Cage();
  const rings = TRUNK.map(([y, wide, deep, z]) => cage.ring([0, y, z], [wide, 0, 0], [0, 0, deep], 12));
  cage.faces.push(cage.bridge(...rings).at(-1) as number[]);
  const nose = rings[14][3];
  cage.points[nose] = add(cage.points[nose], [0, -0.012, 0.035]);
  const [crotch] = cage.loop([[0, 0.85, 0]]);
  for (const side of [1, -1]) {
    const at = (row: number, step: number): number => rings[row][(12 + (side > 0 ? step : 6 - step)) % 12];
    cage.open([6, 7, 8, 9].flatMap((row) => [-1, 0, 1].map((step) => at(row, step))));
    const socket = [
      [6, 0],
      [6, 1],
      [7, 1],
      [8, 1],
      [9, 1],
      [9, 0],
      [9, -1],
      [8, -1],
      [7, -1],
      [6, -1],
    ];
    addArm(
      cage,
      socket.map(([row, step]) => at(row, step)),
      side,
    );
    addLeg(cage, [...range(7).map((step) => at(0, step - 3)), crotch], side);
  }
  return cage;
}

/** The faces of the cage round the chest and upper arms, rounded like the body and lifted off it. */
function shirt(cage: Cage, detail: number): Shape {
  const covers = (face: number[]): boolean =>
    face.every(
      (point) => cage.points[point][1] > 0.95 && cage.points[point][1] < 1.52 && Math.abs(cage.points[point][0]) < 0.36,
    );
  const cloth = subdivide(keepFaces(cage, covers), detail);
  const { normals } = buildWeldedMesh(Float64Array.from(cloth.points.flat()), triangulate(cloth));
  return { ...cloth, points: cloth.points.map((point, v) => addScaled(point, pointAt(normals, v), 0.007)) };
}

/** A closed shell through rings given as height and radius along an axis. */
function turned(centre: Vec3, axis: Vec3, profile: readonly (readonly [number, number])[], detail: number): Shape {
  const cage = new Cage();
  const across = perpendicularTo(axis);
  const rings = profile.map(([height, radius]) =>
    cage.ring(addScaled(centre, axis, height), scale(across, radius), scale(cross(axis, across), radius), 8),
  );
  cage.faces.push(rings[0], cage.bridge(...rings).at(-1) as number[]);
  return subdivide(cage, detail);
}

function eyes(): Shape {
  const [left, right] = [1, -1].map((side) =>
    turned(
      [0.033 * side, 1.685, 0.086],
      [0, 0, 1],
      [
        [-0.012, 0.008],
        [0, 0.016],
        [0.014, 0.008],
      ],
      1,
    ),
  );
  return {
    points: [...left.points, ...right.points],
    faces: [...left.faces, ...right.faces.map((face) => face.map((point) => point + left.points.length))],
  };
}

function skeleton(): JointSketch[] {
  const digit = (name: string, joints: readonly Vec3[]): JointSketch[] =>
    range(3).map((i) => [`${name}.0${i + 1}.L`, i === 0 ? 'hand.L' : `${name}.0${i}.L`, joints[i]]);
  return withRightSide([
    ['root', undefined, [0, 0, 0]],
    ['hips', 'root', [0, 0.95, 0]],
    ['spine', 'hips', [0, 1.08, 0]],
    ['chest', 'spine', [0, 1.26, 0]],
    ['neck', 'chest', [0, 1.5, -0.008]],
    ['head', 'neck', [0, 1.59, 0]],
    ['shoulder.L', 'chest', [0.03, 1.44, 0]],
    ['upper_arm.L', 'shoulder.L', [0.19, ARM_HEIGHT, -0.003]],
    ['forearm.L', 'upper_arm.L', [0.45, ARM_HEIGHT, -0.01]],
    ['hand.L', 'forearm.L', [WRIST, ARM_HEIGHT, -0.003]],
    ...digit('thumb', THUMB),
    ...FINGERS.flatMap(([name, across, reach]) => digit(name, fingerJoints(across, reach))),
    ['thigh.L', 'hips', [0.095, 0.91, 0]],
    ['shin.L', 'thigh.L', [0.098, 0.5, 0.014]],
    ['foot.L', 'shin.L', [0.098, 0.085, -0.012]],
    ['toe.L', 'foot.L', [0.098, 0.024, 0.11]],
  ]);
}

/**
 * A figure in a T-pose with five fingers, UV seams, a shirt and a shoulder plate. Each step of `detail` has four times
 * the vertices.
 * @example const dense = humanoidSample(2);
 */
export function humanoidSample(detail: number = 1): Character {
  const cage = bodyCage();
  const plate = turned(
    [0.225, 1.44, -0.003],
    direction([0, 0, 0], [0.3, 1, 0]),
    [
      [0.06, 0.03],
      [0.045, 0.07],
      [0.018, 0.092],
      [0.022, 0.1],
      [0.056, 0.078],
      [0.074, 0.03],
    ],
    detail,
  );
  return assemble('humanoid', skeleton(), [
    { name: 'Body', shape: subdivide(cage, detail), colour: [0.8, 0.6, 0.48] },
    { name: 'Shirt', shape: shirt(cage, detail), colour: [0.2, 0.38, 0.7] },
    { name: 'Plate', shape: plate, colour: [0.75, 0.55, 0.2] },
    { name: 'Eyes', shape: eyes(), colour: [0.1, 0.1, 0.1] },
  ]);
}

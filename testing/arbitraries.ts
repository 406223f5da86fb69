// Every value is mapped from small integers without a chain, so that each part of a failing case shrinks on its own.

import fc, { type Arbitrary } from 'fast-check';
import { range, sum } from '../core/numbers.ts';
import { parseOption } from '../core/options.ts';
import { multiplyRotations, type Rotation, rotationAbout } from '../core/transform.ts';
import { AXES, add, ORIGIN, scale, type Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { MISSING_JOINT } from '../rig/weights.ts';
import { buildCharacter, INFLUENCE_COUNT, type Influence, type JointData } from './arrays.ts';

const MAX_JOINTS = 8;

/** Joint indices wrap round the skeleton, and a joint that comes up twice counts once. */
function normalized(drawn: readonly Influence[], jointCount: number): Influence[] {
  const amounts = new Map(drawn.map(([joint, amount]) => [joint % jointCount, amount ** 3]));
  const total = sum(amounts.values());
  return [...amounts].map(([joint, amount]) => [joint, amount / total]);
}

function drawnInfluences(jointCount: number, maxInfluences: number): Arbitrary<Influence[]> {
  const maxLength = parseOption('maxInfluences', { ...INFLUENCE_COUNT, initial: 4 }, maxInfluences);
  return fc.array(fc.tuple(fc.nat(jointCount - 1), fc.integer({ min: 1, max: 20 })), { minLength: 1, maxLength });
}

/**
 * The valid influences of one vertex, in no order: different joints, with positive weights that sum to one.
 * @example fc.property(influences(20, 8), (row) => limitToFour(row).length <= 4);
 */
export function influences(jointCount: number = MAX_JOINTS, maxInfluences: number = 4): Arbitrary<Influence[]> {
  return drawnInfluences(jointCount, maxInfluences).map((drawn) => normalized(drawn, jointCount));
}

const scaled =
  (factor: number) =>
  (row: Influence[]): Influence[] =>
    row.map(([joint, weight]) => [joint, factor * weight]);
const DAMAGES: readonly ((row: Influence[]) => Influence[])[] = [
  () => [],
  ...[0, 0.4, 3, -1, Number.NaN, Infinity].map(scaled),
  (row) => row.with(0, [MISSING_JOINT, row[0][1]]),
  (row) => scaled(0.5)([...row, ...row]),
];

/**
 * The invalid influences of one vertex: none, a wrong sum, negative or not finite, a joint out of range, or a joint twice.
 * @example fc.property(invalidInfluences(), (row) => !isValid(row));
 */
export function invalidInfluences(jointCount: number = MAX_JOINTS): Arbitrary<Influence[]> {
  return fc.tuple(influences(jointCount), fc.nat(DAMAGES.length - 1)).map(([row, damage]) => DAMAGES[damage](row));
}

const steps = fc.tuple(
  fc.nat(MAX_JOINTS),
  fc.integer({ min: -3, max: 3 }),
  fc.integer({ min: 1, max: 3 }),
  fc.integer({ min: -3, max: 3 }),
);

/** Each joint hangs from an earlier one, a step of whole decimetres away. */
function grow(drawn: readonly (readonly number[])[]): JointData[] {
  const joints: JointData[] = [];
  for (const [index, [back, x, y, z]] of drawn.entries()) {
    const parent = index === 0 ? -1 : index - 1 - (back % index);
    joints.push({
      name: `joint${index}`,
      parent,
      position: add(joints[parent]?.position ?? ORIGIN, scale([x, y, z], 0.1)),
    });
  }
  return joints;
}

/**
 * Trees of two to eight joints, which shrink to a short, straight chain.
 * @example fc.property(skeletons(), (joints) => joints[0].parent === -1);
 */
export function skeletons(): Arbitrary<JointData[]> {
  return fc.array(steps, { minLength: 2, maxLength: MAX_JOINTS }).map(grow);
}

const CORNERS: readonly Vec3[] = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];
const FACES = [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2];

/** What `characters` makes. */
export interface CharacterConstraints {
  /** The most influences on a vertex. The default is 4. */
  readonly maxInfluences?: number | undefined;
  /** False gives at least one vertex invalid influences. The default is true. */
  readonly valid?: boolean | undefined;
}

/**
 * Bound characters with a tetrahedron round each joint. Each triangle has its own vertices, so every edge is a seam.
 * @example fc.property(characters({ maxInfluences: 8 }), (character) => assertInfluenceLimit(myExport(character), 4));
 */
export function characters({ maxInfluences = 4, valid = true }: CharacterConstraints = {}): Arbitrary<Character> {
  const rows = fc.array(drawnInfluences(MAX_JOINTS, maxInfluences), { minLength: 4, maxLength: 4 });
  const parts = fc.array(fc.tuple(steps, rows), { minLength: 2, maxLength: MAX_JOINTS });
  const damages = fc.array(fc.nat(DAMAGES.length - 1), { minLength: valid ? 0 : 1, maxLength: valid ? 0 : 8 });
  return fc.tuple(parts, damages).map(([drawn, damaged]) => {
    const joints = grow(drawn.map(([step]) => step));
    // No two are the same size, so corners stay apart where joints coincide.
    const points = joints.flatMap(({ position }, joint) =>
      CORNERS.map((corner) => add(position, scale(corner, 0.03 + 0.002 * joint))),
    );
    const weights = drawn
      .flatMap(([, corners]) => corners)
      .map((row, point) => {
        const whole = normalized(row, joints.length);
        return DAMAGES[damaged[point]]?.(whole) ?? whole;
      });
    const copies = joints.flatMap((_, joint) => FACES.map((corner) => 4 * joint + corner));
    return buildCharacter({
      joints,
      positions: copies.flatMap((point) => points[point]),
      triangles: range(copies.length),
      influences: copies.map((point) => weights[point]),
    });
  });
}

/**
 * Poses for `skin`, which shrink to the rest pose. Each joint turns about the three axes by whole degrees.
 * @example fc.property(characters(), poses(), (character, pose) => skin(character, pose)[0].every(Number.isFinite));
 */
export function poses(jointCount: number = MAX_JOINTS, maxDegrees: number = 90): Arbitrary<Rotation[]> {
  const degrees = fc.integer({ min: -maxDegrees, max: maxDegrees });
  const rotation = fc
    .tuple(degrees, degrees, degrees)
    .map((angles) => multiplyRotations(...angles.map((angle, axis) => rotationAbout(AXES[axis], angle))));
  return fc.array(rotation, { minLength: jointCount, maxLength: jointCount });
}

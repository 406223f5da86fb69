// Each invariant throws an `Error` that names the first vertex that breaks it, so it works in any test runner.

import { Analysis } from '../anatomy/analysis.ts';
import { sum } from '../core/numbers.ts';
import { parseOption } from '../core/options.ts';
import { IDENTITY, multiply, rotationAbout, rotationMatrix, transformPoint, translation } from '../core/transform.ts';
import { addScaled, distance, ORIGIN, pointAt, type Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { INFLUENCE_COUNT, type Influence, influencesOf } from './arrays.ts';

interface Vertex {
  readonly mesh: string;
  readonly index: number;
  readonly position: Vec3;
  readonly influences: Influence[];
}

/** Float32 weights are this exact, with room for a few operations. */
const TOLERANCE = 1e-5;

function verticesOf(character: Character): Vertex[] {
  const vertices = requireCharacter(character).meshes.flatMap(({ name, positions, weights }) =>
    (weights ? influencesOf(weights) : []).map((influences, index) => ({
      mesh: name,
      index,
      position: pointAt(positions, index),
      influences,
    })),
  );
  if (vertices.length === 0) throw new Error(`${character.name} has no bound mesh, so there is nothing to assert.`);
  return vertices;
}

function assertEach(vertices: readonly Vertex[], holds: (vertex: Vertex) => boolean, complaint: string): void {
  const broken = vertices.find((vertex) => !holds(vertex));
  if (!broken) return;
  const weights = broken.influences.map(([joint, weight]) => `${joint}: ${Number(weight.toPrecision(4))}`).join(', ');
  throw new Error(`Vertex ${broken.index} of ${broken.mesh} ${complaint}. Its weights by joint are {${weights}}.`);
}

const placeOf = (mesh: string, position: Vec3): string => `${mesh} ${position.map((value) => Math.round(value * 1e5))}`;

function areClose(a: readonly Influence[], b: readonly Influence[], tolerance: number): boolean {
  const weightOn = (row: readonly Influence[], joint: number): number =>
    sum(row.map(([other, weight]) => (other === joint ? weight : 0)));
  return [...a, ...b].every(([joint]) => Math.abs(weightOn(a, joint) - weightOn(b, joint)) <= tolerance);
}

/**
 * Every vertex has weights that are not negative and sum to one, on joints that exist and are named once.
 * @example assertValidWeights(character);
 */
export function assertValidWeights(character: Character, tolerance: number = TOLERANCE): void {
  const vertices = verticesOf(character);
  assertEach(
    vertices,
    ({ influences }) =>
      influences.every(([, weight]) => weight >= 0) &&
      Math.abs(sum(influences.map(([, weight]) => weight)) - 1) <= tolerance,
    'has weights that are negative or do not sum to one',
  );
  assertEach(
    vertices,
    ({ influences }) =>
      influences.every(
        ([joint], i) => joint < character.joints.length && influences.findIndex(([other]) => other === joint) === i,
      ),
    'names a joint twice, or one that does not exist',
  );
}

/**
 * No vertex has more than `limit` weights that are not zero.
 * @example assertInfluenceLimit(character, 4);
 */
export function assertInfluenceLimit(character: Character, limit: number): void {
  parseOption('limit', INFLUENCE_COUNT, limit ?? null);
  assertEach(
    verticesOf(character),
    ({ influences }) => influences.filter(([, weight]) => weight !== 0).length <= limit,
    `has more than ${limit} influences`,
  );
}

/**
 * The vertices of a mesh that lie at one place have the same weights.
 * @example assertSeamsClosed(character);
 */
export function assertSeamsClosed(character: Character, tolerance: number = TOLERANCE): void {
  const vertices = verticesOf(character);
  const byPlace = new Map(vertices.map((vertex) => [placeOf(vertex.mesh, vertex.position), vertex.influences]));
  assertEach(
    vertices,
    ({ mesh, position, influences }) => areClose(influences, byPlace.get(placeOf(mesh, position)) ?? [], tolerance),
    'differs from another vertex at the same place',
  );
}

/**
 * Vertices that mirror each other across x = 0 have mirrored weights. It also throws if no vertex has a mirror image.
 * @example assertSymmetric(character, 0.01);
 */
export function assertSymmetric(character: Character, tolerance: number = 1e-3): void {
  const vertices = verticesOf(character);
  const { bones } = new Analysis(character).rig;
  const byImage = new Map(
    vertices.map(({ mesh, position: [x, y, z], influences }) => [
      placeOf(mesh, [-x, y, z]),
      influences.map(([joint, weight]): Influence => [bones[joint]?.twin ?? joint, weight]),
    ]),
  );
  const paired = vertices.filter(({ mesh, position }) => byImage.has(placeOf(mesh, position)));
  if (paired.length === 0) throw new Error(`No vertex of ${character.name} has a mirror image across x = 0.`);
  assertEach(
    paired,
    ({ mesh, position, influences }) => areClose(influences, byImage.get(placeOf(mesh, position)) ?? [], tolerance),
    'differs from its mirror image',
  );
}

/**
 * When the whole skeleton moves as one body, so does the skin, to within `tolerance` metres, in an engine that does not
 * normalise weights.
 * @example assertRigidMotion(character);
 */
export function assertRigidMotion(character: Character, tolerance: number = 1e-4): void {
  const motion = multiply(translation([1, 2, 3]), rotationMatrix(rotationAbout([0.6, 0, 0.8], 70)));
  const follows = ({ position, influences }: Vertex): boolean => {
    const skinned = influences.reduce(
      (total, [joint, weight]) =>
        addScaled(total, transformPoint(joint < character.joints.length ? motion : IDENTITY, position), weight),
      ORIGIN,
    );
    return distance(skinned, transformPoint(motion, position)) <= tolerance;
  };
  assertEach(verticesOf(character), follows, 'does not follow a rigid motion of the skeleton');
}

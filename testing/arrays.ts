// Characters and weights from plain arrays, and back.

import { inputError } from '../core/errors.ts';
import { range } from '../core/numbers.ts';
import {
  decompose,
  IDENTITY,
  type Matrix,
  multiply,
  type Rotation,
  rotationAround,
  translationOf,
} from '../core/transform.ts';
import type { Vec3 } from '../core/vector.ts';
import type { SceneNode } from '../rig/character.ts';
import { type Character, parentsFirst } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { skinOnce } from '../rig/skinning.ts';
import type { Weights } from '../rig/weights.ts';
import { assemble } from '../samples/assemble.ts';

/** The index of a joint, and its weight on one vertex. */
export type Influence = readonly [joint: number, weight: number];

/** What an argument that counts the influences of a vertex may be. */
export const INFLUENCE_COUNT = { about: 'influences on a vertex', min: 1, max: 4096, whole: true } as const;

/** A joint at rest. `parent` is an index, or -1 for a root, and `position` is in metres in world space. */
export interface JointData {
  readonly name: string;
  readonly parent: number;
  readonly position: Vec3;
}

/** A skeleton and one mesh. There are three numbers for each position, and three indices for each triangle. */
export interface CharacterData {
  readonly joints: readonly JointData[];
  readonly positions: ArrayLike<number>;
  readonly triangles: ArrayLike<number>;
  /** One list for each vertex. Without it, the mesh is not bound. */
  readonly influences?: readonly (readonly Influence[])[] | undefined;
}

/**
 * Weights exactly as they are given, valid or not.
 * @example const weights = weightsFrom([[[0, 1]], [[0, 0.5], [1, 0.5]]]);
 */
export function weightsFrom(influences: readonly (readonly Influence[])[]): Weights {
  const offsets = new Uint32Array(influences.length + 1);
  influences.forEach((row, vertex) => {
    offsets[vertex + 1] = offsets[vertex] + row.length;
  });
  const all = influences.flat();
  return {
    offsets,
    joints: Uint16Array.from(all, ([joint]) => joint),
    values: Float32Array.from(all, ([, weight]) => weight),
  };
}

/**
 * The influences of each vertex.
 * @example const [first] = influencesOf(hero.meshes[0].weights);
 */
export function influencesOf({ offsets, joints, values }: Weights): Influence[][] {
  return range(offsets.length - 1).map((vertex) =>
    range(offsets[vertex + 1] - offsets[vertex]).map((i) => [joints[offsets[vertex] + i], values[offsets[vertex] + i]]),
  );
}

/**
 * A character with one mesh, called Mesh. It throws an `InputError` if the arrays do not fit each other.
 * @example const character = buildCharacter({ joints, positions, triangles, influences });
 */
export function buildCharacter({ joints, positions, triangles, influences }: CharacterData): Character {
  const bare = assemble(
    'character',
    joints.map(({ name, parent, position }) => [name, joints[parent]?.name, position]),
    [],
  );
  const mesh = {
    name: 'Mesh',
    node: bare.nodes.length,
    positions: Float64Array.from(positions),
    triangles: Uint32Array.from(triangles),
    materials: [],
    triangleMaterials: new Uint16Array(Math.floor(triangles.length / 3)),
    weights: influences && weightsFrom(influences),
  };
  const node: SceneNode = { name: mesh.name, parent: -1, ...decompose(IDENTITY) };
  return requireCharacter({ ...bare, nodes: [...bare.nodes, node], meshes: [mesh] });
}

/**
 * The character with each vertex's influences replaced by what `change` makes of them.
 * @example const strongest = mapInfluences(hero, (influences) => influences.slice(0, 4));
 */
export function mapInfluences(
  character: Character,
  change: (influences: Influence[]) => readonly Influence[],
): Character {
  const meshes = character.meshes.map((mesh) =>
    mesh.weights ? { ...mesh, weights: weightsFrom(influencesOf(mesh.weights).map((row) => change(row))) } : mesh,
  );
  return { ...character, meshes };
}

/**
 * The posed positions of each mesh, by linear blend skinning. `pose` has a unit quaternion [x, y, z, w] for each joint, which
 * turns it about its own position, in the world's axes at rest. A joint without one keeps still, and so does an unbound mesh.
 * @example const [positions] = skin(hero, [[0, 0, 0, 1], [0, 0, 0.6, 0.8]]);
 */
export function skin(character: Character, pose: readonly Rotation[]): Float32Array[] {
  const { joints, meshes } = requireCharacter(character);
  if (pose.some((rotation) => rotation.length !== 4))
    throw inputError('invalid-option', 'Each rotation of a pose must be a quaternion of four numbers.');
  const matrices: Matrix[] = joints.map(() => IDENTITY);
  for (const joint of parentsFirst(joints.map(({ parent }) => parent))) {
    const { parent, bind } = joints[joint];
    matrices[joint] = multiply(
      matrices[parent] ?? IDENTITY,
      pose[joint] ? rotationAround(pose[joint], translationOf(bind)) : IDENTITY,
    );
  }
  return meshes.map(({ positions, weights }) =>
    weights ? skinOnce(Float32Array.from(positions), weights, matrices, 'linear') : Float32Array.from(positions),
  );
}

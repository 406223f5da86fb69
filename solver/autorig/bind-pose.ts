// Changes the pose that a character is bound in: stood upright, or into a T-pose.

import type { BodyFrame } from '../../anatomy/rig.ts';
import {
  conjugate,
  decompose,
  IDENTITY,
  invert,
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotationBetween,
  rotationMatrix,
  transformPoint,
  transformPoints,
  translation,
  translationOf,
} from '../../core/transform.ts';
import { degreesBetween, direction, dot, ORIGIN, scale } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { normalizeAll } from '../../geometry/normals.ts';
import { mapAttributes, morphTarget, type VertexAttribute } from '../../rig/attributes.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { skinOnce } from '../../rig/skinning.ts';
import { turnFromTPose } from './axes.ts';
import { bodyToWorld } from './body.ts';
import { type BoneSketch, FORWARD, LEFT, UP } from './sketch.ts';

/** The frame of a character that has been stood upright. */
export const STANDING: BodyFrame = { up: UP, left: LEFT, forward: FORWARD, centre: ORIGIN };
/** A trunk that leans less than this many degrees is standing straight. */
const STRAIGHT_TRUNK = 10;

/** Turns packed vectors, of which there is one for each vertex, or for each of `corners`. */
type TurnVectors = (vectors: ArrayLike<number>, corners?: Uint32Array) => Float64Array;

/** A mesh at new positions, whose normals, tangents and morph targets turn along. */
function moveMesh(mesh: Mesh, positions: Float64Array, turn: TurnVectors): Mesh {
  const turnAttribute = (isUnit: boolean) => (attribute: VertexAttribute, semantic: string) => {
    if (semantic !== 'NORMAL' && semantic !== 'TANGENT') return attribute;
    const { size, domain } = attribute;
    const read = (): Float32Array => {
      const values = attribute.read();
      const turned = Float32Array.from(
        turn(
          values.filter((_, i) => i % size < 3),
          domain === 'corner' ? mesh.triangles : undefined,
        ),
      );
      if (isUnit) normalizeAll(turned);
      return values.map((value, i) => (i % size < 3 ? turned[3 * Math.floor(i / size) + (i % size)] : value));
    };
    return { ...attribute, read };
  };
  const morphs = mesh.morphs?.map((target) =>
    morphTarget(() => turn(target()), {
      ...target,
      attributes: mapAttributes(target.attributes, turnAttribute(false)),
    }),
  );
  return {
    ...mesh,
    positions,
    attributes: mapAttributes(attributesOf(mesh), turnAttribute(true)),
    ...(morphs && { morphs }),
  };
}

/** The joints after a world matrix for each, with nodes that stand in that pose. The skeleton's own node stays. */
function moveJoints({ joints, nodes }: Character, matrices: readonly Matrix[]): Pick<Character, 'joints' | 'nodes'> {
  const moved = joints.map((joint, index) => ({ ...joint, bind: multiply(matrices[index], joint.bind) }));
  const placed = [...nodes];
  for (const { node, parent, bind } of moved)
    placed[node] = { ...nodes[node], ...decompose(multiply(invert(moved[parent]?.bind ?? IDENTITY), bind)) };
  return { joints: moved, nodes: placed };
}

const withoutShift = (matrix: Matrix): Matrix => [...matrix.slice(0, 12), 0, 0, 0, 1];

function moveWhole(character: Character, matrix: Matrix): Character {
  const meshes = character.meshes.map((mesh) =>
    moveMesh(mesh, transformPoints(matrix, mesh.positions), (vectors) =>
      transformPoints(withoutShift(matrix), vectors),
    ),
  );
  return {
    ...character,
    meshes,
    ...moveJoints(
      character,
      character.joints.map(() => matrix),
    ),
  };
}

/**
 * Turns a character with a new skeleton to Y up and facing +Z. Its lowest point, at `floor` in body space, goes to the
 * ground, and its root over the origin. One that stands so already is returned as it is.
 * @example const standing = standUpright(built, frame, floor);
 */
export function standUpright(character: Character, frame: BodyFrame, floor: number): Character {
  const toBody = invert(bodyToWorld(frame));
  const [x, , z] = transformPoint(toBody, translationOf(character.joints[0].bind));
  const matrix = multiply(translation([-x, -floor, -z]), toBody);
  const { low, high, size } = boundsOf(...character.meshes.map(({ positions }) => positions));
  const isOverOrigin = [0, 2].every((axis) => low[axis] < 0 && high[axis] > 0);
  const stands = frame.up[1] > 0.9999 && frame.forward[2] > 0.9999 && Math.abs(matrix[13]) < 0.01 * size;
  return stands && isOverOrigin ? character : moveWhole(character, matrix);
}

/** The rotation in body space that takes a bone to a T-pose. Nothing, for one that goes with its parent. */
function turnToTPose(bone: BoneSketch, bones: readonly BoneSketch[]): Rotation | undefined {
  const named = (part: string, side = bone.side): BoneSketch =>
    bones.find((other) => other.part === part && (other.side ?? side) === side) as BoneSketch;
  if (bone.part === 'pelvis') {
    const trunk = direction(bone.head, named('neck').head);
    return degreesBetween(trunk, UP) > STRAIGHT_TRUNK ? rotationBetween(trunk, UP) : NO_ROTATION;
  }
  if (bone.part === 'head') return NO_ROTATION;
  if (bone.part === 'foot') return conjugate(turnFromTPose(named('toe')));
  const isLimb = ['upperArm', 'forearm', 'hand', 'thigh', 'shin'].includes(bone.part);
  return isLimb ? conjugate(turnFromTPose(bone)) : undefined;
}

/**
 * Makes a T-pose the bind pose of a bound humanoid, whose first joints are `bones`. Its feet stay on the floor. The skin
 * moves by dual quaternions, which keep the volume of the shoulders.
 * @example const posed = bindInTPose(bound, bones, frame);
 */
export function bindInTPose(character: Character, bones: readonly BoneSketch[], frame: BodyFrame): Character {
  const toWorld = withoutShift(bodyToWorld(frame));
  const { rotation: bodyTurn } = decompose(toWorld);
  const matrices: Matrix[] = [];
  for (const [index, { parent, bind }] of character.joints.entries()) {
    const [above, head] = [matrices[parent] ?? IDENTITY, translationOf(bind)];
    const turn = bones[index] && turnToTPose(bones[index], bones);
    const own = turn && rotationMatrix(multiplyRotations(bodyTurn, turn, conjugate(bodyTurn)));
    matrices.push(own ? multiply(translation(transformPoint(above, head)), own, invert(translation(head))) : above);
  }
  const ankles = (moved: readonly Matrix[]): number[] =>
    bones.flatMap(({ part }, i) =>
      part === 'foot'
        ? dot(transformPoint(moved[i] ?? IDENTITY, translationOf(character.joints[i].bind)), frame.up)
        : [],
    );
  const lift = translation(scale(frame.up, Math.min(...ankles([])) - Math.min(...ankles(matrices))));
  // An Unreal root stays on the floor.
  const lifted = matrices.map((matrix, i) => (bones[i]?.part === 'root' ? matrix : multiply(lift, matrix)));
  const meshes = character.meshes.map((mesh) => {
    const { weights } = mesh;
    if (!weights) return mesh;
    const skin = (points: ArrayLike<number>, by: readonly Matrix[]): Float32Array =>
      skinOnce(Float32Array.from(points), weights, by, 'dual-quaternion');
    let axes: Float32Array[] | undefined;
    const turn: TurnVectors = (vectors, corners) => {
      axes ??= [0, 1, 2].map((axis) =>
        skin(
          mesh.positions.map((_, i) => Number(i % 3 === axis)),
          lifted.map(withoutShift),
        ),
      );
      const [x, y, z] = axes;
      return Float64Array.from(vectors, (_, i) => {
        const start = i - (i % 3);
        const at = corners ? 3 * corners[start / 3] + (i % 3) : i;
        return vectors[start] * x[at] + vectors[start + 1] * y[at] + vectors[start + 2] * z[at];
      });
    };
    return moveMesh(mesh, Float64Array.from(skin(mesh.positions, lifted)), turn);
  });
  return { ...character, meshes, ...moveJoints(character, lifted) };
}

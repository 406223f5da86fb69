import { inputError } from '../core/errors.ts';
import {
  IDENTITY,
  isSingular,
  type Matrix,
  multiply,
  nearlyEqual,
  transformPoint,
  transformPoints,
} from '../core/transform.ts';
import { pointAt } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import {
  type Character,
  type Clip,
  type Joint,
  lineage,
  type Mesh,
  type SceneNode,
  uniqueNames,
  worldMatrices,
} from '../rig/character.ts';
import { withHelperConstraints } from '../rig/helper-names.ts';
import { withLook } from '../rig/look.ts';
import type { Material } from '../rig/materials.ts';
import { Influences, MISSING_JOINT, type Weights } from '../rig/weights.ts';
import { type BindPose, findBindPose, type Skin } from './bind-pose.ts';
import { requireWithin } from './limits.ts';
import { StoredBinds } from './stored-binds.ts';
import { linearPart, transformAttributes, transformMorph } from './transform-attributes.ts';

/** A mesh as its file has it: in its own space, with joints numbered as in its skin. */
export interface SceneMesh extends Omit<Mesh, 'parentJoint'> {
  readonly skin?: number | undefined;
}

/** A skin as its file has it. */
export interface SceneSkin extends Pick<Skin, 'joints' | 'inverseBinds' | 'space'> {
  /** The last row of some stored matrix was not 0, 0, 0, 1, and has been set to that. */
  readonly madeAffine?: boolean;
}

/** What every format is read into, before it becomes a character. */
export interface Scene {
  readonly nodes: readonly SceneNode[];
  readonly skins: readonly SceneSkin[];
  readonly meshes: readonly SceneMesh[];
  readonly clips: readonly Clip[];
  readonly materials?: readonly Material[];
  /** Gives each mesh a `look`, which reads its normals and UVs at once. */
  readonly withLooks?: boolean;
  /** Nodes that are joints though no skin lists them. */
  readonly bareJoints?: readonly number[];
  readonly humanoidNames?: ReadonlyMap<number, string>;
}

function weightedSlots({ weights }: SceneMesh): Set<number> {
  const slots = new Set<number>();
  if (weights) for (let i = 0; i < weights.joints.length; i++) if (weights.values[i] > 0) slots.add(weights.joints[i]);
  slots.delete(MISSING_JOINT);
  return slots;
}

/**
 * A skinned mesh goes where a viewer would show it with the joints in their bind pose. A matrix of zero would leave
 * nothing of it to look at, and is passed over.
 */
function placeSkinned(
  mesh: SceneMesh,
  skin: Skin,
  space: Matrix,
  binds: readonly Matrix[],
): { placement: Matrix; positions: Float64Array } {
  const slots = [...weightedSlots(mesh)];
  const skinMatrices = skin.inverseBinds.map((matrix, slot) =>
    isSingular(matrix) ? space : multiply(binds[skin.joints[slot]], matrix),
  );
  const inSpace = transformPoints(space, mesh.positions);
  const { size } = boundsOf(inSpace);
  if (slots.every((slot) => nearlyEqual(skinMatrices[slot], space, size)))
    return { placement: space, positions: inSpace };
  const first = skinMatrices[slots[0]];
  if (slots.every((slot) => nearlyEqual(skinMatrices[slot], first, size)))
    return { placement: first, positions: transformPoints(first, mesh.positions) };
  const row = new Influences();
  for (let v = 0; v < inSpace.length / 3; v++) {
    row
      .clear()
      .addVertex(mesh.weights as Weights, v)
      .normalize();
    if (row.count > 0) inSpace.fill(0, 3 * v, 3 * v + 3);
    for (let i = 0; i < row.count; i++) {
      const moved = transformPoint(skinMatrices[row.joints[i]], pointAt(mesh.positions, v));
      for (let axis = 0; axis < 3; axis++) inSpace[3 * v + axis] += row.values[i] * moved[axis];
    }
  }
  return { placement: space, positions: inSpace };
}

/** `jointOf` has the joint of each node that is one. */
function jointAtOrAbove(
  parents: readonly number[],
  jointOf: ReadonlyMap<number, number>,
  node: number,
): number | undefined {
  return jointOf.get(lineage(parents, node).find((above) => jointOf.has(above)) ?? -1);
}

/** A coordinate beyond this many metres is a damaged float. */
const FARTHEST = 1e15;

function requireFinite(mesh: string, positions: Float64Array): void {
  for (let i = 0; i < positions.length; i++)
    if (!(Math.abs(positions[i]) < FARTHEST))
      throw inputError(
        'invalid-file',
        `The mesh "${mesh}" has a position that is not a number, at vertex ${Math.floor(i / 3)}. Mend it and export again.`,
      );
}

function listJoints(scene: Scene, skins: readonly Skin[], pose: BindPose): Joint[] {
  const nodes = [...new Set([...skins.flatMap((skin) => skin.joints), ...(scene.bareJoints ?? [])])];
  requireWithin('joints', nodes.length);
  const jointOf = new Map(nodes.map((node, joint) => [node, joint]));
  const parents = scene.nodes.map((node) => node.parent);
  const names = uniqueNames(
    nodes.map((node) => scene.nodes[node].name),
    'joint',
  );
  return nodes.map((node, joint) => {
    if (!pose.binds[node].every(Number.isFinite))
      throw inputError(
        'invalid-file',
        `The joint "${names[joint]}" has a transform that is not a number. Mend it and export again.`,
      );
    return {
      name: names[joint],
      parent: jointAtOrAbove(parents, jointOf, parents[node]) ?? -1,
      bind: pose.binds[node],
      node,
      placeholder: pose.placeholders.has(node),
      humanoidName: scene.humanoidNames?.get(node),
    };
  });
}

/**
 * Brings a scene into bind-pose world space. `placements` take each mesh from its own space into the world.
 * @example const { character } = toCharacter('hero', { nodes, skins, meshes, clips: [] });
 */
export function toCharacter(name: string, scene: Scene): { character: Character; placements: Matrix[] } {
  const parents = scene.nodes.map((node) => node.parent);
  const allSkins = scene.skins.map((skin, index): Skin => {
    const users = scene.meshes.filter((mesh) => mesh.skin === index);
    const holders = users.map((mesh) => [...weightedSlots(mesh)].map((slot) => skin.joints[slot]));
    const blended = new Set(holders.filter((nodes) => nodes.length > 1).flat());
    return { ...skin, users: users.map((mesh) => mesh.node), weighted: new Set(holders.flat()), blended };
  });
  const anyUsed = allSkins.some((skin) => skin.users.length > 0);
  const skins = allSkins.filter((skin) => skin.joints.length > 0 && (!anyUsed || skin.users.length > 0));
  const world = worldMatrices(scene.nodes);
  const pose = findBindPose(skins, world, parents);
  const stored = new StoredBinds(pose, world);
  const joints = listJoints(scene, skins, pose);
  const jointOf = new Map(joints.map((joint, index) => [joint.node, index]));
  const names = uniqueNames(
    scene.meshes.map((mesh) => mesh.name),
    'mesh',
  );
  const { materials = [] } = scene;
  const placements: Matrix[] = [];
  const meshes = scene.meshes.map((sceneMesh, index): Mesh => {
    const { skin: skinIndex, weights, morphs, attributes, ...rest } = sceneMesh;
    const skin =
      weights && skinIndex !== undefined && skins.includes(allSkins[skinIndex]) ? allSkins[skinIndex] : undefined;
    const { placement, positions } = skin
      ? placeSkinned(sceneMesh, skin, pose.spaces[skins.indexOf(skin)], pose.binds)
      : {
          placement: pose.binds[rest.node] ?? IDENTITY,
          positions: transformPoints(pose.binds[rest.node], rest.positions),
        };
    requireFinite(names[index], positions);
    placements.push(placement);
    if (skin) stored.add(skin, weightedSlots(sceneMesh), rest.node, placement, positions);
    const slotJoints = skin?.joints.map((node) => jointOf.get(node)) ?? [];
    const mesh: Mesh = {
      ...rest,
      name: names[index],
      positions,
      attributes: transformAttributes(placement, attributes),
      weights: skin &&
        weights && { ...weights, joints: weights.joints.map((slot) => slotJoints[slot] ?? MISSING_JOINT) },
      parentJoint: skin ? undefined : jointAtOrAbove(parents, jointOf, rest.node),
      morphs: morphs?.map((target) => transformMorph(placement, target)),
    };
    if (!scene.withLooks) return mesh;
    const normals = attributes?.NORMAL && transformPoints(linearPart(placement), attributes.NORMAL.read());
    return withLook(mesh, materials, normals && Float32Array.from(normals));
  });
  return {
    character: {
      name,
      meshes,
      joints: joints.map((joint) => stored.on(joint)),
      nodes: withHelperConstraints(scene.nodes),
      clips: scene.clips,
      materials,
      notes: [],
    },
    placements,
  };
}

// Writes the skin weights of a file's meshes, and gives each mesh a skin that fits them.

import type { GLTF } from '@gltf-transform/core';
import type { Matrix } from '../../core/transform.ts';
import { decompose, IDENTITY, invert, multiply, nearlyEqual } from '../../core/transform.ts';
import { type Character, type Mesh, worldMatrices } from '../../rig/character.ts';
import type { Weights } from '../../rig/weights.ts';
import { sameValues } from '../changes.ts';
import { ARRAY_BUFFER } from './constants.ts';
import { type GltfEditor, nodeFields } from './editor.ts';
import { type EncodedSet, encodeWeights } from './encode-weights.ts';
import { mendSkin } from './mend-skin.ts';
import type { MeshOrigin } from './read.ts';
import { isSkinSemantic } from './read-attributes.ts';
import type { VertexBlock } from './read-mesh.ts';
import { DRACO_EXTENSION } from './structure.ts';
import type { StoredSkeleton } from './write-skins.ts';
import { chooseSkin, type SkinChoice, writeSkin, writeSkins } from './write-skins.ts';

/** A mesh whose geometry is in the file, with what writing its skin needs to know. */
export interface SkinTask {
  readonly mesh: Mesh;
  readonly blocks: readonly VertexBlock[];
  /** From the mesh's own space to the world. */
  readonly placement: Matrix;
  /** The weights that were read, if the file still holds them. */
  readonly stored: Weights | undefined;
  readonly wasSkinned: boolean;
  /** Some of its geometry has been written anew. */
  readonly edited: boolean;
  /** Its positions have been written anew, for `placement`. */
  readonly reshaped: boolean;
}

/**
 * The task for a mesh whose geometry stands in the file as it was read.
 * @example const tasks = source.origins.map((origin, index) => skinTaskOf(character.meshes[index], origin));
 */
export function skinTaskOf(mesh: Mesh, { mesh: { weights }, blocks, placement }: MeshOrigin): SkinTask {
  return {
    mesh,
    blocks,
    placement,
    stored: weights,
    wasSkinned: weights !== undefined,
    edited: false,
    reshaped: false,
  };
}

/** New skin attributes for a mesh: the sets of each vertex block, which are none if it lost its skin. */
interface Change {
  readonly task: SkinTask;
  readonly encoded: readonly EncodedSet[][];
}

const sameBytes = (a: ArrayBufferView, b: ArrayBufferView): boolean =>
  Buffer.from(a.buffer, a.byteOffset, a.byteLength).equals(Buffer.from(b.buffer, b.byteOffset, b.byteLength));
const sameSets = (a: readonly EncodedSet[], b: readonly EncodedSet[]): boolean =>
  a.length === b.length &&
  a.every((set, i) => sameBytes(set.joints, b[i].joints) && sameBytes(set.weights, b[i].weights));

/** glTF ignores a node's transform only while it is skinned, so a mesh that loses its skin needs the right one. */
function keepInPlace(editor: GltfEditor, character: Character, { mesh, placement }: SkinTask): void {
  const node = (editor.json.nodes as GLTF.INode[])[mesh.node];
  const world = worldMatrices(character.nodes);
  node.skin = undefined;
  // A mesh with a parent joint has been placed under that joint already.
  if (mesh.parentJoint !== undefined || nearlyEqual(world[mesh.node], placement, 1, 1e-6)) return;
  if (node.children?.length || character.joints.some((joint) => joint.node === mesh.node)) {
    editor.addNode(
      {
        name: node.name,
        mesh: node.mesh,
        weights: node.weights,
        ...nodeFields(decompose(multiply(invert(world[mesh.node]), placement))),
      },
      mesh.node,
    );
    Object.assign(node, { mesh: undefined, weights: undefined });
    return;
  }
  const above = world[character.nodes[mesh.node].parent] ?? IDENTITY;
  Object.assign(node, { matrix: undefined }, nodeFields(decompose(multiply(invert(above), placement))));
}

/** Nodes that share a mesh go on sharing it only if they still agree. Returns the change for each glTF mesh. */
function separateInstances({ nodes = [], meshes = [] }: GLTF.IGLTF, changes: readonly Change[]): Map<number, Change> {
  const changed = new Set(changes.map((change) => change.task.mesh.node));
  const taken = new Set(nodes.flatMap((node, index) => (changed.has(index) ? [] : [node.mesh])));
  const versions: { from: number; to: number; change: Change }[] = [];
  for (const change of changes) {
    const node = nodes[change.task.mesh.node];
    const from = node.mesh as number;
    let version = versions.find(
      (other) =>
        other.from === from && other.change.encoded.every((sets, block) => sameSets(sets, change.encoded[block])),
    );
    if (!version) {
      version = { from, to: taken.has(from) ? meshes.push(structuredClone(meshes[from])) - 1 : from, change };
      versions.push(version);
      taken.add(from);
    }
    node.mesh = version.to;
  }
  return new Map(versions.map(({ to, change }) => [to, change]));
}

function writeAttributes(editor: GltfEditor, changes: readonly Change[]): void {
  const byMesh = separateInstances(editor.json, changes);
  const meshes = editor.json.meshes ?? [];
  const stale: number[] = [];
  for (const primitive of [...byMesh.keys()].flatMap((mesh) => meshes[mesh].primitives)) {
    const compressed =
      (primitive.extensions?.[DRACO_EXTENSION] as Pick<GLTF.IMeshPrimitive, 'attributes'> | undefined)?.attributes ??
      {};
    for (const name of Object.keys(primitive.attributes)
      .filter(isSkinSemantic)
      .sort((a, b) => primitive.attributes[a] - primitive.attributes[b])) {
      stale.push(primitive.attributes[name]);
      delete primitive.attributes[name];
      delete compressed[name];
    }
  }
  editor.release(stale);
  for (const [mesh, { task, encoded }] of byMesh) {
    task.blocks.forEach((block, index) => {
      encoded[index].forEach(({ joints, weights }, set) => {
        const normalized = weights instanceof Float32Array ? undefined : true;
        const attributes = {
          [`JOINTS_${set}`]: editor.addAccessor(joints, 'VEC4', { target: ARRAY_BUFFER }),
          [`WEIGHTS_${set}`]: editor.addAccessor(weights, 'VEC4', { target: ARRAY_BUFFER, normalized }),
        };
        for (const primitive of block.primitives)
          Object.assign(meshes[mesh].primitives[primitive].attributes, attributes);
      });
    });
  }
}

/** glTF has no field for dual-quaternion skinning, so the choice is kept in `extras`. */
function writeSkinningMethod(json: GLTF.IGLTF, { skinning }: Character): void {
  const extras = (json.extras ?? {}) as Record<string, unknown>;
  if (typeof extras !== 'object' || Array.isArray(extras)) return;
  if (skinning === 'dual-quaternion') json.extras = { ...extras, skinproof: { version: 1, skinning } };
  else delete extras.skinproof;
}

/**
 * Writes the weights that have changed, the skins that they need, and the skinning method.
 * @example writeSkinning(editor, character, { skins: source.skins, joints: source.original.joints }, tasks);
 */
export function writeSkinning(
  editor: GltfEditor,
  character: Character,
  skeleton: StoredSkeleton,
  tasks: readonly SkinTask[],
): void {
  const { joints, droppedJoints } = character;
  const sameIndices = skeleton.joints.every(({ node }, index) => joints[index]?.node === node);
  const sameBinds = sameIndices && skeleton.joints.every(({ bind }, index) => sameValues(joints[index].bind, bind));
  const changes: Change[] = [];
  const choices = new Map<number, SkinChoice>();
  for (const task of tasks) {
    const { mesh, blocks, placement } = task;
    const { weights } = mesh;
    if (!weights) {
      if (task.wasSkinned) changes.push({ task, encoded: blocks.map(() => []) });
      continue;
    }
    const stored = sameIndices ? task.stored : undefined;
    const sameWeights = weights === stored && !droppedJoints?.length;
    const inPlace = sameBinds && !task.reshaped;
    if (sameWeights && inPlace) continue;
    const own = editor.json.nodes?.[mesh.node].skin;
    const choice = chooseSkin(character, skeleton, { mesh, placement, own, trusted: inPlace ? stored : undefined });
    const sameSkin = choice.existing !== undefined;
    if (sameWeights && sameSkin) continue;
    choices.set(mesh.node, choice);
    changes.push({
      task,
      encoded: blocks.map((block) => encodeWeights(block, weights, stored, choice.slotOf, sameSkin)),
    });
  }
  writeAttributes(editor, changes);
  writeSkins(editor, character, choices);
  for (const { mesh, stored } of tasks) {
    const choice = choices.get(mesh.node);
    if (choice && stored?.storageFaults) mendSkin(editor, mesh.node, skeleton.skins[choice.existing ?? -1]);
  }
  for (const { task } of changes) if (!choices.has(task.mesh.node)) keepInPlace(editor, character, task);
  // Other programs know a skeleton that holds no mesh yet only by a skin that lists it.
  if (character.retiredNodes && character.meshes.every(({ weights }) => !weights))
    writeSkin(editor, editor.json.skins?.length ?? 0, joints, IDENTITY);
  writeSkinningMethod(editor.json, character);
}

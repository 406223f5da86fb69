import type { GLTF } from '@gltf-transform/core';
import { indicesWhere, range } from '../../core/numbers.ts';
import { type Matrix, multiply, nearlyEqual } from '../../core/transform.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type Character, inverseBindsOf, type Joint, lineage, type Mesh } from '../../rig/character.ts';
import { MISSING_JOINT, type Weights } from '../../rig/weights.ts';
import { sameValues } from '../changes.ts';
import type { Scene } from '../scene.ts';
import type { GltfEditor } from './editor.ts';
import { parentsOf } from './structure.ts';

/** The skin that a mesh is written with. */
export interface SkinChoice {
  /** The slot in the skin of each of the character's joints. */
  readonly slotOf: ReadonlyMap<number, number>;
  /** The file's own skin, where that will do. */
  readonly existing?: number;
  readonly placement: Matrix;
}

/** The skins of the file, and the joints as they were read. */
export interface StoredSkeleton {
  readonly skins: Scene['skins'];
  readonly joints: readonly Joint[];
}

/** What a skin must hold. */
export interface SkinRequest {
  readonly mesh: Mesh;
  readonly placement: Matrix;
  /** The skin that the mesh's node has. */
  readonly own: number | undefined;
  /** The weights as read, if the mesh is still as read: their joints need no check. */
  readonly trusted: Weights | undefined;
}

function jointsUsedBy(weights: Weights | undefined): Set<number> {
  const flags = new Uint8Array(MISSING_JOINT + 1);
  for (let i = 0; weights && i < weights.joints.length; i++) flags[weights.joints[i]] = 1;
  flags[MISSING_JOINT] = 0;
  return new Set(indicesWhere(flags.lastIndexOf(1) + 1, (joint) => flags[joint]));
}

/**
 * Keeps a skin of the file wherever it holds the mesh in the right place for every joint that the mesh now uses,
 * and lists no joint twice.
 * @example const { slotOf, existing } = chooseSkin(character, skeleton, { mesh, placement, own, trusted });
 */
export function chooseSkin(character: Character, source: StoredSkeleton, request: SkinRequest): SkinChoice {
  const { joints, droppedJoints = [] } = character;
  const { mesh, placement, own, trusted } = request;
  const used = jointsUsedBy(mesh.weights);
  const usedBefore = jointsUsedBy(trusted);
  const bindBefore = new Map(source.joints.map(({ node, bind }) => [node, bind]));
  const moved = indicesWhere(
    joints.length,
    (j) => !sameValues(joints[j].bind, bindBefore.get(joints[j].node) ?? joints[j].bind),
  );
  const nodes = new Set(joints.map(({ node }) => node));
  const { size } = boundsOf(mesh.positions);
  const slotsIn = (skin: number): Map<number, number> =>
    new Map(
      joints
        .map((joint, index): [number, number] => [index, source.skins[skin].joints.indexOf(joint.node)])
        .filter(([, slot]) => slot >= 0),
    );
  for (const skin of own === undefined ? range(source.skins.length) : [own]) {
    if (new Set(source.skins[skin].joints).size < source.skins[skin].joints.length) continue;
    const slotOf = slotsIn(skin);
    const holds = (joint: number): boolean => {
      const slot = slotOf.get(joint);
      return (
        slot !== undefined &&
        (usedBefore.has(joint) ||
          nearlyEqual(multiply(joints[joint].bind, source.skins[skin].inverseBinds[slot]), placement, size))
      );
    };
    const listsRemoved = source.skins[skin].joints.some((node) => bindBefore.has(node) && !nodes.has(node));
    const needed = [...used, ...moved.filter((joint) => slotOf.has(joint))];
    if (!listsRemoved && needed.every(holds) && !droppedJoints.some((joint) => slotOf.has(joint) && !used.has(joint)))
      return { slotOf, existing: skin, placement };
  }
  const listed = range(joints.length).filter(
    (joint) => used.has(joint) || !(droppedJoints.includes(joint) || joints[joint].placeholder),
  );
  return { slotOf: new Map(listed.map((joint, slot) => [joint, slot])), placement };
}

/**
 * Puts a new node above joints that have no common root, which glTF requires of a skin.
 * @example ensureCommonRoot(editor, skin.joints);
 */
export function ensureCommonRoot(editor: GltfEditor, nodes: readonly number[]): void {
  const parents = parentsOf(editor.json);
  const roots = [...new Set(nodes.map((node) => lineage(parents, node).at(-1) as number))];
  if (roots.length < 2) return;
  for (const scene of editor.json.scenes ?? []) scene.nodes = scene.nodes?.filter((node) => !roots.includes(node));
  editor.addNode({ name: 'Armature', children: roots }, -1);
}

/**
 * Writes the skin at an index, for meshes that `placement` takes to the world.
 * @example writeSkin(editor, 0, character.joints, IDENTITY);
 */
export function writeSkin(editor: GltfEditor, index: number, joints: readonly Joint[], placement: Matrix): void {
  const { json } = editor;
  json.skins ??= [];
  const { inverseBindMatrices: old, skeleton: _skeleton, ...kept } = json.skins[index] ?? {};
  json.skins[index] = { ...kept, joints: joints.map((joint) => joint.node) };
  editor.release(old === undefined ? [] : [old]);
  json.skins[index].inverseBindMatrices = editor.addAccessor(inverseBindsOf(joints, placement), 'MAT4');
  ensureCommonRoot(editor, json.skins[index].joints);
}

/**
 * Points each node at its skin. New skins take the places of those that no node uses any more.
 * @example writeSkins(editor, character, new Map([[mesh.node, choice]]));
 */
export function writeSkins(editor: GltfEditor, character: Character, choices: ReadonlyMap<number, SkinChoice>): void {
  const { json } = editor;
  const nodes = json.nodes as GLTF.INode[];
  const before = new Set(nodes.map((node) => node.skin));
  for (const [node, choice] of choices) nodes[node].skin = choice.existing;
  const spare = range(json.skins?.length ?? 0).filter(
    (skin) => before.has(skin) && !nodes.some((node) => node.skin === skin),
  );
  const written = new Map<string, number>();
  for (const [node, { existing, slotOf, placement }] of choices) {
    if (existing !== undefined) continue;
    const key = JSON.stringify([placement, [...slotOf.keys()]]);
    if (!written.has(key)) {
      const index = spare.shift() ?? json.skins?.length ?? 0;
      writeSkin(
        editor,
        index,
        [...slotOf.keys()].map((joint) => character.joints[joint]),
        placement,
      );
      written.set(key, index);
    }
    nodes[node].skin = written.get(key);
  }
}

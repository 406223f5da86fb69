// Takes a skeleton that has been replaced out of a file.
import type { GLTF } from '@gltf-transform/core';
import { decompose } from '../../core/transform.ts';
import { type Character, childrenOf, parentsFirst, type SceneNode, worldMatrices } from '../../rig/character.ts';
import { writeConstraints } from './constraints.ts';
import { type GltfEditor, nodeFields } from './editor.ts';
import { readNodes } from './read.ts';
import { targetOf } from './read-clips.ts';
import { parentsOf } from './structure.ts';

const SKELETON_EXTENSIONS = /^(VRM|VRMC_(vrm|springBone|node_constraint).*)$/;
/** Extensions that are known to hold no index of a node or a skin. */
const NODE_FREE_EXTENSIONS = /^(KHR_(materials|texture|lights|mesh|draco|xmp)|EXT_(texture|mesh)|VRMC_materials)/;

/** The retired nodes, their empty descendants, and empty ancestors that have no other children. */
function findDead(json: GLTF.IGLTF, { retiredNodes = [], joints }: Character): boolean[] {
  const [nodes, parents] = [json.nodes ?? [], parentsOf(json)];
  const isEmpty = nodes.map(
    ({ mesh, camera, extensions = {} }, node) =>
      mesh === undefined &&
      camera === undefined &&
      Object.keys(extensions).length === 0 &&
      !joints.some((joint) => joint.node === node),
  );
  const [order, children] = [parentsFirst(parents), childrenOf(parents)];
  const dead = nodes.map(() => false);
  for (const node of order) dead[node] = isEmpty[node] && (retiredNodes.includes(node) || dead[parents[node]] === true);
  for (const node of order.reverse())
    dead[node] ||= isEmpty[node] && children[node].length > 0 && children[node].every((child) => dead[child]);
  return dead;
}

const orNone = <Item>(items: Item[] | undefined): Item[] | undefined => (items?.length ? items : undefined);

function dropChannels(json: GLTF.IGLTF, dead: readonly boolean[]): void {
  const animations = json.animations?.map((animation) => {
    const kept = animation.channels.filter(({ target }) => !dead[targetOf({ target })?.node ?? -1]);
    return {
      ...animation,
      channels: kept.map((channel, sampler) => ({ ...channel, sampler })),
      samplers: kept.map(({ sampler }) => animation.samplers[sampler]),
    };
  });
  json.animations = orNone(animations?.filter(({ channels }) => channels.length > 0));
}

function dropSkins(json: GLTF.IGLTF, dead: readonly boolean[]): void {
  const { skins = [], nodes = [] } = json;
  const kept = skins.filter(({ joints }) => !joints.some((joint) => dead[joint]));
  // A hidden mesh may still use a skin that goes.
  for (const node of nodes) {
    const skin = kept.indexOf(skins[node.skin ?? -1]);
    node.skin = skin < 0 ? undefined : skin;
  }
  json.skins = orNone(kept);
}

/** Returns the new index of each node. */
function renumber(json: GLTF.IGLTF, dead: readonly boolean[]): number[] {
  let count = 0;
  const numbers = dead.map((isDead) => (isDead ? -1 : count++));
  json.nodes = json.nodes?.filter((_, node) => !dead[node]);
  for (const node of json.nodes ?? []) node.children &&= node.children.map((child) => numbers[child]);
  for (const scene of json.scenes ?? []) scene.nodes &&= scene.nodes.map((node) => numbers[node]);
  for (const skin of json.skins ?? [])
    Object.assign(skin, { joints: skin.joints.map((joint) => numbers[joint]), skeleton: undefined });
  for (const { target } of json.animations?.flatMap(({ channels }) => channels) ?? [])
    if (target.node !== undefined) target.node = numbers[target.node];
  return numbers;
}

/**
 * Removes the retired nodes, their channels and skins, and the VRM extensions. It may renumber nodes, so it runs last.
 * @example if (character.retiredNodes?.length) retireNodes(editor, character);
 */
export function retireNodes(editor: GltfEditor, character: Character): void {
  const { json } = editor;
  const nodes = json.nodes ?? [];
  for (const owner of [json, ...nodes])
    for (const name of Object.keys(owner.extensions ?? {}))
      if (SKELETON_EXTENSIONS.test(name)) delete owner.extensions?.[name];
  for (const key of ['extensionsUsed', 'extensionsRequired'] as const)
    json[key] = orNone(json[key]?.filter((name) => !SKELETON_EXTENSIONS.test(name)));
  const dead = findDead(json, character);
  const world = worldMatrices(readNodes(json));
  const orphans = nodes.flatMap(({ children = [] }, node) =>
    dead[node] ? children.filter((child) => !dead[child]) : [],
  );
  for (const node of orphans) Object.assign(nodes[node], { matrix: undefined }, nodeFields(decompose(world[node])));
  for (const node of nodes) node.children = orNone(node.children?.filter((child) => !dead[child]));
  for (const [index, scene] of (json.scenes ?? []).entries())
    scene.nodes = orNone([
      ...(scene.nodes ?? []).filter((node) => !dead[node]),
      ...(index === (json.scene ?? 0) ? orphans : []),
    ]) as number[];
  dropChannels(json, dead);
  dropSkins(json, dead);
  // An extension that we do not know may refer to nodes by number, so the dead ones then stay, blank and in no scene.
  const mayRenumber = (json.extensionsUsed ?? []).every((name) => NODE_FREE_EXTENSIONS.test(name));
  const numbers = mayRenumber ? renumber(json, dead) : [...dead.keys()];
  if (!mayRenumber) json.nodes = nodes.map((node, index) => (dead[index] ? {} : node));
  // The new skeleton may have constraints of its own.
  const constrained: SceneNode[] = [];
  for (const { node } of character.joints) {
    const { constraint, ...rest } = character.nodes[node];
    if (constraint)
      constrained[numbers[node]] = { ...rest, constraint: { ...constraint, source: numbers[constraint.source] } };
  }
  writeConstraints(editor, constrained);
}

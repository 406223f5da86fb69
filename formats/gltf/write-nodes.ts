import type { GLTF } from '@gltf-transform/core';
import { childrenOf, type SceneNode } from '../../rig/character.ts';
import { sameData } from '../changes.ts';
import { type GltfEditor, nodeDefinition, nodeFields } from './editor.ts';

function detach({ nodes = [], scenes = [] }: GLTF.IGLTF, node: number, parent: number): void {
  const without = (list: number[] = []): number[] | undefined => {
    const others = list.filter((other) => other !== node);
    return others.length > 0 ? others : undefined;
  };
  if (parent >= 0) nodes[parent].children = without(nodes[parent].children);
  else for (const scene of scenes) scene.nodes = without(scene.nodes) as number[];
}

/**
 * Writes the names, transforms and parents that differ from `before`, and adds the nodes that follow those.
 * @example writeNodes(editor, source.original.nodes, character.nodes);
 */
export function writeNodes(editor: GltfEditor, before: readonly SceneNode[], nodes: readonly SceneNode[]): void {
  const { json } = editor;
  const children = childrenOf(nodes.map(({ parent }) => parent));
  nodes.forEach((node, index) => {
    const old: SceneNode | undefined = before[index];
    if (node === old) return;
    json.nodes ??= [];
    if (old) {
      if (node.name !== old.name) json.nodes[index].name = node.name;
      if (!sameData(nodeFields(node), nodeFields(old)))
        Object.assign(json.nodes[index], { matrix: undefined }, nodeFields(node));
      if (node.parent === old.parent) return;
      detach(json, index, old.parent);
    } else json.nodes.push(nodeDefinition(node, children[index]));
    // A new parent lists its children itself.
    if (node.parent < before.length) editor.attachNode(index, node.parent);
  });
}

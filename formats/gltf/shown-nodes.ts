// Which nodes of a file a viewer draws as part of its character.
import type { GLTF } from '@gltf-transform/core';
import type { Mesh } from '../../rig/character.ts';
import { GPU_INSTANCING } from './references.ts';

/**
 * The nodes with a mesh that are visible in the default scene, or are levels of detail of those, each with its level.
 * A node that is drawn by GPU instancing is not among them, because it cannot be skinned.
 * @example const isShown = findShownMeshes(json).has(node);
 */
export function findShownMeshes({ nodes = [], scenes, scene = 0 }: GLTF.IGLTF): Map<number, Mesh['lod']> {
  const visited = new Map<number, Mesh['lod']>();
  const visit = (node: number, lod: Mesh['lod']): void => {
    const visibility = nodes[node]?.extensions?.KHR_node_visibility as { visible?: boolean } | undefined;
    if (nodes[node] && !visited.has(node) && visibility?.visible !== false) visited.set(node, lod);
  };
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  for (const root of scenes?.[scene]?.nodes ?? [...nodes.keys()].filter((node) => !children.has(node)))
    visit(root, undefined);
  // A map's iterator also reaches the entries that are added on the way.
  for (const [node, lod] of visited) {
    for (const child of nodes[node].children ?? []) visit(child, lod);
    const { ids = [] } = (nodes[node].extensions?.MSFT_lod ?? {}) as { ids?: number[] };
    for (const [index, coarser] of ids.entries()) visit(coarser, { level: index + 1, of: node });
  }
  return new Map(
    [...visited].filter(([node]) => nodes[node].mesh !== undefined && !nodes[node].extensions?.[GPU_INSTANCING]),
  );
}

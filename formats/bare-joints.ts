import { indicesWhere } from '../core/numbers.ts';
import { translationOf } from '../core/transform.ts';
import { distance } from '../core/vector.ts';
import { childrenOf, lineage, type SceneNode, worldMatrices } from '../rig/character.ts';

/**
 * The nodes of a skeleton that has no skin yet: chains of nodes that hold no mesh, camera or light.
 * @example const bareJoints = findBareJoints(nodes, new Set(meshes.map(({ node }) => node)));
 */
export function findBareJoints(nodes: readonly SceneNode[], occupied: ReadonlySet<number>): number[] {
  const parents = nodes.map((node) => node.parent);
  const children = childrenOf(parents);
  const world = worldMatrices(nodes);
  const empty = (node: number): boolean => node >= 0 && !occupied.has(node);
  const leaves = indicesWhere(nodes.length, (node) => empty(node) && children[node].length === 0);
  const holdsMesh = new Set([...occupied].flatMap((node) => lineage(parents, node)));
  const linked = leaves.filter(
    (leaf) =>
      empty(parents[leaf]) &&
      !holdsMesh.has(parents[leaf]) &&
      distance(translationOf(world[leaf]), translationOf(world[parents[leaf]])) > 0,
  );
  const roots = new Set(linked.map((leaf) => lineage(parents, leaf).findLast(empty) as number));
  const joints = new Set(
    leaves.flatMap((leaf) => {
      const line = lineage(parents, leaf);
      return line.some((node) => roots.has(node)) && (linked.includes(leaf) || !roots.has(parents[leaf]))
        ? line.filter(empty)
        : [];
    }),
  );
  const isArmature = (node: number): boolean =>
    roots.has(node) &&
    (/armature|scene/i.test(nodes[node].name) || children[node].some((child) => occupied.has(child)));
  return [...joints].filter((node) => !isArmature(node)).sort((a, b) => a - b);
}

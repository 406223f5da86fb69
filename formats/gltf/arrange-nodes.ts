// Decides on which node each mesh stands, and in which space its vertices are stored.

import { inputError } from '../../core/errors.ts';
import { compose, decompose, IDENTITY, invert, type Matrix, multiply, nearlyEqual } from '../../core/transform.ts';
import type { Character, Joint, Mesh, SceneNode } from '../../rig/character.ts';
import { BindFrames } from '../bind-frames.ts';
import { sameData, successorsOf } from '../changes.ts';
import type { GltfSource, MeshOrigin } from './read.ts';

/** A mesh of the character on its node. */
export interface PlacedMesh {
  readonly mesh: Mesh;
  /** Absent for a mesh that is new. */
  readonly origin?: MeshOrigin;
  /** From its own space to the bind-pose world. It is the origin's very matrix unless the node has moved. */
  readonly placement: Matrix;
}

/** The nodes under the names of the joints and meshes that a caller has renamed. */
function renamedNodes(
  character: Character,
  original: Character,
  successors: readonly (Mesh | undefined)[],
): SceneNode[] {
  const nodes = [...character.nodes];
  const jointNames = new Map(original.joints.map(({ node, name }) => [node, name]));
  for (const { node, name } of character.joints)
    if (name !== (jointNames.get(node) ?? nodes[node].name)) nodes[node] = { ...nodes[node], name };
  successors.forEach((mesh, index) => {
    if (mesh && mesh.name !== original.meshes[index].name) nodes[mesh.node] = { ...nodes[mesh.node], name: mesh.name };
  });
  return nodes;
}

/**
 * The nodes to write, the meshes on them, and the meshes of the file that are gone. An unskinned mesh is put under its
 * `parentJoint`, and a new mesh gets a node of its own unless the one that it names will do.
 * @example const { nodes, placed, removed } = arrangeNodes(character, source);
 */
export function arrangeNodes(
  character: Character,
  source: GltfSource,
): { nodes: SceneNode[]; placed: PlacedMesh[]; removed: MeshOrigin[] } {
  const { original, origins, file } = source;
  const { joints, retiredNodes = [] } = character;
  const successors = successorsOf(original.meshes, character.meshes);
  const nodes = renamedNodes(character, original, successors);
  const [frames, oldFrames] = [new BindFrames(character), new BindFrames(original)];
  const isJoint = (node: number): boolean => joints.some((joint) => joint.node === node);

  const place = (mesh: Mesh, origin: MeshOrigin): PlacedMesh => {
    const { node, weights, parentJoint } = mesh;
    const kept = { mesh, origin, placement: origin.placement };
    const [wanted, carrier] = [joints[parentJoint ?? -1] as Joint | undefined, frames.carrierOf(node)];
    if (weights || (!wanted && (origin.mesh.weights || retiredNodes.includes(oldFrames.carrierOf(node)?.node ?? -1))))
      return kept;
    if (wanted === carrier && !origin.mesh.weights)
      return sameData(frames.matrixOf(node), oldFrames.matrixOf(node))
        ? kept
        : { ...kept, placement: frames.matrixOf(node) };
    if (isJoint(node) || nodes.some(({ parent }) => parent === node))
      throw inputError(
        'not-applicable',
        `The node of the mesh "${mesh.name}" is a joint or has children, so it cannot move to another parent joint. Give the mesh a new node.`,
      );
    const toParent = invert(wanted?.bind ?? IDENTITY);
    const local = decompose(multiply(toParent, origin.placement));
    nodes[node] = { name: nodes[node].name, parent: wanted?.node ?? -1, ...local };
    // A node cannot hold shear, so where there is any the vertices take it up.
    const placement = multiply(wanted?.bind ?? IDENTITY, compose(local));
    return nearlyEqual(placement, origin.placement, 1, 1e-6) ? kept : { ...kept, placement };
  };
  const placed = origins.flatMap((origin, index) => (successors[index] ? [place(successors[index], origin)] : []));

  const taken = new Set(file.json.nodes?.flatMap(({ mesh }, node) => (mesh === undefined ? [] : [node])));
  const matched = new Set(successors);
  for (const mesh of character.meshes.filter((each) => !matched.delete(each))) {
    const carrier = mesh.weights ? undefined : (joints[mesh.parentJoint ?? -1] as Joint | undefined);
    const isFree =
      character.nodes[mesh.node] && !taken.has(mesh.node) && !isJoint(mesh.node) && !retiredNodes.includes(mesh.node);
    const fits =
      isFree &&
      frames.carrierOf(mesh.node) === carrier &&
      (mesh.node >= original.nodes.length || nodes[mesh.node].name === mesh.name);
    const node = fits ? mesh.node : nodes.length;
    nodes[node] = fits
      ? { ...nodes[node], name: mesh.name }
      : { name: mesh.name, parent: carrier?.node ?? -1, ...decompose(IDENTITY) };
    taken.add(node);
    placed.push({
      mesh: { ...mesh, node },
      placement: fits && !mesh.weights ? frames.matrixOf(node) : (carrier?.bind ?? IDENTITY),
    });
  }
  return { nodes, placed, removed: origins.filter((_, index) => !successors[index]) };
}

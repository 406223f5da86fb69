// A new glTF file for a character that did not come from one. It has no skin: that is added as for any file.

import type { GLTF } from '@gltf-transform/core';
import { decompose, IDENTITY } from '../../core/transform.ts';
import type { Track } from '../../rig/character.ts';
import { type Character, childrenOf, type Mesh, type SceneNode } from '../../rig/character.ts';
import { splitCornerAttributes } from '../../rig/select-vertices.ts';
import { requireGeometryFits } from '../validate.ts';
import { writeConstraints } from './constraints.ts';
import { packGlb } from './container.ts';
import { GltfEditor, nodeFields } from './editor.ts';
import { addClip } from './write-clips.ts';
import type { MaterialContext } from './write-materials.ts';
import { MaterialWriter } from './write-materials.ts';
import { addMesh } from './write-primitives.ts';

/**
 * A new file without skins, and the character with its meshes as they stand in it.
 * @example const { bytes } = createGltf(character, context);
 */
export function createGltf(
  character: Character,
  context: MaterialContext,
): { bytes: Uint8Array; character: Character } {
  for (const mesh of character.meshes) requireGeometryFits(mesh);
  const nodes: SceneNode[] = [...character.nodes];
  const busy = new Set([...nodes.map((node) => node.parent), ...character.joints.map((joint) => joint.node)]);
  const moved = new Set<number>();
  const meshes = character.meshes.map((mesh): Mesh => {
    const node = busy.has(mesh.node) || !(mesh.node >= 0 && mesh.node <= nodes.length) ? nodes.length : mesh.node;
    nodes[node] = {
      name: mesh.name,
      parent: mesh.parentJoint === undefined ? -1 : character.joints[mesh.parentJoint].node,
      ...decompose(IDENTITY),
    };
    busy.add(node);
    moved.add(node);
    return { ...splitCornerAttributes(mesh), node };
  });
  const children = childrenOf(nodes.map((node) => node.parent));
  const json: GLTF.IGLTF = {
    asset: { version: '2.0', generator: 'skinproof' },
    scene: 0,
    scenes: [{ nodes: nodes.flatMap((node, index) => (node.parent < 0 ? [index] : [])) }],
    nodes: nodes.map((node, index) => ({
      name: node.name,
      ...nodeFields(node),
      children: children[index].length > 0 ? children[index] : undefined,
    })),
  };
  const editor = new GltfEditor({ json, buffers: [] });
  writeConstraints(editor, nodes);
  const materials = new MaterialWriter(editor, character, context);
  for (const mesh of meshes) {
    const placement = mesh.parentJoint === undefined ? IDENTITY : character.joints[mesh.parentJoint].bind;
    (editor.json.nodes as GLTF.INode[])[mesh.node].mesh = addMesh({ editor, materials }, mesh, placement);
  }
  // The meshes now stand in their bind pose on nodes without a transform, which their old tracks would not fit.
  const plays = ({ node, path }: Track): boolean => path === 'weights' || !moved.has(node);
  for (const { name, node, weights } of meshes)
    if (!weights && character.clips.some(({ tracks }) => tracks.some((track) => track.node === node && !plays(track))))
      context.onNote(`The tracks that move the node of the mesh "${name}" are left out of the clips.`);
  const clips = character.clips
    .map((clip) => ({
      ...clip,
      tracks: clip.tracks.filter(plays),
    }))
    .filter((clip) => clip.tracks.length > 0);
  if (clips.length > 0) editor.json.animations = clips.map((clip) => addClip(editor, clip));
  const binary = editor.pack();
  return { bytes: packGlb(editor.json, binary), character: { ...character, nodes, meshes } };
}

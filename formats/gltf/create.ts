// A new glTF file for a character that did not come from one. It has no skin: that is added as for any file.

import type { GLTF } from '@gltf-transform/core';
import { determinant } from '../../core/transform.ts';
import { type Character, childrenOf } from '../../rig/character.ts';
import { splitCornerAttributes } from '../../rig/select-vertices.ts';
import type { MaterialContext } from '../images.ts';
import { arrangeNewScene } from '../new-scene.ts';
import { notesOnUnread } from '../source.ts';
import { withReversedWinding } from '../winding.ts';
import { writeConstraints } from './constraints.ts';
import { packGlb } from './container.ts';
import { GltfEditor, nodeDefinition } from './editor.ts';
import { addClip } from './write-clips.ts';
import { MaterialWriter } from './write-materials.ts';
import { addMesh } from './write-primitives.ts';

/**
 * A new file without skins, and the character with its meshes as they stand in it.
 * @example const { bytes } = createGltf(character, context);
 */
export function createGltf(given: Character, context: MaterialContext): { bytes: Uint8Array; character: Character } {
  const { character, placements } = arrangeNewScene(given);
  const { nodes, clips } = character;
  const meshes = character.meshes.map((mesh, index) =>
    splitCornerAttributes(determinant(placements[index]) < 0 ? withReversedWinding(mesh) : mesh),
  );
  const children = childrenOf(nodes.map((node) => node.parent));
  const json: GLTF.IGLTF = {
    asset: { version: '2.0', generator: 'skinproof' },
    scene: 0,
    scenes: [{ nodes: nodes.flatMap((node, index) => (node.parent < 0 ? [index] : [])) }],
    nodes: nodes.map((node, index) => nodeDefinition(node, children[index])),
  };
  const editor = new GltfEditor({ json, buffers: [] });
  writeConstraints(editor, nodes);
  const materials = new MaterialWriter(editor, character, context);
  for (const [index, mesh] of meshes.entries())
    (editor.json.nodes as GLTF.INode[])[mesh.node].mesh = addMesh({ editor, materials }, mesh, placements[index]);
  for (const note of notesOnUnread(character)) context.onNote(note);
  if (character.skinning === 'dual-quaternion')
    context.onNote('The weights are for dual-quaternion skinning, which glTF cannot ask for. Choose it in the engine.');
  if (clips.length > 0) editor.json.animations = clips.map((clip) => addClip(editor, clip));
  const binary = editor.pack();
  return { bytes: packGlb(editor.json, binary), character: { ...character, meshes } };
}

import { inputError } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import type { MaterialContext } from '../images.ts';
import { requireSkeletonFits } from '../validate.ts';
import { arrangeNodes } from './arrange-nodes.ts';
import { writeConstraints } from './constraints.ts';
import { GltfEditor } from './editor.ts';
import { extendSkins } from './extend-skins.ts';
import type { GltfSource } from './read.ts';
import { retireNodes } from './retire-nodes.ts';
import { clearUnusedData } from './unused-data.ts';
import { writeClips } from './write-clips.ts';
import { MaterialWriter } from './write-materials.ts';
import { removeMesh, writeMesh } from './write-meshes.ts';
import { writeNodes } from './write-nodes.ts';
import { writeSkinning } from './write-weights.ts';

/**
 * The source file with a character's edits. What was not edited keeps its bytes and its indices.
 * @example const binary = patchGltf(character, source, context).pack();
 */
export function patchGltf(given: Character, source: GltfSource, context: MaterialContext): GltfEditor {
  const { original, file } = source;
  if (given.nodes.length < original.nodes.length)
    throw inputError(
      'invalid-character',
      'The character has fewer nodes than its file, whose nodes cannot be removed or renumbered. Keep them, or leave out its "source" to write a new file.',
    );
  requireSkeletonFits(given);
  const editor = new GltfEditor(file);
  const { nodes, placed, removed } = arrangeNodes(given, source);
  const character = { ...given, nodes };
  writeNodes(editor, original.nodes, nodes);
  writeConstraints(editor, nodes);
  const materials = new MaterialWriter(editor, character, context, source);
  materials.update();
  for (const origin of removed) removeMesh(editor, origin);
  const tasks = placed.map((mesh) => writeMesh({ editor, materials }, mesh));
  const clipsChanged = writeClips(editor, character, source);
  writeSkinning(editor, character, { skins: extendSkins(editor, character, source), joints: original.joints }, tasks);
  if (character.retiredNodes?.length) retireNodes(editor, character);
  if (clipsChanged || removed.length > 0 || tasks.some(({ edited }) => edited)) clearUnusedData(editor, file.json);
  return editor;
}

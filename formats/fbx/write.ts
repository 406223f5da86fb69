import type { Character } from '../../rig/character.ts';
import { materialOf } from '../../rig/look.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import { changedParts, sameData, successorsOf } from '../changes.ts';
import { loadTextures } from '../images.ts';
import type { OnNote } from '../notes.ts';
import { createFbx } from './create.ts';
import { patchFbx } from './patch.ts';
import { FbxSource } from './read.ts';

function differsOnlyInSkin(character: Character, original: Character): boolean {
  const meshes = successorsOf(original.meshes, character.meshes);
  const sameMeshes = original.meshes.every((before, index) => {
    const mesh = meshes[index];
    return (
      mesh?.name === before.name &&
      (mesh.weights || mesh.parentJoint === before.parentJoint) &&
      changedParts(mesh, before).length === 0 &&
      mesh.materials.every((_, slot) => sameData(materialOf(original, mesh, slot), materialOf(original, before, slot)))
    );
  });
  const lists = ['joints', 'nodes', 'clips', 'materials'] as const;
  return (
    sameMeshes &&
    character.meshes.length === meshes.length &&
    lists.every((key) => sameData(character[key] ?? original[key], original[key]))
  );
}

/**
 * A character as binary FBX. One that came from binary FBX, and differs only in its skin, is written into a copy of that
 * file. Any other gets a new file.
 * @example const bytes = await writeFbx(await bind(character), console.warn);
 */
export async function writeFbx(character: Character, onNote: OnNote = (): void => {}): Promise<Uint8Array> {
  const { source } = requireCharacter(character);
  if (source instanceof FbxSource && source.objects.file.footer && differsOnlyInSkin(character, source.original))
    return patchFbx(character, source);
  return createFbx(character, { loaded: await loadTextures(character, []), onNote });
}

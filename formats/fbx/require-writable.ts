import { inputError } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import { materialOf } from '../../rig/look.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import { changedParts, sameData, successorsOf } from '../changes.ts';
import { FbxSource } from './read.ts';

/** The first edit that is not one of skin weights, in words. */
function findOtherEdit(character: Character, original: Character): string | undefined {
  const meshes = successorsOf(original.meshes, character.meshes);
  if (character.meshes.length !== meshes.length) return 'the list of meshes';
  for (const [index, mesh] of meshes.entries()) {
    if (!mesh) return 'the list of meshes';
    const before = original.meshes[index];
    const recoloured = mesh.materials.some(
      (_, slot) => !sameData(materialOf(original, mesh, slot), materialOf(original, before, slot)),
    );
    const [part] = [
      ...changedParts(mesh, before),
      ...(recoloured ? ['materials'] : []),
      ...(mesh.name === before.name ? [] : ['name']),
      ...(mesh.parentJoint === undefined || mesh.parentJoint === before.parentJoint ? [] : ['parent joint']),
    ];
    if (part) return `the ${part} of the mesh "${before.name}"`;
  }
  const list = (['nodes', 'clips', 'materials'] as const).find(
    (key) => !sameData(character[key] ?? original[key], original[key]),
  );
  return list && `the ${list}`;
}

/**
 * The file that a character is written into. Refuses one that differs from it in more than its skin weights.
 * @example const { objects } = requireFbxSource(character);
 */
export function requireFbxSource(character: Character): FbxSource {
  const { source, joints } = requireCharacter(character);
  const instead = 'Write a .glb instead, and convert that in a 3D program if you need FBX.';
  if (!(source instanceof FbxSource))
    throw inputError('not-applicable', `FBX is written only from an FBX file. ${instead}`);
  if (!sameData(joints, source.original.joints))
    throw inputError('not-applicable', `A new skeleton cannot be written into an FBX file. ${instead}`);
  if (!source.objects.file.footer)
    throw inputError('not-applicable', 'An ASCII FBX file is only read. Save it as binary FBX, or write a .glb.');
  const edit = findOtherEdit(character, source.original);
  if (edit)
    throw inputError('not-applicable', `An FBX file takes only new skin weights, not a change to ${edit}. ${instead}`);
  return source;
}

import { inputError } from '../core/errors.ts';
import { decodeCharacter } from '../formats/decode.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';

/**
 * Reads a model that is whole in memory, such as a GLB or an FBX. `name` is used in messages, and its ending tells an OBJ.
 * @example const character = await fromBytes(await myExporter(scene));
 */
export function fromBytes(bytes: Uint8Array, name: string = 'character.glb'): Promise<Character> {
  return decodeCharacter(name, bytes, () =>
    Promise.reject(
      inputError('file-access', 'It refers to another file. Use readCharacter to read it from disk.', name),
    ),
  );
}

/**
 * The bytes of a character as a GLB.
 * @example const again = await fromBytes(await toGlb(character));
 */
export async function toGlb(character: Character): Promise<Uint8Array> {
  return writeGlb(requireCharacter(character));
}

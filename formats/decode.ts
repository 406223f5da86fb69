import { inputError } from '../core/errors.ts';
import type { Character } from '../rig/character.ts';
import { isGlb, type ReadResource } from './gltf/container.ts';
import { readGltf } from './gltf/read.ts';
import { requireWithin } from './limits.ts';

const OTHER_FORMATS: readonly [RegExp, string][] = [
  [/^version https:\/\/git-lfs/, 'It is a Git LFS pointer, not the model itself. Run "git lfs pull".'],
  [/^(BLENDER|\x28\xb5\x2f\xfd)/, 'It is a Blender file. End its name in .blend, or export it as glTF or FBX.'],
  [/^PK/, 'It is a zip archive. Unpack it and choose the model inside.'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8)/, 'It is a picture, not a model. Choose a glTF, VRM, FBX or OBJ file.'],
  [/^\s*<(!doctype html|html)/i, 'It is a web page, as a failed download leaves. Download the model again.'],
];

/**
 * Reads a character from the bytes of a file, whose format is told by its content, not its name.
 * @example const hero = await decodeCharacter('hero.glb', bytes, readResource);
 */
export async function decodeCharacter(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Character> {
  if (bytes.length === 0) throw inputError('invalid-file', 'The file is empty. Export or copy it again.');
  requireWithin('bytes in a file', bytes.length);
  const start = String.fromCharCode(...bytes.subarray(0, 4096)).replace(/^\xef\xbb\xbf/, '');
  if (isGlb(bytes) || /^\s*\{/.test(start)) return readGltf(name, bytes, readResource);
  const binary = start.startsWith('Kaydara FBX Binary');
  if (binary || /^(; FBX|FBXHeaderExtension:)/m.test(start))
    return (await import('./fbx/read.ts')).readFbx(name, bytes, binary, readResource);
  if (/^(v +[-+.\d]|mtllib )/m.test(start) && !start.includes('\0'))
    return (await import('./obj.ts')).readObj(name, bytes, readResource);
  if (/^\s*HIERARCHY\s/i.test(start)) return (await import('./bvh.ts')).readBvh(name, bytes);
  const known = OTHER_FORMATS.find(([pattern]) => pattern.test(start));
  throw inputError(
    'invalid-file',
    known?.[1] ?? 'It is not a glTF, VRM, FBX or OBJ file, or it is cut short. Export it in one of these formats.',
  );
}

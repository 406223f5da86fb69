// A .blend as a character's file. Blender reads it, and saves it again with other weights.

import { createHash, randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { inputError } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import { readBytes, writeAtomically } from '../io/disk.ts';
import { patchFor } from './patch.ts';
import { askBlender } from './run-blender.ts';
import { type BlenderCharacter, readSnapshot, type Snapshot } from './snapshot.ts';

const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** The source of a character that was read from a `.blend`. */
class BlendSource {
  constructor(
    readonly path: string,
    readonly hash: string,
    readonly read: BlenderCharacter,
  ) {}
}

/**
 * Reads the character of a `.blend`, whose bytes are given.
 * @example const hero = await readBlend('hero.blend', await readBytes('hero.blend'));
 */
export async function readBlend(path: string, bytes: Uint8Array): Promise<Character> {
  const read = readSnapshot(path, await askBlender<Snapshot>({ file: resolve(path) }));
  return { ...read.character, source: new BlendSource(resolve(path), hashOf(bytes), read) };
}

/**
 * Saves the `.blend` that a character was read from under `path`, with the character's weights and new bones.
 * @example await writeBlend('bound.blend', await bind(hero), console.warn);
 */
export async function writeBlend(path: string, character: Character, onNote?: (note: string) => void): Promise<void> {
  const { source } = character;
  if (!(source instanceof BlendSource))
    throw inputError('invalid-option', 'A .blend is written only from a .blend. End the name in .glb.');
  const patch = patchFor(source.read, character);
  const refusals = patch.refused.map(({ name, reason }) => `The weights of "${name}" were not written. ${reason}`);
  if (refusals.length > 0 && patch.meshes.length === 0) throw inputError('not-applicable', refusals[0]);
  if (hashOf(await readBytes(source.path)) !== source.hash)
    throw inputError('file-access', `${source.path} has changed since it was read. Read it again.`);
  // Blender makes the paths of textures and libraries relative to where it saves, so that is the output's own folder.
  const saved = resolve(dirname(path), `.skinproof-${randomUUID()}.tmp`);
  try {
    const notes = await askBlender<string[]>({ file: source.path, patch, saved });
    await writeAtomically(path, await readBytes(saved));
    for (const note of [...refusals, ...notes]) onNote?.(note);
  } finally {
    await rm(saved, { force: true }).catch(() => undefined);
  }
}

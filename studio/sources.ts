// The characters that pages edit, by the version of the file that each came from.

import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type ReadOptions, readCharacter } from '../commands/io/character-files.ts';
import { inputError } from '../core/errors.ts';
import { digest } from '../gate/baseline.ts';
import type { Character } from '../rig/character.ts';
import type { Rebuild, Source, Stamp } from './protocol.ts';
import { pack } from './wire.ts';

/**
 * The version of a file, or undefined if there is none.
 * @example const hasChanged = (await stampOf(path)) !== source.stamp;
 */
export async function stampOf(path: string): Promise<Stamp | undefined> {
  return stat(path).then(
    ({ mtimeMs, size, ino }) => `${mtimeMs} ${size} ${ino}`,
    () => undefined,
  );
}

/** A character, with what a page calls it. */
export interface Version {
  readonly source: Source;
  readonly character: Character;
  /** The character before its rebuilds. */
  readonly original: Character;
}

/** Keeps every version that a page has opened, because edits are saved into the version that they were made on. */
export class Sources {
  private readonly versions = new Map<string, Version>();

  constructor(
    private readonly options: ReadOptions,
    private readonly rebuild: (character: Character, name: string, rebuild: Rebuild) => Promise<Character>,
  ) {}

  /** The file as it is now. */
  async read(path: string): Promise<Version> {
    const stamp = (await stampOf(path)) ?? '';
    const known = this.versions.get(stamp);
    if (known) return known;
    const character = await readCharacter(path, this.options);
    const { meshes, nodes } = character;
    if (meshes.length === 0)
      throw inputError('file-access', 'It has no mesh. Choose a file with a character in it.', path);
    const hash = digest(
      JSON.stringify(nodes),
      ...meshes.flatMap(({ positions, triangles }) => [Float32Array.from(positions), triangles]),
    );
    const version = { character, original: character, source: { name: basename(path), stamp, hash, rebuilds: [] } };
    this.versions.set(stamp, version);
    return version;
  }

  /** The version that a source names, or the file as it is now if the same edits fit that. */
  async find(path: string, source: Source): Promise<Version | undefined> {
    let version = this.versions.get(source.stamp) ?? (await this.read(path));
    if (version.source.hash !== source.hash) return undefined;
    for (const rebuild of source.rebuilds ?? []) version = await this.extend(version, rebuild);
    return version;
  }

  /** A version after one more rebuild. Steps are deterministic, so another run of the server makes the same. */
  async extend({ source, character, original }: Version, rebuild: Rebuild): Promise<Version> {
    const rebuilds = [...source.rebuilds, rebuild];
    const key = digest(source.stamp, pack(rebuilds));
    const version = this.versions.get(key) ?? {
      original,
      source: { ...source, rebuilds },
      character: await this.rebuild(character, source.name, rebuild),
    };
    this.versions.set(key, version);
    return version;
  }
}

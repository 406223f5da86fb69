// Edits of a pose file that keep its comments, its layout and the poses of other characters.

import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { exists, readBytes, writeAtomically } from '../commands/io/disk.ts';
import { matchesFile, readPoses } from '../commands/io/project.ts';
import { POSE_FILE_SCHEMA } from '../config/config-schema.ts';
import { decodeText } from '../config/user-json.ts';
import { inputError } from '../core/errors.ts';
import { requireShape } from '../core/schema.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { FileSettings } from './protocol.ts';

const EMPTY = '{\n  "version": 1,\n  "poses": []\n}\n';

/** A pose file as one character sees it. `key` is that character's path, from where the file's patterns start. */
export class PoseFile {
  constructor(
    readonly path: string,
    private readonly key: string,
  ) {}

  /** The poses that are for this character, with their places in the file. Its own hide shared ones of the same name. */
  private async entries(): Promise<Map<string, { index: number; isShared: boolean }>> {
    const poses = (await exists(this.path)) ? await readPoses(this.path) : [];
    const entries = poses.flatMap(({ name, file }, index) =>
      matchesFile(file, this.key) ? [[name, { index, isShared: file === undefined }] as const] : [],
    );
    return new Map(entries.sort(([, a], [, b]) => Number(b.isShared) - Number(a.isShared)));
  }

  private async set(path: JSONPath, value: unknown): Promise<void> {
    const text = (await exists(this.path)) ? decodeText(await readBytes(this.path)) : EMPTY;
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    await writeAtomically(this.path, applyEdits(text, modify(text, ['poses', ...path], value, { formattingOptions })));
  }

  async list(): Promise<FileSettings['savedPoses']> {
    return [...(await this.entries())].map(([name, { isShared }]) => ({ name, isShared }));
  }

  /** The pose is for this character in any format, and for the copy that the studio saves of it. */
  async save(angles: PoseAngles): Promise<void> {
    const { name, ...rest } = angles;
    const pose = { name, file: this.key.replace(/(\.edited)?\.\w+$/, '.*'), ...rest };
    requireShape(POSE_FILE_SCHEMA, { poses: [pose] });
    const entry = (await this.entries()).get(name);
    await this.set([entry && !entry.isShared ? entry.index : -1], pose);
  }

  /** Without a new name, the pose is deleted. */
  async rename(name: string, to?: string): Promise<void> {
    const entries = await this.entries();
    const entry = entries.get(name);
    if (!entry) throw inputError('unknown-name', `The pose file has no pose "${name}" any more.`);
    if (typeof to !== 'string') return this.set([entry.index], undefined);
    if (to === '' || entries.has(to)) throw inputError('invalid-option', `"${to}" is taken. Choose another name.`);
    return this.set([entry.index, 'name'], to);
  }
}

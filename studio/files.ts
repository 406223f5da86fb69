// Where the studio may read and write: the character's folder, and the config's pose file and baselines.

import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { goldenFolderOf } from '../commands/check-golden.ts';
import { exists } from '../commands/io/disk.ts';
import { BASELINE_NAME } from '../commands/io/golden-folder.ts';
import {
  keyOf,
  openProject,
  POSES_BESIDE,
  type Project,
  type ProjectOptions,
  pathIn,
  settingsFor,
  withPosesBeside,
} from '../commands/io/project.ts';
import { markerStemOf } from '../commands/rig.ts';
import { inputError } from '../core/errors.ts';
import { PoseFile } from './pose-file.ts';
import type { FileSettings } from './protocol.ts';

/** The files that go with the one that the studio was started on. Each method takes a bare file name in its folder. */
export class StudioFiles {
  readonly folder: string;

  /** `given` is the path as the user typed it, and `ownPath` the same without symbolic links. */
  constructor(
    private readonly given: string,
    readonly ownPath: string,
    private readonly project: Project,
    private readonly config: ProjectOptions['config'],
  ) {
    this.folder = dirname(ownPath);
  }

  /** A path, or a symbolic link that leads out of the folder, is refused. */
  async pathOf(name: unknown): Promise<string> {
    const { folder } = this;
    if (typeof name === 'string' && /^[^/\\:\0]+$/.test(name) && !/^\.+$/.test(name)) {
      const path = await realpath(join(folder, name)).catch(() => join(folder, name));
      if (dirname(path) === folder) return path;
    }
    throw inputError(
      'file-access',
      `"${name}" is not in the folder of the character. Give a file name alone, with no folder.`,
    );
  }

  /** The config knows a file by the path that the user gave, which may lead through a link. */
  givenPath(name: string): string {
    return name === basename(this.ownPath) ? this.given : join(dirname(this.given), name);
  }

  markerFile(name: string): Promise<string> {
    return this.pathOf(`${markerStemOf(String(name))}.json`);
  }

  async poseFile(name: string): Promise<PoseFile> {
    const { root, config } = this.project;
    await this.pathOf(name);
    return config.poseFile === undefined
      ? new PoseFile(await this.pathOf(POSES_BESIDE), name)
      : new PoseFile(pathIn(root, config.poseFile), keyOf(this.project, this.givenPath(name)));
  }

  /** The config and the pose files are read again, because the page writes poses. */
  async settings(name: string): Promise<FileSettings> {
    const path = this.givenPath(name);
    const current = await withPosesBeside(await openProject({ config: this.config }, true), [path]);
    const settings = settingsFor(current, path, {});
    const saved = await (await this.poseFile(name)).list();
    return { settings, savedPoses: saved.filter((pose) => settings.ownPoses?.some((own) => own.name === pose.name)) };
  }

  /** The folder of a character's baseline, if it has one. */
  async goldenFolder(name: string): Promise<string | undefined> {
    const { root, config } = this.project;
    if (!config.golden) return undefined;
    const key = keyOf(this.project, this.givenPath(name));
    const path = await goldenFolderOf({ golden: pathIn(root, config.golden), key });
    return (await exists(join(path, BASELINE_NAME))) ? path : undefined;
  }
}

// The studio's file access, which is confined to the character's folder and the config's pose file.

import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { type ReadOptions, readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { exists, readBytes, writeAtomically } from '../commands/io/disk.ts';
import { openProject, type ProjectOptions, pathIn, settingsFor } from '../commands/io/project.ts';
import { markerStemOf, readMarkers } from '../commands/rig.ts';
import { POSE_FILE_SCHEMA } from '../config/config-schema.ts';
import { markerFileOf, requireMarkers } from '../config/marker-file.ts';
import { decodeText, parseUserJson } from '../config/user-json.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { requireShape } from '../core/schema.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { Character } from '../rig/character.ts';
import type { Routes, Stamp } from './protocol.ts';
import { fitsCharacter, toPlain, withSkin } from './skin.ts';

const CHARACTER_NAME = /\.(glb|gltf|vrm|fbx|obj)$/i;
/** The pose file beside the character, used when the config names none. */
const OWN_POSES = 'skinproof.poses.json';

async function stampOf(path: string): Promise<string | undefined> {
  return stat(path).then(
    ({ mtimeMs, size, ino }) => `${mtimeMs} ${size} ${ino}`,
    () => undefined,
  );
}

/** Resolves a bare file name in the folder. A path, or a symbolic link that leads out of the folder, is refused. */
async function pathOf(folder: string, name: unknown): Promise<string> {
  if (typeof name === 'string' && /^[^/\\:\0]+$/.test(name) && !/^\.+$/.test(name)) {
    const path = await realpath(join(folder, name)).catch(() => join(folder, name));
    if (dirname(path) === folder) return path;
  }
  throw inputError(
    'file-access',
    `"${name}" is not in the folder of the character. Give a file name alone, with no folder.`,
  );
}

/** Adds a pose to a pose file, or replaces the one with the same name. Comments and layout are kept. */
async function addPose(path: string, pose: PoseAngles): Promise<void> {
  requireShape(POSE_FILE_SCHEMA, { poses: [pose] });
  const bytes = (await exists(path)) ? await readBytes(path) : Buffer.from('{\n  "version": 1,\n  "poses": []\n}\n');
  const { poses } = await aboutFile(path, () => requireShape(POSE_FILE_SCHEMA, parseUserJson(bytes)));
  const [text, index] = [decodeText(bytes), poses.findIndex(({ name }) => name === pose.name)];
  await writeAtomically(
    path,
    applyEdits(text, modify(text, ['poses', index], pose, { formattingOptions: { insertSpaces: true, tabSize: 2 } })),
  );
}

/**
 * Reads a character, and returns the server's route handlers for it and its folder.
 * @example const routes = await openFolder('hero.glb', {});
 */
export async function openFolder(file: string, options: ProjectOptions & ReadOptions): Promise<Routes> {
  /** Every version of the file that a page has opened: edited weights must be saved into the version they came from. */
  const versions = new Map<Stamp, Character>();
  const read = async (): Promise<[Stamp, Character]> => {
    const stamp = (await stampOf(file)) ?? '';
    const character = versions.get(stamp) ?? (await readCharacter(file, options));
    if (character.meshes.length === 0)
      throw inputError('file-access', 'It has no mesh. Choose a file with a character in it.', file);
    versions.set(stamp, character);
    return [stamp, character];
  };
  await read();
  const ownPath = await realpath(file);
  const folder = dirname(ownPath);
  const { root, config } = await openProject({ config: options.config }, true);
  const poseFile = config.poseFile === undefined ? undefined : pathIn(root, config.poseFile);
  const markerFile = (): Promise<string> => pathOf(folder, `${markerStemOf(basename(ownPath))}.json`);
  return {
    open: async () => {
      const [stamp, character] = await read();
      const project = await openProject(
        { config: options.config, poseFile: poseFile ? undefined : await pathOf(folder, OWN_POSES) },
        true,
      );
      return {
        character: toPlain({ ...character, name: basename(ownPath) }),
        stamp,
        notes: character.notes,
        settings: settingsFor(project, file, {}),
        neighbours: (await readdir(folder))
          .filter((name) => CHARACTER_NAME.test(name) && name !== basename(ownPath))
          .sort(),
      };
    },
    neighbour: async (name) => toPlain({ ...(await readCharacter(await pathOf(folder, name))), name }),
    stampOf: async (name) => stampOf(await pathOf(folder, name)),
    save: async (name, opened, skin, replaces) => {
      const [path, character] = [await pathOf(folder, name), versions.get(opened)];
      if (!character || !fitsCharacter(character, skin))
        throw inputError('file-access', 'These weights are not for this character. Open it again.');
      const stamp = await stampOf(path);
      if (stamp !== undefined && stamp !== replaces) return { saved: false, stamp };
      await writeCharacter(path, withSkin(character, skin));
      return { saved: true, stamp: (await stampOf(path)) ?? '' };
    },
    markers: async () => ((await exists(await markerFile())) ? readMarkers(await markerFile()) : undefined),
    saveMarkers: async (markers) => {
      await writeAtomically(await markerFile(), markerFileOf(requireMarkers(markers)));
      return basename(await markerFile());
    },
    savePose: async (pose) => {
      await addPose(poseFile ?? (await pathOf(folder, OWN_POSES)), pose);
      return poseFile
        ? `Saved "${pose.name}" in ${basename(poseFile)}.`
        : `Saved "${pose.name}" in ${OWN_POSES}. Name that file as "poseFile" in the config, so that the check runs it.`;
    },
  };
}

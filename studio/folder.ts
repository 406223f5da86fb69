// All that the studio does on disk: in the folder of one file, and in the config's pose file.
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { type ReadOptions, readCharacter, writeCharacter } from '../commands/character-files.ts';
import { exists, readBytes, writeAtomically } from '../commands/disk.ts';
import { openProject, type ProjectOptions, pathIn, settingsFor } from '../commands/project.ts';
import { markerStemOf, readMarkers } from '../commands/rig.ts';
import { POSE_FILE_SCHEMA } from '../gate/config-schema.ts';
import { markerFileOf, requireMarkers } from '../gate/marker-file.ts';
import { decodeText, parseUserJson, requireShape } from '../gate/user-json.ts';
import type { PoseAngles } from '../poses/angles.ts';
import { aboutFile, InputError } from '../rig/input-error.ts';
import type { Routes } from './protocol.ts';
import { requireFittingSkin, toPlain, withSkin } from './skin.ts';

const CHARACTER_NAME = /\.(glb|gltf|vrm|fbx|obj)$/i;
/** Beside the character, for a project whose config names no pose file. */
const OWN_POSES = 'skinproof.poses.json';

async function stampOf(path: string): Promise<string | undefined> {
  return stat(path).then(
    ({ mtimeMs, size, ino }) => `${mtimeMs} ${size} ${ino}`,
    () => undefined,
  );
}

/** The path of a plain name in the folder. A link that leads out of it is refused. */
async function pathOf(folder: string, name: unknown): Promise<string> {
  if (typeof name === 'string' && /^[^/\\:\0]+$/.test(name) && !/^\.+$/.test(name)) {
    const path = await realpath(join(folder, name)).catch(() => join(folder, name));
    if (dirname(path) === folder) return path;
  }
  throw new InputError(`"${name}" is not in the folder of the character. Give a file name alone, with no folder.`);
}

/** Adds a pose, or replaces the one of its name. Comments and layout stay. */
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

export async function openFolder(file: string, options: ProjectOptions & ReadOptions): Promise<Routes> {
  const read = async (path: string): Promise<ReturnType<typeof readCharacter>> => {
    const [stamp, found] = [await stampOf(path), await readCharacter(path, options)];
    if (found.meshes.length === 0) throw new InputError('It has no mesh. Choose a file with a character in it.', path);
    stamps.set(await realpath(path), stamp);
    return found;
  };
  const stamps = new Map<string, string | undefined>();
  let character = await read(file);
  const ownPath = await realpath(file);
  const folder = dirname(ownPath);
  const { root, config } = await openProject({ config: options.config }, true);
  const poseFile = config.poseFile === undefined ? undefined : pathIn(root, config.poseFile);
  const hasChanged = async (path: string): Promise<boolean> =>
    stamps.has(path) && stamps.get(path) !== (await stampOf(path));
  const written = new Set<string>();
  const markerFile = (): Promise<string> => pathOf(folder, `${markerStemOf(basename(ownPath))}.json`);
  return {
    open: async () => {
      if (written.has(ownPath) || (await hasChanged(ownPath))) character = await read(ownPath);
      written.delete(ownPath);
      const project = await openProject(
        { config: options.config, poseFile: poseFile ? undefined : await pathOf(folder, OWN_POSES) },
        true,
      );
      return {
        character: toPlain({ ...character, name: basename(ownPath) }),
        notes: character.notes,
        settings: settingsFor(project, file, {}),
        neighbours: (await readdir(folder))
          .filter((name) => CHARACTER_NAME.test(name) && name !== basename(ownPath))
          .sort(),
      };
    },
    neighbour: async (name) => toPlain({ ...(await readCharacter(await pathOf(folder, name))), name }),
    changedOnDisk: async (name) => hasChanged(await pathOf(folder, name)),
    save: async (name, skin, agreed) => {
      const path = await pathOf(folder, name);
      requireFittingSkin(character, skin);
      const conflict = !(await exists(path))
        ? undefined
        : (await hasChanged(path))
          ? 'changed'
          : written.has(path)
            ? undefined
            : 'exists';
      if (conflict && conflict !== agreed) return { conflict };
      await writeCharacter(path, withSkin(character, skin));
      stamps.set(path, await stampOf(path));
      written.add(path);
      return {};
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

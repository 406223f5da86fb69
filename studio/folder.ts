// What the server does for each route of `protocol.ts`.

import { readdir, realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import type { AnyMarkers } from '../anatomy/markers.ts';
import { type ReadOptions, readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { readBaseline, readRecordedWeights } from '../commands/io/golden-folder.ts';
import { openProject, type ProjectOptions } from '../commands/io/project.ts';
import { run } from '../commands/recipe.ts';
import { readMarkers } from '../commands/rig.ts';
import { markerFileOf, requireMarkers } from '../config/marker-file.ts';
import { requireChoice } from '../core/choices.ts';
import { inputError } from '../core/errors.ts';
import { sum } from '../core/numbers.ts';
import { counted, listed } from '../core/wording.ts';
import { writeGltfParts } from '../formats/gltf/write.ts';
import { digest, meshHashOf } from '../gate/baseline.ts';
import { type Character, vertexCountOf } from '../rig/character.ts';
import { appearanceOf } from './appearance.ts';
import { StudioFiles } from './files.ts';
import { REBUILD_STEPS, type Rebuild, type Routes, type Source, type Stamp, type Written } from './protocol.ts';
import { fitsCharacter, type Skin, skinOf, toPlain, withSkin } from './skin.ts';
import { Sources, stampOf, type Version } from './sources.ts';

const CHARACTER_NAME = /\.(glb|gltf|vrm|fbx|obj)$/i;
const CLIPS_NAME = /\.(glb|gltf|fbx|bvh|vrma)$/i;

/** Runs `write`, unless a version of the file other than `replaces` is in the way. */
async function writeIfFree(path: string, replaces: Stamp | undefined, write: () => Promise<void>): Promise<Written> {
  const [name, stamp] = [basename(path), await stampOf(path)];
  if (stamp !== undefined && stamp !== replaces) return { saved: false, name, stamp };
  await write();
  return { saved: true, name, stamp: (await stampOf(path)) ?? '' };
}

async function isAvatar(character: Character): Promise<boolean> {
  const { extensions = {} } = (await writeGltfParts(character)).json;
  return 'VRM' in extensions || 'VRMC_vrm' in extensions;
}

/** What a VRM says of its bones, expressions and springs goes with its skeleton, so the avatar itself must not be replaced. */
async function requireAvatarKept(name: string, source: Source, before: Character, after: Character): Promise<void> {
  if (before.joints === after.joints || (name !== source.name && !/\.vrm$/i.test(name))) return;
  if ((await isAvatar(before)) && !(await isAvatar(after)))
    throw inputError(
      'not-applicable',
      'The new skeleton has none of the VRM data of the old one, such as expressions and spring bones. Save it as a .glb under another name.',
    );
}

function withFittingSkin(character: Character, skin: Skin): Character {
  if (fitsCharacter(character, skin)) return withSkin(character, skin);
  throw inputError('file-access', 'These weights are not for this character. Open it again.');
}

/** What a rebuild added or replaced, as phrases. */
function describeRebuild({ step, skin }: Rebuild, opened: Character, after: Character): string[] {
  const before = withSkin(opened, skin);
  const vertices = sum(after.meshes.map(vertexCountOf)) - sum(before.meshes.map(vertexCountOf));
  const joints = after.joints.length - (step.step === 'rig' ? 0 : before.joints.length);
  const clips = after.clips.filter((clip) => !before.clips.includes(clip)).map(({ name }) => name);
  return [
    ...(vertices > 0 ? [counted(vertices, 'vertex', 'vertices')] : []),
    ...(joints > 0 ? [counted(joints, 'joint')] : []),
    ...(joints === 0 && vertices === 0 && clips.length > 0
      ? [`${counted(clips.length, 'clip')} (${listed(clips, 3)})`]
      : []),
  ];
}

/** The skin that the baseline in a folder was written with. */
async function recordedSkin(character: Character, path: string | undefined): Promise<Skin> {
  const baseline = path === undefined ? undefined : await readBaseline(path);
  if (path === undefined || !baseline?.weightsHash)
    throw inputError('not-applicable', 'Its baseline holds no weights. Run "skinproof update" with images.');
  if (baseline.meshHash !== meshHashOf(new Analysis(character)))
    throw inputError(
      'not-applicable',
      'The mesh or the skeleton has changed since the baseline, whose weights no longer fit.',
    );
  const recorded = await readRecordedWeights(path, baseline, character);
  if (!recorded) throw inputError('invalid-file', 'The weights of its baseline are missing or damaged.');
  return skinOf(recorded);
}

/**
 * Reads a character, and returns the server's route handlers for it and its folder, with an id that every run on that
 * file shares.
 * @example const { routes } = await openFolder('hero.glb', {});
 */
export async function openFolder(
  file: string,
  options: ProjectOptions & ReadOptions,
): Promise<{ id: string; routes: Routes }> {
  const sources = new Sources(options, async (character, name, { step, skin }) => {
    requireChoice('step', step?.step, REBUILD_STEPS);
    // A recipe may name any file. A page names one in the folder, and sends its markers themselves.
    const clipsFrom = step.step === 'animate' ? { clipsFrom: await files.pathOf(step.clipsFrom) } : {};
    if (step.step === 'rig') requireMarkers(step.markers);
    const { config: path, allowOutside } = options;
    return run({ ...withFittingSkin(character, skin), name: files.givenPath(name) }, [{ ...step, ...clipsFrom }], {
      config: path,
      allowOutside,
    });
  });
  await sources.read(await realpath(file).catch(() => file));
  const ownPath = await realpath(file);
  const id = digest(ownPath);
  const files = new StudioFiles(file, ownPath, await openProject({ config: options.config }, true), options.config);

  const versionOf = async (source: Source): Promise<Version> => {
    const version = await sources.find(await files.pathOf(source?.name), source);
    if (version) return version;
    throw inputError(
      'file-access',
      `${source.name} is not what this page opened any more. Reload the page, and restore the edits.`,
    );
  };
  const characterOf = async (source: Source): Promise<Character> => (await versionOf(source)).character;

  const routes: Routes = {
    open: async (wanted) => {
      const path = await files.pathOf(wanted?.name ?? basename(ownPath));
      const { character, source } =
        (wanted && 'hash' in wanted && (await sources.find(path, wanted))) || (await sources.read(path));
      const { name } = source;
      const others = (await readdir(files.folder)).filter((other) => other !== name).sort();
      return {
        ...(await files.settings(name)),
        studio: id,
        source,
        character: toPlain({ ...character, name }),
        // The notes of a rebuild were told with its result.
        notes: source.rebuilds.length > 0 ? [] : character.notes,
        neighbours: others.filter((other) => CHARACTER_NAME.test(other)),
        clipFiles: others.filter((other) => CLIPS_NAME.test(other)),
        hasBaseline: (await files.goldenFolder(name)) !== undefined,
      };
    },
    appearance: async (source) => appearanceOf(await characterOf(source)),
    goldenSkin: async (source) => recordedSkin(await characterOf(source), await files.goldenFolder(source.name)),
    rebuild: async (source, rebuild) => {
      const before = await versionOf(source);
      const { character, source: next } = await sources.extend(before, rebuild);
      const added = describeRebuild(rebuild, before.character, character);
      const says = [
        added.length > 0 ? `Added ${added.join(' and ')}.` : 'Nothing needed changing.',
        ...character.notes,
      ].join(' ');
      return added.length > 0 ? { source: next, skin: skinOf(character), says } : { says };
    },
    neighbour: async (name) => toPlain({ ...(await readCharacter(await files.pathOf(name))), name }),
    stampOf: async (name) => stampOf(await files.pathOf(name)),
    save: async (name, source, skin, replaces) => {
      const [path, { character, original }] = [await files.pathOf(name), await versionOf(source)];
      const [edited, notes] = [withFittingSkin(character, skin), [] as string[]];
      await requireAvatarKept(name, source, original, edited);
      const write = (): Promise<void> => writeCharacter(path, edited, { onNote: (note) => notes.push(note) });
      return { ...(await writeIfFree(path, replaces, write)), notes };
    },
    markers: async (name) => {
      const path = await files.markerFile(name);
      const stamp = await stampOf(path);
      return stamp === undefined ? undefined : { markers: await readMarkers<AnyMarkers>(path), stamp };
    },
    saveMarkers: async (name, markers, replaces) => {
      const [path, text] = [await files.markerFile(name), markerFileOf(requireMarkers(markers))];
      return writeIfFree(path, replaces, () => writeAtomically(path, text));
    },
    savePose: async (name, pose) => {
      const poses = await files.poseFile(name);
      await poses.save(pose);
      return { ...(await files.settings(name)), poseFile: basename(poses.path) };
    },
    renamePose: async (name, pose, to) => {
      await (await files.poseFile(name)).rename(pose, to);
      return files.settings(name);
    },
  };
  return { id, routes };
}

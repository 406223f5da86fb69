// Loads the config, and resolves its settings for one file.

import { dirname, relative, resolve, sep } from 'node:path';
import type { VariantOptions } from '../../anatomy/variants.ts';
import type { Config } from '../../config/config-schema.ts';
import { CONFIG_SCHEMA, POSE_FILE_SCHEMA } from '../../config/config-schema.ts';
import { aboutFile } from '../../core/errors.ts';
import { requireShape } from '../../core/schema.ts';
import { matchesPattern } from '../../metrics/findings/limits.ts';
import type { JudgeOptions } from '../../metrics/judge.ts';
import type { PoseAngles } from '../../poses/angles.ts';
import { exists, readBytes } from './disk.ts';

const CONFIG_NAME = 'skinproof.config.json';
/** The file beside a character that the studio saves poses to, when the config names none. */
export const POSES_BESIDE = 'skinproof.poses.json';

/** A loaded config. Its `poses` include those of the pose files. */
export interface Project {
  /** The folder that the config's paths and the baselines' keys are relative to. */
  readonly root: string;
  readonly config: Config;
}

/** Where the config and the user's poses come from. */
export interface ProjectOptions {
  /** The path of a config, or a config itself. The command line looks for `skinproof.config.json`; the library does not. */
  readonly config?: string | Config | undefined;
  /** The path of a JSON file of your own poses, which are added to those of the config. */
  readonly poseFile?: string | undefined;
}

/**
 * Resolves a path from a config, which may have Windows separators.
 * @example const golden = pathIn(project.root, 'tests/golden');
 */
export function pathIn(root: string, path: string): string {
  return resolve(root, path.replaceAll('\\', '/'));
}

/**
 * A file's path from the project's root, with forward slashes. Baselines and overrides are keyed by it.
 * @example keyOf(project, 'models/hero.glb'); // 'models/hero.glb' if run from the root
 */
export function keyOf({ root }: Project, file: string): string {
  return relative(root, resolve(file)).split(sep).join('/');
}

/**
 * The path of the nearest `skinproof.config.json` in a folder or its ancestors, or undefined.
 * @example const project = await openProject({ config: await findConfig() });
 */
export async function findConfig(folder: string = process.cwd()): Promise<string | undefined> {
  const path = resolve(folder, CONFIG_NAME);
  if (await exists(path)) return relative('', path);
  return dirname(folder) === folder ? undefined : findConfig(dirname(folder));
}

/**
 * The poses of a pose file.
 * @example const [first] = await readPoses('poses.json');
 */
export async function readPoses(path: string): Promise<NonNullable<Config['poses']>> {
  const { parseUserJson } = await import('../../config/user-json.ts');
  return (await aboutFile(path, async () => requireShape(POSE_FILE_SCHEMA, parseUserJson(await readBytes(path)))))
    .poses;
}

/**
 * The project with the poses that were saved beside some characters. Only those that name their character count.
 * @example const project = await withPosesBeside(await openProject(options), ['models/hero.glb']);
 */
export async function withPosesBeside(project: Project, characters: readonly string[]): Promise<Project> {
  const poses = [...(project.config.poses ?? [])];
  for (const folder of new Set(characters.map(dirname))) {
    const path = resolve(folder, POSES_BESIDE);
    for (const pose of (await exists(path)) ? await readPoses(path) : [])
      if (pose.file !== undefined) poses.push({ ...pose, file: keyOf(project, resolve(folder, pose.file)) });
  }
  return { ...project, config: { ...project.config, poses } };
}

/**
 * Whether a path or pattern from a config matches a file's key. None matches every file.
 * @example matchesFile('characters/ogre*', 'characters/ogre.glb'); // true
 */
export function matchesFile(pattern: string | undefined, key: string): boolean {
  return matchesPattern((pattern ?? '*').replaceAll('\\', '/').replace(/^\.\//, '').replaceAll('**/', '*'), key);
}

/** The poses for one character. Of those with one name, the last that names the character wins. */
function posesFor(poses: readonly PoseAngles[], key: string): PoseAngles[] {
  const own = poses.filter(({ file }) => file !== undefined && matchesFile(file, key));
  const byName = new Map(own.map(({ file: _, ...pose }) => [pose.name, pose]));
  return [...poses.filter(({ file, name }) => file === undefined && !byName.has(name)), ...byName.values()];
}

/**
 * Loads and validates the config and the pose files. With `allowMissingPoses`, a pose file need not exist yet.
 * @example const { root, config } = await openProject({ config: 'skinproof.config.json' });
 */
export async function openProject(
  { config: given, poseFile }: ProjectOptions,
  allowMissingPoses: boolean = false,
): Promise<Project> {
  const root = typeof given === 'string' ? dirname(resolve(given)) : process.cwd();
  if (given === undefined && poseFile === undefined) return { root, config: {} };
  const { parseUserJson } = await import('../../config/user-json.ts');
  const config =
    typeof given === 'string'
      ? await aboutFile(given, async () => requireShape(CONFIG_SCHEMA, parseUserJson(await readBytes(given))))
      : requireShape(CONFIG_SCHEMA, given ?? {}, 'invalid-option');
  const poses = [...(config.poses ?? [])];
  for (const path of [config.poseFile && pathIn(root, config.poseFile), poseFile]) {
    if (path && (!allowMissingPoses || (await exists(path)))) poses.push(...(await readPoses(path)));
  }
  return { root, config: { ...config, poses } };
}

function withoutUndefined<Options extends object>(options: Options): Options {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Options;
}

/**
 * Merges the settings for one file: the config, then its matching overrides, then the caller's options.
 * @example const settings = settingsFor(project, 'hero.glb', { skinning: 'linear' });
 */
export function settingsFor<Options extends object>(
  project: Project,
  file: string,
  given: Options,
): Options & JudgeOptions & VariantOptions {
  const options: JudgeOptions & VariantOptions = given;
  const { config } = project;
  const key = keyOf(project, file);
  const applies = ({ file: pattern }: { file?: string }): boolean => matchesFile(pattern, key);
  const overrides = (config.overrides ?? []).filter(applies);
  const layers = [config, ...overrides, options];
  const merged = <Name extends 'roles' | 'meshTypes' | 'ranges' | 'budgets'>(name: Name): JudgeOptions[Name] =>
    Object.assign({}, ...layers.map((layer) => layer[name]));
  const settings: JudgeOptions & VariantOptions = {
    variants: layers.findLast((layer) => layer.variants !== undefined)?.variants,
    skinning: layers.findLast((layer) => layer.skinning)?.skinning,
    roles: merged('roles'),
    meshTypes: merged('meshTypes'),
    ranges: merged('ranges'),
    budgets: merged('budgets'),
    limits: { ...config.limits, ...options.limits },
    overrides: [
      ...overrides.map(({ pose, bone, mesh, limits = {} }) => ({ pose, bone, mesh, limits })),
      ...(options.overrides ?? []),
    ],
    accepted: [...(config.accepted ?? []).filter(applies), ...(options.accepted ?? [])],
    ownPoses: [...posesFor(config.poses ?? [], key), ...(options.ownPoses ?? [])],
  };
  return { clips: config.clips, ...withoutUndefined(given), ...settings };
}

/**
 * Loads the config, and merges its settings for one file with the caller's options.
 * @example const settings = await loadSettings(character.name, options);
 */
export async function loadSettings<Options extends ProjectOptions>(
  file: string,
  options: Options,
): Promise<Options & JudgeOptions & VariantOptions> {
  return settingsFor(await openProject(options), file, options);
}

/**
 * `loadSettings` for an operation that runs the user's poses, with those that were saved beside the file.
 * @example const { ownPoses } = await loadPoseSettings(character.name, options);
 */
export async function loadPoseSettings<Options extends ProjectOptions>(
  file: string,
  options: Options,
): Promise<Options & JudgeOptions & VariantOptions> {
  return settingsFor(await withPosesBeside(await openProject(options), [file]), file, options);
}

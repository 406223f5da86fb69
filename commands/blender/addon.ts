import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MESH_TYPES } from '../../anatomy/parts.ts';
import { OPERATION_OPTIONS } from '../../config/operation-options.ts';
import { inputError } from '../../core/errors.ts';
import type { OptionSpecs } from '../../core/options.ts';
import manifest from '../../package.json' with { type: 'json' };
import { BODY_OPTIONS, SKELETON_OPTIONS } from '../../solver/autorig/options.ts';
import { BIND_OPTIONS } from '../../solver/bind/options.ts';
import { OPERATIONS } from '../../solver/cleanup/operations.ts';
import { HELPER_OPTIONS } from '../../solver/helpers/options.ts';
import { builtFile } from '../io/built-files.ts';
import { readBytes, writeAtomically } from '../io/disk.ts';
import { BLENDER_NAMES } from './new-bones.ts';
import { JOB_VERSION } from './version.ts';

/** The options that Blender has its own means for: the list of meshes, Deform switches, locks, the selection and modifiers. */
const FROM_THE_SCENE = ['overwrite', 'include', 'bones', 'from', 'to', 'lock', 'region', 'preserveVolume', 'fitClips'];

function formOf(specs: OptionSpecs): OptionSpecs {
  return Object.fromEntries(
    Object.entries(specs).filter(
      ([key, spec]) =>
        !FROM_THE_SCENE.includes(key) && !('schema' in spec) && !('kind' in spec && /table|file|dir/.test(spec.kind)),
    ),
  );
}

/** What the add-on reads as it loads: the options of its panel, and where the command was when it wrote the zip. */
function installation(): object {
  const tools = Object.entries(OPERATIONS).filter(([, { settings }]) => !('table' in settings));
  return {
    jobVersion: JOB_VERSION,
    node: process.execPath,
    command: builtFile('cli.js'),
    meshTypes: MESH_TYPES,
    tools: Object.fromEntries(tools.map(([name, { about }]) => [name, about])),
    forms: {
      bind: formOf(BIND_OPTIONS),
      transfer: formOf(OPERATION_OPTIONS.transfer),
      skeleton: formOf({
        body: BODY_OPTIONS.body,
        ...SKELETON_OPTIONS,
        names: { ...SKELETON_OPTIONS.names, initial: BLENDER_NAMES },
      }),
      helpers: formOf(HELPER_OPTIONS),
      ...Object.fromEntries(tools.map(([name, { settings }]) => [name, formOf(settings)])),
    },
  };
}

const EXTENSION_MANIFEST = `schema_version = "1.0.0"
id = "skinproof"
version = "${manifest.version}"
name = "skinproof"
tagline = "Bind, check and fix skin weights in place"
maintainer = "The skinproof authors"
type = "add-on"
tags = ["Rigging"]
blender_version_min = "4.2.0"
license = ["SPDX:${manifest.license}"]

[permissions]
files = "Runs the skinproof command on temporary files"
`;

/**
 * Writes the Blender add-on as a zip, which Blender 3.4 installs as an add-on and 4.2 or later as an extension.
 * @example await blenderAddon('skinproof-blender.zip');
 */
export async function blenderAddon(output: string): Promise<void> {
  if (typeof output !== 'string' || !/\.zip$/i.test(output))
    throw inputError('invalid-option', 'The add-on is a zip. End the name in .zip.');
  const { strToU8, zipSync } = await import('fflate');
  const folder = builtFile('blender-scripts/skinproof');
  const files: Record<string, Uint8Array> = {
    'blender_manifest.toml': strToU8(EXTENSION_MANIFEST),
    'installation.json': strToU8(JSON.stringify(installation(), null, 2)),
  };
  for (const name of (await readdir(folder)).filter((each) => each.endsWith('.py')).sort())
    files[name] = await readBytes(join(folder, name));
  // Blender reads bl_info without running the file, so the version has to stand in its text.
  const version = `"version": (${manifest.version.split(/\D/, 3).join(', ')})`;
  files['__init__.py'] = strToU8(Buffer.from(files['__init__.py']).toString().replace('"version": (0, 0, 0)', version));
  await writeAtomically(output, zipSync({ skinproof: files }));
}

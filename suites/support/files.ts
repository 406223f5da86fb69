import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import validator from 'gltf-validator';
import { onTestFinished, test } from 'vitest';
import { decodeCharacter } from '../../formats/decode.ts';
import { writeGlb, writeGltfParts } from '../../formats/gltf/write.ts';

export const ROOT = resolve(import.meta.dirname, '../..');

/** Whether this is `npm test`, which leaves what needs another program to `npm run test:external`. */
export const IS_QUICK = import.meta.env?.MODE === 'quick';

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'skinproof-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs the built command, in a new process each time. */
export function commandIn(cwd, env = {}) {
  return (...words) =>
    spawnSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...words.flatMap((word) => word.split(' '))], {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, GITHUB_STEP_SUMMARY: '', ...env },
      maxBuffer: 2 ** 28,
    });
}

export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path.slice(folder.length + 1), readFileSync(path, 'base64')]),
  );
}

/** The codes of the Khronos validator's errors. */
export async function validatorErrors(bytes, path = '.') {
  const externalResourceFunction = async (uri) =>
    new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri))));
  const { issues } = await validator.validateBytes(new Uint8Array(bytes), { externalResourceFunction, maxIssues: 0 });
  return [...new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code))];
}

export const readBytesAsCharacter = (bytes) =>
  decodeCharacter('memory.glb', bytes, () => Promise.reject(new Error('no resources')));
export const throughFile = async (character) => readBytesAsCharacter(await writeGlb(character));
export const jsonOfGlb = (bytes) =>
  JSON.parse(
    Buffer.from(bytes)
      .subarray(20, 20 + Buffer.from(bytes).readUInt32LE(12))
      .toString(),
  );

/** The bytes of a `.gltf` of a character, after `change` has had its JSON and its buffer. */
export async function alteredGltf(character, change) {
  const parts = await writeGltfParts(character);
  const json = JSON.parse(JSON.stringify(parts.json));
  const floats = (index) =>
    new Float32Array(parts.binary.buffer, json.bufferViews[json.accessors[index].bufferView].byteOffset);
  change(json, floats);
  json.buffers[0].uri ??= `data:application/octet-stream;base64,${Buffer.from(parts.binary).toString('base64')}`;
  return Buffer.from(JSON.stringify(json));
}

/** A test that needs a program. Without it the test is skipped with a message, or fails where skips are not allowed. */
export function testWith(program, found) {
  return (name, body) =>
    test(name, async (context) => {
      context.skip(IS_QUICK, `It needs ${program}, and runs in npm run test:external`);
      if (!found && process.env.SKINPROOF_NO_SKIP) throw new Error(`${program} is missing.`);
      context.skip(!found, `${program} is not installed`);
      await body();
    });
}

// What differs on Windows, with its path separator and its file system errors put in.
import { promises, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeAtomically } from '../../commands/io/disk.ts';
import { listFiles } from '../../commands/io/list-files.ts';
import { scratch } from '../support/files.ts';

/** The module under test has imported `rename` already, so its binding is brought in step. */
function spyOnRename() {
  const spy = vi.spyOn(promises, 'rename');
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

const failure = (code) => Object.assign(new Error(code), { code });

test('a rename that a virus scanner holds up is tried again', async () => {
  const path = join(scratch(), 'hero.glb');
  const rename = spyOnRename().mockRejectedValueOnce(failure('EPERM')).mockRejectedValueOnce(failure('EBUSY'));
  await writeAtomically(path, 'new');
  expect([readFileSync(path, 'utf8'), rename.mock.calls.length]).toEqual(['new', 3]);
});

test('a file that stays locked is left as it was, with nothing beside it', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'hero.glb'), 'old');
  spyOnRename().mockRejectedValue(failure('EPERM'));
  await expect(writeAtomically(join(folder, 'hero.glb'), 'new')).rejects.toThrow('Permission is denied');
  expect([readdirSync(folder), readFileSync(join(folder, 'hero.glb'), 'utf8')]).toEqual([['hero.glb'], 'old']);
});

test.each([
  [['cast\\*.glb'], ['a.glb']],
  [['.\\cast\\**\\*.glb'], ['a.glb', 'b.glb']],
  [['cast\\old\\b.glb'], ['b.glb']],
  [['cast\\', '!cast\\old'], ['a.glb']],
])('%j, which the shell left as it is, names %j', async (patterns, names) => {
  const folder = scratch();
  for (const file of ['cast/a.glb', 'cast/old/b.glb']) await writeAtomically(join(folder, file), '');
  const files = await listFiles(patterns, folder, '\\');
  expect(files.map((file) => file.split(/[\\/]/).at(-1))).toEqual(names);
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual(names.map(() => ''));
});

// `.ci/run` runs this on every supported Node, whose engines compile WebAssembly in different ways.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { corpusFiles } from '../../bench/corpus.ts';
import { commandIn, IS_QUICK, ROOT, scratch } from '../support/files.ts';

// Twenty new processes are left to `npm run test:external`.
test.skipIf(IS_QUICK)('the command starts twenty times of twenty', () => {
  const run = commandIn(scratch());
  // A command that is refused for its input has compiled the kernels; `--version` has not.
  for (let i = 0; i < 20; i++)
    expect(run('inspect missing.glb')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^skinproof: missing\.glb: .*\n$/),
    });
});

test('V8 accepts the stored bytecode, also after the flags for the kernels were set', () => {
  // V8 prints a line for each piece of bytecode that it is given. The flag that asks for this is not one that it compares.
  const { stdout } = spawnSync(
    process.execPath,
    ['--profile-deserialization', 'dist/cli.js', 'inspect', 'missing.glb'],
    {
      cwd: ROOT,
      encoding: 'utf8',
    },
  );
  const isSameNode = readFileSync(join(ROOT, 'dist/cli.js'), 'utf8').includes(process.version);
  const { size } = statSync(join(ROOT, 'dist/command.js.bytecode'));
  expect(stdout.includes(`Deserializing from ${size} bytes`)).toBe(isSameNode);
  expect(stdout).not.toMatch(/Cached code failed check/);
});

test.each(corpusFiles('characters/lumberjack.glb'))('bind, update and check run on a real character', (file) => {
  const run = commandIn(scratch());
  for (const call of [
    `bind ${file} --overwrite -o hero.glb`,
    'update hero.glb --golden golden',
    'check hero.glb --golden golden',
  ])
    expect(run(call), call).toMatchObject({ status: 0, stderr: '' });
});

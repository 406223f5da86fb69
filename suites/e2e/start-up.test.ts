// `.ci/run` runs this on every supported Node, whose engines compile WebAssembly in different ways.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { corpusFiles } from '../../bench/corpus.ts';
import { commandIn, ROOT, scratch } from '../support/files.ts';

test('the command starts twenty times of twenty', () => {
  const run = commandIn(scratch());
  // A command that is refused for its input has compiled the kernels; `--version` has not.
  for (let i = 0; i < 20; i++)
    expect(run('inspect missing.glb')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^skinproof: missing\.glb: .*\n$/),
    });
});

test('the bytecode cache is written once, replaced when damaged, and not needed', () => {
  const folder = scratch();
  for (const name of readdirSync(join(ROOT, 'dist')).filter((each) => /^(cli|command-\w+)\.js$/.test(each)))
    cpSync(join(ROOT, 'dist', name), join(folder, name));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const start = (): string[] => {
    const result = spawnSync(process.execPath, [join(folder, 'cli.js'), '--version'], { encoding: 'utf8' });
    expect(result).toMatchObject({ status: 0, stderr: '' });
    return readdirSync(folder).flatMap((name) => (name.endsWith('.cache') ? join(folder, name) : []));
  };
  const [cache] = start();
  const { size, mtimeMs } = statSync(cache);
  expect(start()).toEqual([cache]);
  expect(statSync(cache).mtimeMs).toBe(mtimeMs);
  truncateSync(cache, size >> 1);
  expect([start(), start()]).toEqual([[], [cache]]);
  rmSync(cache);
  mkdirSync(cache);
  expect(start()).toEqual([cache]);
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

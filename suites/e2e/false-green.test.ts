// Ways in which a gate could pass without having checked.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { check, update } from '../../commands/check.ts';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { range } from '../../core/numbers.ts';
import { mergeReports, toReport } from '../../gate/report.ts';
import { githubAnnotations, githubSummary } from '../../gate/reporters/github.ts';
import { verdictOf } from '../../gate/reporters/text.ts';
import { launchChrome } from '../../renders/chrome.ts';
import { commandLineIn } from '../support/command.ts';
import { ROOT, scratch } from '../support/files.ts';
import { coarseBound, forearmOnThigh, paintPatch } from '../support/shapes.ts';

const QUICK = { poses: ['rest'], threads: 1 };

async function folderWith(...names) {
  const folder = scratch();
  for (const name of names) await writeCharacter(join(folder, name), await coarseBound());
  return (path = '') => join(folder, path);
}

afterEach(() => vi.unstubAllEnvs());

test('an empty golden folder is an error, which leaves no earlier report standing', async () => {
  const [body, report] = [await coarseBound(), scratch()];
  await check(body, { ...QUICK, report });
  writeFileSync(join(report, 'mine.txt'), 'kept');
  await expect(check(body, { ...QUICK, report, golden: '' })).rejects.toThrow(/golden.* is empty/);
  expect(readdirSync(report).sort()).toEqual(['mine.txt', 'pictures']);
});

test.each([
  'check a.glb --shard half --report report',
  'check a.glb --report=report --no-such-flag',
  'check a.glb --report report --reporter pdf',
  'update a.glb --threads 0 --report report',
  'merge no-such-shard -o report',
])('%s exits 2, and leaves no earlier report standing', async (command) => {
  const folder = scratch();
  mkdirSync(join(folder, 'report'));
  for (const name of ['report.json', 'junit.xml', 'mine.txt']) writeFileSync(join(folder, 'report', name), '{}');
  expect([(await commandLineIn(folder)(command)).status, readdirSync(join(folder, 'report'))]).toEqual([
    2,
    ['mine.txt'],
  ]);
});

test('an accepted finding covers only its own size and place', async () => {
  const known = forearmOnThigh(await coarseBound());
  const strays = async (character, ...entries) => {
    const accepted = entries.map((entry) => ({
      code: 'stray-influence',
      bone: 'thigh.L',
      reason: 'a tether',
      ...entry,
    }));
    const { findings } = (await check(character, { ...QUICK, config: { accepted } })).characters[0];
    return findings.filter(({ code, accepted: reason }) => code === 'stray-influence' && !reason);
  };
  const [{ value, place }] = await strays(known);
  const worse = paintPatch(known, [0.05, 1.66, 0.07], 0.04, { 'thigh.L': 1 });
  expect(await strays(known, { max: 1.01 * value, place })).toEqual([]);
  expect(await strays(known, { max: 0.9 * value })).not.toEqual([]);
  expect(await strays(known, {})).toEqual([]);
  expect(await strays(worse, { place })).not.toEqual([]);

  // An entry without a place stands for one, and the places that the message offers accept both.
  const [{ message }] = await strays(worse, {});
  const places = message.match(/\{.*?\}/g).map((text) => ({ place: JSON.parse(text) }));
  expect([places.length, await strays(worse, ...places)]).toEqual([2, []]);
});

test('shards of different lists of files do not merge into a pass', async () => {
  const at = await folderWith('a.glb', 'b.glb');
  const shard = (index, files) => check(files.map(at), { ...QUICK, shard: { index, count: 2 } });
  const first = await shard(1, ['a.glb', 'b.glb']);
  expect(mergeReports([first, await shard(2, ['a.glb', 'b.glb'])]).ok).toBe(true);
  expect(mergeReports([first, await shard(2, ['a.glb'])]).problems).toEqual([
    expect.stringContaining('different lists'),
  ]);
});

test('the cache sees the buffer of a JSON glTF under any name', async () => {
  const at = await folderWith('a.gltf');
  renameSync(at('a.gltf'), at('a.vrm'));
  const run = async () => (await check(at('a.vrm'), { ...QUICK, cache: at('cache') })).characters[0].unchanged;
  expect([await run(), await run()]).toEqual([undefined, true]);
  const buffer = at(JSON.parse(readFileSync(at('a.vrm'), 'utf8')).buffers[0].uri);
  writeFileSync(buffer, Buffer.concat([readFileSync(buffer), Buffer.alloc(4)]));
  expect(await run()).toBeUndefined();
});

test('a pattern with ! leaves files of a folder out', async () => {
  const at = await folderWith('cast/a.glb', 'cast/old/b.glb');
  const { characters } = await check([at('cast'), `!${at('cast/old')}`], QUICK);
  expect(characters.map(({ file }) => file.split('/').at(-1))).toEqual(['a.glb']);
});

test('an orphaned baseline fails the run with failOnOrphans alone', async () => {
  const at = await folderWith('a.glb', 'b.glb');
  const options = { ...QUICK, golden: at('golden') };
  await update(at(), { ...options, images: false });
  rmSync(at('b.glb'));
  expect((await check(at(), options)).ok).toBe(true);
  expect((await check(at(), { ...options, config: { failOnOrphans: true } })).ok).toBe(false);
});

test.runIf(existsSync('/dev/full'))('a result that cannot be printed exits 2', async () => {
  const at = await folderWith('a.glb');
  const { status, stderr } = spawnSync(
    process.execPath,
    [join(ROOT, 'dist/cli.js'), 'check', at('a.glb'), '--poses', 'rest'],
    {
      stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
      encoding: 'utf8',
    },
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('could not be written')]);
});

test('GitHub gets the worst findings within its limits, and is told of the rest', () => {
  const characters = range(40).map((i) => ({
    file: `${i}.glb`,
    ok: i < 10,
    poses: [],
    skipped: [],
    notes: [],
    findings: [
      {
        code: 'tear',
        severity: i < 10 ? 'warning' : 'error',
        pose: 'squat',
        mesh: 'Body',
        bones: [],
        message: 'x'.repeat(30_000),
        cause: '',
        remedy: '',
        displacement: i / 100,
      },
    ],
  }));
  const report = toReport(characters);
  const errors = githubAnnotations(report)
    .split('\n')
    .filter((line) => line.startsWith('::error'));
  expect([errors.length, errors[0].slice(0, 19), errors[9]]).toEqual([
    10,
    '::error file=39.glb',
    expect.stringContaining('21 more errors'),
  ]);
  const summary = githubSummary(report);
  expect(summary.length).toBeLessThan(2 ** 20);
  expect([summary.match(/\*\*failed\*\*/g).length, summary.includes('did not fit here')]).toEqual([30, true]);
  expect(verdictOf(report)).toBe('Failed: 30 of 40 characters failed.');
});

test.skipIf(process.platform === 'win32')('every browser that is found is tried, and gives its reason', async () => {
  const folder = scratch();
  const edge = join(folder, 'Microsoft/Edge/Application');
  mkdirSync(edge, { recursive: true });
  const fail = (path, reason) => writeFileSync(path, `#!/bin/sh\necho ${reason} >&2\nexit 1\n`, { mode: 0o755 });
  fail(join(folder, 'chromium'), 'no libnss3');
  fail(join(edge, 'msedge.exe'), 'no display');
  for (const [name, value] of [
    ['PATH', folder],
    ['LOCALAPPDATA', folder],
    ['SKINPROOF_CHROME', ''],
  ])
    vi.stubEnv(name, value);
  await expect(launchChrome()).rejects.toThrow(/no libnss3.*no display/);
});

test('every file and character of a batch is reported once and in order, at any thread count', async () => {
  const at = await folderWith('a.glb', 'c.glb', 'd.glb');
  writeFileSync(at('b.glb'), 'no model');
  const inputs = [{ ...(await coarseBound()), name: 'held' }, at()];
  const [one, three] = [await check(inputs, QUICK), await check(inputs, { ...QUICK, threads: 3 })];
  expect(three).toEqual(one);
  expect(one.characters.map(({ file, error }) => [file.slice(-5), error !== undefined])).toEqual(
    ['a.glb', 'b.glb', 'c.glb', 'd.glb', 'held'].map((name) => [name, name === 'b.glb']),
  );
});

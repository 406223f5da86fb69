// `v1/` holds what the first release offered and wrote. Never rewrite it: it stands for what users have.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCharacter, writeCharacter } from '../../index.ts';
import { commandLineIn } from '../support/command.ts';
import { ROOT, scratch, testWith } from '../support/files.ts';
import { forearmOnThigh, maxOf, paint, verticesOf } from '../support/shapes.ts';
import { interfaceOf } from './interface.ts';

const RELEASED = join(import.meta.dirname, 'v1');
const stored = (name) => JSON.parse(readFileSync(join(RELEASED, name), 'utf8'));
const codesOf = ({ findings }) => findings.map(({ code }) => code);

function project() {
  const folder = scratch();
  cpSync(RELEASED, folder, { recursive: true });
  return { folder, run: commandLineIn(folder), at: (name) => join(folder, name) };
}

test('every released flag, export and type is still there', async () => {
  const offered = await interfaceOf(ROOT);
  for (const [kind, names] of Object.entries(stored('interface.json')))
    expect(
      names.filter((name) => !offered[kind].includes(name)),
      kind,
    ).toEqual([]);
});

testWith('a project that has the package', true)('a script that uses the released library still runs', () => {
  const { folder, at } = project();
  mkdirSync(at('node_modules'));
  symlinkSync(ROOT, at('node_modules/skinproof'), 'junction');
  expect(spawnSync(process.execPath, ['use-library.mjs'], { cwd: folder, encoding: 'utf8' })).toMatchObject({
    stdout: 'done\n',
    stderr: '',
  });
});

test('a released config, pose file and golden folder still pass the characters that they passed', async () => {
  const { status, stdout } = await project().run('check --json');
  const { ok, characters } = JSON.parse(stdout);
  expect([status, ok, characters.map(({ file }) => file)]).toEqual([0, true, ['beast.glb', 'hero.glb']]);
  expect(characters[1].poses.map(({ name }) => name)).toEqual(expect.arrayContaining(['wave', 'nod']));
});

test('a released golden folder still catches a regression, in figures and in pictures', async () => {
  const { run, at } = project();
  await writeCharacter(at('hero.glb'), forearmOnThigh(await readCharacter(at('hero.glb'))));
  const beast = await readCharacter(at('beast.glb'));
  const head = beast.joints.find(({ name }) => name === 'head').bind.slice(12, 15);
  await writeCharacter(
    at('beast.glb'),
    paint(beast, ([x, , z]) => (x > 0 && z > head[2] ? { neck: 1 } : undefined)),
  );
  const { status, stdout } = await run('check --json');
  expect(status).toBe(1);
  for (const character of JSON.parse(stdout).characters)
    expect(codesOf(character), character.file).toEqual(expect.arrayContaining(['regression', 'image-changed']));
});

test('a released report merges, with all that it held', async () => {
  const { status, stdout } = await project().run('merge report -o merged --json');
  expect([status, JSON.parse(stdout).characters]).toEqual([0, stored('report/report.json').characters]);
});

test('a released marker file builds a skeleton on its markers', async () => {
  const { run, at } = project();
  expect(
    (await run('rig hero.glb --overwrite --no-bind --markers markers.json --names rigify -o rigged.glb')).status,
  ).toBe(0);
  const { joints } = await readCharacter(at('rigged.glb'));
  const { wrist } = stored('markers.json').left;
  const built = joints.find(({ name }) => /hand\.L$/.test(name)).bind.slice(12, 15);
  expect(maxOf(built.map((value, axis) => Math.abs(value - wrist[axis])))).toBeLessThan(0.01);
});

test('a released recipe runs, and imports a released weights file', async () => {
  const { run, at } = project();
  expect((await run('run hero.glb -o cooked.glb')).status).toBe(0);
  const { bones, meshes } = stored('weights.json');
  const vertices = verticesOf(await readCharacter(at('cooked.glb')), 'Body');
  const gaps = meshes[0].weights.flatMap((pairs, v) =>
    pairs?.length <= 3 ? pairs.map(([bone, value]) => Math.abs(vertices[v].weights[bones[bone]] - value)) : [],
  );
  expect(gaps.length).toBeGreaterThan(20);
  expect(maxOf(gaps)).toBeLessThan(1e-6);
});

import { spawn, spawnSync } from 'node:child_process';
import events from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { decodePng } from '../../renders/png.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { commandLineIn } from '../support/command.ts';
import { contentsOf, IS_QUICK, ROOT, scratch } from '../support/files.ts';
import { withoutSkeleton } from '../support/rigs.ts';
import { coarseBound, coarseHumanoid, forearmOnThigh, once, verticesOf, weightFaults } from '../support/shapes.ts';

const dense = once(() => humanoidSample(3));

async function project(env?) {
  const folder = scratch();
  const files = {
    'hero.glb': coarseHumanoid(),
    'good.glb': await coarseBound(),
    'bad.glb': forearmOnThigh(await coarseBound()),
    'mesh.glb': withoutSkeleton(coarseHumanoid()),
  };
  for (const [name, character] of Object.entries(files)) await writeCharacter(join(folder, name), character);
  return { folder, run: commandLineIn(folder, env), at: (name) => join(folder, name) };
}

test('bind, update and check, end to end', async () => {
  const { run, at } = await project();
  expect(JSON.parse((await run('bind hero.glb -o bound.glb --json')).stdout)).toMatchObject({
    meshes: { 0: { method: 'fit' } },
    timings: { solveSeconds: expect.any(Number) },
  });
  expect((await run('update bound.glb --golden golden/')).status).toBe(0);
  expect(await run('check bound.glb --golden golden/ --report out/')).toMatchObject({ status: 0, stderr: '' });
  const page = readFileSync(at('out/index.html'), 'utf8');
  expect([page.includes('data:image/png'), /(src|href)="(?!data:)/.test(page)]).toEqual([true, false]);
  copyFileSync(at('bad.glb'), at('bound.glb'));
  const failed = await run('check bound.glb --golden golden/ --poses squat --json');
  expect([failed.status, JSON.parse(failed.stdout).ok]).toEqual([1, false]);
  rmSync(at('bound.glb'));
  expect((await run('check good.glb --golden golden/ --poses squat')).stdout).toContain('Orphaned baseline');
});

test('a bad file or call exits 2 with one message, and writes nothing', async () => {
  const { run, at, folder } = await project();
  writeFileSync(at('empty.glb'), '');
  writeFileSync(at('cut.glb'), readFileSync(at('good.glb')).subarray(0, 9000));
  writeFileSync(at('lfs.glb'), 'version https://git-lfs.github.com/spec/v1\n');
  const before = readdirSync(folder);
  const files = {
    'missing.glb': 'no such file',
    'empty.glb': 'empty',
    'cut.glb': 'cut short',
    'lfs.glb': 'git lfs pull',
    'mesh.glb': 'no skeleton',
  };
  const calls = [
    ...Object.entries(files).flatMap(([file, cause]) =>
      [`bind ${file} -o out.glb`, `check ${file} --report out`].map((call) => [call, `${file}: .*${cause}`]),
    ),
    ['bind good.glb -o out.glb', '--overwrite'],
    ['bind hero.glb -o out.txt', 'End it in .glb'],
    ['bind hero.glb --bones hipz -o out.glb', 'Did you mean "hips"'],
    ['weights prune good.glb --threshold 0.5 -o out.glb', 'from 0.001 to 0.1'],
    ['weights smooth good.glb --mesh Shirts -o out.glb', 'Did you mean "Shirt"'],
    ['weights miror good.glb', 'Did you mean mirror'],
    ['check *.vrm', 'No file matches'],
    ['update good.glb', '--golden'],
  ];
  for (const [call, message] of calls)
    expect(await run(call), call).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^skinproof: .*${message}.*\n$`)),
    });
  expect(readdirSync(folder)).toEqual(before);
});

// A solve takes workers only on a dense mesh, which is left to `npm run test:external`.
test.skipIf(IS_QUICK)('the thread count changes no byte', async () => {
  const { run, at } = await project();
  await writeCharacter(at('dense.glb'), dense());
  for (const threads of [1, 3]) {
    await run(`bind dense.glb --method heat --threads ${threads} -o ${threads}/dense.glb`);
    await run(`update good.glb bad.glb --poses squat,fist --golden ${threads} --threads ${threads}`);
  }
  expect(Object.keys(contentsOf(at('1')))).toHaveLength(9);
  expect(contentsOf(at('3'))).toEqual(contentsOf(at('1')));
});

test('a team: the config, shards, merge, one bad file, and unchanged files', async () => {
  const { run, at } = await project({ GITHUB_STEP_SUMMARY: 'job.md' });
  mkdirSync(at('cast'));
  for (const name of ['a', 'b']) copyFileSync(at('good.glb'), at(`cast/${name}.GLB`));
  writeFileSync(
    at('poses.json'),
    JSON.stringify({ poses: [{ name: 'wave', right: { arm: { raise: 120 }, elbow: 60 } }] }),
  );
  writeFileSync(at('skinproof.config.json'), JSON.stringify({ files: ['cast/*.glb'], poseFile: 'poses.json' }));
  for (const shard of [1, 2, 3])
    expect((await run(`check --poses wave --shard ${shard}/3 --report s${shard}`)).status).toBe(0);
  expect(JSON.parse((await run('merge s1 s2 s3 -o all --json')).stdout)).toMatchObject({
    ok: true,
    characters: [{ poses: [{ name: 'wave' }] }, { file: 'cast/b.GLB' }],
  });
  expect(existsSync(at('all/pictures/cast/b.GLB/wave-stretch.png'))).toBe(true);
  expect((await run('merge s1 s3 -o some')).status).toBe(1);

  const unchanged = async () =>
    JSON.parse((await run('check --poses wave --skip-unchanged --json')).stdout).characters.map(
      (character) => character.unchanged,
    );
  expect([await unchanged(), await unchanged()]).toEqual([
    [undefined, undefined],
    [true, true],
  ]);
  copyFileSync(at('bad.glb'), at('cast/b.GLB'));
  expect(await unchanged()).toEqual([true, undefined]);

  writeFileSync(at('cast/0.glb'), 'no model');
  const batch = await run('check --poses squat --reporter github');
  expect(batch).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('::error file=cast/b.GLB,title=stray-influence'),
  });
  expect(readFileSync(at('job.md'), 'utf8')).toContain('2 of 3 characters failed');
  expect((await run('check bad.glb --poses squat --reporter junit')).stdout).toContain(
    '<failure type="stray-influence"',
  );
  writeFileSync(at('strict.json'), JSON.stringify({ limits: { 'volume-loss': { warning: 0.05 } } }));
  const strictly = async (level) =>
    (await run(`check good.glb --poses squat --config strict.json --fail-on ${level}`)).status;
  expect([await strictly('error'), await strictly('warning')]).toEqual([0, 1]);
});

test('Ctrl-C stops a long bind, and leaves the file as it was', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'dense.glb'), dense());
  const before = contentsOf(folder);
  const child = spawn(
    process.execPath,
    [join(ROOT, 'dist/cli.js'), 'bind', 'dense.glb', '--no-proxy', '-o', 'dense.glb'],
    { cwd: folder },
  );
  setTimeout(() => child.kill('SIGINT'), 700);
  expect(await events.once(child, 'exit')).toEqual([null, 'SIGINT']);
  expect(contentsOf(folder)).toEqual(before);
});

test.runIf(process.platform !== 'win32')('a write that finds no room leaves the file as it was', async () => {
  const { folder } = await project();
  const before = contentsOf(folder);
  const script = `trap '' XFSZ; ulimit -f 50; exec "$0" "$1" weights smooth good.glb -o good.glb`;
  expect(
    spawnSync('sh', ['-c', script, process.execPath, join(ROOT, 'dist/cli.js')], { cwd: folder, encoding: 'utf8' }),
  ).toMatchObject({ status: 2, stderr: expect.stringContaining('good.glb: The file would be larger') });
  expect(contentsOf(folder)).toEqual(before);
});

test('the toolbox', async () => {
  const { run, at } = await project();
  writeFileSync(at('bones.txt'), '\ufeffhips\r\nchest\r\n');
  const calls = {
    'inspect hero.glb': /Plate +rigid +not bound/,
    'bind mesh.glb --skeleton hero.glb --bones-file bones.txt --mesh Eyes=skip --method heat -o two.glb':
      /Eyes \(skip\): skipped/,
    'unbind good.glb --mesh Shirt -o loose.glb': /Took the skin off Shirt/,
    'weights unweighted loose.glb -o bare.png': /Shirt: \d+ vertices/,
    'transfer loose.glb --from Body --to Shirt -o dressed.glb': /Shirt: changed/,
    'transfer good.glb mesh.glb hero.glb -o many': /Wrote many.mesh.glb/,
    'weights bleeding bad.glb': /thigh\.L/,
    'weights export good.glb -o weights.json': /Wrote/,
    'weights import bad.glb --from weights.json -o back.glb': /Body: changed/,
    'compare good.glb bad.glb --poses squat --report compared': /squat: the skin moves[^$]*New: error stray-influence/,
    'fix bad.glb --poses squat --report fixed -o bad.glb': /Mended error stray-influence/,
    'fingers good.glb -o hands.glb': /finger bleed from/,
    'render good.glb --pose fist --view close-up --azimuth -40 --elevation 20 --bone index.01.L --size 200 -o fist.png':
      /Wrote/,
  };
  for (const [call, output] of Object.entries(calls))
    expect(await run(call), call).toMatchObject({ status: 0, stdout: expect.stringMatching(output) });
  expect(
    new Set(verticesOf(await readCharacter(at('two.glb'))).flatMap(({ weights }) => Object.keys(weights))),
  ).toEqual(new Set(['hips', 'chest']));
  expect(decodePng(readFileSync(at('fist.png'))).width).toBe(200);
  expect(['compared', 'fixed'].map((folder) => readdirSync(at(folder)))).toEqual([['squat.png'], ['squat.png']]);
});

test('a recipe rigs a bare mesh from the markers beside its config', async () => {
  const { run, at } = await project();
  const left = { shoulder: [0.19, 1.42, 0], wrist: [0.69, 1.42, 0], ankle: [0.1, 0.09, -0.01] };
  const markers = { chin: [0, 1.57, 0.1], neck: [0, 1.5, 0], spineRoot: [0, 0.97, 0], left };
  const step = { step: 'rig', markers: 'markers.json', names: 'unreal', fingers: false, method: 'envelope' };
  mkdirSync(at('art'));
  writeFileSync(at('art/markers.json'), JSON.stringify(markers));
  writeFileSync(at('art/config.json'), JSON.stringify({ recipes: { hero: [step, { step: 'prune' }] } }));
  expect(await run('run mesh.glb --config art/config.json -o rigged.glb')).toMatchObject({ status: 0, stderr: '' });
  const rigged = await readCharacter(at('rigged.glb'));
  expect(rigged.joints.find(({ name }) => name === 'hand_l').bind[12]).toBeCloseTo(0.69, 2);
  expect(weightFaults(rigged)).toEqual([]);
});

test('a recipe gives what its steps give one by one', async () => {
  const { run, at } = await project();
  const steps = [
    { step: 'bind', method: 'heat' },
    { step: 'transfer', from: ['Body'], to: ['Shirt'] },
    { step: 'attach', mesh: ['Plate'], bone: 'chest' },
  ];
  writeFileSync(
    at('skinproof.config.json'),
    JSON.stringify({ recipes: { hero: steps, wrong: [...steps, { step: 'prune', treshold: 0.1 }] } }),
  );
  expect((await run('run hero.glb --recipe hero -o cooked.glb')).status).toBe(0);
  for (const call of ['transfer good.glb --from Body --to Shirt', 'weights attach good.glb --mesh Plate --bone chest'])
    await run(call, '-o good.glb');
  const rounded = async (name) =>
    verticesOf(await readCharacter(at(name))).map(({ weights }) => Object.keys(weights).sort());
  expect(await rounded('cooked.glb')).toEqual(await rounded('good.glb'));
  expect((await run('run hero.glb --recipe wrong -o never.glb')).stderr).toContain('Did you mean "threshold"');
});

test('the help says what each flag does that turns a default off', async () => {
  const run = commandLineIn(scratch());
  const help = (await Promise.all(['bind', 'transfer', 'rig', 'check'].map((name) => run(name, '--help'))))
    .map(({ stdout }) => stdout)
    .join('');
  expect(help).toMatch(/--no-proxy +\w/);
  expect(help.match(/^ {2}--no-\S+ *$/gm)).toBeNull();
});

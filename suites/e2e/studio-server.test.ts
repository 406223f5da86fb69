import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { readPoses } from '../../commands/io/project.ts';
import { skinOf } from '../../studio/skin.ts';
import { pack, unpack } from '../../studio/wire.ts';
import { commandIn, contentsOf, ROOT } from '../support/files.ts';
import { coarseHumanoid } from '../support/shapes.ts';
import { serve } from '../support/studio.ts';

async function statusOf(url, path, headers = {}, method = 'GET') {
  const [response] = await once(
    request({ host: url.hostname, port: url.port, path, headers, method }).end(),
    'response',
  );
  return response.resume().statusCode;
}

async function ask(url, route, ...values) {
  const response = await fetch(`${url.origin}/${route}${url.search}`, { method: 'POST', body: pack(values) });
  return unpack(new Uint8Array(await response.arrayBuffer()));
}

test('it wants its token, and refuses a foreign Host or Origin', async () => {
  const [{ url }, other] = [await serve(coarseHumanoid()), await serve(coarseHumanoid())];
  expect(url.hostname).toBe('127.0.0.1');
  expect(await statusOf(url, `/${url.search}`, { origin: url.origin })).toBe(200);
  const refused = [
    statusOf(url, '/'),
    statusOf(url, '/studio-page.js'),
    statusOf(url, '/open', {}, 'POST'),
    statusOf(url, `/${other.url.search}`),
    statusOf(url, `/${url.search}`, { host: `example.test:${url.port}` }),
    statusOf(url, `/open${url.search}`, { origin: 'http://example.test' }, 'POST'),
    statusOf(url, `/open${url.search}`, { origin: other.url.origin }, 'POST'),
  ];
  expect(await Promise.all(refused)).toEqual(refused.map(() => 403));
  expect(await statusOf(url, `/../package.json${url.search}`)).toBe(404);
  expect(await statusOf(url, `/save${url.search}`, {}, 'POST')).toBe(400);
});

test('it reads and writes only in the folder of its file', async () => {
  const { url, folder } = await serve(coarseHumanoid());
  const outside = join(folder, '../outside.glb');
  await writeCharacter(outside, coarseHumanoid());
  symlinkSync(outside, join(folder, 'link.glb'));
  const { source } = (await ask(url, 'open')).value;
  const before = contentsOf(join(folder, '..'));
  for (const name of ['../outside.glb', '..\\outside.glb', outside, 'link.glb', 'below/new.glb', '..', '']) {
    for (const route of ['neighbour', 'savePose', 'renamePose'])
      expect((await ask(url, route, name)).error).toContain('not in the folder');
    expect((await ask(url, 'open', { name })).error).toContain('not in the folder');
    const rebuild = { step: { step: 'animate', clipsFrom: name }, skin: skinOf(coarseHumanoid()) };
    expect((await ask(url, 'rebuild', source, rebuild)).error).toContain('not in the folder');
    expect((await ask(url, 'save', name, source, skinOf(coarseHumanoid()))).error).toContain('not in the folder');
  }
  const byPath = { step: { step: 'rig', markers: '../markers.json', overwrite: true }, skin: skinOf(coarseHumanoid()) };
  expect((await ask(url, 'rebuild', source, byPath)).error).toContain('expected object');
  expect((await ask(url, 'save', 'run.sh', source, skinOf(coarseHumanoid()))).error).toContain('which format');
  expect((await ask(url, 'save', 'new.glb', source, { ...skinOf(coarseHumanoid()), meshes: [] })).error).toContain(
    'not for this',
  );
  expect((await ask(url, 'save', 'hero.glb', source, skinOf(coarseHumanoid()))).value).toMatchObject({
    saved: false,
    stamp: source.stamp,
  });
  expect(contentsOf(join(folder, '..'))).toEqual(before);
});

test('what a rebuild has to say is told once, and not again when its result is opened', async () => {
  const { url } = await serve(coarseHumanoid());
  const opened = (await ask(url, 'open')).value;
  const left = { shoulder: [0.19, 1.42, 0], wrist: [0.69, 1.42, 0], ankle: [0.1, 0.09, -0.01] };
  const markers = { chin: [0, 1.57, 0.1], neck: [0, 1.5, 0], spineRoot: [0, 0.97, 0], left };
  const step = { step: 'rig', markers, overwrite: true, separate: true, fingers: false, bind: false };
  const { source, says } = (await ask(url, 'rebuild', opened.source, { step, skin: opened.character.skin })).value;
  expect([says.match(/nothing was cut/g), (await ask(url, 'open', source)).value.notes]).toEqual([
    ['nothing was cut'],
    [],
  ]);
});

test('saving a pose keeps the comments and the other poses of the file', async () => {
  const { url, folder } = await serve(coarseHumanoid());
  const file = join(folder, 'skinproof.poses.json');
  writeFileSync(file, '{ // ours\n "poses": [{ "name": "bow", "spine": { "bend": 30 } }] }');
  for (const degrees of [10, 20])
    await ask(url, 'savePose', 'hero.glb', { name: 'nod', bones: { head: { axis: [1, 0, 0], degrees } } });
  expect(readFileSync(file, 'utf8')).toContain('// ours');
  expect(await readPoses(file)).toMatchObject([{ name: 'bow' }, { file: 'hero.*', bones: { head: { degrees: 20 } } }]);
  // The check does not run a pose of this file that names no character, so the studio does not either.
  expect((await ask(url, 'open')).value.settings.ownPoses).toMatchObject([{ name: 'nod' }]);
});

test('the command prints its address, and names a port in use or a missing file', async () => {
  const { url, folder } = await serve(coarseHumanoid());
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), 'studio', 'hero.glb', '--no-open', '--json'], {
    cwd: folder,
  });
  onTestFinished(() => void child.kill());
  const [printed] = await once(child.stdout, 'data');
  expect((await fetch(JSON.parse(printed).url)).status).toBe(200);
  expect(commandIn(folder)(`studio hero.glb --no-open --port ${url.port}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use'),
  });
  expect(commandIn(folder)('studio none.glb --no-open')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no such file'),
  });
});

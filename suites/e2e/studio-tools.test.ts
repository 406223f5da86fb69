// The studio shows the real character, and offers the commands' tools.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pixelmatch from 'pixelmatch';
import { expect } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { update } from '../../commands/check.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { openRenderer } from '../../commands/renderers.ts';
import { readMarkers } from '../../commands/rig.ts';
import { range, sum } from '../../core/numbers.ts';
import { rotationAbout, rotationMatrix } from '../../core/transform.ts';
import { degreesBetween, subtract } from '../../core/vector.ts';
import { lookAt } from '../../renders/cameras.ts';
import { findChrome } from '../../renders/chrome.ts';
import { BACKGROUND, blankImage, fillRectangle } from '../../renders/image.ts';
import { decodePng, encodePng } from '../../renders/png.ts';
import { restPose } from '../../renders/views.ts';
import { vertexAttribute } from '../../rig/attributes.ts';
import { vertexCountOf } from '../../rig/character.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { assertValidWeights } from '../../testing/index.ts';
import { testWith } from '../support/files.ts';
import { skirtShape } from '../support/garments.ts';
import { onlyMeshes, withMesh } from '../support/rigs.ts';
import { forearmOnThigh, heatHumanoid, humanoid, moved, quadruped } from '../support/shapes.ts';
import { openPage, PATIENCE, serve } from '../support/studio.ts';

const test = testWith('Chrome', findChrome());
const body = await heatHumanoid();

/** Four coloured squares are projected on every mesh from the front. */
function textured(character) {
  const image = blankImage(64, 64, [20, 20, 20]);
  for (const [i, colour] of [
    [255, 40, 40],
    [40, 200, 60],
    [60, 80, 255],
  ].entries())
    fillRectangle(image, 32 * (i % 2), 32 * (i >> 1), 32, 32, colour);
  const texture = { name: 'squares', bytes: encodePng(image) };
  const meshes = character.meshes.map(({ look, ...mesh }) => {
    const uvs = Float32Array.from(range(2 * vertexCountOf(mesh)), (i) => 1.5 * mesh.positions[3 * (i >> 1) + (i % 2)]);
    return {
      ...mesh,
      materials: mesh.materials.map(() => 'Squares'),
      attributes: { ...mesh.attributes, TEXCOORD_0: vertexAttribute(uvs, 2) },
    };
  });
  return {
    ...character,
    meshes,
    materials: [{ name: 'Squares', baseColor: [1, 1, 1, 1], textures: { baseColor: { texture } } }],
  };
}

test("a textured character looks as it does in three.js's own loader", async () => {
  const { folder, url } = await serve(textured(body));
  const { page, verdict } = await openPage(url, undefined, 1);
  await page.waitForSelector('.stage[aria-busy=false]');
  await page.select('.view-bar .field select', 'none');
  await page.keyboard.type('15');
  await verdict();
  const { x, y, width, height } = await (await page.$('canvas')).boundingBox();
  const size = Math.round(height);
  const shown = decodePng(
    await page.screenshot({ clip: { x: Math.round(x + (width - size) / 2), y, width: size, height: size } }),
  );

  const analysis = new Analysis(await readCharacter(join(folder, 'hero.glb')));
  const { centre, size: span } = analysis.surface.bounds;
  const { renderer } = await openRenderer(analysis, 'webgl');
  const [loaded] = await renderer
    .draw(restPose(analysis), [lookAt(centre, [0, 0, 1], [0, 1, 0], 1.2 * span)], size)
    .finally(renderer.close);
  const ignoreMask = Uint8Array.from(range(size * size), (pixel) =>
    BACKGROUND.every((value, i) => loaded.data[4 * pixel + i] === value),
  );
  const covered = size * size - sum(ignoreMask);
  const differing = pixelmatch(shown.data, loaded.data, undefined, size, size, { ignoreMask });
  expect(covered).toBeGreaterThan(15_000);
  expect(differing / covered).toBeLessThan(0.03);
});

test('the golden weights can be flipped to, and edits of the mesh and the clips are undone and saved', async () => {
  const { folder, url, stop, start } = await serve(body, (root) => {
    writeFileSync(join(root, 'skinproof.config.json'), '{ "golden": "golden" }');
    return { config: join(root, 'skinproof.config.json') };
  });
  const at = (name) => join(folder, name);
  await update(at('hero.glb'), { config: at('skinproof.config.json'), poses: ['rest'] });
  await writeCharacter(at('hero.glb'), forearmOnThigh(await readCharacter(at('hero.glb'))));
  const { node } = body.joints.find(({ name }) => name === 'head');
  const values = Float32Array.from([0, 0, 0, 1, ...rotationAbout([0, 1, 0], 40)]);
  const tracks = [{ node, path: 'rotation', interpolation: 'LINEAR', times: Float32Array.of(0, 1), values }];
  await writeCharacter(at('lender.glb'), { ...body, clips: [{ name: 'Look', duration: 1, tracks }] });
  const { page, click, verdict, said, textOf, press } = await openPage(url, /Failed to load resource/);
  const reloadedWith = (text) =>
    page.waitForFunction((part) => document.querySelector('footer')?.textContent.includes(part), {}, text);
  expect(await verdict()).toBe('1 error');
  await click('Show golden');
  await page.waitForSelector('.before');
  expect(await verdict()).toBe('Passes');
  await click('Show golden');

  await click('Tools');
  await click('Clips');
  await click('Add the clips');
  await reloadedWith('1 clip (Look)');
  const vertices = await textOf('footer > span');
  const refine = async () => {
    await page.keyboard.type('/knee left\n');
    await click('Mesh');
    await page.locator('.mode-panel [type=number]').fill('9');
    await page.click('.mode-panel .check input');
    await click('Run refine');
    await reloadedWith('Added');
    await page.waitForFunction(
      (before) => (document.querySelector('footer > span')?.textContent ?? before) !== before,
      {},
      vertices,
    );
  };
  await refine();
  await press('Control+z');
  await reloadedWith('Undid refine');
  expect(await textOf('footer > span')).toBe(vertices);
  await refine();

  // A new server has to make the same mesh again.
  await stop();
  await page.goto((await start()).href);
  await click('Restore');
  await reloadedWith('Restored');
  await page.select('.pose-bar select', 'clip:Look');
  await press('Space');
  await page.waitForFunction(() => document.querySelector('[aria-label=Time]').value > 0);
  await press('Space');
  await press('Control+s');
  await page.locator('dialog [type=text]').fill('hero.fbx');
  await press('Enter');
  await said('Saved hero.fbx');
  const saved = await readCharacter(at('hero.fbx'));
  const triangles = ({ meshes }) => sum(meshes.map((mesh) => mesh.triangles.length));
  expect([saved.clips.map(({ name }) => name), triangles(saved) > triangles(body)]).toEqual([['Look'], true]);
});

test("a creature's markers are guessed, dragged on both sides, saved and built", async () => {
  const { folder, url } = await serve(meshOnly(quadruped()));
  const { page, click, said, drag, middleOf, press } = await openPage(url);
  const markers = () => readMarkers(join(folder, 'hero.markers.json'));
  await click('Guess');
  await said('quadruped');
  await click('Save markers');
  await said('Saved hero.markers.json');
  const before = await markers();
  const leg = Object.keys(before.chains).find((name) => name.endsWith('.L'));
  const twin = leg.replace(/L$/, 'R');
  await page.focus('canvas');
  await press('1');
  await drag(await middleOf(`[aria-label="Move point 2 of ${twin}"]`), [0, 8]);
  await click('Save markers');
  await expect.poll(markers, { timeout: PATIENCE }).not.toEqual(before);
  const { chains } = await markers();
  expect([chains[leg], chains[twin][1][1] < before.chains[leg][1][1]]).toEqual([undefined, true]);

  await page.reload();
  await click('Build only');
  await said('Built');
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved hero.edited.glb');
  expect(new Analysis(await readCharacter(join(folder, 'hero.edited.glb'))).rig.plan).toBe('quadruped');
});

test('a mesh that lies along Z is stood upright in a T-pose, and undo brings its markers back', async () => {
  const lying = moved(meshOnly(onlyMeshes(humanoid(), 'Body')), rotationMatrix(rotationAbout([1, 0, 0], 90)));
  const { folder, url } = await serve(lying);
  const { page, click, press, said } = await openPage(url);
  const shownMarkers = () => page.$$eval('.marker', (all) => all.length);
  const reloadedAfter = async (act, text) => {
    await Promise.all([page.waitForNavigation(), act()]);
    await page.waitForSelector('canvas');
    await said(text);
  };
  await click('Guess');
  await said('humanoid');
  const placed = await shownMarkers();
  for (const hint of ['Y up', 'T-pose']) await page.select(`[title*="${hint}"] select`, 'on');
  await reloadedAfter(() => click('Build and bind'), ' joints.');
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved hero.edited.glb');
  const saved = await readCharacter(join(folder, 'hero.edited.glb'));
  assertValidWeights(saved);
  const { bones, frame, humanoids } = new Analysis(saved).rig;
  const [shoulder, wrist] = [bones[humanoids[0].arms[0].upper].head, bones[humanoids[0].arms[0].end].head];
  expect(degreesBetween(frame.up, [0, 1, 0])).toBeLessThan(1);
  expect(degreesBetween(subtract(wrist, shoulder), [1, 0, 0])).toBeLessThan(1);
  expect((await readMarkers(join(folder, 'hero.markers.json'))).chin[2]).toBeGreaterThan(1.4);

  await reloadedAfter(() => press('Control+z'), 'Undid rig');
  expect([placed > 6, await shownMarkers()]).toEqual([true, placed]);
});

test('chains and helper joints are added in turn, and saved', async () => {
  const { folder, url } = await serve(
    await bindCharacter(withMesh(humanoid(), 'Skirt', skirtShape()), { method: 'heat' }),
  );
  const { page, click, press, said } = await openPage(url);
  const add = async (step) => {
    await click('Tools');
    await click('Mesh');
    await page.select('.mode-panel select', step);
    if (step === 'helpers') await page.locator('.mode-panel [type=number]').fill('2');
    await Promise.all([page.waitForNavigation(), click(`Run ${step}`)]);
    await page.waitForSelector('canvas');
    await said(' joints.');
    return page.$$eval('.bones .name', (rows) => rows.map((row) => row.textContent));
  };
  const [chained, helped] = [await add('chains'), await add('helpers')];
  expect([chained.some((name) => /skirt/i.test(name)), helped.length - chained.length]).toEqual([true, 2]);
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved hero.edited.glb');
  const saved = await readCharacter(join(folder, 'hero.edited.glb'));
  assertValidWeights(saved);
  expect(saved.joints.map(({ name }) => name)).toEqual(expect.arrayContaining(helped));
});

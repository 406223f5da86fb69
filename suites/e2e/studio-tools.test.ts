// The studio shows the real character, and offers the commands' tools.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pixelmatch from 'pixelmatch';
import { expect } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { update } from '../../commands/check.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { openRenderer } from '../../commands/renderers.ts';
import { range, sum } from '../../core/numbers.ts';
import { rotationAbout } from '../../core/transform.ts';
import { lookAt } from '../../renders/cameras.ts';
import { findChrome } from '../../renders/chrome.ts';
import { BACKGROUND, blankImage, fillRectangle } from '../../renders/image.ts';
import { decodePng, encodePng } from '../../renders/png.ts';
import { restPose } from '../../renders/views.ts';
import { vertexAttribute } from '../../rig/attributes.ts';
import { vertexCountOf } from '../../rig/character.ts';
import { testWith } from '../support/files.ts';
import { forearmOnThigh, heatHumanoid } from '../support/shapes.ts';
import { openPage, serve } from '../support/studio.ts';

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
  const { page, verdict } = await openPage(url);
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
  expect(covered).toBeGreaterThan(15_000);
  expect(pixelmatch(shown.data, loaded.data, undefined, size, size, { ignoreMask }) / covered).toBeLessThan(0.03);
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

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { corpusFiles } from '../../bench/corpus.ts';
import { check, update } from '../../commands/check.ts';
import { readCharacter } from '../../commands/io/character-files.ts';
import { openRenderer } from '../../commands/renderers.ts';
import { range } from '../../core/numbers.ts';
import { planPoses } from '../../poses/plan.ts';
import { overview } from '../../renders/cameras.ts';
import { findChrome, launchChrome } from '../../renders/chrome.ts';
import { BACKGROUND } from '../../renders/image.ts';
import { drawPose } from '../../renders/shots.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { scratch, testWith, throughFile } from '../support/files.ts';
import { forearmOnThigh, fusedHand, heatHumanoid, humanoid, quadruped } from '../support/shapes.ts';

const test = testWith('Chrome', findChrome());
const SIZE = 256;

test('our skinning and rasteriser cover the pixels that WebGL covers', async () => {
  const samples = await Promise.all(
    [humanoid(), fusedHand(), quadruped()].map((sample) => bindCharacter(sample, { method: 'heat' }).then(throughFile)),
  );
  const files = await Promise.all(
    corpusFiles('conformance/{Rigged*.glb,horse-meshopt.glb,*-draco/*.gltf}').map((file) => readCharacter(file)),
  );
  for (const character of [...samples, ...files]) {
    const analysis = new Analysis(character);
    const pose = planPoses(character, analysis.rig).sets.at(-1).poses().at(-1);
    const cameras = [overview(analysis.rig, pose)];
    const { renderer } = await openRenderer(analysis, 'webgl');
    const images = [
      ...(await renderer.draw(pose, cameras, SIZE).finally(renderer.close)),
      ...drawPose(analysis, pose, cameras, SIZE),
    ];
    const [theirs, ours] = images.map(({ data }) =>
      range(SIZE * SIZE).map((pixel) => BACKGROUND.some((value, i) => data[4 * pixel + i] !== value)),
    );
    expect(ours.filter(Boolean).length, character.name).toBeGreaterThan(2000);
    expect(ours.filter((covered, pixel) => covered !== theirs[pixel]).length, character.name).toBeLessThan(30);
  }
});

test('WebGL golden images gate, and the report says where three.js differs', async () => {
  const options = { golden: scratch(), poses: ['squat'], renderer: 'webgl', skinning: 'dual-quaternion' };
  await update(await heatHumanoid(), options);
  expect(await check(await heatHumanoid(), options)).toMatchObject({
    ok: true,
    characters: [{ notes: [expect.stringContaining('three.js skins linearly')] }],
  });
  expect(
    (await check(forearmOnThigh(await heatHumanoid()), options)).characters[0].findings.map(({ code }) => code),
  ).toContain('image-changed');
});

test('the report page works offline: heat maps switch and the slider moves', async () => {
  const options = { golden: scratch(), poses: ['squat'], report: scratch() };
  await update(await heatHumanoid(), options);
  await check(forearmOnThigh(await heatHumanoid()), options);
  const browser = await launchChrome();
  try {
    const page = await browser.newPage();
    const trouble = [];
    page.on('console', (message) => trouble.push(message.text())).on('pageerror', (error) => trouble.push(error));
    await page.goto(pathToFileURL(join(options.report, 'index.html')).href);
    const shown = () =>
      page.$$eval('.grid img', (images) => images.filter((image) => image.offsetWidth > 0).map((image) => image.alt));
    expect(await shown()).toEqual(['squat, shaded']);
    await page.click('[value=volume]');
    expect(await shown()).toEqual(['squat, volume']);
    await page.focus('[type=range]');
    await page.keyboard.press('End');
    expect(await page.$eval('.slider', (slider) => slider.style.getPropertyValue('--at'))).toBe('100%');
    expect(trouble).toEqual([]);
  } finally {
    await browser.close();
  }
});

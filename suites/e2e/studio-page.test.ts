import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { findChrome } from '../../renders/chrome.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { commandIn, testWith } from '../support/files.ts';
import { forearmOnThigh, humanoid, weightFaults } from '../support/shapes.ts';
import { openPage, PATIENCE, serve } from '../support/studio.ts';

const test = testWith('Chrome', findChrome());
const bound = await bindCharacter(humanoid());

test('a seeded fault is found, painted away, undone, redone and saved, and then the check passes', async () => {
  const { folder, url } = await serve(forearmOnThigh(bound));
  const { page, click, verdict, textOf, press, middleOf, drag, said } = await openPage(url);
  expect(await verdict()).toBe('1 error');
  await page.click('.finding.error > button');
  expect(await textOf('.bones [aria-current=true]')).toBe('thigh.L');
  expect(await page.$eval('.pose-bar select', (select) => select.value)).not.toBe('rest');

  await click('Paint');
  await click('Subtract');
  await page.select('.mode-panel select', 'constant');
  for (const setting of ['Strength', 'Radius']) {
    await page.focus(`input[aria-label=${setting}]`);
    await press('End');
  }
  const [x, y] = await middleOf('canvas');
  await drag([x, y], [12, 8]);
  expect(await verdict()).toBe('Passes');
  await press('Control+z');
  expect(await verdict()).toBe('1 error');
  await press('Control+Shift+z');
  expect(await verdict()).toBe('Passes');

  expect(await page.title()).toMatch(/^\* hero/);
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved hero.edited.glb');
  expect(await page.title()).toMatch(/^hero.edited/);
  await page.reload();
  await page.waitForSelector('canvas');
  expect([await page.title(), await verdict()]).toEqual([expect.stringMatching(/^hero.edited/), 'Passes']);
  await click('Save');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await page.waitForSelector('dialog [role=alert]');
  expect([commandIn(folder)('check hero.glb').status, commandIn(folder)('check hero.edited.glb').status]).toEqual([
    1, 0,
  ]);
});

test('a fix can be flipped, and the original is replaced only on request and with a warning if it changed', async () => {
  const { folder, url } = await serve(forearmOnThigh(bound));
  const { page, click, verdict, said, textOf } = await openPage(url);
  await page.locator('.finding.error > button').click();
  expect((await page.$$('.fault')).length).toBeGreaterThan(0);
  await click('Lock thigh.L');
  await click('Fix this');
  await page.waitForFunction(() => /Changed|Only locked/.test(document.querySelector('footer').textContent));
  expect(await verdict()).toBe('1 error');
  await click('Unlock thigh.L');
  await click('Paint');
  await click('Fix this');
  await said('Changed');
  expect(await verdict()).toBe('Passes');
  await click('Show before');
  expect(await verdict()).toBe('1 error');
  await click('Show before');
  expect(await page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })))).toBe(true);

  utimesSync(join(folder, 'hero.glb'), 1, 1);
  await page.waitForSelector('.warning-bar p');
  await click('Save');
  await click('Save over the original');
  await page.waitForSelector('dialog [role=alert]');
  expect(await textOf('dialog [role=alert]')).toContain('changed on disk');
  expect(commandIn(folder)('check hero.glb').status).toBe(1);
  await click('Replace');
  await said('Saved hero.glb');
  expect(commandIn(folder)('check hero.glb').status).toBe(0);
});

test('a pose made with the mouse and the keys goes into the pose file, and the check runs it', async () => {
  const { folder, url } = await serve(bound, (root) => {
    writeFileSync(join(root, 'skinproof.config.json'), '{ "poseFile": "poses/own.json" }');
    return { config: join(root, 'skinproof.config.json') };
  });
  const { page, click, press, middleOf, drag, said } = await openPage(url);
  await press('x');
  const wrist = '[aria-label="Move hand.L"]';
  const [x, y] = await middleOf(wrist);
  await drag([x, y], [-70, 50]);
  expect((await middleOf(wrist)).map(Math.round)).toEqual([expect.closeTo(x - 70, -0.7), expect.closeTo(y + 50, -0.7)]);
  await press('/');
  await page.keyboard.type('head\n');
  await page.keyboard.type('ry30\n');
  await page.type('[aria-label="Name of the pose"]', 'wave');
  await click('Save pose');
  await said('Saved "wave"');
  const [{ bones }] = JSON.parse(readFileSync(join(folder, 'poses/own.json'), 'utf8')).poses;
  expect(Object.keys(bones).sort()).toEqual(['forearm.L', 'forearm.R', 'head', 'upper_arm.L', 'upper_arm.R']);
  expect([bones.head.degrees, bones['forearm.R'].degrees]).toEqual([30, bones['forearm.L'].degrees]);
  expect(JSON.parse(commandIn(folder)('check hero.glb --poses wave --json').stdout).characters[0].poses[0].name).toBe(
    'wave',
  );
});

test('the toolbox binds, cancels, mirrors, attaches and transfers, and names stay text', async () => {
  const markup = '<img src=x onerror=console.error(1)>';
  const rename = (items, from) => items.map((item) => (item.name === from ? { ...item, name: markup } : item));
  const { joints, nodes, meshes } = humanoid();
  const { folder, url } = await serve({
    ...humanoid(),
    joints: rename(joints, 'neck'),
    nodes: rename(rename(nodes, 'neck'), 'Plate'),
    meshes: rename(meshes, 'Plate'),
  });
  await writeCharacter(join(folder, 'source.glb'), bound);
  const { page, click, said, verdict, textOf, press } = await openPage(url);
  const run = () => page.click('.mode-panel .primary');
  expect(await textOf('.bones')).toContain(markup);
  expect(await textOf('.meshes')).toContain(markup);
  expect(await page.$$('img')).toEqual([]);

  await run();
  await press('Escape');
  await said('Cancelled');
  expect(await page.$$('.meshes .bound')).toEqual([]);
  await run();
  await said('Bound');
  expect(await verdict()).toBe('Passes');
  await click('Attach');
  await run();
  await said('Changed');
  expect(await verdict()).toMatch(/error/);
  await press('Control+z');
  await said('Undid attaching');
  await click('Transfer');
  await page.select('.mode-panel select', 'file:source.glb');
  await run();
  await page.waitForFunction(() => !/Undid|transferring/.test(document.querySelector('footer').textContent));
  expect(await page.$('footer .error')).toBeNull();
  await click('Mirror');
  await run();
  expect(await verdict()).toBe('Passes');
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved');
  expect(weightFaults(await readCharacter(join(folder, 'hero.edited.glb')))).toEqual([]);
});

test('markers are clicked in and dragged, the skeleton follows, and the result passes', async () => {
  const { folder, url } = await serve(meshOnly(humanoid()));
  const { page, click, said, verdict, press, middleOf, drag } = await openPage(url);
  const bones = () => page.$$eval('.armature .bone', (all) => all.map((bone) => bone.getAttribute('transform')).join());
  await click('Guess');
  await page.waitForSelector('.armature .bone');
  const places = [];
  for (const name of ['chin', 'neck', 'spine root', 'left shoulder', 'left wrist', 'left ankle'])
    places.push(await middleOf(`[aria-label="Move the ${name}"]`));
  await click('Clear');
  await page.waitForSelector('.armature .bone', { hidden: true });
  for (const [x, y] of places) await page.mouse.click(x, y + 2);
  await page.waitForSelector('.armature .bone');
  const before = await bones();
  await drag(await middleOf('[aria-label="Move the right ankle"]'), [0, -6]);
  await expect.poll(bones, { timeout: PATIENCE }).not.toBe(before);
  expect((await middleOf('[aria-label="Move the left ankle"]'))[1]).toBeCloseTo(places[5][1] - 4, -0.5);

  await click('Save markers');
  await said('Saved hero.markers.json');
  await click('Build and bind');
  await said('Built 52 bones');
  expect(await verdict()).toBe('Passes');
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said('Saved hero.edited');
  expect(commandIn(folder)('check hero.edited.glb').status).toBe(0);
  expect(commandIn(folder)('rig hero.glb --markers hero.markers.json --no-bind -o out.glb').status).toBe(0);
});

// The studio loses no edit, and claims nothing that did not happen.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { boneNamed } from '../../anatomy/rig.ts';
import { check } from '../../commands/check.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { readPoses } from '../../commands/io/project.ts';
import { rotationAbout } from '../../core/transform.ts';
import { findChrome } from '../../renders/chrome.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { assertValidWeights } from '../../testing/index.ts';
import { scratch, testWith } from '../support/files.ts';

import { heldBy, rowsOf } from '../support/rows.ts';
import { distances, heatHumanoid, renamed } from '../support/shapes.ts';
import { openPage, PATIENCE, serve } from '../support/studio.ts';

const test = testWith('Chrome', findChrome());
const body = await heatHumanoid();

async function saveAsSuggested({ page, press, said }, name = 'hero.edited.glb') {
  await press('Control+s');
  await page.waitForSelector('dialog[open]');
  await press('Enter');
  await said(`Saved ${name}`);
}

test('an edit outlives the server, in its own tab, in a new one and as a download', async () => {
  const { folder, url, stop, start } = await serve(body);
  const studio = await openPage(url, /Failed to load resource/);
  const { page, click, press, textOf, said, dialogs } = studio;
  await page.keyboard.type('/head\nw');
  await press('Enter');
  await expect.poll(() => page.title(), { timeout: PATIENCE }).toMatch(/^\*/);
  await stop();
  await page.waitForSelector('.warning-bar p');
  await click('Pose');
  expect(await textOf('.warning-bar')).toContain('The studio has stopped');
  const downloads = scratch();
  await (await page.createCDPSession()).send('Browser.setDownloadBehavior', {
    behavior: 'allow',
    downloadPath: downloads,
  });
  await click('Download the edits');
  await expect.poll(() => readdirSync(downloads), { timeout: PATIENCE }).toEqual(['hero.glb.skinproof-draft']);

  const again = await start();
  expect([again.origin, again.search === url.search]).toEqual([url.origin, false]);
  const tab = await page.browser().newPage();
  await tab.goto(again.href);
  await tab.waitForSelector('.warning-bar .primary', { timeout: PATIENCE });
  await tab.close();
  await page.waitForSelector('.warning-bar p', { hidden: true });
  await page.reload();
  expect(dialogs).toEqual(['beforeunload']);
  await click('Restore');
  await page.waitForFunction(() => document.title.startsWith('*'));
  await saveAsSuggested(studio);
  const saved = await readCharacter(join(folder, 'hero.edited.glb'));
  expect(Math.max(...distances(body, saved))).toBeGreaterThan(0.1);

  await click('Save as…');
  const picker = await page.waitForSelector('dialog [type=file]');
  await Promise.all([page.waitForNavigation(), picker.uploadFile(join(downloads, 'hero.glb.skinproof-draft'))]);
  await page.waitForSelector('canvas');
  await said('Restored');
  await press('Control+s');
  await click('Save over the original');
  await said('Saved hero.glb');
  expect(Math.max(...distances(saved, await readCharacter(join(folder, 'hero.glb'))))).toBe(0);
});

test('markers are saved with the character, never over a changed file unasked, and a double click saves once', async () => {
  const { folder, url } = await serve(meshOnly(body));
  const studio = await openPage(url);
  const { page, click, said, drag, middleOf, textOf } = studio;
  const markers = () => readFileSync(join(folder, 'hero.edited.markers.json'), 'utf8');
  await click('Guess');
  await click('Build only');
  await said('Built');
  await saveAsSuggested(studio);
  const first = markers();
  await click('Skeleton');
  await drag(await middleOf('[aria-label="Move the left ankle"]'), [0, -6]);
  await page.$eval('header .primary', (save) => [save.click(), save.click()]);
  await page.waitForFunction(() => !document.title.startsWith('*'));
  expect([markers() === first, await page.$('dialog')]).toEqual([false, null]);

  writeFileSync(join(folder, 'hero.edited.markers.json'), `${first} `);
  await click('Save markers');
  await page.waitForSelector('dialog[open]');
  expect([await textOf('dialog [role=alert]'), markers()]).toEqual([
    expect.stringContaining('changed on disk'),
    `${first} `,
  ]);
  await click('Replace');
  await expect.poll(markers, { timeout: PATIENCE }).not.toBe(`${first} `);
});

test('with Normalise off the file holds what the page shows, and no tool takes from a locked bone or skins a carried part', async () => {
  const hand = boneNamed(body.joints, 'hand.L');
  const meshes = body.meshes.map((mesh) =>
    mesh.name === 'Plate' ? { ...mesh, weights: undefined, parentJoint: hand } : mesh,
  );
  const { folder, url } = await serve({ ...body, meshes });
  const studio = await openPage(url);
  const { page, click, said, textOf, press } = studio;
  await click('Lock neck');
  await page.keyboard.type('/head\nv');
  await click('Bone');
  await page.click('.check input');
  const field = '[aria-label="Weight of the selection"]';
  await page.type(field, '0\n');
  await said('Changed');
  await page.focus('canvas');
  await page.keyboard.type('/chest\n');
  await page.locator(field).fill('1');
  await press('Enter');
  await saveAsSuggested(studio);
  expect(await textOf('footer')).toContain('normalised');
  const [before, saved] = await Promise.all(
    ['hero.glb', 'hero.edited.glb'].map((name) => readCharacter(join(folder, name))),
  );
  assertValidWeights(saved);
  const held = (character, bone) =>
    rowsOf({ meshes: character.meshes.filter(({ weights }) => weights) }).map(({ row }) =>
      heldBy(row, boneNamed(character.joints, bone)),
    );
  expect(held(saved, 'neck')).toEqual(held(before, 'neck').map((weight) => expect.closeTo(weight, 5)));
  expect(held(saved, 'head')).not.toEqual(held(before, 'head'));

  await click('Tools');
  await click('Unbind');
  await said('locked bone: neck');
  await page.click('[aria-label="Include Shirt"]');
  await page.select('.mode-panel select', 'blank');
  await page.click('.mode-panel .primary');
  await said('Bound');
  expect([await textOf('footer'), (await page.$$('.meshes .carried')).length]).toEqual([
    expect.not.stringContaining('Plate'),
    1,
  ]);
});

test('an avatar is not replaced by a file that has lost its VRM data', async () => {
  const { folder, url } = await serve(body, undefined, 'hero.vrm');
  const { page, click, said, textOf } = await openPage(url);
  const original = readFileSync(join(folder, 'hero.vrm'));
  await click('Skeleton');
  await click('Guess');
  await click('Build only');
  await said('Built');
  await click('Save');
  expect(await (await page.waitForSelector('dialog [type=text]')).evaluate(({ value }) => value)).toBe(
    'hero.edited.glb',
  );
  await click('Save over the original');
  await page.waitForSelector('dialog [role=alert]');
  expect(await textOf('dialog [role=alert]')).toContain('VRM data');
  expect(readFileSync(join(folder, 'hero.vrm')).equals(original)).toBe(true);
});

test('a saved pose is for its own character, keeps what its clip moves, and can be renamed and deleted', async () => {
  const { node } = body.joints[boneNamed(body.joints, 'head')];
  const track = (path, value) => ({
    node,
    path,
    interpolation: 'LINEAR',
    times: Float32Array.of(0),
    values: Float32Array.from(value),
  });
  const clip = {
    name: 'Swell',
    duration: 0,
    tracks: [track('scale', [1.2, 1.2, 1.2]), track('rotation', rotationAbout([0, 1, 0], 20))],
  };
  const { folder, url } = await serve({ ...body, clips: [clip] });
  const poseFile = join(folder, 'skinproof.poses.json');
  const theirs = { name: 'mine', file: 'other.*', bones: { head: { axis: [1, 0, 0], degrees: 5 } } };
  writeFileSync(poseFile, JSON.stringify({ poses: [theirs] }));
  await writeCharacter(
    join(folder, 'other.glb'),
    renamed(body, (name) => name.replace('forearm', 'lower_arm')),
  );
  const { page, click, said, dialogs, textOf, verdict } = await openPage(url);
  const keep = async (name) => {
    await page.type('[aria-label="Name of the pose"]', `${name}\n`);
    await said(`Saved "${name}"`);
  };
  await verdict();
  await page.keyboard.type('/elbow left\nrx40\n');
  // A busy browser may drop a write that starts as the page unloads.
  await page.waitForFunction(
    async () => {
      const done = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const database = await done(indexedDB.open('skinproof'));
      const drafts = await done(database.transaction('drafts').objectStore('drafts').getAll());
      return drafts.some(({ stance }) => Object.keys(stance.turns).length > 0);
    },
    { polling: 250 },
  );
  await page.reload();
  await click('Restore');
  await page.waitForFunction(() => document.querySelector('footer')?.textContent.includes('Restored'));
  await keep('mine');
  await page.select('.pose-bar select', 'clip:Swell');
  await keep('swollen');
  expect(await readPoses(poseFile)).toMatchObject([
    theirs,
    { bones: { 'forearm.L': { degrees: 40 } } },
    { clip: { name: 'Swell' } },
  ]);

  const posesOf = async (name, poses) => (await check(join(folder, name), { poses })).characters[0].poses;
  const [played, kept] = await posesOf('hero.glb', ['clip:Swell', 'swollen']);
  expect(kept.metrics.stretchRms).toBeCloseTo(played.metrics.stretchRms, 6);
  expect(await posesOf('other.glb', ['mine'])).toHaveLength(1);

  await click('Rename mine');
  await said('Renamed');
  await click('Delete swollen');
  await said('Deleted');
  expect([(await readPoses(poseFile)).map(({ name }) => name), await textOf('.saved-pose')]).toEqual([
    ['mine', 'renamed'],
    expect.stringContaining('renamed'),
  ]);
  expect(dialogs).toEqual(['beforeunload', 'prompt', 'confirm']);
});

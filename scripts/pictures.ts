// Makes the pictures of the docs from the samples. Those of the report and the studio need Chrome.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Analysis } from '../anatomy/analysis.ts';
import { carriedBy } from '../anatomy/rig.ts';
import { type FaultKind, seedFault } from '../bench/faults/catalogue.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import type { RenderOptions } from '../commands/render.ts';
import { bind, type Character, check, fingers, render, rig } from '../index.ts';
import { planPoses } from '../poses/plan.ts';
import { launchChrome } from '../renders/chrome.ts';
import { tileImages } from '../renders/image.ts';
import { drawMarkers } from '../renders/marker-sheet.ts';
import { decodePng, encodePng } from '../renders/png.ts';
import { meshOnly } from '../samples/assemble.ts';
import { fusedHandSample } from '../samples/fused-hand.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { bodyOf } from '../solver/autorig/body.ts';
import { pictureFix } from './fix-picture.ts';
import { pictureHelpers } from './helper-pictures.ts';
import { pictureMeshEdits } from './mesh-edit-pictures.ts';
import { pictureStudio } from './studio-pictures.ts';

async function sheet(name: string, columns: number, size: number, views: [Character, RenderOptions][]): Promise<void> {
  const tiles = [];
  for (const [character, options] of views) tiles.push(decodePng(await render(character, { size, ...options })));
  await writeAtomically(`docs/pictures/${name}.png`, encodePng(tileImages(tiles, columns)));
}

const hero = await bind(humanoidSample(2));
const heat = await bind(humanoidSample(2), { method: 'heat' });
const withFault = (kind: FaultKind, seed: number): Character =>
  seedFault(new Analysis(hero), kind, seed, true)?.character as Character;
const faulty = { ...withFault('chest wall on the arm', 4), name: 'hero.glb' };
const hand = await bind(fusedHandSample(), { method: 'heat', maxInfluences: 1 });
const close = { view: 'close-up' } as const;

await sheet('views', 4, 240, [
  [hero, { pose: 'run' }],
  [hero, { pose: 'overhead', show: 'stretch' }],
  [hero, { pose: 'squat', show: 'volume' }],
  [hero, { pose: 'stride', bone: 'thigh.L' }],
]);
await sheet('motion', 4, 240, [
  [withFault('arm that never bends', 1), { pose: 'elbow-curl', show: 'lag' }],
  [withFault('knee in mid-thigh', 1), { pose: 'squat', show: 'bend' }],
  [withFault('speckle', 1), { pose: 'run', show: 'roughness' }],
  [hero, { pose: 'forearm-twist', show: 'pinch', ...close }],
]);
const { rig: heroRig } = new Analysis(hero);
const inHands = carriedBy(heroRig, ...heroRig.hands.flatMap(({ digits }) => digits.map(({ bones }) => bones[0])));
await sheet(
  'poses',
  8,
  130,
  planPoses(hero, heroRig, {}).sets.map((set) => {
    const [{ name, stressed }] = set.poses();
    return [hero, { pose: name, ...(stressed.length > 0 && stressed.every((bone) => inHands[bone]) && close) }];
  }),
);
await sheet(
  'heat-and-fit',
  3,
  260,
  [heat, hero].flatMap((character) =>
    ['overhead', 'elbow-curl', 'squat'].map((pose): [Character, RenderOptions] => [
      character,
      { pose, show: 'volume', ...close },
    ]),
  ),
);
await pictureFix(faulty);
await sheet(
  'fingers',
  2,
  360,
  [hand, await fingers(hand)].map((character) => [character, { pose: 'point-little', show: 'stretch', ...close }]),
);

await pictureHelpers(heat);

const rigged = await rig(meshOnly(hero), { bind: false });
const analysis = new Analysis(rigged);
await writeAtomically(
  'docs/pictures/markers.png',
  encodePng(drawMarkers(analysis.rig, bodyOf(analysis), rigged.markers)),
);

await pictureMeshEdits();

const folder = mkdtempSync(join(tmpdir(), 'skinproof-'));
await check(faulty, { report: folder, poses: ['overhead', 'elbow-curl', 'squat', 'stride', 'fist'] });
const browser = await launchChrome();
const page = await browser.newPage();
await page.setViewport({ width: 1240, height: 700 });
await page.goto(pathToFileURL(resolve(folder, 'index.html')).href);
await writeAtomically('docs/pictures/report.png', await page.screenshot({ fullPage: true }));
await pictureStudio(browser, folder, faulty, hero);
await browser.close();
rmSync(folder, { recursive: true });

import { copyFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { check, update } from '../../commands/check.ts';
import { GoldenPainter } from '../../commands/golden-painter.ts';
import { range, sum } from '../../core/numbers.ts';
import { rotationAbout } from '../../core/transform.ts';
import { findDifference } from '../../gate/image-comparison.ts';
import { recordWeights, withRecordedWeights } from '../../gate/weight-record.ts';
import { planPoses } from '../../poses/plan.ts';
import { halveImage } from '../../renders/image.ts';
import { drawShot, planShot, rasterRenderer } from '../../renders/shots.ts';
import { characters, mapInfluences } from '../../testing/index.ts';
import { runs } from '../support/arbitraries.ts';
import { scratch } from '../support/files.ts';
import { coarseBound, distances, heatHumanoid, paintPatch } from '../support/shapes.ts';

const poses = ['elbow-curl'];
const codesOf = async (character, options) =>
  (await check(character, { poses, ...options })).characters[0].findings.map(({ code }) => code);

test('recorded weights come back to within their rounding, and leave a character that has them as it is', () =>
  fc.assert(
    fc.property(characters({ maxInfluences: 8 }), (character) => {
      const record = recordWeights(character);
      expect(withRecordedWeights(character, record)).toBe(character);
      const restored = withRecordedWeights(
        mapInfluences(character, () => [[0, 1]]),
        record,
      );
      expect(Math.max(...distances(character, restored))).toBeLessThan(8 / 4095);
    }),
    runs(50),
  ));

test('a baseline with every default pose takes under a megabyte', async () => {
  const golden = scratch();
  await update(await heatHumanoid(), { golden });
  const files = readdirSync(join(golden, 'humanoid'));
  expect(files.length).toBeGreaterThan(25);
  expect(sum(files.map((file) => statSync(join(golden, 'humanoid', file)).size))).toBeLessThan(1e6);
});

test('a change of weights is seen exactly where full-size pictures show it', async () => {
  const [body, golden] = [await coarseBound(), scratch()];
  const { rig } = new Analysis(body);
  const [set] = planPoses(body, rig, { poses }).sets;
  const draw = (character) => drawShot(rasterRenderer(new Analysis(character)), planShot(rig, set, set.poses()));
  const [seen, shown] = [[], []];
  for (const weight of [0.0001, 0.002, 0.01, 0.05, 0.3]) {
    const plain = { 'forearm.L': 1 };
    const [before, after] = [plain, { 'forearm.L': 1 - weight, 'upper_arm.L': weight }].map((row) =>
      paintPatch(body, [0.56, 1.42, 0.04], 0.03, row),
    );
    await update(before, { golden, poses });
    seen.push((await codesOf(after, { golden })).includes('image-changed'));
    shown.push(findDifference(await draw(before), await draw(after)) !== undefined);
  }
  expect([seen, new Set(shown).size]).toEqual([shown, 2]);
});

test('a clip that turns a joint one degree further changes its picture', async () => {
  const [body, golden] = [await coarseBound(), scratch()];
  const { node } = body.joints.find(({ name }) => name === 'forearm.L');
  const waving = (degrees) => {
    const values = Float32Array.from([0, 0, 0, 1, ...rotationAbout([0, 0, 1], degrees)]);
    const track = { node, path: 'rotation', interpolation: 'LINEAR', times: Float32Array.of(0, 1), values };
    return { ...body, clips: [{ name: 'Wave', duration: 1, tracks: [track] }] };
  };
  const options = { golden, poses: ['clip:Wave'] };
  await update(waving(60), options);
  expect(await codesOf(waving(60), options)).not.toContain('image-changed');
  expect(await codesOf(waving(61), options)).toContain('image-changed');
});

test.each([
  ['lost', rmSync],
  ['a Git LFS pointer', (path) => writeFileSync(path, 'version https://git-lfs.github.com/spec/v1')],
])('a record of weights that is %s is a missing baseline', async (_, damage) => {
  const [body, golden] = [await coarseBound(), scratch()];
  await update(body, { golden, poses });
  damage(join(golden, 'humanoid/weights.bin'));
  expect(await codesOf(body, { golden })).toContain('missing-baseline');
});

test('halving an image takes the rounded mean of four pixels in every channel', () =>
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 4 * 5 * 4, maxLength: 4 * 5 * 4 }), (data) => {
      const mean = (i) => {
        const at = 4 * (10 * (i >> 3) + 2 * ((i >> 2) & 1)) + (i & 3);
        return Math.round(sum([0, 4, 20, 24].map((offset) => data[at + offset])) / 4);
      };
      expect([...halveImage({ width: 5, height: 4, data }).data]).toEqual(range(16).map(mean));
    }),
  ));

test('a picture is drawn again only if its file or its posed skin has changed', async () => {
  const [body, golden] = [await coarseBound(), scratch()];
  const both = { golden, poses: ['elbow-curl', 'squat'] };
  await update(body, both);
  const drawn = vi.spyOn(GoldenPainter.prototype, 'drawGolden');
  onTestFinished(() => drawn.mockRestore());
  expect(await codesOf(body, both)).not.toContain('image-changed');
  expect(drawn).not.toHaveBeenCalled();
  copyFileSync(join(golden, 'humanoid/squat.png'), join(golden, 'humanoid/elbow-curl.png'));
  expect(await codesOf(body, both)).toContain('image-changed');
  expect(drawn.mock.calls.map(([name]) => name)).toEqual(['elbow-curl']);
});

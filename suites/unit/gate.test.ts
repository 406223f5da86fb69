import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { check, update } from '../../commands/check.ts';
import { openProject, settingsFor } from '../../commands/io/project.ts';
import { range } from '../../core/numbers.ts';
import { fileNameFor } from '../../gate/baseline.ts';
import { mergeReports, toReport } from '../../gate/report.ts';
import { githubAnnotations, githubSummary } from '../../gate/reporters/github.ts';
import { htmlReport } from '../../gate/reporters/html.ts';
import { junitReport } from '../../gate/reporters/junit.ts';
import { textReport } from '../../gate/reporters/text.ts';
import { planPoses } from '../../poses/plan.ts';
import { overview } from '../../renders/cameras.ts';
import { decodePng } from '../../renders/png.ts';
import { pixelOf } from '../../renders/raster.ts';
import { contentsOf, scratch } from '../support/files.ts';
import { coarseBound, forearmOnThigh, fusedHand, paint, renamed } from '../support/shapes.ts';

const poses = ['squat'];
const baselineCodes = async (character, options) =>
  (await check(character, { poses, ...options })).characters[0].findings
    .filter(({ mesh }) => mesh === '')
    .map(({ code }) => code);

async function goldenOf(character, options = {}) {
  const golden = scratch();
  await update(character, { golden, poses, ...options });
  return golden;
}

describe('the gate', () => {
  test('fails without a baseline, and writes none', async () => {
    const golden = scratch();
    expect(await baselineCodes(await coarseBound(), { golden })).toEqual(['missing-baseline']);
    expect(contentsOf(golden)).toEqual({});
  });

  test('shows where a patch of the forearm was given to the thigh', async () => {
    const body = await coarseBound();
    const [golden, report] = [await goldenOf(body), scratch()];
    expect((await check(body, { golden, poses })).ok).toBe(true);
    const { findings } = (await check(forearmOnThigh(body), { golden, poses, report })).characters[0];
    expect(findings.map(({ code }) => code)).toEqual(
      expect.arrayContaining(['stray-influence', 'regression', 'image-changed']),
    );
    const { pictures } = findings.find(({ code }) => code === 'image-changed');
    expect(Object.values(pictures).map((path) => path.split('/').at(-1))).toEqual([
      'squat-expected.png',
      'squat-actual.png',
      'squat-diff.png',
    ]);
    const { data, width } = decodePng(readFileSync(join(report, pictures.diff)));
    const { rig } = new Analysis(body);
    const camera = overview(rig, planPoses(body, rig, { poses }).sets[0].poses()[0]);
    const redNear = (point) => {
      const [x, y] = pixelOf(camera, point, 256).map(Math.round);
      return range(400).some((i) => data[4 * ((y + Math.floor(i / 20) - 10) * width + x + (i % 20) - 10) + 1] === 0);
    };
    expect([redNear([0.56, 1.42, 0.04]), redNear([-0.56, 1.42, 0.04])]).toEqual([true, false]);
  });

  test('names an improvement, and update waives no limit', async () => {
    const faulty = forearmOnThigh(await coarseBound());
    const golden = await goldenOf(faulty, { images: false });
    expect((await check(faulty, { golden, poses })).ok).toBe(false);
    const { ok, characters } = await check(await coarseBound(), { golden, poses });
    expect([ok, characters[0].findings[0].message]).toEqual([false, expect.stringContaining('improvement')]);
  });

  test('reads other settings or unknown measures as stale, not as a regression', async () => {
    const golden = await goldenOf(await coarseBound());

    expect(await baselineCodes(await coarseBound(), { golden, skinning: 'dual-quaternion' })).toEqual([
      'stale-baseline',
    ]);
    const path = join(golden, 'humanoid/baseline.json');
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"measuresVersion": \d+/, '"measuresVersion": 0'));
    expect(await baselineCodes(await coarseBound(), { golden })).toEqual(['stale-baseline']);
  });

  test('keeps the images of the poses that an update leaves out', async () => {
    const golden = await goldenOf(await coarseBound(), { poses: ['squat', 'fist'] });
    const { characters } = await update(await coarseBound(), { golden, poses, images: false });
    expect(Object.keys(contentsOf(join(golden, 'humanoid'))).sort()).toEqual([
      'baseline.json',
      'fist.png',
      'weights.bin',
    ]);
    expect(characters[0].notes).toEqual([expect.stringContaining('Removed 1 golden image')]);
  });

  test('says when a rule names a pose that does not exist', async () => {
    const { characters } = await check(await coarseBound(), { poses, overrides: [{ pose: 'sqat', limits: {} }] });
    expect(characters[0].notes).toEqual([expect.stringContaining('Did you mean "squat"')]);
  });

  test('fails for a lost image, a pose that the baseline lacks, and a run with no pose', async () => {
    const golden = await goldenOf(await coarseBound());
    expect(await baselineCodes(await coarseBound(), { golden, poses: ['fist'] })).toEqual(['missing-baseline']);
    rmSync(join(golden, 'humanoid/squat.png'));
    expect(await baselineCodes(await coarseBound(), { golden })).toEqual(['missing-baseline']);
    expect(
      await check(
        paint(fusedHand(), () => ({ 'hand.L': 1 })),
        { poses },
      ),
    ).toMatchObject({ ok: false, characters: [{ poses: [], skipped: [{ name: 'squat' }] }] });
  });
});

test('a merge fails when a shard is missing', () => {
  const shard = (index) => toReport([{ file: `${index}.glb`, ok: true }], { shard: { index, count: 2 } });
  expect([mergeReports([shard(2), shard(1)]).ok, mergeReports([shard(1)]).problems]).toEqual([
    true,
    ['Shard 2/2 is missing.'],
  ]);
});

test('names from a file stay text in every report, and cannot steer a path', async () => {
  const hostile = '<img src=x onerror=alert(1)>|\n::error::\u001b[2J../..';
  const report = await check(
    renamed(forearmOnThigh(await coarseBound()), (name) => (name === 'thigh.L' ? hostile : name)),
    { poses },
  );
  expect(report.characters[0].findings[0].bones).toContain(hostile);
  for (const text of [htmlReport(report, new Map()), junitReport(report), githubSummary(report)])
    expect(text).not.toContain('<img src=x');
  for (const text of [textReport(report), githubAnnotations(report)])
    expect([text.includes('\n::error::'), text.includes('\u001b')]).toEqual([false, false]);
  expect(fileNameFor(`joint:${hostile}`)).toMatch(/^[a-z0-9-]+$/);
});

describe('the config', () => {
  const open = (contents) => {
    const config = join(scratch(), 'skinproof.config.json');
    writeFileSync(config, contents);
    return openProject({ config });
  };
  const text = '{\r\n  // é\r\n  "golden": "gé",\r\n}';

  test.each([
    ['a byte-order mark', `\ufeff${text}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('is read with %s, comments and a trailing comma', async (_, contents) => {
    expect((await open(contents)).config.golden).toBe('gé');
  });

  test.each([
    ['{"limits": {"tare": 1}}', '"limits.tare". Did you mean "tear"'],
    ['{"limits": {"tear": {"eror": 1}}}', '"limits.tear.eror". Did you mean "error"'],
    ['{"files": "a.glb"}', '"files" is wrong'],
    ['{"accepted": [{"code": "tear"}]}', '"accepted[0].reason"'],
    ['{"roles": {"a": "thihg"}}', 'Did you mean "thigh"'],
    ['{\n"a" 1}', 'line 2'],
  ])('%s is refused with %s', async (contents, message) => {
    await expect(open(contents)).rejects.toThrow(message);
  });

  test('gives each file its own settings', async () => {
    const project = await openProject({
      config: { budgets: { influences: 4 }, overrides: [{ file: 'mobile\\*.glb', budgets: { influences: 2 } }] },
    });
    expect(['mobile/a.glb', 'a.glb'].map((file) => settingsFor(project, file, {}).budgets.influences)).toEqual([2, 4]);
  });
});

test('the page lists the characters, the failed first, and shows every changed picture', async () => {
  const [body, report, both] = [await coarseBound(), scratch(), { poses: ['squat', 'stride'] }];
  const [good, golden] = [{ ...body, name: 'good' }, await goldenOf(body, both)];
  await update(good, { ...both, golden });
  await check([good, forearmOnThigh(body)], { ...both, golden, report });
  const page = readFileSync(join(report, 'index.html'), 'utf8');
  expect([...page.matchAll(/<a href="#character-\d">(.*?)</g)].map(([, name]) => name)).toEqual(['humanoid', 'good']);
  expect(page.match(/alt="difference"/g)).toHaveLength(2);
});

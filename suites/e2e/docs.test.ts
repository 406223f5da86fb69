import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CONFIG_SCHEMA } from '../../config/config-schema.ts';
import { check, rig, run } from '../../index.ts';
import { kindOf, MEASURED_CODES } from '../../metrics/findings/kinds.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { commandLineIn } from '../support/command.ts';
import { blocks, commandsOf, exampleFolder, page } from '../support/docs.ts';
import { animal } from '../support/figures.ts';
import { IS_QUICK, ROOT } from '../support/files.ts';
import { coarseHumanoid, weightFaults } from '../support/shapes.ts';

const PAGES = ['../README.md', ...readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'))];

// `npm run test:external` runs every page, by the built command.
const RUN = IS_QUICK ? PAGES.slice(0, 1) : PAGES.filter((name) => commandsOf(name).length > 0);

test.each(RUN)('the commands of %s run as they are written', async (name) => {
  const command = commandLineIn(await exampleFolder());
  // blender.test.ts runs those on a .blend.
  for (const line of commandsOf(name).filter((words) => !words.includes('.blend')))
    expect(await command(line), line).toMatchObject({ status: 0, stderr: '' });
});

test('the commands of the workflow run as they are written', async () => {
  const folder = await exampleFolder();
  const command = commandLineIn(folder);
  const [ofShard, ofAll] = [...blocks('gate.md', 'yaml')[0].matchAll(/npx skinproof (.*)/g)].map(([, line]) => line);
  writeFileSync(join(folder, 'skinproof.config.json'), '{ "files": ["hero.glb"] }');
  mkdirSync(join(folder, 'shards'));
  const shards = ['1', '2', '3', '4'];
  for (const shard of shards) {
    expect(await command(ofShard.replace(/\$\{\{.*\}\}/, shard), '--poses rest')).toMatchObject({ status: 0 });
    renameSync(join(folder, 'report'), join(folder, 'shards', shard));
  }
  const merge = ofAll.replace('shards/*', shards.map((shard) => `shards/${shard}`).join(' '));
  expect(await command(merge)).toMatchObject({ status: 0, stderr: '' });
});

test("the serpent's markers build its bones", async () => {
  const markers = JSON.parse(blocks('skeleton.md', 'json')[1]);
  const { body, joints } = await rig(animal('fish'), { markers, bind: false });
  expect([body, joints.length]).toEqual(['serpent', 7]);
});

test('the markers build the sample a skeleton that passes', async () => {
  const markers = JSON.parse(blocks('skeleton.md', 'json')[0]);
  expect((await check(await rig(meshOnly(coarseHumanoid()), { markers }))).ok).toBe(true);
});

test('every link and picture leads somewhere', () => {
  const broken = PAGES.flatMap((name) =>
    [...page(name).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
      const target = join(ROOT, 'docs', dirname(name), path || basename(name));
      const headings = () =>
        [...readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, text]) =>
          text
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
      return !existsSync(target) || (anchor && !headings().includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the configs are valid, and the recipe runs', async () => {
  const [withRecipe] = ['weights.md', 'gate.md', 'poses.md', 'binding.md'].map((name) =>
    CONFIG_SCHEMA.parse(JSON.parse(blocks(name, 'json')[0])),
  );
  expect(weightFaults(await run(coarseHumanoid(), 'hero', { config: withRecipe }))).toEqual([]);
});

test('the table of findings has the default limits', () => {
  for (const { code, measures, warning, error } of MEASURED_CODES.map(kindOf)) {
    expect(page('checking.md')).toContain(`| \`${code}\` | ${measures} | ${warning ?? '–'} | ${error ?? '–'} |`);
  }
});

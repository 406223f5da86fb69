import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CONFIG_SCHEMA } from '../../config/config-schema.ts';
import { check, rig, run } from '../../index.ts';
import { kindOf, MEASURED_CODES } from '../../metrics/findings/kinds.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { commandLineIn } from '../support/command.ts';
import { blocks, exampleFolder, page } from '../support/docs.ts';
import { IS_QUICK, ROOT } from '../support/files.ts';
import { coarseHumanoid, weightFaults } from '../support/shapes.ts';

const PAGES = ['../README.md', ...readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'))];

// The studio runs until it is stopped, and npm's own commands are how the tests got here; other suites have those.
const commandsOf = (name) =>
  blocks(name, 'sh')
    .flatMap((block) => block.split('\n'))
    .flatMap((line) => /^(?:npx )?skinproof (?!studio)(.*?)\s*(#.*)?$/.exec(line)?.[1] ?? []);

// A page that starts with `demo` works on the full sample. `npm run test:external` runs every page, by the built command.
const isRun = ([first]) => first && !(IS_QUICK && first.startsWith('demo'));

test.each(PAGES.filter((name) => isRun(commandsOf(name))))(
  'the commands of %s run as they are written',
  async (name) => {
    const command = commandLineIn(await exampleFolder());
    for (const line of commandsOf(name)) expect(await command(line), line).toMatchObject({ status: 0, stderr: '' });
  },
);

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
  const [, , withRecipe] = ['gate.md', 'poses.md', 'weights.md'].map((name) =>
    CONFIG_SCHEMA.parse(JSON.parse(blocks(name, 'json')[0])),
  );
  expect(weightFaults(await run(coarseHumanoid(), 'hero', { config: withRecipe }))).toEqual([]);
});

test('the table of findings has the default limits', () => {
  for (const { code, measures, warning, error } of MEASURED_CODES.map(kindOf)) {
    expect(page('checking.md')).toContain(`| \`${code}\` | ${measures} | ${warning ?? '–'} | ${error ?? '–'} |`);
  }
});

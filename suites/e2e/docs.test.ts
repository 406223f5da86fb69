import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../commands/recipe.ts';
import { CONFIG_SCHEMA } from '../../gate/config-schema.ts';
import { MEASURED_CODES } from '../../metrics/findings/codes.ts';
import { commandIn, ROOT, scratch } from '../support/files.ts';
import { humanoid, weightFaults } from '../support/shapes.ts';

const page = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');
const blocks = (name, language) =>
  [...page(name).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, 'gs'))].map(([, text]) => text);

test("the rigger's walk through runs as it is written", () => {
  const command = commandIn(scratch());
  const lines = blocks('rigging.md', 'sh').flatMap((block) => block.split('\n'));
  expect(lines.length).toBeGreaterThan(8);
  for (const line of lines)
    expect(command(line.replace('skinproof ', '')), line).toMatchObject({ status: 0, stderr: '' });
});

test('the configs are valid, and the recipe runs', async () => {
  const [, , withRecipe] = ['gate.md', 'checking.md', 'weights.md'].map((name) =>
    CONFIG_SCHEMA.parse(JSON.parse(blocks(name, 'json')[0])),
  );
  expect(weightFaults(await run(humanoid(), 'hero', { config: withRecipe }))).toEqual([]);
});

test('the table of findings has the default limits', () => {
  for (const [code, { measures, warning, error }] of Object.entries(MEASURED_CODES)) {
    expect(page('checking.md')).toContain(`| \`${code}\` | ${measures} | ${warning ?? '–'} | ${error ?? '–'} |`);
  }
});

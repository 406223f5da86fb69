import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { ROOT } from '../support/files.ts';

const LAYERS = [
  'geometry',
  'rig',
  'poses',
  'metrics',
  'solver',
  'renders',
  'formats',
  'samples',
  'gate',
  'commands',
  'adapters',
  'studio',
  'cli',
];

const sources = LAYERS.flatMap((layer) =>
  globSync(`${layer}/**/*.{ts,tsx}`, { cwd: ROOT }).map((file) => ({
    layer,
    file,
    text: readFileSync(join(ROOT, file), 'utf8'),
  })),
);

test('a folder imports only those above it', () => {
  const upward = sources.flatMap(({ layer, file, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, path]) => join(dirname(file), path).split(/[\\/]/)[0])
      .filter((target) => target !== 'package.json' && !LAYERS.slice(0, LAYERS.indexOf(layer) + 1).includes(target))
      .map((target) => `${file} imports ${target}`),
  );
  expect(sources.length).toBeGreaterThan(LAYERS.length);
  expect(upward).toEqual([]);
});

test('the first five touch no file, console, clock or chance', () => {
  const impure = sources.filter(
    ({ layer, text }) =>
      LAYERS.indexOf(layer) < 5 && /'node:|console\.|process\.|performance\.|Date\.|Math\.random|Buffer\./.test(text),
  );
  expect(impure.map(({ file }) => file)).toEqual([]);
});

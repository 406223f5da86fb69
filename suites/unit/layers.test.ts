import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { ROOT } from '../support/files.ts';

const LAYERS = [
  'core',
  'kernels',
  'geometry',
  'rig',
  'anatomy',
  'poses',
  'metrics',
  'solver',
  'renders',
  'formats',
  'samples',
  'config',
  'gate',
  'commands',
  'adapters',
  'testing',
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

const imports = sources.flatMap(({ layer, file, text }) =>
  [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) => ({
    layer,
    file,
    target: join(dirname(file), path).split(/[\\/]/)[0],
  })),
);

test('a folder imports only those above it', () => {
  expect(new Set(sources.map(({ layer }) => layer)).size).toBe(LAYERS.length);
  expect(
    imports.filter(
      ({ layer, target }) => target !== 'package.json' && !LAYERS.slice(0, LAYERS.indexOf(layer) + 1).includes(target),
    ),
  ).toEqual([]);
});

test('the measures and the pictures never import the solver, and of the solver only repair imports the measures', () => {
  const judgesItself = ({ layer, file, target }) =>
    (['metrics', 'renders'].includes(layer) && target === 'solver') ||
    (layer === 'solver' && target === 'metrics' && !file.startsWith('solver/repair/'));
  expect(imports.filter(judgesItself)).toEqual([]);
});

test('the folders down to the solver touch no file, console, clock or chance', () => {
  const impure = sources.filter(
    ({ layer, text }) =>
      LAYERS.indexOf(layer) <= LAYERS.indexOf('solver') &&
      /'node:|console\.|process\.|performance\.|Date\.|Math\.random|\bBuffer\./.test(text),
  );
  expect(impure.map(({ file }) => file)).toEqual([]);
});

test('no module keeps a cache by the identity of an object', () => {
  expect(sources.filter(({ text }) => /new Weak(Map|Set)/.test(text)).map(({ file }) => file)).toEqual([]);
});

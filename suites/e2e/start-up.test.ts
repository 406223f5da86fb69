// `.ci/run` runs this on every supported Node, whose engines compile WebAssembly in different ways.
import { expect, test } from 'vitest';
import { corpusFiles } from '../../bench/corpus.ts';
import { commandIn, scratch } from '../support/files.ts';

test('the command starts twenty times of twenty', () => {
  const run = commandIn(scratch());
  for (let i = 0; i < 20; i++) expect(run('--version')).toMatchObject({ status: 0, stderr: '' });
});

test.each(corpusFiles('characters/lumberjack.glb'))('bind, update and check run on a real character', (file) => {
  const run = commandIn(scratch());
  for (const call of [
    `bind ${file} --overwrite -o hero.glb`,
    'update hero.glb --golden golden',
    'check hero.glb --golden golden',
  ])
    expect(run(call), call).toMatchObject({ status: 0, stderr: '' });
});

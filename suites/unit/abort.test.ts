import { expect, test } from 'vitest';
import { check } from '../../commands/check.ts';
import { withPool } from '../../commands/io/pool.ts';
import { bind, fix } from '../../commands/solve.ts';
import { coarseBound, coarseHumanoid, forearmOnThigh } from '../support/shapes.ts';

test.each([
  ['bind', 'fitting', (options) => bind(coarseHumanoid(), options)],
  ['check', 'posing', async (options) => check(await coarseBound(), options)],
  ['fix', 'mending', async (options) => fix(forearmOnThigh(await coarseBound()), options)],
])('a timer stops %s on one thread, in the stage in which it was set', async (_, stage, call) => {
  const controller = new AbortController();
  const later = [];
  const onProgress = (name) => {
    if (later.length === 0 && !name.startsWith(stage)) return;
    later.push(name);
    setTimeout(() => controller.abort(new Error('time is up')));
  };
  await expect(call({ threads: 1, signal: controller.signal, onProgress })).rejects.toThrow('time is up');
  expect(later).toHaveLength(1);
});

test('a call does not wait for its workers once it is aborted', async () => {
  const call = withPool({ signal: AbortSignal.timeout(1) }, () => new Promise(() => undefined));
  await expect(call).rejects.toMatchObject({ name: 'TimeoutError' });
});

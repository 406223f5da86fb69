import { expect, test, vi } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { withPool } from '../../commands/io/pool.ts';
import { poolFor, startTask, type TaskPool } from '../../core/work.ts';
import { buildWeights } from '../../rig/weights.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { solveHands, solveHandsOnPool } from '../../solver/fingers/hand-weights.ts';
import { carryBack, makeProxy } from '../../solver/shared/proxy.ts';

const sample = humanoidSample(0);
const analysis = new Analysis(sample);
const { surface, rig, segmentation } = analysis;

/** Runs an action with one worker. That must answer every task, or the caller would have done its work unseen. */
function withWorker<Result>(taskCount: number, action: (pool: TaskPool) => Promise<Result>): Promise<Result> {
  return withPool({ threads: 2 }, async ({ pool }) => {
    const run = vi.spyOn(pool as TaskPool, 'run');
    const result = await action(pool as TaskPool);
    expect(run).toHaveResolvedTimes(taskCount);
    return result;
  });
}

test('tasks that queue at one worker give what the caller would find', async () => {
  const here = await makeProxy(surface, 0.3);
  const coarse = buildWeights(here.sources.length, (row, v) => row.add(segmentation.owner[here.sources[v]], 1));
  const fresh = new Analysis(sample);
  const carried = await withWorker(2, async (pool) => {
    const finish = fresh.prefetch(pool);
    const weights = await carryBack(await makeProxy(surface, 0.3, pool), coarse);
    await finish();
    return weights;
  });
  expect(carried).toEqual(await carryBack(here, coarse));
  expect(fresh.segmentation).toEqual(segmentation);
  expect(fresh.mirrorMap).toEqual(analysis.mirrorMap);
});

test('one of two hands is fitted on the worker, to the same bytes', async () => {
  const rigid = buildWeights(surface.vertexCount, (row, v) => row.add(segmentation.owner[v], 1));
  const solved = await withWorker(1, (pool) => solveHandsOnPool(analysis, rigid, rig.hands, 4, {}, pool));
  expect(solved).toEqual(solveHands(analysis, rigid, rig.hands, 4));
  expect(solved).not.toEqual(rigid);
});

test('the caller runs a task that its worker fails at, and so gets an error of its own class', async () => {
  const double = { name: 'unknown to workers', run: (count: number): number => 2 * count };
  const allocate = { ...double, run: (length: number): Uint8Array => new Uint8Array(length) };
  await withPool({ threads: 2 }, async ({ pool }) => {
    expect(await startTask(double, 2, pool)()).toBe(4);
    await expect(startTask(allocate, -1, pool)()).rejects.toThrow(RangeError);
  });
});

test('only a dense mesh takes workers', async () => {
  const takes = (threads: number, vertices: number): Promise<boolean> =>
    withPool({ threads }, async (work) => poolFor(vertices, work) !== undefined);
  expect([await takes(2, 100_000), await takes(2, 10_000), await takes(1, 100_000)]).toEqual([true, false, false]);
});

test('a pool that is closed starts no worker', async () => {
  const pool = (await withPool({ threads: 2 }, async (work) => work.pool)) as TaskPool;
  await expect(pool.run({ name: 'any', run: () => 0 }, undefined)).rejects.toThrow('closed');
});

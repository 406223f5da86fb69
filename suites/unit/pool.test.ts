import { Worker } from 'node:worker_threads';
import { expect, test, vi } from 'vitest';
import { CHECK_QUEUE_TASK } from '../../commands/check-queue.ts';
import { withPool } from '../../commands/io/pool.ts';
import type { TaskPool } from '../../core/work.ts';

test('a task that waits for a worker which dies gets a new one', async () => {
  const post = vi.spyOn(Worker.prototype, 'postMessage').mockImplementationOnce(function (this: Worker): void {
    this.emit('error', new Error('out of memory'));
    void this.terminate();
  });
  const empty = { items: [], taken: new Int32Array(new SharedArrayBuffer(4)), cache: undefined, isBatch: true };
  const outcomes = await withPool({ threads: 2 }, ({ pool }) =>
    Promise.allSettled([0, 1].map(() => (pool as TaskPool).run(CHECK_QUEUE_TASK, empty))),
  ).finally(() => post.mockRestore());
  expect(outcomes).toMatchObject([{ reason: { message: 'out of memory' } }, { value: new Map() }]);
});

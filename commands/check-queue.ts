// A queue of files that several threads check. Each takes the next one itself, so none waits while another is busy.

import type { Task, Work } from '../core/work.ts';
import type { CharacterReport } from '../gate/report.ts';
import { type CheckJob, checkFile, checkFileOfBatch } from './check-one.ts';
import { withCache } from './io/result-cache.ts';

/** The files to check, as plain data that a worker can be sent. */
export interface FileQueue {
  readonly items: readonly { readonly file: string; readonly job: CheckJob }[];
  /** One number in shared memory: how many items have been taken. */
  readonly taken: Int32Array;
  /** A folder in which passing results are kept. */
  readonly cache: string | undefined;
  /** Whether a file that cannot be checked gives a failed report, and not an error. */
  readonly isBatch: boolean;
}

/**
 * Checks files until the queue is empty, and returns their reports by index. `onTake` is told each index first.
 * @example const reports = await drainQueue({ items, taken: new Int32Array(new SharedArrayBuffer(4)), cache, isBatch });
 */
export async function drainQueue(
  { items, taken, cache, isBatch }: FileQueue,
  work: Work = {},
  onTake?: (index: number) => void,
): Promise<Map<number, CharacterReport>> {
  const reports = new Map<number, CharacterReport>();
  try {
    for (let index = Atomics.add(taken, 0, 1); index < items.length; index = Atomics.add(taken, 0, 1)) {
      onTake?.(index);
      const { file, job } = items[index];
      const run = (): Promise<CharacterReport> => (isBatch ? checkFileOfBatch : checkFile)(file, job, work);
      reports.set(index, await (cache === undefined ? run() : withCache(cache, file, job, run)));
    }
  } finally {
    // After an error the run has failed, and the other threads must take no more.
    Atomics.store(taken, 0, items.length);
  }
  return reports;
}

/** `drainQueue` as a task for the worker pool. */
export const CHECK_QUEUE_TASK: Task<FileQueue, Map<number, CharacterReport>> = {
  name: 'check-queue',
  run: (queue) => drainQueue(queue),
};

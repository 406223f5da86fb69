import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../core/errors.ts';
import type { Task } from '../../core/work.ts';
import type { Reply } from './pool.ts';

/** Each task is loaded when it is first asked for, so that a worker starts quickly. */
const TASKS: Record<string, () => Promise<Task<never, unknown>>> = {
  'nearest-bones': async () => (await import('../../anatomy/visibility.ts')).NEAREST_BONES_TASK,
  'check-queue': async () => (await import('../check-queue.ts')).CHECK_QUEUE_TASK,
};

void TASKS[workerData]?.();

parentPort?.on('message', async ({ name, input }: { name: string; input: never }) => {
  let reply: Reply;
  try {
    reply = { output: await (await TASKS[name]()).run(input) };
  } catch (error) {
    reply = { error: error as Error, code: error instanceof InputError ? error.code : undefined };
  }
  parentPort?.postMessage(reply);
});

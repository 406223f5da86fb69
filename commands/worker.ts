import { parentPort, workerData } from 'node:worker_threads';
import type { Task } from '../geometry/work.ts';
import { InputError } from '../rig/input-error.ts';
import type { Reply } from './pool.ts';

/** Each task is loaded when it is first asked for, so that a worker starts quickly. */
const TASKS: Record<string, () => Promise<Task<never, unknown>>> = {
  'nearest-bones': async () => (await import('../rig/nearest-bones.ts')).NEAREST_BONES_TASK,
  'check-file': async () => (await import('./check-one.ts')).CHECK_FILE_TASK,
};

void TASKS[workerData]?.();

parentPort?.on('message', async ({ name, input }: { name: string; input: never }) => {
  let reply: Reply;
  try {
    reply = { output: await (await TASKS[name]()).run(input) };
  } catch (error) {
    reply = { error: error as Error, isInputError: error instanceof InputError };
  }
  parentPort?.postMessage(reply);
});

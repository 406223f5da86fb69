import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../core/errors.ts';
import type { Task } from '../../core/work.ts';
import type { Reply } from './pool.ts';

/** Each task is loaded when it is first asked for, so that a worker starts quickly. */
const TASKS: Record<string, () => Promise<Task<never, unknown>>> = {
  'nearest-bones': async () => (await import('../../anatomy/visibility.ts')).NEAREST_BONES_TASK,
  'segment-skin': async () => (await import('../../anatomy/rigged-surface.ts')).SEGMENT_TASK,
  'project-onto-proxy': async () => (await import('../../solver/shared/proxy.ts')).PROJECT_TASK,
  'fit-hand': async () => (await import('../../solver/fingers/fit-hand.ts')).FIT_HAND_TASK,
  'check-queue': async () => (await import('../check-queue.ts')).CHECK_QUEUE_TASK,
};

void TASKS[workerData]?.();

async function answer({ name, input }: { name: string; input: never }): Promise<Reply> {
  try {
    return { output: await (await TASKS[name]()).run(input) };
  } catch (error) {
    return { error: error as Error, code: error instanceof InputError ? error.code : undefined };
  }
}

// The pool tells the answers apart by their order.
let answered = Promise.resolve();
parentPort?.on('message', (job: Parameters<typeof answer>[0]) => {
  answered = answered.then(async () => parentPort?.postMessage(await answer(job)));
});

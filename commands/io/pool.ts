import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { ErrorCode } from '../../core/errors.ts';
import { inputError } from '../../core/errors.ts';
import type { Task, TaskPool, Work } from '../../core/work.ts';
import { builtFile } from './built-files.ts';

export interface RunOptions extends Omit<Work, 'pool'> {
  /** All threads, the caller's included. The default is one for each core, up to eight. Results do not depend on it. */
  readonly threads?: number | undefined;
}

export interface Reply {
  readonly output?: unknown;
  readonly error?: Error;
  /** Set for an `InputError`, whose class a message between threads loses. */
  readonly code?: ErrorCode | undefined;
}

/** Workers start when they are first needed, so small jobs never pay for one. */
class WorkerPool implements TaskPool {
  private readonly workers: Worker[] = [];
  private readonly idle: Worker[] = [];
  private readonly waiting: ((worker: Worker) => void)[] = [];

  constructor(readonly size: number) {}

  private freeWorker(): Worker | undefined {
    if (this.idle.length > 0 || this.workers.length >= this.size) return this.idle.pop();
    this.workers.push(new Worker(builtFile('worker.js'), { execArgv: [] }));
    return this.workers[this.workers.length - 1];
  }

  async run<Input, Output>({ name }: Task<Input, Output>, input: Input): Promise<Output> {
    // A worker that can start now is sent its job before the caller goes on with its own share.
    const worker = this.freeWorker() ?? (await new Promise<Worker>((resolve) => this.waiting.push(resolve)));
    const reply = await new Promise<Reply>((resolve, reject) => {
      worker.once('error', reject).once('message', (message: Reply) => {
        worker.off('error', reject);
        resolve(message);
      });
      worker.postMessage({ name, input });
    });
    const next = this.waiting.shift();
    if (next) next(worker);
    else this.idle.push(worker);
    if (reply.error) throw reply.code ? inputError(reply.code, reply.error.message) : reply.error;
    return reply.output as Output;
  }

  prepare<Input, Output>({ name }: Task<Input, Output>): void {
    while (this.workers.length < this.size) {
      const worker = new Worker(builtFile('worker.js'), { execArgv: [], workerData: name });
      this.workers.push(worker);
      this.idle.push(worker);
    }
  }

  close(): void {
    for (const worker of this.workers) void worker.terminate();
  }
}

export function threadCount({ threads }: RunOptions): number {
  return threads ?? Math.min(8, availableParallelism());
}

/** Runs `action` with a pool of so many workers, or one fewer than the threads allowed, and stops them afterwards. */
export async function withPool<Result>(
  options: RunOptions,
  action: (work: Work) => Promise<Result>,
  size: number = threadCount(options) - 1,
): Promise<Result> {
  const pool = new WorkerPool(size);
  try {
    return await action({ signal: options.signal, onProgress: options.onProgress, pool });
  } finally {
    pool.close();
  }
}

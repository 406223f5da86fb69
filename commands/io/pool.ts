import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { ErrorCode } from '../../core/errors.ts';
import { inputError } from '../../core/errors.ts';
import type { Task, TaskPool, Work } from '../../core/work.ts';
import { builtFile } from './built-files.ts';

/** Threads, cancellation and progress, for operations that take long. */
export interface RunOptions extends Omit<Work, 'pool'> {
  /**
   * The number of threads, including the caller's. The default is one for each core, up to eight. Results do not depend
   * on it.
   */
  readonly threads?: number | undefined;
}

/** A worker's answer to a task: its output, or the error that it threw. */
export interface Reply {
  readonly output?: unknown;
  readonly error?: Error;
  /** Set for an `InputError`, because structured cloning drops the error's class. */
  readonly code?: ErrorCode | undefined;
}

/** Workers start when they are first needed, so small jobs never pay for one. */
class WorkerPool implements TaskPool {
  private readonly workers: Worker[] = [];
  private readonly idle: Worker[] = [];
  private readonly waiting: ((worker: Worker) => void)[] = [];

  constructor(readonly size: number) {}

  private start(task?: string): Worker {
    const worker = new Worker(builtFile('worker.js'), { execArgv: [], workerData: task });
    this.workers.push(worker);
    return worker;
  }

  private freeWorker(): Worker | undefined {
    return this.idle.length > 0 || this.workers.length >= this.size ? this.idle.pop() : this.start();
  }

  async run<Input, Output>({ name }: Task<Input, Output>, input: Input): Promise<Output> {
    // Do not await if a worker is free: it must get its job before the caller starts its own synchronous work.
    const worker = this.freeWorker() ?? (await new Promise<Worker>((resolve) => this.waiting.push(resolve)));
    const reply = await new Promise<Reply>((resolve, reject) => {
      // A worker that fails outside a task has ended, so whoever waits gets a new one.
      const fail = (error: Error): void => {
        this.workers.splice(this.workers.indexOf(worker), 1);
        this.waiting.shift()?.(this.start());
        reject(error);
      };
      worker.once('error', fail).once('message', (message: Reply) => {
        worker.off('error', fail);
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
    while (this.workers.length < this.size) this.idle.push(this.start(name));
  }

  close(): void {
    for (const worker of this.workers) void worker.terminate();
  }
}

/**
 * The number of threads to use, including the caller's.
 * @example threadCount({ threads: 2 }); // 2
 */
export function threadCount({ threads }: RunOptions): number {
  return threads ?? Math.min(8, availableParallelism());
}

/**
 * Runs `action` with a pool of `size` workers, by default one fewer than the threads, and then terminates them.
 * @example const bound = await withPool(options, (work) => bindCharacter(hero, options, work));
 */
export async function withPool<Result>(
  options: RunOptions,
  action: (work: Work) => Promise<Result>,
  size: number = threadCount(options) - 1,
): Promise<Result> {
  const pool = new WorkerPool(size);
  const { signal, onProgress } = options;
  const finished = new AbortController();
  try {
    signal?.throwIfAborted();
    // A worker cannot see the signal, so it is terminated instead of being waited for.
    const aborted = new Promise<never>((_, reject) =>
      signal?.addEventListener('abort', () => reject(signal.reason), { signal: finished.signal }),
    );
    return await Promise.race([action({ signal, onProgress, pool }), aborted]);
  } finally {
    finished.abort();
    pool.close();
  }
}

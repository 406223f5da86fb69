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

/** A task that a worker has been sent, and has not answered. */
interface Job {
  readonly name: string;
  readonly input: unknown;
  readonly settle: (reply: Reply) => void;
}

/**
 * Workers start when they are first needed, so small jobs never pay for one. A job is sent at once, also to a worker that is
 * busy, because the caller may not return to the event loop until it needs the result.
 */
class WorkerPool implements TaskPool {
  /** The jobs of each worker, in the order in which it answers them. */
  private readonly jobsOf: Map<Worker, Job[]> = new Map();
  private isClosed: boolean = false;

  constructor(readonly size: number) {}

  private start(task?: string): void {
    const [worker, jobs] = [new Worker(builtFile('worker.js'), { execArgv: [], workerData: task }), [] as Job[]];
    this.jobsOf.set(worker, jobs);
    worker.on('message', (reply: Reply) => jobs.shift()?.settle(reply));
    // A worker that fails outside a task has ended, so the jobs that wait for it go to another.
    worker.on('error', (error: Error) => {
      if (!this.jobsOf.delete(worker)) return;
      jobs.shift()?.settle({ error });
      for (const job of jobs.splice(0)) this.send(job);
    });
  }

  private send(job: Job): void {
    if (this.jobsOf.size < this.size && [...this.jobsOf.values()].every((jobs) => jobs.length > 0)) this.start();
    const [[worker, jobs]] = [...this.jobsOf].sort(([, a], [, b]) => a.length - b.length);
    jobs.push(job);
    try {
      worker.postMessage({ name: job.name, input: job.input });
    } catch (error) {
      jobs.pop()?.settle({ error: error as Error });
    }
  }

  async run<Input, Output>({ name }: Task<Input, Output>, input: Input): Promise<Output> {
    // Work that was aborted runs on to its next pause, and a worker that it started now would keep the process alive.
    if (this.isClosed) throw new Error('The worker pool is closed.');
    const { output, error, code } = await new Promise<Reply>((settle) => this.send({ name, input, settle }));
    if (error) throw code ? inputError(code, error.message) : error;
    return output as Output;
  }

  prepare<Input, Output>({ name }: Task<Input, Output>): void {
    while (!this.isClosed && this.jobsOf.size < this.size) this.start(name);
  }

  close(): void {
    for (const worker of this.jobsOf.keys()) void worker.terminate();
    this.jobsOf.clear();
    this.isClosed = true;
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

/** A pure function of plain data, which a worker thread knows by its name. */
export interface Task<Input, Output> {
  readonly name: string;
  readonly run: (input: Input) => Output | Promise<Output>;
}

/** A pool of worker threads. */
export interface TaskPool {
  /** How many threads it has beside the caller's. */
  readonly size: number;
  /** Starts the threads for a task that will come, so that they are ready by then. */
  prepare<Input, Output>(task: Task<Input, Output>): void;
  run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output>;
}

/** The abort signal, progress callback and thread pool of a long operation. */
export interface Work {
  /** Stops the work after the step that is under way. */
  readonly signal?: AbortSignal;
  /** Called as each stage starts, with the fraction of the work that is done. */
  readonly onProgress?: (stage: string, done: number) => void;
  readonly pool?: TaskPool;
}

/** On a mesh with fewer vertices, starting a worker and sending it the mesh cost more than it saves. */
const THREADED_FROM = 30_000;

/**
 * The pool, if it has workers and a mesh of this size is worth them.
 * @example const pool = poolFor(surface.vertexCount, work);
 */
export function poolFor(vertexCount: number, { pool }: Work): TaskPool | undefined {
  return pool && pool.size > 0 && vertexCount >= THREADED_FROM ? pool : undefined;
}

/**
 * Starts a task on a worker, and returns a function that awaits its output. Without a pool, or if the worker fails, that
 * function runs the task itself, so that the caller meets the same errors at any thread count.
 * @example const visibility = startTask(NEAREST_BONES_TASK, input, pool); other(); const { seen } = await visibility();
 */
export function startTask<Input, Output>(
  task: Task<Input, Output>,
  input: Input,
  pool: TaskPool | undefined,
): () => Promise<Output> {
  const started = pool?.run(task, input).catch(() => undefined);
  return async (): Promise<Output> => (await started) ?? task.run(input);
}

/**
 * Throws if the work was aborted, and otherwise reports progress. `done` is from 0 to 1.
 * @example beginStage(work, 'welding', 0);
 */
export function beginStage(work: Work, stage: string, done: number): void {
  work.signal?.throwIfAborted();
  work.onProgress?.(stage, done);
}

/**
 * Lets the event loop turn, so that a timer or an event can abort the work, and throws if one did. Await it between steps
 * that take up to a few tenths of a second. Without a signal it does not wait.
 * @example for (const pose of poses) { await yieldToSignal(work); draw(pose); }
 */
export async function yieldToSignal({ signal }: Work): Promise<void> {
  if (!signal) return;
  await new Promise((resolve) => setTimeout(resolve));
  signal.throwIfAborted();
}

/** A computation that yields wherever it may be aborted, so that one body serves callers that await and those that cannot. */
export type Steps<Result> = Generator<void, Result, void>;

/**
 * Runs all the steps at once.
 * @example const judgement = runSteps(judgeInSteps(hero));
 */
export function runSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/**
 * Runs the steps, and stops after any of them if the work was aborted.
 * @example const judgement = await runAbortably(judgeInSteps(hero), { signal });
 */
export async function runAbortably<Result>(steps: Steps<Result>, work: Work): Promise<Result> {
  for (;;) {
    const step = steps.next();
    await yieldToSignal(work);
    if (step.done) return step.value;
  }
}

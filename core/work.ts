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
  /** Stops the work between its stages. */
  readonly signal?: AbortSignal;
  /** Called as each stage starts, with the fraction of the work that is done. */
  readonly onProgress?: (stage: string, done: number) => void;
  readonly pool?: TaskPool;
}

/**
 * Throws if the work was aborted, and otherwise reports progress. `done` is from 0 to 1.
 * @example beginStage(work, 'welding', 0);
 */
export function beginStage(work: Work, stage: string, done: number): void {
  work.signal?.throwIfAborted();
  work.onProgress?.(stage, done);
}

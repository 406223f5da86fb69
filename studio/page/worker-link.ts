import type { JudgeOptions } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { type Shape, skinOf } from '../skin.ts';
import type { Reply, Request } from '../worker/main.ts';
import type { Context, TASKS, Untouched } from '../worker/tasks.ts';

type Tasks = typeof TASKS;
/** The name of a worker task. */
export type TaskName = keyof Tasks;
/** A task's arguments, after its context. */
export type ValuesOf<Name extends TaskName> = Tasks[Name] extends (context: Context, ...values: infer Values) => unknown
  ? Values
  : never;
/** What a task resolves to. */
export type ResultOf<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]>>;

/**
 * The rejection of a task that the user cancelled.
 * @example if (error instanceof Cancelled) showStatus('Cancelled.');
 */
export class Cancelled extends Error {}

/**
 * A Web Worker that runs one task at a time. It starts on first use.
 * @example const found = await new TaskWorker(script, shape).run(character, settings, 'findings');
 */
export class TaskWorker {
  onProgress: ((stage: string, done: number) => void) | undefined;
  untouched: Untouched = { meshes: [], bones: [] };
  private worker: Worker | undefined;
  private sent: { character?: Character; settings?: JudgeOptions } = {};
  private reject: ((reason: Error) => void) | undefined;

  constructor(
    private readonly script: string,
    private readonly shape: Shape,
  ) {}

  run<Name extends TaskName>(
    character: Character,
    settings: JudgeOptions,
    task: Name,
    ...values: ValuesOf<Name>
  ): Promise<ResultOf<Name>> {
    const request: Request = {
      task,
      values,
      untouched: this.untouched,
      shape: this.worker ? undefined : this.shape,
      skin: character === this.sent.character ? undefined : skinOf(character),
      settings: settings === this.sent.settings ? undefined : settings,
    };
    this.worker ??= new Worker(this.script);
    this.sent = { character, settings };
    const { worker } = this;
    return new Promise((resolve, reject) => {
      this.reject = reject;
      worker.onerror = (): void =>
        this.cancel(new Error('The work stopped short. The character may be too large for this browser.'));
      worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
        if ('stage' in data) this.onProgress?.(data.stage, data.done);
        else if ('error' in data) reject(new Error(data.error));
        else resolve(data.value as ResultOf<Name>);
      };
      worker.postMessage(request);
    });
  }

  /** Terminates the worker and rejects its task. The next task starts a new worker. */
  cancel(reason: Error = new Cancelled()): void {
    this.worker?.terminate();
    [this.worker, this.sent] = [undefined, {}];
    this.reject?.(reason);
  }
}

/**
 * A queue that runs one job at a time and keeps only the newest waiting job. `isLatest` tells a running job whether a
 * newer one is waiting.
 * @example
 * const queue = latestOnly();
 * effect(() => queue(measure));
 */
export function latestOnly(): (job: (isLatest: () => boolean) => Promise<void>) => void {
  let waiting: ((isLatest: () => boolean) => Promise<void>) | undefined;
  let busy = false;
  return async (job): Promise<void> => {
    waiting = job;
    if (busy) return;
    busy = true;
    while (waiting) {
      const next = waiting;
      waiting = undefined;
      await next(() => waiting === undefined);
    }
    busy = false;
  };
}

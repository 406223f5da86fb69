// The page's Web Worker. It keeps the character between tasks, and is sent only what has changed.

import { Analysis } from '../../anatomy/analysis.ts';
import { type WornSet, wear } from '../../anatomy/variants.ts';
import type { JudgeOptions } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { RigTarget } from '../../solver/autorig/rig-target.ts';
import { fromPlain, type Shape, type Skin, withSkin } from '../skin.ts';
import { type Context, TASKS, type Untouched } from './tasks.ts';

/** A task and its arguments. `shape`, `skin` and `settings` are undefined if the worker has them already. */
export interface Request {
  readonly task: keyof typeof TASKS;
  readonly values: readonly unknown[];
  readonly untouched: Untouched;
  readonly shape: Shape | undefined;
  readonly skin: Skin | undefined;
  readonly settings: JudgeOptions | undefined;
}

/** A message to the page: progress (`done` is from 0 to 1), the task's result, or its error. */
export type Reply =
  { readonly stage: string; readonly done: number } | { readonly value: unknown } | { readonly error: string };

let character: Character;
let settings: JudgeOptions;
let analysis: Analysis | undefined;
let target: RigTarget | undefined;

function rigTarget(): RigTarget {
  target ??= new RigTarget(analysis as Analysis);
  return target;
}

let worn: Analysis | undefined;

function analyseWorn(set: WornSet): [Analysis, JudgeOptions] {
  const [some, own] = wear(character, set, settings);
  worn = some === character && analysis ? analysis : new Analysis(some, own, worn);
  return [worn, own];
}

const reply = (message: Reply): void => self.postMessage(message);

self.addEventListener('message', async ({ data }: MessageEvent<Request>) => {
  try {
    if (data.skin)
      character = data.shape ? fromPlain({ shape: data.shape, skin: data.skin }) : withSkin(character, data.skin);
    settings = data.settings ?? settings;
    if (data.shape) target = undefined;
    if (!analysis || data.skin || data.settings) analysis = new Analysis(character, settings, analysis);
    const work = { onProgress: (stage: string, done: number): void => reply({ stage, done }) };
    const task = TASKS[data.task] as (context: Context, ...values: unknown[]) => unknown;
    reply({
      value: await task(
        { character, settings, analysis, rigTarget, analyseWorn, work, untouched: data.untouched },
        ...data.values,
      ),
    });
  } catch (error) {
    reply({ error: (error as Error).message });
  }
});

import { setFlagsFromString } from 'node:v8';
import { vi } from 'vitest';
import { runWords } from '../../cli/program.ts';
import { commandIn, IS_QUICK } from './files.ts';

async function runHere(cwd, env, words) {
  const [before, printed] = [process.cwd(), { stdout: '', stderr: '' }];
  const spies = Object.keys(printed).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      printed[stream] += text;
      return true;
    }),
  );
  for (const [name, value] of Object.entries({ GITHUB_STEP_SUMMARY: '', ...env })) vi.stubEnv(name, value);
  process.chdir(cwd);
  try {
    await runWords(words.flatMap((word) => word.split(' ')));
    return { status: process.exitCode ?? 0, ...printed };
  } finally {
    process.exitCode = undefined;
    process.chdir(before);
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
    // A check of clips limits the heap's growth for the rest of its process.
    setFlagsFromString('--heap-growing-percent=0');
  }
}

let running = Promise.resolve();

/** The working folder and the streams belong to the whole process, so commands that overlap would restore each other's. */
function runInTurn(cwd, env, words) {
  const result = running.then(() => runHere(cwd, env, words));
  running = result.catch(() => {});
  return result;
}

/**
 * Runs command lines in a folder, one at a time. A new process spends most of a small job on compiling, so `npm test` runs
 * them in its own. Every other run starts the built command.
 */
export function commandLineIn(cwd, env = {}) {
  return async (...words) => (IS_QUICK ? runInTurn(cwd, env, words) : commandIn(cwd, env)(...words));
}

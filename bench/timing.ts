// Times and peak memory of whole commands, each in a fresh process.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCharacter } from '../commands/io/character-files.ts';
import { quantile, range } from '../core/numbers.ts';
import { humanoidSample } from '../samples/humanoid.ts';

const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** The median seconds of an action. */
export function timed(action: () => unknown, runs: number = 3): number {
  return quantile(
    range(runs).map(() => {
      const started = performance.now();
      action();
      return (performance.now() - started) / 1000;
    }),
    0.5,
  );
}

/** What a command cost. Times are medians, in seconds. */
export interface CommandCost {
  readonly whole: number;
  /** Without start-up, reading and writing; only for a command that solves. */
  readonly solve: number;
  /** Processor time over all threads, which other programs disturb less. */
  readonly cpu: number;
  readonly gibibytes: number;
  readonly stages: string;
}

/** Runs the built command with these arguments. A failed check counts as a run; bad input does not. */
export function timeCommand(words: readonly string[], runs: number = 3): CommandCost {
  const [solves, cpus]: number[][] = [[], []];
  let [gibibytes, stages] = [0, ''];
  const whole = timed(() => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ['--import', REPORT_USAGE, 'dist/cli.js', ...words, '--json'],
      { encoding: 'utf8', maxBuffer: 2 ** 30 },
    );
    if (status !== 0 && status !== 1) throw new Error(stderr);
    const { timings } = JSON.parse(stdout);
    solves.push(timings?.solveSeconds);
    stages = Object.entries<number>(timings?.stages ?? {})
      .filter(([, seconds]) => seconds >= 0.005)
      .map(([stage, seconds]) => `${stage} ${seconds.toFixed(2)}`)
      .join(', ');
    const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
    cpus.push((usage.userCPUTime + usage.systemCPUTime) / 1e6);
    gibibytes = usage.maxRSS / 2 ** 20;
  }, runs);
  return { whole, solve: quantile(solves, 0.5), cpu: quantile(cpus, 0.5), gibibytes, stages };
}

/** Runs an action in a folder that is removed afterwards. */
export async function inScratch(action: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'skinproof-bench-'));
  await action(folder).finally(() => rmSync(folder, { recursive: true }));
}

/** Writes the humanoid sample, subdivided and bound by heat, and returns its path. */
export async function writeSample(folder: string, detail: number): Promise<string> {
  const [bare, bound] = [join(folder, `bare-${detail}.glb`), join(folder, `sample-${detail}.glb`)];
  await writeCharacter(bare, humanoidSample(detail));
  timeCommand(['bind', bare, '--method', 'heat', '-o', bound], 1);
  return bound;
}

import type { Command } from 'commander';
import { readCharacter, requireWritable, writeCharacter } from '../commands/io/character-files.ts';
import { aboutFile } from '../core/errors.ts';
import type { OptionSpecs } from '../core/options.ts';
import type { Character } from '../rig/character.ts';
import type { BoundCharacter } from '../solver/bind/bind.ts';
import type { MeshChange } from '../solver/cleanup/edit-scope.ts';
import { addCommand, addFlags, commonOptions, EXIT, type Flags, optionsOf, print } from './session.ts';

type Common = Awaited<ReturnType<typeof commonOptions>>;

/** A command's output in both forms: the value for `--json`, and lines of text. */
export interface Summary {
  readonly json: object;
  readonly lines: readonly string[];
}

/**
 * Adds a subcommand that writes a character, with the common flags and a required `--output`.
 * @example const command = addEditCommand(program, 'bind <file>', 'compute skin weights');
 */
export function addEditCommand(parent: Command, usage: string, about: string): Command {
  return addCommand(parent, usage, about).requiredOption(
    '-o, --output <file>',
    'the file to write, which may be the input',
  );
}

/**
 * Summarises an edit: a line for each mesh whose weights changed.
 * @example const { lines } = describeChanges({ changes: listChanges(before, after) });
 */
export function describeChanges({ changes }: { changes: readonly MeshChange[] }): Summary {
  const lines = changes.map(({ mesh, changed, vertices, largest }) =>
    changed === 0
      ? `${mesh}: the weights are the same, and were written again`
      : `${mesh}: changed ${changed} of ${vertices} vertices, by up to ${largest.toFixed(3)}`,
  );
  return { json: { changes }, lines: lines.length > 0 ? lines : ['Nothing needed changing.'] };
}

/**
 * Reads a character, runs `solve` on it, writes the result, and returns a summary with timings in seconds.
 * @example const summary = await solveFile('hero.glb', 'fixed.glb', options, fix, describeChanges);
 */
export async function solveFile<Result extends Character>(
  file: string,
  output: string,
  options: Common,
  solve: (character: Character, options: Common) => Result | Promise<Result>,
  describe: (result: Result) => Summary | Promise<Summary>,
): Promise<Summary> {
  requireWritable(output, file);
  const character = await readCharacter(file, options);
  const started = performance.now();
  const stages: Record<string, number> = {};
  let [stage, since] = ['starting', started];
  const enter = (next: string): void => {
    stages[stage] = (stages[stage] ?? 0) + (performance.now() - since) / 1000;
    [stage, since] = [next, performance.now()];
  };
  const onProgress = (next: string, done: number): void => {
    enter(next);
    options.onProgress?.(next, done);
  };
  const result = await aboutFile(file, () => solve(character, { ...options, onProgress }));
  enter('done');
  const solveSeconds = (performance.now() - started) / 1000;
  const notes = [...result.notes];
  await writeCharacter(output, result, { onNote: (note) => notes.push(note) });
  const { json, lines } = await describe(result);
  const ok = !(result as Partial<BoundCharacter>).outcomes?.some(({ follows }) => follows === false);
  if (!ok) process.exitCode ??= EXIT.failed;
  return {
    json: { ok, file, output, ...json, notes, timings: { solveSeconds, stages } },
    lines: [...lines, ...notes, `Wrote ${output}`],
  };
}

/**
 * `solveFile` with the options and output from the flags. It prints the summary.
 * @example await editFile('hero.glb', flags, fix, describeChanges);
 */
export async function editFile<Result extends Character>(
  file: string,
  flags: Flags,
  solve: (character: Character, options: Common) => Result | Promise<Result>,
  describe: (result: Result) => Summary,
): Promise<void> {
  const options = await commonOptions(flags);
  const { json, lines } = await solveFile(file, flags.output, options, solve, describe);
  print(flags, json, lines);
}

/**
 * Gives a command a flag for each of `specs`, and makes it run a function of the library on its file. `load` imports that
 * function, so that a run loads only its own.
 * @example addEdit(command, REFINE_OPTIONS, async () => (await import('../commands/mesh-edits.ts')).refine, describe);
 */
export function addEdit<Result extends Character>(
  command: Command,
  specs: OptionSpecs,
  load: (flags: Flags) => Promise<(character: Character, options: object) => Promise<Result>>,
  describe: (result: Result, flags: Flags) => Summary,
): void {
  addFlags(command, specs).action(async (file: string, flags: Flags) => {
    const edit = await load(flags);
    await editFile(
      file,
      flags,
      (character, options) => edit(character, { ...optionsOf(flags, specs), ...options }),
      (result) => describe(result, flags),
    );
  });
}

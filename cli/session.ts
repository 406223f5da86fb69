// What every command shares: its common flags, its output and its progress line.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ReadOptions } from '../commands/io/character-files.ts';
import type { RunOptions } from '../commands/io/pool.ts';
import { findConfig, type ProjectOptions } from '../commands/io/project.ts';
import { requireNumber } from '../core/choices.ts';
import { flagOf, type OptionSpecs } from '../core/options.ts';
import { plain } from '../gate/reporters/text.ts';

// biome-ignore lint/suspicious/noExplicitAny: commander's flags are untyped, and the functions that they go to check them.
export type Flags = Record<string, any>;

export const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];

export function numberFlag(value: string): number {
  if (value.trim() === '' || Number.isNaN(Number(value))) throw new InvalidArgumentError('It must be a number.');
  return Number(value);
}

function tableFlag(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = value.lastIndexOf('=');
  if (split < 1) throw new InvalidArgumentError('It must be written NAME=VALUE.');
  return { ...earlier, [value.slice(0, split)]: value.slice(split + 1) };
}

/** A flag for each setting. `renamed` gives those whose flag is not their key. */
export function addFlags(command: Command, settings: OptionSpecs, renamed: Record<string, string> = {}): Command {
  for (const [key, setting] of Object.entries(settings)) {
    const flag = renamed[key] ?? flagOf(key).slice(2);
    const usual =
      'initial' in setting && !Number.isNaN(setting.initial) && !setting.about.includes('default')
        ? ` [${setting.initial}]`
        : '';
    if ('min' in setting)
      command.option(`--${flag} <n>`, `${setting.about} (${setting.min} to ${setting.max})${usual}`, numberFlag);
    else if ('choices' in setting)
      command.option(`--${flag} <name>`, `${setting.about}: ${setting.choices.join(', ')}${usual}`);
    else if (setting.kind === 'switch')
      command
        .option(`--${flag}`, setting.about)
        .addOption(new Option(`--no-${flag}`).hideHelp(!setting.about.includes('default')));
    else if (setting.kind === 'name') command.option(`--${flag} <name>`, setting.about);
    else if (setting.kind === 'table')
      command.option(`--${flag} <name=value>`, `${setting.about}; may be repeated`, tableFlag);
    else command.option(key === 'to' ? `--${flag} <names...>` : `--${flag} <a,b>`, setting.about, commaList);
  }
  return command;
}

export function addCommand(parent: Command, usage: string, about: string): Command {
  return parent
    .command(usage)
    .description(about)
    .option('--json', 'print one JSON value and nothing else')
    .option('--config <file>', 'the config, instead of the nearest skinproof.config.json')
    .option('--threads <n>', 'threads to use [one for each core, up to 8]', numberFlag)
    .option('--allow-outside', "read buffers and pictures outside the model's folder");
}

function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write('\r\u001b[K');
}

function showProgress(stage: string, done: number): void {
  process.stderr.write(
    `\r\u001b[K${`${Math.round(100 * done)}% ${plain(stage)}`.slice(0, (process.stderr.columns || 80) - 1)}`,
  );
}

export async function commonOptions(flags: Flags): Promise<ProjectOptions & RunOptions & ReadOptions> {
  if (flags.threads !== undefined)
    requireNumber('threads', flags.threads, { min: 1, max: 256, initial: 1, whole: true });
  return {
    config: flags.config ?? (await findConfig()),
    threads: flags.threads,
    allowOutside: flags.allowOutside,
    onProgress: process.stderr.isTTY ? showProgress : undefined,
  };
}

export const USE_COLOUR: boolean = process.stdout.isTTY === true && !process.env.NO_COLOR;

export function printText(text: string): void {
  clearProgress();
  process.stdout.write(text);
}

/** Prints the value with `--json`, else the lines. */
export function print(flags: Flags, value: unknown, lines: readonly string[]): void {
  printText(flags.json ? `${JSON.stringify(value, null, 2)}\n` : `${lines.map(plain).join('\n')}\n`);
}

export function printError(message: string): void {
  clearProgress();
  process.stderr.write(`skinproof: ${plain(message)}\n`);
}

/** Rows as lines with their columns aligned. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]?.map((_, column) => Math.min(40, Math.max(...rows.map((row) => row[column].length)))) ?? [];
  return rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd());
}

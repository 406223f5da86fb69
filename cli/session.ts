// What every command shares: its common flags, its output and its progress line.

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ReadOptions } from '../commands/io/character-files.ts';
import type { RunOptions } from '../commands/io/pool.ts';
import { findConfig, type ProjectOptions } from '../commands/io/project.ts';
import { COMMON_OPTIONS } from '../config/operation-options.ts';
import { flagOf, type OptionSpecs, parseOption, pickSpecs } from '../core/options.ts';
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

/** Adds a flag for each option, but for those that hold objects or functions. */
export function addFlags(command: Command, specs: OptionSpecs): Command {
  for (const [key, spec] of Object.entries(specs)) {
    if ('schema' in spec) continue;
    const flag = flagOf(key);
    const usual = 'initial' in spec && spec.initial !== undefined ? ` [${spec.initial}]` : '';
    if ('min' in spec) command.option(`${flag} <n>`, `${spec.about} (${spec.min} to ${spec.max})${usual}`, numberFlag);
    else if ('choices' in spec) command.option(`${flag} <name>`, `${spec.about}: ${spec.choices.join(', ')}${usual}`);
    else if (spec.kind === 'switch')
      command
        .option(flag, spec.about)
        .addOption(new Option(`--no-${flag.slice(2)}`).hideHelp(!spec.about.includes('default')));
    else if (spec.kind === 'table') command.option(`${flag} <name=value>`, `${spec.about}; may be repeated`, tableFlag);
    else if (spec.kind === 'names')
      command.option(key === 'to' ? `${flag} <names...>` : `${flag} <a,b>`, spec.about, commaList);
    else command.option(`${flag} <${spec.kind}>`, spec.about);
  }
  return command;
}

/** The options that the flags of `addFlags` gave, by their keys. */
export function optionsOf(flags: Flags, specs: OptionSpecs): Flags {
  const given = Object.keys(specs).map((key) => [key, flags[new Option(flagOf(key)).attributeName()]]);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}

export function addCommand(parent: Command, usage: string, about: string): Command {
  const command = parent
    .command(usage)
    .description(about)
    .option('--json', 'print one JSON value and nothing else')
    .option('--config <file>', 'the config, instead of the nearest skinproof.config.json');
  return addFlags(command, pickSpecs(COMMON_OPTIONS, 'threads', 'allowOutside'));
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
  return {
    config: flags.config ?? (await findConfig()),
    threads: parseOption('threads', COMMON_OPTIONS.threads, flags.threads),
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

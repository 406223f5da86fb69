// What every command shares: its common flags, its output and its progress line.

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ReadOptions } from '../commands/io/character-files.ts';
import type { RunOptions } from '../commands/io/pool.ts';
import { findConfig, type ProjectOptions } from '../commands/io/project.ts';
import { COMMON_OPTIONS } from '../config/operation-options.ts';
import { flagOf, type OptionSpecs, parseOption, pickSpecs } from '../core/options.ts';
import { plain } from '../gate/reporters/text.ts';

/** The parsed flags of a command, by commander's camel-case names. */
// biome-ignore lint/suspicious/noExplicitAny: commander's flags are untyped, and the functions that they go to check them.
export type Flags = Record<string, any>;

/** The exit codes. */
export const EXIT = { passed: 0, failed: 1, badInput: 2 } as const;

/**
 * Parses a comma-separated flag, and appends to its earlier occurrences.
 * @example commaList('Shirt, Plate', ['Body']); // ['Body', 'Shirt', 'Plate']
 */
export const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];

/**
 * Parses a numeric flag, or throws commander's usage error.
 * @example numberFlag('0.5'); // 0.5
 */
function numberFlag(value: string): number {
  if (value.trim() === '' || Number.isNaN(Number(value))) throw new InvalidArgumentError('It must be a number.');
  return Number(value);
}

function tableFlag(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = value.lastIndexOf('=');
  if (split < 1) throw new InvalidArgumentError('It must be written NAME=VALUE.');
  return { ...earlier, [value.slice(0, split)]: value.slice(split + 1) };
}

/**
 * Adds a flag for each option, except those that hold objects or functions.
 * @example addFlags(command, BIND_OPTIONS);
 */
export function addFlags(command: Command, specs: OptionSpecs): Command {
  for (const [key, spec] of Object.entries(specs)) {
    if ('schema' in spec) continue;
    const flag = flagOf(key);
    const usual = 'initial' in spec && spec.initial !== undefined ? ` [${spec.initial}]` : '';
    if ('min' in spec) command.option(`${flag} <n>`, `${spec.about} (${spec.min} to ${spec.max})${usual}`, numberFlag);
    else if ('choices' in spec) command.option(`${flag} <name>`, `${spec.about}: ${spec.choices.join(', ')}${usual}`);
    else if (spec.kind === 'switch')
      command.option(flag, spec.about).addOption(new Option(`--no-${flag.slice(2)}`, spec.off).hideHelp(!spec.off));
    else if (spec.kind === 'table') command.option(`${flag} <name=value>`, `${spec.about}; may be repeated`, tableFlag);
    else if (spec.kind === 'names')
      command.option(key === 'to' ? `${flag} <names...>` : `${flag} <a,b>`, spec.about, commaList);
    else command.option(`${flag} <${spec.kind}>`, spec.about);
  }
  return command;
}

/**
 * Reads back the flags that `addFlags` added, as library options. Flags that were not given are left out.
 * @example const options = optionsOf(flags, BIND_OPTIONS);
 */
export function optionsOf(flags: Flags, specs: OptionSpecs): Flags {
  const given = Object.keys(specs).map((key) => [key, flags[new Option(flagOf(key)).attributeName()]]);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}

/**
 * Adds a subcommand with `--json`, `--config`, `--threads` and `--allow-outside`.
 * @example const command = addCommand(program, 'inspect <file>', 'list meshes and bones');
 */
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

/**
 * The library options for the common flags, with the nearest config, and a progress line if stderr is a terminal.
 * @example const character = await readCharacter(file, await commonOptions(flags));
 */
export async function commonOptions(flags: Flags): Promise<ProjectOptions & RunOptions & ReadOptions> {
  return {
    config: flags.config ?? (await findConfig()),
    threads: parseOption('threads', COMMON_OPTIONS.threads, flags.threads),
    allowOutside: flags.allowOutside,
    onProgress: process.stderr.isTTY ? showProgress : undefined,
  };
}

/** Whether to print ANSI colours: stdout is a terminal, and `NO_COLOR` is not set. */
export const USE_COLOUR: boolean = process.stdout.isTTY === true && !process.env.NO_COLOR;

/**
 * Clears the progress line, and writes text to stdout unchanged.
 * @example printText(textReport(report, USE_COLOUR));
 */
export function printText(text: string): void {
  clearProgress();
  process.stdout.write(text);
}

/**
 * Prints the value with `--json`, or else the lines.
 * @example print(flags, { ok: true }, ['Wrote hero.glb']);
 */
export function print(flags: Flags, value: unknown, lines: readonly string[]): void {
  printText(flags.json ? `${JSON.stringify(value, null, 2)}\n` : `${lines.map(plain).join('\n')}\n`);
}

/**
 * Clears the progress line, and writes one line to stderr.
 * @example printError(error.describe(flagOf));
 */
export function printError(message: string): void {
  clearProgress();
  process.stderr.write(`skinproof: ${plain(message)}\n`);
}

/**
 * Formats rows as indented lines with aligned columns.
 * @example const lines = aligned([['Body', 'bound'], ['Helmet', 'not bound']]);
 */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]?.map((_, column) => Math.min(40, Math.max(...rows.map((row) => row[column].length)))) ?? [];
  return rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd());
}

import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { type Command, InvalidArgumentError } from 'commander';
import type { CheckOptions } from '../commands/check.ts';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { requireChoice } from '../core/choices.ts';
import { pickSpecs } from '../core/options.ts';
import { counted } from '../core/wording.ts';
import { type CharacterReport, failsOn, type Report } from '../gate/report.ts';
import { runRemarksOf, textReport } from '../gate/reporters/text.ts';
import { limitHeapGrowth } from './engine.ts';
import {
  addCommand,
  addFlags,
  commonOptions,
  EXIT,
  type Flags,
  optionsOf,
  print,
  printError,
  printText,
  USE_COLOUR,
} from './session.ts';

const REPORTERS = ['text', 'json', 'junit', 'github', 'html'] as const;
const reporterOf = (flags: Flags): (typeof REPORTERS)[number] =>
  flags.json ? 'json' : requireChoice('reporter', flags.reporter ?? 'text', REPORTERS);

function shardFlag(value: string): CheckOptions['shard'] {
  const match = /^(\d+)\/(\d+)$/.exec(value);
  if (!match) throw new InvalidArgumentError('It must be written I/N, such as 2/4.');
  return { index: Number(match[1]), count: Number(match[2]) };
}

async function formatReport(report: Report, flags: Flags, folder: string | undefined): Promise<string> {
  const reporter = reporterOf(flags);
  if (reporter === 'json') return `${JSON.stringify(report, null, 2)}\n`;
  if (reporter === 'junit') return (await import('../gate/reporters/junit.ts')).junitReport(report);
  if (reporter === 'html') return (await import('../commands/io/report-folder.ts')).htmlOf(report, folder ?? '.');
  if (reporter === 'text')
    return textReport(report, USE_COLOUR) + (folder === undefined ? '' : `Report: ${join(folder, 'index.html')}\n`);
  const { githubAnnotations, githubSummary } = await import('../gate/reporters/github.ts');
  if (process.env.GITHUB_STEP_SUMMARY) await appendFile(process.env.GITHUB_STEP_SUMMARY, githubSummary(report));
  return githubAnnotations(report);
}

function setExitCode({ characters }: Report, hasFailed: boolean): void {
  const errors = characters.flatMap(({ error }) => error ?? []);
  for (const error of errors) printError(error);
  process.exitCode = errors.length > 0 ? EXIT.badInput : hasFailed ? EXIT.failed : EXIT.passed;
}

async function finish(report: Report, flags: Flags, folder: string | undefined): Promise<void> {
  printText(await formatReport(report, flags, folder));
  setExitCode(report, !report.ok);
}

/**
 * Removes the last report from the folder that a command line names, after that line has failed. It reads the words
 * itself, because the parser stops at the first bad one.
 * @example await removeStaleReport(['check', '--shard', 'half', '--report', 'report']);
 */
export async function removeStaleReport([command, ...args]: readonly string[]): Promise<void> {
  const options = { report: { type: 'string' }, output: { type: 'string', short: 'o' } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const folder = command === 'merge' ? values.output : ['check', 'update'].includes(command) && values.report;
  // A merge may write into one of its own shards, whose report is an input.
  if (
    typeof folder !== 'string' ||
    folder === '' ||
    (command === 'merge' && positionals.some((shard) => relative(shard, folder) === ''))
  )
    return;
  await (await import('../commands/io/report-folder.ts')).removeReport(folder);
}

/** The flags that choose the poses. */
export const POSE_FLAGS = pickSpecs(OPERATION_OPTIONS.check, 'poses', 'poseFile', 'clips', 'skinning');

function addRunFlags(command: Command): Command {
  const { golden, shard } = OPERATION_OPTIONS.check;
  return addFlags(command, { ...POSE_FLAGS, ...pickSpecs(OPERATION_OPTIONS.check, 'clipsFrom', 'report', 'renderer') })
    .option('--golden <dir>', golden.about)
    .option('--shard <i/n>', shard.about, shardFlag);
}

async function runOptions(flags: Flags): Promise<CheckOptions> {
  if (flags.clips || flags.clipsFrom || flags.poses?.includes('clips')) limitHeapGrowth();
  return { ...optionsOf(flags, OPERATION_OPTIONS.check), ...(await commonOptions(flags)) };
}

async function checkFiles(files: string[], flags: Flags): Promise<void> {
  const { check } = await import('../commands/check.ts');
  // The HTML reporter embeds pictures from a report folder, so without --report they go to a temporary one.
  const needsScratch = reporterOf(flags) === 'html' && flags.report === undefined;
  const report = needsScratch ? await mkdtemp(join(tmpdir(), 'skinproof-')) : flags.report;
  const cache = flags.skipUnchanged ? flags.cache : undefined;
  try {
    await finish(await check(files, { ...(await runOptions(flags)), report, cache }), flags, report);
  } finally {
    if (needsScratch) await rm(report, { recursive: true });
  }
}

function describeUpdate({ file, ok, poses, findings }: CharacterReport): string {
  if (poses.length === 0) return `No pose could run on ${file}, so it has no baseline.`;
  const errors = new Set(findings.filter((finding) => failsOn(finding)).map(({ code }) => code));
  const failure = ok ? '' : ` It still fails the check (${[...errors].join(', ')}).`;
  return `Updated ${file}: ${counted(poses.length, 'pose')}.${failure}`;
}

async function updateFiles(files: string[], flags: Flags): Promise<void> {
  const { update } = await import('../commands/check.ts');
  const report = await update(files, { ...(await runOptions(flags)), images: flags.images });
  const { characters } = report;
  print(flags, report, [
    ...characters.filter(({ error }) => !error).map(describeUpdate),
    ...(characters.some(({ ok, poses }) => !ok && poses.length > 0)
      ? ['A baseline waives no error. Mend it with "skinproof fix", or list it under "accepted" in the config.']
      : []),
    ...characters.flatMap(({ notes }) => notes),
    ...runRemarksOf(report),
  ]);
  // Findings do not fail an update, but a character that got no baseline does.
  setExitCode(
    report,
    characters.some(({ poses }) => poses.length === 0),
  );
}

/**
 * Adds `demo`, `check`, `update` and `merge`.
 * @example addGateCommands(program);
 */
export function addGateCommands(program: Command): void {
  const reporterFlag = ['--reporter <name>', `what to print: ${REPORTERS.join(', ')} [text]`] as const;
  addCommand(program, 'demo', 'build a sample character, bind it, pose-test it and write the report')
    .option('-o, --output <dir>', 'the folder to write to', 'skinproof-demo')
    .action(async (flags: Flags) => {
      const { demo } = await import('../commands/demo.ts');
      const { threads, onProgress } = await commonOptions(flags);
      await finish(await demo(flags.output, { threads, onProgress }), flags, flags.output);
    });

  addFlags(
    addRunFlags(
      addCommand(program, 'check [files...]', 'pose-test characters against the limits, and against their baselines'),
    ),
    pickSpecs(OPERATION_OPTIONS.check, 'failOn'),
  )
    .option(...reporterFlag)
    .option('--skip-unchanged', 'skip files that passed before and have not changed')
    .option('--cache <dir>', 'where --skip-unchanged remembers them', '.skinproof-cache')
    .action(checkFiles);

  addRunFlags(addCommand(program, 'update [files...]', 'write the baselines and golden images'))
    .option('--no-images', 'write the figures alone')
    .action(updateFiles);

  addCommand(program, 'merge <dirs...>', 'join the reports of shards')
    .requiredOption('-o, --output <dir>', 'the folder to write to')
    .option(...reporterFlag)
    .action(async (folders: string[], flags: Flags) => {
      const { merge } = await import('../commands/io/report-folder.ts');
      // A wrong reporter is refused before anything is written.
      reporterOf(flags);
      await finish(await merge(folders, flags.output), flags, flags.output);
    });
}

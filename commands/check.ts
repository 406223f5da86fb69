import { readdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { range } from '../core/numbers.ts';
import { beginStage, type TaskPool, type Work } from '../core/work.ts';
import { digest } from '../gate/baseline.ts';
import { type CharacterReport, type Report, toReport } from '../gate/report.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { type CheckJob, checkCharacter } from './check-one.ts';
import { CHECK_QUEUE_TASK, drainQueue } from './check-queue.ts';
import { exists } from './io/disk.ts';
import { BASELINE_NAME, readBaseline } from './io/golden-folder.ts';
import { listFiles } from './io/list-files.ts';
import { type RunOptions, threadCount, withPool } from './io/pool.ts';
import {
  keyOf,
  openProject,
  type Project,
  type ProjectOptions,
  pathIn,
  settingsFor,
  withPosesBeside,
} from './io/project.ts';
import { removeReport, writeReportFolder } from './io/report-folder.ts';

/** The options of `check`. They take precedence over the config. */
export interface CheckOptions
  extends Omit<CheckJob, 'key' | 'update' | 'borrowedClips' | 'golden'>,
    ProjectOptions,
    RunOptions {
  /** The folder of baselines, or false for none even if the config names one. */
  readonly golden?: string | false | undefined;
  /** Check only shard `index` of `count`, counted from 1. The sorted files are dealt to the shards in turn. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** A folder in which passing results are kept, so that unchanged files are skipped. */
  readonly cache?: string | undefined;
}

/** The options of `update`. `golden` is required, here or in the config. */
export interface UpdateOptions extends Omit<CheckOptions, 'cache'> {
  /** False writes the metrics without golden images. The default is true. */
  readonly images?: boolean | undefined;
}

/** A character, paths, folders or globs. An empty list means the config's files. */
export type CheckInput = Character | string | readonly (Character | string)[];

async function findOrphans(project: Project, golden: string): Promise<string[]> {
  const orphans: string[] = [];
  const paths = await readdir(golden, { recursive: true }).catch(() => []);
  for (const path of paths.filter((each) => basename(each) === BASELINE_NAME)) {
    const baseline = await readBaseline(join(golden, dirname(path))).catch(() => undefined);
    if (baseline && !(await exists(resolve(project.root, String(baseline.file)))))
      orphans.push(join(golden, dirname(path)));
  }
  return orphans.sort();
}

/** This thread checks files beside its workers, and alone checks the characters that are in memory. */
async function checkAll(
  inputs: readonly (Character | string)[],
  jobFor: (name: string) => CheckJob,
  options: CheckOptions,
  isBatch: boolean,
): Promise<CharacterReport[]> {
  const items = inputs.filter((input) => typeof input === 'string').map((file) => ({ file, job: jobFor(file) }));
  const characters = inputs.filter((input) => typeof input !== 'string');
  const queue = { items, taken: new Int32Array(new SharedArrayBuffer(4)), cache: options.cache, isBatch };
  const workers = Math.max(0, Math.min(threadCount(options) - 1, inputs.length - 1, items.length));
  const checkHere = async (work: Work): Promise<Map<number, CharacterReport>> => {
    const inner = inputs.length === 1 ? work : { signal: work.signal };
    const begin = (done: number): void =>
      beginStage(work, `${done} of ${inputs.length} characters`, done / inputs.length);
    const reports = new Map<number, CharacterReport>();
    for (const [index, character] of characters.entries()) {
      begin(index);
      reports.set(items.length + index, await checkCharacter(character, jobFor(character.name), inner));
    }
    return new Map([...reports, ...(await drainQueue(queue, inner, (index) => begin(characters.length + index)))]);
  };
  const byThread = await withPool(
    options,
    ({ pool, ...work }) =>
      Promise.all([...range(workers).map(() => (pool as TaskPool).run(CHECK_QUEUE_TASK, queue)), checkHere(work)]),
    workers,
  );
  return byThread
    .flatMap((reports) => [...reports])
    .sort(([a], [b]) => a - b)
    .map(([, report]) => report);
}

const nameOf = (item: Character | string): string => (typeof item === 'string' ? item : item.name);

/** The files that the input names, or else the config does, and then the characters that are in memory. */
async function listInputs(input: CheckInput, { root, config }: Project): Promise<(Character | string)[]> {
  const given = [input].flat().map((item) => (typeof item === 'string' ? item : requireCharacter(item)));
  const paths = given.filter((item) => typeof item === 'string');
  const files = given.length > 0 ? await listFiles(paths, '') : await listFiles(config.files ?? [], root, '\\');
  const all = [...files, ...given.filter((item) => typeof item !== 'string')];
  if (all.length === 0)
    throw inputError(
      'invalid-option',
      'There is no file to check. Name one, or list them under "files" in the config.',
    );
  return all;
}

async function run(input: CheckInput, options: CheckOptions, update?: CheckJob['update']): Promise<Report> {
  // If this run fails, the last one's result must not stand for it.
  if (options.report) await removeReport(options.report);
  const project = await openProject(options);
  const { root, config } = project;
  if ((options.golden ?? config.golden) === '')
    throw inputError(
      'invalid-option',
      (option) => `${option('golden')} is empty, as an unset variable leaves it. Name the folder of baselines.`,
    );
  const {
    shard,
    config: _config,
    signal: _signal,
    onProgress: _progress,
    threads: _threads,
    cache: _cache,
    ...settings
  } = options;
  const golden = (options.golden ?? (config.golden && relative('', pathIn(root, config.golden)))) || undefined;
  if (update && golden === undefined)
    throw inputError(
      'invalid-option',
      (option) => `There is no folder to write baselines to. Pass ${option('golden')}, or set "golden" in the config.`,
    );
  const failOn = options.failOn ?? config.failOn ?? 'error';

  const all = await listInputs(input, project);
  const posed = await withPosesBeside(project, all.map(nameOf));
  const jobFor = (name: string): CheckJob => ({
    ...settingsFor(posed, name, settings),
    key: keyOf(project, name),
    golden,
    update,
    failOn,
    tolerance: options.tolerance ?? config.tolerance,
  });
  const characters = await checkAll(
    all.filter((_, i) => !shard || i % shard.count === shard.index - 1),
    jobFor,
    options,
    all.length > 1,
  );
  const orphans =
    golden !== undefined && all.some((item) => typeof item === 'string') ? await findOrphans(project, golden) : [];
  const failsOnOrphans = config.failOnOrphans && !update && orphans.length > 0;
  const names = all.map((item) => keyOf(project, nameOf(item)));
  const report = toReport(characters, {
    shard,
    orphans,
    fileListHash: shard && digest(...names),
    problems: failsOnOrphans ? ['There are orphaned baselines, and the config has "failOnOrphans". Delete them.'] : [],
  });
  if (options.report !== undefined) await writeReportFolder(report, options.report);
  return report;
}

/**
 * Pose-tests characters against the limits and, with `golden`, against their baselines. It never writes a baseline. A
 * failed check does not throw: read `ok`.
 * @example const report = await check('characters/*.glb', { golden: 'golden', report: 'report' });
 */
export async function check(input: CheckInput, options: CheckOptions = {}): Promise<Report> {
  requireOptions('check', options);
  return run(input, options);
}

/**
 * Writes the baselines and golden images. Findings over a limit are still reported: a baseline does not waive them.
 * @example await update('hero.glb', { golden: 'golden' });
 */
export async function update(input: CheckInput, given: UpdateOptions = {}): Promise<Report> {
  requireOptions('update', given);
  const { images = true, ...options } = given;
  return run(input, options, { images });
}

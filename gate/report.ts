import type { Coverage } from '../metrics/coverage.ts';
import type { CutCost } from '../metrics/cut-cost.ts';
import type { Severity } from '../metrics/findings/limits.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import type { PoseResult } from '../metrics/pose-results.ts';
import type { SkippedPose } from '../poses/plan.ts';
import type { Skinning } from '../rig/character.ts';

/** The version of the format of `report.json`. */
export const REPORT_VERSION = 1;

/** A finding, with its pictures if a report folder was written. */
export interface ReportedFinding extends Finding {
  /** Paths within the report's folder. */
  pictures?: { closeUp?: string; weights?: string; expected?: string; actual?: string; diff?: string };
  /** For `image-changed`, the changed pictures after the first, the most changed first. */
  otherPictures?: { pose: string; expected?: string; actual?: string; diff?: string }[];
}

/** The pictures of one pose, as paths within the report's folder. */
export interface PosePictures {
  pose: string;
  shaded: string;
  stretch: string;
  volume: string;
}

/** The result of checking one character. */
export interface CharacterReport {
  /** The character's path or name. */
  file: string;
  /** True if at least one pose ran and no finding fails the check. */
  ok: boolean;
  /** Why it could not be checked. It then has no poses. */
  error?: string;
  /** True if the result came from the cache, because neither the file nor the settings had changed. */
  unchanged?: boolean;
  /** The number of vertices after welding. */
  vertices?: number;
  /** The number of joints in the skeleton. */
  bones?: number;
  /** How the mesh was posed: linear blend skinning or dual quaternion skinning. */
  skinning?: Skinning;
  /** The mean weight that other fingers have on a finger's skin, weighted by area, from 0 to 1. */
  fingerBleed?: number;
  /** How far the skin would move with four influences or 8-bit weights, as a fraction of the character's size. */
  cutCosts?: { fourInfluences: CutCost; eightBits: CutCost };
  /** Which weighted bones the poses moved. */
  coverage?: Coverage;
  /** What was compared with a baseline. It is absent if nothing was. */
  baseline?: BaselineSummary | undefined;
  /** The metrics of each pose that ran. */
  poses: PoseResult[];
  /** The poses that this rig cannot take, each with the reason. */
  skipped: SkippedPose[];
  /** The errors and warnings, including accepted ones. */
  findings: ReportedFinding[];
  /** Remarks for the user that do not affect the result. */
  notes: string[];
  /** The contact sheet, if a report folder was written. */
  pictures?: PosePictures[];
}

/** The result of a run over one or more characters, and the content of `report.json`. */
export interface Report {
  /** The version of this format. */
  version: typeof REPORT_VERSION;
  /** True if every character passed and there are no `problems`. */
  ok: boolean;
  /** Which part of the files this run took, counted from 1. */
  shard?: { index: number; count: number };
  /** In a shard, a hash of the list of files that all shards were dealt from. */
  fileListHash?: string | undefined;
  /** Failures of the run itself, such as a missing shard. */
  problems: string[];
  /** The folders of baselines whose character file no longer exists. They fail the run only with `failOnOrphans`. */
  orphans: string[];
  /** One result for each character. */
  characters: CharacterReport[];
}

/**
 * Whether a finding fails the check: it is not accepted, and its severity is at least `level`.
 * @example const ok = !findings.some((finding) => failsOn(finding, 'warning'));
 */
export function failsOn(finding: Finding, level: Severity = 'error'): boolean {
  return finding.accepted === undefined && (finding.severity === 'error' || level === 'warning');
}

/**
 * Combines the results of characters into a report.
 * @example const report = toReport([heroReport], { shard: { index: 1, count: 2 } });
 */
export function toReport(
  characters: CharacterReport[],
  rest: Partial<Pick<Report, 'shard' | 'fileListHash' | 'problems' | 'orphans'>> = {},
): Report {
  const { shard, fileListHash, problems = [], orphans = [] } = rest;
  return {
    version: REPORT_VERSION,
    ok: problems.length === 0 && characters.every(({ ok }) => ok),
    shard,
    fileListHash,
    problems,
    orphans,
    characters,
  };
}

/**
 * Merges the reports of all shards. The result fails if a shard is missing or duplicated.
 * @example const whole = mergeReports([firstShard, secondShard]);
 */
export function mergeReports(reports: readonly Report[]): Report {
  const shards = reports.flatMap(({ shard }) => shard ?? []);
  const count = Math.max(0, ...shards.map((shard) => shard.count));
  const problems = [...new Set(reports.flatMap((report) => report.problems))];
  if (new Set(reports.flatMap(({ fileListHash }) => fileListHash ?? [])).size > 1)
    problems.push('The shards were dealt from different lists of files, so some may not have been checked.');
  for (let index = 1; index <= count; index++) {
    const found = shards.filter((shard) => shard.index === index && shard.count === count).length;
    if (found !== 1) problems.push(`Shard ${index}/${count} is ${found === 0 ? 'missing' : 'there more than once'}.`);
  }
  const characters = reports
    .flatMap((report) => report.characters)
    .sort((a, b) => (a.file < b.file ? -1 : Number(a.file > b.file)));
  if (characters.length === 0) problems.push('No shard checked any file.');
  return toReport(characters, { problems, orphans: [...new Set(reports.flatMap((report) => report.orphans))].sort() });
}

/** What a character was held against. */
export interface BaselineSummary {
  folder: string;
  /** How many poses' figures, golden images and bones' influences were compared. */
  poses: number;
  images: number;
  bones: number;
  /** What happened to the mesh since the baseline was written, which sets the tolerances. */
  mesh: 'unchanged' | 'exported' | 'edited';
}

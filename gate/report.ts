import type { CutCost } from '../metrics/cut-cost.ts';
import type { Finding, Severity } from '../metrics/findings/verdicts.ts';
import type { PoseResult } from '../metrics/pose-results.ts';
import type { SkippedPose } from '../poses/plan.ts';
import type { Skinning } from '../rig/character.ts';

export const REPORT_VERSION = 1;

export interface ReportedFinding extends Finding {
  /** Paths within the report's folder. */
  pictures?: { closeUp?: string; weights?: string; expected?: string; actual?: string; diff?: string };
}

/** The pictures of one pose, as paths within the report's folder. */
export interface PosePictures {
  pose: string;
  shaded: string;
  stretch: string;
  volume: string;
}

export interface CharacterReport {
  file: string;
  ok: boolean;
  /** Why it could not be checked. It then has no poses. */
  error?: string;
  /** It was not checked again, because nothing that decides the result had changed. */
  unchanged?: boolean;
  vertices?: number;
  bones?: number;
  skinning?: Skinning;
  fingerBleed?: number;
  cutCosts?: { fourInfluences: CutCost; eightBits: CutCost };
  poses: PoseResult[];
  skipped: SkippedPose[];
  findings: ReportedFinding[];
  notes: string[];
  pictures?: PosePictures[];
}

export interface Report {
  version: typeof REPORT_VERSION;
  ok: boolean;
  /** Which part of the files this run took, counted from 1. */
  shard?: { index: number; count: number };
  /** Why the run as a whole fails, apart from its characters. */
  problems: string[];
  /** Baselines whose file is gone. */
  orphans: string[];
  characters: CharacterReport[];
}

export function failsOn(finding: Finding, level: Severity = 'error'): boolean {
  return finding.accepted === undefined && (finding.severity === 'error' || level === 'warning');
}

export function toReport(
  characters: CharacterReport[],
  rest: Partial<Pick<Report, 'shard' | 'problems' | 'orphans'>> = {},
): Report {
  const { shard, problems = [], orphans = [] } = rest;
  return {
    version: REPORT_VERSION,
    ok: problems.length === 0 && characters.every(({ ok }) => ok),
    shard,
    problems,
    orphans,
    characters,
  };
}

/** One report from those of all shards. It fails if one is missing or there twice. */
export function mergeReports(reports: readonly Report[]): Report {
  const shards = reports.flatMap(({ shard }) => shard ?? []);
  const count = Math.max(0, ...shards.map((shard) => shard.count));
  const problems = reports.flatMap((report) => report.problems);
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

// The part of a check that concerns the baseline and the golden images.

import { join } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import { MEASURES_VERSION } from '../anatomy/measures-version.ts';
import { InputError } from '../core/errors.ts';
import type { Work } from '../core/work.ts';
import { asFirstRead } from '../formats/source.ts';
import { baselineOf } from '../gate/baseline.ts';
import type { BaselineSummary, ReportedFinding } from '../gate/report.ts';
import { excuseNewFindings, OLDER_BASELINE_NOTE } from '../gate/upgrade.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import type { Judgement } from '../metrics/judge.ts';
import { judge } from '../metrics/judge.ts';
import { borrowClips } from '../poses/clips.ts';
import { planPoses } from '../poses/plan.ts';
import type { CheckJob } from './check-one.ts';
import { compareGolden } from './compare-golden.ts';
import { GoldenPainter } from './golden-painter.ts';
import { readCharacter } from './io/character-files.ts';
import { exists } from './io/disk.ts';
import type { SavePicture } from './io/golden-folder.ts';
import { BASELINE_NAME, folderOfKey, readBaseline, writeGolden } from './io/golden-folder.ts';

/**
 * The folder of a character's baseline: `golden` itself if it holds one, or else the subfolder for the key.
 * @example await goldenFolderOf({ golden: 'golden', key: 'hero.glb' }); // 'golden/hero.glb'
 */
export async function goldenFolderOf({ golden = '', key }: Pick<CheckJob, 'golden' | 'key'>): Promise<string> {
  return (await exists(join(golden, BASELINE_NAME))) ? golden : join(golden, folderOfKey(key));
}

/** The character as an earlier version of the measures sees it, in those of the job's poses that this version had. */
function judgeAsOf(measuresVersion: number, { analysis }: Judgement, job: CheckJob): Judgement {
  const character = measuresVersion === 1 ? asFirstRead(analysis.character) : analysis.character;
  const earlier = new Analysis(character, { ...job, measuresVersion }, analysis);
  const existed = (name: string): boolean => {
    try {
      planPoses(earlier.character, earlier.rig, { ...job, poses: [name] });
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  return judge(earlier.character, { ...job, measuresVersion, poses: job.poses?.filter(existed) }, earlier);
}

/** Version 1 copied the rotations of borrowed clips by bone name. A file that it refused is in none of its baselines. */
async function withClipsByName(job: CheckJob, { analysis }: Judgement): Promise<CheckJob> {
  if (job.clipsFrom === undefined) return job;
  const lender = await readCharacter(job.clipsFrom, { allowOutside: job.allowOutside });
  try {
    return { ...job, borrowedClips: borrowClips(analysis.character, lender) };
  } catch (error) {
    if (error instanceof InputError) return job;
    throw error;
  }
}

/** What a baseline adds to a character's report. */
export interface GoldenOutcome {
  /** Regressions, changed pictures, and a baseline that is missing or stale. */
  readonly differences: ReportedFinding[];
  /** The judgement's own findings. Those that an older baseline excuses are marked as accepted. */
  readonly findings: readonly Finding[];
  readonly compared: BaselineSummary | undefined;
  readonly notes: string[];
}

/**
 * Compares a character with its baseline and golden images, or writes them if the job is an update. A baseline from an
 * earlier version of the measures is compared by that version's rules, and an update of only some poses keeps to them.
 * `variant` names the subfolder for a level of detail or an outfit.
 * @example const { differences } = await compareOrUpdateGolden(judge(hero), { key: 'hero.glb' }, 'golden', undefined);
 */
export async function compareOrUpdateGolden(
  current: Judgement,
  job: CheckJob & { readonly variant?: string | undefined },
  golden: string,
  save: SavePicture | undefined,
  work: Work = {},
): Promise<GoldenOutcome> {
  const folder = join(await goldenFolderOf(job), job.variant ?? '');
  const isPartial = job.poses !== undefined;
  const stored = job.update ? await readBaseline(folder).catch(() => undefined) : await readBaseline(folder);
  const isOlder =
    stored !== undefined &&
    stored.measuresVersion >= 1 &&
    stored.measuresVersion < MEASURES_VERSION &&
    (!job.update || isPartial);
  const judgement = isOlder ? judgeAsOf(stored.measuresVersion, current, await withClipsByName(job, current)) : current;
  const notes = isOlder ? [OLDER_BASELINE_NOTE] : [];
  const painter = new GoldenPainter(judgement, job.renderer, work);
  try {
    const actual = baselineOf(job.key, judgement, job, job.renderer ?? 'raster', job.update?.images ?? true);
    if (job.update) notes.push(...(await writeGolden(folder, actual, painter, isPartial)));
    const { tolerance } = job;
    const { differences, compared } = job.update
      ? { differences: [] }
      : await compareGolden(stored, {
          folder,
          actual,
          judgement,
          painter,
          save,
          tolerance,
          hasAllPoses: !isPartial,
          file: painter.character.name,
          golden,
        });

    const excuses = isOlder && differences.length === 0;
    return {
      differences,
      compared,
      notes,
      findings: excuses ? excuseNewFindings(current.findings, judgement) : current.findings,
    };
  } finally {
    await painter.close();
  }
}

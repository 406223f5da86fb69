import { basename, join } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import { notesOnStrays } from '../anatomy/scenery.ts';
import { findVariants, type VariantOptions, type WornSet, wear, wornSets } from '../anatomy/variants.ts';
import { aboutFile, InputError, inputError } from '../core/errors.ts';
import { flagOf } from '../core/options.ts';
import { listed } from '../core/wording.ts';
import type { Work } from '../core/work.ts';
import { type CharacterReport, failsOn, type ReportedFinding } from '../gate/report.ts';
import { measureCoverage } from '../metrics/coverage.ts';
import { measureCutCosts } from '../metrics/cut-cost.ts';
import { measureFingerBleed } from '../metrics/findings/fingers.ts';
import type { FindingCode } from '../metrics/findings/kinds.ts';
import { matchesPattern, type Severity } from '../metrics/findings/limits.ts';
import { findingsNotIn } from '../metrics/findings/verdicts.ts';
import { type Judgement, type JudgeOptions, judgeAbortably } from '../metrics/judge.ts';
import type { Pose } from '../poses/pose.ts';
import { encodePng } from '../renders/png.ts';
import type { RendererName } from '../renders/shots.ts';
import { planShot } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';
import { compareOrUpdateGolden, goldenFolderOf } from './check-golden.ts';
import { type ReadOptions, readCharacter } from './io/character-files.ts';
import { writeAtomically } from './io/disk.ts';
import { folderOfKey, readBaseline, type SavePicture } from './io/golden-folder.ts';
import { openRenderer } from './renderers.ts';
import { drawContactSheet, illustrate } from './report-pictures.ts';

/** Everything that checking one character needs, as plain data that a worker can be sent. */
export interface CheckJob extends Omit<JudgeOptions, keyof Work>, ReadOptions, VariantOptions {
  /** The character's path from the project's root, with forward slashes. It names its baseline and picture folders. */
  readonly key: string;
  /** The folder of baselines and golden images. Without it, only the limits are checked. */
  readonly golden?: string | undefined;
  /** Write the baseline instead of comparing with it. */
  readonly update?: { readonly images: boolean } | undefined;
  /** A folder to write the HTML, JSON and JUnit reports and their pictures to. */
  readonly report?: string | undefined;
  /** What draws the shaded pictures: `raster` (the default), or `webgl`, which needs Chrome. */
  readonly renderer?: RendererName | undefined;
  /** The lowest severity that fails the check. The default is `error`. */
  readonly failOn?: Severity | undefined;
  /** The fraction by which a metric may differ from its baseline. The default is 0.02. */
  readonly tolerance?: number | undefined;
  /** The path of a glTF, FBX, BVH or VRMA file, whose clips are retargeted to this character and played. */
  readonly clipsFrom?: string | undefined;
}

/** Redraws the contact sheet's shaded pictures with the named renderer, and adds its notes to the report. */
async function drawWithRenderer(
  { analysis, measuredSets }: Judgement,
  report: CharacterReport,
  name: RendererName,
  save: SavePicture | undefined,
): Promise<void> {
  const { renderer, notes } = await openRenderer(analysis, name);
  report.notes.push(...notes);
  try {
    if (!save) return;
    const poses = measuredSets.flatMap((set) => set.poses);
    for (const entry of report.pictures ?? []) {
      const pose = poses.find((candidate) => candidate.name === entry.pose) as Pose;
      const [front] = planShot(analysis.rig, { kind: 'pose' }, [pose]).views[0].cameras;
      const [image] = await renderer.draw(pose, [front], 260);
      entry.shaded = await save(basename(entry.shaded, '.png'), image);
    }
  } finally {
    await renderer.close();
  }
}

/** Checks meshes that are drawn together. Those of a `variant` have a baseline and pictures of their own. */
async function checkWorn(
  character: Character,
  job: CheckJob,
  work: Work,
  shape: Analysis,
  variant?: string,
): Promise<CharacterReport> {
  const judgement = await judgeAbortably(character, { ...job, ...work }, shape);
  const { analysis, measuredSets, skipped, ranPoses } = judgement;
  const { report: folder } = job;
  const save: SavePicture | undefined =
    folder === undefined
      ? undefined
      : async (name, image) => {
          const path = `pictures/${folderOfKey(job.key)}/${variant === undefined ? '' : `${variant}/`}${name}.png`;
          await writeAtomically(join(folder, path), encodePng(image));
          return path;
        };

  const notes = [
    ...judgement.idleRules,
    ...notesOnStrays(character, analysis.surface),
    ...(ranPoses ? [] : ['No pose could run on this rig, so nothing was proved.']),
  ];
  const golden =
    job.golden === undefined || measuredSets.length === 0
      ? undefined
      : await compareOrUpdateGolden(judgement, { ...job, variant }, job.golden, save, work);
  const findings: ReportedFinding[] = golden?.differences ?? [];
  notes.push(...(golden?.notes ?? []));
  for (const [index, finding] of (golden?.findings ?? judgement.findings).entries())
    findings.splice(
      finding.severity === 'error' ? index : findings.length,
      0,
      save ? await illustrate(judgement, finding, `finding-${index + 1}`, save) : finding,
    );
  const report: CharacterReport = {
    file: character.name,
    ok: ranPoses && !findings.some((finding) => failsOn(finding, job.failOn)),
    vertices: analysis.surface.vertexCount,
    bones: character.joints.length,
    skinning: analysis.skinning,
    fingerBleed: measureFingerBleed(analysis),
    cutCosts: measureCutCosts(
      analysis,
      measuredSets.flatMap(({ poses }) => poses.slice(0, 1)),
    ),
    coverage: measureCoverage(
      analysis,
      measuredSets.flatMap(({ poses }) => poses),
    ),
    baseline: golden?.compared,
    poses: measuredSets.flatMap(({ results }) => results),
    skipped: [...skipped],
    findings,
    notes,
    pictures: save && variant === undefined ? await drawContactSheet(judgement, save, work) : undefined,
  };
  if (job.renderer === 'webgl') await drawWithRenderer(judgement, report, job.renderer, save);
  return { ...report, notes: [...new Set(notes)] };
}

/** Each variant has a baseline of its own, so these are never repeats. */
const BASELINE_CODES: readonly FindingCode[] = ['regression', 'missing-baseline', 'stale-baseline'];

/** A baseline of the first release measured all meshes together, and goes on doing so until it is written anew. */
async function predatesVariants(job: CheckJob): Promise<boolean> {
  if (job.golden === undefined || (job.update && job.poses === undefined)) return false;
  const baseline = await readBaseline(await goldenFolderOf(job)).catch(() => undefined);
  return baseline?.measuresVersion === 1;
}

/** The meshes of one set, and the job without the rules for other meshes, which would be reported as matching nothing. */
function wearForCheck(character: Character, set: WornSet, job: CheckJob): [Character, CheckJob] {
  const [worn, own] = wear(character, set, job);
  const hasMesh = ({ meshes }: Character, pattern: string): boolean =>
    meshes.some(({ name }) => matchesPattern(pattern, name));
  const applies = ({ mesh }: { mesh?: string | undefined }): boolean =>
    mesh === undefined || hasMesh(worn, mesh) || !hasMesh(character, mesh);
  return [worn, { ...own, overrides: own.overrides?.filter(applies), accepted: own.accepted?.filter(applies) }];
}

/** Adds to a report what the check of a variant found anew. `added` names the variant's own meshes. */
function mergeVariant(
  report: CharacterReport,
  { ok, findings, notes }: CharacterReport,
  added: readonly string[],
): void {
  const known = report.findings.filter(({ mesh }) => !added.includes(mesh));
  const isNew = (finding: ReportedFinding): boolean => {
    const onSameMesh = known.filter(({ mesh }) => mesh === finding.mesh);
    return (
      added.includes(finding.mesh) ||
      BASELINE_CODES.includes(finding.code) ||
      findingsNotIn([finding], onSameMesh).length > 0
    );
  };
  const names = listed(added);
  report.findings.push(
    ...findings.filter(isNew).map((finding) => ({ ...finding, message: `With ${names}: ${finding.message}` })),
  );
  report.notes = [
    ...new Set([...report.notes, ...notes, `Checked as a variant, in place of what it replaces: ${names}.`]),
  ];
  report.ok &&= ok;
}

/**
 * Checks one character in memory, and writes its pictures if the job names a report folder. Each variant is checked as it
 * is worn. The figures are those of the meshes that are worn by default, and the findings those of all.
 * @example const { ok, findings } = await checkCharacter(hero, { key: 'hero.glb' });
 */
export async function checkCharacter(character: Character, given: CheckJob, work: Work = {}): Promise<CharacterReport> {
  if (character.meshes.length === 0)
    throw inputError('not-applicable', 'It has no mesh. Choose a file with a character in it.');
  const shape = new Analysis(character, given);
  const borrowedClips =
    given.clipsFrom === undefined
      ? given.borrowedClips
      : (await import('../poses/retarget/retarget.ts')).retargetClips(
          await readCharacter(given.clipsFrom, { allowOutside: given.allowOutside }),
          shape,
        );
  const job = { ...given, borrowedClips };
  const [first, ...others] = wornSets(character, findVariants(character, job));
  if (others.length === 0 || (await predatesVariants(job))) return checkWorn(character, job, work, shape);

  const report = await checkWorn(...wearForCheck(character, first, job), work, shape);
  for (const set of others) {
    const added = set.added.map((mesh) => character.meshes[mesh].name);
    const [worn, own] = wearForCheck(character, set, job);
    const folder = `variants/${folderOfKey(added[0].replaceAll('/', '_'))}`;
    const variantJob = { ...own, update: own.update && { images: false } };
    mergeVariant(report, await checkWorn(worn, variantJob, work, shape, folder), added);
  }
  report.findings.sort((a, b) => Number(failsOn(b)) - Number(failsOn(a)));
  return report;
}

/**
 * Reads and checks one file. It throws an `InputError` if the file cannot be checked.
 * @example const { ok } = await checkFile('hero.glb', { key: 'hero.glb' });
 */
export function checkFile(file: string, job: CheckJob, work?: Work): Promise<CharacterReport> {
  return aboutFile(file, async () =>
    checkCharacter(await readCharacter(file, { allowOutside: job.allowOutside }), job, work),
  );
}

/**
 * Like `checkFile`, but returns an `InputError` as a failed report, so that one bad file does not stop a batch. The
 * message names options as flags, as remedies do.
 * @example const { error } = await checkFileOfBatch('broken.glb', { key: 'broken.glb' });
 */
export async function checkFileOfBatch(file: string, job: CheckJob, work?: Work): Promise<CharacterReport> {
  try {
    return await checkFile(file, job, work);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { file, ok: false, error: error.describe(flagOf), poses: [], skipped: [], findings: [], notes: [] };
  }
}

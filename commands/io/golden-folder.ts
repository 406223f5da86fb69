import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MEASURES_VERSION } from '../../anatomy/measures-version.ts';
import { aboutFile } from '../../core/errors.ts';
import { counted } from '../../core/wording.ts';
import {
  type Baseline,
  baselineFinding,
  changedFigures,
  describeChange,
  digest,
  type FigureChange,
  fileNameFor,
  parseBaseline,
  sortedJson,
  whyStale,
} from '../../gate/baseline.ts';
import { findDifference } from '../../gate/image-comparison.ts';
import type { ReportedFinding } from '../../gate/report.ts';
import type { BaselineCode } from '../../metrics/findings/kinds.ts';
import type { Image } from '../../renders/image.ts';
import { decodePng, encodePng } from '../../renders/png.ts';
import { exists, readBytes, writeAtomically } from './disk.ts';

/** The name of the baseline file in a character's golden folder. */
export const BASELINE_NAME = 'baseline.json';

/** Saves a picture under a name, and returns its path within the report's folder. */
export type SavePicture = (name: string, image: Image) => Promise<string>;

/**
 * Turns a character's key into a relative path that cannot escape the folder that it is joined to.
 * @example folderOfKey('../hero.glb'); // '_up_/hero.glb'
 */
export function folderOfKey(key: string): string {
  return key
    .split('/')
    .map((part) => (part === '..' ? '_up_' : part.replace(/[<>:"|?*\\]/g, '_')))
    .join('/');
}

/**
 * The baseline in a folder, or undefined if there is none.
 * @example const baseline = await readBaseline('golden/hero.glb');
 */
export async function readBaseline(folder: string): Promise<Baseline | undefined> {
  const path = join(folder, BASELINE_NAME);
  return (await exists(path))
    ? aboutFile(path, async () => parseBaseline(Buffer.from(await readBytes(path)).toString()))
    : undefined;
}

/**
 * Writes a baseline and its golden images, deletes obsolete images, and returns notes for the user. With `partial`,
 * poses that this run left out keep their metrics and images, if those are still valid.
 * @example const notes = await writeGolden('golden/hero.glb', baseline, draw, false);
 */
export async function writeGolden(
  folder: string,
  baseline: Baseline,
  draw: (name: string) => Promise<Image>,
  partial: boolean,
): Promise<string[]> {
  const old = await readBaseline(folder).catch(() => undefined);
  const kept = partial && old && !whyStale(old, baseline) && old.renderer === baseline.renderer ? old : undefined;
  const pictures = new Map<string, Uint8Array>();
  const imageHashes: Record<string, string> = {};
  for (const [name, file] of Object.entries(baseline.images)) {
    const image = await draw(name);
    pictures.set(file, encodePng(image));
    imageHashes[file] = digest(pictures.get(file) as Uint8Array, image.data);
  }
  // Drop the old image of a pose that was measured again: it would not match the new metrics.
  const keptImages = Object.fromEntries(
    Object.entries(kept?.images ?? {}).filter(
      ([name]) => !Object.keys(baseline.poses).some((pose) => pose === name || pose.startsWith(`${name}:`)),
    ),
  );
  const merged: Baseline = {
    ...baseline,
    poses: { ...kept?.poses, ...baseline.poses },
    images: { ...keptImages, ...baseline.images },
    imageHashes: { ...kept?.imageHashes, ...imageHashes },
  };
  for (const [file, bytes] of pictures) await writeAtomically(join(folder, file), bytes);
  await writeAtomically(join(folder, BASELINE_NAME), sortedJson(merged));
  const current = new Set(Object.values(merged.images));
  const dropped = Object.values(old?.images ?? {}).filter((file) => !current.has(file));
  for (const file of dropped) await rm(join(folder, file), { force: true });
  return dropped.length > 0
    ? [`Removed ${counted(dropped.length, 'golden image')} that the baseline no longer has.`]
    : [];
}

/** What `compareGolden` needs. */
export interface GoldenComparison {
  /** The folder of this character's baseline. */
  readonly folder: string;
  /** The results of this run. */
  readonly actual: Baseline;
  /** Renders the image of a pose, joint or clip. */
  readonly draw: (name: string) => Promise<Image>;
  readonly save: SavePicture | undefined;
  /** The fraction by which a metric may differ from its baseline. */
  readonly tolerance: number | undefined;
  /** `file` and `golden` are the paths as the user gave them, for the command in the remedy. */
  readonly file: string;
  readonly golden: string;
}

type MakeFinding = (code: BaselineCode, poses: readonly string[], message: string, cause: string) => ReportedFinding[];

async function compareImages(
  { folder, actual, draw, save }: GoldenComparison,
  expected: Baseline,
  make: MakeFinding,
): Promise<ReportedFinding[]> {
  const missing: string[] = [];
  const changed: { name: string; pictures: ReportedFinding['pictures']; size: number }[] = [];
  for (const name of Object.keys(actual.images).filter((shown) => Object.hasOwn(expected.images, shown))) {
    const bytes = await readBytes(join(folder, expected.images[name])).catch(() => new Uint8Array(0));
    const drawn = await draw(name);
    if (digest(bytes, drawn.data) === expected.imageHashes?.[expected.images[name]]) continue;
    const golden = await Promise.resolve(bytes)
      .then(decodePng)
      .catch(() => undefined);
    if (!golden) {
      missing.push(name);
      continue;
    }
    const diff = findDifference(golden, drawn);
    if (!diff) continue;
    const stem = fileNameFor(name);
    const pictures = save && {
      expected: await save(`${stem}-expected`, golden),
      actual: await save(`${stem}-actual`, drawn),
      diff: await save(`${stem}-diff`, diff),
    };
    changed.push({
      name,
      pictures,
      size: new Uint32Array(diff.data.buffer).filter((pixel) => pixel === 0xff0000ff).length,
    });
  }
  changed.sort((a, b) => b.size - a.size);
  const hint = save ? '' : ' Pass --report DIR to see how.';
  return [
    ...make(
      'missing-baseline',
      missing,
      `${counted(missing.length, 'golden image is', 'golden images are')} missing or unreadable.`,
      'The images were not committed, or Git LFS did not fetch them.',
    ),
    ...make(
      'image-changed',
      changed.map(({ name }) => name),
      `${counted(changed.length, 'picture differs', 'pictures differ')} from the golden ones.${hint}`,
      'The weights changed.',
    ).map((finding) => ({ ...finding, pictures: changed[0].pictures })),
  ];
}

/**
 * The findings of a comparison with the stored baseline and golden images. Empty if they match.
 * @example const findings = await compareGolden(await readBaseline(folder), { folder, actual, draw, save, tolerance: 0.02, file, golden });
 */
export async function compareGolden(
  expected: Baseline | undefined,
  comparison: GoldenComparison,
): Promise<ReportedFinding[]> {
  const { folder, actual, file, golden } = comparison;
  const make: MakeFinding = (code, poses, message, cause) =>
    poses.length === 0
      ? []
      : [{ ...baselineFinding(code, poses[0], message, cause, file, golden), alsoIn: [...new Set(poses)].slice(1) }];

  if (!expected)
    return make(
      'missing-baseline',
      [''],
      `There is no baseline in ${folder}.`,
      'The character is new, or was moved or renamed.',
    );
  const drawnByOther = Object.keys(expected.images).length > 0 && expected.renderer !== actual.renderer;
  const stale =
    whyStale(expected, actual) ??
    (drawnByOther ? `The golden images were drawn by the ${expected.renderer} renderer.` : undefined);
  if (stale)
    return make('stale-baseline', [''], 'The baseline no longer applies, so nothing was compared with it.', stale);
  const changes = changedFigures(expected.poses, actual.poses, comparison.tolerance);
  const [better, worse] = [true, false].map((wanted) =>
    changes.filter(({ before, after }) => after < before === wanted),
  );
  const summarise = (some: FigureChange[]): string =>
    `${some.slice(0, 3).map(describeChange).join('; ')}${some.length > 3 ? `; and ${some.length - 3} more` : ''}`;
  const isOlder = expected.measuresVersion < MEASURES_VERSION;
  const unknown = Object.keys(actual.poses).filter((pose) => !isOlder && !Object.hasOwn(expected.poses, pose));
  return [
    ...make(
      'regression',
      worse.map(({ pose }) => pose),
      `Worse than the baseline: ${summarise(worse)}.`,
      'The weights changed.',
    ),
    ...make(
      'stale-baseline',
      better.map(({ pose }) => pose),
      `An improvement on the baseline: ${summarise(better)}.`,
      'The weights changed for the better here, and the baseline should hold them to it.',
    ),
    ...make(
      'missing-baseline',
      unknown,
      `The baseline has no figures for ${counted(unknown.length, 'pose')}.`,
      'These poses were not run when the baseline was written.',
    ),
    ...(await compareImages(comparison, expected, make)),
  ];
}

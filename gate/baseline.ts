import { createHash } from 'node:crypto';
import type { Analysis } from '../anatomy/analysis.ts';
import { inputError } from '../core/errors.ts';
import type { BaselineCode } from '../metrics/findings/kinds.ts';
import { type Finding, quoted } from '../metrics/findings/verdicts.ts';
import type { Judgement, JudgeOptions } from '../metrics/judge.ts';
import type { PoseMetrics } from '../metrics/measure.ts';
import { isShotRecord, type ShotRecord } from '../renders/shot-record.ts';
import type { Signature } from './signature.ts';
import { isSignature, signatureOf } from './signature.ts';

const BASELINE_VERSION = 1;

/** The content of `baseline.json`: the recorded metrics and golden images of one character. */
export interface Baseline {
  /** The version of the file format. */
  readonly version: number;
  /** The version of the metrics' definitions. Metrics of different versions cannot be compared. */
  readonly measuresVersion: number;
  /** The character's path from the project's folder. */
  readonly file: string;
  /** A hash of the geometry and the skeleton, without the weights. */
  readonly meshHash: string;
  /** What poses and pictures can miss. Baselines of the first version of the measures have none. */
  readonly signature?: Signature | undefined;
  /** A hash of the settings that affect the metrics: skinning, ranges, roles, bones and the user's poses. */
  readonly settingsHash: string;
  /** The renderer that drew the golden images. */
  readonly renderer: string;
  /** The metrics, by pose name. */
  readonly poses: Readonly<Record<string, PoseMetrics>>;
  /** The file of each golden image, by the pose, joint or clip that it shows. */
  readonly images: Readonly<Record<string, string>>;
  /** By file name, a hash of the PNG and its pixels. If a new render gives the same hash, decoding is skipped. */
  readonly imageHashes?: Readonly<Record<string, string>>;
  /** By file name, a hash of the PNG and of all that it was drawn from. If that is the same again, drawing is skipped. */
  readonly sceneHashes?: Readonly<Record<string, string>> | undefined;
  /** By the same names as `images`, the cameras of each, for drawing another export of the mesh alike. */
  readonly shots?: Readonly<Record<string, ShotRecord>> | undefined;
  /** A hash of the file of weights that the images were drawn with. Baselines of the first version have none. */
  readonly weightsHash?: string | undefined;
}

/**
 * The first 16 hex digits of the SHA-256 of the parts.
 * @example const hash = digest(mesh.name, mesh.triangles);
 */
export function digest(...parts: (string | ArrayBufferView)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part as string | Uint8Array).update('\0');
  return hash.digest('hex').slice(0, 16);
}

/**
 * A file name that is safe on every platform. A text that has to be altered gets a hash suffix, to stay unique.
 * @example fileNameFor('arms-up'); // 'arms-up'
 */
export function fileNameFor(text: string): string {
  const safe = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 60);
  return safe === text && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(safe) ? safe : `${safe}-${digest(text).slice(0, 6)}`;
}

/**
 * A hash of a character's geometry and skeleton, without its weights.
 * @example const isUnchanged = meshHashOf(analysis) === baseline.meshHash;
 */
export function meshHashOf({ character: { meshes, joints }, surface }: Analysis): string {
  // Places are rounded to a 2000th of the size. The odd offset keeps round coordinates off the borders of the steps.
  const skeleton = joints.map(({ name, parent, bind }) => [
    name,
    parent,
    ...bind.slice(12, 15).map((value) => Math.round((value / surface.size) * 2000 + 0.31)),
  ]);
  return digest(
    JSON.stringify(skeleton),
    ...meshes.flatMap((mesh) => [Float32Array.from(mesh.positions), mesh.triangles]),
  );
}

/**
 * The baseline of a measured character. It names the golden images but does not draw them.
 * @example const baseline = baselineOf('hero.glb', judge(hero, options), options, 'raster', true);
 */
export function baselineOf(
  file: string,
  { analysis, measuredSets }: Judgement,
  options: JudgeOptions,
  renderer: string,
  withImages: boolean,
): Baseline {
  const { ranges, roles, ownPoses, bones } = options;
  const isFirst = analysis.rig.measuresVersion === 1;
  return {
    version: BASELINE_VERSION,
    measuresVersion: analysis.rig.measuresVersion,
    file,
    meshHash: meshHashOf(analysis),
    signature: isFirst ? undefined : signatureOf(analysis),
    settingsHash: digest(sortedJson([analysis.skinning, ranges ?? {}, roles ?? {}, ownPoses ?? [], bones ?? []])),
    renderer,
    poses: Object.assign({}, ...measuredSets.map((measured) => measured.figures)),
    images: Object.fromEntries(
      withImages ? measuredSets.map(({ set }) => [set.name, `${fileNameFor(set.name)}.png`]) : [],
    ),
  };
}

/**
 * JSON with sorted keys and five significant digits, so that a baseline diffs well. Stored hashes depend on this text.
 * @example const hash = digest(sortedJson(settings));
 */
function sortedJson(value: unknown): string {
  const tidy = (_key: string, item: unknown): unknown => {
    if (typeof item === 'number' && !Number.isInteger(item))
      return Math.abs(item) < 1e-9 ? 0 : Number(item.toPrecision(5));
    return item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  };
  return `${JSON.stringify(value, tidy, 2)}\n`;
}

/**
 * The text of a baseline file: sorted JSON with each vector on one line.
 * @example await writeAtomically('baseline.json', formatBaseline(baseline));
 */
export function formatBaseline(baseline: Baseline): string {
  // A string cannot match, because JSON escapes its line breaks.
  return sortedJson(baseline).replace(/\[\n[-\d\s.,e]+\]/g, (list) => `[${JSON.parse(list).join(', ')}]`);
}

/**
 * Parses and validates a baseline. It throws an `InputError` if the file is damaged or from a newer version.
 * @example const baseline = parseBaseline(await readFile('baseline.json', 'utf8'));
 */
export function parseBaseline(text: string): Baseline {
  const again = 'Restore it, or delete it and run "skinproof update".';
  let baseline: Baseline;
  try {
    baseline = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    throw inputError('invalid-file', `The baseline is not valid JSON, as after a merge conflict. ${again}`);
  }
  if (baseline?.version > BASELINE_VERSION)
    throw inputError(
      'invalid-file',
      `The baseline has version ${baseline.version}, from a newer skinproof. Upgrade skinproof.`,
    );
  const figuresValid = Object.values(baseline?.poses ?? [null]).every(
    (figures) => figures && Object.values(figures).every(Number.isFinite),
  );
  const imagesValid = Object.values(baseline?.images ?? [null]).every((name) => /^[a-z0-9-]+\.png$/.test(String(name)));
  if (
    baseline?.version !== BASELINE_VERSION ||
    !figuresValid ||
    !imagesValid ||
    !Object.values(baseline.shots ?? {}).every(isShotRecord) ||
    (baseline.signature !== undefined && !isSignature(baseline.signature))
  )
    throw inputError('invalid-file', `The baseline is damaged. ${again}`);
  return baseline;
}

/**
 * An error finding about the baseline, whose remedy names the `skinproof update` command to run.
 * @example baselineFinding('regression', 'squat', message, 'The weights changed.', 'hero.glb', 'golden');
 */
export function baselineFinding(
  code: BaselineCode,
  pose: string,
  message: string,
  cause: string,
  file: string,
  golden: string,
): Finding {
  const command = `skinproof update ${quoted(file)} --golden ${quoted(golden)}`;
  const isChange = code !== 'missing-baseline' && code !== 'stale-baseline';
  const remedy = isChange
    ? { remedy: `Mend the ${code === 'rig-changed' ? 'file' : 'weights'} or, if the change is wanted, run: ${command}` }
    : { remedy: command, command };
  return { code, severity: 'error', pose, mesh: '', bones: [], message, cause, ...remedy };
}

/**
 * Why two baselines cannot be compared, or undefined if they can.
 * @example const reason = whyStale(expected, actual);
 */
export function whyStale(expected: Baseline, actual: Baseline): string | undefined {
  if (expected.measuresVersion !== actual.measuresVersion)
    return 'This version of skinproof measures differently from the one that wrote the baseline.';

  if (expected.settingsHash !== actual.settingsHash)
    return 'The skinning, ranges, roles or own poses differ from those of the baseline.';
  return undefined;
}

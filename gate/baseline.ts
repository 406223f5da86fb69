import { createHash } from 'node:crypto';
import { inputError } from '../core/errors.ts';
import type { BaselineCode } from '../metrics/findings/kinds.ts';
import { type Finding, quoted } from '../metrics/findings/verdicts.ts';
import type { Judgement, JudgeOptions } from '../metrics/judge.ts';
import { MEASURES_VERSION, type PoseMetrics } from '../metrics/measure.ts';

const BASELINE_VERSION = 1;

export interface Baseline {
  readonly version: number;
  readonly measuresVersion: number;
  /** The character's path from the project's folder. */
  readonly file: string;
  readonly meshHash: string;
  /** Of what else decides the figures: skinning, ranges, roles and the user's own poses. */
  readonly settingsHash: string;
  readonly renderer: string;
  readonly poses: Readonly<Record<string, PoseMetrics>>;
  /** The file of each golden image, by the pose, joint or clip that it shows. */
  readonly images: Readonly<Record<string, string>>;
  /** Of each image's file and pixels together: where both are the same, the file need not be decoded. */
  readonly imageHashes?: Readonly<Record<string, string>>;
}

/** A figure may move by this share of its baseline, plus its own small amount, before it counts as changed. */
const DEFAULT_TOLERANCE = 0.02;
const NOISE: PoseMetrics = {
  stretchRms: 2e-4,
  stretchMax: 0.02,
  tornEdges: 1,
  tornArea: 2e-5,
  needles: 2,
  crossDigitTears: 1,
  volumeLoss: 2e-4,
  bulge: 2e-4,
  collapse: 1e-4,
  crease: 1e-3,
  slip: 5e-5,
  pokeThrough: 3e-4,
  selfIntersection: 5e-3,
};

export function digest(...parts: (string | ArrayBufferView)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part as string | Uint8Array).update('\0');
  return hash.digest('hex').slice(0, 16);
}

/** A name that is safe as one file name anywhere, and different for each text that it stands for. */
export function fileNameFor(text: string): string {
  const safe = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 60);
  return safe === text && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(safe) ? safe : `${safe}-${digest(text).slice(0, 6)}`;
}

export function baselineOf(
  file: string,
  { analysis, measuredSets }: Judgement,
  options: JudgeOptions,
  renderer: string,
  withImages: boolean,
): Baseline {
  const { meshes, joints } = analysis.character;
  const places = joints.map(({ name, parent, bind }) => [
    name,
    parent,
    ...bind.slice(12, 15).map((value) => Math.round((value / analysis.surface.size) * 2000 + 0.31)),
  ]);
  const { ranges, roles, ownPoses, bones } = options;
  return {
    version: BASELINE_VERSION,
    measuresVersion: MEASURES_VERSION,
    file,
    meshHash: digest(
      JSON.stringify(places),
      ...meshes.flatMap((mesh) => [Float32Array.from(mesh.positions), mesh.triangles]),
    ),
    settingsHash: digest(sortedJson([analysis.skinning, ranges ?? {}, roles ?? {}, ownPoses ?? [], bones ?? []])),
    renderer,
    poses: Object.assign({}, ...measuredSets.map((trial) => trial.figures)),
    images: Object.fromEntries(
      withImages ? measuredSets.map(({ set }) => [set.name, `${fileNameFor(set.name)}.png`]) : [],
    ),
  };
}

/** Sorted keys and five digits, so that a baseline diffs well. */
export function sortedJson(value: unknown): string {
  const tidy = (_key: string, item: unknown): unknown => {
    if (typeof item === 'number')
      return Number.isInteger(item) ? item : Math.abs(item) < 1e-9 ? 0 : Number(item.toPrecision(5));
    return item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  };
  return `${JSON.stringify(value, tidy, 2)}\n`;
}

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
  if (baseline?.version !== BASELINE_VERSION || !figuresValid || !imagesValid)
    throw inputError('invalid-file', `The baseline is damaged. ${again}`);
  return baseline;
}

export function baselineFinding(
  code: BaselineCode,
  pose: string,
  message: string,
  cause: string,
  file: string,
  golden: string,
): Finding {
  const command = `skinproof update ${quoted(file)} --golden ${quoted(golden)}`;
  const isChange = code === 'regression' || code === 'image-changed';
  const remedy = isChange
    ? { remedy: `Mend the weights or, if the change is wanted, run: ${command}` }
    : { remedy: command, command };
  return { code, severity: 'error', pose, mesh: '', bones: [], message, cause, ...remedy };
}

/** Why figures cannot be compared with a baseline at all. */
export function whyStale(expected: Baseline, actual: Baseline): string | undefined {
  if (expected.measuresVersion !== actual.measuresVersion)
    return 'This version of skinproof measures differently from the one that wrote the baseline.';
  if (expected.meshHash !== actual.meshHash) return 'The mesh or skeleton was edited since the baseline was written.';
  if (expected.settingsHash !== actual.settingsHash)
    return 'The skinning, ranges, roles or own poses differ from those of the baseline.';
  return undefined;
}

export interface FigureChange {
  pose: string;
  metric: keyof PoseMetrics;
  before: number;
  after: number;
}

/** The figures that moved beyond the tolerance, the largest move first. */
export function changedFigures(
  before: Baseline['poses'],
  after: Baseline['poses'],
  tolerance: number = DEFAULT_TOLERANCE,
): FigureChange[] {
  const size = (change: FigureChange): number =>
    Math.abs(change.after - change.before) / (tolerance * Math.abs(change.before) + NOISE[change.metric]);
  const metrics = Object.keys(NOISE) as (keyof PoseMetrics)[];
  const all = Object.keys(after)
    .filter((pose) => Object.hasOwn(before, pose))
    .flatMap((pose) =>
      metrics.map((metric) => ({ pose, metric, before: before[pose][metric], after: after[pose][metric] })),
    );
  return all.filter((change) => !(size(change) <= 1)).sort((a, b) => size(b) - size(a));
}

export function describeChange({ pose, metric, before, after }: FigureChange): string {
  return `${metric} in ${pose} from ${Number(Number(before).toPrecision(3))} to ${Number(after.toPrecision(3))}`;
}

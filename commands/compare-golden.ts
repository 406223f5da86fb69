// Holds a character's figures, signature and pictures against its baseline.

import { MEASURES_VERSION } from '../anatomy/measures-version.ts';
import { counted } from '../core/wording.ts';
import { type Baseline, baselineFinding, whyStale } from '../gate/baseline.ts';
import { settleBorderlineTears } from '../gate/borderline-tears.ts';
import {
  ALLOWANCES,
  changedFigures,
  DEFAULT_TOLERANCE,
  describeChange,
  type FigureChange,
} from '../gate/figure-changes.ts';
import type { BaselineSummary, ReportedFinding } from '../gate/report.ts';
import type { SignatureChanges } from '../gate/signature.ts';
import {
  describeEdits,
  describeLost,
  findInfluenceChanges,
  findRetimedClips,
  findRigChanges,
  withGivenNames,
} from '../gate/signature.ts';
import type { BaselineCode } from '../metrics/findings/kinds.ts';
import type { Judgement } from '../metrics/judge.ts';
import { compareImages, type ImageChanges, type ImageComparison } from './compare-images.ts';

/** What `compareGolden` needs. */
export interface GoldenComparison extends ImageComparison {
  /** What `actual` was made from. */
  readonly judgement: Judgement;
  /** The fraction by which a metric may differ from its baseline. */
  readonly tolerance: number | undefined;
  /** Whether every default pose was asked for, so that one that the baseline alone has is lost. */
  readonly hasAllPoses: boolean;
  /** `file` and `golden` are the paths as the user gave them, for the command in the remedy. */
  readonly file: string;
  readonly golden: string;
}

type MakeFinding = (code: BaselineCode, poses: readonly string[], message: string, cause: string) => ReportedFinding[];

function imageFindings(
  { missing, changed }: ImageChanges,
  { save }: GoldenComparison,
  make: MakeFinding,
  cause: string,
): ReportedFinding[] {
  const hint = save ? '' : ' Pass --report DIR to see how.';
  return [
    ...make(
      'missing-baseline',
      missing,
      `${counted(missing.length, 'golden image is', 'golden images are')} missing or unreadable.`,
      "The baseline's folder was not committed whole, or Git LFS did not fetch it.",
    ),
    ...make(
      'image-changed',
      changed.map(({ name }) => name),
      `${counted(changed.length, 'picture differs', 'pictures differ')} from the golden ones.${hint}`,
      cause,
    ).map((finding) => ({
      ...finding,
      pictures: changed[0].pictures,
      otherPictures: save && changed.slice(1).map(({ name, pictures }) => ({ pose: name, ...pictures })),
    })),
  ];
}

const firstOf = (phrases: readonly string[]): string =>
  `${phrases.slice(0, 3).join('; ')}${phrases.length > 3 ? `; and ${phrases.length - 3} more` : ''}`;

const asWarning = (finding: ReportedFinding): ReportedFinding => ({ ...finding, severity: 'warning' });

const omit = <Value>(record: Readonly<Record<string, Value>>, keys: readonly string[]): Record<string, Value> =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

/** A baseline without a signature has nothing to compare. */
function compareSignatures(
  { signature: before, poses }: Baseline,
  { actual, hasAllPoses }: GoldenComparison,
  tolerance: number,
): Record<'rig' | 'influence', SignatureChanges> {
  const none = { phrases: [], bones: [] };
  if (!before || !actual.signature) return { rig: none, influence: none };
  const { phrases, bones } = findRigChanges(before, actual.signature);
  // Clips can be switched off, and their loss is told above.
  const lostPoses = hasAllPoses
    ? describeLost(
        'pose',
        Object.keys(poses).filter((pose) => !/^(clip|joint):/.test(pose)),
        Object.keys(actual.poses),
      )
    : [];
  return {
    rig: { phrases: [...phrases, ...lostPoses], bones },
    influence: findInfluenceChanges(before, actual.signature, tolerance),
  };
}

/**
 * The findings of a comparison with the stored baseline and golden images, which are none if they match, and
 * what was compared.
 * @example const { differences } = await compareGolden(await readBaseline(folder), { folder, actual, judgement, painter, save, tolerance: 0.02, file, golden });
 */
export async function compareGolden(
  stored: Baseline | undefined,
  comparison: GoldenComparison,
): Promise<{ differences: ReportedFinding[]; compared?: BaselineSummary }> {
  const { folder, actual, file, golden } = comparison;
  const make: MakeFinding = (code, poses, message, cause) =>
    poses.length === 0
      ? []
      : [{ ...baselineFinding(code, poses[0], message, cause, file, golden), alsoIn: [...new Set(poses)].slice(1) }];

  if (!stored)
    return {
      differences: make(
        'missing-baseline',
        [''],
        `There is no baseline in ${folder}.`,
        'The character is new, or was moved or renamed.',
      ),
    };
  const expected =
    stored.signature && actual.signature
      ? { ...stored, signature: withGivenNames(stored.signature, actual.signature) }
      : stored;
  const drawnByOther = Object.keys(expected.images).length > 0 && expected.renderer !== actual.renderer;
  const stale =
    whyStale(expected, actual) ??
    (drawnByOther ? `The golden images were drawn by the ${expected.renderer} renderer.` : undefined);
  if (stale)
    return {
      differences: make(
        'stale-baseline',
        [''],
        'The baseline no longer applies, so nothing was compared with it.',
        stale,
      ),
    };
  const { tolerance = DEFAULT_TOLERANCE } = comparison;
  const isUnchanged = expected.meshHash === actual.meshHash;
  const edits =
    !isUnchanged && expected.signature && actual.signature ? describeEdits(expected.signature, actual.signature) : [];
  const mesh = isUnchanged ? 'unchanged' : edits.length > 0 ? 'edited' : 'exported';
  const allowance = ALLOWANCES[mesh];
  const cause =
    isUnchanged || (expected.signature && edits.length === 0)
      ? 'The weights changed.'
      : 'The weights or the mesh changed.';
  // Blender samples clips at its own frame rate. With the mesh unchanged, a clip of another length was edited.
  const retimed = (
    !isUnchanged && expected.signature && actual.signature ? findRetimedClips(expected.signature, actual.signature) : []
  ).filter((pose) => Object.hasOwn(actual.poses, pose));
  const comparable = { ...expected, poses: omit(expected.poses, retimed), images: omit(expected.images, retimed) };
  const figures = isUnchanged
    ? actual.poses
    : settleBorderlineTears(comparable.poses, actual.poses, comparison.judgement);
  const changes = changedFigures(comparable.poses, figures, tolerance, allowance);
  const [better, worse] = [true, false].map((wanted) =>
    changes.filter(({ before, after }) => after < before === wanted),
  );
  const summarise = (some: FigureChange[]): string => firstOf(some.map(describeChange));
  const isOlder = expected.measuresVersion < MEASURES_VERSION;
  const unknown = Object.keys(actual.poses).filter((pose) => !isOlder && !Object.hasOwn(expected.poses, pose));
  const { rig, influence } = compareSignatures(expected, comparison, allowance.relative * tolerance);
  // Influence has no better or worse, so it speaks only where no figure does.
  const unexplained = changes.length === 0 && influence.bones.length > 0;
  const about =
    (bones: string[]) =>
    (finding: ReportedFinding): ReportedFinding => ({ ...finding, bones });
  const differences = [
    ...make(
      'rig-changed',
      rig.phrases.length > 0 ? [''] : [],
      `Since the baseline, ${rig.phrases.join('; ')}.`,
      'The export left something out, or the rig was edited.',
    ).map(about(rig.bones)),
    ...make(
      'regression',
      worse.map(({ pose }) => pose),
      `Worse than the baseline: ${summarise(worse)}.`,
      cause,
    ).map(about(influence.bones.slice(0, 8))),
    ...make(
      'regression',
      unexplained ? [''] : [],
      `Skin went to other bones: ${firstOf(influence.phrases)}.`,
      cause,
    ).map(about(influence.bones.slice(0, 8))),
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
    ...imageFindings(await compareImages(comparable, comparison, allowance), comparison, make, cause),
    ...make(
      'stale-baseline',
      edits.length > 0 ? [''] : [],
      `The mesh or skeleton was edited, so it was compared with wider tolerances: ${edits.join('; ')}.`,
      'The baseline describes the character before the edit.',
    ).map(asWarning),
    ...make(
      'stale-baseline',
      retimed,
      `${counted(retimed.length, 'clip has another length, so it was', 'clips have another length, so they were')} not compared.`,
      'The export sampled the clips at another frame rate.',
    ).map(asWarning),
  ];
  const inBoth = (a: object = {}, b: object = {}): number =>
    Object.keys(a).filter((key) => Object.hasOwn(b, key)).length;
  return {
    differences,
    compared: {
      folder,
      mesh,
      poses: inBoth(comparable.poses, actual.poses),
      images: inBoth(comparable.images, actual.images),
      bones: inBoth(expected.signature?.bones, actual.signature?.bones),
    },
  };
}

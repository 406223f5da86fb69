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

/** Makes one finding for some poses, or none if there are none. */
type MakeFinding = (code: BaselineCode, poses: readonly string[], message: string, cause: string) => ReportedFinding[];

/** The poses of a finding that is about the character as a whole. */
const inNoPose = (applies: boolean = true): string[] => (applies ? [''] : []);

/** A regression names this many of the bones whose influence changed. */
const MOST_BONES = 8;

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

/** What became of the mesh since its baseline was written, which decides how closely the two must agree. */
interface MeshState {
  readonly mesh: BaselineSummary['mesh'];
  /** How it was edited, as phrases. */
  readonly edits: readonly string[];
  /** The clips that cannot be compared, as they are sampled at other moments now. */
  readonly retimed: readonly string[];
  /** The likely cause of a difference. */
  readonly cause: string;
}

function meshStateOf({ meshHash, signature: before }: Baseline, actual: Baseline): MeshState {
  const [weights, weightsOrMesh] = ['The weights changed.', 'The weights or the mesh changed.'];
  if (meshHash === actual.meshHash) return { mesh: 'unchanged', edits: [], retimed: [], cause: weights };
  if (!before || !actual.signature) return { mesh: 'exported', edits: [], retimed: [], cause: weightsOrMesh };
  const edits = describeEdits(before, actual.signature);
  // Blender samples clips at its own frame rate. With the mesh unchanged, a clip of another length was edited.
  const retimed = findRetimedClips(before, actual.signature).filter((pose) => Object.hasOwn(actual.poses, pose));
  return edits.length > 0
    ? { mesh: 'edited', edits, retimed, cause: weightsOrMesh }
    : { mesh: 'exported', edits, retimed, cause: weights };
}

/** The findings on the rig, the figures and the bones' influence. */
function figureFindings(
  expected: Baseline,
  comparison: GoldenComparison,
  { mesh, retimed, cause }: MeshState,
  make: MakeFinding,
): ReportedFinding[] {
  const { actual, judgement, tolerance = DEFAULT_TOLERANCE } = comparison;
  const stored = omit(expected.poses, retimed);
  const figures = mesh === 'unchanged' ? actual.poses : settleBorderlineTears(stored, actual.poses, judgement);
  const changes = changedFigures(stored, figures, tolerance, ALLOWANCES[mesh]);
  const better = changes.filter(({ before, after }) => after < before);
  const worse = changes.filter((change) => !better.includes(change));
  const summarise = (some: FigureChange[]): string => firstOf(some.map(describeChange));
  const posesOf = (some: FigureChange[]): string[] => some.map(({ pose }) => pose);
  const isOlder = expected.measuresVersion < MEASURES_VERSION;
  const unknown = Object.keys(actual.poses).filter((pose) => !isOlder && !Object.hasOwn(expected.poses, pose));
  const { rig, influence } = compareSignatures(expected, comparison, ALLOWANCES[mesh].relative * tolerance);
  // Influence has no better or worse, so it speaks only where no figure does.
  const isUnexplained = changes.length === 0 && influence.bones.length > 0;
  const regressions = [
    ...make('regression', posesOf(worse), `Worse than the baseline: ${summarise(worse)}.`, cause),
    ...make('regression', inNoPose(isUnexplained), `Skin went to other bones: ${firstOf(influence.phrases)}.`, cause),
  ];
  return [
    ...make(
      'rig-changed',
      inNoPose(rig.phrases.length > 0),
      `Since the baseline, ${rig.phrases.join('; ')}.`,
      'The export left something out, or the rig was edited.',
    ).map((finding) => ({ ...finding, bones: rig.bones })),
    ...regressions.map((finding) => ({ ...finding, bones: influence.bones.slice(0, MOST_BONES) })),
    ...make(
      'stale-baseline',
      posesOf(better),
      `An improvement on the baseline: ${summarise(better)}.`,
      'The weights changed for the better here, and the baseline should hold them to it.',
    ),
    ...make(
      'missing-baseline',
      unknown,
      `The baseline has no figures for ${counted(unknown.length, 'pose')}.`,
      'These poses were not run when the baseline was written.',
    ),
  ];
}

function meshWarnings({ edits, retimed }: MeshState, make: MakeFinding): ReportedFinding[] {
  return [
    ...make(
      'stale-baseline',
      inNoPose(edits.length > 0),
      `The mesh or skeleton was edited, so it was compared with wider tolerances: ${edits.join('; ')}.`,
      'The baseline describes the character before the edit.',
    ),
    ...make(
      'stale-baseline',
      retimed,
      `${counted(retimed.length, 'clip has another length, so it was', 'clips have another length, so they were')} not compared.`,
      'The export sampled the clips at another frame rate.',
    ),
  ].map((finding) => ({ ...finding, severity: 'warning' }));
}

function whyIncomparable(expected: Baseline, actual: Baseline): string | undefined {
  const isDrawnByOther = Object.keys(expected.images).length > 0 && expected.renderer !== actual.renderer;
  return (
    whyStale(expected, actual) ??
    (isDrawnByOther ? `The golden images were drawn by the ${expected.renderer} renderer.` : undefined)
  );
}

const countShared = (a: object = {}, b: object = {}): number =>
  Object.keys(a).filter((key) => Object.hasOwn(b, key)).length;

/**
 * The findings of a comparison with the stored baseline and golden images, which are none if they match, and
 * what was compared.
 * @example const { differences } = await compareGolden(await readBaseline(folder), comparison);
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
  if (!stored) {
    const cause = 'The character is new, or was moved or renamed.';
    return { differences: make('missing-baseline', inNoPose(), `There is no baseline in ${folder}.`, cause) };
  }
  const stale = whyIncomparable(stored, actual);
  if (stale) {
    const message = 'The baseline no longer applies, so nothing was compared with it.';
    return { differences: make('stale-baseline', inNoPose(), message, stale) };
  }

  const expected =
    stored.signature && actual.signature
      ? { ...stored, signature: withGivenNames(stored.signature, actual.signature) }
      : stored;
  const state = meshStateOf(expected, actual);
  const { mesh, retimed, cause } = state;
  const comparable = { ...expected, poses: omit(expected.poses, retimed), images: omit(expected.images, retimed) };
  return {
    differences: [
      ...figureFindings(expected, comparison, state, make),
      ...imageFindings(await compareImages(comparable, comparison, ALLOWANCES[mesh]), comparison, make, cause),
      ...meshWarnings(state, make),
    ],
    compared: {
      folder,
      mesh,
      poses: countShared(comparable.poses, actual.poses),
      images: countShared(comparable.images, actual.images),
      bones: countShared(expected.signature?.bones, actual.signature?.bones),
    },
  };
}

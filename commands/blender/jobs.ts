// What the add-on asks of the command. A job has a snapshot of the character, and its answer a patch or a description.

import { Analysis } from '../../anatomy/analysis.ts';
import type { AnyMarkers } from '../../anatomy/markers.ts';
import { findVariants, type VariantOptions, wear, wornSets } from '../../anatomy/variants.ts';
import { requireChoice } from '../../core/choices.ts';
import { inputError } from '../../core/errors.ts';
import { invert } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import { counted, percent } from '../../core/wording.ts';
import { type Finding, findingsNotIn } from '../../metrics/findings/verdicts.ts';
import { type JudgeOptions, judge } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import type { MeshOutcome } from '../../solver/bind/bind.ts';
import type { OperationName } from '../../solver/cleanup/operations.ts';
import { repair } from '../../solver/repair/repair.ts';
import { helpers } from '../helpers.ts';
import { inspect } from '../inspect.ts';
import { type RunOptions, withPool } from '../io/pool.ts';
import { loadPoseSettings, type ProjectOptions } from '../io/project.ts';
import { rig } from '../rig.ts';
import { bind, fingers, fix, transfer, unbind } from '../solve.ts';
import { weights } from '../weights.ts';
import { withImportedHelpersDriven } from './constraints.ts';
import { type ShownFinding, showFindings } from './findings.ts';
import { pointsOf, withPoints } from './markers.ts';
import { fitMetarig } from './metarig.ts';
import { BLENDER_NAMES, placeInBlender } from './new-bones.ts';
import { type Patch, patchFor } from './patch.ts';
import { type BlenderCharacter, fromBlender, readSnapshot, type Snapshot } from './snapshot.ts';
import { JOB_VERSION } from './version.ts';

/** A request of the add-on. */
export interface Job {
  readonly version: number;
  readonly operation: string;
  /** The path of the `.blend`, by which the config's overrides apply. */
  readonly file: string;
  readonly snapshot: Snapshot;
  /** The meshes that may change. */
  readonly targets: readonly string[];
  /** The library's options for the operation. */
  readonly options: Readonly<Record<string, unknown>>;
  /** For `weights`, its operation. */
  readonly tool?: OperationName;
  /** For `fix`, the one finding to mend. */
  readonly finding?: Finding;
  /** For `skeleton`, the markers as they were guessed and where their empties stand now. */
  readonly markers?: AnyMarkers;
  readonly points?: Readonly<Record<string, Vec3>>;
}

/** What every job may answer. Each operation adds what it describes. */
export interface Answer {
  readonly notes: readonly string[];
  readonly patch?: Patch;
  /** What became of each mesh, by name. */
  readonly statuses?: Readonly<Record<string, string>>;
}

interface Context extends Job {
  readonly source: BlenderCharacter;
  readonly character: Character;
  readonly options: Job['options'] & ProjectOptions & RunOptions;
}

const settingsOf = ({ options, file }: Context): Promise<JudgeOptions & VariantOptions> =>
  loadPoseSettings(file, options);

/** The bones that are locked in every mesh that may change. The patch sees to those that only some of them lock. */
function lockedBones({ snapshot, character, targets }: Context): string[] | undefined {
  const meshes = snapshot.meshes.filter(({ name }) => targets.includes(name));
  const names = (meshes[0]?.locked ?? [])
    .filter((bone) => meshes.every(({ locked, deformed }) => deformed && locked.includes(bone)))
    .map((bone) => character.joints[bone].name);
  return names.length > 0 ? names : undefined;
}

function answerWith({ source, targets }: Context, edited: Character, normalises: boolean = false): Answer {
  const patch = patchFor(source, edited, { targets, normalises });
  const statuses = Object.fromEntries([
    ...targets.map((name) => [name, 'Unchanged']),
    ...patch.meshes.map(({ mesh, changed }) => [
      source.character.meshes[mesh].name,
      `${counted(changed, 'vertex', 'vertices')} changed`,
    ]),
  ]);
  return { patch, statuses, notes: edited.notes };
}

function describeOutcome({ outcome, method, follows, variantOf }: MeshOutcome): string {
  if (follows === false) return 'Does not follow its bones';
  if (outcome === 'bound') return variantOf ? `Bound as a variant of ${variantOf}` : `Bound by ${method}`;
  return { kept: 'Kept its weights', carried: 'Hangs from a bone', skipped: 'Skipped' }[outcome];
}

/** Each level of detail and outfit is checked as it is worn. A finding is listed once. */
async function checkAsWorn(context: Context): Promise<Answer & { findings: ShownFinding[]; poses: number }> {
  const { character, source } = context;
  const settings = await settingsOf(context);
  const judgements = wornSets(character, findVariants(character, settings)).map((set) =>
    judge(...wear(character, set, settings)),
  );
  const findings: ShownFinding[] = [];
  for (const judgement of judgements) {
    const isNew = (finding: Finding): boolean =>
      findingsNotIn(
        [finding],
        findings.filter(({ mesh }) => mesh === finding.mesh),
      ).length > 0;
    findings.push(...showFindings(source, judgement).filter(isNew));
  }
  const [{ measuredSets, idleRules, ranPoses }] = judgements;
  const notes = [...idleRules, ...(ranPoses ? [] : ['No pose could run on this rig, so nothing was proved.'])];
  return { findings, poses: measuredSets.length, notes };
}

async function fixOne(context: Context, finding: Finding): Promise<Character> {
  const { character, options } = context;
  const settings = await settingsOf(context);
  const sets = wornSets(character, findVariants(character, settings));
  const set = sets.find(({ meshes }) => meshes.some((mesh) => character.meshes[mesh].name === finding.mesh)) ?? sets[0];
  const mended = await withPool(options, (work) => repair(...wear(character, set, settings), work, finding));
  return { ...mended, meshes: character.meshes.map((mesh, index) => mended.meshes[set.meshes.indexOf(index)] ?? mesh) };
}

const OPERATIONS = {
  inspect: async ({ character, options }) => {
    const { meshes, issues } = await inspect(character, options);
    const warnings = issues.filter(({ severity, code }) => severity === 'warning' && code !== 'no-skeleton');
    return {
      types: Object.fromEntries(meshes.map(({ name, type }) => [name, type])),
      notes: warnings.map(({ message }) => message),
    };
  },
  bind: async (context) => {
    const { character, options, targets } = context;
    const isAll = character.meshes.every(
      ({ name, parentJoint }) => parentJoint !== undefined || targets.includes(name),
    );
    const bound = await bind(character, {
      ...options,
      overwrite: true,
      include: isAll ? undefined : targets,
      lock: lockedBones(context),
    });
    const statuses = Object.fromEntries(bound.outcomes.map((outcome) => [outcome.mesh, describeOutcome(outcome)]));
    return { ...answerWith(context, bound), statuses };
  },
  unbind: (context) => {
    const { character, targets } = context;
    const bound = character.meshes.filter((mesh) => mesh.weights && targets.includes(mesh.name));
    if (bound.length === 0) throw inputError('not-applicable', 'None of these meshes is bound.');
    const names = bound.map(({ name }) => name);
    return answerWith(context, unbind(character, names));
  },
  weights: async (context) => {
    const { character, options, targets, tool = 'cleanup' } = context;
    const { roles } = await settingsOf(context);
    const edited = weights(character, tool, { ...options, roles, mesh: targets, lock: lockedBones(context) });
    return answerWith(context, edited, ['cleanup', 'normalize', 'remove-zero'].includes(tool));
  },
  fingers: async (context) => answerWith(context, await fingers(context.character, context.options)),
  transfer: (context) => {
    const { character, options, targets } = context;
    return answerWith(context, transfer(character, character, { ...options, to: targets, lock: lockedBones(context) }));
  },
  helpers: async (context) => {
    const helped = await helpers(withImportedHelpersDriven(context.character), context.options);
    const { before, after } = helped;
    const gain = `The skin loses ${percent(after.collapse)} of its volume in the poses, where it lost ${percent(before.collapse)}.`;
    return answerWith(context, {
      ...helped,
      notes: [...helped.notes, ...(after.collapse < before.collapse ? [gain] : [])],
    });
  },
  check: checkAsWorn,
  fix: async (context) => {
    const { character, options, finding } = context;
    return answerWith(context, finding ? await fixOne(context, finding) : await fix(character, options));
  },
  markers: async ({ character, options, snapshot }) => {
    const { markers, notes } = await rig(character, { ...options, bind: false });
    return { markers, points: pointsOf(markers, invert(fromBlender(snapshot))), notes };
  },
  skeleton: async (context) => {
    const { character, options, snapshot, points = {} } = context;
    const markers = context.markers && withPoints(context.markers, points, fromBlender(snapshot));
    return answerWith(context, await rig(character, { names: BLENDER_NAMES, ...options, markers, bind: false }));
  },
  metarig: async (context) => {
    const places = fitMetarig(new Analysis(context.character, await settingsOf(context)));
    return {
      places: Object.fromEntries(places.map(([name, place]) => [name, placeInBlender(context.source, place)])),
      notes: [],
    };
  },
} satisfies Record<string, (context: Context) => (Answer & object) | Promise<Answer & object>>;

/**
 * Does one job of the add-on.
 * @example const { patch } = await runJob(JSON.parse(text), { config: 'skinproof.config.json' });
 */
export async function runJob(job: Job, common: ProjectOptions & RunOptions = {}): Promise<Answer> {
  if (job?.version !== JOB_VERSION)
    throw inputError(
      'invalid-file',
      'The add-on is from another version of skinproof. Run "skinproof blender-addon", and install the zip that it writes.',
    );
  const operation = requireChoice('operation', job.operation, Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[]);
  const source = readSnapshot(job.file, job.snapshot);
  const character = { ...source.character, notes: [] };
  const answer = await OPERATIONS[operation]({ ...job, source, character, options: { ...job.options, ...common } });
  return { ...answer, notes: [...job.snapshot.notes, ...answer.notes] };
}

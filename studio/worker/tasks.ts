// The solver and the metrics, as tasks that the page runs in a worker on the current character.

import { Analysis } from '../../anatomy/analysis.ts';
import type { AnyMarkers } from '../../anatomy/markers.ts';
import { type MeshType, typeOfMesh } from '../../anatomy/parts.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { findVariants, type VariantOptions, type WornSet, wear, wornSets } from '../../anatomy/variants.ts';
import { inputError } from '../../core/errors.ts';
import { sum } from '../../core/numbers.ts';
import { listed } from '../../core/wording.ts';
import type { Work } from '../../core/work.ts';
import { failsOn } from '../../gate/report.ts';
import type { MeshData } from '../../geometry/welded-mesh.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import { type JudgeOptions, judge } from '../../metrics/judge.ts';
import type { Pose } from '../../poses/pose.ts';
import type { Camera } from '../../renders/cameras.ts';
import type { Show } from '../../renders/paints.ts';
import { paintFor, placeView, restPose } from '../../renders/views.ts';
import type { Character } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import { gatherWeights } from '../../rig/surface.ts';
import { type Guess, guessBody } from '../../solver/autorig/guess.ts';
import type { BodyOptions, SkeletonOptions } from '../../solver/autorig/options.ts';
import type { RigTarget } from '../../solver/autorig/rig-target.ts';
import { buildSkeleton } from '../../solver/autorig/skeleton.ts';
import { removeSkin } from '../../solver/bind/bind.ts';
import type { BindOptions } from '../../solver/bind/options.ts';
import { EditScope, listChanges } from '../../solver/cleanup/edit-scope.ts';
import { editWeights, type OperationName } from '../../solver/cleanup/operations.ts';
import { bindAndCheck } from '../../solver/repair/checked-bind.ts';
import { transferAndCheck } from '../../solver/repair/checked-transfer.ts';
import { repair } from '../../solver/repair/repair.ts';
import type { TransferOptions } from '../../solver/transfer/transfer.ts';
import { fromPlain, type PlainCharacter, type Skin, skinOf, withSkin } from '../skin.ts';

const MARKED_VERTICES = 60;

/** The first argument of every task. */
export interface Context {
  readonly character: Character;
  readonly settings: JudgeOptions;
  /** The analysis of `character` with `settings`. The worker caches it, and the rig target, between tasks. */
  readonly analysis: Analysis;
  readonly rigTarget: () => RigTarget;
  /** The analysis of the meshes of one set of variants, with the settings that apply to them. */
  readonly analyseWorn: (set: WornSet) => [Analysis, JudgeOptions];
  readonly work: Work;
  readonly untouched: Untouched;
}

/** The indices of the excluded meshes and locked bones, which no tool may change. */
export interface Untouched {
  readonly meshes: readonly number[];
  readonly bones: readonly number[];
}

/** A finding, with what the viewport needs to show it. */
export interface ShownFinding extends Finding {
  /** A close-up camera, if the finding has a place. */
  readonly view: Camera | undefined;
  /** The worst of the affected vertices, as indices into the welded surface. */
  readonly vertices: readonly number[];
}

/** The result of a task that edits the character. */
export interface Edit {
  /** Absent if nothing changed. */
  readonly skin: Skin | undefined;
  /** Absent for a character with no skeleton. */
  readonly rig: Rig | undefined;
  /** A message for the status bar. */
  readonly says: string;
}

function rigIfAny(analysis: Analysis): Rig | undefined {
  return analysis.character.joints.length > 0 ? analysis.rig : undefined;
}

function editOf(result: Character, { analysis }: Context, says: string): Edit {
  return { skin: skinOf(result), rig: rigIfAny(analysis.with(result)), says: [says, ...result.notes].join(' ') };
}

/** Restores the excluded meshes and locked bones in a tool's result, unless the skeleton was replaced. */
function restoreUntouched(result: Character, { character, analysis, untouched }: Context): Character {
  if (result.joints !== character.joints) return result;
  const meshes = result.meshes.map((mesh, index) =>
    untouched.meshes.includes(index) ? character.meshes[index] : mesh,
  );
  const redone = meshes.map(
    (mesh, index) =>
      mesh.weights !== character.meshes[index].weights && mesh.weights && character.meshes[index].weights,
  );
  if (untouched.bones.length === 0 || !redone.some(Boolean)) return { ...result, meshes };
  const scope = new EditScope(analysis, {
    lock: untouched.bones.map((bone) => character.joints[bone].name),
  });
  const locked = scope.adopt(gatherWeights(meshes, analysis.surface));
  return { ...result, meshes: meshes.map((mesh, index) => (redone[index] ? locked.meshes[index] : mesh)) };
}

function countedEdit(whole: Character, context: Context, otherwise: string = 'Nothing needed changing.'): Edit {
  const { character } = context;
  const countIn = (edited: Character): number => sum(listChanges(character, edited).map(({ changed }) => changed));
  const result = restoreUntouched(whole, context);
  const changed = countIn(result);
  if (changed === 0 && result.droppedJoints === character.droppedJoints)
    return {
      skin: undefined,
      rig: undefined,
      says: countIn(whole) > 0 ? 'Only locked bones and unticked meshes would have changed.' : otherwise,
    };
  return editOf(
    { ...result, notes: result.notes === character.notes ? [] : result.notes },
    context,
    `Changed ${changed.toLocaleString('en')} vertices.`,
  );
}

/** The tasks that a worker can run, by name. */
export const TASKS = {
  survey: ({
    character,
    analysis,
    settings,
  }: Context): { surface: MeshData<Surface>; rig: Rig | undefined; types: MeshType[]; wornSets: WornSet[] } => {
    const { surface, types } = analysis;
    return {
      surface,
      rig: rigIfAny(analysis),
      types: character.meshes.map((_, mesh) => typeOfMesh(surface, types, mesh)),
      wornSets: wornSets(character, findVariants(character, settings as VariantOptions)),
    };
  },

  findings: ({ work, analysis: { surface }, analyseWorn }: Context, set: WornSet): ShownFinding[] => {
    const [earlier, settings] = analyseWorn(set);
    const { analysis, measuredSets, findings, verdicts } = judge(earlier.character, { ...settings, ...work }, earlier);
    const poses = measuredSets.flatMap((measured) => measured.poses);
    const { meshOf, firstCopy, meshStart } = analysis.surface;
    const inWhole = (vertex: number): number =>
      surface.weldedOf[surface.meshStart[set.meshes[meshOf[vertex]]] + firstCopy[vertex] - meshStart[meshOf[vertex]]];
    return findings.map((finding) => ({
      ...finding,
      vertices:
        verdicts
          .find(({ code, value }) => code === finding.code && value === finding.value)
          ?.vertices.slice(0, MARKED_VERTICES)
          .map(inWhole) ?? [],
      view:
        finding.place &&
        placeView(analysis, poses.find(({ name }) => name === finding.pose) ?? restPose(analysis), finding.place),
    }));
  },

  heatMap: ({ analysis }: Context, pose: Pose, show: Show): Uint8Array | undefined => paintFor(analysis, pose, show),

  fix: async (context: Context, set: WornSet, only?: Finding, warnings?: boolean): Promise<Edit> => {
    const { character, work, untouched } = context;
    const [worn, settings] = context.analyseWorn(set);
    const mended = await repair(worn.character, { ...settings, warnings }, work, only, worn);
    const meshes = character.meshes.map((mesh, index) => mended.meshes[set.meshes.indexOf(index)] ?? mesh);
    const edit = countedEdit({ ...mended, meshes }, context, 'No change of weights measured better.');
    if (only) return edit;
    // Locks and unticked meshes may have held back a part of the repair.
    const [kept] = wear(edit.skin ? withSkin(character, edit.skin) : character, set, {});
    const after =
      untouched.bones.length + untouched.meshes.length > 0 ? judge(kept, settings, worn).findings : mended.after;
    const left = after
      .filter((finding) => failsOn(finding, warnings ? 'warning' : 'error'))
      .map(({ code, bones, mesh }) => `${code} at ${bones[0] ?? mesh}`);
    return left.length === 0
      ? edit
      : { ...edit, says: `${edit.says} It could not mend ${listed(left, 4)}. Click a finding for its remedy.` };
  },

  bind: async (context: Context, options: BindOptions): Promise<Edit> => {
    const bound = await bindAndCheck(
      context.character,
      { ...context.settings, ...options },
      context.work,
      context.analysis,
    );
    return editOf(
      restoreUntouched(bound, context),
      context,
      `Bound ${bound.outcomes
        .filter(({ outcome }) => outcome === 'bound')
        .map(({ mesh }) => mesh)
        .join(', ')}.`,
    );
  },

  guess: ({ rigTarget }: Context, body: BodyOptions['body'] = 'auto'): Guess<AnyMarkers> =>
    guessBody(rigTarget(), body),

  sketch: ({ character, analysis, rigTarget }: Context, markers: AnyMarkers, options: SkeletonOptions): Rig =>
    new Analysis(buildSkeleton(character, markers, options, rigTarget()), {}, analysis).rig,

  rig: async (context: Context, markers: AnyMarkers, options: SkeletonOptions, binds: boolean): Promise<Edit> => {
    const built = buildSkeleton(context.character, markers, options, context.rigTarget());
    const bound = binds
      ? await bindAndCheck(built, { ...context.settings, roles: undefined }, context.work, context.analysis)
      : { ...built, notes: [] };
    return editOf(
      { ...bound, notes: [...built.notes, ...bound.notes] },
      context,
      `Built ${built.joints.length} bones${binds ? ', and bound the meshes to them' : ''}.`,
    );
  },

  unbind: (context: Context, meshes: readonly string[]): Edit => {
    const { character, untouched } = context;
    const holds = (bone: number): boolean =>
      character.meshes.some(
        ({ name, weights }) =>
          meshes.includes(name) && weights?.joints.some((joint, i) => joint === bone && weights.values[i] > 0),
      );
    const locked = untouched.bones.filter(holds).map((bone) => character.joints[bone].name);
    if (locked.length > 0)
      throw inputError(
        'not-applicable',
        `Unbinding would take the weights of a locked bone: ${listed(locked, 3)}. Unlock it first.`,
      );
    return editOf(removeSkin(character, meshes), context, `Took the skin off ${meshes.join(', ')}.`);
  },

  weights: (context: Context, name: OperationName, options: object): Edit =>
    countedEdit(
      editWeights(context.character, name, { ...options, roles: context.settings.roles }, context.analysis),
      context,
    ),

  transfer: (context: Context, source: PlainCharacter | undefined, options: TransferOptions): Edit =>
    countedEdit(transferAndCheck(source ? fromPlain(source) : context.character, context.character, options), context),
};

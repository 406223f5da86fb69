import { Analysis } from '../../anatomy/analysis.ts';
import {
  MESH_TYPES,
  type MeshType,
  type PartTypes,
  statedTypesOf,
  typeAt,
  typeOfMesh,
  verticesOfMesh,
} from '../../anatomy/parts.ts';
import { typeOfVertices } from '../../anatomy/pieces.ts';
import { deformingBones, type Rig } from '../../anatomy/rig.ts';
import { riggedPart } from '../../anatomy/rigged-surface.ts';
import { unknownName } from '../../core/choices.ts';
import { inputError } from '../../core/errors.ts';
import { indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { beginStage, type Work, yieldToSignal } from '../../core/work.ts';
import { boundsOf, gapBetween } from '../../geometry/bounds.ts';
import { Bvh } from '../../geometry/bvh.ts';
import { indicesOfKeys, pickIndices } from '../../geometry/topology.ts';
import { adoptSkeleton, notesOnReplacing } from '../../rig/adopt-skeleton.ts';
import { type Character, vertexCountOf } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import { farPieceNote, scatterWeights } from '../../rig/surface.ts';
import { limitWeights, pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import type { MergedBone } from './bone-budget.ts';
import { followKept, weightsOfMeshes } from './kept-meshes.ts';
import { hasLocks, restoreLocked, scopeOfLocks } from './locks.ts';
import type { BindMethod } from './methods.ts';
import { prepareMethod, solveByMethod } from './methods.ts';
import type { BindOptions, BindValues } from './options.ts';
import { parseBindOptions } from './options.ts';

/** What a bind did with one mesh. */
export interface MeshOutcome {
  readonly mesh: string;
  readonly type: MeshType;
  /** `kept` had weights already, and `carried` is parented to a bone. */
  readonly outcome: 'bound' | 'kept' | 'carried' | 'skipped';
  readonly method?: BindMethod | undefined;
  /** The mesh whose weights it took, as a level of detail or an alternative outfit. */
  readonly variantOf?: string | undefined;
  /** False if the bind's own check found that the mesh does not follow its bones. */
  readonly follows?: boolean | undefined;
}

/** The result of a bind, with an outcome for each mesh. */
export interface BoundCharacter extends Character {
  readonly outcomes: readonly MeshOutcome[];
  /** The bones that gave their weights to others, to keep within the budget of bones for a mesh. */
  readonly merged?: readonly MergedBone[] | undefined;
}

/**
 * The index of a mesh. Throws an `unknown-name` error if there is none.
 * @example const body = character.meshes[meshNamed(character, 'Body')];
 */
export function meshNamed({ meshes }: Character, name: string): number {
  const index = meshes.findIndex((mesh) => mesh.name === name);
  if (index < 0)
    throw unknownName(
      'mesh',
      name,
      meshes.map((mesh) => mesh.name),
    );
  return index;
}

function planMeshes(character: Character, surface: Surface, types: PartTypes, settings: BindValues): MeshOutcome[] {
  const included = settings.include?.map((name) => meshNamed(character, name));
  const outcomes = character.meshes.map(({ name, weights, parentJoint }, index): MeshOutcome => {
    const type = parentJoint === undefined ? typeOfMesh(surface, types, index) : 'rigid';
    if (
      verticesOfMesh(surface, index).every((v) => typeAt(types, v) === 'skip') ||
      (included && !included.includes(index))
    )
      return { mesh: name, type, outcome: 'skipped' };
    if (parentJoint !== undefined && !included) return { mesh: name, type, outcome: 'carried' };
    return { mesh: name, type, outcome: weights && !settings.overwrite ? 'kept' : 'bound' };
  });
  if (outcomes.some(({ outcome }) => outcome === 'bound')) return outcomes;
  if (outcomes.some(({ outcome }) => outcome === 'kept'))
    throw inputError(
      'not-applicable',
      (option) => `Its meshes have weights already. Pass ${option('overwrite')} to replace them.`,
    );
  throw inputError(
    'not-applicable',
    outcomes.length === 0
      ? (option) => `It has no mesh to bind. To use its skeleton, pass it as ${option('skeleton')}.`
      : 'Every mesh is skipped or hangs from a bone, so there is nothing to bind.',
  );
}

/**
 * The character with the skeleton that the options name in place of its own.
 * @example const rigged = withSkeleton(mesh, { skeleton: hero });
 */
export function withSkeleton(character: Character, { skeleton, overwrite, ...locks }: BindOptions): Character {
  if (!skeleton) return character;
  if (hasLocks(locks))
    throw inputError(
      'invalid-option',
      (option) => `${option('skeleton')} replaces all weights, so none can be locked or kept outside a region.`,
    );
  if (character.meshes.some((mesh) => mesh.weights) && !overwrite)
    throw inputError(
      'not-applicable',
      (option) => `It is bound to a skeleton of its own. Pass ${option('overwrite')} to replace that.`,
    );
  return adoptSkeleton(character, skeleton);
}

/** A mesh far from the rest is bound rigidly to the bone whose head is closest to it. */
function jointForStrayMesh({ meshes }: Character, rig: Rig, mesh: number): number {
  const bvh = new Bvh(meshes[mesh]);
  return maxBy(deformingBones(rig), ({ head }) => -(bvh.nearest(head)?.distance ?? 0))?.index ?? 0;
}

/** The meshes that are solved together: those that are bound, and those beside them that occlude or are layers. */
function meshesInSolve(
  { character, surface }: Analysis,
  plan: readonly MeshOutcome[],
  { include }: BindValues,
): number[] {
  return indicesWhere(plan.length, (mesh) => {
    const { outcome, type } = plan[mesh];
    if (surface.strayMeshes.includes(mesh) || outcome === 'carried') return false;
    return outcome !== 'skipped' || (include && type !== 'skip' && character.meshes[mesh].parentJoint === undefined);
  });
}

function verticesOfMeshes(surface: Surface, meshes: readonly number[]): Uint32Array {
  const isAll = meshes.length === surface.meshStart.length - 1;
  const isMember = new Uint8Array(surface.vertexCount).fill(Number(isAll));
  if (!isAll) for (const mesh of meshes) for (const v of verticesOfMesh(surface, mesh)) isMember[v] = 1;
  return indicesOfKeys(isMember, [false, true]);
}

/** Weights for the whole surface from those of its `members`. Each other mesh goes with one joint. */
function withOtherMeshes(analysis: Analysis, members: Uint32Array, solved: Weights): Weights {
  const { character, surface, rig } = analysis;
  if (members.length === surface.vertexCount) return solved;
  const ofMeshes = buildWeights(character.meshes.length, (row, mesh) =>
    row.add(surface.strayMeshes.includes(mesh) ? jointForStrayMesh(character, rig, mesh) : 0, 1),
  );
  return replaceWeights(pickWeights(ofMeshes, surface.meshOf), members, solved);
}

function notesOnBind({ character, surface, rig }: Analysis, settings: BindValues, failure?: string): string[] {
  const notes: string[] = [];
  if (failure !== undefined)
    notes.push(`The ${settings.method} method failed (${failure}), so the envelope method was used.`);
  if (gapBetween(surface.bounds, boundsOf(deformingBones(rig).flatMap(({ head }) => head))) > 0)
    notes.push(
      'The skeleton and the mesh do not overlap, so the weights will be poor. Check their scale and position.',
    );
  if (settings.preserveVolume)
    notes.push(
      'glTF has no field for dual-quaternion skinning: the choice is kept in "extras", and has to be switched on in the engine.',
    );
  return [...notes, ...surface.strayMeshes.map((mesh) => farPieceNote(character.meshes[mesh].name))];
}

/**
 * The analysis of a character as a bind with these settings reads it.
 * @example const analysis = analyseForBind(character, parseBindOptions(options), options);
 */
export function analyseForBind(
  character: Character,
  { bones, meshTypes }: BindValues,
  { roles }: BindOptions,
  earlier?: Analysis,
): Analysis {
  return new Analysis(
    character,
    { bones, roles, meshTypes: meshTypes as Record<string, MeshType> | undefined },
    earlier,
  );
}

/**
 * Computes weights for all meshes at once, with no check. Meshes that keep theirs still act as occluders and layers.
 * @example const bound = await bindCharacter(character, { method: 'heat', overwrite: true });
 */
export async function bindCharacter(
  given: Character,
  options: BindOptions = {},
  work: Work = {},
  earlier?: Analysis,
): Promise<BoundCharacter> {
  const settings = parseBindOptions(options);
  const analysis = analyseForBind(withSkeleton(given, options), settings, options, earlier);
  const bound = await bindAnalysed(analysis, settings, options, work);
  return options.skeleton ? { ...bound, notes: [...notesOnReplacing(given), ...bound.notes] } : bound;
}

/**
 * `bindCharacter` for options that are parsed, and a character that has its skeleton.
 * @example const bound = await bindAnalysed(analyseForBind(character, settings, options), settings, options, {});
 */
export async function bindAnalysed(
  analysis: Analysis,
  settings: BindValues,
  { ranges }: BindOptions,
  work: Work,
): Promise<BoundCharacter> {
  const { character } = analysis;
  await prepareMethod(settings.method, sum(character.meshes.map(vertexCountOf)), work);
  beginStage(work, 'welding', 0);
  const { surface } = analysis;
  await yieldToSignal(work);
  beginStage(work, 'reading the skeleton', 0);
  // Reading the skeleton refuses a character that has none, before its meshes are looked at.
  void analysis.rig;
  const { types } = analysis;
  const plan = planMeshes(character, surface, types, settings);
  const scope = hasLocks(settings) ? scopeOfLocks(analysis, settings) : undefined;
  const meshes = meshesInSolve(analysis, plan, settings);
  const members = verticesOfMeshes(surface, meshes);
  const typeOf = typeOfVertices(types);
  const { weights, failure } = await solveByMethod(
    riggedPart(analysis, members),
    {
      character,
      settings,
      ranges,
      statedTypes: pickIndices(statedTypesOf(types), members),
      typeOf: (v) => typeOf(members[v]),
    },
    work,
  );

  await yieldToSignal(work);
  beginStage(work, 'limiting', 0.95);
  const welded = withOtherMeshes(analysis, members, limitWeights(weights, settings.maxInfluences));
  const partlySkipped = types.ofVertex.includes(MESH_TYPES.indexOf('skip'));
  const kept = meshes.filter((mesh) => plan[mesh].outcome !== 'bound' && character.meshes[mesh].weights);
  const joined =
    kept.length > 0 && settings.method !== 'blank'
      ? followKept(
          surface,
          welded,
          weightsOfMeshes(character.meshes, surface, kept),
          settings.maxInfluences,
          settings.method === 'fit' && !settings.splitParts,
        )
      : welded;
  const bound = scatterWeights(
    character,
    surface,
    joined,
    (_, mesh) => plan[mesh].outcome === 'bound',
    partlySkipped ? (v) => typeAt(types, v) !== 'skip' : undefined,
  );
  return {
    ...bound,
    meshes: scope ? restoreLocked(scope, bound, settings.maxInfluences) : bound.meshes,
    skinning:
      settings.preserveVolume === undefined
        ? character.skinning
        : settings.preserveVolume
          ? 'dual-quaternion'
          : undefined,
    outcomes: plan.map((entry) =>
      entry.outcome === 'bound' ? { ...entry, method: failure === undefined ? settings.method : 'envelope' } : entry,
    ),
    notes: notesOnBind(analysis, settings, failure),
  };
}

/**
 * Removes the weights of the named meshes, which stay in their bind pose.
 * @example const unbound = removeSkin(character, 'Hat');
 */
export function removeSkin(character: Character, meshes: string | readonly string[]): Character {
  const chosen = [meshes].flat().map((name) => meshNamed(character, name));
  if (chosen.length === 0) throw inputError('invalid-option', 'unbind needs to know which mesh. Name at least one.');
  const bare = chosen.find((index) => !character.meshes[index].weights);
  if (bare !== undefined)
    throw inputError('not-applicable', `The mesh "${character.meshes[bare].name}" has no skin to take off.`);
  return {
    ...character,
    meshes: character.meshes.map((mesh, index) => (chosen.includes(index) ? { ...mesh, weights: undefined } : mesh)),
    notes: [],
  };
}

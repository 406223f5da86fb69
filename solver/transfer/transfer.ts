import { Analysis } from '../../anatomy/analysis.ts';
import { FACE_ROLES, type Role, readName } from '../../anatomy/names.ts';
import { verticesOfMesh } from '../../anatomy/parts.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { type Given, type OptionSpecs, parseOptions } from '../../core/options.ts';
import { boundsOf, gapBetween } from '../../geometry/bounds.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { subMesh } from '../../geometry/welded-mesh.ts';
import { adoptSkeleton } from '../../rig/adopt-skeleton.ts';
import { type Character, lineage, vertexCountOf, withDefaultMorphs } from '../../rig/character.ts';
import { gatherWeights, scatterWeights, weldMeshes } from '../../rig/surface.ts';
import { faultAt } from '../../rig/weight-faults.ts';
import { pickWeights } from '../../rig/weight-sets.ts';
import { buildWeights, Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { type MeshOutcome, meshNamed } from '../bind/bind.ts';
import { weightsOfMeshes } from '../bind/kept-meshes.ts';
import { listChanges } from '../cleanup/edit-scope.ts';
import type { EditedCharacter } from '../cleanup/operations.ts';
import { restoreBones } from '../shared/smoothing.ts';
import { matchJoints } from './match-joints.ts';
import { hasEmptySleeves, matchPose, poseIfNearer } from './match-pose.ts';
import { donorOf, sampleDonor, TRANSFER_METHODS } from './methods.ts';
import { bindUncovered, closeSeams } from './parts.ts';

/** The options of a transfer, with their ranges and defaults. */
export const TRANSFER_OPTIONS = {
  method: {
    about: 'how to find the weights',
    choices: Object.keys(TRANSFER_METHODS) as (keyof typeof TRANSFER_METHODS)[],
    initial: 'inpaint',
  },
  maxInfluences: { about: 'influences per vertex, 0 for no limit', min: 0, max: 32, initial: 4, whole: true },
  samples: {
    about: 'nearest: 1 to 10 vertices (default 1); volume: 2 to 20 points (default 5)',
    min: 1,
    max: 20,
    whole: true,
  },
  radius: {
    about: 'metres, for projection and volume; by default 0.1 for a character of 1.8',
    min: 0.001,
    max: 10,
  },
  from: { about: 'take from these meshes of the source only', kind: 'names' },
  to: { about: 'give to these meshes of the target only', kind: 'names' },
  lock: { about: "keep the target's weights on these bones", kind: 'names' },
  excludeBones: { about: 'take no weights from these bones of the source', kind: 'names' },
  matchPose: {
    about: "pose the source as the target's skeleton if they differ (the default)",
    off: 'leave the source in its own pose',
    kind: 'switch',
  },
  verify: {
    about: 'check the result in full; by default only on suspicion',
    off: 'skip the check of the result',
    kind: 'switch',
  },
} as const satisfies OptionSpecs;

/** The options of a transfer, as a caller gives them. */
export type TransferOptions = Given<typeof TRANSFER_OPTIONS>;

/** The result of a transfer. */
export interface TransferredCharacter extends EditedCharacter {
  /** The meshes that took weights. `follows` is false if the transfer's own check found that one does not follow its bones. */
  readonly outcomes: readonly Pick<MeshOutcome, 'mesh' | 'follows'>[];
}

/** For each joint, whether it has any weight. */
function weightedJoints({ joints }: Weights, count: number): Uint8Array {
  const flags = new Uint8Array(count);
  for (let i = 0; i < joints.length; i++) flags[joints[i]] = 1;
  return flags;
}

/** Weights on the target's joints. Those of an excluded joint go to the nearest joint above it that may have them. */
function toTargetJoints(
  weights: Weights,
  { joints }: Character,
  jointOf: readonly number[],
  isExcluded: (joint: number) => boolean,
): Weights {
  const [parents, weighted] = [joints.map(({ parent }) => parent), weightedJoints(weights, joints.length)];
  const heirs = joints.map((_, joint) =>
    lineage(parents, joint).find((above) => weighted[above] && !isExcluded(above)),
  );
  if (heirs.every((heir, joint) => !weighted[joint] || jointOf[heir ?? -1] === joint)) return weights;
  return buildWeights(weights.offsets.length - 1, (row, v) => {
    for (let i = weights.offsets[v]; i < weights.offsets[v + 1]; i++) {
      const heir = heirs[weights.joints[i]];
      if (heir !== undefined) row.add(jointOf[heir], weights.values[i]);
    }
    row.normalize();
  });
}

/** The target's bones that the source cannot speak for: those that it lacks, and cloth, hair or face bones that it leaves empty. */
function findOwnBones({ joints }: Character, jointOf: readonly number[], given: Weights): boolean[] {
  const [matched, weighted] = [new Set(jointOf), weightedJoints(given, joints.length)];
  const parents = joints.map(({ parent }) => parent);
  const carriers = new Set(
    indicesWhere(joints.length, (joint) => weighted[joint]).flatMap((joint) => lineage(parents, joint)),
  );
  const accessories: (Role | undefined)[] = [undefined, 'other', 'hair', 'tail', ...FACE_ROLES];
  return joints.map(
    ({ name }, joint) => !matched.has(joint) || (!carriers.has(joint) && accessories.includes(readName(name).role)),
  );
}

/** Puts back what some bones held, and gives them no more. The other bones share the rest, within the limit if they can. */
function restoreHeld(weights: Weights, old: Weights, held: readonly boolean[], limit: number): Weights {
  const before = new Influences();
  return mapWeights(weights, (row, v) => {
    before.clear().addVertex(old, v).normalize();
    const count = before.joints.filter((joint, i) => i < before.count && held[joint]).length;
    row.map((value, joint) => (held[joint] ? 0 : value)).limit(Math.max(1, limit - count));
    if (restoreBones(row, before, (joint) => held[joint]).count === 0) row.addVertex(weights, v);
    row.normalize();
  });
}

/**
 * Gives the meshes of `target` the weights of `source`, in world space and the target's bind pose. The two may be one character.
 * @example const dressed = transferWeights(body, coat, { method: 'inpaint' });
 */
export function transferWeights(
  source: Character,
  target: Character,
  options: TransferOptions = {},
): TransferredCharacter {
  const settings = parseOptions(TRANSFER_OPTIONS, options);
  const within = source === target;
  if (within && !settings.from)
    throw inputError('invalid-option', (option) => `Within one file, say which mesh gives with ${option('from')}.`);
  const named = settings.to?.map((name) => meshNamed(target, name));
  const sourceIndices = settings.from?.map((name) => meshNamed(source, name)) ?? [...source.meshes.keys()];
  const sourceMeshes = source.meshes.filter((mesh, index) => sourceIndices.includes(index) && mesh.weights);
  if (!sourceMeshes.some(({ weights }) => weights?.values.some((value) => value > 0)))
    throw inputError('not-applicable', 'It has no weights to give. Bind it first.', source.name);
  const takes = target.meshes.map((mesh, index) =>
    named ? named.includes(index) : mesh.parentJoint === undefined && !(within && sourceIndices.includes(index)),
  );
  if (!takes.includes(true)) throw inputError('not-applicable', 'It has no mesh to give weights to.', target.name);

  const adopts = target.joints.length === 0;
  const receiver = adopts ? adoptSkeleton(target, source) : target;
  const ofSource = new Analysis(source);
  const ofTarget = ofSource.with(receiver);
  const same = [...source.joints.keys()];
  const { jointOf, direct, notes } =
    adopts || within ? { jointOf: same, direct: same, notes: [] } : matchJoints(ofSource, ofTarget);
  const lock = settings.lock?.map((name) => boneNamed(receiver.joints, name)) ?? [];
  const excluded = settings.excludeBones?.map((name) => boneNamed(source.joints, name)) ?? [];
  const { surface } = ofTarget;
  const taking = new Uint8Array(surface.vertexCount);
  for (const mesh of indicesWhere(takes.length, (index) => takes[index]))
    for (const v of verticesOfMesh(surface, mesh)) taking[v] = 1;
  const members = indicesOfKeys(taking, [false, true]);
  const targetSurface = subMesh(surface, members);

  const atBind =
    sourceMeshes.length === source.meshes.length ? ofSource.surface : weldMeshes(sourceMeshes.map(withDefaultMorphs));
  const ofSourceJoints = gatherWeights(sourceMeshes, atBind);
  const given = toTargetJoints(ofSourceJoints, source, jointOf, (joint) => excluded.includes(joint));
  if (given.joints.length === 0)
    throw inputError('invalid-option', (option) => `${option('excludeBones')} leaves no weights to give.`);
  const unposed = donorOf(atBind, given, ofSource.surface.size);
  const matrices =
    adopts || within || settings.matchPose === false ? undefined : matchPose(source.joints, receiver.joints, direct);
  const donor = (matrices && poseIfNearer(unposed, ofSourceJoints, matrices, targetSurface)) ?? unposed;

  const limit = settings.maxInfluences || Infinity;
  const holders = indicesWhere(takes.length, (mesh) => takes[mesh] && receiver.meshes[mesh].weights);
  const old = holders.length > 0 ? pickWeights(weightsOfMeshes(receiver.meshes, surface, holders), members) : undefined;
  const sampled = sampleDonor(donor, targetSurface, settings.method, settings.radius, settings.samples);
  const parts =
    settings.method === 'inpaint'
      ? bindUncovered(donor, { character: receiver, surface: targetSurface, old }, sampled, (joint) =>
          excluded.some((other) => jointOf[other] === joint),
        )
      : undefined;
  let weights = parts?.weights ?? sampled;
  if (old) {
    const isOwn = findOwnBones(receiver, jointOf, given).map(
      (own, joint) => own && !excluded.some((other) => direct[other] === joint),
    );
    if (old.joints.some((joint) => isOwn[joint])) weights = restoreHeld(weights, old, isOwn, limit);
  }
  weights = mapWeights(closeSeams(donor, targetSurface, weights), (row) => row.limit(limit).normalize());
  if (lock.length > 0) {
    if (!old) throw inputError('not-applicable', 'It has no weights to lock.', target.name);
    weights = restoreHeld(
      weights,
      old,
      receiver.joints.map((_, joint) => lock.includes(joint)),
      limit,
    );
  }
  const rowOf = new Int32Array(surface.vertexCount).fill(-1);
  for (let i = 0; i < members.length; i++) rowOf[members[i]] = i;
  const result = scatterWeights(receiver, surface, pickWeights(weights, rowOf), (_, index) => takes[index]);
  const invalid = sourceMeshes.reduce(
    (count, mesh) => count + indicesWhere(vertexCountOf(mesh), (v) => faultAt(mesh.weights as Weights, v)).length,
    0,
  );
  const bounds = boundsOf(targetSurface.positions);
  const apart =
    gapBetween(atBind.bounds, bounds) > 0.02 * unposed.size ||
    bounds.size > 5 * unposed.size ||
    (unposed.bvh.nearest(bounds.centre)?.distance ?? 0) > bounds.size + 0.05 * unposed.size ||
    unposed.size > 60 * surface.size;
  const placement =
    donor !== unposed
      ? `The source and the target ${apart ? 'do not overlap' : 'have different bind poses'}, so the source was posed as the target's skeleton.`
      : apart
        ? 'The source and the target do not overlap, so the weights will be poor. Check their scale and position.'
        : !parts &&
          hasEmptySleeves(donor, targetSurface, receiver.joints) &&
          "The target has sleeves or legs that lie off the source's limbs, so their weights will be poor. If the two stand in different poses, give the target a skeleton in its own pose.";
  return {
    ...result,
    changes: listChanges(target, result),
    outcomes: receiver.meshes.flatMap(({ name }, index) => (takes[index] ? { mesh: name } : [])),
    notes: [
      ...(placement ? [placement] : []),
      ...(invalid > 0
        ? [`The source has invalid weights on ${invalid} vertices. Run "skinproof weights cleanup" on it first.`]
        : []),
      ...(adopts ? ["The target had no skeleton, and was given the source's."] : []),
      ...(parts?.notes ?? []),
      ...notes,
    ],
  };
}

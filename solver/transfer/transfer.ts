import { Analysis } from '../../anatomy/analysis.ts';
import { readName } from '../../anatomy/names.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { deformingBones } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { type Given, type OptionSpecs, parseOptions } from '../../core/options.ts';
import { distance, distanceToSegment, pointAt } from '../../core/vector.ts';
import { boundsOf, gapBetween } from '../../geometry/bounds.ts';
import { subMesh } from '../../geometry/welded-mesh.ts';
import { adoptSkeleton } from '../../rig/adopt-skeleton.ts';
import { type Character, lineage, vertexCountOf } from '../../rig/character.ts';
import { gatherWeights, scatterWeights, weldMeshes } from '../../rig/surface.ts';
import { faultAt } from '../../rig/weight-faults.ts';
import { buildWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { meshNamed } from '../bind/bind.ts';
import { listChanges } from '../cleanup/edit-scope.ts';
import type { EditedCharacter } from '../cleanup/operations.ts';
import { addInterpolated, weightedBvh } from '../shared/sampling.ts';
import { byNearest, type Donor, TRANSFER_METHODS } from './methods.ts';

/** The options of a transfer, with their ranges and defaults. */
export const TRANSFER_OPTIONS = {
  method: {
    about: 'how to find the weights',
    choices: Object.keys(TRANSFER_METHODS) as (keyof typeof TRANSFER_METHODS)[],
    initial: 'inpaint',
  },
  maxInfluences: { about: 'bones a vertex, 0 for no limit', min: 0, max: 32, initial: 4, whole: true },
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
} as const satisfies OptionSpecs;

/** The options of a transfer, as a caller gives them. */
export type TransferOptions = Given<typeof TRANSFER_OPTIONS>;

/** Maps each source joint to a target joint: by name, else by role and side, else as its nearest matched ancestor. */
function matchJoints(ofSource: Analysis, ofTarget: Analysis): { jointOf: number[]; notes: string[] } {
  const [source, target] = [ofSource.character, ofTarget.character];
  const plainName = (name: string): string => JSON.stringify({ ...readName(name), role: undefined });
  const named = source.joints.map(({ name }) =>
    [
      (joint: { name: string }): boolean => joint.name === name,
      (joint: { name: string }): boolean => plainName(joint.name) === plainName(name),
    ]
      .map((matches) => target.joints.findIndex(matches))
      .find((index) => index >= 0),
  );
  if (named.every((joint) => joint !== undefined)) return { jointOf: named, notes: [] };
  const [from, to] = [ofSource.rig, ofTarget.rig];
  const sameRole = (bones: readonly Bone[], bone: Bone): Bone[] =>
    bones.filter((other) => other.deforms && other.role === bone.role && other.side === bone.side);
  const byRole = (bone: Bone): number | undefined => {
    if (['other', 'face', 'hair', 'twist', 'palm'].includes(bone.role)) return undefined;
    const fromRoot = (rig: Rig): Bone[] =>
      sameRole(rig.bones, bone).sort(
        (a, b) => lineage(rig.parents, a.index).length - lineage(rig.parents, b.index).length,
      );
    const [own, theirs] = [fromRoot(from), fromRoot(to)];
    return (
      own.length === theirs.length
        ? theirs[own.indexOf(bone)]
        : maxBy(theirs, (other) => -distance(other.head, bone.head))
    )?.index;
  };
  const direct = from.bones.map((bone) => named[bone.index] ?? byRole(bone));
  const jointOf = from.bones.map((bone) => {
    const inherited = lineage(from.parents, bone.index)
      .map((above) => direct[above])
      .find((joint) => joint !== undefined);
    return (
      inherited ??
      (maxBy(deformingBones(to), (other) => -distanceToSegment(bone.head, other.head, other.tail)) as Bone).index
    );
  });
  const merged = from.bones.filter((bone) => bone.deforms && direct[bone.index] === undefined).map(({ name }) => name);
  return {
    jointOf,
    notes:
      merged.length > 0
        ? [`The target has no bone for ${merged.join(', ')}; their weights went to the bones above them.`]
        : [],
  };
}

/**
 * Gives the meshes of `target` the weights of `source`, in world space. The two may be one character.
 * @example const dressed = transferWeights(body, coat, { method: 'inpaint' });
 */
export function transferWeights(source: Character, target: Character, options: TransferOptions = {}): EditedCharacter {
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
  const { jointOf, notes } =
    adopts || within ? { jointOf: [...source.joints.keys()], notes: [] } : matchJoints(ofSource, ofTarget);
  const from = sourceMeshes.length === source.meshes.length ? ofSource.surface : weldMeshes(sourceMeshes);
  const donor: Donor = { surface: from, weights: gatherWeights(sourceMeshes, from), size: ofSource.surface.size };
  const { surface } = ofTarget;
  const taking = new Uint8Array(surface.vertexCount);
  surface.weldedOf.forEach((vertex, copy) => {
    if (takes[surface.meshStart.findLastIndex((start) => start <= copy)]) taking[vertex] = 1;
  });
  const targetSurface = subMesh(
    surface,
    indicesWhere(surface.vertexCount, (v) => taking[v]),
  );
  const sampled = TRANSFER_METHODS[settings.method](
    donor,
    targetSurface,
    settings.radius ?? donor.size / 18,
    settings.samples,
  );
  // Bones that the source lacks, such as a skirt's own, keep what they hold.
  const given = new Set(jointOf);
  const isOwn = receiver.joints.map((_, joint) => !given.has(joint));
  const bvh = weightedBvh(from, donor.weights);
  let [local, nearest] = [0, undefined as Weights | undefined];
  const welded = buildWeights(surface.vertexCount, (row, v) => {
    if (!taking[v]) return;
    const hit = row.addVertex(sampled, local++).count === 0 ? bvh.nearest(pointAt(surface.positions, v)) : undefined;
    if (hit) addInterpolated(row, donor.weights, bvh.triangles, hit);
    if (row.count === 0) {
      nearest ??= byNearest(donor, targetSurface, 1);
      row.addVertex(nearest, local - 1);
    }
    const entries = row.joints.slice(0, row.count).map((joint, i) => [jointOf[joint], row.values[i]]);
    row.clear();
    const own = isOwn.includes(true) ? Math.min(1, weightOfSet(ofTarget.weights, v, isOwn)) : 0;
    if (own > 0) row.addVertex(ofTarget.weights, v).map((value, joint) => (isOwn[joint] ? value : 0));
    const total = own > 0 ? sum(entries.map(([, value]) => value)) / (1 - own) : 1;
    for (const [joint, value] of entries) row.add(joint, value / total);
    row
      .map((value) => value)
      .limit(settings.maxInfluences || Infinity)
      .normalize();
  });
  const result = scatterWeights(receiver, surface, welded, (_, index) => takes[index]);
  const invalid = sourceMeshes.reduce(
    (count, mesh) => count + indicesWhere(vertexCountOf(mesh), (v) => faultAt(mesh.weights as Weights, v)).length,
    0,
  );
  const bounds = boundsOf(targetSurface.positions);
  const apart =
    gapBetween(from.bounds, bounds) > 0.02 * donor.size ||
    bounds.size > 5 * donor.size ||
    (bvh.nearest(bounds.centre)?.distance ?? 0) > bounds.size + 0.05 * donor.size ||
    donor.size > 60 * surface.size;
  return {
    ...result,
    changes: listChanges(target, result),
    notes: [
      ...(apart
        ? ['The source and the target do not overlap, so the weights will be poor. Check their scale and position.']
        : []),
      ...(invalid > 0
        ? [`The source has invalid weights on ${invalid} vertices. Run "skinproof weights cleanup" on it first.`]
        : []),
      ...(adopts ? ["The target had no skeleton, and was given the source's."] : []),
      ...notes,
    ],
  };
}

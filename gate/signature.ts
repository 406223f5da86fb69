// A summary of a character that does not depend on the order of its vertices, joints or meshes.

import type { Analysis } from '../anatomy/analysis.ts';
import { maxBy, sum } from '../core/numbers.ts';
import { determinant, invert, multiply, transformPoint } from '../core/transform.ts';
import { add, distance, ORIGIN, pointAt, scale, subtract, type Vec3 } from '../core/vector.ts';
import { counted, listed, percent } from '../core/wording.ts';
import { surfaceAreaOf, worldMatrices } from '../rig/character.ts';

/** What one bone holds, and how an engine draws that at rest. Lengths are fractions of the character's size. */
export interface InfluenceSignature {
  /** The integral of its squared weight over the surface, as a fraction of the area. Squaring hides rounding of faint weights. */
  readonly amount: number;
  /** The centroid of that integral, from the joint. */
  readonly centroid: Vec3;
  /** Where the nodes' own transforms put that centroid in the scene, and how they scale the skin. */
  readonly restPlace: Vec3;
  readonly restScale: number;
}

/** The part of a baseline that poses and pictures can miss. */
export interface Signature {
  /** In metres and square metres. */
  readonly size: number;
  readonly area: number;
  readonly triangles: number;
  /** By name. `head` is the joint's place from the centre of the bounds, as a fraction of the size. */
  readonly bones: Readonly<
    Record<string, { readonly head: Vec3; readonly influence?: InfluenceSignature | undefined }>
  >;
  readonly clips: readonly string[];
  /** By name, the length of each clip in seconds. */
  readonly durations?: Readonly<Record<string, number>>;
  /** The name of each morph target, once for each mesh that has it. */
  readonly morphTargets: readonly string[];
}

const UNNAMED = 'one without a name';

const rounded = (vector: Vec3): Vec3 => vector.map((value) => Math.round(value * 1e5) / 1e5) as unknown as Vec3;

/**
 * The signature of a character.
 * @example const { bones, clips } = signatureOf(new Analysis(hero));
 */
export function signatureOf({ character, surface, weights }: Analysis): Signature {
  const { joints, meshes } = character;
  const { size, areas, positions, bounds } = surface;
  const amounts = joints.map(() => 0);
  const moments = joints.map(() => ORIGIN);
  for (let vertex = 0; vertex < surface.vertexCount; vertex++) {
    // Where a stray mesh lies is a guess, which an export can change.
    if (surface.strayMeshes.includes(surface.meshOf[vertex])) continue;
    for (let entry = weights.offsets[vertex]; entry < weights.offsets[vertex + 1]; entry++) {
      const [joint, amount] = [weights.joints[entry], areas[vertex] * weights.values[entry] ** 2];
      if (!(joint < joints.length && amount > 0)) continue;
      amounts[joint] += amount;
      moments[joint] = add(moments[joint], scale(pointAt(positions, vertex), amount));
    }
  }
  const weldedArea = sum(areas.filter((_, vertex) => !surface.strayMeshes.includes(surface.meshOf[vertex])));
  const world = worldMatrices(character.nodes);
  const relative = (point: Vec3, origin: Vec3): Vec3 => rounded(scale(subtract(point, origin), 1 / size));
  const bones = joints.map(({ name, bind, node }, joint) => {
    const head = transformPoint(bind, ORIGIN);
    const centroid = scale(moments[joint], 1 / amounts[joint]);
    const atRest = multiply(world[node] ?? bind, invert(bind));
    const influence: InfluenceSignature = {
      amount: amounts[joint] / weldedArea,
      centroid: relative(centroid, head),
      restPlace: relative(transformPoint(atRest, centroid), ORIGIN),
      restScale: Math.cbrt(determinant(atRest)),
    };
    return [name, { head: relative(head, bounds.centre), influence: amounts[joint] > 0 ? influence : undefined }];
  });
  return {
    size,
    // Rounding can change what is welded, so the area is that of the stored triangles.
    area: sum(meshes.filter((_, mesh) => !surface.strayMeshes.includes(mesh)).map(surfaceAreaOf)),
    triangles: sum(meshes.map(({ triangles }) => triangles.length / 3)),
    bones: Object.fromEntries(bones),
    clips: character.clips.map(({ name }) => (/^clip_\d+$/.test(name) ? UNNAMED : name)).sort(),
    durations: Object.fromEntries(character.clips.map(({ name, duration }) => [name, duration])),
    morphTargets: meshes.flatMap(({ morphs = [] }) => morphs.map(({ targetName = UNNAMED }) => targetName)).sort(),
  };
}

/** Quantising and exporting again move a length, an area or a count by less than this fraction. */
const EXPORT_ERROR = 0.002;
/** A skin that is drawn larger or smaller at rest by more than this fraction was rescaled. */
const SCALE_ERROR = 0.01;

/** A bone that holds less of the surface than this holds nothing that can be seen. */
const NEGLIGIBLE_AMOUNT = 1e-5;

const someOf = (names: readonly string[]): string => listed(names, 3);

const commonBones = (before: Signature, after: Signature): string[] =>
  Object.keys(before.bones).filter((name) => Object.hasOwn(after.bones, name));

/**
 * An earlier signature, with each joint that had no name under the name that an export gave it. That is the new bone in
 * the same place; of several there, the one whose skin is most alike.
 * @example findRigChanges(withGivenNames(expected, actual), actual);
 */
export function withGivenNames(before: Signature, after: Signature): Signature {
  const unclaimed = new Set(Object.keys(after.bones).filter((name) => !Object.hasOwn(before.bones, name)));
  const bones = Object.entries(before.bones).map(([name, bone]) => {
    if (!/^joint_\d+$/.test(name) || Object.hasOwn(after.bones, name)) return [name, bone];
    const likeness = (other: string): number => {
      const [was, is] = [bone.influence, after.bones[other].influence];
      return (
        -Math.abs((was?.amount ?? 0) - (is?.amount ?? 0)) - distance(was?.centroid ?? ORIGIN, is?.centroid ?? ORIGIN)
      );
    };
    const inPlace = [...unclaimed].filter((other) => distance(bone.head, after.bones[other].head) <= EXPORT_ERROR);
    const given = maxBy(inPlace, likeness) ?? name;
    unclaimed.delete(given);
    return [given, bone];
  });
  return { ...before, bones: Object.fromEntries(bones) };
}

/**
 * How the mesh and the skeleton were edited, as phrases. There are none after a mere export.
 * @example describeEdits(expected, actual); // ['it has 5120 triangles, and had 4980']
 */
export function describeEdits(before: Signature, after: Signature): string[] {
  const changeOf = (key: 'size' | 'area' | 'triangles'): number => after[key] / before[key] - 1;
  const grown = (['size', 'area'] as const).filter((key) => Math.abs(changeOf(key)) > EXPORT_ERROR);
  const moved = commonBones(before, after).filter(
    (name) => before.bones[name].influence && distance(before.bones[name].head, after.bones[name].head) > EXPORT_ERROR,
  );
  const added = Object.keys(after.bones).filter(
    (name) => !Object.hasOwn(before.bones, name) && after.bones[name].influence,
  );
  return [
    ...(Math.abs(changeOf('triangles')) > EXPORT_ERROR
      ? [`it has ${after.triangles} triangles, and had ${before.triangles}`]
      : []),
    ...grown.map((key) => `its ${key} ${changeOf(key) > 0 ? 'grew' : 'shrank'} by ${percent(Math.abs(changeOf(key)))}`),
    ...(moved.length > 0 ? [`${counted(moved.length, 'joint')} moved (${someOf(moved)})`] : []),
    ...(added.length > 0 ? [`it has ${counted(added.length, 'new bone')} (${someOf(added)})`] : []),
  ];
}

/**
 * The phrase for what a list has lost, if anything. A name that it had twice and has once is lost once, and what had
 * no name may have been given one.
 * @example describeLost('clip', ['Run', 'Walk'], ['Run']); // ['1 clip is gone (Walk)']
 */
export function describeLost(noun: string, before: readonly string[], after: readonly string[]): string[] {
  const left = [...after];
  const isKept = (name: string): boolean => {
    const at = name === UNNAMED ? 0 : left.indexOf(name);
    return at >= 0 && left.splice(at, 1).length > 0;
  };
  const namedFirst = [...before].sort((a, b) => Number(a === UNNAMED) - Number(b === UNNAMED));
  const lost = namedFirst.filter((name) => !isKept(name));
  return lost.length > 0 ? [`${counted(lost.length, `${noun} is`, `${noun}s are`)} gone (${someOf(lost)})`] : [];
}

/**
 * The poses of the clips whose length has changed. They are sampled at other moments now, so their figures cannot be compared.
 * @example findRetimedClips(expected, actual); // ['clip:Run']
 */
export function findRetimedClips(
  { durations: before = {} }: Signature,
  { durations: after = {} }: Signature,
): string[] {
  return Object.keys(before)
    .filter((name) => Math.abs(after[name] / before[name] - 1) > EXPORT_ERROR)
    .map((name) => `clip:${name}`);
}

/** What differs between two signatures, and the bones that it is about. */
export interface SignatureChanges {
  readonly phrases: string[];
  readonly bones: string[];
}

/**
 * The bones, clips and morph targets that were lost, and the bones that an engine draws otherwise at rest.
 * @example const { phrases } = findRigChanges(expected, actual);
 */
export function findRigChanges(before: Signature, after: Signature): SignatureChanges {
  // An edit of the mesh moves the skin at rest too, and is told as that.
  const slack = describeEdits(before, after).length > 0 ? Infinity : EXPORT_ERROR;
  const redrawn = commonBones(before, after).filter((name) => {
    const [was, is] = [before.bones[name].influence, after.bones[name].influence];
    if (!was || !is) return false;
    // A change of the weights moves it too, by as much as it moves the centroid.
    const allowed = slack + 2 * distance(was.centroid, is.centroid);
    // Quantising can scale the stored mesh, and undo that in the skin.
    const isRescaled = [1, after.size / before.size].every(
      (growth) => Math.abs((growth * is.restScale) / was.restScale - 1) > SCALE_ERROR,
    );
    return distance(was.restPlace, is.restPlace) > allowed || isRescaled;
  });
  return {
    phrases: [
      ...describeLost('bone', Object.keys(before.bones), Object.keys(after.bones)),
      ...describeLost('clip', before.clips, after.clips),
      ...describeLost('morph target', before.morphTargets, after.morphTargets),
      ...(redrawn.length > 0 ? [`the skin of ${someOf(redrawn)} is drawn elsewhere at rest`] : []),
    ],
    bones: redrawn,
  };
}

/**
 * The bones whose influence grew, shrank or moved, the most changed first. `tolerance` is a fraction of the amount; the
 * centroid may move by a tenth of that fraction of the character's size.
 * @example const { bones } = findInfluenceChanges(expected, actual, 0.02);
 */
export function findInfluenceChanges(before: Signature, after: Signature, tolerance: number): SignatureChanges {
  const changes = commonBones(before, after).flatMap((name) => {
    const [was, is] = [before.bones[name].influence, after.bones[name].influence];
    const [had, has] = [was?.amount ?? 0, is?.amount ?? 0];
    const growth = Math.abs(has - had) / (2 * tolerance * Math.max(had, has) + NEGLIGIBLE_AMOUNT);
    const shift = was && is && Math.min(had, has) > NEGLIGIBLE_AMOUNT ? distance(was.centroid, is.centroid) : 0;
    const excess = Math.max(growth, shift / (tolerance / 10 + 1e-4));
    const phrase =
      growth > 1
        ? `${name} holds ${percent(has)} of the surface, and held ${percent(had)}`
        : `the skin of ${name} lies ${percent(shift)} of the size from where it did`;
    return excess > 1 ? { name, excess, phrase } : [];
  });
  changes.sort((a, b) => b.excess - a.excess);
  return { phrases: changes.map(({ phrase }) => phrase), bones: changes.map(({ name }) => name) };
}

/**
 * Whether what a baseline file holds has the shape of a signature.
 * @example if (!isSignature(baseline.signature)) throw damaged();
 */
export function isSignature(stored: Signature | null): boolean {
  const isVector = (value: unknown): boolean =>
    Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);
  return (
    stored !== null &&
    [stored.size, stored.area, stored.triangles].every(Number.isFinite) &&
    [stored.clips, stored.morphTargets].every(Array.isArray) &&
    Object.values(stored.bones ?? [null]).every(
      (bone) =>
        isVector(bone?.head) &&
        (!bone.influence || [bone.influence.centroid, bone.influence.restPlace].every(isVector)),
    )
  );
}

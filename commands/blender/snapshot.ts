// What Blender says of a character, as `snapshot.py` writes it, and the `Character` that this makes.

import { inputError } from '../../core/errors.ts';
import { range, sum } from '../../core/numbers.ts';
import {
  decompose,
  determinant,
  fromAxes,
  invert,
  type Matrix,
  multiply,
  transformPoints,
} from '../../core/transform.ts';
import { ORIGIN } from '../../core/vector.ts';
import { requireWithin } from '../../formats/limits.ts';
import {
  type Character,
  type Clip,
  childrenOf,
  type Joint,
  type Mesh,
  type SceneNode,
  type Track,
  uniqueNames,
} from '../../rig/character.ts';
import { requireCharacter } from '../../rig/require-character.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';
import { type BoneConstraint, toNodeConstraint } from './constraints.ts';
import { applyMirror, type Cage, type Mirror } from './mirror.ts';
import { type Packed, unpack } from './packed.ts';

/** A bone at rest. Its matrix is in the armature's space, with Y along the bone. */
export interface SnapshotBone {
  readonly name: string;
  readonly parent: number;
  readonly matrix: Matrix;
  readonly length: number;
  readonly deform: boolean;
  /** The bone whose name is that of the other side, or itself. */
  readonly flipped: number;
  /** Only the constraints that the add-on has made are known. */
  readonly constraint: BoneConstraint | null;
}

/** A mesh object before its modifiers, in its own space, with the groups of deform bones alone. */
export interface SnapshotMesh {
  readonly name: string;
  /** Its world matrix while the armature is at rest. */
  readonly matrix: Matrix;
  readonly positions: Packed;
  readonly triangles: Packed;
  readonly materials: readonly string[];
  readonly triangleMaterials: Packed;
  readonly mirrors: readonly Mirror[];
  /** The weights as they are stored, in CSR form, with bones for joints. */
  readonly weights: Readonly<Record<'offsets' | 'joints' | 'values', Packed>>;
  /** The bones that have a group, and those whose group is locked. */
  readonly groups: readonly number[];
  readonly locked: readonly number[];
  /** Whether the armature deforms it, and whether with Preserve Volume. */
  readonly deformed: boolean;
  readonly preservesVolume: boolean;
  /** The bone that it hangs from, or -1. */
  readonly parentBone: number;
  /** A flag for each vertex, where only the selected ones may change. */
  readonly selection: Packed | null;
  /** Why its groups may not change, or the empty string. */
  readonly readOnly: string;
}

/** An action, sampled after the rig's constraints. */
export interface SnapshotAction {
  readonly name: string;
  /** In seconds. */
  readonly times: readonly number[];
  /** For each time and bone, its matrix in the armature's space, without stretch. */
  readonly matrices: Packed;
}

/** One armature and its meshes, in Blender's axes and units. */
export interface Snapshot {
  /** Metres for each of Blender's units. */
  readonly unit: number;
  readonly armature: {
    readonly name: string;
    readonly matrix: Matrix;
    readonly bones: readonly SnapshotBone[];
  } | null;
  readonly meshes: readonly SnapshotMesh[];
  readonly actions: readonly SnapshotAction[];
  readonly notes: readonly string[];
}

/** A character from Blender, with what is needed to give its weights back. */
export interface BlenderCharacter {
  readonly snapshot: Snapshot;
  readonly character: Character;
  /** For each mesh, Blender's vertex for each of its own. Blender's come first, and their mirror images after them. */
  readonly origins: readonly Uint32Array[];
}

/**
 * From Blender's world, with Z up, to a character's: metres, with Y up.
 * @example const toBlender = invert(fromBlender(snapshot));
 */
export function fromBlender({ unit }: Pick<Snapshot, 'unit'>): Matrix {
  return fromAxes([unit, 0, 0], [0, 0, -unit], [0, unit, 0], ORIGIN);
}

/**
 * The weights of a mesh as its groups hold them, whatever they sum to.
 * @example const stored = storedWeights(snapshot.meshes[0]);
 */
export function storedWeights({ weights }: SnapshotMesh): Weights {
  return {
    offsets: unpack(weights.offsets, Uint32Array),
    joints: unpack(weights.joints, Uint16Array),
    values: unpack(weights.values, Float32Array),
  };
}

/** Importers of glTF and FBX make up the tails. Those are of use only if most bones point at their only child. */
function hasRealTails(bones: readonly SnapshotBone[]): boolean {
  const votes = childrenOf(bones.map(({ parent }) => parent)).flatMap((children, index) => {
    const [only, ...others] = children.filter((child) => bones[child].deform);
    if (!bones[index].deform || only === undefined || others.length > 0) return [];
    const [x, y, z] = multiply(invert(bones[index].matrix), bones[only].matrix).slice(12);
    return y > 0.98 * Math.hypot(x, y, z) ? 1 : -1;
  });
  return sum(votes) >= 0;
}

function readMesh(
  given: SnapshotMesh,
  bones: readonly SnapshotBone[],
  placement: Matrix,
  node: number,
): { mesh: Mesh; origins: Uint32Array } {
  const positions = Float64Array.from(unpack(given.positions, Float32Array));
  const broken = positions.findIndex((value) => !Number.isFinite(value));
  if (broken >= 0)
    throw inputError(
      'invalid-file',
      `The mesh "${given.name}" has a position that is not a number, at vertex ${Math.floor(broken / 3)}. Mend it.`,
    );
  // The Armature modifier divides by the sum, and the Mirror modifier swaps a group only for one that exists.
  const twins = bones.map(({ flipped }, bone) => (given.groups.includes(flipped) ? flipped : bone));
  const half: Cage = {
    positions,
    triangles: unpack(given.triangles, Uint32Array),
    triangleMaterials: unpack(given.triangleMaterials, Uint16Array),
    weights: mapWeights(storedWeights(given), (row) => row.normalize()),
    origins: Uint32Array.from(range(positions.length / 3)),
  };
  const { origins, ...whole } = given.mirrors.reduce((cage, mirror) => applyMirror(cage, mirror, twins), half);
  requireWithin('vertices', origins.length);
  const { triangles } = whole;
  if (determinant(placement) < 0) for (let i = 0; i < triangles.length; i += 3) triangles.subarray(i, i + 3).reverse();
  const isSkinned = given.deformed && whole.weights.values.length > 0;
  const mesh: Mesh = {
    ...whole,
    name: given.name,
    node,
    positions: transformPoints(placement, whole.positions),
    materials: given.materials,
    weights: isSkinned ? whole.weights : undefined,
    parentJoint: isSkinned || given.parentBone < 0 ? undefined : given.parentBone,
  };
  return { mesh, origins };
}

/** A bone's node comes after the armature's. */
const nodeOf = (bone: number): number => bone + 1;

function localOf(matrices: readonly Matrix[], bone: number, parent: number): Matrix {
  return parent < 0 ? matrices[bone] : multiply(invert(matrices[parent]), matrices[bone]);
}

function readAction({ name, times, matrices }: SnapshotAction, bones: readonly SnapshotBone[]): Clip {
  const all = unpack(matrices, Float32Array);
  const frames = times.map((_, frame) => {
    const start = (bone: number): number => 16 * (frame * bones.length + bone);
    const posed = bones.map((_bone, bone) => [...all.subarray(start(bone), start(bone + 1))]);
    return bones.map(({ parent }, bone) => decompose(localOf(posed, bone, parent)));
  });
  const keyTimes = Float32Array.from(times);
  const tracks = bones.flatMap((_, bone) =>
    (['translation', 'rotation'] as const).map(
      (path): Track => ({
        node: nodeOf(bone),
        path,
        interpolation: 'LINEAR',
        times: keyTimes,
        values: Float32Array.from(frames.flatMap((frame) => [...frame[bone][path]])),
      }),
    ),
  );
  return { name, duration: keyTimes[keyTimes.length - 1], tracks };
}

/**
 * The character of a snapshot: at rest, with its Mirror modifiers applied and a joint for each bone.
 * @example const { character } = readSnapshot('hero.blend', snapshot);
 */
export function readSnapshot(name: string, snapshot: Snapshot): BlenderCharacter {
  const { armature } = snapshot;
  const bones = armature?.bones ?? [];
  requireWithin('joints', bones.length);
  const toWorld = fromBlender(snapshot);
  const armatureWorld = armature ? multiply(toWorld, armature.matrix) : toWorld;
  const withTails = hasRealTails(bones);
  const joints = bones.map(
    (bone, index): Joint => ({
      name: bone.name,
      parent: bone.parent,
      bind: multiply(armatureWorld, bone.matrix),
      node: nodeOf(index),
      length: withTails ? bone.length : undefined,
      deforms: bone.deform,
    }),
  );
  const rests = bones.map(({ matrix }) => matrix);
  const nodes: SceneNode[] = [
    ...(armature ? [{ name: armature.name, parent: -1, ...decompose(armatureWorld) }] : []),
    ...bones.map((bone, index) => ({
      name: bone.name,
      parent: nodeOf(bone.parent),
      ...decompose(localOf(rests, index, bone.parent)),
      ...(bone.constraint && { constraint: toNodeConstraint(bone.constraint, nodeOf) }),
    })),
  ];
  // Objects from different libraries may share a name.
  const names = uniqueNames(
    snapshot.meshes.map((mesh) => mesh.name),
    'mesh',
  );
  const read = snapshot.meshes.map((given, index) => {
    const placement = multiply(toWorld, given.matrix);
    const result = readMesh({ ...given, name: names[index] }, bones, placement, nodes.length);
    const carrier = joints[result.mesh.parentJoint ?? -1] as Joint | undefined;
    nodes.push({
      name: names[index],
      parent: carrier?.node ?? -1,
      ...decompose(carrier ? multiply(invert(carrier.bind), placement) : placement),
    });
    return result;
  });
  const character: Character = {
    name,
    meshes: read.map(({ mesh }) => mesh),
    joints,
    nodes,
    clips: snapshot.actions.map((action) => readAction(action, bones)),
    skinning: snapshot.meshes.some((mesh) => mesh.preservesVolume) ? 'dual-quaternion' : undefined,
    notes: snapshot.notes,
  };
  return { snapshot, character: requireCharacter(character), origins: read.map(({ origins }) => origins) };
}

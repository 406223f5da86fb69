// What an edit of a character changes in Blender, as `patch.py` applies it.

import { inputError } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { sameData, sameValues } from '../../formats/changes.ts';
import { type Character, lineage, type Mesh } from '../../rig/character.ts';
import { Influences, influenceCount, sameEntries, type Weights, WeightsBuilder } from '../../rig/weights.ts';
import type { BoundCharacter } from '../../solver/bind/bind.ts';
import { listNewConstraints } from './constraints.ts';
import { listNewBones, type NewBone } from './new-bones.ts';
import { type Packed, pack, unpack } from './packed.ts';
import { type BlenderCharacter, type SnapshotMesh, storedWeights } from './snapshot.ts';

/** New weights for some vertices of a mesh. They replace what the unlocked groups of deform bones hold there. */
export interface MeshPatch {
  /** Its place in the snapshot. */
  readonly mesh: number;
  readonly vertexCount: number;
  readonly changed: number;
  readonly vertices: Packed;
  /** In CSR form over `vertices`. The joints are places in `Patch.names`. */
  readonly weights: SnapshotMesh['weights'];
  /** The joints whose groups are removed. */
  readonly dropped: readonly number[];
}

/** The changes to an armature and its meshes. */
export interface Patch {
  /** The names of all bones, old and new. */
  readonly names: readonly string[];
  readonly bones: readonly NewBone[];
  readonly constraints: ReturnType<typeof listNewConstraints>;
  readonly meshes: readonly MeshPatch[];
  /** The meshes that were changed but may not be, with the reason. */
  readonly refused: readonly { readonly name: string; readonly reason: string }[];
}

/** Which of an edit's changes go to Blender. */
export interface PatchOptions {
  /** Only these meshes change. By default all may. */
  readonly targets?: readonly string[] | undefined;
  /**
   * Also write the vertices that the edit left alone, if Blender stores them with zeros or with another sum than one. A bind
   * always does.
   */
  readonly normalises?: boolean | undefined;
}

function requireOnlySkinChanged(original: Character, edited: Character, hasNewConstraints: boolean): void {
  const sameShape = (mesh: Mesh, index: number): boolean =>
    sameValues(mesh.positions, original.meshes[index].positions) &&
    sameValues(mesh.triangles, original.meshes[index].triangles);
  const sameBone = ({ name, parent, bind }: Character['joints'][number], index: number): boolean =>
    name === edited.joints[index]?.name &&
    parent === edited.joints[index].parent &&
    sameValues(bind, edited.joints[index].bind);
  const changes = {
    'the meshes': edited.meshes.length !== original.meshes.length || !edited.meshes.every(sameShape),
    'the bones that it had': !original.joints.every(sameBone),
    // New constraints are baked into the clips, which Blender has no need of.
    'the clips': !hasNewConstraints && !sameData(edited.clips, original.clips),
  };
  const [changed] = Object.entries(changes).find(([, differs]) => differs) ?? [];
  if (changed)
    throw inputError(
      'not-applicable',
      `Only weights and new bones are written to a .blend, and this changes ${changed}. Write it as .glb.`,
    );
}

/**
 * Leaves in `row` the weights of the unlocked groups: those of the edit, scaled to what the locked groups leave over.
 * `standIn` is the bone that takes what the edit gave wholly to locked ones.
 */
function fitBesideLocks(
  row: Influences,
  stored: Influences,
  locked: ReadonlySet<number>,
  standIn: (joint: number) => number | undefined,
): void {
  const isLocked = (joint: number): boolean => locked.has(joint);
  if (row.count === 0 || row.total(isLocked) + stored.total(isLocked) === 0) return;
  const [left, strongest] = [1 - stored.total(isLocked), row.sort().joints[0]];
  const lockedCount = stored.joints.slice(0, stored.count).filter(isLocked).length;
  const room = Math.max(1, Math.max(row.count, stored.count) - lockedCount);
  row.map((value, joint) => (isLocked(joint) ? 0 : value)).limit(room);
  if (row.count === 0)
    for (let i = 0; i < stored.count; i++) if (!isLocked(stored.joints[i])) row.add(stored.joints[i], stored.values[i]);
  const bone = row.count === 0 && lockedCount === 0 ? standIn(strongest) : undefined;
  if (bone !== undefined) row.add(bone, 1);
  row.normalize(left > 1e-6 ? left : 0).dropZeros();
}

function patchMesh(source: BlenderCharacter, edited: Character, mesh: number, options: PatchOptions): MeshPatch {
  const given = source.snapshot.meshes[mesh];
  const [before, after] = [source.character.meshes[mesh].weights, edited.meshes[mesh].weights];
  const stored = storedWeights(given);
  const vertexCount = stored.offsets.length - 1;
  const selection = given.selection === null ? undefined : unpack(given.selection, Uint8Array);
  const locked = new Set(given.locked);
  const parents = edited.joints.map(({ parent }) => parent);
  const isFree = (joint: number): boolean => !locked.has(joint) && edited.joints[joint].deforms !== false;
  const standIn = (joint: number): number | undefined =>
    [...lineage(parents, joint), ...indicesWhere(parents.length, (child) => parents[child] === joint)].find(isFree);

  const [row, old] = [new Influences(), new Influences()];
  const builder = new WeightsBuilder(vertexCount);
  const normalises = options.normalises || (edited as Partial<BoundCharacter>).outcomes?.[mesh]?.outcome === 'bound';
  const isUntouched = (v: number): boolean =>
    before && after ? !normalises && sameEntries(before, after, v) : !before && !after;
  const vertices = indicesWhere(vertexCount, (v) => {
    if (selection?.[v] === 0 || isUntouched(v)) return false;
    row.clear();
    if (after) row.addVertex(after, v);
    fitBesideLocks(row, old.clear().addVertex(stored, v), locked, standIn);
    const hasZeros = old.count < influenceCount(stored, v);
    old.map((value, joint) => (locked.has(joint) ? 0 : value));
    const isSame = (joint: number, i: number): boolean => Math.abs(row.values[i] - old.get(joint)) < 1e-6;
    if (!hasZeros && row.count === old.count && row.joints.slice(0, row.count).every(isSame)) return false;
    builder.push(row);
    return true;
  });
  const weights: Weights = builder.finish();
  const emptied = before && !after && !selection ? given.groups : (edited.droppedJoints ?? []);
  return {
    mesh,
    vertexCount,
    changed: vertices.length,
    vertices: pack(Uint32Array.from(vertices)),
    weights: {
      offsets: pack(weights.offsets.subarray(0, vertices.length + 1)),
      joints: pack(weights.joints),
      values: pack(weights.values),
    },
    dropped: emptied.filter((joint) => given.groups.includes(joint) && !locked.has(joint)),
  };
}

/**
 * What must change in Blender for it to hold an edited character. Locked groups, vertices that are not selected and
 * meshes that may not change stay as they are. It throws if the edit did more than change weights and add bones.
 * @example const { meshes } = patchFor(source, await bind(source.character));
 */
export function patchFor(source: BlenderCharacter, edited: Character, options: PatchOptions = {}): Patch {
  const { character, snapshot } = source;
  const constraints = listNewConstraints(character, edited);
  requireOnlySkinChanged(character, edited, constraints.length > 0);
  // Such a mesh needs its Armature modifier, even if its groups are right already.
  const gainsSkin = (mesh: number): boolean => !character.meshes[mesh].weights && !!edited.meshes[mesh].weights;
  const patches = indicesWhere(
    character.meshes.length,
    (mesh) => options.targets?.includes(character.meshes[mesh].name) ?? true,
  )
    .map((mesh) => patchMesh(source, edited, mesh, options))
    .filter(({ mesh, changed, dropped }) => changed > 0 || dropped.length > 0 || gainsSkin(mesh));
  return {
    names: edited.joints.map(({ name }) => name),
    bones: listNewBones(source, edited),
    constraints,
    meshes: patches.filter(({ mesh }) => !snapshot.meshes[mesh].readOnly),
    refused: patches.flatMap(({ mesh }) => {
      const { name, readOnly } = snapshot.meshes[mesh];
      return readOnly ? [{ name, reason: readOnly }] : [];
    }),
  };
}

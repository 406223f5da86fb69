// Where a skin breaks the rules of glTF, and can be read all the same.

import type { GLTF } from '@gltf-transform/core';
import { indicesWhere } from '../../core/numbers.ts';
import { isSingular, type Matrix } from '../../core/transform.ts';
import { counted, percent } from '../../core/wording.ts';
import { lineage } from '../../rig/character.ts';
import type { StorageFault } from '../../rig/stored-skin.ts';
import { COMPONENT } from './constants.ts';
import type { VertexBlock } from './read-mesh.ts';

/** The fractions of a vertex's weight that are worth a word, and that show, when an engine loses them. */
const [NOTABLE_LOSS, VISIBLE_LOSS] = [0.01, 0.1];

const LAST_ROW = [3, 7, 11, 15];

/**
 * The fraction of a vertex's weight that an engine which reads only the first set loses, and would keep if the set held
 * the strongest four.
 * @example const isSorted = weightPastFirstSet(block, 0) === 0;
 */
export function weightPastFirstSet({ sets }: VertexBlock, vertex: number): number {
  if (sets.length < 2) return 0;
  const values: number[] = [];
  for (const { weights, unit } of sets)
    for (let slot = 4 * vertex; slot < 4 * vertex + 4; slot++)
      values.push(weights[slot] > 0 ? weights[slot] / unit : 0);
  const strongestFirst = (a: number, b: number): number => b - a;
  const first = values.slice(0, 4).sort(strongestFirst);
  values.sort(strongestFirst);
  const lost = first.reduce((total, value, i) => total + (values[i] - value), 0);
  return lost > 0 ? lost / values.reduce((total, value) => total + value, 0) : 0;
}

function orderFaults(blocks: readonly VertexBlock[]): StorageFault[] {
  const losses: { vertex: number; lost: number }[] = [];
  for (const block of blocks.filter(({ sets }) => sets.length > 1))
    for (let v = 0; v < block.count; v++) {
      const lost = weightPastFirstSet(block, v);
      if (lost > NOTABLE_LOSS) losses.push({ vertex: block.start + v, lost });
    }
  if (losses.length === 0) return [];
  const [{ lost }] = losses.sort((a, b) => b.lost - a.lost);
  return [
    {
      description: `the strongest influences of ${counted(losses.length, 'vertex', 'vertices')} are not in WEIGHTS_0, so an engine that reads only that set loses up to ${percent(lost)} of their weight`,
      visible: lost > VISIBLE_LOSS,
      vertices: losses.map(({ vertex }) => vertex),
      lostWeight: lost,
    },
  ];
}

function holdsSkin(blocks: readonly VertexBlock[], slot: number): boolean {
  for (const { joints, weights } of blocks.flatMap(({ sets }) => sets))
    for (let i = 0; i < joints.length; i++) if (joints[i] === slot && weights[i] > 0) return true;
  return false;
}

function attributeFaults({ accessors = [] }: GLTF.IGLTF, { primitives }: GLTF.IMesh): StorageFault[] {
  const descriptions = primitives.flatMap(({ attributes }) =>
    Object.entries(attributes).flatMap(([semantic, index]) => {
      const [, kind, set] = /^(JOINTS|WEIGHTS)_(\d+)$/.exec(semantic) ?? [];
      if (!kind) return [];
      const needed = [`JOINTS_${set}`, `WEIGHTS_${set}`, `${kind}_${Math.max(0, Number(set) - 1)}`];
      const missing = needed.find((other) => attributes[other] === undefined);
      if (missing) return `there is ${semantic} but no ${missing}`;
      const { componentType, normalized = false } = accessors[index] ?? {};
      const isInteger = componentType === COMPONENT.unsignedByte || componentType === COMPONENT.unsignedShort;
      if (kind === 'JOINTS')
        return isInteger && !normalized ? [] : `${semantic} is not stored as plain 8- or 16-bit integers`;
      return componentType === COMPONENT.float || (isInteger && normalized)
        ? []
        : `${semantic} is stored neither as floats nor as normalised 8- or 16-bit integers`;
    }),
  );
  return [...new Set(descriptions)].map((description) => ({ description, visible: true }));
}

/**
 * Whether the last row of a matrix is 0, 0, 0, 1, as glTF requires of an inverse bind matrix, to within rounding.
 * @example isAffine(IDENTITY); // true
 */
export function isAffine(matrix: Matrix): boolean {
  return !LAST_ROW.some((i) => Math.abs(matrix[i] - Number(i === 15)) > 1e-4);
}

/**
 * A matrix as an engine reads it that keeps only three rows.
 * @example const inverseBinds = stored.map(asAffine);
 */
export function asAffine(matrix: Matrix): Matrix {
  return isAffine(matrix) ? matrix : matrix.map((value, i) => (LAST_ROW.includes(i) ? Number(i === 15) : value));
}

/**
 * The skin of a node that has one.
 * @example const { joints } = skinOf(json, mesh.node);
 */
export function skinOf({ nodes = [], skins = [] }: GLTF.IGLTF, node: number): GLTF.ISkin {
  return skins[nodes[node].skin as number];
}

/** What is wrong with where the joints of a skin stand among the nodes. */
export interface HierarchyFaults {
  /** The topmost node above each joint. glTF requires that there is one. */
  readonly roots: readonly number[];
  /** `skeleton` names a node that is not above all joints. */
  readonly wrongSkeleton: boolean;
  /** The scenes that show the mesh and lack some of its joints. */
  readonly lackingScenes: readonly GLTF.IScene[];
  /** The slots of the joints that they lack. */
  readonly absent: readonly number[];
}

/**
 * Examines the skin of a node, given the parent of each node.
 * @example const { roots } = hierarchyFaults(json, parentsOf(json), mesh.node);
 */
export function hierarchyFaults(json: GLTF.IGLTF, parents: readonly number[], node: number): HierarchyFaults {
  const { joints, skeleton } = skinOf(json, node);
  const lines = joints.map((joint) => lineage(parents, joint));
  const shows = ({ nodes = [] }: GLTF.IScene, line: number[]): boolean => line.some((each) => nodes.includes(each));
  const scenes = (json.scenes ?? []).filter((scene) => shows(scene, lineage(parents, node)));
  return {
    roots: [...new Set(lines.map((line) => line.at(-1) as number))],
    wrongSkeleton: skeleton !== undefined && !lines.every((line) => line.includes(skeleton)),
    lackingScenes: scenes.filter((scene) => !lines.every((line) => shows(scene, line))),
    absent: indicesWhere(lines.length, (slot) => !scenes.every((scene) => shows(scene, lines[slot]))),
  };
}

/**
 * All faults in the skin of a node. `matrices` are the skin's inverse bind matrices as they are stored.
 * @example const storageFaults = findSkinFaults(json, parentsOf(json), mesh.node, blocks, matrices);
 */
export function findSkinFaults(
  json: GLTF.IGLTF,
  parents: readonly number[],
  node: number,
  blocks: readonly VertexBlock[],
  matrices: readonly Matrix[],
): StorageFault[] {
  const { nodes = [], meshes = [] } = json;
  const { joints } = skinOf(json, node);
  const { roots, wrongSkeleton, absent } = hierarchyFaults(json, parents, node);
  const faults = [...orderFaults(blocks), ...attributeFaults(json, meshes[nodes[node].mesh as number])];
  const add = (description: string, visible: boolean, joint?: number): number =>
    faults.push({ description, visible, ...(joint === undefined ? {} : { node: joint }) });
  const nameOf = (joint: number): string => String(nodes[joint].name || `node ${joint}`);
  const twice = joints.find((joint, slot) => joints.indexOf(joint) < slot);
  const projective = joints.find((_, slot) => !isAffine(matrices[slot]) && !isSingular(asAffine(matrices[slot])));
  if (twice !== undefined) add(`the skin lists ${nameOf(twice)} twice`, true, twice);
  if (projective !== undefined)
    add(`the last row of the inverse bind matrix of ${nameOf(projective)} is not 0, 0, 0, 1`, true, projective);
  if (absent.length > 0) {
    // Parts of a modular character ship like this, to be put on a skeleton that is loaded elsewhere.
    const holding = absent.find((slot) => holdsSkin(blocks, slot));
    const joint = joints[holding ?? absent[0]];
    add(`the joint ${nameOf(joint)} is not in the scene that shows the mesh`, false, joint);
  }
  if (roots.length > 1) add('the joints of the skin have no common root', false);
  if (wrongSkeleton) add('the "skeleton" of the skin is not above all its joints', false);
  return faults;
}

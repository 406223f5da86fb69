import { compose, invert, type Matrix, multiply, type Trs } from '../core/transform.ts';
import { cross, length, pointAt, subtract, type Vec3 } from '../core/vector.ts';
import type { MorphTarget, VertexAttributes } from './attributes.ts';
import type { NodeConstraint } from './constraints.ts';
import type { MeshLook } from './look.ts';
import type { Material } from './materials.ts';
import type { StoredInverseBind } from './stored-skin.ts';
import type { Weights } from './weights.ts';

/** A joint of the skeleton. */
export interface Joint {
  /** Unique in the character. */
  readonly name: string;
  /** The nearest joint above it, or -1. */
  readonly parent: number;
  /** Its world matrix in the bind pose. */
  readonly bind: Matrix;
  /** Its place in `Character.nodes`. */
  readonly node: number;
  /** The file gives it no bind pose, as exporters do for joints that hold no skin. */
  readonly placeholder?: boolean;
  /** The inverse bind matrices of the file that disagree with `bind`. An engine draws with these. */
  readonly storedInverseBinds?: readonly StoredInverseBind[];
  /** Its name in the file's humanoid map, such as `leftUpperArm`. */
  readonly humanoidName?: string;
  /** The length of its bone along the Y axis of `bind`, in that matrix's units, where the file has bones with tails. */
  readonly length?: number | undefined;
  /** False where the file says that it moves no skin, as Blender's Deform switch does. */
  readonly deforms?: boolean | undefined;
}

/** The triangles of one node, with everything that is stored for their vertices. */
export interface Mesh {
  /** Unique in the character. */
  readonly name: string;
  /** In bind-pose world space, in metres, Y up. */
  readonly positions: Float64Array;
  readonly triangles: Uint32Array;
  /** Where the format says which vertices are copies of one point: the first copy of each. */
  readonly firstCopies?: Uint32Array;
  /** Names in `Character.materials`; the empty string for no material. */
  readonly materials: readonly string[];
  /** The index in `materials` for each triangle. */
  readonly triangleMaterials: Uint16Array;
  /** Absent for a mesh that is not skinned. */
  readonly weights?: Weights | undefined;
  /** Its file must hold weights that sum to one exactly, as glTF must unless Draco has quantised them. */
  readonly exactSums?: boolean;
  /** The joint that carries an unskinned mesh, such as a sword in a hand. */
  readonly parentJoint?: number | undefined;
  /** Its index in `Character.nodes`, by which a writer knows which mesh of the file it is. */
  readonly node: number;
  /** Normals, tangents, UV sets, colours and custom attributes, decoded when they are read. */
  readonly attributes?: VertexAttributes;
  /** The morph targets, in the order in which `weights` tracks drive them. */
  readonly morphs?: readonly MorphTarget[];
  /** For a coarser level of detail that the file declares: its level from 1, and the node that it stands in for. */
  readonly lod?: { readonly level: number; readonly of: number } | undefined;
  /** An older form of some attributes and materials. A mesh from FBX or OBJ has both forms, and either may be edited. */
  readonly look?: MeshLook;
}

/** A node of the file's scene. Only clips and writing need them: everything else works in the bind pose. */
export interface SceneNode extends Trs {
  readonly name: string;
  readonly parent: number;
  /** What turns it in every pose, whatever a clip says. */
  readonly constraint?: NodeConstraint | undefined;
}

/** The keyframes of one property of a node, as in glTF: in its parent's space, with rotations as quaternions. */
export interface Track {
  readonly node: number;
  readonly path: 'translation' | 'rotation' | 'scale' | 'weights';
  readonly interpolation: 'LINEAR' | 'STEP' | 'CUBICSPLINE';
  /** In seconds, rising. */
  readonly times: Float32Array;
  readonly values: Float32Array;
}

/** A named animation. */
export interface Clip {
  readonly name: string;
  /** In seconds. */
  readonly duration: number;
  readonly tracks: readonly Track[];
}

/** How the transforms of joints are blended. */
export type Skinning = 'linear' | 'dual-quaternion';
/** Every `Skinning`. */
export const SKINNINGS: readonly Skinning[] = ['linear', 'dual-quaternion'];

/** A character in its bind pose. Operations return a new one and leave their argument as it was. */
export interface Character {
  /** The file that it came from, or the name of a sample. */
  readonly name: string;
  readonly meshes: readonly Mesh[];
  readonly joints: readonly Joint[];
  readonly nodes: readonly SceneNode[];
  readonly clips: readonly Clip[];
  /** The materials that its meshes name, with their textures. */
  readonly materials?: readonly Material[];
  /** The skinning that its weights are meant for. */
  readonly skinning?: Skinning;
  /** The way that its format has a character face, where that is not +Z. */
  readonly expectedForward?: Vec3 | undefined;
  /** What reading it, or the last operation on it, has to say. */
  readonly notes: readonly string[];
  /** Joints that writing leaves out of the skins. */
  readonly droppedJoints?: readonly number[];
  /** The nodes of a skeleton that has been replaced, which writing takes out. */
  readonly retiredNodes?: readonly number[];
  /** What the file held, kept so that writing changes only what was edited. Opaque outside `formats/`. */
  readonly source?: unknown;
}

/**
 * The number of vertices of a mesh, counting each copy along a seam.
 * @example const uvs = new Float32Array(2 * vertexCountOf(mesh));
 */
export function vertexCountOf(mesh: Mesh): number {
  return mesh.positions.length / 3;
}

/**
 * The mesh as a viewer shows it at rest: with the offsets of its morph targets at their default weights in its positions.
 * @example const { size } = boundsOf(withDefaultMorphs(mesh).positions);
 */
export function withDefaultMorphs(mesh: Mesh): Mesh {
  let { positions } = mesh;
  for (const target of mesh.morphs ?? []) {
    const { defaultWeight } = target;
    if (!defaultWeight) continue;
    const offsets = target();
    positions = positions.map((value, i) => value + (defaultWeight * offsets[i] || 0));
  }
  return positions === mesh.positions ? mesh : { ...mesh, positions };
}

/**
 * Indices in an order that has every parent before its children.
 * @example parentsFirst([1, -1]); // [1, 0]
 */
export function parentsFirst(parents: readonly number[]): number[] {
  const children = childrenOf(parents);
  const order = parents.flatMap((parent, index) => (parent < 0 ? [index] : []));
  for (const index of order) for (const child of children[index]) order.push(child);
  return order;
}

/**
 * The children of each index, given the parent of each.
 * @example childrenOf([-1, 0, 0]); // [[1, 2], [], []]
 */
export function childrenOf(parents: readonly number[]): number[][] {
  const children: number[][] = parents.map(() => []);
  parents.forEach((parent, index) => {
    if (parent >= 0) children[parent].push(index);
  });
  return children;
}

/**
 * The index itself, its parent, and so on to its root.
 * @example lineage([-1, 0, 1], 2); // [2, 1, 0]
 */
export function lineage(parents: readonly number[], index: number): number[] {
  const line: number[] = [];
  for (let at = index; at >= 0; at = parents[at]) line.push(at);
  return line;
}

/**
 * The world matrix of each node in the nodes' own pose, which need not be the bind pose.
 * @example const world = worldMatrices(character.nodes);
 */
export function worldMatrices(nodes: readonly SceneNode[]): Matrix[] {
  const world = nodes.map(compose);
  for (const index of parentsFirst(nodes.map((node) => node.parent))) {
    if (nodes[index].parent >= 0) world[index] = multiply(world[nodes[index].parent], world[index]);
  }
  return world;
}

/**
 * Fills in missing names and numbers repeated ones, so that each can be typed as an option.
 * @example uniqueNames(['a', 'a', ''], 'mesh'); // ['a', 'a#2', 'mesh_2']
 */
export function uniqueNames(names: readonly (string | undefined)[], fallback: string): string[] {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return names.map((given, index) => {
    const stem = given || `${fallback}_${index}`;
    let name = stem;
    while (taken.has(name)) {
      repeats.set(stem, (repeats.get(stem) ?? 1) + 1);
      name = `${stem}#${repeats.get(stem)}`;
    }
    taken.add(name);
    return name;
  });
}

/**
 * The inverse bind matrices of joints, for a mesh that stands at `placement`.
 * @example const matrices = inverseBindsOf(character.joints, IDENTITY);
 */
export function inverseBindsOf(joints: readonly Joint[], placement: Matrix): Float32Array<ArrayBuffer> {
  return Float32Array.from(
    joints.flatMap((joint) =>
      multiply(invert(joint.bind), placement).map((value, i) => (i % 4 === 3 ? Number(i === 15) : value)),
    ),
  );
}

/**
 * The area of a mesh's stored triangles, in square metres.
 * @example const total = sum(hero.meshes.map(surfaceAreaOf));
 */
export function surfaceAreaOf({ positions, triangles }: Mesh): number {
  let total = 0;
  for (let corner = 0; corner < triangles.length; corner += 3) {
    const [a, b, c] = [0, 1, 2].map((i) => pointAt(positions, triangles[corner + i]));
    total += length(cross(subtract(b, a), subtract(c, a))) / 2;
  }
  return total;
}

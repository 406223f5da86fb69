// Recovers the bind pose in world space. A file has only the joints' current transforms and their inverse bind matrices,
// which are relative to a bind shape matrix (here `space`) that glTF does not store.

import { maxBy, quantile, range, sum } from '../core/numbers.ts';
import {
  axisOf,
  determinant,
  fromAxes,
  IDENTITY,
  invert,
  isSingular,
  type Matrix,
  multiply,
  nearlyEqual,
  translationOf,
} from '../core/transform.ts';
import { dot, length, normalize, ORIGIN, scale, type Vec3 } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { lineage, parentsFirst } from '../rig/character.ts';
import { meanScale } from './transform-attributes.ts';

/** A skin, with what its meshes make of it. */
export interface Skin {
  /** Node indices. */
  readonly joints: readonly number[];
  readonly inverseBinds: readonly Matrix[];
  /** What takes its meshes into the world, where the format says so. */
  readonly space?: Matrix;
  /** The nodes of the meshes that use it. */
  readonly users: readonly number[];
  /** The nodes that hold some of their weight. */
  readonly weighted: ReadonlySet<number>;
  /** Those of them that share a mesh with another. */
  readonly blended: ReadonlySet<number>;
}

/** The bind pose of a scene, in metres in world space. */
export interface BindPose {
  /** By node: its world matrix in the bind pose. */
  readonly binds: Matrix[];
  /** The joint nodes for which no skin gives a bind pose. */
  readonly placeholders: Set<number>;
  /** By skin: what takes its meshes into the world. */
  readonly spaces: Matrix[];
}

function axisAlignedRotations(): Matrix[] {
  const axes: Vec3[] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [-1, 0, 0],
    [0, -1, 0],
    [0, 0, -1],
  ];
  const frames = axes.flatMap((x) => axes.flatMap((y) => axes.map((z) => fromAxes(x, y, z, ORIGIN))));
  return frames.filter((frame) => determinant(frame) === 1);
}

/** How much a node's own matrix is preferred to a mere turn of the axes, where full agreement counts 3. */
const NEARBY_BONUS = 0.8;

/** For nodes that are not in the bind pose: the candidate whose axes agree best with those of the skinning matrices. */
function likeliestSpace(skinMatrices: readonly Matrix[], nearby: readonly Matrix[]): Matrix {
  const size = quantile(skinMatrices.map(meanScale), 0.5);
  const unit = (matrix: Matrix): Vec3[] => [0, 1, 2].map((axis) => normalize(axisOf(matrix, axis)));
  const agreement = (space: Matrix): number =>
    sum(skinMatrices.map((skinMatrix) => sum(unit(skinMatrix).map((axis, i) => dot(axis, unit(space)[i]))))) /
    skinMatrices.length;
  const space = maxBy(
    [...nearby, ...axisAlignedRotations()],
    (option) => agreement(option) + (nearby.includes(option) ? NEARBY_BONUS : 0),
  ) as Matrix;
  const [x, y, z] = unit(space).map((axis) => scale(axis, size));
  return Math.abs(meanScale(space) / size - 1) < 0.2 ? space : fromAxes(x, y, z, translationOf(space));
}

function findSpace(
  skin: Skin,
  slots: readonly number[],
  world: readonly Matrix[],
  parents: readonly number[],
  size: number,
  alone: boolean,
): Matrix {
  const skinMatrices = slots.map((slot) => multiply(world[skin.joints[slot]], skin.inverseBinds[slot]));
  const nodes = new Set(slots.map((slot) => skin.joints[slot]));
  const roots = range(slots.length).filter(
    (i) =>
      !lineage(parents, skin.joints[slots[i]])
        .slice(1)
        .some((above) => nodes.has(above)),
  );
  const atRest = roots
    .slice(0, 16)
    .find(
      (root) =>
        2 * skinMatrices.filter((skinMatrix) => nearlyEqual(skinMatrix, skinMatrices[root], size)).length >
        skinMatrices.length,
    );
  if (atRest !== undefined) return skinMatrices[atRest];
  const above = lineage(parents, skin.joints[slots[roots[0]]]).slice(1);
  const space = likeliestSpace(skinMatrices.slice(0, 200), [
    ...[...skin.users.slice(0, 4), ...above.slice(0, 8)].map((node) => world[node]),
    IDENTITY,
  ]);
  // Several characters are often bound in one place, and only their roots tell them apart.
  const shifted = [...space.slice(0, 12), ...skinMatrices[roots[0]].slice(12)];
  return !alone && nearlyEqual(shifted, skinMatrices[roots[0]], size) ? shifted : space;
}

/**
 * The bind pose that the skins imply. `world` has the current world matrix of each node.
 * @example const { binds } = findBindPose(skins, worldMatrices(nodes), parents);
 */
export function findBindPose(skins: readonly Skin[], world: readonly Matrix[], parents: readonly number[]): BindPose {
  const binds: Matrix[] = [];
  const placeholders = new Set(skins.flatMap((skin) => skin.joints));
  const spaces = skins.map((skin) => {
    const size = Math.max(
      boundsOf(skin.joints.flatMap((node) => translationOf(world[node]))).size,
      1e-4 * length(translationOf(world[skin.joints[0]])),
    );
    // Exporters leave a joint that holds no skin at the origin of the mesh, which says nothing of where it belongs.
    const offsets = skin.inverseBinds.map((matrix) => length(translationOf(matrix)));
    const least = 1e-5 * Math.max(...offsets);
    const invertible = range(skin.joints.length).filter((slot) => !isSingular(skin.inverseBinds[slot]));
    if (invertible.length === 0) return skin.space ?? IDENTITY;
    const given = invertible.filter((slot) => offsets[slot] > least || skin.blended.has(skin.joints[slot]));
    const slots = given.length > 0 && !skin.space ? given : invertible;
    const boundSlot = slots.find((slot) => binds[skin.joints[slot]]);
    const isAlone = (): boolean => skins.every(({ joints }) => joints.some((node) => skin.joints.includes(node)));
    const space =
      boundSlot === undefined
        ? (skin.space ?? findSpace(skin, slots, world, parents, size, isAlone()))
        : multiply(binds[skin.joints[boundSlot]], skin.inverseBinds[boundSlot]);
    skin.joints.forEach((node, slot) => {
      if (!slots.includes(slot) && !(invertible.includes(slot) && nearlyEqual(world[node], space, size))) return;
      binds[node] ??= multiply(space, invert(skin.inverseBinds[slot]));
      placeholders.delete(node);
    });
    return space;
  });
  for (const node of parentsFirst(parents)) {
    const parent = parents[node];
    binds[node] ??=
      parent < 0 || binds[parent] === world[parent]
        ? world[node]
        : multiply(binds[parent], invert(world[parent]), world[node]);
  }
  for (const skin of skins) for (const node of skin.weighted) placeholders.delete(node);
  return { binds, placeholders, spaces };
}

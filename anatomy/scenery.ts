// A file may hold a set beside its character. Skinned to the nearest bones, a floor or a tree would bend with them.

import { indicesWhere, quantile, range } from '../core/numbers.ts';
import { translationOf } from '../core/transform.ts';
import { add, pointAt, type Vec3 } from '../core/vector.ts';
import { listed } from '../core/wording.ts';
import { boundsOf, gapBetween } from '../geometry/bounds.ts';
import { Bvh } from '../geometry/bvh.ts';
import { spreadIndices } from '../geometry/overlap.ts';
import { SegmentSet } from '../geometry/segment-set.ts';
import { type Character, type Mesh, vertexCountOf } from '../rig/character.ts';
import { linksOf } from '../rig/links.ts';
import { farPieceNote, type Surface } from '../rig/surface.ts';

/** As fractions of the skeleton's size: how near to a bone a worn mesh lies, and how far a floor reaches round the feet. */
const WORN_REACH = 0.12;
const FLOOR_RADIUS = 0.2;
/** The gap, in the same unit, across which one mesh stands on another. */
const STANDING_GAP = 0.02;
const SAMPLES = 64;
const AXES: readonly Vec3[] = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

const holdsMostly = (mesh: Mesh, test: (point: Vec3) => boolean): boolean => {
  const samples = spreadIndices(vertexCountOf(mesh), SAMPLES);
  return samples.filter((v) => test(pointAt(mesh.positions, v))).length > 0.7 * samples.length;
};

/**
 * The indices of the meshes that are a floor under the skeleton, or stand on it apart from the character. A mesh with
 * weights or a parent joint is never one.
 * @example const names = findScenery(character).map((mesh) => character.meshes[mesh].name);
 */
export function findScenery({ joints, meshes }: Character): number[] {
  if (joints.length === 0 || meshes.length < 2) return [];
  const heads = joints.map(({ bind }) => translationOf(bind));
  const { low, size } = boundsOf(heads.flat());
  // The median, since controls may stand far to one side.
  const centre = range(3).map((axis) =>
    quantile(
      heads.map((head) => head[axis]),
      0.5,
    ),
  );
  const loose = indicesWhere(meshes.length, (mesh) => !meshes[mesh].weights && meshes[mesh].parentJoint === undefined);
  const ankleHeight = low[1] + WORN_REACH * size;
  // A ray or a snake lies as flat as a floor, and so does its skeleton.
  if (centre[1] < ankleHeight) return [];
  const ring = range(8).map((i) =>
    add(
      [centre[0], ankleHeight, centre[2]],
      [FLOOR_RADIUS * size * Math.cos((i * Math.PI) / 4), 0, FLOOR_RADIUS * size * Math.sin((i * Math.PI) / 4)],
    ),
  );
  const scenery = loose.filter((index) => {
    const mesh = meshes[index];
    if (!holdsMostly(mesh, ([, y]) => y < ankleHeight)) return false;
    const bvh = new Bvh(mesh);
    return ring.every((point) => bvh.cast(point, [0, -1, 0]));
  });
  if (scenery.length === 0) return [];

  const links = new SegmentSet(linksOf(joints));
  const enclosesJoint = (bvh: Bvh): boolean => heads.some((head) => AXES.every((axis) => bvh.cast(head, axis)));
  const apart = loose.filter(
    (mesh) =>
      !holdsMostly(meshes[mesh], (point) => links.measure(point) < WORN_REACH * size) &&
      !enclosesJoint(new Bvh(meshes[mesh])),
  );
  const bounds = meshes.map(({ positions }) => boundsOf(positions));
  for (const beneath of scenery)
    scenery.push(
      ...apart.filter(
        (mesh) => !scenery.includes(mesh) && gapBetween(bounds[mesh], bounds[beneath]) < STANDING_GAP * size,
      ),
    );
  return scenery.length < meshes.length ? scenery.sort((a, b) => a - b) : [];
}

/**
 * What to tell the user of the meshes that are left out of the measures.
 * @example const notes = notesOnStrays(character, analysis.surface);
 */
export function notesOnStrays(character: Character, { strayMeshes }: Surface): string[] {
  if (strayMeshes.length === 0) return [];
  const scenery = findScenery(character).filter((mesh) => strayMeshes.includes(mesh));
  const nameOf = (mesh: number): string => character.meshes[mesh].name;
  const far = strayMeshes.filter((mesh) => !scenery.includes(mesh)).map((mesh) => farPieceNote(nameOf(mesh)));
  const note = `Left ${listed(scenery.map(nameOf))} out of the measures and pictures, as scenery.`;
  return scenery.length > 0 ? [note, ...far] : far;
}

// A bone's weight should only fall on the way out from its own skin. Where it rises again there is an island, whose height
// is the topographic prominence of the weight field.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { jointsBetween, trunkBones } from '../../anatomy/rig.ts';
import { flagsOf, maxBy, sum } from '../../core/numbers.ts';
import { distanceToSegment, dot, pointAt, subtract } from '../../core/vector.ts';
import { connectedComponents } from '../../geometry/topology.ts';
import {
  HOME_ANYWHERE,
  HOME_AT_JOINT,
  HOME_LOOSELY,
  HOME_NEARBY,
  HOME_ON_ITS_SIDE,
} from '../../kernels/generated/layout.ts';
import { jointsInUse } from '../../rig/weight-sets.ts';

/** Lower rises than this are the ordinary unevenness of painted weights. */
const LEAST_HEIGHT = 0.12;

/** A connected component of one bone's weight that lies apart from its own skin. */
export interface Island {
  readonly bone: number;
  /** The highest first. */
  readonly vertices: number[];
  readonly heights: number[];
  /** Height times area, as a fraction of the surface. */
  readonly amount: number;
  /** How much farther it is from the bone than from its own, as a fraction of the size. */
  readonly remoteness: number;
}

/** Whether a vertex lies on the other side of the body from a bone that has a twin. */
export function isOpposite({ rig, surface, segmentation }: Analysis, bone: Bone, vertex: number): boolean {
  if (bone.twin === bone.index) return false;
  const { side } = rig.bones[segmentation.owner[vertex]];
  const leftward = dot(subtract(pointAt(surface.positions, vertex), rig.frame.centre), rig.frame.left);
  return side ? side !== bone.side : leftward * (bone.side === 'left' ? -1 : 1) > 0.02 * rig.size;
}

/** For each bone, whether it is the trunk beside this one, which starts a limb. */
function trunkBeside(rig: Rig, { role }: Bone): boolean[] {
  if (role !== 'upper-arm' && role !== 'thigh') return [];
  return trunkBones(rig).map((inTrunk, index) => inTrunk && rig.bones[index].role !== 'clavicle');
}

/** For each bone, where on its skin this one is at home. */
function homesOf(rig: Rig, bone: Bone): number[] {
  const trunk = trunkBeside(rig, bone);
  const isPaired = bone.twin !== bone.index;
  return rig.bones.map(({ index, role, side }) => {
    const apart = jointsBetween(rig, index, bone.index);
    if (apart === 0) return HOME_ANYWHERE;
    // On the trunk a limb is at home only at its joint, so that a rise farther out shows.
    const onTrunk = trunk[index] ? HOME_AT_JOINT : 0;
    // Bones that are no part of the anatomy, such as a belly or a plate, may lie anywhere among the others.
    const loose = role === 'other' || bone.role === 'other' || !bone.deforms;
    if (apart > (loose ? 4 : 2) || (isPaired && side && side !== bone.side)) return onTrunk;
    return onTrunk | HOME_NEARBY | (loose ? HOME_LOOSELY : 0) | (isPaired && !side ? HOME_ON_ITS_SIDE : 0);
  });
}

function islandsOf(
  analysis: Analysis,
  bone: Bone,
  raised: Int32Array,
  heights: Float64Array,
  onHomeShell: Uint8Array,
): Island[] {
  if (raised.length === 0) return [];
  const { surface, segmentation, rig } = analysis;
  const end = rig.bones.filter(({ main }) => main === bone.index);
  const beyond = (v: number): number => {
    const point = pointAt(surface.positions, v);
    let nearest = Infinity;
    for (const { head, tail } of end) nearest = Math.min(nearest, distanceToSegment(point, head, tail));
    return nearest - segmentation.depth[v];
  };
  const trunk = trunkBeside(rig, bone);
  const placeOf = new Int32Array(surface.vertexCount);
  for (let i = 0; i < raised.length; i++) placeOf[raised[i]] = i;
  const height = (v: number): number => heights[placeOf[v]];
  return connectedComponents(surface.topology, raised).flatMap((patch) => {
    const [shell, owner] = [surface.shellOf[patch[0]], segmentation.owner[patch[0]]];
    const remoteness = beyond(maxBy(patch, (v) => -beyond(v)) as number) / rig.size;
    // A separate piece follows whatever it is fixed to. Only distance, or a patch in the middle of it, gives a fault away.
    const isPatch =
      patch.length < 0.8 * surface.shells[shell].vertexCount &&
      (jointsBetween(rig, owner, bone.index) > 3 || isOpposite(analysis, bone, patch[0]) || trunk[owner]);
    if (!onHomeShell[placeOf[patch[0]]] && remoteness < (isPatch ? 0.02 : 0.15)) return [];
    const amount = sum(patch.map((v) => height(v) * surface.areas[v])) / analysis.area;
    patch.sort((a, b) => height(b) - height(a));
    return [{ bone: bone.index, vertices: patch, heights: patch.map(height), amount, remoteness }];
  });
}

/**
 * The islands of every bone.
 * @example const islands = findIslands(analysis);
 */
export function findIslands(analysis: Analysis): Island[] {
  const { surface, rig, zones, restMesh } = analysis;
  const held = new Set(jointsInUse(analysis.weights).map((joint) => rig.bones[joint].main));
  const holders = rig.bones.filter(({ index }) => held.has(index));
  const homes = new Uint8Array(holders.length * rig.bones.length);
  for (const [row, bone] of holders.entries()) homes.set(homesOf(rig, bone), row * rig.bones.length);
  const { offsets, vertices, heights, onHomeShell } = restMesh.kernels.findRaised(
    holders.map(({ index }) => index),
    homes,
    holders.map(({ side }) => (side === 'left' ? -1 : 1)),
    holders.map(({ index }) => 1.8 * zones.radius[index]),
    flagsOf(surface.shells.map(({ area }) => area > 0.1 * analysis.area)),
    rig.frame.centre,
    rig.frame.left,
    rig.size,
    LEAST_HEIGHT,
  );
  return holders.flatMap((bone, row) => {
    const span = [offsets[row], offsets[row + 1]] as const;
    return islandsOf(
      analysis,
      bone,
      vertices.subarray(...span),
      heights.subarray(...span),
      onHomeShell.subarray(...span),
    );
  });
}

// Which bone each part of the skin belongs to, told from the shape alone: bad weights must not hide their own faults.

import { indicesWhere, maxBy, quantile } from '../core/numbers.ts';
import { remembered } from '../core/remembered.ts';
import { distance, distanceToSegment, pointAt } from '../core/vector.ts';
import { SegmentSet } from '../geometry/segment-set.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { lineage } from '../rig/character.ts';
import { isDigit } from './names.ts';
import { boneParents, deformingBones, deformingParent, type Rig } from './rig.ts';
import { findNearestBones, MAX_TIES, maxDetourRatio, visibilityInput } from './visibility.ts';

export interface Segmentation {
  /** For each vertex: its bone, its distance from that bone, and the nearest joint at either end of that bone. */
  readonly owner: Uint16Array;
  readonly depth: Float32Array;
  readonly joint: Uint16Array;
  /** For each bone: how thick its limb is, and the area that it owns. */
  readonly radius: readonly number[];
  readonly area: readonly number[];
}

const WHOLE_SEGMENT = 0.8;

function findOwners(patch: WeldedMesh, rig: Rig): Uint16Array {
  const bones = deformingBones(rig);
  const { seen } = findNearestBones(visibilityInput(patch, bones, rig.size));
  const sees = (v: number): boolean => seen[MAX_TIES * v] >= 0;
  const { offsets, neighbours } = patch.topology;
  const rim = indicesWhere(patch.vertexCount, (v) => {
    if (sees(v)) for (let i = offsets[v]; i < offsets[v + 1]; i++) if (!sees(neighbours[i])) return true;
    return false;
  });
  const { seedOf } = shortestPaths(patch.positions, patch.topology, rim, {
    limit: 0.06 * rig.size,
    cost: (_from, to, length) => (sees(to) ? Infinity : length),
  });
  const segments = new SegmentSet(bones);
  const owner = new Uint16Array(patch.vertexCount);
  for (let v = 0; v < owner.length; v++) {
    const slot = sees(v) ? seen[MAX_TIES * v] : seedOf[v] >= 0 ? seen[MAX_TIES * seedOf[v]] : -1;
    const nearest = segments.nearest(pointAt(patch.positions, v));
    // The inner side of a belt faces away from every near bone, and must not go to a far one for that.
    const believable = slot >= 0 && segments.distanceTo(slot) < maxDetourRatio(patch) * segments.distanceTo(nearest);
    owner[v] = bones[believable ? slot : nearest].index;
  }
  keepSegmentsWhole(patch, rig, owner);
  return owner;
}

/** A piece of a jointed finger belongs to that finger, also where it pokes into the next. */
function keepSegmentsWhole({ shellOf, shells, positions }: WeldedMesh, rig: Rig, owner: Uint16Array): void {
  const digits = digitsOf(rig);
  const onDigits = indicesWhere(owner.length, (v) => digits[owner[v]] >= 0);
  const counts = shells.map((): number[] => []);
  for (const v of onDigits) counts[shellOf[v]][digits[owner[v]]] = (counts[shellOf[v]][digits[owner[v]]] ?? 0) + 1;
  const digitOf = counts.map((ofShell, shell) =>
    ofShell.findIndex((count) => count > WHOLE_SEGMENT * shells[shell].vertexCount),
  );
  for (const v of onDigits.filter((vertex) => ![-1, digits[owner[vertex]]].includes(digitOf[shellOf[vertex]]))) {
    const own = deformingBones(rig).filter(({ index }) => digits[index] === digitOf[shellOf[v]]);
    owner[v] = maxBy(own, ({ head, tail }) => -distanceToSegment(pointAt(positions, v), head, tail))?.index ?? owner[v];
  }
}

function segmentSkin(patch: WeldedMesh, rig: Rig): Segmentation {
  const { bones } = rig;
  const owner = findOwners(patch, rig);
  const depth = new Float32Array(owner.length);
  const joint = new Uint16Array(owner.length);
  const area = bones.map(() => 0);
  const depths: number[][] = bones.map(() => []);
  const ends = bones.map((bone) => [bone.main]);
  for (const bone of deformingBones(rig)) {
    const parent = deformingParent(rig, bone.index);
    const isJoint =
      bone.main === bone.index && (rig.humanoids.length === 0 || !['other', 'face', 'eye', 'palm'].includes(bone.role));
    if (parent >= 0 && isJoint) ends[bones[parent].main].push(bone.index);
  }
  for (let v = 0; v < owner.length; v++) {
    const point = pointAt(patch.positions, v);
    const bone = bones[owner[v]];
    depth[v] = distanceToSegment(point, bone.head, bone.tail);
    area[bone.index] += patch.areas[v];
    depths[bone.index].push(depth[v]);
    let least = Infinity;
    for (const end of ends[bone.main]) {
      const gap = distance(point, bones[end].head);
      if (gap < least * 0.9999) [least, joint[v]] = [gap, end];
    }
  }
  const radius = bones.map((bone) => {
    const measured = lineage(boneParents(rig), bone.index).find((above) => depths[above].length > 0);
    return measured === undefined ? 0.02 * rig.size : quantile(depths[measured], 0.5);
  });
  return { owner, depth, joint, radius, area };
}

const territories = remembered((patch: WeldedMesh) => remembered((rig: Rig) => segmentSkin(patch, rig)));

export function segmentationOf(patch: WeldedMesh, rig: Rig): Segmentation {
  return territories(patch)(rig);
}

/** How many joints lie between two bones. Twist bones count as their limb bone; separate trees are far apart. */
export const hopsOf: (rig: Rig) => (a: number, b: number) => number = remembered((rig: Rig) => {
  const parents = boneParents(rig);
  const lines = rig.bones.map(({ index }) =>
    [...new Set(lineage(parents, index).map((above) => rig.bones[above].main))].reverse(),
  );
  return (a: number, b: number): number => {
    let shared = 0;
    while (shared < lines[a].length && lines[a][shared] === lines[b][shared]) shared++;
    return shared === 0 ? 100 : lines[a].length + lines[b].length - 2 * shared;
  };
});

/** For each bone, a number that the bones of one finger share, or -1. */
export const digitsOf: (rig: Rig) => Int16Array = remembered((rig: Rig) => {
  const digits = new Int16Array(rig.bones.length).fill(-1);
  rig.hands
    .flatMap((hand) => hand.digits)
    .forEach((digit, id) => {
      for (const bone of digit.bones) if (isDigit(rig.bones[bone].role)) digits[bone] = id;
    });
  return digits;
});

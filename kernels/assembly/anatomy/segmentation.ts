// The passes over all vertices that share the skin out among the bones.
import { countingSort } from '../geometry/groups';
import { distanceToSegment, heightOver, inFrame, squaredDistance } from '../geometry/points';
import { listSegments, measureSegments, SegmentPack } from '../geometry/segments';
import { medianOf } from '../geometry/sorting';
import { Bytes, Doubles, Floats, Indices, Ints, Joints, Shorts, uninitialised, zeros } from '../runtime/list';
import { MAX_TIES } from './visibility';

/**
 * The vertices that see a bone, and have a neighbour that sees none.
 * @example const rim = kernels.findRimOfSeen(offsets, neighbours, seen);
 */
export function findRimOfSeen(offsets: Ints, neighbours: Ints, seen: Shorts): Indices {
  const rim = uninitialised<i32>(offsets.length - 1);
  let count = 0;
  for (let v = 0; v < rim.length; v++) {
    if (seen[MAX_TIES * v] < 0) continue;
    let i = offsets[v];
    while (i < offsets[v + 1] && seen[MAX_TIES * neighbours[i]] >= 0) i++;
    if (i < offsets[v + 1]) rim[count++] = v;
  }
  return rim.truncate(count);
}

/** The bone of each vertex; and for each detour, the vertex and the segment that it sees. */
@unmanaged
export class OwnerArrays {
  owner!: Joints;
  detours!: Indices;
}

/**
 * Gives each vertex the segment that it or else its seed sees, unless that is `detour` times as far as the nearest.
 * @example const { owner, detours } = kernels.chooseOwners(points, packs, frame, boneOfSegment, seen, seedOf, 3);
 */
export function chooseOwners(
  points: Doubles,
  packs: Floats,
  frame: Doubles,
  boneOf: Ints,
  seen: Shorts,
  seedOf: Ints,
  detour: f64,
): OwnerArrays {
  const measured = uninitialised<f32>(4 * packs.recordCount<SegmentPack>());
  const ties = zeros<i32>(measured.length);
  const owner = uninitialised<u16>(seedOf.length);
  const detours = uninitialised<i32>(2 * owner.length);
  const size = frame[3];
  let count = 0;
  for (let v = 0; v < owner.length; v++) {
    const x = inFrame(points, v, 0, frame);
    const y = inFrame(points, v, 1, frame);
    const least = size * measureSegments(packs, x, y, inFrame(points, v, 2, frame), 0, 0, 0, false, measured);
    listSegments(measured, <f32>((least * 1.0001) / size), ties);
    const nearest = ties[0];
    const slot: i32 = seen[MAX_TIES * (seen[MAX_TIES * v] < 0 && seedOf[v] >= 0 ? seedOf[v] : v)];
    const isNear = slot >= 0 && size * measured[slot] < detour * (size * measured[nearest]);
    owner[v] = <u16>boneOf[isNear ? slot : nearest];
    if (isNear || slot < 0) continue;
    detours[count++] = v;
    detours[count++] = slot;
  }
  return { owner, detours: detours.truncate(count) };
}

/**
 * By vertex, the distance to its bone, for some of the vertices. The others have zero.
 * @example const depths = kernels.distancesToOwners(points, owner, ends, armSkin);
 */
export function distancesToOwners(points: Doubles, owner: Joints, ends: Doubles, vertices: Ints): Doubles {
  const depths = zeros<f64>(owner.length);
  for (let i = 0; i < vertices.length; i++)
    depths[vertices[i]] = distanceToSegment(points, vertices[i], ends, owner[vertices[i]]);
  return depths;
}

/** By vertex its depth and its joint. By bone its area, and its median depth or -1. */
@unmanaged
export class DepthArrays {
  depth!: Floats;
  joint!: Joints;
  area!: Doubles;
  median!: Doubles;
}

/**
 * Measures the skin against its bones. `ends` has each bone's head and tail, and the CSR lists the joints that its skin
 * may lie round.
 * @example const { depth, joint } = kernels.measureDepths(points, areas, owner, ends, jointStart, joints);
 */
export function measureDepths(
  points: Doubles,
  areas: Doubles,
  owner: Ints,
  ends: Doubles,
  jointStart: Ints,
  joints: Ints,
): DepthArrays {
  const boneCount = ends.length / 6;
  const depth = uninitialised<f32>(owner.length);
  const joint = zeros<u16>(owner.length);
  const area = zeros<f64>(boneCount);
  for (let v = 0; v < owner.length; v++) {
    const bone = owner[v];
    depth[v] = <f32>distanceToSegment(points, v, ends, bone);
    area[bone] += areas[v];
    let least: f64 = Infinity;
    for (let i = jointStart[bone]; i < jointStart[bone + 1]; i++) {
      const gap = sqrt(squaredDistance(points, v, ends, 2 * joints[i]));
      if (!(gap < least * 0.9999)) continue;
      least = gap;
      joint[v] = <u16>joints[i];
    }
  }
  const starts = zeros<i32>(boneCount + 1);
  const order = countingSort(owner, starts);
  const grouped = uninitialised<f64>(owner.length);
  for (let i = 0; i < order.length; i++) grouped[i] = depth[order[i]];
  const median = uninitialised<f64>(boneCount);
  for (let bone = 0; bone < boneCount; bone++)
    median[bone] = starts[bone] < starts[bone + 1] ? medianOf(grouped, starts[bone], starts[bone + 1]) : -1;
  return { depth, joint, area, median };
}

/**
 * For each shell, the area of the skin of the chosen bones.
 * @example const onArms = kernels.areaOnBones(areas, shellOf, shellCount, owner, isArm);
 */
export function areaOnBones(areas: Doubles, shellOf: Ints, shellCount: i32, owner: Joints, chosen: Bytes): Doubles {
  const sums = zeros<f64>(shellCount);
  for (let v = 0; v < owner.length; v++) if (chosen[owner[v]]) sums[shellOf[v]] += areas[v];
  return sums;
}

/** By shell: the area on the skull, and how far it reaches to either side of the head. */
@unmanaged
export class HeadShellArrays {
  onSkull!: Doubles;
  halfWidth!: Doubles;
}

/**
 * Measures each shell against a head, whose skull starts `skull` metres above its joint at `origin`.
 * @example kernels.measureShellsAtHead(points, areas, shellOf, shellCount, owner, inHead, origin, up, left, 0.07);
 */
export function measureShellsAtHead(
  points: Doubles,
  areas: Doubles,
  shellOf: Ints,
  shellCount: i32,
  owner: Joints,
  inHead: Bytes,
  origin: Doubles,
  up: Doubles,
  left: Doubles,
  skull: f64,
): HeadShellArrays {
  const onSkull = zeros<f64>(shellCount);
  const halfWidth = zeros<f64>(shellCount);
  for (let v = 0; v < owner.length; v++) {
    const shell = shellOf[v];
    if (inHead[owner[v]] && heightOver(points, v, origin, up) > skull) onSkull[shell] += areas[v];
    const width = abs(heightOver(points, v, origin, left));
    if (width > halfWidth[shell]) halfWidth[shell] = width;
  }
  return { onSkull, halfWidth };
}

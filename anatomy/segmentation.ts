// Which bone each part of the skin belongs to, told from the shape alone: bad weights must not hide their own faults.

import { groupBy, indicesWhere, maxBy, quantile, sum } from '../core/numbers.ts';
import {
  direction,
  distance,
  distanceToSegment,
  dot,
  nearestOnSegment,
  parameterAlong,
  pointAt,
} from '../core/vector.ts';
import { frameOf } from '../geometry/bounds.ts';
import { KdTree } from '../geometry/kd-tree.ts';
import { endsOf, packSegments } from '../geometry/segment-set.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import { connectedComponents, hasNeighbour, indicesOfKeys, packLists } from '../geometry/topology.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { kernels } from '../kernels/arena.ts';
import { MAX_TIES } from '../kernels/generated/layout.ts';
import { lineage } from '../rig/character.ts';
import { findHeldProps } from './held-props.ts';
import { findLining } from './lining.ts';
import { looseKindOf } from './loose-bones.ts';
import type { Bone, Limb, Rig } from './rig.ts';
import { carriedBy, deformingBones, deformingParent, withIdleBones } from './rig.ts';
import { findNearestBones, maxDetourRatio, visibilityInput } from './visibility.ts';

/** Which bone each vertex belongs to, from the rest shape alone. Lengths are in metres. */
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

/** Whether a vertex is skin of a far bone that another part of its shell presses on, as an arm does on the ribs. */
function isPressedOn(surface: WeldedMesh, vertex: number, far: Bone, near: Bone): boolean {
  const [point, normal] = [pointAt(surface.positions, vertex), pointAt(surface.normals, vertex)];
  const [inside, outside] = [far, near].map(({ head, tail }) => nearestOnSegment(point, head, tail));
  const [inward, outward] = [direction(point, inside), direction(point, outside)];
  if (dot(inward, normal) > 0 || dot(outward, normal) < 0) return false;
  // Such skin lies between the two bones. The inside of a cuff, which sees the far one up the sleeve, does not.
  if (dot(inward, outward) > 0) return false;
  const query = { skipVertex: vertex, onlyGroup: surface.shellOf[vertex] };
  const farWall = surface.bvh.cast(point, inward, query);
  return (
    farWall?.front === false &&
    farWall.distance > distance(point, inside) &&
    surface.bvh.cast(point, outward, { ...query, far: distance(point, outside) })?.front === true
  );
}

/** The lining of a hollow mesh faces its own bone, so it takes the bone of the outer wall next to it. */
function findOwnersWithLining(surface: WeldedMesh, rig: Rig): Uint16Array {
  const lining = rig.measuresVersion >= 2 ? findLining(surface, rig) : undefined;
  const owner = findOwners(surface, rig, lining);
  if (!lining) return owner;
  const wall = new KdTree(
    surface.positions,
    indicesWhere(lining.length, (v) => !lining[v]),
  );
  return owner.map((own, v) => (lining[v] ? owner[wall.nearest(pointAt(surface.positions, v), 1)[0].index] : own));
}

function findOwners(surface: WeldedMesh, rig: Rig, lining?: Uint8Array): Uint16Array {
  const bones = deformingBones(rig);
  const { seen } = findNearestBones(visibilityInput(surface, bones, rig.size));
  const sees = (v: number): boolean => seen[MAX_TIES * v] >= 0;
  const { offsets, neighbours } = surface.topology;
  const rim = kernels.findRimOfSeen(offsets, neighbours, seen);
  const { seedOf } = shortestPaths(surface.positions, surface.topology, rim, {
    limit: 0.06 * rig.size,
    cost: (_from, to, length) => (sees(to) ? Infinity : length),
  });
  const { packs, bounds } = packSegments(bones);
  // The inner side of a belt faces away from every near bone, and must not go to a far one for that.
  const { owner, detours } = kernels.chooseOwners(
    surface.positions,
    packs,
    frameOf(bounds),
    bones.map(({ index }) => index),
    seen,
    seedOf,
    maxDetourRatio(surface, rig.measuresVersion),
  );
  if (rig.measuresVersion >= 2) {
    for (let i = 0; i < detours.length; i += 2) {
      const far = bones[detours[i + 1]];
      if (isPressedOn(surface, detours[i], far, rig.bones[owner[detours[i]]])) owner[detours[i]] = far.index;
    }
    keepBodyFromArms(surface, rig, owner, lining);
    keepBodyFromLooseBones(surface, rig, owner);
    for (const { hand, vertices, fractions } of findHeldProps(surface, rig))
      for (const [i, v] of vertices.entries()) if (fractions[i] > 0.5) owner[v] = hand;
  }
  keepSegmentsWhole(surface, rig, owner);
  return owner;
}

/** The skin that an arm is nearest to, but that is part of something beside it: a hip, or a pouch on the belt. */
function islandsOfArm(
  surface: WeldedMesh,
  rig: Rig,
  { upper, lower }: Limb,
  owner: Uint16Array,
  skin: Uint32Array,
): number[] {
  const { positions, topology, areas, shellOf, shells } = surface;
  const belowElbow = carriedBy(rig, lower);
  const areaOf = (vertices: readonly number[]): number => vertices.reduce((total, v) => total + areas[v], 0);
  const depths = kernels.distancesToOwners(positions, owner, endsOf(rig.bones), skin);
  const inSleeve = rig.bones.map(({ main }) => main === upper || main === lower);
  const thickness = quantile(
    Float64Array.from(skin.filter((v) => inSleeve[owner[v]])).map((v) => depths[v]),
    0.5,
  );
  const nearest = Math.max(thickness, 0.01 * rig.size);
  // The arm's own skin fills more of the view from its bones than a wider patch that lies farther off.
  const solidAngleOf = (patch: readonly number[]): number =>
    patch.reduce((total, v) => total + areas[v] / Math.max(depths[v], nearest) ** 2, 0);
  const shoulder = lineage(rig.parents, upper).slice(1, 3);
  // A small part of its shell that neither touches the arm, as a shield does, nor leads to the shoulder, as a sleeve does.
  const isBeside = (patch: readonly number[]): boolean =>
    thickness > 0 &&
    areaOf(patch) < shells[shellOf[patch[0]]].area / 2 &&
    patch.every(
      (v) => depths[v] > 1.5 * thickness && !hasNeighbour(topology, v, (next) => shoulder.includes(owner[next])),
    );
  return [...groupBy(connectedComponents(topology, skin), ([v]) => shellOf[v]).values()].flatMap((patches) => {
    const least = Math.max(...patches.map(solidAngleOf)) / 2;
    const isDetached = (patch: readonly number[]): boolean =>
      solidAngleOf(patch) < least && patch.some((v) => belowElbow[owner[v]]);
    return patches.filter((patch) => isDetached(patch) || isBeside(patch)).flat();
  });
}

/** An arm that hangs by the body may be the nearest bone to some of it. That skin goes to what surrounds it. */
function keepBodyFromArms(surface: WeldedMesh, rig: Rig, owner: Uint16Array, lining?: Uint8Array): void {
  const { positions, topology } = surface;
  const isOuter = (v: number): boolean => !lining?.[v];
  const islands = rig.humanoids
    .flatMap(({ arms }) => arms)
    .flatMap((arm) => {
      const skin = indicesOfKeys(owner, carriedBy(rig, arm.upper));
      return islandsOfArm(surface, rig, arm, owner, lining ? skin.filter(isOuter) : skin);
    });
  if (islands.length === 0) return;
  const isLost = new Set(islands);
  const shore = indicesWhere(owner.length, (v) => !isLost.has(v) && isOuter(v));
  const { seedOf } = shortestPaths(positions, topology, shore);
  for (const v of islands) owner[v] = owner[seedOf[v]] ?? owner[v];
}

/** The bones of a skirt or of hair lie nearer to the skin beneath than its own do. That skin stays the body's. */
function keepBodyFromLooseBones(surface: WeldedMesh, rig: Rig, owner: Uint16Array): void {
  const kinds = rig.bones.map(looseKindOf);
  const claimed = kinds.some(Boolean) ? [...indicesOfKeys(owner, kinds.map(Boolean))] : [];
  const body = withIdleBones(rig, ({ index }) => kinds[index]);
  const { bones } = body;
  if (claimed.length === 0 || !bones.some(({ deforms }) => deforms)) return;
  const { positions, normals, shellOf, shells, areas, bvh } = surface;
  const bare = findOwners(surface, body);
  const isBeneath = (v: number): boolean => {
    const [point, normal] = [pointAt(positions, v), pointAt(normals, v)];
    const core = nearestOnSegment(point, bones[bare[v]].head, bones[bare[v]].tail);
    const inward = direction(point, core);
    return (
      dot(inward, normal) < 0 &&
      !bvh.cast(point, inward, { skipVertex: v, facing: 'front', far: distance(point, core) }) &&
      bvh.cast(point, normal, { skipVertex: v, far: 0.1 * rig.size }) !== undefined
    );
  };
  // The top of a chain is where the cloth hangs from the body.
  const isAtRoot = (v: number): boolean => {
    const { head, tail, parent, next } = bones[owner[v]];
    return !kinds[parent] && kinds[next] !== undefined && parameterAlong(pointAt(positions, v), head, tail) < 0.5;
  };
  for (const ofKind of groupBy(claimed, (v) => kinds[owner[v]]).values()) {
    const claims = [...groupBy(ofKind, (v) => shellOf[v])].map(([shell, vertices]) => {
      const area = sum(vertices.map((v) => areas[v]));
      return { vertices, area, fraction: area / shells[shell].area };
    });
    for (const { vertices, area, fraction } of claims) {
      // The bones are for the shell that they fill, and merely lie beside one of which they reach a small part.
      const isBeside = claims.some((other) => other.fraction > 4 * fraction && other.area > area / 3);
      for (const v of vertices) if (isBeside || isAtRoot(v) || isBeneath(v)) owner[v] = bare[v];
    }
  }
}

/** A piece of a jointed finger belongs to that finger, also where it pokes into the next. */
function keepSegmentsWhole({ shellOf, shells, positions }: WeldedMesh, rig: Rig, owner: Uint16Array): void {
  const digits = rig.digitOf;
  const onDigits = indicesOfKeys(
    owner,
    digits.map((digit) => Number(digit >= 0)),
  );
  const counts = shells.map((): number[] => []);
  for (const v of onDigits) counts[shellOf[v]][digits[owner[v]]] = (counts[shellOf[v]][digits[owner[v]]] ?? 0) + 1;
  const digitOf = counts.map((ofShell, shell) =>
    ofShell.findIndex((count) => count > WHOLE_SEGMENT * shells[shell].vertexCount),
  );
  for (const v of onDigits.filter(
    (vertex) => digitOf[shellOf[vertex]] >= 0 && digitOf[shellOf[vertex]] !== digits[owner[vertex]],
  )) {
    const own = deformingBones(rig).filter(({ index }) => digits[index] === digitOf[shellOf[v]]);
    owner[v] = maxBy(own, ({ head, tail }) => -distanceToSegment(pointAt(positions, v), head, tail))?.index ?? owner[v];
  }
}

/** Assigns the skin to the bones. `RiggedSurface.segmentation` keeps the result. */
export function segmentSkin(surface: WeldedMesh, rig: Rig): Segmentation {
  const { bones } = rig;
  const owner = findOwnersWithLining(surface, rig);
  const ends = bones.map((bone) => [bone.main]);
  for (const bone of deformingBones(rig)) {
    const parent = deformingParent(rig, bone.index);
    const isJoint =
      bone.main === bone.index && (rig.humanoids.length === 0 || !['other', 'face', 'eye', 'palm'].includes(bone.role));
    if (parent >= 0 && isJoint) ends[bones[parent].main].push(bone.index);
  }
  const { offsets, neighbours } = packLists(bones.map(({ main }) => ends[main]));
  const { depth, joint, area, median } = kernels.measureDepths(
    surface.positions,
    surface.areas,
    owner,
    endsOf(bones),
    offsets,
    neighbours,
  );
  const radius = bones.map((bone) => {
    const measured = lineage(rig.parents, bone.index).find((above) => median[above] >= 0);
    return measured === undefined ? 0.02 * rig.size : median[measured];
  });
  return { owner, depth, joint, radius, area: [...area] };
}

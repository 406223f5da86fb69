// From markers to bones, in body space.

import { SIDE_MARKERS, type WholeMarkers, type WholeSide } from '../../anatomy/markers.ts';
import type { Side } from '../../anatomy/names.ts';
import { clamp, maxBy, range } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import { addScaled, direction, distance, dot, lerp, perpendicularTo, pointAt, subtract } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { Bvh } from '../../geometry/bvh.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { fillHidden, type Voxels, voxelise } from '../../geometry/voxels.ts';
import { flipped } from './body.ts';
import { handBones } from './hand-bones.ts';
import { isSolid, reachFrom, sectionAt } from './sections.ts';
import { type BoneSketch, chainOf } from './sketch.ts';

/** The mesh in body space, and its inside. */
export interface Flesh {
  readonly mesh: TriangleMesh;
  readonly skin: Bvh;
  readonly voxels: Voxels;
  readonly floor: number;
}

const [UP, DOWN, FORWARD, BACK]: Vec3[] = [
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];
/** An elbow or a knee stands at least this share of its limb off the straight line, so that IK knows which way it bends. */
const LEAST_BEND = 0.012;

export function fleshOf(mesh: TriangleMesh): Flesh {
  return {
    mesh,
    skin: new Bvh(mesh),
    voxels: fillHidden(voxelise(mesh, 256)),
    floor: boundsOf(mesh.positions).low[1],
  };
}

/** A marker that was set well inside its limb stays. One on the skin or outside goes to the middle. */
function centred({ voxels }: Flesh, point: Vec3, along: Vec3, reach: number, tolerance: number = 0.6): Vec3 {
  const section = sectionAt(voxels, point, along, reach);
  return section && distance(section.centre, point) >= tolerance * section.radius ? section.centre : point;
}

/** The same for a joint in the trunk, which can only be centred from front to back. */
function sunk({ voxels }: Flesh, point: Vec3, reach: number): Vec3 {
  const tries = range(Math.ceil(reach / voxels.cell)).flatMap((step) => [-step, step]);
  const inside = tries
    .map((step) => addScaled(point, FORWARD, step * voxels.cell))
    .find((candidate) => isSolid(voxels, candidate));
  if (!inside) return point;
  const [front, back] = [reachFrom(voxels, inside, FORWARD), reachFrom(voxels, inside, BACK)];
  return Math.min(front, back) > 0.15 * (front + back) ? inside : addScaled(inside, FORWARD, (front - back) / 2);
}

function middleJoint(flesh: Flesh, given: Vec3 | undefined, start: Vec3, end: Vec3, toward: Vec3): Vec3 {
  const [along, length] = [direction(start, end), distance(start, end)];
  const joint = centred(flesh, given ?? lerp(start, end, 0.5), along, 0.4 * length, given ? undefined : 0);
  const way = perpendicularTo(along, toward);
  return addScaled(joint, way, Math.max(0, LEAST_BEND * length - dot(subtract(joint, start), way)));
}

function trunkBones(flesh: Flesh, markers: WholeMarkers): BoneSketch[] {
  const length = distance(markers.spineRoot, markers.neck);
  const [root, neck] = [markers.spineRoot, markers.neck].map((point) => sunk(flesh, point, length / 2));
  const spine = [0.17, 0.4, 0.65].map((share): Vec3 => {
    const point = lerp(root, neck, share);
    // A spine lies toward the back, so a belly or a chest does not pull it forward.
    return addScaled(
      point,
      FORWARD,
      Math.min(0, reachFrom(flesh.voxels, point, FORWARD) - reachFrom(flesh.voxels, point, BACK)) / 6,
    );
  });
  const rise = Math.max(markers.chin[1] - neck[1] + 0.03 * length, 0.08 * length);
  const head: Vec3 = [neck[0], neck[1] + rise, neck[2] + clamp(0.2 * (markers.chin[2] - neck[2]), 0, 0.4 * rise)];
  const crown = addScaled(head, UP, Math.max(reachFrom(flesh.voxels, head, UP), 0.2 * length));
  return chainOf(
    ['pelvis', 'spine1', 'spine2', 'spine3', 'neck', 'head'],
    undefined,
    [root, ...spine, neck, head, crown],
    FORWARD,
  );
}

function armBones(flesh: Flesh, markers: WholeSide, neck: Vec3, outward: number): BoneSketch[] {
  const length = distance(markers.shoulder, markers.wrist);
  const shoulder = sunk(flesh, markers.shoulder, 0.3 * length);
  const wrist = centred(flesh, markers.wrist, direction(markers.elbow ?? shoulder, markers.wrist), 0.3 * length);
  const elbow = middleJoint(flesh, markers.elbow, shoulder, wrist, BACK);
  const collar: Vec3 = [lerp(neck, shoulder, 0.2)[0], lerp(neck, shoulder, 0.7)[1], lerp(neck, shoulder, 0.5)[2]];
  return [
    ...chainOf(['clavicle', 'upperArm', 'forearm'], 'spine3', [collar, shoulder, elbow, wrist], FORWARD),
    ...handBones(flesh, markers, shoulder, elbow, wrist, outward),
  ];
}

/** The point of the foot that is farthest ahead. */
function findToeTip({ mesh: { positions }, floor }: Flesh, ankle: Vec3, reach: number): Vec3 {
  const ofFoot: Vec3[] = [];
  for (let v = 0; v < positions.length / 3; v++) {
    const point = pointAt(positions, v);
    if (point[1] < floor + 0.7 * (ankle[1] - floor) && point[0] * ankle[0] > 0 && distance(point, ankle) < reach)
      ofFoot.push(point);
  }
  const front = Math.max(ankle[2] + 0.1 * reach, maxBy(ofFoot, ([, , z]) => z)?.[2] ?? -Infinity);
  const toes = ofFoot.filter(([, , z]) => z > front - 0.3 * (front - ankle[2]));
  const { centre } = boundsOf(toes.flat());
  return toes.length > 0 ? [centre[0], centre[1], front] : [ankle[0], (ankle[1] + floor) / 2, front];
}

function legBones(flesh: Flesh, markers: WholeSide, root: Vec3, neck: Vec3): BoneSketch[] {
  const length = distance(root, markers.ankle);
  const ankle = centred(flesh, markers.ankle, UP, 0.3 * length);
  const thigh =
    sectionAt(flesh.voxels, lerp([ankle[0], root[1], root[2]], ankle, 0.35), UP, 0.3 * length)?.centre ?? ankle;
  const hip = sunk(
    flesh,
    markers.hip ?? [0.85 * thigh[0], root[1] - 0.06 * distance(root, neck), root[2]],
    0.3 * length,
  );
  const knee = middleJoint(flesh, markers.knee, hip, ankle, FORWARD);
  const tip = findToeTip(flesh, ankle, Math.max(0.4 * length, 0.2 * (neck[1] - flesh.floor) + ankle[1] - flesh.floor));
  const [x, , z] = lerp(ankle, tip, 0.66);
  return [
    ...chainOf(['thigh', 'shin'], 'pelvis', [hip, knee, ankle], BACK),
    ...chainOf(['foot', 'toe'], 'shin', [ankle, [x, tip[1], z], tip], DOWN),
  ];
}

/** Parents come before their children. A side that mirrors the other in its markers gets mirrored bones. */
export function sketchBones(flesh: Flesh, markers: WholeMarkers): BoneSketch[] {
  const trunk = trunkBones(flesh, markers);
  const [root, neck] = [trunk[0].head, trunk[4].head];
  const limbsOf = (side: Side): BoneSketch[] =>
    [
      ...armBones(flesh, markers[side], neck, side === 'left' ? 1 : -1),
      ...legBones(flesh, markers[side], root, neck),
    ].map((bone) => ({ ...bone, side }));
  const left = limbsOf('left');
  const isMirrored = SIDE_MARKERS.every(
    (name) =>
      distance(markers.left[name] ?? root, flipped(markers.right[name] ?? flipped(root))) < 1e-4 * distance(root, neck),
  );
  const right = isMirrored
    ? left.map(
        (bone): BoneSketch => ({
          ...bone,
          side: 'right',
          head: flipped(bone.head),
          tail: flipped(bone.tail),
          bends: flipped(bone.bends),
        }),
      )
    : limbsOf('right');
  return [...trunk, ...left, ...right];
}

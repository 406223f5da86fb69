// From markers to bones, in body space.

import { SIDE_MARKERS, type WholeMarkers, type WholeSide } from '../../anatomy/markers.ts';
import { DIGITS, type Side } from '../../anatomy/names.ts';
import { clamp, maxBy, range, smoothstep } from '../../core/numbers.ts';
import { rotate, rotationBetween } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import {
  add,
  addScaled,
  cross,
  direction,
  distance,
  dot,
  lerp,
  normalize,
  ORIGIN,
  pointAt,
  reject,
  scale,
  subtract,
} from '../../core/vector.ts';
import { boundsOf, extentOf } from '../../geometry/bounds.ts';
import { Bvh } from '../../geometry/bvh.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import type { Voxels } from '../../geometry/voxels.ts';
import { flipped } from './body.ts';
import { handBones } from './hand-bones.ts';
import { armSurface } from './hand-region.ts';
import type { Part } from './naming.ts';
import { isSolid, reachFrom, sectionAt } from './sections.ts';
import { type ShapeView, solidOf } from './shape.ts';
import { BACK, type BoneSketch, chainOf, DOWN, FORWARD, LEFT, UP } from './sketch.ts';

/** The mesh in body space, with its BVH, its solid voxels and the height of its lowest point. */
export interface BodyVolume {
  readonly mesh: TriangleMesh;
  readonly bvh: Bvh;
  readonly voxels: Voxels;
  readonly floor: number;
  /** Its curve skeleton, which is found when it is first needed. */
  readonly viewOf: () => ShapeView;
}

/** Markers are centred on a grid of about this many voxels. */
const VOXELS = 1_500_000;
/**
 * An elbow or knee is offset from the straight line by at least this fraction of its limb, so that IK knows how it
 * bends.
 */
const LEAST_BEND = 0.012;
/** Between these offsets, as fractions of the limb, the bend that is seen takes over from the usual one. */
const CLEAR_BEND = [0.08, 0.2] as const;

/**
 * Voxelises a mesh in body space, and builds its BVH.
 * @example const volume = buildBodyVolume(inBodySpace(body, frame), () => view);
 */
export function buildBodyVolume(mesh: TriangleMesh, viewOf: () => ShapeView): BodyVolume {
  return {
    mesh,
    viewOf,
    bvh: new Bvh(mesh),
    voxels: solidOf(mesh, VOXELS),
    floor: boundsOf(mesh.positions).low[1],
  };
}

/** Moves a marker on or outside the surface to the centroid of the limb's cross-section. One well inside stays. */
function centred({ voxels }: BodyVolume, point: Vec3, along: Vec3, reach: number, tolerance: number = 0.6): Vec3 {
  const section = sectionAt(voxels, point, along, reach);
  return section && distance(section.centre, point) >= tolerance * section.radius ? section.centre : point;
}

/** The same for a joint in the trunk, which can only be centred from front to back. */
function centredInDepth({ voxels }: BodyVolume, point: Vec3, reach: number): Vec3 {
  const tries = range(Math.ceil(reach / voxels.cell)).flatMap((step) => [-step, step]);
  const inside = tries
    .map((step) => addScaled(point, FORWARD, step * voxels.cell))
    .find((candidate) => isSolid(voxels, candidate));
  if (!inside) return point;
  const [front, back] = [reachFrom(voxels, inside, FORWARD), reachFrom(voxels, inside, BACK)];
  return Math.min(front, back) > 0.15 * (front + back) ? inside : addScaled(inside, FORWARD, (front - back) / 2);
}

/**
 * The two bones of a limb, which share one hinge. `rest` is the limb's direction in a T-pose, and `bends` the way that
 * it folds there. A limb that is clearly bent shows its own hinge; a straight one has swung from the T-pose without roll.
 */
function hingedBones(
  volume: BodyVolume,
  parts: readonly [Part, Part],
  parent: Part,
  [start, given, end]: readonly [Vec3, Vec3 | undefined, Vec3],
  rest: Vec3,
  bends: Vec3,
): BoneSketch[] {
  const [along, length] = [direction(start, end), distance(start, end)];
  const found = centred(volume, given ?? lerp(start, end, 0.5), along, 0.4 * length, given ? undefined : 0);
  const offset = reject(subtract(found, start), along);
  const usual = rotate(rotationBetween(rest, along), scale(bends, -1));
  // No joint bends backward, so an offset that way is the shape of the limb.
  const shown = smoothstep(...CLEAR_BEND, distance(offset, ORIGIN) / length);
  const trust = shown * smoothstep(-0.7, -0.3, dot(normalize(offset), usual));
  const apex = normalize(lerp(usual, normalize(offset), trust), usual);
  const middle = addScaled(found, apex, Math.max(0, LEAST_BEND * length - dot(offset, apex)));
  const hinge = cross(apex, along);
  return chainOf(parts, parent, [start, middle, end], bends).map((bone) => ({
    ...bone,
    bends: cross(hinge, direction(bone.head, bone.tail)),
  }));
}

function trunkBones(volume: BodyVolume, markers: WholeMarkers): BoneSketch[] {
  const length = distance(markers.spineRoot, markers.neck);
  const [root, neck] = [markers.spineRoot, markers.neck].map((point) => centredInDepth(volume, point, length / 2));
  const spine = [0.17, 0.4, 0.65].map((t): Vec3 => {
    const point = centredInDepth(volume, lerp(root, neck, t), length / 2);
    // A spine lies toward the back, so a belly or a chest does not pull it forward.
    return addScaled(
      point,
      FORWARD,
      Math.min(0, reachFrom(volume.voxels, point, FORWARD) - reachFrom(volume.voxels, point, BACK)) / 6,
    );
  });
  const rise = Math.max(markers.chin[1] - neck[1] + 0.03 * length, 0.08 * length);
  const head: Vec3 = [neck[0], neck[1] + rise, neck[2] + clamp(0.2 * (markers.chin[2] - neck[2]), 0, 0.4 * rise)];
  const crown = addScaled(head, UP, Math.max(reachFrom(volume.voxels, head, UP), 0.2 * length));
  return chainOf(
    ['pelvis', 'spine1', 'spine2', 'spine3', 'neck', 'head'],
    undefined,
    [root, ...spine, neck, head, crown],
    FORWARD,
  );
}

function armBones(volume: BodyVolume, whole: WholeMarkers, side: Side, neck: Vec3): BoneSketch[] {
  const [markers, outward] = [whole[side], side === 'left' ? 1 : -1];
  const length = distance(markers.shoulder, markers.wrist);
  const shoulder = centredInDepth(volume, markers.shoulder, 0.3 * length);
  const wrist = centred(volume, markers.wrist, direction(markers.elbow ?? shoulder, markers.wrist), 0.3 * length);
  const joints = [shoulder, markers.elbow, wrist] as const;
  const arm = hingedBones(volume, ['upperArm', 'forearm'], 'clavicle', joints, scale(LEFT, outward), FORWARD);
  const collar: Vec3 = [lerp(neck, shoulder, 0.2)[0], lerp(neck, shoulder, 0.7)[1], lerp(neck, shoulder, 0.5)[2]];
  return [
    ...chainOf(['clavicle'], 'spine3', [collar, shoulder], FORWARD),
    ...arm,
    ...handBones(
      {
        ...volume,
        mesh: armSurface(
          volume.mesh,
          volume.viewOf,
          whole,
          arm[1].head,
          wrist,
          shoulder,
          DIGITS.some((name) => markers[name]),
        ),
      },
      markers,
      shoulder,
      arm[1],
      outward,
    ),
  ];
}

/**
 * The foot and the toe. A foot on the floor is level and points ahead; one that is off it is square to its shin.
 */
function footBones({ mesh: { positions }, floor }: BodyVolume, shin: BoneSketch, reach: number): BoneSketch[] {
  const ankle = shin.tail;
  const below: Vec3[] = [];
  for (let v = 0; v < positions.length / 3; v++) {
    const offset = subtract(pointAt(positions, v), ankle);
    if (positions[3 * v] * ankle[0] > 0 && distance(offset, ORIGIN) < reach) below.push(offset);
  }
  const lowest = maxBy(below, ([, y]) => -y)?.[1] ?? floor - ankle[1];
  const isPlanted = ankle[1] + lowest - floor < 0.1 * reach;
  const down = isPlanted ? DOWN : direction(shin.head, ankle);
  const ahead = isPlanted ? FORWARD : scale(shin.bends, -1);
  const sole = Math.max(0.05 * reach, extentOf(below, down).low + extentOf(below, down).size || 0);
  const ofFoot = below.filter((offset) => dot(offset, down) > 0.3 * sole);
  const front = Math.max(0.1 * reach, dot(maxBy(ofFoot, (offset) => dot(offset, ahead)) ?? ORIGIN, ahead));
  const toes = ofFoot.filter((offset) => dot(offset, ahead) > 0.7 * front);
  const across = toes.length > 0 ? reject(boundsOf(toes.flat()).centre, ahead) : scale(down, sole / 2);
  const tip = addScaled(across, ahead, front);
  const ball = addScaled(scale(tip, 0.66), down, 0.34 * dot(tip, down));
  return chainOf(['foot', 'toe'], 'shin', [ankle, add(ankle, ball), add(ankle, tip)], down);
}

function legBones(volume: BodyVolume, markers: WholeSide, root: Vec3, neck: Vec3): BoneSketch[] {
  const length = distance(root, markers.ankle);
  // The section at the ankle may take in the instep, so the shin just above shows where its middle is.
  const rise = scale(direction(markers.ankle, markers.knee ?? root), 0.06 * length);
  const ankle = subtract(centred(volume, add(markers.ankle, rise), normalize(rise), 0.3 * length), rise);
  const thigh =
    sectionAt(volume.voxels, lerp([ankle[0], root[1], root[2]], ankle, 0.35), UP, 0.3 * length)?.centre ?? ankle;
  const hip = centredInDepth(
    volume,
    markers.hip ?? [0.85 * thigh[0], root[1] - 0.06 * distance(root, neck), root[2]],
    0.3 * length,
  );
  const leg = hingedBones(volume, ['thigh', 'shin'], 'pelvis', [hip, markers.knee, ankle], DOWN, BACK);
  const height = Math.min(ankle[1] - volume.floor, 0.4 * length);
  return [...leg, ...footBones(volume, leg[1], Math.max(0.4 * length, 0.2 * (neck[1] - volume.floor) + height))];
}

/**
 * The bones for markers in body space, parents first. Symmetric markers give exactly symmetric bones.
 * @example const bones = sketchBones(volume, markers);
 */
export function sketchBones(volume: BodyVolume, markers: WholeMarkers): BoneSketch[] {
  const trunk = trunkBones(volume, markers);
  const [root, neck] = [trunk[0].head, trunk[4].head];
  const limbsOf = (side: Side): BoneSketch[] =>
    [...armBones(volume, markers, side, neck), ...legBones(volume, markers[side], root, neck)].map((bone) => ({
      ...bone,
      side,
    }));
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

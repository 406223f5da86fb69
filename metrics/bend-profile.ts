// Along a limb, the skin's rotation passes from that of one bone to that of the next. This measures where, and how fast.

import type { Analysis } from '../anatomy/analysis.ts';
import type { Bone, Rig } from '../anatomy/rig.ts';
import { carriedBy, deformingBones, deformingParent } from '../anatomy/rig.ts';
import { flagsOf } from '../core/numbers.ts';
import { direction, distance, type Vec3 } from '../core/vector.ts';

/** The vertices on either bone of a joint, with the place of each along the limb and the part of the bend that it takes. */
export interface BendSamples {
  readonly vertices: Int32Array;
  readonly alongs: Float64Array;
  readonly weights: Float64Array;
}

/** The passage at one joint. Lengths are in radii of the limb there. */
export interface BendProfile {
  readonly bone: Bone;
  /** How far its middle lies from the joint, beyond what the spacing of the edge loops forces. Positive is toward the limb's end. */
  readonly centre: number;
  /** The length of an even ramp with the same spread. */
  readonly width: number;
  /** How much of the bend a typical edge in it takes, from 0 to 1, and how far apart the edge loops round the joint lie. */
  readonly step: number;
  readonly spacing: number;
  /** The shorter of the two bones. */
  readonly boneLength: number;
  readonly samples: BendSamples;
}

/** Where a limb bone ends: beyond its twist bones, at the next limb bone. */
function endOf({ bones }: Rig, bone: Bone): Vec3 {
  let last = bone;
  while (last.next >= 0 && bones[last.next].main === bone.main) last = bones[last.next];
  return last.tail;
}

/**
 * The joints of each of an animal's legs and arms, from the body outward.
 * @example const paws = jointsOfLegs(rig).map((joints) => joints.at(-1));
 */
export function jointsOfLegs({ creature }: Rig): (readonly number[])[] {
  return (creature?.appendages ?? [])
    .filter(({ kind }) => kind !== 'wing' && kind !== 'fin')
    .map(({ joints }) => joints);
}

/**
 * The joints in the middle of a limb, where a tube of skin bends: elbows, wrists and knees, those within an animal's legs, and in a rig of
 * unknown anatomy those along any paired limb.
 * @example const names = findHinges(rig).map(({ name }) => name);
 */
export function findHinges(rig: Rig): Bone[] {
  const isAlongPair = ({ index, twin, parent, head, tail }: Bone): boolean =>
    twin !== index &&
    rig.bones[parent].twin !== parent &&
    rig.bones[parent].next === index &&
    distance(head, tail) > 0.04 * rig.size;
  const inLegs = jointsOfLegs(rig).flatMap((joints) => joints.slice(1, -1));
  const isHinge = (bone: Bone): boolean => {
    if (rig.creature) return inLegs.includes(bone.index);
    return rig.humanoids.length + rig.hands.length > 0
      ? ['forearm', 'hand', 'shin'].includes(bone.role)
      : isAlongPair(bone);
  };
  return deformingBones(rig).filter((bone) => deformingParent(rig, bone.index) >= 0 && isHinge(bone));
}

function profileOf(analysis: Analysis, bone: Bone): BendProfile | undefined {
  const { rig, zones, segmentation, restMesh } = analysis;
  const parent = rig.bones[rig.bones[deformingParent(rig, bone.index)].main];
  const [radius, end, beyond] = [zones.radius[bone.index], endOf(rig, bone), carriedBy(rig, bone.index)];
  // An animal's elbow or knee may lie in its flank, where there is no tube to bend.
  if (
    rig.humanoids.length === 0 &&
    (segmentation.radius[parent.index] > 2 * segmentation.radius[bone.index] ||
      distance(parent.head, bone.head) < 1.5 * segmentation.radius[parent.index])
  )
    return undefined;
  const { mass, first, second, step, spacing, ringArea, ringSpan, vertices, alongs, weights } =
    restMesh.kernels.sumBend(
      restMesh.skinOf(bone.index, parent.index),
      // What stands far off the limb, such as a skirt, is not part of its tube.
      segmentation.radius.map((own) => 2.5 * Math.max(radius, own)),
      flagsOf(beyond),
      bone.head,
      direction(parent.head, bone.head),
      direction(bone.head, end),
      radius,
      restMesh.neighbourEdges,
      restMesh.edgeAreas,
    );
  // A whole passage round a tube gives π. With under half of that, most of the bend lies at the face of a rigid segment.
  if (!(mass > Math.PI / 2)) return undefined;
  const mean = first / mass;
  return {
    bone,
    centre: Math.sign(mean) * Math.max(0, Math.abs(mean) - spacing / mass / 2),
    width: Math.sqrt(12 * Math.max(0, second / mass - mean * mean)),
    step: step / mass,
    spacing: Math.max(spacing / mass, ringSpan / ringArea || 0),
    boneLength: Math.min(distance(parent.head, bone.head), distance(bone.head, end)) / radius,
    samples: { vertices, alongs, weights },
  };
}

/**
 * The bend profile of each hinge across which the skin is one piece.
 * @example const [{ centre, width }] = measureBendProfiles(analysis);
 */
export function measureBendProfiles(analysis: Analysis): BendProfile[] {
  return findHinges(analysis.rig).flatMap((bone) => profileOf(analysis, bone) ?? []);
}

// Along a limb, the skin's rotation passes from that of one bone to that of the next. This measures where, and how fast.

import type { Analysis } from '../anatomy/analysis.ts';
import type { Bone, Rig } from '../anatomy/rig.ts';
import { carriedBy, deformingBones, deformingParent } from '../anatomy/rig.ts';
import type { Vec3 } from '../core/vector.ts';
import { add, direction, distance, distanceBetween, dot, pointAt, subtract } from '../core/vector.ts';
import type { CsrGraph } from '../geometry/topology.ts';
import { groupByKey, neighboursOf } from '../geometry/topology.ts';
import { weightOfSet } from '../rig/weights.ts';

/** A vertex on either bone of a joint, with its place along the limb and the part of the bend that it takes. */
export interface BendSample {
  readonly vertex: number;
  readonly along: number;
  readonly weight: number;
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
  readonly samples: readonly BendSample[];
}

/** Where a limb bone ends: beyond its twist bones, at the next limb bone. */
function endOf({ bones }: Rig, bone: Bone): Vec3 {
  let last = bone;
  while (last.next >= 0 && bones[last.next].main === bone.main) last = bones[last.next];
  return last.tail;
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
  const inLegs = (rig.creature?.appendages ?? []).flatMap(({ kind, joints }) =>
    kind === 'wing' || kind === 'fin' ? [] : joints.slice(1, -1),
  );
  const isHinge = (bone: Bone): boolean => {
    if (rig.creature) return inLegs.includes(bone.index);
    return rig.humanoids.length + rig.hands.length > 0
      ? ['forearm', 'hand', 'shin'].includes(bone.role)
      : isAlongPair(bone);
  };
  return deformingBones(rig).filter((bone) => deformingParent(rig, bone.index) >= 0 && isHinge(bone));
}

function profileOf(analysis: Analysis, bone: Bone, skinOf: CsrGraph): BendProfile | undefined {
  const { surface, rig, zones, weights, judged, segmentation } = analysis;
  const parent = rig.bones[rig.bones[deformingParent(rig, bone.index)].main];
  const [radius, end, beyond] = [zones.radius[bone.index], endOf(rig, bone), carriedBy(rig, bone.index)];
  // An animal's elbow or knee may lie in its flank, where there is no tube to bend.
  if (
    rig.humanoids.length === 0 &&
    (segmentation.radius[parent.index] > 2 * segmentation.radius[bone.index] ||
      distance(parent.head, bone.head) < 1.5 * segmentation.radius[parent.index])
  )
    return undefined;
  const [into, onward] = [direction(parent.head, bone.head), direction(bone.head, end)];
  const bisector = add(into, onward);
  const samples: BendSample[] = [];
  const sampleOf = new Int32Array(surface.vertexCount).fill(-1);
  for (const own of rig.bones.filter(({ main }) => main === bone.index || main === parent.index)) {
    // What stands far off the limb, such as a skirt, is not part of its tube.
    for (const v of neighboursOf(skinOf, own.index).filter(
      (vertex) => judged[vertex] && segmentation.depth[vertex] < 2.5 * Math.max(radius, segmentation.radius[own.index]),
    )) {
      const offset = subtract(pointAt(surface.positions, v), bone.head);
      const along = dot(offset, dot(offset, bisector) > 0 ? onward : into) / radius;
      sampleOf[v] = samples.push({ vertex: v, along, weight: weightOfSet(weights, v, beyond) }) - 1;
    }
  }
  const { offsets, neighbours, neighbourEdges } = surface.topology;
  let [ringArea, ringSpan] = [0, 0];
  let [mass, first, second, step, spacing] = [0, 0, 0, 0, 0];
  const { edgeAreas, positions } = surface;
  for (const from of samples) {
    const v = from.vertex;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      if (sampleOf[neighbours[i]] < 0) continue;
      const to = samples[sampleOf[neighbours[i]]];
      if (to.along <= from.along) continue;
      const rise = to.weight - from.weight;
      const span = to.along - from.along;
      const middle = (from.along + to.along) / 2;
      // The integral of the gradient along the limb. It is signed, so that noise cancels.
      const ring = (span * edgeAreas[neighbourEdges[i]]) / (distanceBetween(positions, v, neighbours[i]) ** 2 || 1);
      const flux = rise * ring;
      if (from.along < 1 && to.along > -1) {
        ringArea += ring * span;
        ringSpan += ring * span * span;
      }
      mass += flux;
      first += flux * middle;
      second += flux * middle * middle;
      step += flux * Math.abs(rise);
      spacing += flux * span;
    }
  }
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
    samples,
  };
}

/**
 * The bend profile of each hinge across which the skin is one piece.
 * @example const [{ centre, width }] = measureBendProfiles(analysis);
 */
export function measureBendProfiles(analysis: Analysis): BendProfile[] {
  const skinOf = groupByKey(analysis.segmentation.owner, analysis.rig.bones.length);
  return findHinges(analysis.rig).flatMap((bone) => profileOf(analysis, bone, skinOf) ?? []);
}

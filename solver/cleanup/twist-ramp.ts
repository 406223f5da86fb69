// Spreads the weight of a limb evenly over its twist bones.

import type { Bone, Rig } from '../../anatomy/rig.ts';
import { clamp } from '../../core/numbers.ts';
import { parameterAlong, pointAt, type Vec3 } from '../../core/vector.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Character } from '../../rig/character.ts';
import type { Influences } from '../../rig/weights.ts';
import type { EditScope } from './edit-scope.ts';

/** A limb bone with its twist bones. Places along it run from 0 at its root to 1 at its far end. */
interface Ramp {
  readonly along: (point: Vec3) => number;
  /** Where each of the bones holds all of the weight, in rising order. */
  readonly stops: readonly { readonly joint: number; readonly at: number }[];
  readonly isInLimb: (joint: number) => boolean;
}

function rampOf({ bones }: Rig, main: number): Ramp {
  const isInLimb = (joint: number): boolean => bones[joint].main === main && bones[joint].deforms;
  const members = bones.filter(({ index }) => isInLimb(index));
  const twists = members.filter(({ index }) => index !== main);
  const child = bones.find((bone) => bones[bone.parent]?.main === main && bone.main !== main && bone.role !== 'other');
  const along = (point: Vec3): number => parameterAlong(point, bones[main].head, child?.head ?? bones[main].tail);
  // Segments lie one after the other. Other twist bones are leaves, which hold the skin a little beyond their heads.
  const isSegmented = twists.some(({ next }) => next >= 0 && bones[next].main !== main);
  // A twist bone at the root of a limb undoes its twist, and the limb bone itself then belongs at the far end.
  const hasTwistAtRoot = twists.some(({ head }) => along(head) < 0.25);
  const stopOf = ({ index, head, tail }: Bone): number => {
    if (isSegmented) return (along(head) + along(tail)) / 2;
    if (index === main) return hasTwistAtRoot ? 0.9 : 0.1;
    return clamp(along(head) * 1.3, 0.1, 0.88);
  };
  const stops = members.map((bone) => ({ joint: bone.index, at: stopOf(bone) })).sort((a, b) => a.at - b.at);
  return { along, stops, isInLimb };
}

/**
 * An edit that redistributes the total weight of a limb bone and its twist bones in a linear ramp along the limb.
 * @example const ramped = mapWeights(weights, twistRamp(surface, rig));
 */
export function twistRamp({ positions }: WeldedMesh, rig: Rig): (row: Influences, vertex: number) => void {
  const twists = rig.bones.filter(({ main, index, deforms }) => main !== index && deforms);
  const limbs = [...new Set(twists.map(({ main }) => main))].map((main) => rampOf(rig, main));
  return (row: Influences, vertex: number): void => {
    for (const { along, stops, isInLimb } of limbs) {
      const total = row.total(isInLimb);
      if (total === 0 || stops.length < 2) continue;
      const at = along(pointAt(positions, vertex));
      const step = clamp(
        stops.findLastIndex((stop) => stop.at <= at),
        0,
        stops.length - 2,
      );
      const t = clamp((at - stops[step].at) / (stops[step + 1].at - stops[step].at || 1), 0, 1);
      row
        .map((value, joint) => (isInLimb(joint) ? 0 : value))
        .add(stops[step].joint, total * (1 - t))
        .add(stops[step + 1].joint, total * t)
        .dropZeros();
    }
  };
}

/**
 * Applies `twistRamp` to the vertices in scope.
 * @example const ramped = smoothTwist(scope);
 */
export function smoothTwist(scope: EditScope): Character {
  const hasTwist = scope.analysis.rig.bones.some((bone) => bone.main !== bone.index);
  return {
    ...scope.edit(twistRamp(scope.analysis.surface, scope.analysis.rig)),
    notes: hasTwist ? [] : ['The rig has no twist bones.'],
  };
}

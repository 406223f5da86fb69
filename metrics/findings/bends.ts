// Hinges that bend in the wrong place, over too much of the limb, or at one edge loop.
import type { Analysis } from '../../anatomy/analysis.ts';
import { deformingParent } from '../../anatomy/rig.ts';
import { clamp, smoothstep } from '../../core/numbers.ts';
import type { BendProfile } from '../bend-profile.ts';
import { measureBendProfiles } from '../bend-profile.ts';
import type { Misweight } from '../misweights.ts';
import type { Observation } from './observation.ts';

/** Limb radii that are added to a bone's length, because on a stubby limb any blend covers most of the bone. */
const STUBBINESS = { place: 1, width: 2 };
/** A sound blend is at least this many limb radii wide, so an edge about as long rightly takes most of it. */
const NARROWEST_BLEND = 1.3;

function observeBend(
  analysis: Analysis,
  { bone, centre, width, step, spacing, boneLength, samples }: BendProfile,
): Observation[] {
  const parent = analysis.rig.bones[deformingParent(analysis.rig, bone.index)].main;
  // Against an even blend over one radius on each side of the joint.
  const misweights = samples
    .map(({ vertex, along, weight }): Misweight => {
      const excess = weight - smoothstep(-1, 1, along);
      return excess > 0
        ? { vertex, weight: excess, holder: bone.index, owner: parent }
        : { vertex, weight: -excess, holder: parent, owner: bone.index };
    })
    .filter(({ weight }) => weight > 0.05)
    .sort((a, b) => b.weight - a.weight);
  const about = { bones: [bone.index, parent], vertices: misweights.map(({ vertex }) => vertex), misweights };
  // With no loop in mid-bone to spare, one edge that takes it all is a low-poly hinge.
  const isOnOneEdge = step > clamp(spacing / NARROWEST_BLEND, 0.7, 0.95) && 2 * spacing < boneLength;
  const radii = (value: number): string => `${Math.abs(value).toFixed(1)} limb radii`;
  return [
    {
      ...about,
      code: 'bend-misplaced',
      value: Math.abs(centre) / (boneLength + STUBBINESS.place),
      message: `The limb bends ${radii(centre)} ${centre > 0 ? 'beyond' : 'before'} the joint of ${bone.name}.`,
    },
    {
      ...about,
      code: 'soft-joint',
      value: width / (boneLength + STUBBINESS.width),
      message: `The bend at ${bone.name} is spread over ${radii(width)}, so the limb curves like rubber.`,
    },
    {
      ...about,
      code: 'hard-joint',
      value: isOnOneEdge ? step / spacing : 0,
      message: `The bend at ${bone.name} sits on one ring of edges, though there is an edge loop every ${radii(spacing)}.`,
    },
  ];
}

/**
 * The place and the width of the bend at each hinge.
 * @example const rubber = observeBends(analysis).filter(({ code, value }) => code === 'soft-joint' && value > 1.2);
 */
export function observeBends(analysis: Analysis): Observation[] {
  return measureBendProfiles(analysis)
    .filter(({ bone }) => bone.role !== 'hand' || analysis.rig.creature)
    .flatMap((profile) => observeBend(analysis, profile));
}

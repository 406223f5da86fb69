// Hinges that bend in the wrong place, over too much of the limb, or at one edge loop.
import type { Analysis } from '../../anatomy/analysis.ts';
import { deformingParent } from '../../anatomy/rig.ts';
import { clamp, indicesWhere, smoothstep } from '../../core/numbers.ts';
import { kernels } from '../../kernels/arena.ts';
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
  const excess = samples.weights.map((weight, i) => weight - smoothstep(-1, 1, samples.alongs[i]));
  const off = indicesWhere(excess.length, (i) => Math.abs(excess[i]) > 0.05);
  const order = kernels.descendingOrder(off.map((i) => Math.abs(excess[i])));
  const misweights = off.map((_, rank): Misweight => {
    const vertex = samples.vertices[off[order[rank]]];
    const weight = excess[off[order[rank]]];
    return weight > 0
      ? { vertex, weight, holder: bone.index, owner: parent }
      : { vertex, weight: -weight, holder: parent, owner: bone.index };
  });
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

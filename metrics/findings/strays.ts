// Islands of weight, named by the part of the body that they lie on.

import type { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { carriedBy, jointsBetween, trunkBones } from '../../anatomy/rig.ts';
import { groupBy, sum } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import type { Misweight } from '../misweights.ts';
import type { WeightSurvey } from '../weight-survey.ts';
import type { Island } from './islands.ts';
import { findIslands, isOpposite } from './islands.ts';
import type { MeasuredCode } from './kinds.ts';
import type { Observation } from './observation.ts';

/** Artists let a blend fade over a few limb radii. Skin may move with a joint by this many radii for each radian of its turn. */
export const FREE_TRAVEL = 1.5;

/** Farther than this fraction of the size, an island is a stray whatever part it lies on. */
const REMOTE = 0.13;

/** The name for an island of a limb's root or of the head on the part of the body next to it. */
function dragCode(rig: Rig, bone: Bone, owner: Bone): MeasuredCode | undefined {
  if (rig.humanoids.length === 0 || !['upper-arm', 'thigh', 'head'].includes(bone.role)) return undefined;
  const onTrunk = trunkBones(rig)[owner.index];
  if (bone.role === 'upper-arm')
    return onTrunk ? 'torso-pull' : ['neck', 'head'].includes(owner.role) ? 'neck-drag' : undefined;
  // A belt or a loincloth with bones of its own may follow the legs.
  if (bone.role === 'thigh') return TRUNK_ROLES.includes(owner.role) ? 'hip-drag' : undefined;
  return onTrunk ? 'collar-drag' : undefined;
}

function codeOfIsland(analysis: Analysis, island: Island): MeasuredCode | undefined {
  const { rig, segmentation } = analysis;
  const [bone, owner] = [rig.bones[island.bone], rig.bones[segmentation.owner[island.vertices[0]]]];
  const opposite = isOpposite(analysis, bone, island.vertices[0]);
  if (opposite && jointsBetween(rig, bone.twin, owner.index) <= 4) return 'cross-limb';
  // Between the fingers of one hand, finger bleed is the measure.
  if (rig.digitOf[bone.index] >= 0 && rig.digitOf[owner.index] >= 0 && !opposite && island.remoteness < REMOTE)
    return undefined;
  const drag = dragCode(rig, bone, owner);
  if (drag && island.remoteness < 2 * REMOTE) return drag;
  // The bones of a face share its skin with each other and with the head, but never with a limb.
  const isLimbOnFace =
    owner.role === 'face' && !carriedBy(rig, bone.index)[owner.index] && ESSENTIAL_ROLES.includes(bone.role);
  const loose = !isLimbOnFace && [bone, owner].some(({ role }) => ['other', 'hair', 'face', 'tail'].includes(role));
  // Hair bones share their hair as the artist likes.
  if (bone.role === 'hair' && (owner.role === 'hair' || analysis.hair[island.vertices[0]])) return undefined;
  const isNeighbour = loose || jointsBetween(rig, bone.index, owner.index) <= 2;
  return isNeighbour && island.remoteness < 0.12 ? undefined : 'stray-influence';
}

/**
 * An observation of weight that one bone holds on the skin of others. The worst misweight comes first.
 * @example observeHeld(analysis, 'torso-pull', misweights);
 */
export function observeHeld(analysis: Analysis, code: MeasuredCode, misweights: readonly Misweight[]): Observation {
  const { rig, surface } = analysis;
  const [{ holder, owner }, vertices] = [misweights[0], misweights.map(({ vertex }) => vertex)];
  return {
    code,
    value: sum(misweights.map(({ vertex, weight }) => weight * surface.areas[vertex])) / analysis.area,
    bones: [holder, owner],
    vertices,
    misweights,
    message: `${rig.bones[holder].name} holds ${percent(analysis.areaFraction(vertices))} of the surface on the skin of ${rig.bones[owner].name}.`,
  };
}

/**
 * The islands of each bone, by code.
 * @example const strays = observeIslands(analysis).filter(({ code }) => code === 'stray-influence');
 */
export function observeIslands(analysis: Analysis, { bumps }: WeightSurvey): Observation[] {
  const {
    surface,
    rig,
    segmentation: { owner },
  } = analysis;
  const islands = findIslands(analysis);
  const [covered, trunk] = [new Set(islands.flatMap(({ vertices }) => vertices)), trunkBones(rig)];
  // On a coarse trunk an island is a single vertex, which may hang on to the limb by one edge and so have no prominence.
  const spikes = bumps
    .filter(
      ({ vertex, holder, owner: own }) =>
        trunk[own] &&
        !covered.has(vertex) &&
        // Close to the joint it is the coarse edge of the blend.
        distance(pointAt(surface.positions, vertex), rig.bones[holder].head) >
          FREE_TRAVEL * analysis.zones.radius[holder] &&
        ['upper-arm', 'thigh'].includes(rig.bones[holder].role),
    )
    .map(
      ({ vertex, weight, holder }): Island => ({
        bone: holder,
        vertices: [vertex],
        heights: [weight],
        amount: (weight * surface.areas[vertex]) / analysis.area,
        remoteness: 0,
      }),
    );
  const named = [...islands, ...spikes]
    .sort((a, b) => b.amount - a.amount)
    .map((island) => ({ island, code: codeOfIsland(analysis, island) }));
  return [...groupBy(named, ({ code, island }) => `${code} ${island.bone}`).values()].flatMap((group) => {
    const misweights = group.flatMap(({ island: { bone, vertices, heights } }) =>
      vertices.map((vertex, i) => ({ vertex, weight: heights[i], holder: bone, owner: owner[vertex] })),
    );
    return group[0].code ? observeHeld(analysis, group[0].code, misweights) : [];
  });
}

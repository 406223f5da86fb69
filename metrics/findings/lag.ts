// Skin that does not follow its bone.

import type { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { isDigit } from '../../anatomy/names.ts';
import { carriedBy, deformingBones, deformingParent } from '../../anatomy/rig.ts';
import { groupBy, maxBy, sum } from '../../core/numbers.ts';
import { distance, parameterAlong, pointAt } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { dominantJoint, influenceCount, weightOfSet } from '../../rig/weights.ts';
import { misweightsOf } from '../following.ts';
import type { Misweight } from '../misweights.ts';
import type { WeightSurvey } from '../weight-survey.ts';
import { mittenBones } from './fingers.ts';
import type { Observation } from './observation.ts';

/** A sleeve that ends within this many of its radii of the joint, while another goes on, is a stump or a hem of the part before. */
const STUMP = 1.6;
const LEAST_AREA = 2e-4;

/** A limb that has less than this of the weight on its own skin is not bound to it, however stubby or oddly shaped it is. */
const NEARLY_NONE = 0.1;

/** The skin of a whole limb, if the limb holds next to none of it. */
function abandonedSkin({ surface, rig, segmentation, weights, judged }: Analysis, joint: number): Misweight[] {
  const inLimb = carriedBy(rig, joint);
  const skin = [...indicesOfKeys(segmentation.owner, inLimb)].filter(
    (v) => judged[v] && influenceCount(weights, v) > 0,
  );
  const area = sum(skin.map((v) => surface.areas[v]));
  const held = sum(skin.map((v) => surface.areas[v] * weightOfSet(weights, v, inLimb)));
  if (!(held < NEARLY_NONE * area)) return [];
  const from = (v: number): number => distance(pointAt(surface.positions, v), rig.bones[joint].head);
  // Skin that lies only behind the joint is the end of the part before it, as in a file that holds no such limb.
  const { head, tail } = rig.bones[joint];
  const ahead = skin.filter((v) => parameterAlong(pointAt(surface.positions, v), head, tail) > 0.3);
  if (sum(ahead.map((v) => surface.areas[v])) < 0.3 * area) return [];
  return skin
    .sort((a, b) => from(b) - from(a))
    .map((vertex) => ({
      vertex,
      weight: 1 - weightOfSet(weights, vertex, inLimb),
      holder: dominantJoint(weights, vertex),
      owner: joint,
    }));
}

function describe(
  { rig, surface, character }: Analysis,
  joint: number,
  value: number,
  missing: number,
  misweights: readonly Misweight[],
): Observation {
  const [{ holder, vertex }] = misweights;
  return {
    code: 'lagging-skin',
    value,
    bones: [joint, holder],
    vertices: misweights.map((misweight) => misweight.vertex),
    misweights,
    message: `${character.meshes[surface.meshOf[vertex]].name} lacks ${percent(missing)} of the motion of ${rig.bones[joint].name}, and stays with ${rig.bones[holder].name}.`,
  };
}

/** Limbs, heads, fingers and tails that hold nothing of their skin. */
function observeAbandoned(analysis: Analysis, skipped: ReadonlySet<number>): Observation[] {
  const { rig, segmentation, restMesh } = analysis;
  const [held, owned] = [restMesh.kernels.heldAreas(), Float64Array.from(segmentation.area)];
  for (const index of rig.order.toReversed().filter((bone) => rig.parents[bone] >= 0)) {
    held[rig.parents[index]] += held[index];
    owned[rig.parents[index]] += owned[index];
  }
  return deformingBones(rig).flatMap(({ index, role, parent }) => {
    const startsPart =
      rig.bones[parent]?.role !== role &&
      (ESSENTIAL_ROLES.includes(role) || role === 'tail' || role === 'wing' || isDigit(role));
    const isSuspect = owned[index] > LEAST_AREA * analysis.area && held[index] < NEARLY_NONE * owned[index];
    const misweights =
      startsPart && isSuspect && !skipped.has(index) && deformingParent(rig, index) >= 0
        ? abandonedSkin(analysis, index)
        : [];
    const missing = 1 - held[index] / owned[index];
    return misweights.length > 0 ? describe(analysis, index, missing, missing, misweights) : [];
  });
}

/**
 * For each joint, the skin that stays behind when it turns.
 * @example const stuck = observeLag(analysis, survey).filter(({ value }) => value > 0.5);
 */
export function observeLag(analysis: Analysis, { sleeves }: WeightSurvey): Observation[] {
  const mittens = mittenBones(analysis);
  const ofSleeves = [...groupBy(sleeves, ({ joint }) => joint)].flatMap(([joint, ofJoint]): Observation[] => {
    const measured = ofJoint
      .filter(({ area }) => area > LEAST_AREA * analysis.area && !mittens.has(joint))
      .filter(({ offset, radius }, _, all) => offset > STUMP * radius || !all.some((other) => other.offset > offset));
    const worst = maxBy(measured, ({ beyondTail }) => beyondTail);
    if (!worst || worst.beyondTail < 0.01) return [];
    const alike = measured.filter(({ beyondTail }) => beyondTail > worst.beyondTail / 2);
    const misweights = alike.flatMap(({ crossings }) => misweightsOf(crossings, joint));
    return [describe(analysis, joint, worst.beyondTail, worst.missing, misweights)];
  });
  return [...ofSleeves, ...observeAbandoned(analysis, mittens)];
}

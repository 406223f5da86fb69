// Skin that does not follow its bone.

import type { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { isDigit } from '../../anatomy/names.ts';
import { carriedBy, deformingBones, deformingParent } from '../../anatomy/rig.ts';
import { groupBy, maxBy, quantile, sum } from '../../core/numbers.ts';
import { distance, parameterAlong, pointAt } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { dominantJoint, influenceCount, weightOfSet } from '../../rig/weights.ts';
import type { Crossing, Sleeve } from '../following.ts';
import { misweightsOf } from '../following.ts';
import type { Misweight } from '../misweights.ts';
import type { WeightSurvey } from '../weight-survey.ts';
import { mittenBones } from './fingers.ts';
import type { Observation } from './observation.ts';

/** A blend has a tail: this much weight, divided by the distance from the joint in limb radii, may stay behind. */
const BLEND_TAIL = 0.4;
/** Skin between two branches, such as a web or a skirt, may give this much to the other branch. */
const BETWEEN_BRANCHES = 0.4;
/** A sleeve that ends within this many of its radii of the joint, while another goes on, is a stump or a hem of the part before. */
const STUMP = 1.6;
const LEAST_AREA = 2e-4;
/** This much of a sleeve's farther half has to lag. Less may be a collar or a hem that merely lies near the bone. */
const LAGGING_PART = 0.35;

/** The fraction of the motion that the farther half of a sleeve lacks, where any blend has ended, and how far out and how wide that half is, in limb radii. */
export function missingMotion(
  { surface, segmentation, zones }: Analysis,
  { joint, crossings, area }: Omit<Sleeve, 'owner'>,
): { missing: number; beyondTail: number; offset: number; radius: number } {
  /** The first crossings that cover an area. */
  const covering = (sorted: readonly Crossing[], wanted: number): Crossing[] => {
    let left = wanted;
    return sorted.filter(({ vertex }) => {
      const isNeeded = left > 0;
      left -= surface.areas[vertex];
      return isNeeded;
    });
  };
  const beyondTail = ({ weight, sideways, offset }: Crossing): number =>
    weight - Math.min(sideways, BETWEEN_BRANCHES) - BLEND_TAIL / offset;
  const far = covering(
    crossings.toSorted((a, b) => b.offset - a.offset),
    area / 2,
  );
  const typical = covering(
    far.toSorted((a, b) => beyondTail(b) - beyondTail(a)),
    (LAGGING_PART * area) / 2,
  ).at(-1) as Crossing;
  const depth = quantile(
    far.map(({ vertex }) => segmentation.depth[vertex]),
    0.5,
  );
  return {
    missing: typical.weight,
    beyondTail: beyondTail(typical),
    offset: far[far.length >> 1].offset,
    radius: Math.max(1, depth / zones.radius[joint]),
  };
}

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
  const { rig, segmentation, weights, surface } = analysis;
  const [held, owned] = [new Float64Array(rig.bones.length), Float64Array.from(segmentation.area)];
  for (let v = 0; v < surface.vertexCount; v++)
    for (let i = weights.offsets[v]; i < weights.offsets[v + 1]; i++)
      held[weights.joints[i]] += weights.values[i] * surface.areas[v];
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
      .map((sleeve) => ({ ...sleeve, ...missingMotion(analysis, sleeve) }))
      .filter(({ offset, radius }, _, all) => offset > STUMP * radius || !all.some((other) => other.offset > offset));
    const worst = maxBy(measured, ({ beyondTail }) => beyondTail);
    if (!worst || worst.beyondTail < 0.01) return [];
    const alike = measured.filter(({ beyondTail }) => beyondTail > worst.beyondTail / 2);
    const misweights = alike.flatMap(({ crossings }) =>
      misweightsOf(
        crossings.toSorted((a, b) => b.weight * b.offset - a.weight * a.offset),
        () => joint,
      ),
    );
    return [describe(analysis, joint, worst.beyondTail, worst.missing, misweights)];
  });
  return [...ofSleeves, ...observeAbandoned(analysis, mittens)];
}

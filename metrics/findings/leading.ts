// Skin that follows the joint at the far end of its bone, so that the bone's own motion is not all that it gets.

import type { Analysis } from '../../anatomy/analysis.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { deformingParent } from '../../anatomy/rig.ts';
import { percent } from '../../core/wording.ts';
import { findHinges, jointsOfLegs } from '../bend-profile.ts';
import { findLeadingSleeve, misweightsOf } from '../following.ts';
import type { Observation } from './observation.ts';

/** A boot, a cuff or a hood rightly takes some of the bone before it, so more is allowed than for skin that stays behind. */
const OVERLAP = 0.2;

/** The joints at which one bone of a limb or of the neck goes over into the next. */
function findLinks(rig: Rig): Bone[] {
  const { humanoids, creature } = rig;
  const ends = [
    ...humanoids.flatMap(({ legs }) => legs.map(({ end }) => end)),
    ...jointsOfLegs(rig).flatMap((joints) => joints.slice(1).slice(-1)),
    ...[...humanoids, ...(creature ? [creature] : [])].map(({ neck, head }) => neck[0] ?? head ?? -1),
  ];
  return [...new Set([...findHinges(rig), ...ends.flatMap((end) => rig.bones[end] ?? [])])].filter(
    ({ index }) => deformingParent(rig, index) >= 0,
  );
}

/**
 * For each such joint, the core skin of the bone before it that turns with it. All shells count together.
 * @example const [{ bones }] = observeLeading(analysis); // [forearm, hand]
 */
export function observeLeading(analysis: Analysis): Observation[] {
  const { rig } = analysis;
  return findLinks(rig).flatMap(({ index: joint, name }): Observation[] => {
    const owner = rig.bones[deformingParent(rig, joint)].main;
    const sleeve = findLeadingSleeve(analysis, owner, joint);
    if (!sleeve?.crossings.weights.some((weight) => weight > OVERLAP)) return [];
    const { crossings, missing, beyondTail, medianWeight } = sleeve;
    // The neck's blend ends within a radius, and far from it the chest's skin is the spine's.
    const isTrunk = TRUNK_ROLES.includes(rig.bones[owner].role);
    const taken = isTrunk ? medianWeight : missing;
    const value = isTrunk ? taken : beyondTail - OVERLAP;
    if (value <= 0) return [];
    const misweights = misweightsOf(crossings, owner);
    return [
      {
        code: 'lagging-skin',
        value,
        bones: [owner, joint],
        vertices: misweights.map(({ vertex }) => vertex),
        misweights,
        message: `The skin of ${rig.bones[owner].name} does not follow it, but takes ${percent(taken)} of the motion of ${name}.`,
      },
    ];
  });
}

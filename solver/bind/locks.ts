// Binding again while some of the artist's weights stay: those of some bones, or those outside a region.

import type { Analysis } from '../../anatomy/analysis.ts';
import { FACE_ROLES, isDigit } from '../../anatomy/names.ts';
import { type Bone, boneNamed, deformingParent, type Rig } from '../../anatomy/rig.ts';
import { requireChoice } from '../../core/choices.ts';
import type { Character } from '../../rig/character.ts';
import { gatherWeights } from '../../rig/surface.ts';
import { Influences, mapWeights } from '../../rig/weights.ts';
import { EditScope } from '../cleanup/edit-scope.ts';
import { meetAnchors } from './anchors.ts';
import type { BindValues } from './options.ts';

const isFace = ({ role }: Bone): boolean => FACE_ROLES.includes(role);

/** On a humanoid, whatever is no part of the body swings. An animal's body has many bones of no known role. */
const isSpring = ({ role }: Bone, { humanoids }: Rig): boolean =>
  role === 'hair' || role === 'tail' || (role === 'other' && humanoids.length > 0);

/** The groups of bones that `keep` can name. */
const GROUPS = {
  face: isFace,
  spring: isSpring,
  fingers: ({ role }: Bone): boolean => isDigit(role),
} satisfies Record<string, (bone: Bone, rig: Rig) => boolean>;

/** What of the old weights a bind keeps. */
export type Locks = Pick<BindValues, 'lock' | 'keep' | 'region' | 'maxInfluences'>;

/**
 * Whether any of the old weights are to stay.
 * @example hasLocks(parseBindOptions({ keep: ['face'] })); // true
 */
export function hasLocks({ lock, keep, region }: Pick<Partial<Locks>, 'lock' | 'keep' | 'region'>): boolean {
  return Boolean(lock?.length || keep?.length || region !== undefined);
}

/**
 * The vertices and bones that a bind may change. It throws an `InputError` for an unknown bone, group or region.
 * @example const scope = scopeOfLocks(analysis, settings);
 */
export function scopeOfLocks(analysis: Analysis, { lock = [], keep = [], region }: Locks): EditScope {
  const { rig } = analysis;
  const groups = keep.map(
    (name) => GROUPS[requireChoice('group', name, Object.keys(GROUPS) as (keyof typeof GROUPS)[])],
  );
  const named = lock.map((name) => boneNamed(rig.bones, name));
  const locked = rig.bones.filter((bone) => named.includes(bone.index) || groups.some((has) => has(bone, rig)));
  return new EditScope(analysis, { region, lock: locked.map(({ name }) => name) });
}

/**
 * Puts the old weights of the scope's character back into a new bind of it, where they are locked or outside the region.
 * @example const meshes = restoreLocked(scopeOfLocks(analysis, settings), bound, 4);
 */
export function restoreLocked(scope: EditScope, bound: Character, limit: number): Character['meshes'] {
  const { character, surface, rig, weights: old } = scope.analysis;
  const { inScope, locked } = scope;
  const outside = mapWeights(old, (row, v) => (inScope[v] ? row.clear() : row.normalize()));
  const fresh = meetAnchors(surface, gatherWeights(bound.meshes, surface), outside, rig.size, limit);
  // What a locked face or spring bone does not hold goes with the bone that carries it.
  const heirs = rig.bones.map((bone) => {
    let heir = bone.index;
    while (heir >= 0 && locked[heir] && (isFace(rig.bones[heir]) || isSpring(rig.bones[heir], rig)))
      heir = deformingParent(rig, heir);
    return heir < 0 ? bone.index : heir;
  });
  const rebound = character.meshes.map((mesh, index) => mesh.weights && mesh.weights !== bound.meshes[index].weights);
  if (!rebound.includes(true)) return bound.meshes;
  const wanted = new Influences();
  const edited = scope.edit(
    (row, v) => {
      wanted.clear().addVertex(fresh, v);
      // Where the new weights are nearly all on locked bones, the old ones say who takes the rest.
      const doubt = 0.05 * Math.max(0, 1 - 20 * wanted.total((joint) => !locked[heirs[joint]]));
      row.map((value) => value * doubt);
      for (let i = 0; i < wanted.count; i++) row.add(heirs[wanted.joints[i]], wanted.values[i]);
    },
    { limit },
  );
  return bound.meshes.map((mesh, index) => (rebound[index] ? edited.meshes[index] : mesh));
}

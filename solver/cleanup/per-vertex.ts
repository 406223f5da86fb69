// Operations that look at one vertex at a time.

import { boneNamed, deformingBones, deformingParent } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { maxBy } from '../../core/numbers.ts';
import { distanceToSegment, pointAt } from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import type { Influences } from '../../rig/weights.ts';
import type { EditScope } from './edit-scope.ts';

/** Weights under this count as zero. */
export const NEARLY_ZERO = 0.001;

/**
 * Drops the influences under a threshold, but never the strongest. It does not normalise.
 * @example dropBelow(row, 0.01).normalize();
 */
export function dropBelow(row: Influences, threshold: number): Influences {
  const strongest = row.sort().values[0];
  return row.map((value) => (value >= Math.min(threshold, strongest) ? value : 0));
}

/**
 * Scales the weights of each vertex to sum to one.
 * @example const normalised = normalize(scope);
 */
export function normalize(scope: EditScope): Character {
  return scope.edit(() => undefined, { limit: Infinity });
}

/**
 * Keeps the strongest influences of each vertex.
 * @example const limited = limit(scope, { maxInfluences: 4 });
 */
export function limit(scope: EditScope, { maxInfluences }: { maxInfluences: number }): Character {
  return scope.edit(() => undefined, { limit: maxInfluences });
}

/**
 * Drops weights under NEARLY_ZERO, without normalising.
 * @example const tidy = removeZero(scope);
 */
export function removeZero(scope: EditScope): Character {
  const { chosen } = scope;
  return scope.edit(
    (row) => row.map((value, joint) => (value < NEARLY_ZERO && chosen?.[joint] !== false ? 0 : value)),
    { leaveSum: true, limit: Infinity },
  );
}

/**
 * Drops weights under a threshold, and normalises.
 * @example const pruned = prune(scope, { threshold: 0.01 });
 */
export function prune(scope: EditScope, { threshold }: { threshold: number }): Character {
  return scope.edit((row) => dropBelow(row.normalize(), threshold), { byBone: true, limit: Infinity });
}

function requireBone(
  { analysis: { character }, options, locked }: EditScope,
  bone: string | undefined,
  operation: string,
): number {
  const name = bone ?? (options.bones?.length === 1 ? options.bones[0] : undefined);
  if (name === undefined)
    throw inputError('invalid-option', (option) => `${operation} works on one bone. Name it with ${option('bone')}.`);
  if (locked[boneNamed(character.joints, name)])
    throw inputError(
      'invalid-option',
      (option) => `${operation} would change "${name}", which is locked. Take it out of ${option('lock')}.`,
    );
  return boneNamed(character.joints, name);
}

/**
 * Caps one bone's weight. The excess goes to the vertex's other bones, or else to the nearest parent or child.
 * @example const capped = clamp(scope, { bone: 'Head', max: 0.8 });
 */
export function clamp(scope: EditScope, { bone, max }: { bone: string | undefined; max: number }): Character {
  const capped = requireBone(scope, bone, 'clamp');
  const { rig, surface } = scope.analysis;
  const { locked } = scope;
  const adjoining = deformingBones(rig).filter(
    ({ index }) => !locked[index] && (deformingParent(rig, index) === capped || deformingParent(rig, capped) === index),
  );
  return scope.edit((row, vertex) => {
    const excess = row.normalize().get(capped) - max;
    if (excess <= 0) return;
    const isFree = (joint: number): boolean => joint !== capped && !locked[joint];
    const others = row.total(isFree);
    const fallback = maxBy(
      adjoining,
      ({ head, tail }) => -distanceToSegment(pointAt(surface.positions, vertex), head, tail),
    );
    if (others > 0) row.map((value, joint) => (isFree(joint) ? value * (1 + excess / others) : value)).set(capped, max);
    else if (fallback) row.add(fallback.index, excess).set(capped, max);
  });
}

/**
 * Binds the vertices in scope rigidly to one bone.
 * @example attach(new EditScope(analysis, { mesh: ['Hat'] }), { bone: 'Head' });
 */
export function attach(scope: EditScope, { bone }: { bone: string | undefined }): Character {
  const joint = requireBone(scope, bone, 'attach');
  if (!scope.options.mesh && !scope.options.region)
    throw inputError(
      'invalid-option',
      (option) => `attach needs to know what to attach. Name it with ${option('mesh')} or ${option('region')}.`,
    );
  return scope.edit((row) => row.clear().add(joint, 1), { binds: true });
}

/**
 * Marks the joints that no vertex uses, so that the writer drops them from the skin.
 * @example const { droppedJoints } = removeUnused(scope);
 */
export function removeUnused(scope: EditScope): Character {
  const { character } = scope.analysis;
  const { locked, chosen } = scope;
  const used = new Set(character.meshes.flatMap(({ weights }) => [...new Set(weights?.joints)]));
  const droppedJoints = [...character.joints.keys()].filter(
    (joint) => !used.has(joint) && !locked[joint] && chosen?.[joint] !== false,
  );
  const names = droppedJoints.map((joint) => character.joints[joint].name);
  return {
    ...scope.edit(() => undefined, { leaveSum: true, limit: Infinity }),
    droppedJoints,
    notes: [names.length > 0 ? `Dropped from the skin: ${names.join(', ')}.` : 'Every joint is used.'],
  };
}

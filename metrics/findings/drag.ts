// Skin that moves with a joint though it belongs to the part of the body before that joint.

import type { Analysis } from '../../anatomy/analysis.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { Humanoid } from '../../anatomy/rig.ts';
import { carriedBy, deformingParent, trunkBones } from '../../anatomy/rig.ts';
import { flagsOf } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import { dot, length, pointAt, subtract } from '../../core/vector.ts';
import type { Misweight } from '../misweights.ts';
import { PAINT_NOISE } from '../roughness.ts';
import type { MeasuredCode } from './kinds.ts';
import type { Observation } from './observation.ts';
import { FREE_TRAVEL, observeHeld } from './strays.ts';

/** What a joint must leave alone. */
interface Guard {
  readonly code: MeasuredCode;
  readonly joint: number;
  /** How far outside the joint's blend a vertex lies, in metres; zero for one that this guard does not cover. */
  readonly lever: (vertex: number) => number;
}

function guardsOf(analysis: Analysis, body: Humanoid): Guard[] {
  const { surface, rig, segmentation, hair } = analysis;
  const { bones } = rig;
  const inHead = carriedBy(rig, ...body.neck, ...(body.head === undefined ? [] : [body.head]));
  const inBody = carriedBy(rig, body.hips, ...body.spine);
  const trunk = trunkBones(rig);
  const onTrunk = (v: number): boolean => !hair[v] && trunk[segmentation.owner[v]];
  const from = (v: number, joint: number): Vec3 => subtract(pointAt(surface.positions, v), bones[joint].head);
  const rise = (v: number, joint: number): number => dot(from(v, joint), body.frame.up);
  const eyes = bones.filter(({ index, role }) => role === 'eye' && inBody[index]);
  const eyeLevel = (v: number): number =>
    eyes.length > 0 && rise(v, eyes[0].index) > -0.008 * rig.size ? 4 * rig.size : 0;
  return [
    ...body.arms.flatMap(({ upper }): Guard[] => [
      { code: 'torso-pull', joint: upper, lever: (v) => (onTrunk(v) ? length(from(v, upper)) : 0) },
      {
        code: 'neck-drag',
        joint: upper,
        lever: (v) => (hair[v] || inHead[segmentation.owner[v]] ? 3 * length(from(v, upper)) : 0),
      },
    ]),
    // What hangs below the hip joints, such as a skirt, may follow the legs, and so may a belt with bones of its own.
    ...body.legs.map(
      ({ upper }): Guard => ({
        code: 'hip-drag',
        joint: upper,
        lever: (v) => (onTrunk(v) && TRUNK_ROLES.includes(bones[segmentation.owner[v]].role) ? 2 * rise(v, upper) : 0),
      }),
    ),
    ...[body.head ?? []]
      .flat()
      .map((head): Guard => ({ code: 'collar-drag', joint: head, lever: (v) => (onTrunk(v) ? -rise(v, head) : 0) })),
    ...bones
      .filter(({ index, role }) => role === 'jaw' && inBody[index])
      .map(({ index }): Guard => ({ code: 'stray-influence', joint: index, lever: eyeLevel })),
  ];
}

function observeGuard(analysis: Analysis, { code, joint, lever }: Guard): Observation[] {
  const { surface, rig, segmentation, zones, hair, restMesh } = analysis;
  const members = flagsOf(carriedBy(rig, joint));
  const { vertices, weights, heldOfShell, ownsOfShell } = restMesh.kernels.findHeld(
    members,
    PAINT_NOISE,
    surface.shells.length,
  );
  // Separate pieces that move as one with a limb, such as a pauldron or a holster, are meant to.
  const carried = surface.shells.map(({ area }, shell) => ownsOfShell[shell] && heldOfShell[shell] > 0.8 * area);
  const radius = Math.max(zones.radius[joint], 0.025 * rig.size);
  const misweights: Misweight[] = [];
  weights.forEach((held, i) => {
    const vertex = vertices[i];
    if (carried[surface.shellOf[vertex]] && !hair[vertex]) return;
    const arm = lever(vertex);
    const weight = arm > 0 ? held - Math.max(PAINT_NOISE, (FREE_TRAVEL * radius) / arm) : 0;
    const own = segmentation.owner[vertex];
    if (weight > 0)
      misweights.push({ vertex, weight, holder: joint, owner: members[own] ? deformingParent(rig, joint) : own });
  });
  return misweights.length > 0
    ? [
        observeHeld(
          analysis,
          code,
          misweights.sort((a, b) => b.weight - a.weight),
        ),
      ]
    : [];
}

/**
 * Arms that pull the chest wall, neck or hair, legs that pull the waist, a head that pulls the collar and a jaw that pulls the eyes.
 * @example const codes = observeDrag(analysis).map(({ code }) => code);
 */
export function observeDrag(analysis: Analysis): Observation[] {
  return analysis.rig.humanoids
    .flatMap((body) => guardsOf(analysis, body))
    .flatMap((guard) => observeGuard(analysis, guard));
}

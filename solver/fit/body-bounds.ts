// How much of a vertex each part of a humanoid may hold, by how far from its joint that vertex is.

import type { Role } from '../../anatomy/names.ts';
import { carriedBy, type Humanoid, type Limb, trunkBones } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { smoothstep } from '../../core/numbers.ts';
import { distance, distanceToSegment, dot, pointAt, subtract } from '../../core/vector.ts';
import type { LegShares } from './pelvis.ts';

/** An upper bound on the summed weight of some bones. */
export interface Allowance {
  /** A flag for each bone. */
  readonly members: readonly boolean[];
  /** The most that they may hold of a vertex. */
  readonly at: (vertex: number) => number;
}

const COLLAR_ROLES: readonly Role[] = ['chest', 'clavicle', 'spine', 'upper-arm'];

/**
 * The bounds on the arms, legs, head, neck and trunk of one body, which have no bone in common.
 * @example const allowances = allowancesOf(rigged, body, legSharesOf(cloth, body));
 */
export function allowancesOf(rigged: RiggedSurface, body: Humanoid, shares: LegShares | undefined): Allowance[] {
  const { surface, rig } = rigged;
  const { bones } = rig;
  const { owner, depth, radius } = rigged.segmentation;
  const { head } = body;
  const inBody = carriedBy(rig, body.hips, ...body.spine);
  const inLegs = carriedBy(rig, ...body.legs.map(({ upper }) => upper));
  const inHead = carriedBy(rig, head ?? -1);
  const aboveChest = carriedBy(rig, ...body.neck, head ?? -1);
  const trunk = trunkBones(rig);
  const from = (v: number, bone: number, end: number): number =>
    distanceToSegment(pointAt(surface.positions, v), bones[bone].head, bones[end].head);
  const rise = (v: number, bone: number): number =>
    dot(subtract(pointAt(surface.positions, v), bones[bone].head), body.frame.up);

  // The ribcage and the neck keep their shape when an arm is raised.
  const arm = ({ upper, lower }: Limb): Allowance => {
    const thickness = Math.max(radius[upper], 0.025 * rig.size);
    return {
      members: carriedBy(rig, upper),
      at: (v: number): number => {
        if (aboveChest[owner[v]]) return 0.86 * smoothstep(3, 1, from(v, upper, lower) / thickness);
        if (!trunk[owner[v]] && !inLegs[owner[v]]) return 1;
        const fromShoulder = distance(pointAt(surface.positions, v), bones[upper].head);
        return 0.86 * smoothstep(4, 1.2, Math.max(from(v, upper, lower), 0.8 * fromShoulder) / thickness);
      },
    };
  };
  const leg = ({ upper, lower }: Limb): Allowance => {
    const members = carriedBy(rig, upper);
    const ankles = bones.filter(({ parent }) => parent === lower);
    return {
      members,
      at: (v: number): number => {
        const most = shares?.most[v] ?? 1;
        if (!inLegs[owner[v]] || members[owner[v]]) return most;
        // On the other leg, it holds only what lies about as near to it: the middle of a skirt.
        const nearest = Math.min(from(v, upper, lower), ...ankles.map(({ index }) => from(v, lower, index)));
        return most * 0.5 * smoothstep(2.1, 1, nearest / depth[v] || 0);
      },
    };
  };
  // The skull is rigid from a little above its joint.
  const besideSkull = (v: number): number =>
    head !== undefined && inHead[owner[v]] ? smoothstep(1, -0.7, rise(v, head) / radius[head] || 0) : 1;
  return [
    ...body.arms.map(arm),
    ...body.legs.map(leg),
    {
      members: inHead,
      at: (v: number): number =>
        head !== undefined && inBody[owner[v]] && COLLAR_ROLES.includes(bones[owner[v]].role)
          ? 0.86 * smoothstep(-0.16, -0.04, rise(v, head) / rig.size)
          : 1,
    },
    { members: bones.map(({ index }) => body.neck.includes(index)), at: besideSkull },
    {
      members: shares?.inTrunk ?? bones.map(({ index }) => body.spine.includes(index)),
      at: (v: number): number => Math.min(1 - (shares?.least[v] ?? 0), besideSkull(v)),
    },
  ];
}

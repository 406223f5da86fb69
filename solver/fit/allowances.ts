// How much of a vertex a limb may hold outside its own skin, by how far from its joint that vertex is.

import type { Role } from '../../anatomy/names.ts';
import { carriedBy, type Humanoid, type Limb } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import type { Segmentation } from '../../anatomy/segmentation.ts';
import { smoothstep } from '../../core/numbers.ts';
import { distance, distanceToSegment, dot, pointAt, subtract } from '../../core/vector.ts';

/** An upper bound on one limb's weight outside its own skin. */
export interface Allowance {
  readonly kind: 'torso-pull' | 'neck-drag' | 'hip-drag' | 'cross-limb' | 'collar-drag';
  /** The root of the limb, and a flag for each bone of it. */
  readonly bone: number;
  readonly members: readonly boolean[];
  /** For each bone, whether its skin is the place that this rule guards. */
  readonly guarded: readonly boolean[];
  /** The most that the limb may hold of a guarded vertex. */
  readonly at: (vertex: number) => number;
}

/** What a limb may hold however far away, which leaves a blend its faint tail. */
const FAINT = 0.18;

const falling = (from: number, to: number, value: number, start: number = 1): number =>
  FAINT + (start - FAINT) * (1 - smoothstep(from, to, value));

function bodyAllowances(rigged: RiggedSurface, body: Humanoid, segmentation: Segmentation): Allowance[] {
  const { surface, rig } = rigged;
  const { bones } = rig;
  const { depth, radius } = segmentation;
  const inBody = carriedBy(rig, body.hips, ...body.spine);
  const inLimbs = carriedBy(rig, ...[...body.arms, ...body.legs].map((limb) => limb.upper));
  const inHead = carriedBy(rig, ...body.neck, ...(body.head === undefined ? [] : [body.head]));
  const trunk = bones.map(({ index }) => inBody[index] && !inLimbs[index] && !inHead[index]);
  const from = (v: number, bone: number, end: number): number =>
    distanceToSegment(pointAt(surface.positions, v), bones[bone].head, bones[end].head);
  const rise = (v: number, bone: number): number =>
    dot(subtract(pointAt(surface.positions, v), bones[bone].head), body.frame.up);
  const rule = (kind: Allowance['kind'], bone: number, guarded: boolean[], at: Allowance['at']): Allowance => ({
    kind,
    bone,
    members: carriedBy(rig, bone),
    guarded,
    at,
  });

  const armRules = ({ upper, lower }: Limb): Allowance[] => {
    const reach = (v: number): number => from(v, upper, lower) / Math.max(radius[upper], 0.025 * rig.size);
    const belowShoulder = (v: number): number =>
      distance(pointAt(surface.positions, v), bones[upper].head) / Math.max(radius[upper], 0.025 * rig.size);
    return [
      rule('torso-pull', upper, trunk, (v) => falling(1.2, 3.6, Math.max(reach(v), 0.8 * belowShoulder(v)))),
      rule('neck-drag', upper, inHead, (v) => falling(1, 2.6, reach(v))),
    ];
  };
  const legRules = ({ upper, lower }: Limb): Allowance[] => {
    const others = body.legs.filter((leg) => leg.upper !== upper);
    return [
      rule('hip-drag', upper, trunk, (v) => falling(0, 2.5, rise(v, upper) / Math.max(radius[upper], 0.04 * rig.size))),
      rule('cross-limb', upper, carriedBy(rig, ...others.map((leg) => leg.upper)), (v) => {
        const nearest = Math.min(
          from(v, upper, lower),
          ...bones.filter(({ parent }) => parent === lower).map((next) => from(v, lower, next.index)),
        );
        return falling(1, 1.9, nearest / depth[v], 0.6);
      }),
    ];
  };
  const collarRoles: Role[] = ['chest', 'clavicle', 'spine', 'upper-arm'];
  const { head } = body;
  const collar =
    head === undefined
      ? []
      : [
          rule(
            'collar-drag',
            head,
            bones.map((bone) => inBody[bone.index] && collarRoles.includes(bone.role)),
            (v) => falling(0.04, 0.14, -rise(v, head) / rig.size),
          ),
        ];
  return [...body.arms.flatMap(armRules), ...body.legs.flatMap(legRules), ...collar];
}

/**
 * The anatomical bounds of every humanoid in a rig.
 * @example const allowances = allowancesOf(analysis);
 */
export function allowancesOf(rigged: RiggedSurface): Allowance[] {
  const { rig } = rigged;
  return rig.humanoids.flatMap((body) => bodyAllowances(rigged, body, rigged.segmentation));
}

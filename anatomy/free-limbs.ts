// The parts of a body that should hang free of the rest, and how thick they are.

import { clamp, quantile, range } from '../core/numbers.ts';
import { rotate, rotationAbout } from '../core/transform.ts';
import { direction, distance, lerp, parameterAlong, perpendicularTo, type Vec3 } from '../core/vector.ts';
import { lengthOfLine } from '../geometry/polyline.ts';
import { carriedBy, type Rig } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** An arm, a leg or a digit. Lengths are in metres. */
export interface FreeLimb {
  readonly kind: 'arm' | 'leg' | 'digit';
  /** Such as "left arm". */
  readonly name: string;
  /** Its main bones, from the body outward. */
  readonly bones: readonly number[];
  /** For each bone of the rig, whether the limb carries it. */
  readonly carries: readonly boolean[];
  /** The joints and the tip, and the length of that line. */
  readonly axis: readonly Vec3[];
  readonly length: number;
  /** How far along the axis a cut puts the armpit, the crotch or the web, and how far it may lie without being a fault. */
  readonly web: number;
  readonly slack: number;
}

/** The `web` and the `slack` of each kind, as fractions of its first bone. An animal's first bone lies in its trunk. */
const WEBS = {
  arm: [0.33, 0.55],
  leg: [0.25, 0.45],
  animal: [1, 1.3],
  finger: [0.25, 0.9],
  thumb: [1.15, 1.6],
} as const;

/**
 * The arms and legs of a rig, and then its digits. Wings and fins are left out, as they are meant to be webbed.
 * @example const arms = findFreeLimbs(rig).filter(({ kind }) => kind === 'arm');
 */
export function findFreeLimbs(rig: Rig): FreeLimb[] {
  const limb = (kind: FreeLimb['kind'], name: string, bones: readonly number[], webs: readonly number[]): FreeLimb => {
    const axis = [...bones.map((bone) => rig.bones[bone].head), rig.bones[bones[bones.length - 1]].tail];
    const carries = carriedBy(rig, bones[0]);
    const length = lengthOfLine(axis);
    // A finger of one or two bones has its web where it would with three.
    const first = Math.min(distance(axis[0], axis[1]), kind === 'digit' ? 0.45 * length : length);
    return { kind, name, bones, carries, axis, length, web: webs[0] * first, slack: webs[1] * first };
  };
  return [
    ...(['arm', 'leg'] as const).flatMap((kind) =>
      rig.humanoids
        .flatMap(({ arms, legs }) => (kind === 'arm' ? arms : legs))
        .map(({ side, upper, lower, end }) =>
          limb(kind, `${side} ${kind}`, [...new Set([upper, lower, end])], WEBS[kind]),
        ),
    ),
    ...(rig.creature?.appendages ?? [])
      .filter(({ kind, joints }) => kind !== 'wing' && kind !== 'fin' && joints.length > 1)
      .map(({ kind, side, joints }) => limb(kind === 'arm' ? 'arm' : 'leg', `${side} ${kind}`, joints, WEBS.animal)),
    ...rig.hands.flatMap(({ side, digits }) =>
      digits.map(({ name, bones }) =>
        name === 'thumb'
          ? limb('digit', `${side} thumb`, bones, bones.length > 2 ? WEBS.thumb : WEBS.finger)
          : limb('digit', `${side} ${name} finger`, bones, WEBS.finger),
      ),
    ),
  ].filter(({ length, slack }) => length > slack);
}

/** The point of a limb's axis that is nearest to another. */
export interface AxisPoint {
  readonly point: Vec3;
  /** The length of the axis up to it, in metres. It is negative before the limb, and goes on past its tip. */
  readonly arc: number;
  /** The unit direction of the axis there. */
  readonly tangent: Vec3;
}

/**
 * Projects a point on a limb's axis.
 * @example const isFree = projectOnLimb(limb, point).arc > limb.web;
 */
export function projectOnLimb({ axis }: FreeLimb, from: Vec3): AxisPoint {
  let [least, start] = [Infinity, 0];
  let nearest: AxisPoint = { point: axis[0], arc: 0, tangent: [0, 1, 0] };
  for (let i = 1; i < axis.length; i++) {
    const [along, span] = [parameterAlong(from, axis[i - 1], axis[i]), distance(axis[i - 1], axis[i])];
    const point = lerp(axis[i - 1], axis[i], clamp(along, 0, 1));
    if (distance(from, point) < least) {
      least = distance(from, point);
      const arc = start + span * clamp(along, i === 1 ? -Infinity : 0, i === axis.length - 1 ? Infinity : 1);
      nearest = { point, arc, tangent: direction(axis[i - 1], axis[i], nearest.tangent) };
    }
    start += span;
  }
  return nearest;
}

const [STATIONS, RAYS] = [4, 8];

/** The radius of the body round a bone, in metres, at a fraction of the bone's length. */
export type Girth = (bone: number, along: number) => number;

/**
 * Measures the body from inside with rays, so that skin which merely lies near a bone does not count. A bone is measured
 * when it is first asked for.
 * @example const radius = measureGirth(analysis)(forearm, 0.5);
 */
export function measureGirth({ surface, rig, segmentation }: RiggedSurface): Girth {
  const radii: number[][] = [];
  const measure = (bone: number): number[] => {
    const { head, tail } = rig.bones[bone];
    const axis = direction(head, tail, rig.frame.up);
    const across = perpendicularTo(axis);
    const rays = range(RAYS).map((step) => rotate(rotationAbout(axis, (360 * (step + 0.5)) / RAYS), across));
    const own = Math.max(segmentation.radius[bone], 1e-4 * rig.size);
    return range(STATIONS).map((station) => {
      const from = lerp(head, tail, (station + 0.5) / STATIONS);
      const walls = rays.flatMap(
        (ray) => surface.bvh.cast(from, ray, { facing: 'back', far: 3 * own })?.distance ?? [],
      );
      return walls.length < RAYS / 2 ? own : Math.max(quantile(walls, 0.5), 0.25 * own);
    });
  };
  return (bone: number, along: number): number => {
    radii[bone] ??= measure(bone);
    return radii[bone][clamp(Math.floor(along * STATIONS), 0, STATIONS - 1) || 0];
  };
}

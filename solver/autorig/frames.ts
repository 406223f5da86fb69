// The ways in which a body may stand: each axis as up, with each upright plane as its middle.

import type { BodyFrame } from '../../anatomy/rig.ts';
import { type Plane, reflect } from '../../anatomy/skeleton/symmetry.ts';
import { maxBy, range, sum } from '../../core/numbers.ts';
import { rotate, rotationAbout } from '../../core/transform.ts';
import { AXES, cross, dot, perpendicularTo, scale, type Vec3 } from '../../core/vector.ts';
import type { Shape } from './shape.ts';

/** A way to stand, and how likely it is before any plan is fitted, from 0 to 1. */
export interface Stance {
  readonly frame: BodyFrame;
  readonly likelihood: number;
}

/** glTF has Y up, and most other tools Z. */
const upLikelihood = (up: Vec3): number => (up[1] > 0.5 ? 1 : up[2] > 0.5 ? 0.8 : 0.65);
/** A plane that is not along an axis must be this much more symmetric than those that are. */
const TURNED_MARGIN = 0.03;
const BALLS = 200;

/** A plane, with how much of the body is mirrored in it, from 0 to 1. */
interface MirrorPlane extends Plane {
  readonly symmetry: number;
}

/** The best plane with a normal. Thick parts count most, because a trunk stays symmetric whatever the limbs do. */
function mirrorPlaneAcross({ balls, depthAt, cell }: Shape, normal: Vec3, shifts: readonly number[]): MirrorPlane {
  const thick = balls.slice(0, BALLS);
  const weights = thick.map(({ area, radius }) => area * radius);
  const total = sum(weights) || 1;
  const offset = sum(thick.map(({ centre }, i) => weights[i] * dot(centre, normal))) / total;
  const planes = shifts.map((shift) => {
    const plane = { normal, centre: scale(normal, offset + shift * cell) };
    const matches = thick.map(({ centre, radius }) => Math.min(1, depthAt(reflect(centre, plane)) / radius) ** 2);
    return { ...plane, symmetry: sum(matches.map((match, i) => match * weights[i])) / total };
  });
  return maxBy(planes, ({ symmetry }) => symmetry) as MirrorPlane;
}

function mirrorPlanesAbout(shape: Shape, up: Vec3): MirrorPlane[] {
  const first = perpendicularTo(up, [1, 0, 0], [0, 0, 1]);
  const shifts = range(21).map((step) => (step % 2 ? step + 1 : -step) / 2);
  const turned = (degrees: number): Vec3 => rotate(rotationAbout(up, degrees), first);
  const bestOf = (angles: number[]): number =>
    maxBy(angles, (degrees) => mirrorPlaneAcross(shape, turned(degrees), [0]).symmetry) as number;
  const coarse = bestOf(range(30).map((step) => 6 * step));
  // Spread wings are nearly as symmetric along their span as across it, so the plane square to the best is tried too.
  const best = [coarse, coarse + 90].map((near) =>
    mirrorPlaneAcross(shape, turned(bestOf(range(13).map((step) => near + step - 6))), shifts),
  );
  const square = [first, cross(first, up)].map((normal) => mirrorPlaneAcross(shape, normal, shifts));
  return square.every(({ symmetry }) => best[0].symmetry > symmetry + TURNED_MARGIN) ? [...square, ...best] : square;
}

/**
 * The same frame, facing the other way.
 * @example const backward = turnedRound(frame);
 */
export function turnedRound(frame: BodyFrame): BodyFrame {
  return { ...frame, left: scale(frame.left, -1), forward: scale(frame.forward, -1) };
}

/**
 * The stances to try. Each faces the way that is usual for its up axis: +Z with Y up, and -Y with Z up.
 * @example const [likeliest] = stancesOf(shape);
 */
export function stancesOf(shape: Shape): Stance[] {
  const planes = AXES.filter((axis) => sum(axis) > 0).flatMap((axis) =>
    mirrorPlanesAbout(shape, axis).map((plane) => ({ ...plane, axis })),
  );
  const most = Math.max(...planes.map(({ symmetry }) => symmetry), 1e-9);
  return planes
    .flatMap(({ axis, normal, centre, symmetry }) =>
      [axis, scale(axis, -1)].map((up): Stance => {
        const frame = { up, left: normal, forward: cross(normal, up), centre };
        return {
          frame: dot(frame.forward, [0.01, -0.1, 1]) < 0 ? turnedRound(frame) : frame,
          likelihood: upLikelihood(up) * Math.sqrt(symmetry / most),
        };
      }),
    )
    .sort((a, b) => b.likelihood - a.likelihood);
}

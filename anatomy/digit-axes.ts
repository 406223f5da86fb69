import { clamp } from '../core/numbers.ts';
import { distance, distanceToSegment, parameterAlong, type Vec3 } from '../core/vector.ts';
import type { Digit, Rig } from './rig.ts';

/**
 * A finger as a polyline from its knuckle to its tip. Lengths are in metres.
 * @example
 * const axis = new DigitAxis(rig, hand.digits[1]);
 * axis.arcAt(point) / axis.length; // 0 at the knuckle, 1 at the tip
 */
export class DigitAxis {
  readonly points: readonly Vec3[];
  /** The length along the line at each of its points. */
  readonly arcs: readonly number[];

  constructor(
    { bones }: Rig,
    readonly digit: Digit,
  ) {
    this.points = [...digit.bones.map((bone) => bones[bone].head), bones[digit.bones[digit.bones.length - 1]].tail];
    const arcs = [0];
    for (let i = 1; i < this.points.length; i++) arcs.push(arcs[i - 1] + distance(this.points[i - 1], this.points[i]));
    this.arcs = arcs;
  }

  get length(): number {
    return this.arcs[this.arcs.length - 1];
  }

  distanceTo(point: Vec3): number {
    let least = Infinity;
    for (let i = 1; i < this.points.length; i++)
      least = Math.min(least, distanceToSegment(point, this.points[i - 1], this.points[i]));
    return least;
  }

  /** How far along the line a point lies: negative before the knuckle, and continuous round the outside of a bend. */
  arcAt(point: Vec3): number {
    const { points, arcs } = this;
    const least = this.distanceTo(point);
    let total = 0;
    let totalWeight = 0;
    for (let i = 1; i < points.length; i++) {
      const weight = Math.max(0, 1.15 - distanceToSegment(point, points[i - 1], points[i]) / (least || 1e-30));
      const along = clamp(
        parameterAlong(point, points[i - 1], points[i]),
        i === 1 ? -Infinity : 0,
        i === points.length - 1 ? Infinity : 1,
      );
      total += weight * (arcs[i - 1] + along * (arcs[i] - arcs[i - 1]));
      totalWeight += weight;
    }
    return total / totalWeight;
  }
}

import type { Analysis } from '../../anatomy/analysis.ts';
import { addScaled, distanceBetween, ORIGIN, pointAt, scale, type Vec3 } from '../../core/vector.ts';
import { dominantJoint, weightOf } from '../../rig/weights.ts';

/** Sums over the skin of one joint. */
interface Tally {
  area: number;
  moment: Vec3;
  /** Over the edges: the change of its weight times their length, and the square of that change. */
  run: number;
  rise: number;
  readonly touching: Set<number>;
}

/** A fainter weight does not join the skin of two joints. */
const JOINING_WEIGHT = 0.1;

function tally({ surface, weights, judged, character }: Analysis): Tally[] {
  const { offsets, joints, values } = weights;
  const { positions, areas, topology } = surface;
  const tallies = character.joints.map(
    (): Tally => ({ area: 0, moment: ORIGIN, run: 0, rise: 0, touching: new Set() }),
  );
  for (let v = 0; v < surface.vertexCount; v++) {
    for (let i = offsets[v]; judged[v] && i < offsets[v + 1]; i++) {
      const own = tallies[joints[i]];
      own.area += values[i] * areas[v];
      own.moment = addScaled(own.moment, pointAt(positions, v), values[i] * areas[v]);
      for (let entry = topology.offsets[v]; entry < topology.offsets[v + 1]; entry++) {
        const next = topology.neighbours[entry];
        const fall = Math.max(0, values[i] - weightOf(weights, next, joints[i]));
        own.run += fall * distanceBetween(positions, v, next);
        own.rise += fall * fall;
        const other = dominantJoint(weights, next);
        if (values[i] < JOINING_WEIGHT || other < 0 || other === joints[i]) continue;
        own.touching.add(other);
        tallies[other].touching.add(joints[i]);
      }
    }
  }
  return tallies;
}

/**
 * The skin that each joint holds by its weights, in the bind pose. It is measured when it is first asked for.
 * @example const neighbours = new HeldSkin(analysis).touching(joint);
 */
export class HeldSkin {
  #tallies: Tally[] | undefined;

  constructor(private readonly analysis: Analysis) {}

  #of(joint: number): Tally {
    this.#tallies ??= tally(this.analysis);
    return this.#tallies[joint];
  }

  /** In square metres. */
  area(joint: number): number {
    return this.#of(joint).area;
  }

  /** The centroid, in metres. */
  centre(joint: number): Vec3 {
    return scale(this.#of(joint).moment, 1 / (this.area(joint) || 1));
  }

  /** The distance in metres over which the joint's weight falls from 1 to 0; 0 for a rigid piece. */
  blendWidth(joint: number): number {
    const { run, rise } = this.#of(joint);
    // Where the weight never falls far, as on a faint helper, its slope says little.
    return run / Math.max(rise, 1);
  }

  /** The joints whose skin is joined to this one's. */
  touching(joint: number): ReadonlySet<number> {
    return this.#of(joint).touching;
  }
}

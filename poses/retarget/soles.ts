// The points that a character stands on, to keep them out of the floor.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy, hasEnd, type Rig } from '../../anatomy/rig.ts';
import { indicesWhere, sum } from '../../core/numbers.ts';
import { conjugate, type Matrix, type Rotation, rotate } from '../../core/transform.ts';
import { addScaled, distance, dot, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { skinOnce } from '../../rig/skinning.ts';
import { pickWeights } from '../../rig/weight-sets.ts';
import { buildWeights, type Weights, weightOfSet } from '../../rig/weights.ts';

/** A denser foot is thinned out to about this many points. */
const MOST_POINTS = 4000;

/**
 * The joints of each leg that bears a body, from the hip down: a humanoid's to the ankle, an animal's to its end.
 * @example legsOf(rig).length; // 4 for a horse
 */
export function legsOf({ humanoids, creature }: Rig): (readonly number[])[] {
  return creature
    ? creature.appendages.filter(({ kind }) => kind.endsWith('leg')).map(({ joints }) => joints)
    : (humanoids[0]?.legs.map(({ upper, lower, end }) => [upper, lower, end]) ?? []);
}

/**
 * The mean length of the legs in metres, or 0 for a body without any.
 * @example const scale = legLengthOf(heroRig) / legLengthOf(mocapRig);
 */
export function legLengthOf(rig: Rig): number {
  const legs = legsOf(rig);
  const footless = rig.humanoids[0]?.legs.filter((leg) => !hasEnd(leg)).map(({ lower }) => rig.bones[lower]) ?? [];
  const lengths = legs.flatMap((leg) =>
    leg.slice(1).map((bone, i) => distance(rig.bones[leg[i]].head, rig.bones[bone].head)),
  );
  return (sum(lengths) + sum(footless.map(({ head, tail }) => distance(head, tail)))) / (legs.length || 1);
}

/**
 * The skin of the feet. A skeleton with no skin gets a flat sole under the joints of each foot.
 * @example const height = new Soles(analysis, turns, rig.frame.up).lowest(pose.matrices);
 */
export class Soles {
  readonly #points: Float32Array;
  readonly #weights: Weights;

  /** `turns` take each bone to the neutral pose, in which the soles are level with the floor. */
  constructor(
    { rig, surface, weights }: Analysis,
    turns: readonly Rotation[],
    private readonly up: Vec3,
  ) {
    const ankles = legsOf(rig).map((leg) => leg[Math.min(rig.creature ? 1 : 2, leg.length - 1)]);
    const onFoot = carriedBy(rig, ...ankles);
    const skin = indicesWhere(surface.vertexCount, (v) => weightOfSet(weights, v, onFoot) > 0.3);
    if (skin.length > 0) {
      const stride = Math.ceil(skin.length / MOST_POINTS);
      const chosen = Uint32Array.from(skin.filter((_, i) => i % stride === 0));
      this.#points = Float32Array.from([...chosen].flatMap((v) => pointAt(surface.positions, v)));
      this.#weights = pickWeights(weights, chosen);
      return;
    }
    const feet = rig.creature ? legsOf(rig).map((leg) => leg[leg.length - 1]) : ankles;
    const soles = feet.flatMap((ankle) => {
      const carried = carriedBy(rig, ankle);
      const joints = rig.bones.filter(({ index, role }) => carried[index] && role !== 'helper');
      const heights = joints.map(({ head }) => dot(rotate(turns[ankle], subtract(head, rig.bones[ankle].head)), up));
      const ground = surface.vertexCount > 0 ? dot(subtract(surface.bounds.low, rig.bones[ankle].head), up) : 0;
      const sole = Math.min(...heights, Math.max(ground, -0.25 * legLengthOf(rig)));
      return joints.map(({ index, head }, i) => ({
        bone: index,
        point: addScaled(head, rotate(conjugate(turns[ankle]), up), sole - heights[i]),
      }));
    });
    this.#points = Float32Array.from(soles.flatMap(({ point }) => point));
    this.#weights = buildWeights(soles.length, (row, v) => row.add(soles[v].bone, 1));
  }

  /** The height of the lowest point in a pose, in metres. */
  lowest(matrices: readonly Matrix[]): number {
    const posed = skinOnce(this.#points, this.#weights, matrices, 'linear');
    const [x, y, z] = this.up;
    let least = Infinity;
    for (let i = 0; i < 3 * (this.#weights.offsets.length - 1); i += 3)
      least = Math.min(least, x * posed[i] + y * posed[i + 1] + z * posed[i + 2]);
    return least;
  }
}

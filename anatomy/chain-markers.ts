// Markers as chains of joints: all of a creature's, and a humanoid's tail, wings and ears.

import { inputError } from '../core/errors.ts';
import { cross, distance, dot, length, normalize, scale, type Vec3 } from '../core/vector.ts';
import type { BodyFrame } from './rig.ts';
import { reflect } from './skeleton/symmetry.ts';

/** The plans that a skeleton can be built to, beside the humanoid's. */
export const CREATURE_BODIES = ['quadruped', 'bird', 'biped', 'serpent', 'generic'] as const;
/** One of `CREATURE_BODIES`. */
export type CreatureBody = (typeof CREATURE_BODIES)[number];

/**
 * Chains of bones by name, each as its joints and then its tip, in metres. A name that ends in `.L` or `.R` has a side,
 * and is mirrored unless the other side is given too.
 */
export type Chains = Readonly<Record<string, readonly Vec3[]>>;

/** The markers of anything but a humanoid. The `spine` chain starts at the root, and runs toward the head. */
export interface CreatureMarkers {
  readonly body: CreatureBody;
  /** The directions of the body. The defaults are +Y and +Z. */
  readonly up?: Vec3 | undefined;
  readonly forward?: Vec3 | undefined;
  readonly chains: Chains;
  readonly chin?: undefined;
  readonly neck?: undefined;
  readonly spineRoot?: undefined;
  readonly left?: undefined;
  readonly right?: undefined;
}

/**
 * Moves every point of some chains.
 * @example mapChains(markers.chains, (point) => scale(point, 0.01));
 */
export function mapChains(chains: Chains, change: (point: Vec3) => Vec3): Chains {
  return Object.fromEntries(Object.entries(chains).map(([name, points]) => [name, points.map(change)]));
}

/**
 * The directions of a creature. Its mirror plane runs through the start of its spine.
 * @example frameOfCreature(markers).left; // [1, 0, 0]
 */
export function frameOfCreature({ up: given = [0, 1, 0], forward = [0, 0, 1], chains }: CreatureMarkers): BodyFrame {
  if (!chains.spine?.[0]) throw inputError('invalid-file', 'The chain "spine" is missing. Give it under "chains".');
  const [up, left] = [normalize(given), normalize(cross(given, forward))];
  if (length(left) === 0) throw inputError('invalid-file', '"up" and "forward" must be two different directions.');
  return { up, left, forward: cross(left, up), centre: scale(left, dot(chains.spine[0], left)) };
}

/**
 * Adds the mirror image of each chain that only one side has, and refuses a chain with a bone of no length.
 * @example Object.keys(completeChains({ 'ear.L': ear }, frame)); // ['ear.L', 'ear.R']
 */
export function completeChains(chains: Chains, { left: normal, centre }: BodyFrame): Chains {
  return Object.fromEntries(
    Object.entries(chains).flatMap(([name, points]) => {
      if (points.length < 2 || points.some((point, i) => i > 0 && distance(point, points[i - 1]) === 0))
        throw inputError('invalid-file', `The chain "${name}" needs two points or more, each apart from the next.`);
      const twin = name.replace(/\.[LR]$/, (side) => (side === '.L' ? '.R' : '.L'));
      const image = points.map((point) => reflect(point, { normal, centre }));
      return [[name, points], ...(Object.hasOwn(chains, twin) ? [] : [[twin, image]])];
    }),
  );
}

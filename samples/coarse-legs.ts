import { radians, range } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type MeshSketch, type Shape, withRightSide } from './assemble.ts';

const SIDES = 10;
/** The height and the radius of each edge loop, in metres. */
const LOOPS = [
  [0.04, 0.04],
  [0.3, 0.055],
  [0.7, 0.07],
  [0.95, 0.08],
] as const;

function legAt(x: number): Shape {
  const points = LOOPS.flatMap(([y, radius]) =>
    range(SIDES).map((side): Vec3 => {
      const angle = radians((360 * side) / SIDES);
      return [x + radius * Math.sin(angle), y, radius * Math.cos(angle)];
    }),
  );
  const walls = range(points.length - SIDES).map((i) => {
    const next = i - (i % SIDES) + ((i + 1) % SIDES);
    return [i, next, next + SIDES, i + SIDES];
  });
  return { points, faces: [...walls, range(SIDES).reverse(), range(SIDES).map((i) => points.length - SIDES + i)] };
}

/**
 * A person's skeleton with only the legs modelled, and no edge loop near the knees.
 * @example const legs = coarseLegsSample();
 */
export function coarseLegsSample(): Character {
  const joints = withRightSide([
    ['hips', undefined, [0, 0.98, 0]],
    ['spine', 'hips', [0, 1.2, 0]],
    ['head', 'spine', [0, 1.55, 0]],
    ['upper_arm.L', 'spine', [0.19, 1.41, 0]],
    ['forearm.L', 'upper_arm.L', [0.45, 1.41, 0]],
    ['hand.L', 'forearm.L', [0.7, 1.41, 0]],
    ['thigh.L', 'hips', [0.1, 0.92, 0]],
    ['shin.L', 'thigh.L', [0.1, 0.5, 0.005]],
    ['foot.L', 'shin.L', [0.1, 0.06, 0]],
  ]);
  const leg = (name: string, x: number): MeshSketch => ({ name, shape: legAt(x), colour: [0.8, 0.6, 0.48] });
  return assemble('coarse-legs', joints, [leg('LeftLeg', 0.1), leg('RightLeg', -0.1)]);
}

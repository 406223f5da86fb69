import type { Character, Mesh } from '../rig/character.ts';
import { Influences, mapWeights, type Weights } from '../rig/weights.ts';

/** Float32 sums are closer to one than this. */
const ROUNDING = 1e-5;

/**
 * The character as a file would hold it, but with the locked bones as they are: the weights of the meshes that differ
 * from `before` sum to one. If they do already, it is `character` itself.
 * @example const saved = normaliseEdits(painted, opened, [thigh]);
 */
export function normaliseEdits(character: Character, before: Character, locked: readonly number[]): Character {
  const isLocked = (joint: number): boolean => locked.includes(joint);
  const scratch = new Influences();
  const isOff = (row: Influences): boolean => row.count > 0 && Math.abs(row.total() - 1) > ROUNDING;
  const needsIt = (weights: Weights): boolean =>
    weights.offsets.subarray(1).some((_, vertex) => isOff(scratch.clear().addVertex(weights, vertex)));
  const normalise = (row: Influences): unknown => {
    if (!isOff(row)) return row;
    const held = row.total(isLocked);
    const free = row.total() - held;
    // Where the locked bones alone cannot sum to one, no file can keep them.
    if (free <= 0 || held > 1) return row.normalize();
    return row.map((value, joint) => (isLocked(joint) ? value : (value * (1 - held)) / free));
  };
  const meshes = character.meshes.map((mesh, index): Mesh => {
    const { weights } = mesh;
    return weights && weights !== before.meshes[index].weights && needsIt(weights)
      ? { ...mesh, weights: mapWeights(weights, normalise) }
      : mesh;
  });
  return meshes.every((mesh, index) => mesh === character.meshes[index]) ? character : { ...character, meshes };
}

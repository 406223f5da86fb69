import type { Character } from '../../rig/character.ts';
import { assertInfluenceLimit, assertRigidMotion, assertSeamsClosed, assertValidWeights } from '../../testing/index.ts';

/** All that `skinproof/testing` asks of any bound character. The copies of a vertex must agree exactly. */
export function assertSound(character: Character, maxInfluences: number = 4): void {
  const bare = character.meshes.find(({ weights }) => !weights);
  if (bare) throw new Error(`${bare.name} has no weights.`);
  assertValidWeights(character);
  assertInfluenceLimit(character, maxInfluences);
  assertSeamsClosed(character, 0);
  assertRigidMotion(character);
}

// Weights for skin that has been cut. The old ones blend across the bridge that is gone, so they are replaced there.

import type { Analysis } from '../../anatomy/analysis.ts';
import { smoothstep } from '../../core/numbers.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { type Character, vertexCountOf } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import type { MadeCut } from './cut-limbs.ts';

/** New weights give way to the old between these distances from a cut, in radii of the limb. */
const FADE = [1, 2.5] as const;
/** Where old and new weights disagree by this much on what the limb holds, the old ones came across the bridge. */
const DISAGREEMENT = 0.05;
/** Distance counts for this much over such skin, so that the new weights reach as far as the bridge's did. */
const ACROSS_BLEED = 0.2;

/**
 * The character with `fresh` weights round the cuts, which fade into its own. Farther off, those stay bit
 * for bit. `given` is the character before the cuts.
 * @example const weighted = blendRoundCuts(parted, hero, made, rebound.weights, 4);
 */
export function blendRoundCuts(
  analysis: Analysis,
  given: Character,
  cuts: readonly MadeCut[],
  fresh: Weights,
  limit: number,
): Character {
  const { character, surface, weights } = analysis;
  const shares = new Float32Array(surface.vertexCount);
  const { meshOf, meshStart, firstCopy, weldedOf } = surface;
  const isNew = (v: number): boolean => firstCopy[v] - meshStart[meshOf[v]] >= vertexCountOf(given.meshes[meshOf[v]]);
  for (const { limb, radius, beside } of cuts) {
    const vertices = beside.map(([mesh, vertex]) => weldedOf[meshStart[mesh] + vertex]);
    const hasBled = (v: number): boolean =>
      Math.abs(weightOfSet(weights, v, limb.carries) - weightOfSet(fresh, v, limb.carries)) > DISAGREEMENT;
    const { distances, reached } = shortestPaths(surface.positions, surface.topology, vertices, {
      limit: FADE[1] * radius,
      cost: (_from, to, length) => (isNew(to) ? 0 : hasBled(to) ? ACROSS_BLEED * length : length),
    });
    for (const v of reached) shares[v] = Math.max(shares[v], 1 - smoothstep(...FADE, distances[v] / radius));
  }
  const blended = mapWeights(weights, (row, v) => {
    if (shares[v] === 0) return;
    row.normalize(1 - shares[v]).addVertex(fresh, v, shares[v]);
    row
      .map((value) => value)
      .limitSmoothly(limit)
      .normalize();
  });
  return scatterWeights(
    character,
    surface,
    blended,
    (mesh) => mesh.weights !== undefined,
    (v) => shares[v] > 0,
  );
}

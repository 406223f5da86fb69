import type { Character } from '../rig/character.ts';
import type { SkinPose } from '../rig/skinning.ts';
import type { Surface } from '../rig/surface.ts';

/**
 * How far a pose's morph targets move each welded vertex from the surface, which has their default weights in it. It is
 * undefined if they move none.
 * @example skin.pose(weights, pose.matrices, 'linear', morphOffsets(hero, surface, pose));
 */
export function morphOffsets(
  { meshes }: Character,
  surface: Surface,
  { morphWeights }: SkinPose,
): Float64Array | undefined {
  let offsets: Float64Array | undefined;
  for (const [mesh, { node, morphs = [] }] of meshes.entries())
    for (const [index, target] of morphs.entries()) {
      const weight = (morphWeights?.get(node)?.[index] ?? Number.NaN) - (target.defaultWeight ?? 0);
      if (!weight) continue;
      offsets ??= new Float64Array(surface.positions.length);
      const [morph, start] = [target(), surface.meshStart[mesh]];
      for (let copy = start; copy < surface.meshStart[mesh + 1]; copy++) {
        const vertex = surface.weldedOf[copy];
        if (surface.firstCopy[vertex] !== copy) continue;
        for (let axis = 0; axis < 3; axis++) offsets[3 * vertex + axis] += weight * morph[3 * (copy - start) + axis];
      }
    }
  return offsets;
}

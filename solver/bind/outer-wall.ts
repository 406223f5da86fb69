import { type RiggedSurface, riggedPart } from '../../anatomy/rigged-surface.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { addInterpolated } from '../shared/sampling.ts';

/**
 * Solves for the outer wall of a hollow mesh, and gives the lining the weights of the wall next to it, so that it
 * cannot come through. `solve` gets the wall, and the number that each of its vertices has in the whole.
 * @example const weights = await solveOuterWall(rigged, lining, (wall) => solveHeat(wall));
 */
export async function solveOuterWall(
  rigged: RiggedSurface,
  lining: Uint8Array,
  solve: (wall: RiggedSurface, vertices: readonly number[]) => Promise<Weights>,
): Promise<Weights> {
  const vertices = indicesWhere(lining.length, (v) => !lining[v]);
  const wall = riggedPart(rigged, vertices);
  const weights = await solve(wall, vertices);
  const { bvh, triangles } = wall.surface;
  let next = 0;
  return buildWeights(lining.length, (row, v) => {
    if (!lining[v]) return row.addVertex(weights, next++);
    const hit = bvh.nearest(pointAt(rigged.surface.positions, v));
    return hit ? addInterpolated(row, weights, triangles, hit).dropZeros() : row.addVertex(weights, 0);
  });
}

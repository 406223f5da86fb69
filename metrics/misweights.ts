// Weight that one bone holds where another should, and how far that moves the skin in a pose.

import type { Analysis } from '../anatomy/analysis.ts';
import { range } from '../core/numbers.ts';
import type { Matrix } from '../core/transform.ts';
import { IDENTITY } from '../core/transform.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { packMatrices, type SkinPose } from '../rig/skinning.ts';
import { dominantJoint, influenceCount } from '../rig/weights.ts';

/** One vertex's weight on the wrong bone. */
export interface Misweight {
  readonly vertex: number;
  readonly weight: number;
  /** The bone that holds it, or -1 for weight that is missing, and the bone that should. */
  readonly holder: number;
  readonly owner: number;
}

/**
 * How far a misweight moves its vertex from where it belongs, in metres.
 * @example const metres = displacementOf(analysis.surface, misweight, pose.matrices);
 */
export function displacementOf(
  { positions }: WeldedMesh,
  { vertex, weight, holder, owner }: Misweight,
  matrices: readonly Matrix[],
): number {
  const [a, b] = [matrices[holder] ?? IDENTITY, matrices[owner]];
  if (a === b) return 0;
  let squared = 0;
  for (let row = 0; row < 3; row++) {
    let gap = a[12 + row] - b[12 + row];
    for (let column = 0; column < 3; column++)
      gap += (a[4 * column + row] - b[4 * column + row]) * positions[3 * vertex + column];
    squared += gap * gap;
  }
  return weight * Math.sqrt(squared);
}

/** Many misweights, field by field. Each has a holder. */
export interface MisweightArrays {
  readonly vertices: Int32Array;
  readonly weights: Float64Array;
  readonly holders: Int32Array;
  readonly owners: Int32Array;
}

function tally(
  { restMesh, surface }: Analysis,
  { vertices, weights, holders, owners }: MisweightArrays,
  { matrices }: SkinPose,
  returnsField: boolean,
): { total: number; field: Float32Array } {
  return restMesh.kernels.tallyMisweights(
    vertices,
    weights,
    holders,
    owners,
    packMatrices(matrices),
    surface.size,
    returnsField,
  );
}

/**
 * The displacement of each vertex as a fraction of the size.
 * @example const { field } = measureMisweights(analysis, survey.lagging, pose);
 */
export function measureMisweights(
  analysis: Analysis,
  misweights: MisweightArrays,
  pose: SkinPose,
): { field: Float32Array } {
  return tally(analysis, misweights, pose, true);
}

/**
 * The RMS of that displacement over the judged surface.
 * @example const lag = rmsDisplacement(analysis, survey.lagging, pose);
 */
export function rmsDisplacement(analysis: Analysis, misweights: MisweightArrays, pose: SkinPose): number {
  if (misweights.vertices.length === 0) return 0;
  return Math.sqrt(Math.max(0, tally(analysis, misweights, pose, false).total) / analysis.area);
}

/**
 * Every influence of some vertices but their strongest, as if that one should have them all: how far the blend itself moves them.
 * @example const blends = blendsAt(analysis, observation.vertices);
 */
export function blendsAt({ weights }: Analysis, vertices: readonly number[]): Misweight[] {
  return vertices.flatMap((vertex) => {
    const owner = dominantJoint(weights, vertex);
    const entries = range(influenceCount(weights, vertex)).map((i) => weights.offsets[vertex] + i);
    return entries.map((entry) => ({ vertex, weight: weights.values[entry], holder: weights.joints[entry], owner }));
  });
}

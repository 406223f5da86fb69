// Weight that one bone holds where another should, and how far that moves the skin in a pose.

import type { Analysis } from '../anatomy/analysis.ts';
import { range } from '../core/numbers.ts';
import type { Matrix } from '../core/transform.ts';
import { IDENTITY } from '../core/transform.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import type { SkinPose } from '../rig/skinning.ts';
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

/**
 * The displacement of each vertex as a fraction of the size, and its RMS over the judged surface. A `field` that is given
 * is overwritten.
 * @example const { rms } = measureMisweights(analysis, faults.lagging, pose);
 */
export function measureMisweights(
  analysis: Analysis,
  misweights: readonly Misweight[],
  { matrices }: SkinPose,
  field: Float32Array = new Float32Array(analysis.surface.vertexCount),
): { rms: number; field: Float32Array } {
  const { surface } = analysis;
  field.fill(0);
  let total = 0;
  for (const misweight of misweights) {
    const { vertex } = misweight;
    const [before, now] = [field[vertex], displacementOf(surface, misweight, matrices) / surface.size];
    if (now <= before) continue;
    total += surface.areas[vertex] * (now * now - before * before);
    field[vertex] = now;
  }
  return { rms: Math.sqrt(Math.max(0, total) / analysis.area), field };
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

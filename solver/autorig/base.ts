// Finds the base that a figurine stands on: a plate, a plinth or a patch of ground.

import { groupBy, indicesWhere, quantile, range, sum } from '../../core/numbers.ts';
import { AXES, dot, pointAt, type Vec3 } from '../../core/vector.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import type { Voxels } from '../../geometry/voxels.ts';
import { subMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';

/** A slab under a body. Its lengths are along `up`, in the units of the mesh. */
export interface Base {
  readonly up: Vec3;
  readonly bottom: number;
  readonly top: number;
  /** The height of the whole mesh. */
  readonly height: number;
}

/** The faces of a base are level to within this fraction of the whole height. */
const ROUGHNESS = 0.015;
/** A base, and anything that lies on it, is no higher than this fraction of the whole height. */
const LOW = 0.25;
/** A base is wider than this fraction of the whole height, which a shoe is not. */
const NARROW = 0.15;

/** A column of voxels that starts on the ground: its place in the grid, and its last solid layer. */
interface Column {
  readonly at: readonly [number, number];
  readonly end: number;
}

/** The first and the last place that some columns take along one axis of the ground. */
function spanOf(columns: readonly Column[], axis: number): number[] {
  const places = columns.map(({ at }) => at[axis]);
  return [quantile(places, 0), quantile(places, 1)];
}

/** Whether the rows of a footprint along both axes have no gaps to speak of, as they have between feet. */
function isConvex(footprint: readonly Column[]): boolean {
  return [0, 1].every((axis) => {
    const rows = [...groupBy(footprint, ({ at }) => at[1 - axis]).values()].map((row) => spanOf(row, axis));
    return footprint.length > 0.95 * sum(rows.map(([from, to]) => to - from + 1));
  });
}

function baseAlong({ solid, strides, counts, cell, centreOf }: Voxels, up: Vec3): Base | undefined {
  const axis = up.findIndex(Boolean);
  const [u, v, layers] = [(axis + 1) % 3, (axis + 2) % 3, counts[axis] - 2];
  const voxelAt = (i: number, j: number, layer: number): number =>
    i * strides[u] + j * strides[v] + (up[axis] > 0 ? layer + 1 : layers - layer) * strides[axis];
  const slack = Math.ceil(ROUGHNESS * layers);
  const footprint: Column[] = [];
  for (const i of range(counts[u]))
    for (const j of range(counts[v])) {
      let end = 0;
      while (end <= slack && !solid[voxelAt(i, j, end)]) end++;
      if (end > slack) continue;
      while (solid[voxelAt(i, j, end + 1)]) end++;
      footprint.push({ at: [i, j], end });
    }
  const ends = footprint.map(({ end }) => end);
  const middle = quantile(ends, 0.5);
  const ledge = ends.filter((end) => Math.abs(end - middle) <= slack);
  const carried = footprint.filter(({ end }) => end > middle + 3 * slack);
  if (middle > LOW * layers || ledge.length < 0.4 * ends.length || carried.length === 0) return undefined;
  // Big shoes stand out at the toes, where a base does so all round.
  const standsOut = [0, 1].every((side) => {
    const [[from, to], [first, last]] = [spanOf(footprint, side), spanOf(carried, side)];
    return Math.min(first - from, to - last) >= slack && to - from > Math.max(middle, NARROW * layers);
  });
  if (!standsOut || !isConvex(footprint)) return undefined;
  const bottom = dot(centreOf(voxelAt(0, 0, 0)), up);
  return { up, bottom, top: bottom + (quantile(ledge, 0.9) + 0.6) * cell, height: layers * cell };
}

/**
 * The slabs at the ends of a solid that look like a base. So does a flat hat, to one who stands on their head.
 * @example const [base] = findBases(solidOf(body));
 */
export function findBases(voxels: Voxels): Base[] {
  return AXES.flatMap((up) => baseAlong(voxels, up) ?? []);
}

/**
 * Marks the vertices of a base, with the low bumps on it. Shoes that are merely sunk into it are not marked.
 * @example const isBase = markBase(body, base);
 */
export function markBase({ positions, topology, vertexCount, shellOf }: WeldedMesh, base: Base): Uint8Array {
  const heightOf = (v: number): number => dot(pointAt(positions, v), base.up);
  const grounded = new Set(
    indicesWhere(vertexCount, (v) => heightOf(v) < (base.bottom + base.top) / 2).map((v) => shellOf[v]),
  );
  const marks = new Uint8Array(vertexCount).map((_, v) => Number(grounded.has(shellOf[v])));
  const figure = indicesWhere(vertexCount, (v) => marks[v] > 0 && heightOf(v) > base.top + (LOW * base.height) / 3);
  for (const v of figure) marks[v] = 0;
  for (const v of figure)
    for (const next of neighboursOf(topology, v)) {
      if (!marks[next] || heightOf(next) <= base.top) continue;
      marks[next] = 0;
      figure.push(next);
    }
  return marks;
}

/**
 * A body without its base.
 * @example const figure = withoutBase(body, base);
 */
export function withoutBase(body: WeldedMesh, base: Base): WeldedMesh {
  const marks = markBase(body, base);
  return subMesh(
    body,
    indicesWhere(body.vertexCount, (v) => !marks[v]),
  );
}

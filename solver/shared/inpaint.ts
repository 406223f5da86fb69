// Abdrashitov et al. 2023, "Robust Skin Weights Transfer via Weight Inpainting": minimise wᵀ(L + L·M⁻¹·L)w over the gaps.

import { indicesWhere } from '../../core/numbers.ts';
import { solveSparse } from '../../geometry/cholesky.ts';
import type { SparseMatrix } from '../../geometry/laplacian.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import { Influences, influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';
import { TripletList } from './triplet-list.ts';

function forRow(
  { offsets, neighbours, diagonal, values }: SparseMatrix,
  row: number,
  visit: (column: number, value: number) => void,
): void {
  visit(row, diagonal[row]);
  for (let i = offsets[row]; i < offsets[row + 1]; i++) visit(neighbours[i], values[i]);
}

/**
 * Fills unweighted vertices, with the known weights as Dirichlet conditions. The result is biharmonic, so it continues
 * their gradient, over lengths below `stiffness` metres, and harmonic beyond. A shell with no weights stays empty.
 * @example const filled = inpaint(surface, known, 0.05 * size);
 */
export function inpaint(surface: WeldedMesh, known: Weights, stiffness: number): Weights {
  const { shellOf, vertexCount, areas } = surface;
  const anchored = new Set<number>();
  for (let v = 0; v < vertexCount; v++) if (influenceCount(known, v) > 0) anchored.add(shellOf[v]);
  const unknowns = indicesWhere(vertexCount, (v) => influenceCount(known, v) === 0 && anchored.has(shellOf[v]));
  if (unknowns.length === 0) return known;
  const laplacian = surface.clampedLaplacian;
  const localOf = new Map(unknowns.map((vertex, local) => [vertex, local]));
  const minArea = (0.05 * surface.totalArea) / vertexCount || 1;
  const [offsets, neighbours, values, diagonal]: number[][] = [[0], [], [], []];
  const rightHandSides = new TripletList();
  const boundaryTerm = new Influences();
  unknowns.forEach((vertex, local) => {
    const row = new Map<number, number>();
    const add = (column: number, value: number): unknown => row.set(column, (row.get(column) ?? 0) + value);
    forRow(laplacian, vertex, (middle, first) => {
      add(middle, first);
      if (stiffness > 0)
        forRow(laplacian, middle, (column, second) =>
          add(column, (stiffness * stiffness * first * second) / Math.max(areas[middle], minArea)),
        );
    });
    boundaryTerm.clear();
    for (const [column, value] of row) {
      if (column === vertex) diagonal.push(value * (1 + 1e-12));
      else if (!localOf.has(column)) boundaryTerm.addVertex(known, column, -value);
      else {
        neighbours.push(localOf.get(column) as number);
        values.push(value);
      }
    }
    offsets.push(neighbours.length);
    rightHandSides.addRow(local, boundaryTerm, 1);
  });
  const matrix = {
    offsets: Uint32Array.from(offsets),
    neighbours: Uint32Array.from(neighbours),
    values: Float64Array.from(values),
    diagonal: Float64Array.from(diagonal),
  };
  const filled = weightsOfTriplets(solveSparse(matrix, rightHandSides, 0.002), unknowns.length);
  return mapWeights(
    known,
    (row, vertex) => localOf.has(vertex) && row.addVertex(filled, localOf.get(vertex) as number),
  );
}

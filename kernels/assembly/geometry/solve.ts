import { Doubles, Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { factorSupernodes, solveEight, useFactor } from './cholesky';
import { countingSort } from './groups';

const LANES = 8;

/** A sparse matrix in coordinate (COO) form. */
@unmanaged
export class TripletArrays {
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

/**
 * Solves A·X = B by sparse Cholesky, and returns the entries of X whose magnitude exceeds `floor`; nothing unless A is
 * positive definite. It takes a `SparseMatrix`, its `SymbolicFactor` and the `Triplets` of B, array by array.
 * @example kernels.solveSparse(offsets, neighbours, diagonal, values, order, inverseOrder, supernodeStart,
 *   supernodeOf, rowStart, rows, panelStart, rhs.rows, rhs.columns, rhs.values, 1e-3);
 */
export function solveSparse(
  offsets: Ints,
  neighbours: Ints,
  diagonal: Doubles,
  values: Doubles,
  order: Ints,
  inverseOrder: Ints,
  supernodeStart: Ints,
  supernodeOf: Ints,
  rowStart: Ints,
  rows: Ints,
  panelStart: Ints,
  rhsRows: Ints,
  rhsColumns: Ints,
  rhsValues: Doubles,
  floor: f64,
): TripletArrays | null {
  const supernodeCount = supernodeStart.length - 1;
  const panels = zeros<f64>(panelStart[supernodeCount] + 2);
  const rowInPanel = uninitialised<i32>(order.length);
  for (let supernode = 0; supernode < supernodeCount; supernode++) {
    const first = supernodeStart[supernode];
    const width = supernodeStart[supernode + 1] - first;
    const stride = (width + 1) & ~1;
    for (let i = 0; i < width; i++) rowInPanel[first + i] = i;
    for (let i = rowStart[supernode]; i < rowStart[supernode + 1]; i++)
      rowInPanel[rows[i]] = width + i - rowStart[supernode];
    for (let column = 0; column < width; column++) {
      const unknown = order[first + column];
      const top = panelStart[supernode] + column;
      panels[top + column * stride] = diagonal[unknown];
      for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) {
        const row = inverseOrder[neighbours[i]];
        if (row > first + column) panels[top + rowInPanel[row] * stride] += values[i];
      }
    }
  }
  useFactor(supernodeStart, rowStart, rows, panelStart, panels, supernodeOf);
  if (!factorSupernodes(0, supernodeCount)) return null;

  const groupOf = uninitialised<i32>(rhsColumns.length);
  let groupCount = 0;
  for (let i = 0; i < rhsColumns.length; i++) {
    groupOf[i] = rhsColumns[i] / LANES;
    groupCount = max(groupCount, groupOf[i] + 1);
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = countingSort(groupOf, groupStart);
  const work = zeros<f64>(LANES * order.length + 2);
  const active = zeros<i32>(supernodeCount);
  let foundRows = uninitialised<i32>(6 * order.length);
  let foundColumns = uninitialised<i32>(6 * order.length);
  let found = uninitialised<f64>(6 * order.length);
  let count = 0;
  for (let group = 0; group < groupCount; group++) {
    if (groupStart[group] == groupStart[group + 1]) continue;
    for (let i = groupStart[group]; i < groupStart[group + 1]; i++) {
      const permuted = inverseOrder[rhsRows[entries[i]]];
      work[LANES * permuted + (rhsColumns[entries[i]] % LANES)] += rhsValues[entries[i]];
      active[supernodeOf[permuted]] = 1;
    }
    solveEight(supernodeCount, work, active, floor / 8);
    for (let supernode = 0; supernode < supernodeCount; supernode++) {
      if (!active[supernode]) continue;
      active[supernode] = 0;
      const needed = count + LANES * (supernodeStart[supernode + 1] - supernodeStart[supernode]);
      foundRows = withCapacity(foundRows, count, needed);
      foundColumns = withCapacity(foundColumns, count, needed);
      found = withCapacity(found, count, needed);
      for (let at = LANES * supernodeStart[supernode], end = LANES * supernodeStart[supernode + 1]; at < end; at++) {
        if (abs(work[at]) > floor) {
          foundRows[count] = order[at >>> 3];
          foundColumns[count] = LANES * group + (at & 7);
          found[count++] = work[at];
        }
        work[at] = 0;
      }
    }
  }
  return { rows: foundRows.truncate(count), columns: foundColumns.truncate(count), values: found.truncate(count) };
}

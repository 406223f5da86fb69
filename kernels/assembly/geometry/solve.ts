import { Doubles, Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { factorSupernode, panelOf, solveEight, startFactor } from './cholesky';
import { countingSort } from './groups';
import { columnOffset, rowOffset, STRIP } from './panels';

/** A sparse matrix in coordinate (COO) form. */
@unmanaged
export class TripletArrays {
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

function solveIn<T>(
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
  const rowSums = uninitialised<f64>(order.length);
  for (let unknown = 0; unknown < order.length; unknown++) {
    let sum = 0.0;
    for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) sum += values[i];
    rowSums[inverseOrder[unknown]] = diagonal[unknown] + sum;
  }
  startFactor<T>(supernodeStart, rowStart, rows, panelStart, supernodeOf, rowSums);
  const rowInPanel = uninitialised<i32>(order.length);
  for (let supernode = 0; supernode < supernodeCount; supernode++) {
    const first = supernodeStart[supernode];
    const width = supernodeStart[supernode + 1] - first;
    for (let i = 0; i < width; i++) rowInPanel[first + i] = i;
    for (let i = rowStart[supernode]; i < rowStart[supernode + 1]; i++)
      rowInPanel[rows[i]] = width + i - rowStart[supernode];
    for (let column = 0; column < width; column++) {
      const unknown = order[first + column];
      const top = panelOf<T>(supernode) + columnOffset<T>(column);
      for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) {
        const row = inverseOrder[neighbours[i]];
        if (row <= first + column) continue;
        const at = top + rowOffset<T>(rowInPanel[row], width);
        store<T>(at, load<T>(at) + <T>values[i]);
      }
    }
    if (!factorSupernode<T>(supernode)) return null;
  }

  const groupOf = uninitialised<i32>(rhsColumns.length);
  let groupCount = 0;
  for (let i = 0; i < rhsColumns.length; i++) {
    groupOf[i] = rhsColumns[i] / STRIP;
    groupCount = max(groupCount, groupOf[i] + 1);
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = countingSort(groupOf, groupStart);
  const work = zeros<T>(STRIP * order.length);
  const active = zeros<i32>(supernodeCount);
  let foundRows = uninitialised<i32>(6 * order.length);
  let foundColumns = uninitialised<i32>(6 * order.length);
  let found = uninitialised<f64>(6 * order.length);
  let count = 0;
  for (let group = 0; group < groupCount; group++) {
    if (groupStart[group] == groupStart[group + 1]) continue;
    for (let i = groupStart[group]; i < groupStart[group + 1]; i++) {
      const permuted = inverseOrder[rhsRows[entries[i]]];
      work[STRIP * permuted + (rhsColumns[entries[i]] % STRIP)] += <T>rhsValues[entries[i]];
      active[supernodeOf[permuted]] = 1;
    }
    solveEight<T>(work, active, <T>(floor / 8));
    for (let supernode = 0; supernode < supernodeCount; supernode++) {
      if (!active[supernode]) continue;
      active[supernode] = 0;
      const needed = count + STRIP * (supernodeStart[supernode + 1] - supernodeStart[supernode]);
      foundRows = withCapacity(foundRows, count, needed);
      foundColumns = withCapacity(foundColumns, count, needed);
      found = withCapacity(found, count, needed);
      for (let at = STRIP * supernodeStart[supernode], end = STRIP * supernodeStart[supernode + 1]; at < end; at++) {
        if (abs(<f64>work[at]) > floor) {
          foundRows[count] = order[at >>> 3];
          foundColumns[count] = STRIP * group + (at & 7);
          found[count++] = <f64>work[at];
        }
        work[at] = 0;
      }
    }
  }
  return { rows: foundRows.truncate(count), columns: foundColumns.truncate(count), values: found.truncate(count) };
}

/**
 * Solves A·X = B by sparse Cholesky, and returns the entries of X whose magnitude exceeds `floor`; nothing unless A is
 * positive definite. It takes a `SparseMatrix`, its `SymbolicFactor` and the `Triplets` of B, array by array.
 * @example kernels.solveSparse(offsets, neighbours, diagonal, values, order, inverseOrder, supernodeStart,
 *   supernodeOf, rowStart, rows, panelStart, rhs.rows, rhs.columns, rhs.values, 1e-3, true);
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
  inSinglePrecision: bool,
): TripletArrays | null {
  return inSinglePrecision
    ? solveIn<f32>(
        offsets,
        neighbours,
        diagonal,
        values,
        order,
        inverseOrder,
        supernodeStart,
        supernodeOf,
        rowStart,
        rows,
        panelStart,
        rhsRows,
        rhsColumns,
        rhsValues,
        floor,
      )
    : solveIn<f64>(
        offsets,
        neighbours,
        diagonal,
        values,
        order,
        inverseOrder,
        supernodeStart,
        supernodeOf,
        rowStart,
        rows,
        panelStart,
        rhsRows,
        rhsColumns,
        rhsValues,
        floor,
      );
}

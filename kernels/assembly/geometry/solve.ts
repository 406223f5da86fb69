import { Doubles, Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { factorSupernode, panelOf, solveEight, startFactor } from './cholesky';
import { countingSort } from './groups';
import { MatrixArrays } from './laplacian';
import { columnOffset, rowOffset, STRIP } from './panels';
import { SymbolicFactorArrays } from './symbolic-factor';

/** A sparse matrix in coordinate (COO) form. */
@unmanaged
export class TripletArrays {
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

/** Assembles and factorises the matrix, supernode by supernode. Returns false unless it is positive definite. */
function factorise<T>(matrix: MatrixArrays, symbolic: SymbolicFactorArrays): bool {
  const offsets = matrix.offsets;
  const values = matrix.values;
  const order = symbolic.order;
  const inverseOrder = symbolic.inverseOrder;
  const supernodeStart = symbolic.supernodeStart;
  const rowStart = symbolic.rowStart;
  const rows = symbolic.rows;
  const rowSums = uninitialised<f64>(order.length);
  for (let unknown = 0; unknown < order.length; unknown++) {
    let sum = 0.0;
    for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) sum += values[i];
    rowSums[inverseOrder[unknown]] = matrix.diagonal[unknown] + sum;
  }
  startFactor<T>(supernodeStart, rowStart, rows, symbolic.panelStart, symbolic.supernodeOf, rowSums);
  const rowInPanel = uninitialised<i32>(order.length);
  for (let supernode = 0; supernode + 1 < supernodeStart.length; supernode++) {
    const first = supernodeStart[supernode];
    const width = supernodeStart[supernode + 1] - first;
    for (let i = 0; i < width; i++) rowInPanel[first + i] = i;
    for (let i = rowStart[supernode]; i < rowStart[supernode + 1]; i++)
      rowInPanel[rows[i]] = width + i - rowStart[supernode];
    for (let column = 0; column < width; column++) {
      const unknown = order[first + column];
      const top = panelOf<T>(supernode) + columnOffset<T>(column);
      for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) {
        const row = inverseOrder[matrix.neighbours[i]];
        if (row <= first + column) continue;
        const at = top + rowOffset<T>(rowInPanel[row], width);
        store<T>(at, load<T>(at) + <T>values[i]);
      }
    }
    if (!factorSupernode<T>(supernode)) return false;
  }
  return true;
}

/** Solves with the factor that `factorise` left, for eight right-hand sides at a time. */
function solveAll<T>(symbolic: SymbolicFactorArrays, rhs: TripletArrays, floor: f64): TripletArrays {
  const order = symbolic.order;
  const supernodeStart = symbolic.supernodeStart;
  const supernodeCount = supernodeStart.length - 1;
  const groupOf = uninitialised<i32>(rhs.columns.length);
  let groupCount = 0;
  for (let i = 0; i < rhs.columns.length; i++) {
    groupOf[i] = rhs.columns[i] / STRIP;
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
      const permuted = symbolic.inverseOrder[rhs.rows[entries[i]]];
      work[STRIP * permuted + (rhs.columns[entries[i]] % STRIP)] += <T>rhs.values[entries[i]];
      active[symbolic.supernodeOf[permuted]] = 1;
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
  const matrix: MatrixArrays = { offsets, neighbours, diagonal, values };
  const symbolic: SymbolicFactorArrays = {
    order,
    inverseOrder,
    supernodeStart,
    supernodeOf,
    rowStart,
    rows,
    panelStart,
  };
  const rhs: TripletArrays = { rows: rhsRows, columns: rhsColumns, values: rhsValues };
  if (inSinglePrecision) return factorise<f32>(matrix, symbolic) ? solveAll<f32>(symbolic, rhs, floor) : null;
  return factorise<f64>(matrix, symbolic) ? solveAll<f64>(symbolic, rhs, floor) : null;
}

import { Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { countingSort } from './groups';
import { dissect } from './ordering';
import { panelSize } from './panels';

/** Sorts the rows of every supernode at once, by transposing twice. */
function sortRows(rows: Ints, rowStart: Ints, count: i32): void {
  const owners = uninitialised<i32>(rows.length);
  const cursor = uninitialised<i32>(rowStart.length);
  for (let supernode = 0; supernode + 1 < rowStart.length; supernode++) {
    cursor[supernode] = rowStart[supernode];
    for (let i = rowStart[supernode]; i < rowStart[supernode + 1]; i++) owners[i] = supernode;
  }
  const offsets = zeros<i32>(count + 1);
  const entries = countingSort(rows, offsets);
  for (let row = 0; row < count; row++) {
    for (let i = offsets[row]; i < offsets[row + 1]; i++) {
      const supernode = owners[entries[i]];
      rows[cursor[supernode]] = row;
      cursor[supernode] += 1;
    }
  }
}

/** The arrays of a `SymbolicFactor`. */
@unmanaged
export class SymbolicFactorArrays {
  order!: Ints;
  inverseOrder!: Ints;
  supernodeStart!: Ints;
  supernodeOf!: Ints;
  rowStart!: Ints;
  rows!: Ints;
  panelStart!: Ints;
}

/**
 * The nested dissection order and the supernodal structure of the Cholesky factor, for a CSR pattern.
 * @example const symbolic = kernels.factorSymbolically(offsets, neighbours);
 */
export function factorSymbolically(offsets: Ints, neighbours: Ints): SymbolicFactorArrays {
  const count = offsets.length - 1;
  const order = zeros<i32>(count);
  const startsSupernode = zeros<i32>(count);
  dissect(offsets, neighbours, order, startsSupernode);
  const supernodeStart = uninitialised<i32>(count + 1);
  const inverseOrder = uninitialised<i32>(count);
  const supernodeOf = uninitialised<i32>(count);
  let supernodeCount = 0;
  for (let column = 0; column < count; column++) {
    if (startsSupernode[column]) supernodeStart[supernodeCount++] = column;
    inverseOrder[order[column]] = column;
    supernodeOf[column] = supernodeCount - 1;
  }
  supernodeStart[supernodeCount] = count;
  const rowStart = zeros<i32>(supernodeCount + 1);
  const panelStart = zeros<i32>(supernodeCount + 1);
  const firstChild = uninitialised<i32>(supernodeCount).fill(-1);
  const nextSibling = uninitialised<i32>(supernodeCount);
  const listedBy = startsSupernode.fill(-1);
  let rows = uninitialised<i32>(8 * count);
  let end = 0;
  for (let supernode = 0; supernode < supernodeCount; supernode++) {
    rows = withCapacity(rows, end, end + count);
    const beyond = supernodeStart[supernode + 1];
    for (let column = supernodeStart[supernode]; column < beyond; column++) {
      for (let i = offsets[order[column]]; i < offsets[order[column] + 1]; i++) {
        const row = inverseOrder[neighbours[i]];
        if (row < beyond || listedBy[row] == supernode) continue;
        listedBy[row] = supernode;
        rows[end++] = row;
      }
    }
    for (let child = firstChild[supernode]; child >= 0; child = nextSibling[child]) {
      for (let i = rowStart[child]; i < rowStart[child + 1]; i++) {
        const row = rows[i];
        if (row < beyond || listedBy[row] == supernode) continue;
        listedBy[row] = supernode;
        rows[end++] = row;
      }
    }
    rowStart[supernode + 1] = end;
    const width = beyond - supernodeStart[supernode];
    panelStart[supernode + 1] = panelStart[supernode] + panelSize(width + end - rowStart[supernode], width);
    let first = count;
    for (let i = rowStart[supernode]; i < end; i++) first = min(first, rows[i]);
    if (first == count) continue;
    nextSibling[supernode] = firstChild[supernodeOf[first]];
    firstChild[supernodeOf[first]] = supernode;
  }
  sortRows(rows.truncate(end), rowStart, count);
  return {
    order,
    inverseOrder,
    supernodeStart: supernodeStart.truncate(supernodeCount + 1),
    supernodeOf,
    rowStart,
    rows,
    panelStart,
  };
}

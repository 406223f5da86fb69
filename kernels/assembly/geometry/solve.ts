import { Doubles, Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { factorBlocks, solveEight, useFactor } from './cholesky';
import { countingSort } from './groups';

const LANES = 8;

@unmanaged
export class TripletArrays {
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

/** Factors a matrix, and gives the rows, columns and values of the solutions above `floor`. Nothing if it is not definite. */
export function solveSparse(
  offsets: Ints,
  neighbours: Ints,
  diagonal: Doubles,
  values: Doubles,
  order: Ints,
  placeOf: Ints,
  blockStart: Ints,
  blockOf: Ints,
  rowStart: Ints,
  rows: Ints,
  panelStart: Ints,
  rhsRows: Ints,
  rhsColumns: Ints,
  rhsValues: Doubles,
  floor: f64,
): TripletArrays | null {
  const blockCount = blockStart.length - 1;
  const panels = zeros<f64>(panelStart[blockCount] + 2);
  const rowInPanel = uninitialised<i32>(order.length);
  for (let block = 0; block < blockCount; block++) {
    const first = blockStart[block];
    const width = blockStart[block + 1] - first;
    const stride = (width + 1) & ~1;
    for (let i = 0; i < width; i++) rowInPanel[first + i] = i;
    for (let i = rowStart[block]; i < rowStart[block + 1]; i++) rowInPanel[rows[i]] = width + i - rowStart[block];
    for (let column = 0; column < width; column++) {
      const unknown = order[first + column];
      const top = panelStart[block] + column;
      panels[top + column * stride] = diagonal[unknown];
      for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) {
        const row = placeOf[neighbours[i]];
        if (row > first + column) panels[top + rowInPanel[row] * stride] += values[i];
      }
    }
  }
  useFactor(blockStart, rowStart, rows, panelStart, panels, blockOf);
  if (!factorBlocks(0, blockCount)) return null;

  const groupOf = uninitialised<i32>(rhsColumns.length);
  let groupCount = 0;
  for (let i = 0; i < rhsColumns.length; i++) {
    groupOf[i] = rhsColumns[i] / LANES;
    groupCount = max(groupCount, groupOf[i] + 1);
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = countingSort(groupOf, groupStart);
  const work = zeros<f64>(LANES * order.length + 2);
  const live = zeros<i32>(blockCount);
  let foundRows = uninitialised<i32>(6 * order.length);
  let foundColumns = uninitialised<i32>(6 * order.length);
  let found = uninitialised<f64>(6 * order.length);
  let count = 0;
  for (let group = 0; group < groupCount; group++) {
    if (groupStart[group] == groupStart[group + 1]) continue;
    for (let i = groupStart[group]; i < groupStart[group + 1]; i++) {
      const place = placeOf[rhsRows[entries[i]]];
      work[LANES * place + (rhsColumns[entries[i]] % LANES)] += rhsValues[entries[i]];
      live[blockOf[place]] = 1;
    }
    solveEight(blockCount, work, live, floor / 8);
    for (let block = 0; block < blockCount; block++) {
      if (!live[block]) continue;
      live[block] = 0;
      const needed = count + LANES * (blockStart[block + 1] - blockStart[block]);
      foundRows = withCapacity(foundRows, count, needed);
      foundColumns = withCapacity(foundColumns, count, needed);
      found = withCapacity(found, count, needed);
      for (let at = LANES * blockStart[block], end = LANES * blockStart[block + 1]; at < end; at++) {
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

import { Doubles, give, Ints, uncleared, withRoom, zeros } from '../runtime/list';
import { factorBlocks, solveEight, useFactor } from './cholesky';
import { sortByKey } from './groups';

const LANES = 8;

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
  sideRows: Ints,
  sideColumns: Ints,
  sideValues: Doubles,
  floor: f64,
): void {
  const blockCount = blockStart.length - 1;
  const panels = zeros<f64>(panelStart[blockCount] + 2);
  const rowInPanel = uncleared<i32>(order.length);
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
  useFactor(blockStart.start, rowStart.start, rows.start, panelStart.start, panels.start, blockOf.start);
  if (!factorBlocks(0, blockCount)) return;

  const groupOf = uncleared<i32>(sideColumns.length);
  let groupCount = 0;
  for (let i = 0; i < sideColumns.length; i++) {
    groupOf[i] = sideColumns[i] / LANES;
    groupCount = max(groupCount, groupOf[i] + 1);
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = sortByKey(groupOf, groupStart);
  const work = zeros<f64>(LANES * order.length + 2);
  const live = zeros<i32>(blockCount);
  let foundRows = uncleared<i32>(6 * order.length);
  let foundColumns = uncleared<i32>(6 * order.length);
  let found = uncleared<f64>(6 * order.length);
  let count = 0;
  for (let group = 0; group < groupCount; group++) {
    if (groupStart[group] == groupStart[group + 1]) continue;
    for (let i = groupStart[group]; i < groupStart[group + 1]; i++) {
      const place = placeOf[sideRows[entries[i]]];
      work[LANES * place + (sideColumns[entries[i]] % LANES)] += sideValues[entries[i]];
      live[blockOf[place]] = 1;
    }
    solveEight(blockCount, work.start, live.start, floor / 8);
    for (let block = 0; block < blockCount; block++) {
      if (!live[block]) continue;
      live[block] = 0;
      const needed = count + LANES * (blockStart[block + 1] - blockStart[block]);
      foundRows = withRoom(foundRows, count, needed);
      foundColumns = withRoom(foundColumns, count, needed);
      found = withRoom(found, count, needed);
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
  give(foundRows.cut(count));
  give(foundColumns.cut(count));
  give(found.cut(count));
}

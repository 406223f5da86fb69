import { Ints, uninitialised, withCapacity, zeros } from '../runtime/list';
import { countingSort } from './groups';
import { dissect } from './ordering';

/** Sorts every block's rows at once, by turning the lists round and back. */
function sortRows(rows: Ints, rowStart: Ints, count: i32): void {
  const owners = uninitialised<i32>(rows.length);
  const cursor = uninitialised<i32>(rowStart.length);
  for (let block = 0; block + 1 < rowStart.length; block++) {
    cursor[block] = rowStart[block];
    for (let i = rowStart[block]; i < rowStart[block + 1]; i++) owners[i] = block;
  }
  const offsets = zeros<i32>(count + 1);
  const entries = countingSort(rows, offsets);
  for (let row = 0; row < count; row++) {
    for (let i = offsets[row]; i < offsets[row + 1]; i++) {
      const block = owners[entries[i]];
      rows[cursor[block]] = row;
      cursor[block] += 1;
    }
  }
}

@unmanaged
export class SymbolicFactorArrays {
  order!: Ints;
  placeOf!: Ints;
  blockStart!: Ints;
  blockOf!: Ints;
  rowStart!: Ints;
  rows!: Ints;
  panelStart!: Ints;
}

/** The arrays of an `SymbolicFactor`. */
export function factorSymbolically(offsets: Ints, neighbours: Ints): SymbolicFactorArrays {
  const count = offsets.length - 1;
  const order = zeros<i32>(count);
  const startsBlock = zeros<i32>(count);
  dissect(offsets, neighbours, order, startsBlock);
  const blockStart = uninitialised<i32>(count + 1);
  const placeOf = uninitialised<i32>(count);
  const blockOf = uninitialised<i32>(count);
  let blockCount = 0;
  for (let place = 0; place < count; place++) {
    if (startsBlock[place]) blockStart[blockCount++] = place;
    placeOf[order[place]] = place;
    blockOf[place] = blockCount - 1;
  }
  blockStart[blockCount] = count;
  const rowStart = zeros<i32>(blockCount + 1);
  const panelStart = zeros<i32>(blockCount + 1);
  const firstChild = uninitialised<i32>(blockCount).fill(-1);
  const nextSibling = uninitialised<i32>(blockCount);
  const listedBy = startsBlock.fill(-1);
  let rows = uninitialised<i32>(8 * count);
  let end = 0;
  for (let block = 0; block < blockCount; block++) {
    rows = withCapacity(rows, end, end + count);
    const beyond = blockStart[block + 1];
    for (let place = blockStart[block]; place < beyond; place++) {
      for (let i = offsets[order[place]]; i < offsets[order[place] + 1]; i++) {
        const row = placeOf[neighbours[i]];
        if (row < beyond || listedBy[row] == block) continue;
        listedBy[row] = block;
        rows[end++] = row;
      }
    }
    for (let child = firstChild[block]; child >= 0; child = nextSibling[child]) {
      for (let i = rowStart[child]; i < rowStart[child + 1]; i++) {
        const row = rows[i];
        if (row < beyond || listedBy[row] == block) continue;
        listedBy[row] = block;
        rows[end++] = row;
      }
    }
    rowStart[block + 1] = end;
    const width = beyond - blockStart[block];
    panelStart[block + 1] = panelStart[block] + (width + end - rowStart[block]) * ((width + 1) & ~1);
    let first = count;
    for (let i = rowStart[block]; i < end; i++) first = min(first, rows[i]);
    if (first == count) continue;
    nextSibling[block] = firstChild[blockOf[first]];
    firstChild[blockOf[first]] = block;
  }
  sortRows(rows.truncate(end), rowStart, count);
  return { order, placeOf, blockStart: blockStart.truncate(blockCount + 1), blockOf, rowStart, rows, panelStart };
}

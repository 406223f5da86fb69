import { Arena } from './arena.ts';
import type { Graph } from './topology.ts';

/** The shape of a Cholesky factor: which unknown comes when, and the dense blocks that they form. */
export interface Elimination {
  /** The unknown at each place, and the place of each unknown. */
  readonly order: Int32Array;
  readonly placeOf: Int32Array;
  readonly blockStart: Int32Array;
  readonly blockOf: Int32Array;
  /** The places below each block that its columns reach, sorted. */
  readonly rowStart: Int32Array;
  readonly rows: Int32Array;
  /** Where each block's values start; the last entry is their total count. */
  readonly panelStart: Int32Array;
}

function dissect({ offsets, neighbours }: Graph): { order: Int32Array; blockStart: Int32Array } {
  const count = offsets.length - 1;
  const arena = new Arena();
  const [order, flags] = [arena.reserve(4 * count), arena.reserve(4 * count)];
  arena.kernels.dissect(count, arena.put(offsets), arena.put(neighbours), order, flags, arena.reserve(12 * count + 4));
  const startsBlock = arena.ints(flags, count);
  const starts: number[] = [];
  for (let place = 0; place < count; place++) if (startsBlock[place]) starts.push(place);
  starts.push(count);
  return { order: arena.ints(order, count).slice(), blockStart: Int32Array.from(starts) };
}

/** Plans the factorisation of any symmetric matrix whose off-diagonal entries are the edges of `graph`. */
export function planElimination(graph: Graph): Elimination {
  const { offsets, neighbours } = graph;
  const { order, blockStart } = dissect(graph);
  const blockCount = blockStart.length - 1;
  const placeOf = new Int32Array(order.length);
  const blockOf = new Int32Array(order.length);
  for (let place = 0; place < order.length; place++) placeOf[order[place]] = place;
  for (let block = 0; block < blockCount; block++) blockOf.fill(block, blockStart[block], blockStart[block + 1]);

  const rowStart = new Int32Array(blockCount + 1);
  const panelStart = new Int32Array(blockCount + 1);
  const firstChild = new Int32Array(blockCount).fill(-1);
  const nextSibling = new Int32Array(blockCount);
  const listedBy = new Int32Array(order.length).fill(-1);
  let rows = new Int32Array(8 * order.length);
  let end = 0;
  for (let block = 0; block < blockCount; block++) {
    if (end + order.length > rows.length) {
      const larger = new Int32Array(2 * rows.length);
      larger.set(rows);
      rows = larger;
    }
    const beyond = blockStart[block + 1];
    for (let place = blockStart[block]; place < beyond; place++) {
      for (let i = offsets[order[place]]; i < offsets[order[place] + 1]; i++) {
        const row = placeOf[neighbours[i]];
        if (row < beyond || listedBy[row] === block) continue;
        listedBy[row] = block;
        rows[end++] = row;
      }
    }
    for (let child = firstChild[block]; child >= 0; child = nextSibling[child]) {
      for (let i = rowStart[child]; i < rowStart[child + 1]; i++) {
        const row = rows[i];
        if (row < beyond || listedBy[row] === block) continue;
        listedBy[row] = block;
        rows[end++] = row;
      }
    }
    rowStart[block + 1] = end;
    const below = rows.subarray(rowStart[block], end).sort();
    const width = beyond - blockStart[block];
    panelStart[block + 1] = panelStart[block] + (width + below.length) * ((width + 1) & ~1);
    if (below.length === 0) continue;
    nextSibling[block] = firstChild[blockOf[below[0]]];
    firstChild[blockOf[below[0]]] = block;
  }
  return { order, placeOf, blockStart, blockOf, rowStart, rows: rows.subarray(0, end), panelStart };
}

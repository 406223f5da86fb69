// Right-looking supernodal Cholesky. A block's panel is row-major: its own rows, then the rows below them, each padded
// to an even length for two-lane dot products. A diagonal entry attraction its reciprocal.
import { Doubles, Ints } from '../runtime/list';

let blockStart: Ints = changetype<Ints>(0);
let rowStart: Ints = changetype<Ints>(0);
let rows: Ints = changetype<Ints>(0);
let panelStart: Ints = changetype<Ints>(0);
let panels: Doubles = changetype<Doubles>(0);
let blockOf: Ints = changetype<Ints>(0);

export function useFactor(
  starts: Ints,
  rowStarts: Ints,
  rowsBelow: Ints,
  panelStarts: Ints,
  values: Doubles,
  blocks: Ints,
): void {
  blockStart = starts;
  rowStart = rowStarts;
  rows = rowsBelow;
  panelStart = panelStarts;
  panels = values;
  blockOf = blocks;
}

// The dense loops walk over raw addresses within a panel, or within a row of the right-hand sides. The bounds-checked build
// checks each panel and row as a whole, where its address is taken.
function double(row: usize, column: i32): f64 {
  return load<f64>(row + ((<usize>column) << 3));
}

function setDouble(row: usize, column: i32, value: f64): void {
  store<f64>(row + ((<usize>column) << 3), value);
}

function panelOf(block: i32): usize {
  return panels.span(panelStart[block], panelStart[block + 1] - panelStart[block]);
}

function widthOf(block: i32): i32 {
  return blockStart[block + 1] - blockStart[block];
}

function strideOf(block: i32): usize {
  return (<usize>((widthOf(block) + 1) & ~1)) << 3;
}

function horizontalSum(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

function dot(a: usize, b: usize, count: i32): f64 {
  let sum = f64x2.splat(0);
  const bytes = (<usize>(count & ~1)) << 3;
  for (let at: usize = 0; at < bytes; at += 16) sum = f64x2.add(sum, f64x2.mul(v128.load(a + at), v128.load(b + at)));
  return horizontalSum(sum) + (count & 1 ? load<f64>(a + bytes) * load<f64>(b + bytes) : 0);
}

/** Finishes four rows below the diagonal at once, so that their chains of dependent sums overlap. */
function eliminateFour(panel: usize, stride: usize, width: i32, a: usize): void {
  const b = a + stride;
  const c = b + stride;
  const d = c + stride;
  for (let j = 0; j < width; j++) {
    const pivotRow = panel + <usize>j * stride;
    let sumA = f64x2.splat(0);
    let sumB = sumA;
    let sumC = sumA;
    let sumD = sumA;
    const bytes = (<usize>(j & ~1)) << 3;
    for (let at: usize = 0; at < bytes; at += 16) {
      const p = v128.load(pivotRow + at);
      sumA = f64x2.add(sumA, f64x2.mul(p, v128.load(a + at)));
      sumB = f64x2.add(sumB, f64x2.mul(p, v128.load(b + at)));
      sumC = f64x2.add(sumC, f64x2.mul(p, v128.load(c + at)));
      sumD = f64x2.add(sumD, f64x2.mul(p, v128.load(d + at)));
    }
    const odd = j & 1 ? load<f64>(pivotRow + bytes) : 0;
    const pivot = double(pivotRow, j);
    setDouble(a, j, (double(a, j) - horizontalSum(sumA) - odd * load<f64>(a + bytes)) * pivot);
    setDouble(b, j, (double(b, j) - horizontalSum(sumB) - odd * load<f64>(b + bytes)) * pivot);
    setDouble(c, j, (double(c, j) - horizontalSum(sumC) - odd * load<f64>(c + bytes)) * pivot);
    setDouble(d, j, (double(d, j) - horizontalSum(sumD) - odd * load<f64>(d + bytes)) * pivot);
  }
}

function factorPanel(panel: usize, stride: usize, width: i32, height: i32): bool {
  for (let i = 0; i < height; i++) {
    const row = panel + <usize>i * stride;
    if (i >= width && i + 4 <= height) {
      eliminateFour(panel, stride, width, row);
      i += 3;
      continue;
    }
    for (let j = 0, end = min(i, width); j < end; j++) {
      const pivotRow = panel + <usize>j * stride;
      setDouble(row, j, (double(row, j) - dot(row, pivotRow, j)) * double(pivotRow, j));
    }
    if (i >= width) continue;
    const square = double(row, i) - dot(row, row, i);
    if (!(square > 0)) return false;
    setDouble(row, i, 1 / sqrt(square));
  }
  return true;
}

function subtract(at: usize, value: f64): void {
  store<f64>(at, load<f64>(at) - value);
}

/** Takes the products of one row with the rows [begin, end) from their columns in `target`. */
function updateRow(below: usize, stride: usize, list: i32, row: usize, begin: i32, end: i32, target: usize): void {
  let j = begin;
  for (; j + 4 <= end; j += 4) {
    const a = below + <usize>j * stride;
    const b = a + stride;
    const c = b + stride;
    const d = c + stride;
    let sumA = f64x2.splat(0);
    let sumB = sumA;
    let sumC = sumA;
    let sumD = sumA;
    for (let at: usize = 0; at < stride; at += 16) {
      const p = v128.load(row + at);
      sumA = f64x2.add(sumA, f64x2.mul(p, v128.load(a + at)));
      sumB = f64x2.add(sumB, f64x2.mul(p, v128.load(b + at)));
      sumC = f64x2.add(sumC, f64x2.mul(p, v128.load(c + at)));
      sumD = f64x2.add(sumD, f64x2.mul(p, v128.load(d + at)));
    }
    subtract(target + ((<usize>rows[list + j]) << 3), horizontalSum(sumA));
    subtract(target + ((<usize>rows[list + j + 1]) << 3), horizontalSum(sumB));
    subtract(target + ((<usize>rows[list + j + 2]) << 3), horizontalSum(sumC));
    subtract(target + ((<usize>rows[list + j + 3]) << 3), horizontalSum(sumD));
  }
  for (; j < end; j++) {
    subtract(target + ((<usize>rows[list + j]) << 3), dot(row, below + <usize>j * stride, <i32>(stride >> 3)));
  }
}

/** The same for two neighbouring rows at once, which halves the loads of the rows that they meet. */
function updateTwoRows(
  below: usize,
  stride: usize,
  list: i32,
  row: usize,
  begin: i32,
  end: i32,
  target: usize,
  second: usize,
): void {
  let j = begin;
  for (; j + 4 <= end; j += 4) {
    const a = below + <usize>j * stride;
    let sum0 = f64x2.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    let sum4 = sum0;
    let sum5 = sum0;
    let sum6 = sum0;
    let sum7 = sum0;
    for (let at = a, own = row, last = a + stride; at < last; at += 16, own += 16) {
      const p = v128.load(own);
      const q = v128.load(own + stride);
      let other = v128.load(at);
      sum0 = f64x2.add(sum0, f64x2.mul(p, other));
      sum4 = f64x2.add(sum4, f64x2.mul(q, other));
      other = v128.load(at + stride);
      sum1 = f64x2.add(sum1, f64x2.mul(p, other));
      sum5 = f64x2.add(sum5, f64x2.mul(q, other));
      other = v128.load(at + 2 * stride);
      sum2 = f64x2.add(sum2, f64x2.mul(p, other));
      sum6 = f64x2.add(sum6, f64x2.mul(q, other));
      other = v128.load(at + 3 * stride);
      sum3 = f64x2.add(sum3, f64x2.mul(p, other));
      sum7 = f64x2.add(sum7, f64x2.mul(q, other));
    }
    subtractPair(target, second, rows[list + j], sum0, sum4);
    subtractPair(target, second, rows[list + j + 1], sum1, sum5);
    subtractPair(target, second, rows[list + j + 2], sum2, sum6);
    subtractPair(target, second, rows[list + j + 3], sum3, sum7);
  }
  if (j == end) return;
  updateRow(below, stride, list, row, j, end, target);
  updateRow(below, stride, list, row + stride, j, end, second);
}

function subtractPair(first: usize, second: usize, column: i32, a: v128, b: v128): void {
  subtract(first + ((<usize>column) << 3), horizontalSum(a));
  subtract(second + ((<usize>column) << 3), horizontalSum(b));
}

function updateLaterBlocks(block: i32): void {
  const stride = strideOf(block);
  const below = panelOf(block) + <usize>widthOf(block) * stride;
  const list = rowStart[block];
  const count = rowStart[block + 1] - rowStart[block];
  for (let begin = 0; begin < count; ) {
    const target = blockOf[rows[list + begin]];
    const first = blockStart[target];
    const width = widthOf(target);
    const targetStride = strideOf(target);
    const origin = panelOf(target) - ((<usize>first) << 3);
    let end = begin;
    while (end < count && rows[list + end] < first + width) end++;
    let cursor = rowStart[target];
    for (let i = begin; i < count; i++) {
      const row = rows[list + i];
      if (i >= end) while (rows[cursor] < row) cursor++;
      const place = i < end ? row - first : width + cursor - rowStart[target];
      const source = below + <usize>i * stride;
      const into = origin + <usize>place * targetStride;
      if (i < end || i + 1 == count) {
        updateRow(below, stride, list, source, begin, min(i + 1, end), into);
        continue;
      }
      i++;
      while (rows[cursor] < rows[list + i]) cursor++;
      updateTwoRows(
        below,
        stride,
        list,
        source,
        begin,
        end,
        into,
        origin + <usize>(width + cursor - rowStart[target]) * targetStride,
      );
    }
    begin = end;
  }
}

/** Factors the blocks [begin, end). Returns false if the matrix is not positive definite. */
export function factorBlocks(begin: i32, end: i32): bool {
  for (let block = begin; block < end; block++) {
    const width = widthOf(block);
    const height = width + rowStart[block + 1] - rowStart[block];
    if (!factorPanel(panelOf(block), strideOf(block), width, height)) return false;
    updateLaterBlocks(block);
  }
  return true;
}

function rhsAt(rhs: Doubles, row: i32): usize {
  return rhs.span(8 * row, 8);
}

function forwardBlock(block: i32, rhs: Doubles, live: Ints): void {
  const first = blockStart[block];
  const width = widthOf(block);
  const stride = strideOf(block);
  const list = rowStart[block] - width;
  let row = panelOf(block);
  for (let i = 0, height = rowStart[block + 1] - list; i < height; i++, row += stride) {
    const index = i < width ? first + i : rows[list + i];
    const target = rhsAt(rhs, index);
    let a = v128.load(target);
    let b = v128.load(target, 16);
    let c = v128.load(target, 32);
    let d = v128.load(target, 48);
    let known = rhsAt(rhs, first);
    for (let j = 0, end = min(i, width); j < end; j++, known += 64) {
      const factor = f64x2.splat(double(row, j));
      a = f64x2.sub(a, f64x2.mul(factor, v128.load(known)));
      b = f64x2.sub(b, f64x2.mul(factor, v128.load(known, 16)));
      c = f64x2.sub(c, f64x2.mul(factor, v128.load(known, 32)));
      d = f64x2.sub(d, f64x2.mul(factor, v128.load(known, 48)));
    }
    const pivot = f64x2.splat(i < width ? double(row, i) : 1);
    v128.store(target, f64x2.mul(a, pivot));
    v128.store(target, f64x2.mul(b, pivot), 16);
    v128.store(target, f64x2.mul(c, pivot), 32);
    v128.store(target, f64x2.mul(d, pivot), 48);
    live[blockOf[index]] = 1;
  }
}

function backwardBlock(block: i32, rhs: Doubles): void {
  const first = blockStart[block];
  const width = widthOf(block);
  const stride = strideOf(block);
  const list = rowStart[block] - width;
  for (let i = rowStart[block + 1] - list - 1; i >= 0; i--) {
    const row = panelOf(block) + <usize>i * stride;
    const source = rhsAt(rhs, i < width ? first + i : rows[list + i]);
    const pivot = f64x2.splat(i < width ? double(row, i) : 1);
    const a = f64x2.mul(pivot, v128.load(source));
    const b = f64x2.mul(pivot, v128.load(source, 16));
    const c = f64x2.mul(pivot, v128.load(source, 32));
    const d = f64x2.mul(pivot, v128.load(source, 48));
    v128.store(source, a);
    v128.store(source, b, 16);
    v128.store(source, c, 32);
    v128.store(source, d, 48);
    let target = rhsAt(rhs, first);
    for (let j = 0, end = min(i, width); j < end; j++, target += 64) {
      const factor = f64x2.splat(double(row, j));
      v128.store(target, f64x2.sub(v128.load(target), f64x2.mul(factor, a)));
      v128.store(target, f64x2.sub(v128.load(target, 16), f64x2.mul(factor, b)), 16);
      v128.store(target, f64x2.sub(v128.load(target, 32), f64x2.mul(factor, c)), 32);
      v128.store(target, f64x2.sub(v128.load(target, 48), f64x2.mul(factor, d)), 48);
    }
  }
}

function borderExceeds(block: i32, rhs: Doubles, floor: f64): bool {
  for (let r = rowStart[block], end = rowStart[block + 1]; r < end; r++) {
    const values = rhsAt(rhs, rows[r]);
    for (let lane = 0; lane < 8; lane++) if (abs(double(values, lane)) > floor) return true;
  }
  return false;
}

/**
 * Solves eight interleaved rhs in place. `live` flags the blocks with a non-zero side, and on return those that were
 * solved. A block with no source and a border under `floor` stays zero.
 */
export function solveEight(blockCount: i32, rhs: Doubles, live: Ints, floor: f64): void {
  for (let block = 0; block < blockCount; block++) if (live[block]) forwardBlock(block, rhs, live);
  for (let block = blockCount - 1; block >= 0; block--) {
    if (!live[block] && !borderExceeds(block, rhs, floor)) continue;
    live[block] = 1;
    backwardBlock(block, rhs);
  }
}

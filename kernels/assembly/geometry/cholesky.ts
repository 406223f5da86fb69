// Right-looking supernodal Cholesky. A supernode's panel is row-major: its diagonal block, then the rows below, each
// padded to an even length for two-lane dot products. Diagonal entries are stored as reciprocals.
import { Doubles, Ints } from '../runtime/list';

let supernodeStart: Ints = changetype<Ints>(0);
let rowStart: Ints = changetype<Ints>(0);
let rows: Ints = changetype<Ints>(0);
let panelStart: Ints = changetype<Ints>(0);
let panels: Doubles = changetype<Doubles>(0);
let supernodeOf: Ints = changetype<Ints>(0);

/** Selects the factor that the other functions of this file work on. */
export function useFactor(
  starts: Ints,
  rowStarts: Ints,
  rowsBelow: Ints,
  panelStarts: Ints,
  values: Doubles,
  supernodes: Ints,
): void {
  supernodeStart = starts;
  rowStart = rowStarts;
  rows = rowsBelow;
  panelStart = panelStarts;
  panels = values;
  supernodeOf = supernodes;
}

// The dense loops use raw addresses within a panel, or within a row of the right-hand sides. The bounds-checked build
// checks each panel and row as a whole, where its address is taken.
function double(row: usize, column: i32): f64 {
  return load<f64>(row + ((<usize>column) << 3));
}

function setDouble(row: usize, column: i32, value: f64): void {
  store<f64>(row + ((<usize>column) << 3), value);
}

function panelOf(supernode: i32): usize {
  return panels.span(panelStart[supernode], panelStart[supernode + 1] - panelStart[supernode]);
}

function widthOf(supernode: i32): i32 {
  return supernodeStart[supernode + 1] - supernodeStart[supernode];
}

function strideOf(supernode: i32): usize {
  return (<usize>((widthOf(supernode) + 1) & ~1)) << 3;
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

/** Subtracts the dot products of one row with the rows [begin, end) from their columns in `target`. */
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

function updateAncestors(supernode: i32): void {
  const stride = strideOf(supernode);
  const below = panelOf(supernode) + <usize>widthOf(supernode) * stride;
  const list = rowStart[supernode];
  const count = rowStart[supernode + 1] - rowStart[supernode];
  for (let begin = 0; begin < count; ) {
    const target = supernodeOf[rows[list + begin]];
    const first = supernodeStart[target];
    const width = widthOf(target);
    const targetStride = strideOf(target);
    const origin = panelOf(target) - ((<usize>first) << 3);
    let end = begin;
    while (end < count && rows[list + end] < first + width) end++;
    let cursor = rowStart[target];
    for (let i = begin; i < count; i++) {
      const row = rows[list + i];
      if (i >= end) while (rows[cursor] < row) cursor++;
      const panelRow = i < end ? row - first : width + cursor - rowStart[target];
      const source = below + <usize>i * stride;
      const into = origin + <usize>panelRow * targetStride;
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

/** Factorises the supernodes [begin, end). Returns false if the matrix is not positive definite. */
export function factorSupernodes(begin: i32, end: i32): bool {
  for (let supernode = begin; supernode < end; supernode++) {
    const width = widthOf(supernode);
    const height = width + rowStart[supernode + 1] - rowStart[supernode];
    if (!factorPanel(panelOf(supernode), strideOf(supernode), width, height)) return false;
    updateAncestors(supernode);
  }
  return true;
}

function rhsAt(rhs: Doubles, row: i32): usize {
  return rhs.span(8 * row, 8);
}

function forwardSubstitute(supernode: i32, rhs: Doubles, active: Ints): void {
  const first = supernodeStart[supernode];
  const width = widthOf(supernode);
  const stride = strideOf(supernode);
  const list = rowStart[supernode] - width;
  let row = panelOf(supernode);
  for (let i = 0, height = rowStart[supernode + 1] - list; i < height; i++, row += stride) {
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
    active[supernodeOf[index]] = 1;
  }
}

function backSubstitute(supernode: i32, rhs: Doubles): void {
  const first = supernodeStart[supernode];
  const width = widthOf(supernode);
  const stride = strideOf(supernode);
  const list = rowStart[supernode] - width;
  for (let i = rowStart[supernode + 1] - list - 1; i >= 0; i--) {
    const row = panelOf(supernode) + <usize>i * stride;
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

function borderExceeds(supernode: i32, rhs: Doubles, floor: f64): bool {
  for (let r = rowStart[supernode], end = rowStart[supernode + 1]; r < end; r++) {
    const values = rhsAt(rhs, rows[r]);
    for (let lane = 0; lane < 8; lane++) if (abs(double(values, lane)) > floor) return true;
  }
  return false;
}

/**
 * Solves eight interleaved right-hand sides in place. `active` flags the supernodes with a non-zero right-hand side,
 * and on return those that were solved. Any other stays zero if the values that it depends on are under `floor`.
 */
export function solveEight(supernodeCount: i32, rhs: Doubles, active: Ints, floor: f64): void {
  for (let supernode = 0; supernode < supernodeCount; supernode++)
    if (active[supernode]) forwardSubstitute(supernode, rhs, active);
  for (let supernode = supernodeCount - 1; supernode >= 0; supernode--) {
    if (!active[supernode] && !borderExceeds(supernode, rhs, floor)) continue;
    active[supernode] = 1;
    backSubstitute(supernode, rhs);
  }
}

// Right-looking supernodal Cholesky, in single or double precision. The diagonal is kept apart, as reciprocals.
//
// A pivot is not found by subtracting from the diagonal, but as the sum of its row less the rest of its column (Grassmann,
// Taksar and Heyman 1985). The row sums of a Laplacian are tiny beside its diagonal, and this keeps their digits.
import { Doubles, Ints, List, uninitialised, zeros } from '../runtime/list';
import {
  addProduct,
  columnOffset,
  flushed,
  lanes,
  multiplyTile,
  rowOffset,
  STRIP,
  subtractAt,
  subtractTile,
  TILE,
} from './panels';

let supernodeStart: Ints = changetype<Ints>(0);
let rowStart: Ints = changetype<Ints>(0);
let rows: Ints = changetype<Ints>(0);
let panelStart: Ints = changetype<Ints>(0);
let supernodeOf: Ints = changetype<Ints>(0);
/** A `List<T>`. */
let panels: usize = 0;
/** For each column its row sum, and once it is eliminated the reciprocal of its diagonal entry. */
let pivots: Doubles = changetype<Doubles>(0);
/** Scratch: a tile, an offset for each row of a panel, and eight numbers for each. */
let tile: usize = 0;
let places: Ints = changetype<Ints>(0);
let gathered: usize = 0;

/** Makes room for a factor of zeros, on which the other functions of this file work. It takes over `rowSums`. */
export function startFactor<T>(
  starts: Ints,
  rowStarts: Ints,
  rowsBelow: Ints,
  panelStarts: Ints,
  supernodes: Ints,
  rowSums: Doubles,
): void {
  supernodeStart = starts;
  rowStart = rowStarts;
  rows = rowsBelow;
  panelStart = panelStarts;
  supernodeOf = supernodes;
  pivots = rowSums;
  let tallest = 0;
  for (let supernode = 0; supernode + 1 < starts.length; supernode++) tallest = max(tallest, heightOf(supernode));
  // A tile may read up to three columns past its panel.
  panels = changetype<usize>(zeros<T>(panelStart[starts.length - 1] + TILE * STRIP));
  tile = changetype<usize>(uninitialised<f64>(4 * TILE));
  places = uninitialised<i32>(tallest + STRIP);
  gathered = changetype<usize>(uninitialised<T>(STRIP * (tallest + STRIP)));
}

/** The address of a supernode's panel. */
export function panelOf<T>(supernode: i32): usize {
  return changetype<List<T>>(panels).span(panelStart[supernode], panelStart[supernode + 1] - panelStart[supernode]);
}

function widthOf(supernode: i32): i32 {
  return supernodeStart[supernode + 1] - supernodeStart[supernode];
}

function heightOf(supernode: i32): i32 {
  return widthOf(supernode) + rowStart[supernode + 1] - rowStart[supernode];
}

/** `multiplyTile` with the rows of a panel from `first` on as factors. Those beyond `last` repeat it. */
function multiplyByRows<T>(left: usize, panel: usize, width: i32, first: i32, last: i32, depth: i32): void {
  const row0 = panel + rowOffset<T>(first, width);
  const row1 = panel + rowOffset<T>(min(first + 1, last), width);
  const row2 = panel + rowOffset<T>(min(first + 2, last), width);
  const row3 = panel + rowOffset<T>(min(first + 3, last), width);
  inline.always(multiplyTile<T>(tile, left, row0, row1, row2, row3, depth, columnOffset<T>(1), 0));
}

/**
 * Finishes a column of a panel, which has had the columns before `from` subtracted. `gathered` collects what is taken from
 * the row sums. Returns false if the pivot is not positive.
 */
function eliminate<T>(panel: usize, width: i32, height: i32, from: i32, column: i32, unknown: i32): bool {
  const own = panel + columnOffset<T>(column);
  const pivotRow = panel + rowOffset<T>(column, width);
  const top = column & -STRIP;
  let sum = i32x4.splat(0);
  for (let row = top; row < height; row += lanes<T>()) {
    const at = rowOffset<T>(row, width);
    let taken = i32x4.splat(0);
    for (let k = columnOffset<T>(from), end = columnOffset<T>(column); k < end; k += columnOffset<T>(1))
      taken = addProduct<T>(taken, v128.load(panel + at + k), v128.load_splat<T>(pivotRow + k));
    let value = v128.sub<T>(v128.load(own + at), taken);
    // What lies on or above the diagonal is scratch until now, and zero from now on.
    if (row <= column)
      value = v128.and(
        value,
        i32x4.gt_s(sizeof<T>() == 4 ? i32x4(0, 1, 2, 3) : i32x4(0, 0, 1, 1), i32x4.splat(column - row)),
      );
    v128.store(own + at, value);
    sum = v128.add<T>(sum, value);
  }
  v128.store(tile, sum);
  const rowSum = pivots[unknown] - <f64>load<T>(gathered + column * sizeof<T>());
  let square = rowSum;
  for (let lane = 0; lane < lanes<T>(); lane++) square -= <f64>load<T>(tile + lane * sizeof<T>());
  if (!(square > 0)) return false;
  pivots[unknown] = 1 / sqrt(square);
  const inverse = v128.splat<T>(<T>pivots[unknown]);
  const passedOn = v128.splat<T>(<T>(rowSum * pivots[unknown]));
  for (let row = top; row < height; row += lanes<T>()) {
    const at = own + rowOffset<T>(row, width);
    const value = flushed<T>(v128.mul<T>(v128.load(at), inverse), <T>(sizeof<T>() == 4 ? 1e-15 : 1e-150));
    v128.store(at, value);
    const taken = gathered + row * sizeof<T>();
    v128.store(taken, addProduct<T>(v128.load(taken), value, passedOn));
  }
  return true;
}

function factorPanel<T>(supernode: i32): bool {
  const panel = panelOf<T>(supernode);
  const first = supernodeStart[supernode];
  const width = widthOf(supernode);
  const height = heightOf(supernode);
  for (let row = 0; row < height; row += lanes<T>()) v128.store(gathered + row * sizeof<T>(), i32x4.splat(0));
  for (let from = 0; from < width; from += TILE) {
    const end = min(from + TILE, width);
    for (let row = from & -STRIP; from > 0 && row < height; row += 2 * lanes<T>()) {
      const left = panel + rowOffset<T>(row, width);
      multiplyByRows<T>(left, panel, width, from, end - 1, from);
      subtractTile<T>(left + columnOffset<T>(from), tile, end - from);
    }
    for (let column = from; column < end; column++)
      if (!eliminate<T>(panel, width, height, from, column, first + column)) return false;
  }
  for (let row = width, list = rowStart[supernode] - width; row < height; row++)
    pivots[rows[list + row]] -= <f64>load<T>(gathered + row * sizeof<T>());
  return true;
}

/** Subtracts the tile, whose rows start at `row`, from `count` columns of a target. `list` has the unknown of each. */
function scatterTile<T>(origin: usize, list: i32, count: i32, row: i32, begin: i32, height: i32): void {
  for (let half = 0; half < 2; half++) {
    const top = row + half * lanes<T>();
    const last = top + lanes<T>() - 1;
    if (top >= height || last < begin) continue;
    const first = <usize>places[top];
    const isInOrder = top >= begin && last < height && <usize>places[last] - first == 16 - sizeof<T>();
    for (let c = 0, from = tile + 16 * half; c < count; c++, from += 32) {
      const column = origin + columnOffset<T>(rows[list + c]);
      if (isInOrder) {
        subtractAt<T>(column + first, v128.load(from));
        continue;
      }
      subtractOne<T>(column + first, load<T>(from));
      subtractOne<T>(column + places[top + 1], load<T>(from, sizeof<T>()));
      if (sizeof<T>() == 8) continue;
      subtractOne<T>(column + places[top + 2], load<T>(from, 8));
      subtractOne<T>(column + places[top + 3], load<T>(from, 12));
    }
  }
}

function subtractOne<T>(at: usize, value: T): void {
  store<T>(at, load<T>(at) - value);
}

function updateAncestors<T>(supernode: i32): void {
  const panel = panelOf<T>(supernode);
  const width = widthOf(supernode);
  const height = heightOf(supernode);
  const list = rowStart[supernode] - width;
  const chunk = 2 * lanes<T>();
  // The rows of a tile that the target lacks go to its first row, which is all on or above the diagonal.
  for (let row = height; row < height + STRIP; row++) places[row] = 0;
  for (let begin = width, end = width; begin < height; begin = end) {
    const target = supernodeOf[rows[list + begin]];
    const first = supernodeStart[target];
    const targetWidth = widthOf(target);
    for (let row = begin & -chunk; row < begin; row++) places[row] = 0;
    for (; end < height && rows[list + end] < first + targetWidth; end++)
      places[end] = <i32>rowOffset<T>(rows[list + end] - first, targetWidth);
    for (let row = end, cursor = rowStart[target]; row < height; row++) {
      while (rows[cursor] < rows[list + row]) cursor++;
      places[row] = <i32>rowOffset<T>(targetWidth + cursor - rowStart[target], targetWidth);
    }
    const origin = panelOf<T>(target) - columnOffset<T>(first);
    for (let column = begin; column < end; column += TILE) {
      for (let row = column & -chunk; row < height; row += chunk) {
        multiplyByRows<T>(panel + rowOffset<T>(row, width), panel, width, column, end - 1, width);
        scatterTile<T>(origin, list + column, min(TILE, end - column), row, begin, height);
      }
    }
  }
}

/** Factorises a supernode, once all before it are. Returns false if the matrix is not positive definite. */
export function factorSupernode<T>(supernode: i32): bool {
  if (!factorPanel<T>(supernode)) return false;
  updateAncestors<T>(supernode);
  return true;
}

function rhsAt<T>(rhs: List<T>, row: i32): usize {
  return rhs.span(STRIP * row, STRIP);
}

/**
 * Finishes the eight values at `own`: it subtracts `count` neighbouring rows from `known` on, each times a factor, and
 * divides by the diagonal entry. The factors lie `step` bytes apart.
 */
function substitute<T>(own: usize, known: usize, factors: usize, step: usize, count: i32, pivot: f64): void {
  for (let part: usize = 0; part < columnOffset<T>(1); part += 16) {
    let taken = i32x4.splat(0);
    for (let k = 0; k < count; k++)
      taken = addProduct<T>(
        taken,
        v128.load(known + columnOffset<T>(k) + part),
        v128.load_splat<T>(factors + k * step),
      );
    const value = v128.mul<T>(v128.sub<T>(v128.load(own + part), taken), v128.splat<T>(<T>pivot));
    v128.store(own + part, flushed<T>(value, <T>(sizeof<T>() == 4 ? 1e-20 : 1e-150)));
  }
}

function forwardSubstitute<T>(supernode: i32, rhs: List<T>, active: Ints): void {
  const panel = panelOf<T>(supernode);
  const first = supernodeStart[supernode];
  const width = widthOf(supernode);
  const known = rhsAt(rhs, first);
  for (let from = 0; from < width; from += TILE) {
    const end = min(from + TILE, width);
    const block = rhsAt(rhs, first + from);
    for (let part: usize = 0; from > 0 && part < columnOffset<T>(1); part += 32) {
      multiplyByRows<T>(known + part, panel, width, from, end - 1, from);
      subtractTile<T>(block + part, tile, end - from);
    }
    for (let row = from; row < end; row++) {
      const factors = panel + rowOffset<T>(row, width) + columnOffset<T>(from);
      substitute<T>(rhsAt(rhs, first + row), block, factors, columnOffset<T>(1), row - from, pivots[first + row]);
    }
  }
  const list = rowStart[supernode] - width;
  for (let from = width, height = heightOf(supernode); from < height; from += TILE) {
    const end = min(from + TILE, height);
    for (let part: usize = 0; part < columnOffset<T>(1); part += 32) {
      multiplyByRows<T>(known + part, panel, width, from, end - 1, width);
      for (let row = from; row < end; row++) {
        const target = rhsAt(rhs, rows[list + row]) + part;
        subtractAt<T>(target, v128.load(tile + 32 * (row - from)));
        subtractAt<T>(target + 16, v128.load(tile + 32 * (row - from), 16));
      }
    }
  }
  // The first row below lies in the parent, which leads to all the others.
  if (rowStart[supernode] < rowStart[supernode + 1]) active[supernodeOf[rows[rowStart[supernode]]]] = 1;
}

function copyEight<T>(to: usize, from: usize): void {
  for (let part: usize = 0; part < columnOffset<T>(1); part += 16) v128.store(to + part, v128.load(from + part));
}

/** Gathers the solved rows below a supernode, and returns whether any value among them exceeds `floor`. */
function gatherBorder<T>(supernode: i32, rhs: List<T>, floor: T): bool {
  let exceeds = i32x4.splat(0);
  let to = gathered + columnOffset<T>(widthOf(supernode));
  for (let i = rowStart[supernode], end = rowStart[supernode + 1]; i < end; i++) {
    const from = rhsAt(rhs, rows[i]);
    for (let part: usize = 0; part < columnOffset<T>(1); part += 16, to += 16) {
      const values = v128.load(from + part);
      v128.store(to, values);
      exceeds = v128.or(exceeds, v128.gt<T>(v128.abs<T>(values), v128.splat<T>(floor)));
    }
  }
  return v128.any_true(exceeds);
}

/** Solves a supernode whose border has been gathered. */
function backSubstitute<T>(supernode: i32, rhs: List<T>): void {
  const panel = panelOf<T>(supernode);
  const first = supernodeStart[supernode];
  const width = widthOf(supernode);
  const height = heightOf(supernode);
  const next = columnOffset<T>(1);
  const jump = columnOffset<T>(width - 1);
  for (let at = gathered, end = at + columnOffset<T>(width); at < end; at += 16) v128.store(at, i32x4.splat(0));
  for (let from = (width - 1) & -TILE; from >= 0; from -= TILE) {
    const end = min(from + TILE, width);
    const top = from & -STRIP;
    const factors = panel + rowOffset<T>(top, width) + columnOffset<T>(from);
    for (let part: usize = 0; part < next; part += 32) {
      const left = gathered + columnOffset<T>(top) + part;
      multiplyTile<T>(
        tile,
        left,
        factors,
        factors + next,
        factors + 2 * next,
        factors + 3 * next,
        height - top,
        sizeof<T>(),
        jump,
      );
      subtractTile<T>(rhsAt(rhs, first + from) + part, tile, end - from);
    }
    for (let row = end - 1; row >= from; row--) {
      const own = rhsAt(rhs, first + row);
      const below = panel + rowOffset<T>(row, width) + columnOffset<T>(row) + sizeof<T>();
      substitute<T>(own, own + next, below, sizeof<T>(), end - 1 - row, pivots[first + row]);
      copyEight<T>(gathered + columnOffset<T>(row), own);
    }
  }
}

/**
 * Solves eight interleaved right-hand sides in place. `active` flags the supernodes with a non-zero right-hand side,
 * and on return those that were solved. Any other stays zero if the values that it depends on are under `floor`.
 */
export function solveEight<T>(rhs: List<T>, active: Ints, floor: T): void {
  for (let supernode = 0; supernode < active.length; supernode++)
    if (active[supernode]) forwardSubstitute<T>(supernode, rhs, active);
  for (let supernode = active.length - 1; supernode >= 0; supernode--) {
    const isRoot = rowStart[supernode] == rowStart[supernode + 1];
    // Below a supernode that stayed zero all is smaller still.
    if (!active[supernode] && (isRoot || !active[supernodeOf[rows[rowStart[supernode]]]])) continue;
    if (!gatherBorder<T>(supernode, rhs, floor) && !active[supernode]) continue;
    active[supernode] = 1;
    backSubstitute<T>(supernode, rhs);
  }
}

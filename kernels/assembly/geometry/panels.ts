// The dense blocks of a supernodal factor, in single or double precision, and the products of them.
//
// A panel has a supernode's columns: its diagonal block, then the rows below. It is cut into strips of eight rows, and a
// strip is stored column by column, so that a product reads both of its operands in order. The loops use raw addresses;
// the bounds-checked build checks each panel as a whole, where its address is taken.

/** The rows in a strip, and the right-hand sides that are solved at once. */
export const STRIP = 8;
/** The columns in a tile. Each has two vectors, so that a tile fills half of the registers. */
export const TILE = 4;

/** The elements in a panel with this many rows and columns. */
export function panelSize(height: i32, width: i32): i32 {
  return ((height + STRIP - 1) & -STRIP) * width;
}

/** The bytes from the start of a column to one of its rows. */
export function rowOffset<T>(row: i32, width: i32): usize {
  return <usize>((row & -STRIP) * width + (row & (STRIP - 1))) * sizeof<T>();
}

/** The bytes from the start of a row to one of its columns. */
export function columnOffset<T>(column: i32): usize {
  return <usize>column * STRIP * sizeof<T>();
}

/** The elements in a vector. */
export function lanes<T>(): i32 {
  return 16 / <i32>sizeof<T>();
}

/** sum + a × b. */
export function addProduct<T>(sum: v128, a: v128, b: v128): v128 {
  return v128.add<T>(sum, v128.mul<T>(a, b));
}

/** Subtracts from the vector at an address. */
export function subtractAt<T>(at: usize, value: v128): void {
  v128.store(at, v128.sub<T>(v128.load(at), value));
}

/** Zeroes the lanes under `least`. Products of those would be denormal, which many processors take very long over. */
export function flushed<T>(value: v128, least: T): v128 {
  return v128.andnot(value, v128.lt<T>(v128.abs<T>(value), v128.splat<T>(least)));
}

/**
 * Writes a tile of a product. Its column c is the sum, over `depth` steps, of the two vectors at `left` times the element
 * at the address `factor c`. `left` advances by a column at each step, and the factors by `step` bytes; after each strip of
 * steps they skip `jump` more.
 */
export function multiplyTile<T>(
  tile: usize,
  left: usize,
  factor0: usize,
  factor1: usize,
  factor2: usize,
  factor3: usize,
  depth: i32,
  step: usize,
  jump: usize,
): void {
  let low0 = i32x4.splat(0);
  let low1 = low0;
  let low2 = low0;
  let low3 = low0;
  let high0 = low0;
  let high1 = low0;
  let high2 = low0;
  let high3 = low0;
  // Each address advances by itself. With one offset for all, V8 computes them afresh at each step.
  for (let k = 1, from = left; k <= depth; k++, from += columnOffset<T>(1)) {
    const low = v128.load(from);
    const high = v128.load(from, 16);
    let factor = v128.load_splat<T>(factor0);
    low0 = addProduct<T>(low0, low, factor);
    high0 = addProduct<T>(high0, high, factor);
    factor = v128.load_splat<T>(factor1);
    low1 = addProduct<T>(low1, low, factor);
    high1 = addProduct<T>(high1, high, factor);
    factor = v128.load_splat<T>(factor2);
    low2 = addProduct<T>(low2, low, factor);
    high2 = addProduct<T>(high2, high, factor);
    factor = v128.load_splat<T>(factor3);
    low3 = addProduct<T>(low3, low, factor);
    high3 = addProduct<T>(high3, high, factor);
    const advance = step + select<usize>(0, jump, k & (STRIP - 1));
    factor0 += advance;
    factor1 += advance;
    factor2 += advance;
    factor3 += advance;
  }
  v128.store(tile, low0);
  v128.store(tile, high0, 16);
  v128.store(tile, low1, 32);
  v128.store(tile, high1, 48);
  v128.store(tile, low2, 64);
  v128.store(tile, high2, 80);
  v128.store(tile, low3, 96);
  v128.store(tile, high3, 112);
}

/** Subtracts the first `count` columns of a tile from as many columns of a strip. */
export function subtractTile<T>(target: usize, tile: usize, count: i32): void {
  for (let c = 0; c < count; c++) {
    subtractAt<T>(target + columnOffset<T>(c), v128.load(tile + 32 * c));
    subtractAt<T>(target + columnOffset<T>(c) + 16, v128.load(tile + 32 * c, 16));
  }
}

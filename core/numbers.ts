/**
 * Limits a value to [low, high].
 * @example clamp(1.2, 0, 1); // 1
 */
export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/**
 * Cubic Hermite step from 0 at `from` to 1 at `to`. `from` may be the larger.
 * @example smoothstep(0, 2, 1); // 0.5
 */
export function smoothstep(from: number, to: number, value: number): number {
  const t = clamp((value - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

/**
 * Radians to degrees.
 * @example toDegrees(Math.PI); // 180
 */
export function toDegrees(angle: number): number {
  return (angle * 180) / Math.PI;
}

/**
 * Degrees to radians.
 * @example radians(180); // Math.PI
 */
export function radians(degrees: number): number {
  return (degrees * Math.PI) / 180;
}

/**
 * The sum, added in order.
 * @example sum([1, 2, 3]); // 6
 */
export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/**
 * The integers from 0 to `count` − 1.
 * @example range(3); // [0, 1, 2]
 */
export function range(count: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index < count; index++) indices.push(index);
  return indices;
}

/**
 * The indices below `count` that pass the test.
 * @example indicesWhere(4, (i) => i % 2); // [1, 3]
 */
export function indicesWhere(count: number, test: (index: number) => unknown): number[] {
  const found: number[] = [];
  for (let index = 0; index < count; index++) if (test(index)) found.push(index);
  return found;
}

/**
 * The quantile at a fraction from 0 to 1, without interpolation; 0 for no values.
 * @example quantile([5, 1, 3], 0.5); // 3
 */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  if (values.length === 0) return 0;
  return Float64Array.from(values).sort()[Math.round(fraction * (values.length - 1))];
}

/**
 * The first item with the highest score.
 * @example maxBy(['a', 'abc'], (word) => word.length); // 'abc'
 */
export function maxBy<Item>(items: Iterable<Item>, score: (item: Item) => number): Item | undefined {
  let winner: Item | undefined;
  let highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (!(value > highest)) continue;
    winner = item;
    highest = value;
  }
  return winner;
}

/**
 * Numbers in [0, 1) that are the same for a seed on every machine (a Weyl sequence through a 32-bit mixer).
 * @example const random = seededRandom(1);
 */
export function seededRandom(seed: number): () => number {
  let state = Math.imul(seed, 0x2c1b3c6d) | 0;
  return (): number => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/**
 * The items by their key, both in the order in which they first occur.
 * @example groupBy([1, 2, 3], (n) => n % 2); // Map { 1 => [1, 3], 0 => [2] }
 */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * A byte for each item, which is 1 if it is true: what a kernel takes for a set.
 * @example flagsOf([true, false]); // Uint8Array [1, 0]
 */
export function flagsOf(items: readonly unknown[]): Uint8Array {
  const flags = new Uint8Array(items.length);
  for (let i = 0; i < flags.length; i++) if (items[i]) flags[i] = 1;
  return flags;
}

/**
 * A plain array of a typed array's numbers. It is many times quicker than spreading, which goes through an iterator.
 * @example listOf(Uint32Array.of(1, 2)); // [1, 2]
 */
export function listOf(numbers: ArrayLike<number>): number[] {
  const list: number[] = [];
  for (let i = 0; i < numbers.length; i++) list.push(numbers[i]);
  return list;
}

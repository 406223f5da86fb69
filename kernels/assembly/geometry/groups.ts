// Counting sort, and union-find whose representative is the lowest member, so that the order of joins does not matter.
import { Doubles, Indices, Ints, uninitialised, zeros } from '../runtime/list';

/** Stable sort of indices by key. `offsets`, zeroed and one longer than there are keys, receives the CSR offsets. */
export function countingSort(keys: Ints, offsets: Ints): Ints {
  const count = keys.length;
  for (let i = 0; i < count; i++) offsets[keys[i]] += 1;
  for (let key = 1, end = offsets.length; key < end; key++) offsets[key] += offsets[key - 1];
  const items = uninitialised<i32>(count);
  for (let i = count - 1; i >= 0; i--) {
    offsets[keys[i]] -= 1;
    items[offsets[keys[i]]] = i;
  }
  return items;
}

/** The arrays of a `CsrGraph`. */
@unmanaged
export class CsrArrays {
  offsets!: Indices;
  neighbours!: Indices;
}

/**
 * The indices of each key, in CSR form.
 * @example kernels.groupByKey([1, 0, 1], 2).neighbours; // [1, 0, 2]
 */
export function groupByKey(keys: Ints, keyCount: i32): CsrArrays {
  const offsets = zeros<i32>(keyCount + 1);
  return { offsets, neighbours: countingSort(keys, offsets) };
}

/**
 * For each key, the sum of the values that have it.
 * @example const shellAreas = kernels.sumByKey(areas, shellOf, shellCount);
 */
export function sumByKey(values: Doubles, keys: Ints, keyCount: i32): Doubles {
  const sums = zeros<f64>(keyCount);
  for (let i = 0; i < keys.length; i++) sums[keys[i]] += values[i];
  return sums;
}

/** A union-find forest of singletons. */
export function makeSets(count: i32): Ints {
  const sets = uninitialised<i32>(count);
  for (let i = 0; i < count; i++) sets[i] = i;
  return sets;
}

/** The representative of a member's set, with path halving. */
export function findRoot(sets: Ints, member: i32): i32 {
  let at = member;
  while (sets[at] != at) {
    sets[at] = sets[sets[at]];
    at = sets[at];
  }
  return at;
}

/** Merges two sets under the lower representative. */
export function unite(sets: Ints, a: i32, b: i32): void {
  const first = findRoot(sets, a);
  const second = findRoot(sets, b);
  sets[max(first, second)] = min(first, second);
}

/** Numbers the sets from 0, in the order of their lowest members, and returns those members. */
export function labelSets(sets: Ints, labels: Ints): Ints {
  const lowest = uninitialised<i32>(sets.length);
  let count = 0;
  for (let i = 0, end = sets.length; i < end; i++) {
    const root = findRoot(sets, i);
    labels[i] = root == i ? count : labels[root];
    if (root == i) lowest[count++] = i;
  }
  return lowest.truncate(count);
}

/** Numbers the distinct pairs (firsts[i], seconds[i]) as they first occur, and returns the index at which each does. */
export function labelPairs(firsts: Ints, seconds: Ints, labels: Ints): Ints {
  const count = firsts.length;
  const mask = (1 << (32 - clz(count / 8 + 1))) - 1;
  const heads = uninitialised<i32>(mask + 1).fill(-1);
  const links = uninitialised<i32>(count);
  const leaders = uninitialised<i32>(count);
  let found = 0;
  for (let i = 0; i < count; i++) {
    const slot = ((firsts[i] * 73856093) ^ (seconds[i] * 19349663)) & mask;
    let label = heads[slot];
    while (label >= 0 && (firsts[leaders[label]] != firsts[i] || seconds[leaders[label]] != seconds[i]))
      label = links[label];
    if (label < 0) {
      label = found++;
      leaders[label] = i;
      links[label] = heads[slot];
      heads[slot] = label;
    }
    labels[i] = label;
  }
  return leaders.truncate(found);
}

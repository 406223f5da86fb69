// Counting sort, and union-find whose representative is the lowest member, so that the order of joins does not matter.
import { give, Ints, uncleared, zeros } from '../runtime/list';

/** The items of each key, in their own order. `offsets` is zeroed and one longer than there are keys. */
export function sortByKey(keys: Ints, offsets: Ints): Ints {
  const count = keys.length;
  for (let i = 0; i < count; i++) offsets[keys[i]] += 1;
  for (let key = 1, end = offsets.length; key < end; key++) offsets[key] += offsets[key - 1];
  const items = uncleared<i32>(count);
  for (let i = count - 1; i >= 0; i--) {
    offsets[keys[i]] -= 1;
    items[offsets[keys[i]]] = i;
  }
  return items;
}

export function groupByKey(keys: Ints, keyCount: i32): void {
  const offsets = zeros<i32>(keyCount + 1);
  give(offsets);
  give(sortByKey(keys, offsets));
}

export function separateSets(count: i32): Ints {
  const sets = uncleared<i32>(count);
  for (let i = 0; i < count; i++) sets[i] = i;
  return sets;
}

export function rootOf(sets: Ints, member: i32): i32 {
  let at = member;
  while (sets[at] != at) {
    sets[at] = sets[sets[at]];
    at = sets[at];
  }
  return at;
}

export function join(sets: Ints, a: i32, b: i32): void {
  const first = rootOf(sets, a);
  const second = rootOf(sets, b);
  sets[max(first, second)] = min(first, second);
}

/** Numbers the sets from 0, in the order of their lowest members, and returns those members. */
export function labelSets(sets: Ints, labels: Ints): Ints {
  const lowest = uncleared<i32>(sets.length);
  let count = 0;
  for (let i = 0, end = sets.length; i < end; i++) {
    const root = rootOf(sets, i);
    labels[i] = root == i ? count : labels[root];
    if (root == i) lowest[count++] = i;
  }
  return lowest.cut(count);
}

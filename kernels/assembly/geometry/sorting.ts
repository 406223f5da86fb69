import { Doubles, Indices, Ints, uninitialised } from '../runtime/list';

/** Room for sorting up to some number of keys, so that many small sorts allocate once. */
@unmanaged
export class SortSpace {
  keys!: Doubles;
  items!: Ints;
  spareKeys!: Doubles;
  spareItems!: Ints;
}

/** Allocates a `SortSpace`. */
export function roomToSort(count: i32): SortSpace {
  return {
    keys: uninitialised<f64>(count),
    items: uninitialised<i32>(count),
    spareKeys: uninitialised<f64>(count),
    spareItems: uninitialised<i32>(count),
  };
}

const RUN = 8;

/** A stable merge sort of the first `count` items, the highest key first. It may swap the lists with the spare ones. */
export function sortDescending(space: SortSpace, count: i32): void {
  let keys = space.keys;
  let items = space.items;
  for (let i = 1; i < count; i++) {
    const key = keys[i];
    const item = items[i];
    let at = i;
    for (; at % RUN > 0 && keys[at - 1] < key; at--) {
      keys[at] = keys[at - 1];
      items[at] = items[at - 1];
    }
    keys[at] = key;
    items[at] = item;
  }
  for (let width = RUN; width < count; width *= 2) {
    const toKeys = space.spareKeys;
    const toItems = space.spareItems;
    for (let at = 0; at < count; ) {
      const middle = min(at + width, count);
      const end = min(middle + width, count);
      let left = at;
      let right = middle;
      for (; left < middle && right < end; at++) {
        const takesRight = keys[right] > keys[left];
        const from = select<i32>(right, left, takesRight);
        toKeys[at] = keys[from];
        toItems[at] = items[from];
        right += <i32>takesRight;
        left += 1 - <i32>takesRight;
      }
      for (let from = left < middle ? left : right; at < end; at++, from++) {
        toKeys[at] = keys[from];
        toItems[at] = items[from];
      }
    }
    space.spareKeys = keys;
    space.spareItems = items;
    space.keys = keys = toKeys;
    space.items = items = toItems;
  }
}

/**
 * The indices of the keys from the highest to the lowest. Equal keys keep their order.
 * @example kernels.descendingOrder([1, 3, 2]); // [1, 2, 0]
 */
export function descendingOrder(keys: Doubles): Indices {
  const space = roomToSort(keys.length);
  space.keys = keys;
  for (let i = 0; i < keys.length; i++) space.items[i] = i;
  sortDescending(space, keys.length);
  return space.items;
}

/** The median of the values from `begin` up to `end`, or the upper of two, by quickselect. It reorders them. */
export function medianOf(values: Doubles, begin: i32, end: i32): f64 {
  const middle = (begin + end) >> 1;
  for (let low = begin, high = end - 1; low < high; ) {
    const pivot = values[middle];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const swapped = values[i];
      values[i++] = values[j];
      values[j--] = swapped;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
  return values[middle];
}

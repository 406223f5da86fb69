import { Doubles, Ints, uninitialised, withCapacity } from '../runtime/list';

/** A binary min-heap of integers by cost. It has no decrease-key: push an item again instead. */
@unmanaged
export class Heap {
  costs: Doubles = uninitialised<f64>(1024);
  items: Ints = uninitialised<i32>(1024);
  size: i32 = 0;
}

/** Adds an item. */
export function pushHeap(heap: Heap, item: i32, cost: f64): void {
  if (heap.size == heap.items.length) {
    heap.costs = withCapacity(heap.costs, heap.size, heap.size + 1);
    heap.items = withCapacity(heap.items, heap.size, heap.size + 1);
  }
  const costs = heap.costs;
  const items = heap.items;
  let at = heap.size++;
  for (; at > 0 && costs[(at - 1) >> 1] > cost; at = (at - 1) >> 1) {
    costs[at] = costs[(at - 1) >> 1];
    items[at] = items[(at - 1) >> 1];
  }
  costs[at] = cost;
  items[at] = item;
}

/** Removes the item of least cost, and returns it. */
export function popHeap(heap: Heap): i32 {
  const costs = heap.costs;
  const items = heap.items;
  const top = items[0];
  const size = --heap.size;
  const cost = costs[size];
  let at = 0;
  for (let child = 1; child < size; child = 2 * at + 1) {
    child += <i32>(child + 1 < size) & <i32>(costs[child + 1] < costs[child]);
    if (costs[child] >= cost) break;
    costs[at] = costs[child];
    items[at] = items[child];
    at = child;
  }
  costs[at] = cost;
  items[at] = items[size];
  return top;
}

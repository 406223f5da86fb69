// Nested dissection by breadth-first level sets (George and Liu 1978). On a character, a level set is a ring round a
// limb, and the thinnest one near the middle is a wrist, a neck or a waist.
import { Ints, zeros } from '../runtime/list';

const LEAF_SIZE = 16;

let offsets: Ints = changetype<Ints>(0);
let neighbours: Ints = changetype<Ints>(0);
let order: Ints = changetype<Ints>(0);
let startsSupernode: Ints = changetype<Ints>(0);
let mark: Ints = changetype<Ints>(0);
let queue: Ints = changetype<Ints>(0);
let levelStart: Ints = changetype<Ints>(0);
let stamp: i32 = 0;
let levelCount: i32 = 0;

/** Visits the vertices marked `from` that `seed` reaches, marks them `to`, and queues them from `at`. */
function breadthFirst(seed: i32, from: i32, to: i32, at: i32): i32 {
  const marks = mark;
  const found = queue;
  const rows = offsets;
  const columns = neighbours;
  let head = at;
  let tail = at + 1;
  found[at] = seed;
  marks[seed] = to;
  levelCount = 0;
  while (head < tail) {
    levelStart[levelCount++] = head;
    for (const levelEnd = tail; head < levelEnd; head++) {
      const vertex = found[head];
      for (let e = rows[vertex], end = rows[vertex + 1]; e < end; e++) {
        const next = columns[e];
        // Without a branch, which could not be predicted.
        const label = marks[next];
        marks[next] = select<i32>(to, label, label == from);
        found[tail] = next;
        tail += <i32>(label == from);
      }
    }
  }
  levelStart[levelCount] = tail;
  return tail;
}

function bestSeparatorLevel(begin: i32, end: i32): i32 {
  let best = 1;
  let bestCost: f64 = Infinity;
  for (let level = 1; level < levelCount - 1; level++) {
    const before = <f64>(levelStart[level] - begin);
    const after = <f64>(end - levelStart[level + 1]);
    const separator = <f64>(end - begin) - before - after;
    const cost = separator / sqrt(before * after * min(before, after));
    if (cost < bestCost) {
      bestCost = cost;
      best = level;
    }
  }
  return best;
}

/**
 * Moves separator vertices with no neighbour in the next level to the front, and returns where the true separator
 * starts.
 */
function trimSeparator(begin: i32, end: i32, nextEnd: i32): i32 {
  const beyond = ++stamp;
  for (let i = end; i < nextEnd; i++) mark[queue[i]] = beyond;
  let first = begin;
  for (let i = begin; i < end; i++) {
    const vertex = queue[i];
    let e = offsets[vertex];
    while (e < offsets[vertex + 1] && mark[neighbours[e]] != beyond) e++;
    if (e < offsets[vertex + 1]) continue;
    queue[i] = queue[first];
    queue[first++] = vertex;
  }
  return first;
}

/** Splits one connected component, whose vertices are marked `label`, into two halves and a vertex separator. */
function splitComponent(begin: i32, end: i32, label: i32): void {
  startsSupernode[begin] = 1;
  if (end - begin <= LEAF_SIZE) return;
  breadthFirst(order[end - 1], label, ++stamp, begin);
  if (levelCount < 3) return;
  const level = bestSeparatorLevel(begin, end);
  const separatorEnd = levelStart[level + 1];
  const separatorBegin = trimSeparator(levelStart[level], separatorEnd, levelStart[level + 2]);
  const halvesEnd = end - (separatorEnd - separatorBegin);
  order.copyFrom(begin, queue, begin, separatorBegin - begin);
  order.copyFrom(separatorBegin, queue, separatorEnd, end - separatorEnd);
  order.copyFrom(halvesEnd, queue, separatorBegin, separatorEnd - separatorBegin);
  startsSupernode[halvesEnd] = 1;
  // The levels before the separator are connected, and in breadth-first order already.
  const first = ++stamp;
  for (let i = begin; i < separatorBegin; i++) mark[order[i]] = first;
  splitComponent(begin, separatorBegin, first);
  splitRange(separatorBegin, halvesEnd);
}

function splitRange(begin: i32, end: i32): void {
  startsSupernode[begin] = 1;
  if (end - begin <= LEAF_SIZE) return;
  const waiting = ++stamp;
  for (let i = begin; i < end; i++) mark[order[i]] = waiting;
  for (let i = begin, at = begin; at < end; i++) {
    const seed = order[i];
    if (mark[seed] == waiting) at = breadthFirst(seed, waiting, ++stamp, at);
  }
  order.copyFrom(begin, queue, begin, end - begin);
  for (let first = begin; first < end; ) {
    const label = mark[order[first]];
    let last = first + 1;
    while (last < end && mark[order[last]] == label) last++;
    splitComponent(first, last, label);
    first = last;
  }
}

/** Fills `result` with an elimination order, and sets `flags` where each supernode starts. */
export function dissect(rows: Ints, columns: Ints, result: Ints, flags: Ints): void {
  const count = result.length;
  offsets = rows;
  neighbours = columns;
  order = result;
  startsSupernode = flags;
  mark = zeros<i32>(count);
  // A search writes one place beyond what it has found.
  queue = zeros<i32>(count + 1);
  levelStart = zeros<i32>(count + 1);
  stamp = 0;
  for (let i = 0; i < count; i++) order[i] = i;
  if (count > 0) splitRange(0, count);
}

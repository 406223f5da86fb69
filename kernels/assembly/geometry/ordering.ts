// Nested dissection by breadth-first level sets (George and Liu 1978). On a character, a level set is a ring round a
// limb, and the thinnest one near the middle is a wrist, a neck or a waist.
import { int, setInt } from '../runtime/memory';

const LEAF_SIZE = 12;

let offsets: usize = 0;
let neighbours: usize = 0;
let order: usize = 0;
let startsBlock: usize = 0;
let mark: usize = 0;
let queue: usize = 0;
let levelStart: usize = 0;
let stamp: i32 = 0;
let levelCount: i32 = 0;

/** Visits the vertices marked `from` that `seed` reaches, marks them `to`, and queues them from `at`. */
function sweep(seed: i32, from: i32, to: i32, at: i32): i32 {
  const marks = mark;
  const found = queue;
  const rows = offsets;
  const columns = neighbours;
  let head = at;
  let tail = at + 1;
  setInt(found, at, seed);
  setInt(marks, seed, to);
  levelCount = 0;
  while (head < tail) {
    setInt(levelStart, levelCount++, head);
    for (const levelEnd = tail; head < levelEnd; head++) {
      const vertex = int(found, head);
      for (let e = int(rows, vertex), end = int(rows, vertex + 1); e < end; e++) {
        const next = int(columns, e);
        if (int(marks, next) != from) continue;
        setInt(marks, next, to);
        setInt(found, tail++, next);
      }
    }
  }
  setInt(levelStart, levelCount, tail);
  return tail;
}

function thinnestLevel(begin: i32, end: i32): i32 {
  let best = 1;
  let bestCost: f64 = Infinity;
  for (let level = 1; level < levelCount - 1; level++) {
    const before = <f64>(int(levelStart, level) - begin);
    const after = <f64>(end - int(levelStart, level + 1));
    const ring = <f64>(end - begin) - before - after;
    const cost = ring / sqrt(before * after * min(before, after));
    if (cost < bestCost) {
      bestCost = cost;
      best = level;
    }
  }
  return best;
}

function copyInts(to: usize, toIndex: i32, from: usize, fromIndex: i32, count: i32): void {
  memory.copy(to + ((<usize>toIndex) << 2), from + ((<usize>fromIndex) << 2), (<usize>count) << 2);
}

/** Moves to the front those of a ring's vertices that touch nothing beyond it, and returns where the others start. */
function trimRing(begin: i32, end: i32, nextEnd: i32): i32 {
  const beyond = ++stamp;
  for (let i = end; i < nextEnd; i++) setInt(mark, int(queue, i), beyond);
  let first = begin;
  for (let i = begin; i < end; i++) {
    const vertex = int(queue, i);
    let e = int(offsets, vertex);
    while (e < int(offsets, vertex + 1) && int(mark, int(neighbours, e)) != beyond) e++;
    if (e < int(offsets, vertex + 1)) continue;
    setInt(queue, i, int(queue, first));
    setInt(queue, first++, vertex);
  }
  return first;
}

/** Splits one connected piece, whose vertices carry the mark `label`, into two sides and the ring between them. */
function splitPiece(begin: i32, end: i32, label: i32): void {
  setInt(startsBlock, begin, 1);
  if (end - begin <= LEAF_SIZE) return;
  sweep(int(order, end - 1), label, ++stamp, begin);
  if (levelCount < 3) return;
  const level = thinnestLevel(begin, end);
  const ringEnd = int(levelStart, level + 1);
  const ringBegin = trimRing(int(levelStart, level), ringEnd, int(levelStart, level + 2));
  const sidesEnd = end - (ringEnd - ringBegin);
  copyInts(order, begin, queue, begin, ringBegin - begin);
  copyInts(order, ringBegin, queue, ringEnd, end - ringEnd);
  copyInts(order, sidesEnd, queue, ringBegin, ringEnd - ringBegin);
  setInt(startsBlock, sidesEnd, 1);
  splitRange(begin, ringBegin);
  splitRange(ringBegin, sidesEnd);
}

function splitRange(begin: i32, end: i32): void {
  setInt(startsBlock, begin, 1);
  if (end - begin <= LEAF_SIZE) return;
  const waiting = ++stamp;
  for (let i = begin; i < end; i++) setInt(mark, int(order, i), waiting);
  for (let i = begin, at = begin; at < end; i++) {
    const seed = int(order, i);
    if (int(mark, seed) == waiting) at = sweep(seed, waiting, ++stamp, at);
  }
  copyInts(order, begin, queue, begin, end - begin);
  for (let first = begin; first < end; ) {
    const label = int(mark, int(order, first));
    let last = first + 1;
    while (last < end && int(mark, int(order, last)) == label) last++;
    splitPiece(first, last, label);
    first = last;
  }
}

/** Fills `result` with an elimination order and flags where each dense block starts. `scratch` is 3n + 1 zeros. */
export function dissect(count: i32, rows: usize, columns: usize, result: usize, flags: usize, scratch: usize): void {
  offsets = rows;
  neighbours = columns;
  order = result;
  startsBlock = flags;
  mark = scratch;
  queue = scratch + ((<usize>count) << 2);
  levelStart = scratch + ((<usize>count) << 3);
  stamp = 0;
  for (let i = 0; i < count; i++) setInt(order, i, i);
  if (count > 0) splitRange(0, count);
}

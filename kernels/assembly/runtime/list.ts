// Arrays for the kernels that `Arena.compute` calls. They last for one call, and their length stands before them.

let top: usize = 0;
let results: usize = 0;
/** Memory from here on has never been used, and is zero. */
let fresh: usize = 0;

/** Starts a call: the arrays that it gives back are listed at `start`, and its own memory follows. */
export function beginCall(start: usize): void {
  results = start;
  top = start + 64;
  fresh = max(fresh, top);
}

@unmanaged
export class List<T> {
  get start(): usize {
    return changetype<usize>(this);
  }

  get length(): i32 {
    return load<i32>(this.start - 4);
  }

  @inline
  @operator('[]')
  at(index: i32): T {
    return load<T>(changetype<usize>(this) + ((<usize>index) << alignof<T>()));
  }

  @inline
  @operator('[]=')
  put(index: i32, value: T): void {
    store<T>(changetype<usize>(this) + ((<usize>index) << alignof<T>()), value);
  }

  fill(value: T): List<T> {
    for (let i = 0, end = this.length; i < end; i++) this[i] = value;
    return this;
  }

  /** Keeps the first so many. */
  cut(length: i32): List<T> {
    store<i32>(this.start - 4, length);
    return this;
  }
}

export type Ints = List<i32>;
export type Bytes = List<u8>;
export type Floats = List<f32>;
export type Doubles = List<f64>;

/** For an array of which only a part will be used: memory costs time when it is first touched. */
export function uncleared<T>(length: i32): List<T> {
  const start = top + 16;
  top = (start + ((<usize>length) << alignof<T>()) + 15) & ~15;
  const missing = <i32>(top >>> 16) + 1 - memory.size();
  // Growing is slow however little is added.
  if (missing > 0 && memory.grow(missing + 512) < 0) unreachable();
  fresh = max(fresh, top);
  return changetype<List<T>>(start).cut(length);
}

export function zeros<T>(length: i32): List<T> {
  const used = fresh;
  const list = uncleared<T>(length);
  if (list.start < used) memory.fill(list.start, 0, min((<usize>length) << alignof<T>(), used - list.start));
  return list;
}

/** Hands an array back to the caller. */
export function give<T>(list: List<T>): void {
  store<usize>(results, list.start);
  results += 4;
}

/** A list with room for `needed` items, which starts with the first `used` of this one. */
export function withRoom<T>(list: List<T>, used: i32, needed: i32): List<T> {
  if (needed <= list.length) return list;
  const larger = uncleared<T>(2 * needed);
  memory.copy(larger.start, list.start, (<usize>used) << alignof<T>());
  return larger;
}

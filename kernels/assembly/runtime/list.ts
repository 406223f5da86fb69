// The arrays that kernels take and return. A bump allocator hands them out, and each has its length stored before it.

/** The failure code of an allocation that did not fit. */
export const OUT_OF_MEMORY = 1;
/** The failure code of a bad index, in the bounds-checked build. */
export const OUT_OF_BOUNDS = 2;

/** Growing is slow however little is added, so each growth adds half as much again, up to this many pages of 64 KiB. */
const MOST_SPARE_PAGES = 512;

let failure: i32 = 0;
/** The first page contains static data, and the objects that kernels return. */
let base: usize = 65536;
let top: usize = base;
/** Memory from here on has never been used, and is zero. */
let fresh: usize = base;

function fail(reason: i32): void {
  failure = reason;
  unreachable();
}

/**
 * The failure code of the last trap, or 0. A trap itself carries no reason.
 * @example const outOfMemory = host.exports.lastFailure() === OUT_OF_MEMORY;
 */
export function lastFailure(): i32 {
  return failure;
}

/**
 * Frees all but the kept arrays.
 * @example host.exports.beginCall();
 */
export function beginCall(): void {
  __reset();
  top = base;
  failure = 0;
}

/**
 * Keeps all arrays that are allocated now for as long as the instance lives.
 * @example host.exports.keepAllocated();
 */
export function keepAllocated(): void {
  base = top;
}

/**
 * The address of a new array whose elements have 2^`shift` bytes.
 * @example const sixteenFloats = host.exports.allocate(16, 2, 1);
 */
export function allocate(length: i32, shift: i32, zeroed: bool): usize {
  const start = top + 16;
  const end = (<u64>start + ((<u64>length) << shift) + 15) & ~15;
  if (length < 0 || end >= 0xffff0000) fail(OUT_OF_MEMORY);
  const missing = <i32>(end >>> 16) + 1 - memory.size();
  const spare = min(<i32>(end >>> 17), MOST_SPARE_PAGES);
  if (missing > 0 && memory.grow(missing + spare) < 0 && memory.grow(missing) < 0) fail(OUT_OF_MEMORY);
  top = <usize>end;
  if (zeroed && start < fresh) memory.fill(start, 0, min(top, fresh) - start);
  fresh = max(fresh, top);
  store<i32>(start - 4, length);
  return start;
}

/** An array in linear memory. Every access is checked in the bounds-checked build, and none in the shipped one. */
@unmanaged
export class List<T> {
  get length(): i32 {
    return load<i32>(changetype<usize>(this) - 4);
  }

  /** The address of `count` elements from `index` on. */
  @inline
  span(index: i32, count: i32): usize {
    if (!ASC_NO_ASSERT && (index < 0 || count < 0 || index > this.length - count)) fail(OUT_OF_BOUNDS);
    return changetype<usize>(this) + ((<usize>index) << alignof<T>());
  }

  @inline
  @operator('[]')
  at(index: i32): T {
    return load<T>(this.span(index, 1));
  }

  @inline
  @operator('[]=')
  put(index: i32, value: T): void {
    store<T>(this.span(index, 1), value);
  }

  /** An element, or the last one if the list is shorter. */
  @inline
  orLast(index: i32): T {
    return this[min(index, this.length - 1)];
  }

  /** The list as 128-bit vectors, such as four floats each. */
  @inline
  vector(index: i32): v128 {
    return v128.load(this.span(index << (4 - <i32>alignof<T>()), 16 >> <i32>alignof<T>()));
  }

  @inline
  setVector(index: i32, value: v128): void {
    v128.store(this.span(index << (4 - <i32>alignof<T>()), 16 >> <i32>alignof<T>()), value);
  }

  /** The list as packed records of an unmanaged class. */
  @inline
  record<Record>(index: i32): Record {
    const width = <i32>(offsetof<Record>() >> alignof<T>());
    return changetype<Record>(this.span(index * width, width));
  }

  @inline
  recordCount<Record>(): i32 {
    return this.length / <i32>(offsetof<Record>() >> alignof<T>());
  }

  fill(value: T): List<T> {
    for (let i = 0, end = this.length; i < end; i++) this[i] = value;
    return this;
  }

  /** Copies `count` elements of another list into this one. */
  copyFrom(index: i32, source: List<T>, sourceIndex: i32, count: i32): void {
    memory.copy(this.span(index, count), source.span(sourceIndex, count), (<usize>count) << alignof<T>());
  }

  /** Keeps the first `length` elements. */
  truncate(length: i32): List<T> {
    store<i32>(this.span(0, length) - 4, length);
    return this;
  }
}

// The bindings are generated from these names.
/** Returned to JavaScript as an Int32Array. */
export type Ints = List<i32>;
/** Returned as a Uint32Array. */
export type Indices = List<i32>;
/** Returned as an Int16Array. */
export type Shorts = List<i16>;
/** Returned as a Uint16Array. */
export type Joints = List<u16>;
/** Returned as a Uint8Array. */
export type Bytes = List<u8>;
/** Returned as a Float32Array. */
export type Floats = List<f32>;
/** Returned as a Float64Array. */
export type Doubles = List<f64>;
/** An array that stays in the arena, because the kernel writes to it or keeps a reference. Others are copies. */
export type Kept<Array> = Array;

/** Allocates without zeroing, for an array that will be filled or used only in part: first touching memory is slow. */
export function uninitialised<T>(length: i32): List<T> {
  return changetype<List<T>>(allocate(length, <i32>alignof<T>(), false));
}

/** Allocates an array of zeros. */
export function zeros<T>(length: i32): List<T> {
  return changetype<List<T>>(allocate(length, <i32>alignof<T>(), true));
}

/** Allocates room for `count` records, without zeroing. */
export function uninitialisedRecords<Record>(count: i32): Floats {
  return uninitialised<f32>(count * <i32>(offsetof<Record>() >> 2));
}

/** A list with room for `needed` elements, which starts with the first `used` of this one. */
export function withCapacity<T>(list: List<T>, used: i32, needed: i32): List<T> {
  if (needed <= list.length) return list;
  const larger = uninitialised<T>(2 * needed);
  larger.copyFrom(0, list, 0, used);
  return larger;
}

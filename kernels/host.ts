// The JavaScript side of a call into WebAssembly: checked arguments, copies in and out, and traps with their causes.

import { KERNEL_BYTES, KERNEL_WORDS } from './generated/binary.ts';
import { OUT_OF_BOUNDS, OUT_OF_MEMORY } from './generated/layout.ts';

type IntegerArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array;
/** The typed arrays that can cross into WebAssembly. */
export type TypedArray = IntegerArray | Float32Array | Float64Array;
/** What a kernel takes for a list of 32-bit integers. */
export type Integers = IntegerArray | readonly number[];

/** The constructor of a typed array, such as `Float32Array`. */
export interface ArrayKind<Kind extends TypedArray> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): TypedArray;
  readonly prototype: Kind;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

/**
 * A kernel needed more than the 4 GiB that WebAssembly can address, or than the machine would give.
 * @example if (error instanceof OutOfMemoryError) return envelopeWeights(rigged);
 */
export class OutOfMemoryError extends Error {
  override readonly name: string = 'OutOfMemoryError';
}

let compiled: WebAssembly.Module | undefined;

/**
 * Compiles the module once. Synchronous, because a pending `WebAssembly.compile` does not keep the event loop alive in
 * every Node version.
 * @example const instance = new WebAssembly.Instance(compileKernels());
 */
export function compileKernels(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(new Uint8Array(new Int32Array(JSON.parse(KERNEL_WORDS)).buffer, 0, KERNEL_BYTES));
  return compiled;
}

/**
 * The error for a kernel call with the wrong number of arguments.
 * @example throw wrongArity('findBox', 1, 2);
 */
export function wrongArity(kernel: string, expected: number, given: number): TypeError {
  return new TypeError(`The kernel ${kernel} takes ${expected} arguments, not ${given}.`);
}

/**
 * The value, if it is an integer: WebAssembly would silently truncate any other.
 * @example integer(1.5, 'count'); // throws a TypeError
 */
export function integer(value: number, parameter: string): number {
  if ((value | 0) !== value) throw new TypeError(`${parameter} must be a 32-bit integer, not ${value}.`);
  return value;
}

/** Doubles take any numbers and 32-bit integers any integers, as those convert without loss. Other kinds must match. */
function converts(numbers: ArrayLike<number>, kind: ArrayKind<TypedArray>): boolean {
  if (numbers instanceof kind) return true;
  const isTyped = ArrayBuffer.isView(numbers);
  if (kind === Float64Array) return isTyped || Array.isArray(numbers);
  if (kind !== Int32Array && kind !== Uint32Array) return false;
  return isTyped
    ? !(numbers instanceof Float32Array || numbers instanceof Float64Array)
    : Array.isArray(numbers) && numbers.every(Number.isInteger);
}

/**
 * An array that lives in the memory of one arena, so that kernels read and write it in place.
 * @example arena.zeros(Float32Array, 4).view.fill(1);
 */
export class KeptArray<Kind extends TypedArray> {
  #view: Kind | undefined;

  constructor(
    readonly host: KernelHost,
    readonly kind: ArrayKind<Kind>,
    readonly address: number,
    readonly length: number,
  ) {}

  /** Its elements. Growing the memory detaches a view, so read this again after a call that may allocate. */
  get view(): Kind {
    if (!this.#view?.length) this.#view = this.host.viewAt(this.address, this.kind, this.length);
    return this.#view;
  }
}

type Exports = Record<string, (...values: number[]) => number> & { memory: WebAssembly.Memory };

/**
 * One instance of the kernels, made when it is first needed. Only `Arena` and the generated bindings use it.
 * @example const kernels = new Kernels(new KernelHost());
 */
export class KernelHost {
  #exports: Exports | undefined;

  /** Memory can grow but never shrink, so an instance that has more than `keptBytes` is let go after the call. */
  constructor(private readonly keptBytes: number = Infinity) {}

  get started(): boolean {
    return this.#exports !== undefined;
  }

  get exports(): Exports {
    this.#exports ??= new WebAssembly.Instance(compileKernels()).exports as Exports;
    return this.#exports;
  }

  get data(): DataView {
    return new DataView(this.exports.memory.buffer);
  }

  beginCall(): void {
    this.exports.beginCall();
  }

  endCall(): void {
    if (this.exports.memory.buffer.byteLength > this.keptBytes) this.#exports = undefined;
  }

  viewAt<Kind extends TypedArray>(address: number, kind: ArrayKind<Kind>, length: number): Kind {
    return new kind(this.exports.memory.buffer, address, length) as Kind;
  }

  allocate(kind: ArrayKind<TypedArray>, length: number, zeroed: boolean): number {
    if (length >= 2 ** 31) throw new OutOfMemoryError('There is not enough memory.');
    return this.exports.allocate(length, Math.log2(kind.BYTES_PER_ELEMENT), Number(zeroed)) >>> 0;
  }

  addressOf<Kind extends TypedArray>(array: KeptArray<Kind>, kind: ArrayKind<Kind>, parameter: string): number {
    if (array?.host !== this || array.kind !== kind)
      throw new TypeError(`${parameter} must be an array of type ${kind.name} that this arena keeps.`);
    return array.address;
  }

  /** The address of a kept array, or of a copy that lasts for this call. */
  pass<Kind extends TypedArray>(
    numbers: ArrayLike<number> | KeptArray<Kind>,
    kind: ArrayKind<Kind>,
    parameter: string,
  ): number {
    if (numbers instanceof KeptArray) return this.addressOf(numbers, kind, parameter);
    if (!converts(numbers, kind))
      throw new TypeError(`${parameter} must be of type ${kind.name}, not ${numbers?.constructor.name ?? numbers}.`);
    const address = this.allocate(kind, numbers.length, false);
    this.viewAt(address, kind, numbers.length).set(numbers);
    return address;
  }

  copyOut<Kind extends TypedArray>(signedAddress: number, kind: ArrayKind<Kind>): Kind {
    const address = signedAddress >>> 0;
    return this.viewAt(address, kind, this.data.getInt32(address - 4, true)).slice() as Kind;
  }

  /** Turns a trap into an error that gives its cause. Any other error is returned as it is. */
  explain(kernel: string, cause: unknown): unknown {
    if (!(cause instanceof WebAssembly.RuntimeError)) return cause;
    const failure = this.exports.lastFailure();
    if (failure === OUT_OF_MEMORY) return new OutOfMemoryError('There is not enough memory.', { cause });
    const reason = failure === OUT_OF_BOUNDS ? 'an index is out of bounds' : cause.message;
    return new Error(`The kernel ${kernel} failed: ${reason}. This is a bug in skinproof.`, { cause });
  }
}

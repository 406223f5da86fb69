import { KERNEL_BYTES, KERNEL_WORDS, type KernelName } from './kernel-binary.ts';

/** The functions of `assembly/`, where their arguments are described. */
type Kernels = Record<KernelName, (...values: number[]) => number>;

const PAGE_BYTES = 65536;
let compiled: WebAssembly.Module | undefined;

function kernelBytes(): Uint8Array<ArrayBuffer> {
  return new Uint8Array(new Int32Array(JSON.parse(KERNEL_WORDS)).buffer, 0, KERNEL_BYTES);
}

/** Synchronous, because a pending `WebAssembly.compile` does not keep the event loop of every Node alive. */
export function compileKernels(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(kernelBytes());
  return compiled;
}

/** The kernels with a memory of their own, which is handed out once and freed with the arena. */
export class Arena {
  readonly kernels: Kernels;
  readonly memory: WebAssembly.Memory;
  private top: number = PAGE_BYTES;

  constructor() {
    const { exports } = new WebAssembly.Instance(compileKernels());
    this.kernels = exports as unknown as Kernels;
    this.memory = exports.memory as WebAssembly.Memory;
  }

  /** Zeroed bytes. Views that were made earlier may no longer be used. */
  reserve(bytes: number): number {
    const start = this.top;
    this.top += Math.ceil(bytes / 16) * 16 + 16;
    const missing = this.top - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE_BYTES));
    return start;
  }

  put(array: ArrayBufferView): number {
    const start = this.reserve(array.byteLength);
    new Uint8Array(this.memory.buffer, start).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    return start;
  }

  ints(start: number, count: number): Int32Array {
    return new Int32Array(this.memory.buffer, start, count);
  }

  floats(start: number, count: number): Float32Array {
    return new Float32Array(this.memory.buffer, start, count);
  }

  doubles(start: number, count: number): Float64Array {
    return new Float64Array(this.memory.buffer, start, count);
  }
}

// Writes the binary FBX container.
import { deflateSync } from 'node:zlib';
import { requireWithin } from '../limits.ts';
import { WIDE_FROM } from './binary.ts';
import type { FbxFile, FbxRecord, Field } from './record.ts';

const MAGIC = 'Kaydara FBX Binary  \0\x1a\0';

const FOOTER_END = 'f85a8c6adef5d97eece90ce3758f290b';

/** What a new field can hold. A bigint is an ID or a time, a number a 32-bit integer, and a `Uint8Array` raw bytes. */
export type FieldValue =
  string | number | bigint | boolean | Uint8Array | Int32Array | Float32Array | Float64Array | BigInt64Array;

const ARRAY_CODES = { Int32Array: 'i', Float32Array: 'f', Float64Array: 'd', BigInt64Array: 'l' };

/** A shorter array is stored plainly, because deflating it takes long and gains little. */
const LEAST_DEFLATED_BYTES = 1024;

/** A type code, some 32-bit words and some bytes. */
function encoded(code: string, words: readonly number[], data?: ArrayBufferView): Buffer {
  const bytes = Buffer.allocUnsafe(1 + 4 * words.length + (data?.byteLength ?? 0));
  bytes[0] = code.charCodeAt(0);
  for (const [index, word] of words.entries()) bytes.writeUInt32LE(word >>> 0, 1 + 4 * index);
  if (data) bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), 1 + 4 * words.length);
  return bytes;
}

/** A field that is encoded only when it is written. */
class NewField implements Field {
  constructor(
    private readonly value: FieldValue,
    private readonly isDouble: boolean,
  ) {}

  read(): ReturnType<Field['read']> {
    return typeof this.value === 'boolean' ? Number(this.value) : this.value;
  }

  get stored(): Uint8Array {
    const { value } = this;
    if (typeof value === 'number')
      return this.isDouble ? encoded('D', [], Float64Array.of(value)) : encoded('I', [value]);
    if (typeof value === 'string') return encoded('S', [Buffer.byteLength(value)], Buffer.from(value));
    if (typeof value === 'boolean') return encoded('C', [], Uint8Array.of(Number(value)));
    if (typeof value === 'bigint') return encoded('L', [Number(value & 0xffffffffn), Number(value >> 32n)]);
    if (value instanceof Uint8Array) return encoded('R', [value.length], value);
    const code = ARRAY_CODES[value[Symbol.toStringTag]];
    const data = value.byteLength < LEAST_DEFLATED_BYTES ? value : deflateSync(value);
    return encoded(code, [value.length, Number(data !== value), data.byteLength], data);
  }
}

/**
 * A field for a new record.
 * @example const fields = ['OO', childId, parentId].map(fieldOf);
 */
export const fieldOf = (value: FieldValue): Field => new NewField(value, false);

/**
 * A field that holds a double.
 * @example const field = doubleField(0.5);
 */
export const doubleField = (value: number): Field => new NewField(value, true);

/**
 * Serialises records as binary FBX. Every field must have its `stored` bytes.
 * @example const copy = packBinary(parseBinary(bytes));
 */
export function packBinary({ version, root, footer }: FbxFile): Uint8Array {
  const word = version >= WIDE_FROM ? 8 : 4;
  let [bytes, at] = [Buffer.alloc(2 ** 16), 0];
  /** Makes room for some bytes, which are zero, and returns where they start. */
  const reserve = (count: number): number => {
    requireWithin('bytes in a file', at + count);
    if (at + count > bytes.length) bytes = Buffer.concat([bytes], 2 * (at + count));
    at += count;
    return at - count;
  };
  const put = (data: Uint8Array): void => {
    const start = reserve(data.length);
    bytes.set(data, start);
  };
  const putList = (records: readonly FbxRecord[]): void => {
    for (const { name, fields, children, hasList } of records) {
      const head = reserve(3 * word + 1 + name.length);
      bytes[head + 3 * word] = bytes.write(name, head + 3 * word + 1, 'latin1');
      const start = at;
      for (const { stored } of fields) put(stored as Uint8Array);
      bytes.writeUInt32LE(fields.length, head + word);
      bytes.writeUInt32LE(at - start, head + 2 * word);
      if (hasList || children.length > 0) putList(children);
      bytes.writeUInt32LE(at, head);
    }
    reserve(3 * word + 1);
  };
  const versionWord = Buffer.from(Uint32Array.of(version).buffer);
  put(Buffer.concat([Buffer.from(MAGIC, 'latin1'), versionWord]));
  putList(root.children);
  put(Buffer.concat([footer ?? Buffer.alloc(0)], 20));
  put(Buffer.concat([Buffer.alloc(16 - (at % 16)), versionWord, Buffer.alloc(120), Buffer.from(FOOTER_END, 'hex')]));
  return bytes.subarray(0, at);
}

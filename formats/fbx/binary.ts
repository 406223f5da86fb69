// The binary FBX container: nested records of typed fields, whose arrays may be deflated.
import { deflateSync, inflateSync } from 'node:zlib';
import { damaged, requireWithin } from '../limits.ts';
import { type FbxFile, type FbxRecord, type Field, requireVersion } from './record.ts';

const MAGIC = 'Kaydara FBX Binary  \0\x1a\0';
const FOOTER_END = 'f85a8c6adef5d97eece90ce3758f290b';
/** From this version on, offsets and counts have 64 bits. */
const WIDE_FROM = 7500;

const SCALARS: Record<string, [number, (bytes: Buffer) => number | bigint]> = {
  C: [1, (bytes) => bytes[1]],
  B: [1, (bytes) => bytes[1]],
  Z: [1, (bytes) => bytes[1]],
  Y: [2, (bytes) => bytes.readInt16LE(1)],
  I: [4, (bytes) => bytes.readInt32LE(1)],
  F: [4, (bytes) => bytes.readFloatLE(1)],
  D: [8, (bytes) => bytes.readDoubleLE(1)],
  L: [8, (bytes) => bytes.readBigInt64LE(1)],
};
const ARRAYS = { b: Uint8Array, c: Uint8Array, i: Int32Array, f: Float32Array, d: Float64Array, l: BigInt64Array };

/** Arrays are read long after the file is, so a failure here has to be an `InputError` by itself. */
function inflate(data: Uint8Array, size: number): Buffer {
  try {
    return inflateSync(data, { maxOutputLength: Math.max(1, size), chunkSize: Math.max(64, size) });
  } catch (error) {
    throw damaged(`an array cannot be unpacked (${(error as Error).message})`);
  }
}

class Parser {
  at: number = 27;
  private unpacked: number = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly word: number,
  ) {}

  private take(count: number): Buffer {
    if (this.at + count > this.bytes.length) throw damaged(`it is cut short, at ${this.bytes.length} bytes`);
    this.at += count;
    return this.bytes.subarray(this.at - count, this.at);
  }

  private array(Kind: (typeof ARRAYS)[keyof typeof ARRAYS]): Field['read'] {
    const head = this.take(12);
    const [size, deflated, data] = [
      head.readUInt32LE(0) * Kind.BYTES_PER_ELEMENT,
      head.readUInt32LE(4) === 1,
      this.take(head.readUInt32LE(8)),
    ];
    // Deflate cannot pack by more than about a thousand to one.
    if (deflated ? size > 1040 * data.length : size !== data.length)
      throw damaged('an array counts more than the file holds');
    this.unpacked += size;
    requireWithin('bytes after unpacking', this.unpacked);
    return (): ArrayLike<number> | BigInt64Array => {
      const plain = deflated ? inflate(data, size) : data;
      if (plain.length !== size) throw damaged('an array is shorter than it says');
      return new Kind(new Uint8Array(plain).buffer);
    };
  }

  private field(): Field {
    const start = this.at;
    const code = String.fromCharCode(this.take(1)[0]);
    let read: Field['read'];
    if (code === 'S' || code === 'R') {
      const data = this.take(this.take(4).readUInt32LE(0));
      read = (): string | Uint8Array => (code === 'S' ? data.toString() : data);
    } else if (code in ARRAYS) read = this.array(ARRAYS[code as keyof typeof ARRAYS]);
    else if (code in SCALARS) {
      this.take(SCALARS[code][0]);
      read = (): number | bigint => SCALARS[code][1](this.bytes.subarray(start));
    } else throw damaged(`it has a value of an unknown type at byte ${start}`);
    return { read, stored: this.bytes.subarray(start, this.at) };
  }

  /** The records up to the empty one that ends their list. */
  list(end: number, depth: number): FbxRecord[] {
    requireWithin('levels of nesting', depth);
    const records: FbxRecord[] = [];
    while (this.at < end) {
      const head = this.take(3 * this.word + 1);
      const [last, count] = [head.readUInt32LE(0), head.readUInt32LE(this.word)];
      if (last === 0) break;
      if (last > end || count > last - this.at)
        throw damaged(
          last > this.bytes.length ? `it is cut short, at ${this.bytes.length} bytes` : 'a record runs past its end',
        );
      const name = this.take(head[3 * this.word]).toString('latin1');
      const fields = Array.from({ length: count }, () => this.field());
      const hasList = this.at < last;
      records.push({ name, fields, hasList, children: this.list(last, depth + 1) });
      if (this.at !== last) throw damaged('a record does not end where it says');
    }
    return records;
  }
}

/**
 * Parses binary FBX. Arrays are inflated when they are read.
 * @example const { version, root } = parseBinary(bytes);
 */
export function parseBinary(input: Uint8Array): FbxFile {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  if (bytes.length < 27) throw damaged('it is cut short within its header');
  const version = bytes.readUInt32LE(23);
  requireVersion(version);
  const parser = new Parser(bytes, version >= WIDE_FROM ? 8 : 4);
  const children = parser.list(bytes.length, 0);
  return { version, root: { name: '', fields: [], children }, footer: bytes.subarray(parser.at, parser.at + 16) };
}

const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);

/** What a new field can hold. A bigint is an ID or a time, a number a 32-bit integer, and a `Uint8Array` raw bytes. */
export type FieldValue =
  string | number | bigint | boolean | Uint8Array | Int32Array | Float32Array | Float64Array | BigInt64Array;

/** A shorter array is stored plainly, which is quicker and no larger. */
const LEAST_DEFLATED_BYTES = 256;

function encode(value: FieldValue): [string, ...Uint8Array[]] {
  if (typeof value === 'string') return ['S', words(Buffer.byteLength(value)), Buffer.from(value)];
  if (typeof value === 'number') return ['I', words(value)];
  if (typeof value === 'boolean') return ['C', Uint8Array.of(Number(value))];
  if (typeof value === 'bigint') return ['L', Buffer.from(BigInt64Array.of(value).buffer)];
  if (value instanceof Uint8Array) return ['R', words(value.length), value];
  const [code] = Object.entries(ARRAYS).find(([, Kind]) => value instanceof Kind) as [string, unknown];
  const plain = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  const data = plain.length < LEAST_DEFLATED_BYTES ? plain : deflateSync(plain);
  return [code, words(value.length, Number(data !== plain), data.length), data];
}

/**
 * A field for a new record.
 * @example const fields = ['OO', childId, parentId].map(fieldOf);
 */
export function fieldOf(value: FieldValue): Field {
  const [code, ...parts] = encode(value);
  return {
    read: (): ReturnType<Field['read']> => (typeof value === 'boolean' ? Number(value) : value),
    stored: Buffer.concat([Buffer.from(code), ...parts]),
  };
}

/**
 * A field that holds a double.
 * @example const field = doubleField(0.5);
 */
export function doubleField(value: number): Field {
  return {
    read: (): number => value,
    stored: Buffer.concat([Buffer.from('D'), Buffer.from(Float64Array.of(value).buffer)]),
  };
}

/**
 * Serialises records as binary FBX. Every field must have its `stored` bytes.
 * @example const copy = packBinary(parseBinary(bytes));
 */
export function packBinary({ version, root, footer }: FbxFile): Uint8Array {
  const word = version >= WIDE_FROM ? 8 : 4;
  const chunks: Uint8Array[] = [];
  let at = 0;
  const put = <Bytes extends Uint8Array>(bytes: Bytes): Bytes => {
    chunks.push(bytes);
    at += bytes.length;
    return bytes;
  };
  const putList = (records: readonly FbxRecord[]): void => {
    for (const { name, fields, children, hasList } of records) {
      const head = put(Buffer.alloc(3 * word + 1));
      put(Buffer.from(name, 'latin1'));
      const start = at;
      for (const { stored } of fields) put(stored as Uint8Array);
      head.writeUInt32LE(fields.length, word);
      head.writeUInt32LE(at - start, 2 * word);
      head[3 * word] = name.length;
      if (hasList || children.length > 0) putList(children);
      head.writeUInt32LE(at, 0);
    }
    put(Buffer.alloc(3 * word + 1));
  };
  put(Buffer.concat([Buffer.from(MAGIC, 'latin1'), words(version)]));
  putList(root.children);
  put(Buffer.concat([footer ?? Buffer.alloc(0)], 20));
  put(Buffer.concat([Buffer.alloc(16 - (at % 16)), words(version), Buffer.alloc(120), Buffer.from(FOOTER_END, 'hex')]));
  return Buffer.concat(chunks);
}

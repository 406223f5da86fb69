import { inflateSync } from 'node:zlib';
import { damaged, requireWithin } from '../limits.ts';
import { type FbxFile, type FbxRecord, type Field, requireVersion } from './record.ts';

/** From this version on, offsets and counts have 64 bits. */
export const WIDE_FROM = 7500;

/** The magic text, and then the version in four bytes. */
const HEADER_BYTES = 27;

/** By type code, the size of a value in bytes and how it is read. */
const SCALARS: Record<string, [number, (bytes: Buffer, at: number) => number | bigint] | undefined> = {
  C: [1, (bytes, at) => bytes[at]],
  B: [1, (bytes, at) => bytes[at]],
  Z: [1, (bytes, at) => bytes[at]],
  Y: [2, (bytes, at) => bytes.readInt16LE(at)],
  I: [4, (bytes, at) => bytes.readInt32LE(at)],
  F: [4, (bytes, at) => bytes.readFloatLE(at)],
  D: [8, (bytes, at) => bytes.readDoubleLE(at)],
  L: [8, (bytes, at) => bytes.readBigInt64LE(at)],
};
const ARRAYS = { b: Uint8Array, c: Uint8Array, i: Int32Array, f: Float32Array, d: Float64Array, l: BigInt64Array };

/** Arrays are read long after the file is, so a failure here has to be an `InputError` by itself. */
function inflate(data: Uint8Array, size: number): Buffer {
  try {
    return inflateSync(data, { maxOutputLength: Math.max(1, size), chunkSize: Math.max(64, size + 1) });
  } catch (error) {
    throw damaged(`an array cannot be unpacked (${(error as Error).message})`);
  }
}

/** The bytes of a file. A record starts with three words: its end, its number of fields and their size. */
class Container {
  private unpacked: number = 0;

  constructor(
    readonly bytes: Buffer,
    readonly word: number,
  ) {}

  private within(end: number): number {
    if (end > this.bytes.length) throw damaged(`it is cut short, at ${this.bytes.length} bytes`);
    return end;
  }

  private wordAt(at: number): number {
    return this.bytes.readUInt32LE(this.within(at + 4) - 4);
  }

  nameStart(record: number): number {
    return this.within(record + 3 * this.word + 1);
  }

  fieldsStart(record: number): number {
    return this.nameStart(record) + this.bytes[record + 3 * this.word];
  }

  fieldEnd(at: number): number {
    const code = String.fromCharCode(this.bytes[this.within(at + 1) - 1]);
    if (code === 'S' || code === 'R') return this.within(at + 5 + this.wordAt(at + 1));
    if (code in ARRAYS) return this.within(at + 13 + this.wordAt(at + 9));
    const scalar = SCALARS[code];
    if (!scalar) throw damaged(`it has a value of an unknown type at byte ${at}`);
    return this.within(at + 1 + scalar[0]);
  }

  private checkArray(at: number): void {
    const Kind = ARRAYS[String.fromCharCode(this.bytes[at]) as keyof typeof ARRAYS];
    if (!Kind) return;
    const [size, stored] = [this.wordAt(at + 1) * Kind.BYTES_PER_ELEMENT, this.wordAt(at + 9)];
    // Deflate cannot pack by more than about a thousand to one.
    if (this.wordAt(at + 5) === 1 ? size > 1040 * stored : size !== stored)
      throw damaged('an array counts more than the file holds');
    this.unpacked += size;
    requireWithin('bytes after unpacking', this.unpacked);
  }

  /** Checks the records up to the empty one that ends their list, and returns where that ends. It allocates nothing. */
  check(start: number, end: number, depth: number): number {
    requireWithin('levels of nesting', depth);
    let at = start;
    while (at < end) {
      const [name, last, count] = [this.nameStart(at), this.wordAt(at), this.wordAt(at + this.word)];
      if (last === 0) return name;
      if (this.within(last) > end || count > last - name) throw damaged('a record runs past its end');
      at = this.fieldsStart(at);
      for (let field = 0; field < count; field++) {
        const next = this.fieldEnd(at);
        this.checkArray(at);
        at = next;
      }
      at = this.check(at, last, depth + 1);
      if (at !== last) throw damaged('a record does not end where it says');
    }
    return at;
  }

  list(start: number, end: number): FbxRecord[] {
    const records: FbxRecord[] = [];
    for (let at = start; at < end && this.wordAt(at) !== 0; at = this.wordAt(at))
      records.push(new StoredRecord(this, at));
    return records;
  }
}

class StoredField implements Field {
  constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
    readonly end: number,
  ) {}

  get stored(): Uint8Array {
    return this.bytes.subarray(this.start, this.end);
  }

  read(): ReturnType<Field['read']> {
    const { bytes, start, end } = this;
    const code = String.fromCharCode(bytes[start]);
    if (code === 'S') return bytes.toString('utf8', start + 5, end);
    if (code === 'R') return bytes.subarray(start + 5, end);
    const scalar = SCALARS[code];
    if (scalar) return scalar[1](bytes, start + 1);
    const Kind = ARRAYS[code as keyof typeof ARRAYS];
    const [size, data] = [bytes.readUInt32LE(start + 1) * Kind.BYTES_PER_ELEMENT, bytes.subarray(start + 13, end)];
    const plain = bytes.readUInt32LE(start + 5) === 1 ? inflate(data, size) : data;
    if (plain.length !== size) throw damaged('an array is shorter than it says');
    return new Kind(new Uint8Array(plain).buffer);
  }
}

/** A view of a record that keeps nothing of what is read from it. A file with many clips has millions of records. */
class StoredRecord implements FbxRecord {
  constructor(
    private readonly file: Container,
    private readonly start: number,
  ) {}

  private get end(): number {
    return this.file.bytes.readUInt32LE(this.start);
  }

  private get listStart(): number {
    return this.fields.at(-1)?.end ?? this.file.fieldsStart(this.start);
  }

  get name(): string {
    return this.file.bytes.toString('latin1', this.file.nameStart(this.start), this.file.fieldsStart(this.start));
  }

  get fields(): StoredField[] {
    const { file, start } = this;
    const fields: StoredField[] = [];
    for (let count = file.bytes.readUInt32LE(start + file.word); count > 0; count--) {
      const at = fields.at(-1)?.end ?? file.fieldsStart(start);
      fields.push(new StoredField(file.bytes, at, file.fieldEnd(at)));
    }
    return fields;
  }

  get children(): FbxRecord[] {
    return this.file.list(this.listStart, this.end);
  }

  get hasList(): boolean {
    return this.listStart < this.end;
  }
}

/**
 * Parses binary FBX. Its structure is checked at once, and its values are decoded when they are read.
 * @example const { version, root } = parseBinary(bytes);
 */
export function parseBinary(input: Uint8Array): FbxFile {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  if (bytes.length < HEADER_BYTES) throw damaged('it is cut short within its header');
  const version = bytes.readUInt32LE(HEADER_BYTES - 4);
  requireVersion(version);
  const file = new Container(bytes, version >= WIDE_FROM ? 8 : 4);
  const end = file.check(HEADER_BYTES, bytes.length, 0);
  return {
    version,
    root: { name: '', fields: [], children: file.list(HEADER_BYTES, end) },
    footer: bytes.subarray(end, end + 16),
  };
}

// A binary encoding of JSON with typed arrays: the JSON's byte length, the JSON, then the arrays, 8-byte aligned.

const KINDS = { Uint8Array, Uint16Array, Uint32Array, Int32Array, Float32Array, Float64Array };
const MARK = '\u0000array';
const aligned = (bytes: number): number => 8 * Math.ceil(bytes / 8);

/**
 * Encodes a JSON value that may contain typed arrays.
 * @example const body = pack({ positions: new Float32Array(9) });
 */
export function pack(value: unknown): Uint8Array<ArrayBuffer> {
  const arrays: [number, ArrayBufferView][] = [];
  let end = 0;
  const text = new TextEncoder().encode(
    JSON.stringify(value, (_key, item) => {
      if (!ArrayBuffer.isView(item)) return item;
      const start = end;
      arrays.push([start, item]);
      end += aligned(item.byteLength);
      return { [MARK]: [item.constructor.name, start, item.byteLength] };
    }),
  );
  const base = aligned(4 + text.length);
  const bytes = new Uint8Array(base + end);
  new DataView(bytes.buffer).setUint32(0, text.length, true);
  bytes.set(text, 4);
  for (const [start, array] of arrays)
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), base + start);
  return bytes;
}

/**
 * Decodes what `pack` encoded. The typed arrays are copies.
 * @example const { positions } = unpack<{ positions: Float32Array }>(body);
 */
export function unpack<Value>(bytes: Uint8Array): Value {
  const length = new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(0, true);
  const base = aligned(4 + length);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)), (_key, item) => {
    if (!item?.[MARK]) return item;
    const [kind, start, size] = item[MARK] as [keyof typeof KINDS, number, number];
    return new KINDS[kind](new Uint8Array(bytes.subarray(base + start, base + start + size)).buffer);
  });
}

/** The bytes of an array of numbers in base64, which is how long arrays travel in JSON to and from Blender. */
export type Packed = string;

/**
 * Decodes a packed array.
 * @example const positions = unpack(mesh.positions, Float32Array);
 */
export function unpack<Values>(text: Packed, Kind: new (buffer: ArrayBuffer) => Values): Values {
  // A small Buffer lies in a shared pool, so its bytes are copied out.
  return new Kind(new Uint8Array(Buffer.from(text, 'base64')).buffer);
}

/**
 * Encodes an array.
 * @example const vertices = pack(Uint32Array.of(3, 4));
 */
export function pack({ buffer, byteOffset, byteLength }: ArrayBufferView): Packed {
  return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}

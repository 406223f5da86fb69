import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import { damaged } from '../limits.ts';

/** A glTF file with its buffers in memory. A meshopt fallback buffer has no bytes. */
export interface GltfFile {
  readonly json: GLTF.IGLTF;
  readonly buffers: readonly (Uint8Array | undefined)[];
}

/** Reads a file that a model refers to, given the reference as the model has it. */
export type ReadResource = (uri: string) => Promise<Uint8Array>;

const MAGIC = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;

/**
 * Whether the bytes start as binary glTF does.
 * @example if (isGlb(bytes)) await readGltf(name, bytes, readResource);
 */
export function isGlb(bytes: Uint8Array): boolean {
  return bytes.length >= 4 && new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true) === MAGIC;
}

function splitGlb(bytes: Uint8Array): { text: Uint8Array; binary: Uint8Array | undefined } {
  if (bytes.length < 20) throw damaged('it is cut short within its header');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [version, total] = [view.getUint32(4, true), view.getUint32(8, true)];
  if (version !== 2)
    throw inputError('invalid-file', `It is glTF version ${version}, and only 2.0 is read. Export it as glTF 2.0.`);
  if (total > bytes.length) throw damaged(`it is cut short, at ${bytes.length} of ${total} bytes`);
  const chunks = new Map<number, Uint8Array>();
  for (let at = 12; at + 8 <= total; at += 8 + view.getUint32(at, true)) {
    const [size, kind] = [view.getUint32(at, true), view.getUint32(at + 4, true)];
    if (at + 8 + size > total) throw damaged('a chunk runs past the end of the file');
    if (!chunks.has(kind)) chunks.set(kind, bytes.subarray(at + 8, at + 8 + size));
  }
  const text = chunks.get(JSON_CHUNK);
  if (!text) throw damaged('it has no JSON chunk');
  const binary = chunks.get(BINARY_CHUNK);
  // A view would keep the text in memory too, and that is most of a library of clips.
  return { text, binary: binary && binary.length < text.length ? new Uint8Array(binary) : binary };
}

function parseJson(text: Uint8Array): GLTF.IGLTF {
  let json: GLTF.IGLTF;
  try {
    json = JSON.parse(new TextDecoder().decode(text).replace(/\0+$/, ''));
  } catch (error) {
    throw damaged(`its JSON is cut short or malformed (${(error as Error).message.slice(0, 120)})`);
  }
  const version = json?.asset?.version;
  if (version === undefined)
    throw inputError('invalid-file', 'It is JSON, but not glTF: it has no "asset". Choose a model file.');
  if (!/^2\b/.test(String(version)))
    throw inputError('invalid-file', `It is glTF version ${version}, and only 2.0 is read. Export it as glTF 2.0.`);
  return json;
}

/**
 * The bytes of a `data:` URI.
 * @example const bytes = decodeDataUri('data:;base64,AAAA');
 */
export function decodeDataUri(uri: string): Uint8Array {
  const comma = uri.indexOf(',');
  return Buffer.from(uri.slice(comma + 1), uri.slice(0, comma).endsWith(';base64') ? 'base64' : 'latin1');
}

/**
 * Parses a `.glb` or `.gltf` and loads its buffers.
 * @example const { json, buffers } = await openGltf(bytes, readResource);
 */
export async function openGltf(bytes: Uint8Array, readResource: ReadResource): Promise<GltfFile> {
  const { text, binary } = isGlb(bytes) ? splitGlb(bytes) : { text: bytes, binary: undefined };
  const json = parseJson(text);
  const buffers: (Uint8Array | undefined)[] = [];
  for (const [index, { uri, byteLength }] of (json.buffers ?? []).entries()) {
    // Only the first buffer can be the binary chunk.
    let data = index === 0 ? binary : undefined;
    if (uri !== undefined) data = uri.startsWith('data:') ? decodeDataUri(uri) : await readResource(uri);
    if (data && data.length < byteLength)
      throw damaged(`buffer ${index} is cut short, at ${data.length} of ${byteLength} bytes`);
    buffers.push(data);
  }
  return { json, buffers };
}

/**
 * Binary glTF from its JSON and its first buffer.
 * @example const bytes = packGlb(json, binary);
 */
export function packGlb(json: GLTF.IGLTF, binary: Uint8Array): Uint8Array {
  const text = new TextEncoder().encode(JSON.stringify(json));
  const [textSize, binarySize] = [text.length, binary.length].map((size) => Math.ceil(size / 4) * 4);
  const bytes = new Uint8Array(20 + textSize + (binarySize > 0 ? 8 + binarySize : 0));
  bytes.set(new Uint8Array(Uint32Array.of(MAGIC, 2, bytes.length, textSize, JSON_CHUNK).buffer));
  bytes.fill(0x20, 20, 20 + textSize).set(text, 20);
  if (binarySize === 0) return bytes;
  bytes.set(new Uint8Array(Uint32Array.of(binarySize, BINARY_CHUNK).buffer), 20 + textSize);
  bytes.set(binary, 28 + textSize);
  return bytes;
}

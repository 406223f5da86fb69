// The weights of a baseline. With the same mesh they redraw any of its pictures, in far less room than the pictures take.

import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Character, Mesh } from '../rig/character.ts';
import { buildWeights, Influences, type Weights } from '../rig/weights.ts';

/** Weights are rounded to the finest of these numbers of levels that fits in `MAX_BYTES`, or else to the last. */
const LEVELS = [4095, 1023, 255];
const MAX_BYTES = 400_000;

/** Half a level, and a little for single precision. */
const ROUNDING = 0.501;

const boundVertexCount = ({ weights }: Mesh): number => (weights ? weights.offsets.length - 1 : 0);

/** For each joint, the vertices that it holds and its rounded weights on them. Vertices count on through the meshes. */
function columnsOf({ meshes, joints }: Character, levels: number): { vertices: number[]; values: number[] }[] {
  const columns = joints.map(() => ({ vertices: [] as number[], values: [] as number[] }));
  const row = new Influences();
  let vertex = 0;
  for (const mesh of meshes)
    for (let own = 0; own < boundVertexCount(mesh); own++, vertex++) {
      row
        .clear()
        .addVertex(mesh.weights as Weights, own)
        .normalize(levels);
      for (let i = 0; i < row.count; i++) {
        columns[row.joints[i]]?.vertices.push(vertex);
        columns[row.joints[i]]?.values.push(Math.round(row.values[i]));
      }
    }
  return columns;
}

/** Signed integers as zigzag varints, in which small ones take a byte. */
function packIntegers(integers: readonly number[]): Uint8Array {
  const bytes: number[] = [];
  for (const integer of integers) {
    let rest = (integer << 1) ^ (integer >> 31);
    for (; rest > 127; rest >>>= 7) bytes.push((rest & 127) | 128);
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}

function* unpackIntegers(bytes: Uint8Array): Generator<number, undefined> {
  let [zigzag, shift] = [0, 0];
  for (const byte of bytes) {
    zigzag |= (byte & 127) << shift;
    shift += 7;
    if (byte > 127) continue;
    yield (zigzag >>> 1) ^ -(zigzag & 1);
    [zigzag, shift] = [0, 0];
  }
}

const differencesOf = (values: readonly number[]): number[] => values.map((value, i) => value - (values[i - 1] ?? 0));

/**
 * A character's normalised weights, compressed. It holds nothing of the mesh but the number of vertices.
 * @example await writeAtomically('weights.bin', recordWeights(hero));
 */
export function recordWeights(character: Character): Uint8Array {
  let record = new Uint8Array();
  for (const levels of LEVELS) {
    const columns = columnsOf(character, levels);
    const integers = [
      [levels],
      character.meshes.map(boundVertexCount),
      columns.map(({ vertices }) => vertices.length),
      ...columns.map(({ vertices }) => differencesOf(vertices)),
      ...columns.map(({ values }) => differencesOf(values)),
    ].flat();
    record = brotliCompressSync(packIntegers(integers), { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } });
    if (record.length <= MAX_BYTES) break;
  }
  return record;
}

/**
 * The character with the weights that were recorded for the same meshes and joints. A vertex whose weights differ from
 * the record by rounding alone keeps its own, and if all do, the result is `character` itself.
 * @example const before = withRecordedWeights(hero, await readBytes('weights.bin'));
 */
export function withRecordedWeights(character: Character, record: Uint8Array): Character {
  const integers = unpackIntegers(brotliDecompressSync(record));
  const next = (): number => integers.next().value as number;
  const runningSums = (length: number): number[] => {
    let total = 0;
    return Array.from({ length }, () => {
      total += next();
      return total;
    });
  };
  const levels = next();
  const counts = character.meshes.map(next);
  const lengths = character.joints.map(next);
  const [vertices, values] = [lengths.map(runningSums), lengths.map(runningSums)];
  const rows: number[][] = [];
  for (const [joint, held] of vertices.entries())
    for (const [i, vertex] of held.entries()) {
      rows[vertex] ??= [];
      rows[vertex].push(joint, values[joint][i] / levels);
    }

  const difference = new Influences();
  let first = 0;
  const meshes = character.meshes.map((mesh, index): Mesh => {
    const [start, own] = [first, mesh.weights];
    first += counts[index];
    if (!own || counts[index] === 0) return mesh;
    let hasChanged = false;
    const weights = buildWeights(counts[index], (row, vertex) => {
      const recorded = rows[start + vertex] ?? [];
      difference.clear().addVertex(own, vertex).normalize();
      for (let i = 0; i < recorded.length; i += 2) difference.add(recorded[i], -recorded[i + 1]);
      if (difference.map((value) => Math.abs(value) - ROUNDING / levels).count === 0) return row.addVertex(own, vertex);
      hasChanged = true;
      for (let i = 0; i < recorded.length; i += 2) row.add(recorded[i], recorded[i + 1]);
      return row.dropZeros().normalize();
    });
    return hasChanged ? { ...mesh, weights } : mesh;
  });
  return meshes.every((mesh, index) => mesh === character.meshes[index]) ? character : { ...character, meshes };
}

import { sumErrorAt } from '../../rig/weight-faults.ts';
import { fitForFile, Influences, influenceCount, MISSING_JOINT, sameEntries, type Weights } from '../../rig/weights.ts';
import type { VertexBlock } from './read-mesh.ts';
import { weightPastFirstSet } from './skin-faults.ts';

/** One pair of `JOINTS_n` and `WEIGHTS_n`, with four values for each vertex. */
export interface EncodedSet {
  readonly joints: Uint8Array | Uint16Array;
  readonly weights: Float32Array | Uint8Array | Uint16Array;
}

/**
 * The JOINTS_n and WEIGHTS_n of a block, in the precision that it had. A vertex that is as it was read keeps its stored
 * values, and with the same skin also its slots, unless its strongest influences were not in the first set.
 * @example const sets = encodeWeights(block, weights, original, slotOf, true);
 */
export function encodeWeights(
  block: VertexBlock,
  weights: Weights,
  original: Weights | undefined,
  slotOf: ReadonlyMap<number, number>,
  sameSkin: boolean,
): EncodedSet[] {
  const unit = [255, 65535].find((steps) => steps === block.sets[0]?.unit);
  let most = 1;
  for (let v = 0; v < block.count; v++) most = Math.max(most, influenceCount(weights, block.start + v));
  const wide = block.sets[0]?.joints instanceof Uint16Array || Math.max(...slotOf.values()) > 255;
  const sets = Array.from(
    { length: Math.ceil(most / 4) },
    (): EncodedSet => ({
      joints: new (wide ? Uint16Array : Uint8Array)(4 * block.count),
      weights: new (unit === 255 ? Uint8Array : unit ? Uint16Array : Float32Array)(4 * block.count),
    }),
  );
  const keepsSlots =
    sameSkin && sets.length >= block.sets.length && block.sets.every((set) => set.unit === (unit ?? 1));
  const row = new Influences();
  for (let v = 0; v < block.count; v++) {
    const vertex = block.start + v;
    // The sums that Draco has rounded would be invalid once they are stored plainly.
    const untouched =
      original !== undefined &&
      sameEntries(weights, original, vertex) &&
      !(block.lossy && sumErrorAt(weights, vertex) > 0);
    if (untouched && keepsSlots && weightPastFirstSet(block, v) === 0) {
      block.sets.forEach((stored, set) => {
        for (let slot = 4 * v; slot < 4 * v + 4; slot++) {
          sets[set].joints[slot] = stored.joints[slot];
          sets[set].weights[slot] = stored.weights[slot];
        }
      });
      continue;
    }
    row.clear().addVertex(weights, vertex);
    if (!untouched) fitForFile(row, Infinity, unit);
    else if (row.count > 4) row.sort();
    for (let i = 0; i < row.count; i++) {
      sets[i >> 2].joints[4 * v + (i & 3)] = slotOf.get(row.joints[i]) ?? MISSING_JOINT;
      sets[i >> 2].weights[4 * v + (i & 3)] = unit ? Math.round(row.values[i] * unit) : row.values[i];
    }
  }
  return sets;
}

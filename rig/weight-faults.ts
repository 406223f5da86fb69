import type { Weights } from './weights.ts';
import { MISSING_JOINT } from './weights.ts';

/** Eight-bit weights that were rounded one by one miss by this much, and engines renormalise them. */
const SUM_TOLERANCE = 0.01;

/** Why the weights of a vertex are invalid, worded for a message. */
export type WeightFault =
  | 'no weight'
  | 'a value that is not a number'
  | 'a negative weight'
  | 'a joint that the skin does not have'
  | 'a joint twice'
  | 'a sum that is not one';

/**
 * The first fault in the weights of a vertex, if there is one.
 * @example const valid = faultAt(weights, vertex) === undefined;
 */
export function faultAt({ offsets, joints, values }: Weights, vertex: number): WeightFault | undefined {
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
    if (!Number.isFinite(values[i])) return 'a value that is not a number';
    if (values[i] < 0) return 'a negative weight';
    if (joints[i] === MISSING_JOINT) return 'a joint that the skin does not have';
    for (let earlier = offsets[vertex]; earlier < i; earlier++)
      if (joints[earlier] === joints[i]) return 'a joint twice';
    total += values[i];
  }
  return total === 0 ? 'no weight' : Math.abs(total - 1) > SUM_TOLERANCE ? 'a sum that is not one' : undefined;
}

/**
 * By how much the sum of a valid vertex misses one, where that is more than the Khronos validator allows; else 0. Like
 * the validator, it adds in 32 bits and allows 2e-7 for each influence.
 * @example const exact = sumErrorAt(weights, vertex) === 0;
 */
export function sumErrorAt(weights: Weights, vertex: number): number {
  const { offsets, values } = weights;
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) total = Math.fround(total + values[i]);
  const error = Math.abs(total - 1);
  return error > 2e-7 * (offsets[vertex + 1] - offsets[vertex]) && !faultAt(weights, vertex) ? error : 0;
}

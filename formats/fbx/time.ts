import type { FbxObjects } from './objects.ts';
import { childOf, textAt } from './record.ts';

/** The unit of time in a file, unless it chooses the newer one. */
export const TICKS_PER_SECOND = 46_186_158_000;

const NEWER_TICKS_PER_SECOND = 141_120_000;

/** By `TimeMode`. Zero where it names no rate of frames, or no usable one. */
export const FRAME_RATES = [
  0,
  120,
  100,
  60,
  50,
  48,
  30,
  30,
  30 / 1.001,
  30 / 1.001,
  25,
  24,
  0,
  24 / 1.001,
  0,
  96,
  72,
  60 / 1.001,
];

const DEFAULT_FRAME_RATE = 30;

/**
 * The unit of the times in a file.
 * @example const seconds = keyTime / ticksPerSecondOf(objects);
 */
export function ticksPerSecondOf({ file }: FbxObjects): number {
  const definition = textAt(childOf(childOf(childOf(file.root, 'FBXHeaderExtension'), 'OtherFlags'), 'TCDefinition'));
  return definition === '' || definition === '127' ? TICKS_PER_SECOND : NEWER_TICKS_PER_SECOND;
}

/**
 * The frames in a second of a file.
 * @example curve.addSampleTimes(times, frameRateOf(objects));
 */
export function frameRateOf(objects: FbxObjects): number {
  return FRAME_RATES[objects.setting('TimeMode') ?? 0] || DEFAULT_FRAME_RATE;
}

// FBX animation curves. The meaning of their flags is as the source of ufbx documents it.
import { clamp } from '../../core/numbers.ts';
import { damaged } from '../limits.ts';
import { type FbxRecord, numbersIn } from './record.ts';

/** The bits of `KeyAttrFlags`. */
export const KEY_FLAGS = {
  constant: 0x2,
  linear: 0x4,
  cubic: 0x8,
  /** With `constant`: the segment has the value of its last key. */
  constantNext: 0x100,
  tcb: 0x200,
  userTangent: 0x400,
  clamp: 0x1000,
  timeIndependent: 0x2000,
  clampProgressive: 0x4000,
  weightedRight: 0x1000000,
  weightedNextLeft: 0x2000000,
} as const;

/** A step becomes a ramp of this many seconds. */
export const STEP_SECONDS = 1e-3;
const MAX_SAMPLES_IN_SEGMENT = 256;

/** What a key says of the segment after it. */
interface KeyAttributes {
  readonly flags: number;
  /** Two slopes for user tangents, or tension, continuity and bias. */
  readonly data: Float32Array;
  /** How far the Bézier handles at its start and end reach, as fractions of its length. */
  readonly weights: readonly [number, number];
}

const STRAIGHT: KeyAttributes = { flags: KEY_FLAGS.linear, data: new Float32Array(4), weights: [1 / 3, 1 / 3] };

/** Attributes are run-length encoded. A key that has none is linear. */
function readAttributes(record: FbxRecord, keyCount: number): KeyAttributes[] {
  const [flags, counts, stored] = ['KeyAttrFlags', 'KeyAttrRefCount', 'KeyAttrDataFloat'].map((name) =>
    numbersIn(record, name),
  );
  // ASCII files write the bits of these floats as integers.
  const data =
    stored instanceof Float64Array && stored.every(Number.isInteger)
      ? new Float32Array(Int32Array.from(stored).buffer)
      : stored instanceof Float32Array
        ? stored
        : Float32Array.from(stored);
  const bits = new Uint32Array(data.buffer, data.byteOffset, data.length);
  const attributes = new Array<KeyAttributes>(keyCount).fill(STRAIGHT);
  for (let run = 0, key = 0; run < flags.length && 4 * run + 3 < data.length && counts[run] > 0; key += counts[run++]) {
    // Two decimal fractions of four digits share one word.
    const weight = (flag: number, digits: number): number => (flags[run] & flag ? Math.min(1, digits / 10_000) : 1 / 3);
    const weights = [
      weight(KEY_FLAGS.weightedRight, bits[4 * run + 2] & 0xffff),
      weight(KEY_FLAGS.weightedNextLeft, bits[4 * run + 2] >>> 16),
    ] as const;
    attributes.fill({ flags: flags[run], data: data.subarray(4 * run, 4 * run + 4), weights }, key, key + counts[run]);
  }
  return attributes;
}

const bezier = (a: number, b: number, c: number, d: number, t: number): number =>
  (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t ** 3 * d;

/** The parameter at which a Bézier curve with these handles has come a fraction of the way in time. */
function parameterAt(fraction: number, [start, end]: KeyAttributes['weights']): number {
  if (start === 1 / 3 && end === 1 / 3) return fraction;
  let t = 0.5;
  for (let step = 0.25; step > 1e-8; step /= 2) t += bezier(0, start, 1 - end, 1, t) < fraction ? step : -step;
  return t;
}

/**
 * One animated number, with stepped, linear and cubic segments. With `isStraight` all are linear.
 * @example const values = new Curve(record, 46_186_158_000).sample([0, 0.5, 1]);
 */
export class Curve {
  /** Of its keys, in seconds. */
  readonly times: Float64Array;
  private readonly values: ArrayLike<number>;
  private readonly attributes: readonly KeyAttributes[];

  constructor(record: FbxRecord, ticksPerSecond: number, isStraight: boolean = false) {
    this.times = Float64Array.from(numbersIn(record, 'KeyTime')).map((ticks) => ticks / ticksPerSecond);
    this.values = numbersIn(record, 'KeyValueFloat');
    const { times, values } = this;
    if (
      times.length !== values.length ||
      !times.every((time, key) => Math.abs(time) < 1e7 && Math.abs(values[key]) < 1e30)
    )
      throw damaged('an animation curve has keys that are not valid');
    this.attributes = isStraight ? Array.from(times, () => STRAIGHT) : readAttributes(record, times.length);
  }

  /** The slope of the straight line between two keys, if both exist. */
  private chord(from: number, to: number): number | undefined {
    const span = this.times[to] - this.times[from];
    return span > 0 ? (this.values[to] - this.values[from]) / span : undefined;
  }

  private autoSlope(key: number): number {
    const { flags, weights } = this.attributes[key];
    const [before, after] = [this.chord(key - 1, key), this.chord(key, key + 1)];
    if (flags & KEY_FLAGS.clamp && (before === 0 || after === 0)) return 0;
    if (before === undefined || after === undefined)
      return flags & KEY_FLAGS.clampProgressive ? 0 : (before ?? after ?? 0);
    let slope = this.chord(key - 1, key + 1) ?? 0;
    if (!(flags & KEY_FLAGS.timeIndependent)) {
      const t = (this.times[key] - this.times[key - 1]) / (this.times[key + 1] - this.times[key - 1]);
      slope = (slope + before * (1 - t) + after * t) / 2;
    }
    if (!(flags & KEY_FLAGS.clampProgressive)) return slope;
    // Neither handle may overshoot the value of the key that it points to.
    const sign = Math.sign(slope);
    const most = Math.min((sign * before) / this.attributes[key - 1].weights[1], (sign * after) / weights[0]);
    return sign * clamp(Math.abs(slope), 0, Math.max(0, most) || 0);
  }

  /** The slope of a cubic segment where it meets a key: on the key's left (-1) or right (1). */
  private slope(key: number, side: -1 | 1): number {
    const { flags, data } = this.attributes[key];
    if (!(flags & KEY_FLAGS.cubic) || flags & KEY_FLAGS.userTangent)
      return (side > 0 ? data[0] : this.attributes[key - 1].data[1]) || 0;
    if (!(flags & KEY_FLAGS.tcb)) return this.autoSlope(key);
    // Kochanek and Bartels 1984.
    const [tension, continuity, bias] = data;
    const [before, after] = [this.chord(key - 1, key), this.chord(key, key + 1)];
    const total =
      (1 + bias) * (1 + side * continuity) * (before ?? 0) + (1 - bias) * (1 - side * continuity) * (after ?? 0);
    return (1 - tension) * (before === undefined || after === undefined ? total : total / 2) || 0;
  }

  private valueIn(key: number, time: number): number {
    const { flags, weights } = this.attributes[key];
    const [from, to, span] = [this.values[key], this.values[key + 1], this.times[key + 1] - this.times[key]];
    if (flags & KEY_FLAGS.constant) return flags & KEY_FLAGS.constantNext ? to : from;
    if (!(flags & KEY_FLAGS.cubic)) return from + ((to - from) * (time - this.times[key])) / span;
    const leaving = from + weights[0] * span * this.slope(key, 1);
    const arriving = to - weights[1] * span * this.slope(key + 1, -1);
    return bezier(from, leaving, arriving, to, parameterAt((time - this.times[key]) / span, weights));
  }

  /** Its values at rising times. Before its first key and after its last it is level. */
  sample(at: ArrayLike<number>): Float64Array {
    const { times, values } = this;
    let key = 0;
    return Float64Array.from(at, (time) => {
      while (key + 1 < times.length && times[key + 1] <= time) key++;
      return key + 1 === times.length || time <= times[key] ? values[key] : this.valueIn(key, time);
    });
  }

  /**
   * Adds the times between which straight lines follow it closely: its keys, the edges of its steps, and each half frame
   * of a segment that moves for more than a frame. Euler angles and pivots bend even a linear segment.
   */
  addSampleTimes(found: Set<number>, framesPerSecond: number): void {
    const { times, values } = this;
    for (const time of times) found.add(time);
    for (let key = 0; key + 1 < times.length; key++) {
      const [start, end, { flags }] = [times[key], times[key + 1], this.attributes[key]];
      const frames = (end - start) * framesPerSecond;
      if (flags & KEY_FLAGS.constant) {
        if (values[key] !== values[key + 1] && end - start > 2 * STEP_SECONDS)
          found.add(flags & KEY_FLAGS.constantNext ? start + STEP_SECONDS : end - STEP_SECONDS);
        continue;
      }
      const isLevel = (): boolean =>
        values[key] === values[key + 1] &&
        !(flags & KEY_FLAGS.cubic && (this.slope(key, 1) || this.slope(key + 1, -1)));
      if (frames < 1.5 || isLevel()) continue;
      const [rate, stride] = [2 * framesPerSecond, Math.ceil((2 * frames) / MAX_SAMPLES_IN_SEGMENT)];
      for (let tick = Math.ceil(start * rate + 0.01); tick < end * rate - 0.01; tick += stride) found.add(tick / rate);
    }
  }
}

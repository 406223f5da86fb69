import type { NumberRange } from '../core/options.ts';
import type { StorageFault } from './stored-skin.ts';

/**
 * Skin weights in CSR form, with any number of influences: those of vertex v are from `offsets[v]` up to `offsets[v +
 * 1]`.
 */
export interface Weights {
  readonly offsets: Uint32Array;
  readonly joints: Uint16Array;
  readonly values: Float32Array;
  /** How the file that they were read from breaks the rules of its format. Edited weights have none. */
  readonly storageFaults?: readonly StorageFault[];
}

/** Stands for a joint index that a file's skin does not have. */
export const MISSING_JOINT = 0xffff;

/** The range and default of the option that limits the influences per vertex. */
export const MAX_INFLUENCES = { min: 1, max: 8, initial: 4, whole: true } as const satisfies NumberRange;

/**
 * The mutable influences of one vertex. Adding to a joint that is there already sums the two.
 * @example new Influences().add(0, 3).add(1, 1).normalize().get(0); // 0.75
 */
export class Influences {
  readonly joints: number[] = [];
  readonly values: number[] = [];
  count: number = 0;

  clear(): this {
    this.count = 0;
    return this;
  }

  private slotOf(joint: number): number {
    for (let i = 0; i < this.count; i++) if (this.joints[i] === joint) return i;
    this.joints[this.count] = joint;
    this.values[this.count] = 0;
    return this.count++;
  }

  get(joint: number): number {
    for (let i = 0; i < this.count; i++) if (this.joints[i] === joint) return this.values[i];
    return 0;
  }

  set(joint: number, value: number): this {
    this.values[this.slotOf(joint)] = value;
    return this;
  }

  add(joint: number, value: number): this {
    const slot = this.slotOf(joint);
    this.values[slot] += value;
    return this;
  }

  /** Adds the valid influences of a vertex, times `factor`. */
  addVertex({ offsets, joints, values }: Weights, vertex: number, factor: number = 1): this {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      if (values[i] > 0 && values[i] < Infinity && joints[i] !== MISSING_JOINT) this.add(joints[i], values[i] * factor);
    }
    return this;
  }

  total(of?: (joint: number) => unknown): number {
    let total = 0;
    for (let i = 0; i < this.count; i++) if (!of || of(this.joints[i])) total += this.values[i];
    return total;
  }

  /** Gives each influence a new value, and drops those that get none above zero. */
  map(change: (value: number, joint: number) => number): this {
    let kept = 0;
    for (let i = 0; i < this.count; i++) {
      const value = change(this.values[i], this.joints[i]);
      if (!(value > 0)) continue;
      this.joints[kept] = this.joints[i];
      this.values[kept++] = value;
    }
    this.count = kept;
    return this;
  }

  /** Drops the influences that are not above zero. */
  dropZeros(): this {
    return this.map((value) => value);
  }

  normalize(to: number = 1): this {
    const factor = to / (this.total() || 1);
    for (let i = 0; i < this.count; i++) this.values[i] *= factor;
    return this;
  }

  /** Strongest first; of equal ones, the lower joint. */
  sort(): this {
    const { joints, values } = this;
    for (let i = 1; i < this.count; i++) {
      const joint = joints[i];
      const value = values[i];
      let at = i;
      for (; at > 0 && (values[at - 1] < value || (values[at - 1] === value && joints[at - 1] > joint)); at--) {
        joints[at] = joints[at - 1];
        values[at] = values[at - 1];
      }
      joints[at] = joint;
      values[at] = value;
    }
    return this;
  }

  /** Keeps the strongest. */
  limit(count: number): this {
    this.sort().count = Math.min(this.count, count);
    return this;
  }

  /**
   * Keeps the strongest, and fades those close to the cut-off, so that weights stay continuous where two joints swap
   * rank.
   */
  limitSmoothly(count: number): this {
    if (this.sort().count <= count) return this;
    const cut = Math.min(this.values[count], this.values[0] / 2);
    this.count = count;
    return this.map((value) => Math.min(value, 2 * (value - cut)));
  }
}

/**
 * Builds `Weights` one vertex at a time, in order.
 * @example const builder = new WeightsBuilder(1); builder.push(row); const weights = builder.finish();
 */
export class WeightsBuilder {
  private readonly offsets: Uint32Array;
  private joints: Uint16Array;
  private values: Float32Array;
  private vertex: number = 0;
  private end: number = 0;

  constructor(vertexCount: number) {
    this.offsets = new Uint32Array(vertexCount + 1);
    this.joints = new Uint16Array(3 * vertexCount + 4);
    this.values = new Float32Array(this.joints.length);
  }

  /** Adds an entry to the current vertex as it is, valid or not. */
  entry(joint: number, value: number): void {
    if (this.end === this.joints.length) {
      const { joints, values } = this;
      this.joints = new Uint16Array(2 * this.end);
      this.values = new Float32Array(2 * this.end);
      this.joints.set(joints);
      this.values.set(values);
    }
    this.joints[this.end] = joint;
    this.values[this.end++] = value;
  }

  endVertex(): void {
    this.offsets[++this.vertex] = this.end;
  }

  push({ joints, values, count }: Influences): void {
    for (let i = 0; i < count; i++) if (Math.fround(values[i]) > 0) this.entry(joints[i], values[i]);
    this.endVertex();
  }

  /** Appends a vertex of other weights, bit for bit. */
  copy({ offsets, joints, values }: Weights, vertex: number): void {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) this.entry(joints[i], values[i]);
    this.endVertex();
  }

  finish(): Weights {
    return { offsets: this.offsets, joints: this.joints.slice(0, this.end), values: this.values.slice(0, this.end) };
  }
}

/**
 * New weights: `fill` gets an empty row for each vertex.
 * @example const rigid = buildWeights(vertexCount, (row) => row.add(joint, 1));
 */
export function buildWeights(vertexCount: number, fill: (row: Influences, vertex: number) => unknown): Weights {
  const builder = new WeightsBuilder(vertexCount);
  const row = new Influences();
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    fill(row.clear(), vertex);
    builder.push(row);
  }
  return builder.finish();
}

/**
 * Changed weights: `change` gets each vertex's valid influences.
 * @example const limited = mapWeights(weights, (row) => row.limit(4).normalize());
 */
export function mapWeights(weights: Weights, change: (row: Influences, vertex: number) => unknown): Weights {
  return buildWeights(weights.offsets.length - 1, (row, vertex) => change(row.addVertex(weights, vertex), vertex));
}

/**
 * The weight of one joint on a vertex, or 0.
 * @example const weight = weightOf(weights, vertex, bone.index);
 */
export function weightOf({ offsets, joints, values }: Weights, vertex: number, joint: number): number {
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) if (joints[i] === joint) total += values[i];
  return total;
}

/**
 * The total weight of a set of joints on a vertex. `members` has a flag for each joint.
 * @example const onFingers = weightOfSet(weights, vertex, isFinger);
 */
export function weightOfSet(
  { offsets, joints, values }: Weights,
  vertex: number,
  members: ArrayLike<number | boolean>,
): number {
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) if (members[joints[i]]) total += values[i];
  return total;
}

/**
 * The strongest joint of a vertex, or -1.
 * @example const bone = rig.bones[dominantJoint(weights, vertex)];
 */
export function dominantJoint({ offsets, joints, values }: Weights, vertex: number): number {
  let dominant = -1;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++)
    if (dominant < 0 || values[i] > values[dominant]) dominant = i;
  return dominant < 0 ? -1 : joints[dominant];
}

/**
 * The number of entries of a vertex, valid or not.
 * @example const unweighted = influenceCount(weights, vertex) === 0;
 */
export function influenceCount({ offsets }: Weights, vertex: number): number {
  return offsets[vertex + 1] - offsets[vertex];
}

/**
 * The largest number of entries of any vertex.
 * @example const fitsInVec4 = maxInfluenceCount(weights) <= 4;
 */
export function maxInfluenceCount(weights: Weights): number {
  let most = 0;
  for (let v = 0; v + 1 < weights.offsets.length; v++) most = Math.max(most, influenceCount(weights, v));
  return most;
}

const difference = new Influences();

/**
 * The L1 distance between the valid influences of two vertices, from 0 to 2.
 * @example const change = weightDistance(before, vertex, after, vertex);
 */
export function weightDistance(a: Weights, first: number, b: Weights, second: number): number {
  difference.clear().addVertex(a, first).addVertex(b, second, -1);
  let total = 0;
  for (let i = 0; i < difference.count; i++) total += Math.abs(difference.values[i]);
  return total;
}

/**
 * Whether a vertex has identical entries, in the same order, in both sets of weights.
 * @example const untouched = sameEntries(before, after, vertex);
 */
export function sameEntries(a: Weights, b: Weights, vertex: number): boolean {
  const shift = b.offsets[vertex] - a.offsets[vertex];
  if (b.offsets[vertex + 1] - a.offsets[vertex + 1] !== shift) return false;
  for (let i = a.offsets[vertex]; i < a.offsets[vertex + 1]; i++) {
    if (a.joints[i] !== b.joints[i + shift] || !Object.is(a.values[i], b.values[i + shift])) return false;
  }
  return true;
}

/**
 * Prepares a vertex for export, in place: at most `limit` influences, strongest first, that sum to one. With `steps`
 * (255 or 65535) they are quantised by the largest remainder method, so that the integers sum exactly.
 * @example fitForFile(row, 4, 255);
 */
export function fitForFile(row: Influences, limit: number, steps?: number): Influences {
  row.limit(limit).normalize();
  if (!steps || row.count === 0) return row;
  const remainders = row.values.slice(0, row.count).map((value) => (value * steps) % 1);
  let left = steps;
  for (let i = 0; i < row.count; i++) {
    row.values[i] = Math.floor(row.values[i] * steps);
    left -= row.values[i];
  }
  for (; left > 0; left--) {
    const largestRemainder = remainders.indexOf(Math.max(...remainders));
    row.values[largestRemainder]++;
    remainders[largestRemainder] = -1;
  }
  return row.map((value) => value / steps);
}

/** What the target engine can take. Going over is an error. */
export interface Budgets {
  readonly influences?: number | undefined;
  readonly bonesPerMesh?: number | undefined;
}

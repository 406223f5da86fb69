import { sum } from '../core/numbers.ts';

/** Sums one measure by joint, and remembers where it was worst. */
export class JointStatistic {
  readonly sums: Float64Array;
  readonly peaks: Float64Array;
  readonly peakVertices: Int32Array;

  constructor(jointCount: number) {
    this.sums = new Float64Array(jointCount);
    this.peaks = new Float64Array(jointCount);
    this.peakVertices = new Int32Array(jointCount).fill(-1);
  }

  /** The statistic that a kernel tallied. */
  static of({ sums, peaks, peakVertices }: Pick<JointStatistic, 'sums' | 'peaks' | 'peakVertices'>): JointStatistic {
    return Object.assign(new JointStatistic(0), { sums, peaks, peakVertices });
  }

  add(joint: number, amount: number, value: number, vertex: number): void {
    this.sums[joint] += amount;
    if (value <= this.peaks[joint]) return;
    this.peaks[joint] = value;
    this.peakVertices[joint] = vertex;
  }

  get total(): number {
    return sum(this.sums);
  }

  get peak(): number {
    return Math.max(0, ...this.peaks);
  }

  /** The vertex of the highest value, or -1. */
  get peakVertex(): number {
    return this.peakVertices[this.peaks.indexOf(this.peak)] ?? -1;
  }
}

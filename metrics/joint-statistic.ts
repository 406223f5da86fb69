/** Sums one measure by joint, and remembers where it was worst. */
export class JointStatistic {
  constructor(
    jointCount: number,
    readonly sums: Float64Array = new Float64Array(jointCount),
    readonly peaks: Float64Array = new Float64Array(jointCount),
    readonly peakVertices: Int32Array = new Int32Array(jointCount).fill(-1),
  ) {}

  /** The statistic that a kernel tallied. */
  static of({ sums, peaks, peakVertices }: Pick<JointStatistic, 'sums' | 'peaks' | 'peakVertices'>): JointStatistic {
    return new JointStatistic(sums.length, sums, peaks, peakVertices);
  }

  add(joint: number, amount: number, value: number, vertex: number): void {
    this.sums[joint] += amount;
    if (value <= this.peaks[joint]) return;
    this.peaks[joint] = value;
    this.peakVertices[joint] = vertex;
  }

  get total(): number {
    return this.sums.reduce((total, amount) => total + amount, 0);
  }

  get peak(): number {
    return this.peaks.reduce((most, value) => Math.max(most, value), 0);
  }

  /** The vertex of the highest value, or -1. */
  get peakVertex(): number {
    return this.peakVertices[this.peaks.indexOf(this.peak)] ?? -1;
  }
}

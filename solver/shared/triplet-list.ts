import type { Triplets } from '../../geometry/cholesky.ts';
import type { Influences } from '../../rig/weights.ts';

/**
 * A growing list of (vertex, joint, value) triplets, for the right-hand sides of a sparse solve.
 * @example const sources = new TripletList(); sources.add(vertex, joint, 1);
 */
export class TripletList implements Triplets {
  private vertices: Uint32Array = new Uint32Array(1024);
  private joints: Uint16Array = new Uint16Array(1024);
  private amounts: Float64Array = new Float64Array(1024);
  private count: number = 0;

  add(vertex: number, joint: number, value: number): void {
    if (this.count === this.vertices.length) {
      const { vertices, joints, amounts } = this;
      this.vertices = new Uint32Array(2 * this.count);
      this.joints = new Uint16Array(2 * this.count);
      this.amounts = new Float64Array(2 * this.count);
      this.vertices.set(vertices);
      this.joints.set(joints);
      this.amounts.set(amounts);
    }
    this.vertices[this.count] = vertex;
    this.joints[this.count] = joint;
    this.amounts[this.count++] = value;
  }

  addRow(vertex: number, row: Influences, factor: number): void {
    for (let i = 0; i < row.count; i++) this.add(vertex, row.joints[i], factor * row.values[i]);
  }

  get rows(): Uint32Array {
    return this.vertices.subarray(0, this.count);
  }

  get columns(): Uint16Array {
    return this.joints.subarray(0, this.count);
  }

  get values(): Float64Array {
    return this.amounts.subarray(0, this.count);
  }
}

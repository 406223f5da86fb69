import { indicesWhere } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import { descend, gridDistances } from '../../geometry/grid-paths.ts';
import type { Voxels } from '../../geometry/voxels.ts';

/** The longest solid stretch from back to front, in cells. Gaps of one cell are bridged. */
function longestRun({ solid, strides, counts }: Voxels, start: number): [from: number, to: number] {
  let longest: [number, number] = [0, 0];
  for (let z = 1, from = -1; z < counts[2] - 1; z++) {
    const at = start + z * strides[2];
    if (!solid[at]) from = solid[at + strides[2]] ? from : -1;
    else from = from < 0 ? z : from;
    if (solid[at] && z + 1 - from > longest[1] - longest[0]) longest = [from, z + 1];
  }
  return longest;
}

/**
 * A front-view thickness map of one half of a body, with the mid-depth of each pixel. Pixels count outward from the
 * centre line and up from the floor, and all lengths are in pixels.
 * @example const leftHalf = new Relief(voxels, 1);
 */
export class Relief {
  readonly width: number;
  readonly height: number;
  readonly strides: readonly number[];
  readonly thickness: Float32Array;
  readonly middle: Float32Array;
  /** The distance transform of the silhouette. */
  readonly inset: Float64Array;
  /** The silhouette as a mask, with its cracks closed. */
  readonly filled: Uint8Array;

  /** `voxels` are in body space; `side` is 1 for the left half and -1 for the right. */
  constructor(
    private readonly voxels: Voxels,
    private readonly side: number,
  ) {
    const { counts, strides, cell } = voxels;
    const centre = Math.round(-voxels.centreOf(0)[0] / cell);
    // An empty margin keeps paths from wrapping round the end of a row.
    this.width = (side > 0 ? counts[0] - centre : centre + 1) + 4;
    this.height = counts[1] - 2;
    this.strides = [1, this.width];
    this.thickness = new Float32Array(this.width * (this.height + 4));
    this.middle = new Float32Array(this.thickness.length);
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width - 4; x++) {
        const [from, to] = longestRun(voxels, centre + side * x + (y + 1) * strides[1]);
        [this.thickness[this.at(x, y)], this.middle[this.at(x, y)]] = [to - from, (from + to - 1) / 2];
      }
    }
    const touches = (pixel: number, step: number): boolean =>
      [1, 2].some((far) => this.thickness[pixel + far * step] > 0);
    this.filled = Uint8Array.from(this.thickness, (own, pixel) =>
      Number(own > 0 || this.strides.some((step) => touches(pixel, step) && this.thickness[pixel - step] > 0)),
    );
    // The last column does not count as outside: in memory it adjoins the centre line of the next row.
    const outside = indicesWhere(
      this.filled.length,
      (pixel) => !this.filled[pixel] && pixel % this.width < this.width - 1,
    );
    this.inset = gridDistances(this.filled, this.strides, outside).map((inset) => (inset < Infinity ? inset : 0));
  }

  at(x: number, y: number): number {
    return Math.round(x) + (Math.round(y) + 2) * this.width;
  }

  /** A pixel's x and y, and the middle of the body there. */
  pointAt(pixel: number): Vec3 {
    return [pixel % this.width, Math.floor(pixel / this.width) - 2, this.middle[pixel]];
  }

  /** The same at any x and y, with the depth of the nearest solid pixel. */
  inside(x: number, y: number): Vec3 {
    const near = [0, 1, -1, 2, -2].flatMap((dy) => [0, 1, -1, 2, -2].map((dx) => this.at(x + dx, y + dy)));
    return [x, y, this.middle[near.find((pixel) => this.thickness[pixel] > 0) ?? near[0]]];
  }

  /** The thicknesses along a row. */
  row(y: number): Float32Array {
    return this.thickness.subarray(this.at(0, y), this.at(this.width, y));
  }

  /** How far the silhouette extends from the centre line without a break. */
  halfWidth(y: number): number {
    return this.filled.subarray(this.at(0, y)).indexOf(0);
  }

  /** The path between two pixels that follows the medial axis of the silhouette. */
  medialPath(from: number, to: number): number[] {
    return descend(
      gridDistances(
        this.inset.map((inset) => inset && 1 / inset ** 2),
        this.strides,
        [to],
      ),
      this.strides,
      from,
    );
  }

  toBodySpace([x, y, z]: Vec3): Vec3 {
    const { cell } = this.voxels;
    const corner = this.voxels.centreOf(0);
    const centre = x === 0 ? 0 : corner[0] + Math.round(-corner[0] / cell) * cell;
    return [centre + this.side * x * cell, corner[1] + (y + 1) * cell, corner[2] + z * cell];
  }
}

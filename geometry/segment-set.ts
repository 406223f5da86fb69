import { dot, ORIGIN, scale, subtract, type Vec3 } from '../core/vector.ts';
import { Arena } from '../kernels/arena.ts';
import { SEGMENT_PACK } from '../kernels/generated/layout.ts';
import type { KeptArray } from '../kernels/host.ts';
import { type Bounds, boundsOf } from './bounds.ts';

/** A line segment, such as a bone. */
export interface Segment {
  readonly head: Vec3;
  readonly tail: Vec3;
}

/**
 * The head and the tail of each segment in turn, as the kernels take them.
 * @example const ends = endsOf(rig.bones);
 */
export function endsOf(segments: readonly Segment[]): Float64Array {
  const ends = new Float64Array(6 * segments.length);
  segments.forEach(({ head, tail }, i) => {
    ends.set(head, 6 * i);
    ends.set(tail, 6 * i + 3);
  });
  return ends;
}

/**
 * Maps segments into the unit cube, and packs them four at a time for SIMD.
 * @example const { packs, bounds } = packSegments(bones);
 */
export function packSegments(segments: readonly Segment[]): { packs: Float32Array; bounds: Bounds } {
  const bounds = boundsOf(endsOf(segments));
  const packCount = Math.ceil(segments.length / 4);
  const packs = new Float32Array(SEGMENT_PACK.stride * packCount);
  for (let i = 0; i < 4 * packCount; i++) {
    const segment = segments[i];
    // The lanes that fill up the last pack hold a point too far away to be chosen.
    const start = segment ? scale(subtract(segment.head, bounds.centre), 1 / bounds.size) : [1e15, 0, 0];
    const span = segment ? scale(subtract(segment.tail, segment.head), 1 / bounds.size) : ORIGIN;
    const lane = SEGMENT_PACK.stride * (i >> 2) + (i & 3);
    for (let axis = 0; axis < 3; axis++) {
      packs[lane + SEGMENT_PACK.startX + 4 * axis] = start[axis];
      packs[lane + SEGMENT_PACK.spanX + 4 * axis] = span[axis];
    }
    packs[lane + SEGMENT_PACK.inverseSquare] = 1 / Math.max(dot(span, span), 1e-20);
  }
  return { packs, bounds };
}

/**
 * Distances from a point to many segments at once. `distanceTo` and `within` refer to the last point measured.
 * @example const closest = bones[new SegmentSet(bones).nearest(point)];
 */
export class SegmentSet {
  private readonly arena: Arena = new Arena();
  private readonly bounds: Bounds;
  private readonly packs: KeptArray<Float32Array>;
  private readonly distances: KeptArray<Float32Array>;
  private readonly list: KeptArray<Int32Array>;

  constructor(segments: readonly Segment[]) {
    const { packs, bounds } = packSegments(segments);
    const lanes = 4 * Math.ceil(segments.length / 4);
    this.bounds = bounds;
    this.packs = this.arena.keep(Float32Array, packs);
    this.distances = this.arena.zeros(Float32Array, lanes);
    this.list = this.arena.zeros(Int32Array, lanes);
  }

  /** The least distance. With a normal, segments in front of the surface count as farther than those behind it. */
  measure(point: Vec3, normal: Vec3 = ORIGIN, twoSided: boolean = false): number {
    const { centre, size } = this.bounds;
    return (
      size *
      this.arena.kernels.measureSegments(
        this.packs,
        (point[0] - centre[0]) / size,
        (point[1] - centre[1]) / size,
        (point[2] - centre[2]) / size,
        normal[0],
        normal[1],
        normal[2],
        twoSided,
        this.distances,
      )
    );
  }

  distanceTo(segment: number): number {
    return this.distances.view[segment] * this.bounds.size;
  }

  /** The segments no farther than `limit`, in their own order. */
  within(limit: number): number[] {
    const count = this.arena.kernels.listSegments(this.distances, limit / this.bounds.size, this.list);
    const found: number[] = [];
    for (let i = 0; i < count; i++) found.push(this.list.view[i]);
    return found;
  }

  /** The first of the nearest segments. Ties are wide enough that rounding does not decide them. */
  nearest(point: Vec3, normal?: Vec3, twoSided?: boolean): number {
    return this.within(this.measure(point, normal, twoSided) * 1.0001)[0];
  }
}

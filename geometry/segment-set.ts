import { dot, ORIGIN, scale, subtract, type Vec3 } from '../core/vector.ts';
import { Arena } from '../kernels/arena.ts';
import { type Bounds, boundsOf } from './bounds.ts';

export interface Segment {
  readonly head: Vec3;
  readonly tail: Vec3;
}

const PACK_FLOATS = 28;

/** Segments in a unit cube, four to a pack, as `assembly/segments.ts` reads them. */
export function packSegments(segments: readonly Segment[]): { packs: Float32Array; bounds: Bounds } {
  const bounds = boundsOf(segments.flatMap(({ head, tail }) => [...head, ...tail]));
  const packCount = Math.ceil(segments.length / 4);
  const packs = new Float32Array(PACK_FLOATS * packCount);
  for (let i = 0; i < 4 * packCount; i++) {
    const segment = segments[i];
    // The lanes that fill up the last pack hold a point too far away to be chosen.
    const start = segment ? scale(subtract(segment.head, bounds.centre), 1 / bounds.size) : [1e15, 0, 0];
    const span = segment ? scale(subtract(segment.tail, segment.head), 1 / bounds.size) : ORIGIN;
    [...start, ...span, 1 / Math.max(dot(span, span), 1e-20)].forEach((value, row) => {
      packs[PACK_FLOATS * (i >> 2) + 4 * row + (i & 3)] = value;
    });
  }
  return { packs, bounds };
}

/** Measures a point against many segments at once. The other methods speak of the last point measured. */
export class SegmentSet {
  private readonly arena: Arena = new Arena();
  private readonly bounds: Bounds;
  private readonly packCount: number;
  private readonly at: { packs: number; distances: number; list: number };
  private readonly distances: Float32Array;
  private readonly list: Int32Array;

  constructor(segments: readonly Segment[]) {
    const { packs, bounds } = packSegments(segments);
    this.bounds = bounds;
    this.packCount = packs.length / PACK_FLOATS;
    const { arena, packCount } = this;
    this.at = {
      packs: arena.put(packs),
      distances: arena.reserve(16 * packCount),
      list: arena.reserve(16 * packCount),
    };
    this.distances = arena.floats(this.at.distances, segments.length);
    this.list = arena.ints(this.at.list, 4 * packCount);
  }

  /** The least distance. With a normal, segments that the surface is turned toward count as farther away. */
  measure(point: Vec3, normal: Vec3 = ORIGIN, twoSided: boolean = false): number {
    const { centre, size } = this.bounds;
    return (
      size *
      this.arena.kernels.measureSegments(
        this.at.packs,
        this.packCount,
        (point[0] - centre[0]) / size,
        (point[1] - centre[1]) / size,
        (point[2] - centre[2]) / size,
        normal[0],
        normal[1],
        normal[2],
        twoSided ? 1 : 0,
        this.at.distances,
      )
    );
  }

  distanceTo(segment: number): number {
    return this.distances[segment] * this.bounds.size;
  }

  /** The segments no farther than `limit`, in their own order. */
  within(limit: number): number[] {
    const count = this.arena.kernels.listSegments(
      this.at.distances,
      this.packCount,
      limit / this.bounds.size,
      this.at.list,
    );
    const found: number[] = [];
    for (let i = 0; i < count; i++) found.push(this.list[i]);
    return found;
  }

  /** The first of the nearest segments. Ties are wide enough that rounding does not decide them. */
  nearest(point: Vec3, normal?: Vec3, twoSided?: boolean): number {
    return this.within(this.measure(point, normal, twoSided) * 1.0001)[0];
  }
}

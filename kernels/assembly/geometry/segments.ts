import { Floats, Ints, Kept } from '../runtime/list';

/** Four segments, one in each lane. */
@unmanaged
export class SegmentPack {
  startX!: v128;
  startY!: v128;
  startZ!: v128;
  spanX!: v128;
  spanY!: v128;
  spanZ!: v128;
  /** 1 / |span|². */
  inverseSquare!: v128;
}

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return f32x4.add(f32x4.add(f32x4.mul(ax, bx), f32x4.mul(ay, by)), f32x4.mul(az, bz));
}

/**
 * Writes the distances from a point to all segments, and returns the least. With a normal, a distance is divided by
 * (cos θ + 1) / 2, where θ is the angle between the normal and the direction from the segment to the point. `twoSided`
 * uses the absolute cosine.
 * @example const least = arena.kernels.measureSegments(packs, x, y, z, 0, 0, 0, false, distances);
 */
export function measureSegments(
  packs: Floats,
  x: f32,
  y: f32,
  z: f32,
  nx: f32,
  ny: f32,
  nz: f32,
  twoSided: bool,
  distances: Kept<Floats>,
): f32 {
  const hasNormal = nx != 0 || ny != 0 || nz != 0;
  let least = f32x4.splat(Infinity);
  for (let p = 0, end = packs.recordCount<SegmentPack>(); p < end; p++) {
    const pack = packs.record<SegmentPack>(p);
    let dx = f32x4.sub(f32x4.splat(x), pack.startX);
    let dy = f32x4.sub(f32x4.splat(y), pack.startY);
    let dz = f32x4.sub(f32x4.splat(z), pack.startZ);
    const along = f32x4.mul(dot(dx, dy, dz, pack.spanX, pack.spanY, pack.spanZ), pack.inverseSquare);
    const t = f32x4.pmin(f32x4.pmax(along, f32x4.splat(0)), f32x4.splat(1));
    dx = f32x4.sub(dx, f32x4.mul(t, pack.spanX));
    dy = f32x4.sub(dy, f32x4.mul(t, pack.spanY));
    dz = f32x4.sub(dz, f32x4.mul(t, pack.spanZ));
    let distance = f32x4.pmax(f32x4.sqrt(dot(dx, dy, dz, dx, dy, dz)), f32x4.splat(1e-6));
    if (hasNormal) {
      const cosine = f32x4.div(dot(dx, dy, dz, f32x4.splat(nx), f32x4.splat(ny), f32x4.splat(nz)), distance);
      const facing = f32x4.add(twoSided ? f32x4.abs(cosine) : cosine, f32x4.splat(1.001));
      distance = f32x4.div(f32x4.add(distance, distance), facing);
    }
    distances.setVector(p, distance);
    least = f32x4.pmin(least, distance);
  }
  least = f32x4.pmin(least, v128.shuffle<f32>(least, least, 2, 3, 0, 1));
  return min(f32x4.extract_lane(least, 0), f32x4.extract_lane(least, 1));
}

/**
 * Lists the segments whose last measured distance is at most `limit`, and returns how many there are.
 * @example const count = arena.kernels.listSegments(distances, 1.1 * least, list);
 */
export function listSegments(distances: Floats, limit: f32, list: Kept<Ints>): i32 {
  let count = 0;
  for (let p = 0, end = distances.length / 4; p < end; p++) {
    for (let lanes = i32x4.bitmask(f32x4.le(distances.vector(p), f32x4.splat(limit))); lanes; lanes &= lanes - 1) {
      list[count++] = 4 * p + ctz(lanes);
    }
  }
  return count;
}

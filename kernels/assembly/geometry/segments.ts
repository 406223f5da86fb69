import { quad, setInt, setQuad } from '../runtime/memory';

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return f32x4.add(f32x4.add(f32x4.mul(ax, bx), f32x4.mul(ay, by)), f32x4.mul(az, bz));
}

/**
 * Distances from a point to segments, four at a time. A pack is seven quads: start, span and 1 / |span|².
 * With a normal, a distance is divided by (cos θ + 1) / 2, θ between the normal and the way from the segment;
 * `twoSided` takes whichever side of the surface faces the segment. Returns the least distance.
 */
export function measureSegments(
  packs: usize,
  packCount: i32,
  x: f32,
  y: f32,
  z: f32,
  nx: f32,
  ny: f32,
  nz: f32,
  twoSided: bool,
  distances: usize,
): f32 {
  const slanted = nx != 0 || ny != 0 || nz != 0;
  let least = f32x4.splat(Infinity);
  for (let p = 0; p < packCount; p++) {
    const pack = packs + <usize>p * 112;
    let dx = f32x4.sub(f32x4.splat(x), quad(pack, 0));
    let dy = f32x4.sub(f32x4.splat(y), quad(pack, 1));
    let dz = f32x4.sub(f32x4.splat(z), quad(pack, 2));
    const along = f32x4.mul(dot(dx, dy, dz, quad(pack, 3), quad(pack, 4), quad(pack, 5)), quad(pack, 6));
    const share = f32x4.pmin(f32x4.pmax(along, f32x4.splat(0)), f32x4.splat(1));
    dx = f32x4.sub(dx, f32x4.mul(share, quad(pack, 3)));
    dy = f32x4.sub(dy, f32x4.mul(share, quad(pack, 4)));
    dz = f32x4.sub(dz, f32x4.mul(share, quad(pack, 5)));
    let distance = f32x4.pmax(f32x4.sqrt(dot(dx, dy, dz, dx, dy, dz)), f32x4.splat(1e-6));
    if (slanted) {
      const cosine = f32x4.div(dot(dx, dy, dz, f32x4.splat(nx), f32x4.splat(ny), f32x4.splat(nz)), distance);
      const facing = f32x4.add(twoSided ? f32x4.abs(cosine) : cosine, f32x4.splat(1.001));
      distance = f32x4.div(f32x4.add(distance, distance), facing);
    }
    setQuad(distances, p, distance);
    least = f32x4.pmin(least, distance);
  }
  least = f32x4.pmin(least, v128.shuffle<f32>(least, least, 2, 3, 0, 1));
  return min(f32x4.extract_lane(least, 0), f32x4.extract_lane(least, 1));
}

/** Lists the segments whose last measured distance is at most `limit`, and returns how many there are. */
export function listSegments(distances: usize, packCount: i32, limit: f32, list: usize): i32 {
  let count = 0;
  for (let p = 0; p < packCount; p++) {
    for (let lanes = i32x4.bitmask(f32x4.le(quad(distances, p), f32x4.splat(limit))); lanes; lanes &= lanes - 1) {
      setInt(list, count++, 4 * p + ctz(lanes));
    }
  }
  return count;
}

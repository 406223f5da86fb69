import { Floats, give, uncleared } from '../runtime/list';
import { float, int, quad } from '../runtime/memory';

/**
 * Linear blend skinning. A matrix is four columns of four floats; points are packed in threes, and `posed` has one
 * spare float at its end. A vertex with no influence stays where it is.
 */
export function skinLinear(
  count: i32,
  rest: usize,
  offsets: usize,
  joints: usize,
  values: usize,
  matrices: usize,
  posed: usize,
): void {
  let entry = 0;
  for (let vertex = 0, at: usize = 0; vertex < count; vertex++, at += 12) {
    const end = int(offsets, vertex + 1);
    const x = v128.load32_splat(rest + at);
    const y = v128.load32_splat(rest + at, 4);
    const z = v128.load32_splat(rest + at, 8);
    let sum = entry == end ? v128.load(rest + at) : f32x4.splat(0);
    for (; entry < end; entry++) {
      const matrix = matrices + ((<usize>load<u16>(joints + ((<usize>entry) << 1))) << 6);
      const flat = f32x4.add(f32x4.mul(quad(matrix, 0), x), f32x4.mul(quad(matrix, 1), y));
      const moved = f32x4.add(flat, f32x4.add(f32x4.mul(quad(matrix, 2), z), quad(matrix, 3)));
      sum = f32x4.add(sum, f32x4.mul(moved, f32x4.splat(float(values, entry))));
    }
    v128.store(posed + at, sum);
  }
}

/** The same for `compute`, which hands in copies. */
export function skinPoints(rest: Floats, offsets: usize, joints: usize, values: usize, matrices: usize): void {
  const posed = uncleared<f32>(rest.length + 1);
  skinLinear(rest.length / 3, rest.start, offsets, joints, values, matrices, posed.start);
  give(posed.cut(rest.length));
}

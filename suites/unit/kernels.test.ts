import { expect, test } from 'vitest';
import { Arena, kernels } from '../../kernels/arena.ts';
import { OutOfMemoryError } from '../../kernels/host.ts';

const POINTS = [0, 0, 0, 3, 4, 0];

test.each([Float32Array, Float64Array, Int16Array, Array])(
  'points of any numeric type give the same length',
  (kind) => {
    expect([...kernels.edgeLengths(kind.from(POINTS), Uint32Array.of(0, 1))]).toEqual([5]);
  },
);

test.each([
  ['takes 2 arguments, not 1', () => kernels.edgeLengths(POINTS)],
  ['takes 2 arguments, not 3', () => kernels.edgeLengths(POINTS, [0, 1], 7)],
  [
    'edgeLengths(edges) must be of type Int32Array, not Float32Array',
    () => kernels.edgeLengths(POINTS, Float32Array.of(0, 1)),
  ],
  ['edgeLengths(edges)', () => kernels.edgeLengths(POINTS, [0, 0.5])],
  ['edgeLengths(points)', () => kernels.edgeLengths(undefined, [0, 1])],
  ['normalizeAll(vectors)', () => kernels.normalizeAll(Float64Array.of(1, 2, 3))],
  ['groupByKey(keyCount) must be a 32-bit integer', () => kernels.groupByKey([0], Number.NaN)],
  ['that this arena keeps', () => new Arena().kernels.normalizeAll(new Arena().zeros(Float32Array, 3))],
])('a wrong call is a TypeError that says: %s', (message, call) => {
  expect(call).toThrow(TypeError);
  expect(call).toThrow(message);
});

test('only a failed allocation reads as lack of memory, and the kernels work on after a trap', () => {
  expect(() => kernels.groupByKey([0], 2 ** 30)).toThrow(OutOfMemoryError);
  expect(() => kernels.edgeLengths(POINTS, [0, 2 ** 27])).toThrow(/edgeLengths failed: .*out of bounds/);
  expect([...kernels.edgeLengths(POINTS, [0, 1])]).toEqual([5]);
});

test('a kept array is written in place, and survives later calls and the growth of the memory', () => {
  const arena = new Arena();
  const vectors = arena.keep(Float32Array, [0, 3, 4]);
  arena.kernels.normalizeAll(vectors);
  arena.kernels.shiftIndices(new Int32Array(1e6), 1);
  expect([...vectors.view]).toEqual([0, 0.6, 0.8].map(Math.fround));
  expect(arena.zeros(Int32Array, 1e6).view.every((value) => value === 0)).toBe(true);
});

// One element too far lies in the same page, where only the bounds-checked build can notice.
if (import.meta.env.MODE === 'checked')
  test('the bounds-checked build catches an index just past the end', () => {
    expect(() => kernels.edgeLengths(POINTS, [0, 2])).toThrow('an index is out of bounds');
  });

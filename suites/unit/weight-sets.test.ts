import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  hasUnweightedVertex,
  limitWeights,
  pickWeights,
  replaceWeights,
  weightsOfTriplets,
} from '../../rig/weight-sets.ts';
import { buildWeights, fitForFile, Influences, mapWeights } from '../../rig/weights.ts';
import { runs } from '../support/arbitraries.ts';
import { rowOf } from '../support/rows.ts';

const row = fc.uniqueArray(
  fc.tuple(
    fc.nat(20),
    fc.integer({ min: 1, max: 12 }).map((step) => step / 12),
  ),
  { selector: ([joint]) => joint, maxLength: 9 },
);
const rows = fc.array(row, { minLength: 1, maxLength: 30 });
const weightsOf = (all) => buildWeights(all.length, (own, v) => all[v].map(([joint, value]) => own.add(joint, value)));
const holds = (...parts) => fc.assert(fc.property(...parts), runs(200));

test('limiting a whole set is limiting each vertex', () =>
  holds(rows, fc.integer({ min: 1, max: 8 }), (all, limit) => {
    expect(limitWeights(weightsOf(all), limit)).toEqual(
      mapWeights(weightsOf(all), (own) => own.limitSmoothly(limit).normalize()),
    );
  }));

test('limiting fades a weight that only just stays', () => {
  // 0.25 is 0.05 above the first to go, so it keeps 0.1.
  expect(
    rowOf(
      limitWeights(
        weightsOf([
          [
            [0, 0.2],
            [1, 0.55],
            [2, 0.25],
          ],
        ]),
        2,
      ),
      0,
    ),
  ).toEqual([
    [1, expect.closeTo(0.55 / 0.65, 6)],
    [2, expect.closeTo(0.1 / 0.65, 6)],
  ]);
});

test.each([
  [
    [100.2, 80.7, 74.1],
    [100, 81, 74],
  ],
  [
    [100.4, 80.7, 73.9],
    [100, 81, 74],
  ],
  [
    [200.45, 54.35, 0.2],
    [201, 54],
  ],
])('%j steps of 255 are rounded for a file by their largest remainders', (given, expected) => {
  const own = new Influences();
  for (const [joint, steps] of given.entries()) own.add(joint, steps / 255);
  fitForFile(own, 4, 255);
  expect(own.values.slice(0, own.count)).toEqual(expected.map((steps) => steps / 255));
});

test('entries become faded, normalised weights', () =>
  holds(rows, (all) => {
    const entries = all.flatMap((own, v) => own.map(([joint, value]) => [v, joint, value]));
    const [vertices, columns, values] = [0, 1, 2].map((part) => entries.map((entry) => entry[part]));
    const expected = buildWeights(all.length, (own, v) => {
      for (const [joint, value] of all[v]) own.add(joint, value);
      own.map((value) => Math.min(value, 2 * value - 0.3)).normalize();
    });
    expect(weightsOfTriplets({ rows: vertices, columns, values }, all.length, 0.3)).toEqual(expected);
  }));

test('vertices are picked and replaced bit for bit', () =>
  holds(rows, row, fc.nat(), (all, other, place) => {
    const at = place % all.length;
    expect(pickWeights(weightsOf(all), [at, -1, 0])).toEqual(weightsOf([all[at], [], all[0]]));
    expect(replaceWeights(weightsOf(all), [at], weightsOf([other]))).toEqual(weightsOf(all.with(at, other)));
    expect(hasUnweightedVertex(weightsOf(all))).toBe(all.some((own) => own.length === 0));
  }));

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../../core/numbers.ts';
import { gridDistances } from '../../geometry/grid-paths.ts';
import { distanceTransform, fillHidden } from '../../geometry/voxels.ts';
import { runs } from '../support/arbitraries.ts';

/** Mostly solid voxels inside an empty outer layer, with the place of each. */
const grids = fc
  .tuple(fc.array(fc.integer({ min: 3, max: 8 }), { minLength: 3, maxLength: 3 }), fc.infiniteStream(fc.nat(9)))
  .map(([counts, dice]) => {
    const strides = [1, counts[0], counts[0] * counts[1]];
    const places = range(strides[2] * counts[2]).map((i) =>
      strides.map((by, axis) => Math.floor(i / by) % counts[axis]),
    );
    const isInner = (place) => place.every((at, axis) => at > 0 && at < counts[axis] - 1);
    const solid = Uint8Array.from(places, (place) => isInner(place) && dice.next().value > 2);
    return { counts, strides, solid, places };
  });
const offset = (a, b) => a.map((at, axis) => at - b[axis]);

test('the distance transform is the distance to the nearest empty voxel', () => {
  fc.assert(
    fc.property(grids, (grid) => {
      const empty = grid.places.filter((_, i) => !grid.solid[i]);
      const nearest = grid.places.map((place) =>
        Math.min(...empty.map((other) => Math.hypot(...offset(place, other)))),
      );
      expect(distanceTransform(grid)).toEqual(Float32Array.from(nearest));
    }),
    runs(20),
  );
});

test('a voxel is filled if a solid one lies on it or beyond it in each of six directions', () => {
  fc.assert(
    fc.property(grids, (grid) => {
      const solid = grid.places.filter((_, i) => grid.solid[i]);
      const isBlocked = (place, axis, sign) =>
        solid.some((other) => offset(other, place).every((by, i) => (i === axis ? sign * by >= 0 : by === 0)));
      const hidden = (place) => range(3).every((axis) => isBlocked(place, axis, 1) && isBlocked(place, axis, -1));
      expect(fillHidden(grid).solid).toEqual(Uint8Array.from(grid.places, hidden));
    }),
    runs(20),
  );
});

test('a geodesic distance is one step more than that of the best neighbour, and empty voxels have none', () => {
  fc.assert(
    fc.property(grids, (grid) => {
      const seed = grid.solid.indexOf(1);
      fc.pre(seed >= 0);
      const distances = gridDistances(grid, seed);
      const expected = grid.places.map((place, i) => {
        if (i === seed || !grid.solid[i]) return i === seed ? 0 : Infinity;
        const steps = grid.places.map((other) => Math.hypot(...offset(place, other)));
        return Math.min(...steps.map((step, j) => (step > 0 && step < 2 ? distances[j] + step : Infinity)));
      });
      expect([...distances]).toEqual(expected.map((distance) => expect.closeTo(distance, 9)));
    }),
    runs(20),
  );
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../../core/numbers.ts';
import { refine, separate } from '../../index.ts';
import { fusedBodySample } from '../../samples/fused-body.ts';
import { fusedHandSample } from '../../samples/fused-hand.ts';
import { LIMB_BONES, limb, tubeShape } from '../support/shapes.ts';
import { unmatchedEdges, volumeOf } from '../support/solids.ts';

const between = (min, max) => fc.integer({ min: 0, max: 1000 }).map((step) => min + ((max - min) * step) / 1000);

const bodies = fc
  .record({
    arms: fc.constantFrom('down', 'akimbo'),
    legs: fc.constantFrom('together', 'robed', 'apart'),
    cell: between(0.02, 0.028),
  })
  .map((options) => () => fusedBodySample(options));
const hands = between(0.0035, 0.005).map((cell) => () => fusedHandSample(cell));

function expectOldVerticesKept(before, after) {
  before.meshes.forEach(({ positions }, mesh) => {
    expect(after.meshes[mesh].positions.subarray(0, positions.length).every((x, i) => x === positions[i])).toBe(true);
    expect(after.meshes[mesh].positions.every(Number.isFinite)).toBe(true);
  });
}

test('a closed mesh stays closed through separate, and keeps its vertices and nearly all its volume', async () => {
  let cuts = 0;
  await fc.assert(
    fc.asyncProperty(fc.oneof(bodies, hands), async (make) => {
      const fused = make();
      fc.pre(unmatchedEdges(fused) === 0);
      const parted = await separate(fused, { threads: 1 });
      cuts += parted.cuts.length;
      expect(unmatchedEdges(parted)).toBe(0);
      expectOldVerticesKept(fused, parted);
      expect(Math.abs(volumeOf(parted) / volumeOf(fused) - 1)).toBeLessThan(0.03);
    }),
    { numRuns: 6 },
  );
  expect(cuts).toBeGreaterThan(3);
});

test('a closed mesh stays closed through refine, and keeps its shape', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.record({ rings: fc.constantFrom(2, 3, 4, 6), sides: fc.integer({ min: 4, max: 12 }), to: between(1.6, 2.4) }),
      fc.integer({ min: 2, max: 9 }),
      async (tube, loops) => {
        const { points, faces } = tubeShape(tube);
        const caps = [range(tube.sides).reverse(), range(tube.sides).map((i) => points.length - tube.sides + i)];
        const coarse = limb({ points, faces: [...faces, ...caps] });
        expect(unmatchedEdges(coarse)).toBe(0);
        const fine = await refine(coarse, { ...LIMB_BONES, joints: ['upper'], loops });
        expect(fine.growth[0].addedVertices).toBeGreaterThan(0);
        expect(unmatchedEdges(fine)).toBe(0);
        expectOldVerticesKept(coarse, fine);
        expect(volumeOf(fine)).toBeCloseTo(volumeOf(coarse), 9);
      },
    ),
    { numRuns: 25 },
  );
});

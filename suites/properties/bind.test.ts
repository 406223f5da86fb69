import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { multiply, rotationAbout, rotationMatrix, scaling, translation } from '../../core/transform.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { BIND_METHODS } from '../../solver/bind/methods.ts';
import { creatures, runs } from '../support/arbitraries.ts';
import { distances, meanOf, moved, weightFaults } from '../support/shapes.ts';

const placements = fc.tuple(
  fc.integer({ min: -180, max: 180 }),
  fc.integer({ min: -2, max: 2 }),
  fc.integer({ min: -100, max: 100 }),
  fc.boolean(),
);

/** The mean L1 distance that a placement may cause. Voxels lie along the world's axes, so they feel a turn. */
const TOLERANCES = { heat: 0.002, 'heat-map': 0.002, envelope: 0.002, blank: 0, fit: 0.02, voxel: 0.1 };

describe.each(BIND_METHODS)('%s', (method) => {
  const options = { method, voxelResolution: 96 };

  test('gives valid weights within the limit, alike on all copies', async () => {
    await fc.assert(
      fc.asyncProperty(
        creatures,
        fc.integer({ min: 1, max: 8 }),
        fc.boolean(),
        async (creature, maxInfluences, splitParts) => {
          expect(
            weightFaults(await bindCharacter(creature, { ...options, maxInfluences, splitParts }), maxInfluences),
          ).toEqual([]);
        },
      ),
      runs(8),
    );
  });

  test('does not care where the character stands, or how large it is', async () => {
    await fc.assert(
      fc.asyncProperty(creatures, placements, async (creature, [degrees, power, shift, upright]) => {
        const size = 10 ** power;
        // The fit's poses know which way is up.
        const axis = upright || method === 'fit' ? [0, 1, 0] : [1, 2, 3];
        const matrix = multiply(
          translation([shift, 1, -shift]),
          rotationMatrix(rotationAbout(axis, degrees)),
          scaling([size, size, size]),
        );
        expect(
          meanOf(
            distances(await bindCharacter(creature, options), await bindCharacter(moved(creature, matrix), options)),
          ),
        ).toBeLessThanOrEqual(TOLERANCES[method]);
      }),
      runs(6),
    );
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { multiply, rotationAbout, rotationMatrix, scaling, translation } from '../../core/transform.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { BIND_METHODS } from '../../solver/bind/methods.ts';
import { creatures, damagedFigures, figures, runs } from '../support/arbitraries.ts';
import { assertSound } from '../support/invariants.ts';
import { distances, meanOf, moved } from '../support/shapes.ts';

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

  test.each([
    ['creature', creatures, 4],
    ['figure', figures, 16],
  ])('gives a %s valid weights within the limit, alike on all copies', (_, characters, count) =>
    fc.assert(
      fc.asyncProperty(
        characters,
        fc.integer({ min: 1, max: 8 }),
        fc.boolean(),
        async (character, maxInfluences, splitParts) => {
          const bound = await bindCharacter(character, { ...options, voxelResolution: 48, maxInfluences, splitParts });
          assertSound(bound, maxInfluences);
        },
      ),
      runs(count),
    ),
  );

  test('gives the same weights over invalid ones as over none', () =>
    fc.assert(
      fc.asyncProperty(damagedFigures, async (figure) => {
        const bare = { ...figure, meshes: figure.meshes.map((mesh) => ({ ...mesh, weights: undefined })) };
        const weightsOf = async (character) =>
          (await bindCharacter(character, { ...options, voxelResolution: 48, overwrite: true })).meshes.map(
            ({ weights }) => weights,
          );
        expect(await weightsOf(figure)).toEqual(await weightsOf(bare));
      }),
      runs(3),
    ));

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

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { transfer } from '../../commands/solve.ts';
import { exportWeights } from '../../commands/weights.ts';
import { editWeights, OPERATIONS } from '../../solver/cleanup/operations.ts';
import { creatures, paintedCreatures, runs } from '../support/arbitraries.ts';
import { throughFile } from '../support/files.ts';
import { distances, maxOf, near, paint, verticesOf, weightFaults } from '../support/shapes.ts';

const needs = (name, creature) =>
  ({
    clamp: { bone: 'spine1', max: 0.3 },
    attach: { bone: 'spine1', mesh: ['Body'] },
    import: { table: exportWeights(paint(creature, () => ({ spine0: 1 }))) },
  })[name];

describe.each(Object.keys(OPERATIONS))('%s', (name) => {
  test('writes weights that sum to one within the limit', async () => {
    await fc.assert(
      fc.asyncProperty(paintedCreatures, async (creature) => {
        expect(weightFaults(await throughFile(editWeights(creature, name, needs(name, creature))))).toEqual([]);
      }),
      runs(4),
    );
  });

  test('changes nothing outside its scope, and no locked bone', () => {
    fc.assert(
      fc.property(paintedCreatures, fc.integer({ min: 3, max: 6 }), (creature, tenths) => {
        const before = verticesOf(creature);
        const after = verticesOf(
          editWeights(creature, name, {
            ...needs(name, creature),
            mesh: ['Body'],
            region: `-0.1,0.3,0,${tenths / 10}`,
            lock: ['limb0.L'],
          }),
        );
        const outside = (_, i) => before[i].mesh !== 'Body' || !near([-0.1, 0.3, 0], tenths / 10)(before[i].point);
        expect(after.filter(outside)).toEqual(before.filter(outside));
        expect(after.map(({ weights }) => weights['limb0.L'])).toEqual(before.map(({ weights }) => weights['limb0.L']));
      }),
      runs(4),
    );
  });
});

test.each([
  ['normalize', {}],
  ['limit', { maxInfluences: 2 }],
  ['prune', { threshold: 0.1 }],
  ['mirror', {}],
  ['mirror', { direction: 'right-to-left' }],
])('%s %j changes nothing the second time', (name, options) => {
  fc.assert(
    fc.property(paintedCreatures, (creature) => {
      expect(editWeights(editWeights(creature, name, options), name, options).changes).toEqual([]);
    }),
    runs(8),
  );
});

test('what mirror gives is symmetric', () => {
  fc.assert(
    fc.property(paintedCreatures, (creature) => {
      const mirrored = editWeights(creature, 'mirror', { mesh: ['Body'] });
      expect(
        maxOf(distances(mirrored, editWeights(mirrored, 'mirror', { mesh: ['Body'], direction: 'right-to-left' }))),
      ).toBeLessThan(1e-6);
    }),
    runs(8),
  );
});

test.each(['inpaint', 'nearest'])('an unlimited transfer by %s onto the same mesh returns its weights', (method) => {
  fc.assert(
    fc.property(paintedCreatures, (creature) => {
      expect(
        maxOf(
          distances(
            creature,
            transfer(
              creature,
              paint(creature, () => ({ spine0: 1 })),
              { method, maxInfluences: 0 },
            ),
          ),
        ),
      ).toBeLessThan(1e-5);
    }),
    runs(6),
  );
});

test.each(['inpaint', 'nearest', 'projection', 'volume'])(
  'a transfer by %s weights every vertex of any other mesh',
  (method) => {
    fc.assert(
      fc.property(paintedCreatures, creatures, fc.integer({ min: 1, max: 6 }), (source, target, maxInfluences) => {
        expect(weightFaults(transfer(source, target, { method, maxInfluences }), maxInfluences)).toEqual([]);
      }),
      runs(5),
    );
  },
);

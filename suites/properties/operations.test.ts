import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { boneNamed } from '../../anatomy/rig.ts';
import { transfer } from '../../commands/solve.ts';
import { exportWeights } from '../../commands/weights.ts';
import { editWeights, OPERATIONS } from '../../solver/cleanup/operations.ts';
import { assertSymmetric, characters } from '../../testing/index.ts';
import { damagedFigures, figures, paintedFigures, runs } from '../support/arbitraries.ts';
import { throughFile } from '../support/files.ts';
import { assertSound } from '../support/invariants.ts';
import {
  heldBy,
  isValid,
  nearRows,
  normalised,
  rowsOf,
  sameRows,
  tornCopies,
  usable,
  withRows,
} from '../support/rows.ts';
import { near } from '../support/shapes.ts';

const holds = (count, ...parts) => fc.assert(fc.property(...parts), runs(count));
const upTo = (max) => fc.integer({ min: 1, max });
const onSpine = (figure) => withRows(figure, () => [[0, 1]]);

/** Each vertex, with its `row` after a change and the one that it had `before`. */
function compared(old, changed) {
  const before = rowsOf(old);
  return rowsOf(changed).map((vertex, i) => ({ ...vertex, before: before[i].row }));
}

function edited(figure, name, options = {}) {
  const needs = {
    clamp: () => ({ bone: 'spine1', max: 0.3 }),
    attach: () => ({ bone: 'spine1', mesh: ['Body', 'Lump'] }),
    import: () => ({ table: exportWeights(onSpine(figure)) }),
  };
  return editWeights(figure, name, { ...needs[name]?.(), ...options });
}

const KEEP_SUMS = ['remove-zero', 'remove-unused'];
const WEIGHT_EVERY_VERTEX = ['cleanup', 'attach', 'import'];

describe.each(Object.keys(OPERATIONS))('%s', (name) => {
  /** `smooth` spares the forearms and hands, whatever they hold. */
  const isSpared = (figure, row) =>
    name === 'smooth' && row.some(([joint]) => /^(forearm|hand)/.test(figure.joints[joint]?.name));

  if (!KEEP_SUMS.includes(name))
    test('leaves each vertex valid and like its copies, unless it has no weight to go by', () =>
      holds(25, damagedFigures, (figure) => {
        const vertices = compared(figure, edited(figure, name));
        const mayStay = ({ before, row }) =>
          !WEIGHT_EVERY_VERTEX.includes(name) && usable(before).length === 0 && sameRows(before, row);
        const excused = (vertex) => mayStay(vertex) || (!isValid(vertex.before) && isSpared(figure, vertex.before));
        expect(vertices.filter((vertex) => !isValid(vertex.row) && !excused(vertex))).toEqual([]);
        expect(tornCopies(vertices)).toEqual([]);
      }));

  test('changes nothing outside its scope and no locked bone, and keeps the sum and the limit', () => {
    let changes = 0;
    const locks = fc.subarray(['spine0', 'spine2', 'upper_arm.L', 'upper_arm.R', 'forearm.R'], { maxLength: 3 });
    holds(20, paintedFigures, upTo(5), locks, (figure, size, lock) => {
      const [centre, radius] = [[-0.1, 0.25, 0], 0.1 + size / 10];
      const result = edited(figure, name, { mesh: ['Body'], region: `${centre},${radius}`, lock });
      const locked = lock.map((bone) => boneNamed(figure.joints, bone));
      const keepsPromises = ({ mesh, point, before, row }) =>
        mesh === 'Body' && near(centre, radius)(point)
          ? isValid(name === 'remove-zero' ? normalised(row) : row) &&
            locked.every((joint) => heldBy(row, joint) === heldBy(before, joint))
          : sameRows(before, row);
      expect(compared(figure, result).filter((vertex) => !keepsPromises(vertex))).toEqual([]);
      changes += result.changes.length;
    });
    expect(changes > 0).toBe(!['normalize', 'limit', 'remove-unused'].includes(name));
  });
});

test.each([
  ['normalize', {}, normalised],
  ['limit', { maxInfluences: 2 }, (row) => normalised(row.slice(0, 2))],
  ['prune', { threshold: 0.1 }, (row) => normalised(normalised(row).filter(([, value]) => value >= 0.1))],
  ['remove-zero', {}, (row) => row.filter(([, value]) => value >= 0.001)],
  ['remove-unused', {}, (row) => row],
])('%s %j gives each vertex what its definition says, or leaves one that it would empty', (name, options, define) =>
  holds(25, damagedFigures, (figure) => {
    const isRight = ({ before, row }) => {
      const expected = define(usable(before));
      return expected.length > 0 ? nearRows(row, expected) : sameRows(row, before);
    };
    expect(compared(figure, editWeights(figure, name, options)).filter((vertex) => !isRight(vertex))).toEqual([]);
  }),
);

test('clamp leaves no vertex over the cap', () =>
  holds(25, damagedFigures, fc.nat(2), upTo(10), (figure, joint, tenths) => {
    const result = editWeights(figure, 'clamp', { bone: `spine${joint}`, max: tenths / 10 });
    expect(rowsOf(result).filter(({ row }) => heldBy(usable(row), joint) > tenths / 10 + 1e-6)).toEqual([]);
  }));

test.each(['cleanup', 'limit', 'clamp', 'smart-smooth', 'smooth-twist', 'mirror', 'fix-bleeding'])(
  '%s keeps to any limit',
  (name) =>
    holds(20, paintedFigures, upTo(8), (figure, maxInfluences) => {
      assertSound(edited(figure, name, { maxInfluences }), maxInfluences);
    }),
);

test('cleanup makes the weights of any character sound', () =>
  holds(40, characters({ maxInfluences: 8, valid: false }), upTo(8), (character, maxInfluences) =>
    assertSound(editWeights(character, 'cleanup', { maxInfluences }), maxInfluences),
  ));

test('a file holds the weights that remove-zero leaves, normalised', () =>
  fc.assert(
    fc.asyncProperty(paintedFigures, async (figure) => {
      const result = editWeights(figure, 'remove-zero');
      expect(
        compared(result, await throughFile(result)).filter(({ before, row }) => !nearRows(normalised(before), row)),
      ).toEqual([]);
    }),
    runs(10),
  ));

test.each([
  ['normalize', {}],
  ['limit', { maxInfluences: 2 }],
  ['prune', { threshold: 0.1 }],
  ['mirror', {}],
  ['mirror', { direction: 'right-to-left' }],
])('%s %j changes nothing the second time', (name, options) =>
  holds(20, name === 'mirror' ? paintedFigures : damagedFigures, (figure) => {
    expect(editWeights(editWeights(figure, name, options), name, options).changes).toEqual([]);
  }),
);

test.each([
  ['left-to-right', 1],
  ['right-to-left', -1],
])('mirror %s gives each vertex the weights of its image, on the twin bones', (direction, side) =>
  holds(20, paintedFigures, (figure) => {
    const twins = figure.joints.map(({ name }) =>
      boneNamed(
        figure.joints,
        name.replace(/[LR]$/, (own) => (own === 'L' ? 'R' : 'L')),
      ),
    );
    const mirrored = editWeights(figure, 'mirror', { direction });
    assertSymmetric(mirrored);
    const body = compared(figure, mirrored).filter(({ mesh }) => mesh === 'Body');
    const given = new Map(body.map(({ point, before }) => [`${point}`, before]));
    const expected = ({ point: [x, y, z], before }) =>
      side * x > 0 ? before : given.get(`${[-x, y, z]}`).map(([joint, value]) => [twins[joint], value]);
    expect(body.filter((vertex) => !nearRows(vertex.row, expected(vertex)))).toEqual([]);
  }),
);

test.each(['inpaint', 'nearest'])('a transfer by %s onto the same mesh returns its weights', (method) =>
  holds(20, paintedFigures, (figure) => {
    const result = transfer(figure, onSpine(figure), { method, maxInfluences: 0 });
    expect(compared(figure, result).filter(({ before, row }) => !nearRows(before, row))).toEqual([]);
  }),
);

test.each(['inpaint', 'nearest', 'projection', 'volume'])(
  'a transfer by %s gives valid weights to every vertex of any other mesh, from invalid ones too',
  (method) =>
    holds(20, fc.oneof(paintedFigures, damagedFigures), figures, upTo(6), (source, target, maxInfluences) => {
      assertSound(transfer(source, target, { method, maxInfluences }), maxInfluences);
    }),
);

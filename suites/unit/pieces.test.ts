import { expect, test } from 'vitest';
import { inspect } from '../../commands/inspect.ts';
import { bind } from '../../commands/solve.ts';
import { range } from '../../core/numbers.ts';
import { assemble } from '../../samples/assemble.ts';
import { gridShape, SKIRT_JOINTS, skirtShape, weightOn } from '../support/garments.ts';
import { onlyMeshes, withJoints, withMesh } from '../support/rigs.ts';
import { humanoid, maxOf, meanOf, tubeShape, verticesOf, weightFaults } from '../support/shapes.ts';

const body = () => onlyMeshes(humanoid(), 'Body');
const kindsOf = async (character) =>
  Object.fromEntries(
    (await inspect(character)).meshes.map(({ name, shells }) => [name, shells.map(({ kind }) => kind).join()]),
  );

/** A sheet round the back of the head, from the crown down to a height. */
const hairShape = (down, flare = 0.1) =>
  gridShape(16, 12, (t, across) => {
    const [angle, y] = [Math.PI * (0.5 + across), 1.8 - t * (1.8 - down)];
    const radius = Math.min(1, 0.4 + 6 * (1.8 - y));
    return [(0.1 + flare * t) * radius * Math.sin(angle), y, (0.12 + 0.05 * t) * radius * Math.cos(angle)];
  });

/** An open rod through the left hand. */
const rodShape = (axis) =>
  gridShape(
    12,
    6,
    (t, round) => {
      const [along, a, b] = [
        1.4 * (t - 0.7),
        0.012 * Math.cos(2 * Math.PI * round),
        0.012 * Math.sin(2 * Math.PI * round),
      ];
      return axis === 'up' ? [0.77 + a, 1.4 + along, b] : [0.77 + a, 1.4 + b, along];
    },
    true,
  );

function closed(shape, columns) {
  const last = shape.points.length - columns;
  return { ...shape, faces: [...shape.faces, range(columns), range(columns).map((i) => last + i)] };
}

test('hair is known without its name, however long, also in a mesh that is called a head; a cloak is not hair', async () => {
  expect((await kindsOf(withMesh(body(), 'Thing', hairShape(1.25)))).Thing).toBe('hair');
  expect((await kindsOf(withMesh(body(), 'Thing', hairShape(0.8)))).Thing).toBe('hair');
  expect((await kindsOf(withMesh(body(), 'Head', hairShape(1.25)))).Head).toBe('hair');
  expect((await kindsOf(withMesh(body(), 'Thing', hairShape(0.5, 0.35)))).Thing).toBe('clothing');
});

test('a staff is a prop in any direction, and so is what is mounted on it', async () => {
  const knob = closed(
    gridShape(
      3,
      6,
      (t, round) => [0.77 + 0.014 * Math.cos(6.28 * round), 1.8 + 0.1 * t, 0.014 * Math.sin(6.28 * round)],
      true,
    ),
    6,
  );
  expect((await kindsOf(withMesh(body(), 'Thing', rodShape('forward')))).Thing).toBe('rigid');
  const { meshes } = await inspect(withMesh(withMesh(body(), 'Thing', rodShape('up')), 'Knob', knob));
  expect(meshes.slice(1).map(({ shells }) => shells[0].reason)).toEqual(['a hand holds it', 'a hand holds it']);
});

test('a blade is mounted on a coarse handle that passes through it', async () => {
  const blade = gridShape(
    2,
    4,
    (t, round) => [
      0.77 + 0.1 * Math.cos(2 * Math.PI * round),
      1.74 + 0.03 * t,
      0.05 + 0.1 * Math.sin(2 * Math.PI * round),
    ],
    true,
  );
  const { meshes } = await inspect(withMesh(withMesh(body(), 'Thing', rodShape('up')), 'Other', closed(blade, 4)));
  expect(meshes[2].shells[0].reason).toBe('a hand holds it');
});

test('the segments of a robot are rigid, also where they reach past a joint', async () => {
  const joints = range(4).map((i) => [`link${i}`, i > 0 ? `link${i - 1}` : undefined, [0, i, 0]]);
  const meshes = range(4).map((i) => ({
    name: `Part${i}`,
    shape: closed(tubeShape({ from: i, to: i + 1.3, radius: 0.2 - 0.02 * i, rings: 14, sides: 8 }), 8),
    colour: [1, 1, 1],
  }));
  expect(Object.values(await kindsOf(assemble('robot', joints as never, meshes as never)))).toEqual(
    range(4).map(() => 'rigid'),
  );
});

test('a bind gives a skirt to its own bones and the body none of them, and holds hair and a staff still', async () => {
  const parts = [
    ['Skirt', skirtShape()],
    ['Thing', hairShape(1.1)],
    ['Rod', rodShape('up')],
  ];
  const dressed = parts.reduce(
    (character, [name, shape]) => withMesh(character, name, shape),
    withJoints(body(), SKIRT_JOINTS),
  );
  const bound = await bind(dressed, { verify: false });
  const on = (mesh, pattern, where = (_point) => true) =>
    verticesOf(bound, mesh).flatMap((vertex) => (where(vertex.point) ? weightOn(vertex, pattern) : []));
  expect(maxOf(on('Body', /flap/))).toBe(0);
  expect(meanOf(on('Skirt', /flap/, ([, y]) => y < 0.8))).toBeGreaterThan(0.95);
  expect(maxOf(on('Skirt', /flap/, ([, y]) => y > 1.01))).toBeLessThan(0.1);
  expect([...new Set(on('Thing', /^head/)), ...new Set(on('Rod', /^hand.L/))]).toEqual([1, 1]);
  expect(weightFaults(bound)).toEqual([]);
});

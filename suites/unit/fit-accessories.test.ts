import { expect, test } from 'vitest';
import { bind } from '../../commands/solve.ts';
import { range } from '../../core/numbers.ts';
import { withRightSide } from '../../samples/assemble.ts';
import { gridShape } from '../support/garments.ts';
import { onlyMeshes, withJoints, withMesh } from '../support/rigs.ts';
import { coarseHumanoid, maxOf, quadruped, verticesOf } from '../support/shapes.ts';

/** A closed bar that runs forward from a point. */
function bar([x, y, z], length) {
  const around = (t, turn) => [
    x + 0.02 * Math.cos(2 * Math.PI * turn),
    y + 0.02 * Math.sin(2 * Math.PI * turn),
    z + t * length,
  ];
  const { points, faces } = gridShape(4, 4, around, true);
  return { points, faces: [...faces, range(4).reverse(), range(4).map((i) => points.length - 4 + i)] };
}

test('a sword and its sheath go wholly with bones of their own, which hold nothing else', async () => {
  const places = { sword: [0.77, 1.38, -0.1], sheath: [0.23, 0.95, -0.3] };
  const rigged = withJoints(onlyMeshes(coarseHumanoid(), 'Body'), [
    ['sword', 'hand.L', [0.77, 1.38, -0.08]],
    ['sheath', 'hips', [0.23, 0.95, -0.28]],
  ]);
  const armed = Object.entries(places).reduce((so, [name, at]) => withMesh(so, `${name}_mesh`, bar(at, 0.8)), rigged);
  const bound = await bind(armed);
  for (const name of ['sword', 'sheath']) {
    expect(new Set(verticesOf(bound, `${name}_mesh`).map(({ weights }) => weights[name]))).toEqual(new Set([1]));
    expect(maxOf(verticesOf(bound, 'Body').map(({ weights }) => weights[name] ?? 0))).toBe(0);
  }
});

test('an ear takes none of the skull behind its root', async () => {
  const ears = withRightSide([
    ['ear.L', 'head', [0.04, 0.8, 0.45]],
    ['ear_tip.L', 'ear.L', [0.07, 0.82, 0.45]],
  ]);
  const skull = verticesOf(await bind(withJoints(quadruped(), ears))).filter(({ point }) => point[1] > 0.7);
  const onEar = (test) => maxOf(skull.filter(({ point }) => test(point)).map(({ weights }) => weights['ear.L'] ?? 0));
  expect(onEar(([x, y]) => 3 * (x - 0.04) + 2 * (y - 0.8) < -0.05)).toBe(0);
  expect(onEar(([x]) => x > 0.05)).toBeGreaterThan(0.4);
});

import { expect, test } from 'vitest';
import { range } from '../../core/numbers.ts';
import { multiply, rotationAbout, rotationAround, scaling, transformPoint, translation } from '../../core/transform.ts';
import { distance } from '../../core/vector.ts';
import { skinOnce } from '../../rig/skinning.ts';
import { buildWeights } from '../../rig/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { LIMB_BONES, limb, maxOf, tubeShape, verticesOf } from '../support/shapes.ts';

test.each([0.05, 0.1])('heat on a tube of radius %d falls off exponentially from the joint', async (radius) => {
  // Along the tube w″ = (4 / r²)(w − p), where p steps from 0 to 1 at the joint.
  const exact = (y) => 0.5 + 0.5 * Math.sign(y - 1) * (1 - Math.exp((-2 * Math.abs(y - 1)) / radius));
  const bound = await bindCharacter(limb(tubeShape({ radius, rings: 201, sides: 8 })), {
    ...LIMB_BONES,
    method: 'heat',
  });
  const blend = verticesOf(bound).filter(({ point: [, y] }) => Math.abs(y - 1) < radius);
  expect(blend.length).toBeGreaterThan(50);
  expect(maxOf(blend.map(({ point: [, y], weights }) => Math.abs(weights.upper - exact(y))))).toBeLessThan(0.01);
});

test('dual quaternions blend two screw motions to the one halfway, the short way round at any angle', () => {
  const point = [1, 0.5, -2];
  const halves = buildWeights(1, (row) => row.add(0, 0.5).add(1, 0.5));
  const screw = (degrees, rise, size) =>
    multiply(
      translation([0, rise, 0]),
      rotationAround(rotationAbout([0, 1, 0], degrees), [3, 0, 1]),
      scaling([size, size, size]),
    );
  const misses = range(24).map((step) => {
    const matrices = [screw(15 * step - 40, 0, 1), screw(15 * step + 40, 1, 2)];
    const posed = skinOnce(Float32Array.from(point), halves, matrices, 'dual-quaternion');
    return distance([...posed], transformPoint(screw(15 * step, 0.5, 1.5), point));
  });
  expect(maxOf(misses)).toBeLessThan(1e-5);
});

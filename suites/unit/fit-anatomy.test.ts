import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { range, seededRandom, smoothstep, sum } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { buildWeldedMesh } from '../../geometry/welded-mesh.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { buildWeights, weightOf } from '../../rig/weights.ts';
import { assemble, triangulate, withRightSide } from '../../samples/assemble.ts';
import { type Capsule, meltCapsules } from '../../samples/blobs.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { FIT_SETTINGS, WeightOptimiser } from '../../solver/fit/optimiser.ts';
import { withoutFacets } from '../../solver/shared/proxy.ts';
import { maxOf, tubeShape, verticesOf } from '../support/shapes.ts';

describe('the constraints of the optimiser', () => {
  const BONES = ['a', 'b', 'c', 'd'];
  const analysis = new Analysis(
    assemble(
      'tube',
      BONES.map((name, i) => [name, BONES[i - 1], [0, 0.3 * i, 0]]),
      [{ name: 'Tube', shape: tubeShape({ to: 1.2, radius: 0.2, rings: 4, sides: 4 }), colour: [1, 1, 1] }],
    ),
    { bones: BONES },
  );
  const count = analysis.surface.vertexCount;
  const weightsOf = (rowAt) => buildWeights(count, (row, v) => rowAt(v).map((value, joint) => row.add(joint, value)));
  const rowAt = (weights, v) => range(4).map((joint) => weightOf(weights, v, joint));
  const poses = range(4).map((bone) => {
    const builder = new PoseBuilder(analysis.rig);
    builder.turnAbout(bone, [1, 0, 0.3], 50);
    return builder.toPose('turned');
  });
  const optimiserOf = (start, changes) =>
    new WeightOptimiser(analysis, {
      start,
      candidates: weightsOf(() => [1, 1, 1, 1]),
      contacts: [],
      poses,
      skinning: 'linear',
      isFree: () => true,
      cap: () => 1,
      settings: FIT_SETTINGS,
      ...changes,
    });
  /** Joints 0 and 1 share one bound, and joint 2 has its own. */
  const boundedBy = (pair, single) => ({
    bounds: { groupOf: [0, 0, 1, 2], limit: (_v, joint) => (joint < 2 ? pair : 1) },
    cap: (_v, joint) => (joint === 2 ? single : 1),
  });

  test.each([
    [1, 1, [0.5, 0.3, 0.1, 0.1]],
    [0.4, 1, [0.3, 0.1, 0.3, 0.3]],
    [0.4, 0.2, [0.3, 0.1, 0.2, 0.4]],
    [0.1, 0, [0.1, 0, 0, 0.9]],
  ])('under bounds of %d and %d, the nearest weights are %j', (pair, single, nearest) => {
    const start = weightsOf(() => [0.5, 0.3, 0.1, 0.1]);
    expect(rowAt(optimiserOf(start, boundedBy(pair, single)).run(1, 0, 0), 5)).toEqual(
      nearest.map((value) => expect.closeTo(value, 6)),
    );
  });

  test('hold after any number of steps', () => {
    const share = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
    fc.assert(
      fc.property(share, share, fc.integer({ min: 1, max: 12 }), (pair, single, steps) => {
        const start = weightsOf(() => [0.25, 0.25, 0.25, 0.25]);
        const fitted = optimiserOf(start, boundedBy(pair, single)).run(steps, 1, 1);
        for (const row of range(count).map((v) => rowAt(fitted, v))) {
          expect(sum(row)).toBeCloseTo(1, 5);
          expect(row[0] + row[1]).toBeLessThan(pair + 1e-5);
          expect(row[2]).toBeLessThan(single + 1e-5);
        }
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  test('keep mirror images alike, in poses that are not symmetric', () => {
    const start = weightsOf((v) => range(4).map((joint) => (joint === v % 4 ? 0.7 : 0.1)));
    const images = Int32Array.from(range(count), (v) => v ^ 1);
    const [tied, loose] = [{ images }, {}].map((changes) => optimiserOf(start, changes).run(6, 1, 1));
    for (const v of range(count)) expect(rowAt(tied, v)).toEqual(rowAt(tied, images[v]));
    expect(rowAt(loose, 4)).not.toEqual(rowAt(loose, 5));
  });
});

test('rounding off a proxy leaves a linear ramp as it is, on an uneven mesh', () => {
  const random = seededRandom(5);
  const shape = tubeShape({ to: 1, radius: 0.1, rings: 60, sides: 24 });
  const points = shape.points.flatMap(([x, y, z]) => [x, y + (random() - 0.5) / 65, z]);
  const dense = buildWeldedMesh(Float64Array.from(points), triangulate(shape));
  const share = (v) => 0.1 + 0.8 * pointAt(dense.positions, v)[1];
  const ramp = buildWeights(dense.vertexCount, (row, v) => row.add(0, share(v)).add(1, 1 - share(v)));
  const smooth = withoutFacets(dense, { surface: { totalArea: dense.totalArea, vertexCount: 200 } }, ramp);
  const inner = range(dense.vertexCount).filter((v) => Math.abs(share(v) - 0.5) < 0.2);
  expect(maxOf(inner.map((v) => Math.abs(weightOf(smooth, v, 0) - share(v))))).toBeLessThan(1e-4);
});

describe('a figure whose arms hang down', () => {
  const joints = withRightSide([
    ['hips', undefined, [0, 0.95, 0]],
    ['spine', 'hips', [0, 1.1, 0]],
    ['chest', 'spine', [0, 1.28, 0]],
    ['neck', 'chest', [0, 1.5, 0]],
    ['head', 'neck', [0, 1.6, 0]],
    ['upper_arm.L', 'chest', [0.2, 1.42, 0]],
    ['forearm.L', 'upper_arm.L', [0.28, 1.14, -0.01]],
    ['hand.L', 'forearm.L', [0.33, 0.88, 0]],
    ['thigh.L', 'hips', [0.095, 0.9, 0]],
    ['shin.L', 'thigh.L', [0.11, 0.5, 0.015]],
    ['foot.L', 'shin.L', [0.12, 0.08, 0]],
  ]);
  const capsules = [1, -1].flatMap((side): Capsule[] => [
    [[0.05 * side, 0.93, 0], [0.05 * side, 1.38, 0], 0.1, 0.1],
    [[0, 1.45, 0], [0, 1.6, 0], 0.045, 0.045],
    [[0, 1.66, 0.01], [0, 1.71, 0.01], 0.085, 0.085],
    [[0.1 * side, 1.42, 0], [0.2 * side, 1.42, 0], 0.055, 0.055],
    [[0.2 * side, 1.42, 0], [0.28 * side, 1.14, -0.01], 0.048, 0.04],
    [[0.28 * side, 1.14, -0.01], [0.35 * side, 0.75, 0], 0.04, 0.03],
    [[0.095 * side, 0.9, 0], [0.11 * side, 0.5, 0.015], 0.078, 0.055],
    [[0.11 * side, 0.5, 0.015], [0.12 * side, 0.06, 0], 0.055, 0.04],
    [[0.12 * side, 0.04, 0], [0.12 * side, 0.04, 0.14], 0.035, 0.03],
  ]);
  const body = { name: 'Body', shape: meltCapsules(capsules, 0.02, 0.028), colour: [1, 1, 1] };
  /** A sheet, from its points for two parameters that run from 0 to 1. */
  const sheet = (pointOf) => ({
    points: range(21 * 21).map((i) => pointOf((i % 21) / 20, Math.floor(i / 21) / 20)),
    faces: range(20 * 21)
      .filter((i) => i % 21 < 20)
      .map((i) => [i, i + 1, i + 22, i + 21]),
  });
  const dressedIn = (shape) =>
    bindCharacter(assemble('figure', joints, [body, { name: 'Piece', shape, colour: [1, 1, 1] }]));
  const heldBy =
    (pattern) =>
    ({ weights }) =>
      sum(Object.keys(weights).map((bone) => (pattern.test(bone) ? weights[bone] : 0)));
  const [onArms, onLegs] = [heldBy(/arm|hand/), heldBy(/thigh|shin|foot/)];

  test('keeps its waist on the pelvis and its crown on the head, and its skirt follows the legs and not the hands', async () => {
    const dressed = await dressedIn(
      sheet((u, down) => {
        const [angle, flare] = [2 * Math.PI * u, 0.165 + 0.13 * Math.sqrt(down)];
        return [flare * Math.sin(angle), 1.05 - 0.55 * down, 0.75 * flare * Math.cos(angle)];
      }),
    );
    const [skin, skirt] = [verticesOf(dressed, 'Body'), verticesOf(dressed, 'Piece')];
    expect(maxOf([...skin, ...skirt].filter(({ point }) => point[1] > 1.02).map(onLegs))).toBeLessThan(0.05);
    expect(maxOf(skin.filter(({ point }) => point[1] > 1.7).map(heldBy(/neck|chest/)))).toBe(0);
    expect(maxOf(skirt.map(onArms))).toBeLessThan(0.01);
    expect(Math.min(...skirt.filter(({ point }) => point[1] < 0.65).map(onLegs))).toBeGreaterThan(0.85);
  });

  test('bends its knees at the joint, in front as behind, and with them the legs of its shorts', async () => {
    const dressed = await dressedIn(
      sheet((u, down) => [
        0.11 + 0.075 * Math.sin(2 * Math.PI * u),
        0.75 - 0.3 * down,
        0.015 + 0.075 * Math.cos(2 * Math.PI * u),
      ]),
    );
    const onShinsAt = (mesh, low, high) =>
      verticesOf(dressed, mesh)
        .filter(({ point }) => point[1] > low && point[1] < high)
        .map(heldBy(/shin|foot/));
    for (const share of onShinsAt('Body', 0.495, 0.505)) expect(Math.abs(share - 0.5)).toBeLessThan(0.4);
    expect(maxOf(onShinsAt('Body', 0.61, 0.8))).toBeLessThan(0.01);
    expect(Math.min(...onShinsAt('Body', 0.2, 0.39))).toBeGreaterThan(0.99);
    expect(Math.min(...onShinsAt('Piece', 0.44, 0.46))).toBeGreaterThan(0.5);
  });

  test('keeps its scalp under its hair', async () => {
    const shape = sheet((u, down) => {
      const [angle, radius] = [Math.PI * (0.5 + u), 0.092 - 0.025 * smoothstep(0.6, 1, down)];
      return [radius * Math.sin(angle), 1.74 - 0.14 * down, 0.01 + radius * Math.cos(angle)];
    });
    const onNeck = async (...meshes) => {
      const skin = verticesOf(await bindCharacter(assemble('figure', joints, [body, ...meshes])), 'Body');
      return sum(skin.filter(({ point: [, y, z] }) => y > 1.6 && z < -0.02).map(heldBy(/neck|chest/)));
    };
    expect(await onNeck({ name: 'Hair', shape, colour: [1, 1, 1] })).toBeLessThan(0.8 * (await onNeck()));
  });

  test('wears a cape on its back, and not on the arms before it', async () => {
    const cape = verticesOf(
      await dressedIn(
        sheet((u, down) => [
          (2 * u - 1) * (0.2 + 0.25 * down),
          1.48 - down,
          (0.1 + 0.15 * down) * (0.5 * (2 * u - 1) ** 2 - 1) - 0.02,
        ]),
      ),
      'Piece',
    );
    expect(maxOf(cape.filter(({ point }) => point[1] < 1.15).map(onArms))).toBeLessThan(0.01);
    expect(maxOf(cape.map(onLegs))).toBeLessThan(0.4);
  });
});

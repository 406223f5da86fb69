import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { clamp, radians, range, seededRandom } from '../../core/numbers.ts';
import { IDENTITY, rotationAbout, rotationAround, scaling, transformPoint, translation } from '../../core/transform.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { measureCutCosts } from '../../metrics/cut-cost.ts';
import { measureFingerBleed } from '../../metrics/findings/fingers.ts';
import { judge } from '../../metrics/judge.ts';
import { measurePose } from '../../metrics/measure.ts';
import { Skinner } from '../../rig/skinning.ts';
import { buildWeights } from '../../rig/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import {
  fusedHand,
  heatHumanoid,
  LIMB_BONES,
  limb,
  moved,
  paint,
  renamed,
  tubeShape,
  turned,
} from '../support/shapes.ts';

const split = (share) => ({ lower: 1 - share, upper: share });
const ramped = (from, to, character = limb()) =>
  paint(character, ([, y]) => split(clamp((y - from) / (to - from), 0, 1)));
const slid = (character, by) =>
  measurePose(new Analysis(character, LIMB_BONES), {
    name: 'slid',
    matrices: [IDENTITY, translation(by)],
    stressed: [1],
  }).metrics;

test('linear skinning agrees with the plain sum', () => {
  const random = seededRandom(3);
  const points = Float64Array.from(range(300), random);
  const matrices = range(6).map(() =>
    rotationAround(rotationAbout([random(), random(), random()], 200 * random()), [random(), random(), random()]),
  );
  const weights = buildWeights(100, (row, v) =>
    range(1 + (v % 6))
      .reduce((all, joint) => all.add(joint, random()), row)
      .normalize(),
  );
  const posed = new Skinner(points, weights, 6, [5, 0, 1]).pose(matrices);
  for (const v of range(100)) {
    const parts = range(1 + (v % 6)).map((joint) =>
      transformPoint(matrices[joint], pointAt(points, v)).map(
        (value) => value * weights.values[weights.offsets[v] + joint],
      ),
    );
    expect(
      distance(
        pointAt(posed, v),
        parts.reduce((a, b) => a.map((value, axis) => value + b[axis]), [-5, 0, -1]),
      ),
    ).toBeLessThan(1e-5);
  }
});

test('a rigid motion measures nothing', () => {
  const { stretchMax, ...others } = measurePose(...turned(ramped(0.8, 1.2), 'lower', [1, 0, 1], 70)).metrics;
  expect([stretchMax, ...new Set(Object.values(others))]).toEqual([1, 0]);
});

test('a tube pulled to twice its length has the stretch and the bulge of that', () => {
  const { stretchRms, stretchMax, bulge, tornEdges } = slid(ramped(0, 2), [0, 2, 0]);
  const [along, round] = [0.05, 0.2 * Math.sin(Math.PI / 24)];
  const diagonal = Math.log(Math.hypot(2 * along, round) / Math.hypot(along, round));
  expect(stretchRms).toBeCloseTo(Math.sqrt((Math.LN2 ** 2 + diagonal ** 2) / 3), 4);
  expect([Number(stretchMax.toFixed(3)), tornEdges]).toEqual([2, 0]);
  expect(bulge).toBeGreaterThan(0.6);
});

test('one ring of edges tears when it grows over five times, and by enough', () => {
  const cut = ramped(1, 1.05);
  expect(slid(cut, [0, 0.19, 0]).tornEdges).toBe(0);
  expect(slid(cut, [0, 0.205, 0])).toMatchObject({ tornEdges: 24, needles: 0 });
  expect(slid(cut, [0, 0.5, 0])).toMatchObject({ tornEdges: 48, needles: 48 });
  expect(
    slid(
      ramped(
        1,
        1.0005,
        limb(
          tubeShape({ from: 1, to: 1.0005, rings: 2 }),
          tubeShape({ radius: 0.3, to: 0.9 }),
          tubeShape({ radius: 0.3, from: 1.1 }),
        ),
      ),
      [0, 0.003, 0],
    ).tornEdges,
  ).toBe(0);
});

test('a twisted open tube loses the volume and has the collapse that the maths gives', () => {
  // The radius squared falls to 1 − 2w(1 − w)(1 − cos θ), whose mean over the ramp is 1 − (1 − cos θ) / 3.
  const twisted = ramped(0.7, 1.3, limb(tubeShape({ rings: 161, sides: 96 })));
  const expected = (0.6 / 2) * ((1 - Math.cos(radians(90))) / 3);
  const { volumeLoss, collapse } = measurePose(...turned(twisted, 'upper', [0, 1, 0], 90)).metrics;
  expect(collapse / expected).toBeCloseTo(1, 2);
  expect(volumeLoss / expected).toBeCloseTo(1, 1);
  const dual = measurePose(
    ...turned(twisted, 'upper', [0, 1, 0], 90, { ...LIMB_BONES, skinning: 'dual-quaternion' }),
  ).metrics;
  expect(dual.collapse).toBe(0);
  expect(dual.volumeLoss).toBeLessThan(0.005);
});

test('a folded strip has the crease of its one fold', () => {
  const strip = {
    points: range(10).map((i) => [i % 2, Math.floor(i / 2) / 2, 0]),
    faces: range(4).map((i) => [2 * i, 2 * i + 1, 2 * i + 3, 2 * i + 2]),
  };
  // The fold has a third of two of the eight triangles.
  expect(measurePose(...turned(ramped(1, 1.1, limb(strip)), 'upper', [1, 0, 0], 60)).metrics.crease).toBeCloseTo(
    radians(60) * Math.sqrt(1 / 12),
    4,
  );
});

test('a sleeve that stays behind slips by the distance moved, and half of what it covers pokes through', () => {
  const layers = paint(limb(tubeShape({ sides: 48 }), tubeShape({ radius: 0.105, sides: 48 })), (_, mesh) =>
    split(mesh === 'Tube0' ? 1 : 0),
  );
  expect(slid(layers, [0, 0.3, 0]).slip).toBeCloseTo((Math.hypot(0.3, 0.005) - 0.005) / 2, 3);
  expect(slid(layers, [0.004, 0, 0]).pokeThrough).toBe(0);
  const { pokeThrough } = slid(layers, [0.04, 0, 0]);
  expect(pokeThrough).toBeGreaterThan(0.18);
  expect(pokeThrough).toBeLessThan(0.26);
});

test('a tube passes through itself when it is folded, by less than it is thick', () => {
  const depth = (degrees) =>
    2 *
    measurePose(...turned(ramped(0.99, 1.01, limb(tubeShape({ rings: 161 }))), 'upper', [1, 0, 0], degrees)).metrics
      .selfIntersection;
  expect(depth(5)).toBe(0);
  expect(depth(120)).toBeGreaterThan(0.04);
  expect(depth(120)).toBeLessThan(0.2);
});

test('fingers that are each given wholly to themselves tear between them, and bleed nothing', async () => {
  const hard = await bindCharacter(fusedHand(), { method: 'heat', maxInfluences: 1 });
  const [together, apart] = judge(hard, { poses: ['rest', 'point-middle'] }).measuredSets.map(
    ({ results }) => results[0].metrics.crossDigitTears,
  );
  expect(together).toBe(0);
  expect(apart).toBeGreaterThan(20);
  expect(measureFingerBleed(new Analysis(hard))).toBeLessThan(0.02);
  // Every finger but the index is then held wholly by another.
  expect(measureFingerBleed(new Analysis(paint(hard, () => ({ 'index.01.L': 1 }))))).toBeCloseTo(0.77, 1);
});

test('neither scale nor names move a figure', async () => {
  const figures = (character) =>
    judge(character, { poses: ['overhead', 'squat', 'fist'] }).measuredSets.flatMap(({ results }) =>
      Object.values(results[0].metrics),
    );
  const usual = figures(await heatHumanoid());
  figures(renamed(moved(await heatHumanoid(), scaling([0.01, 0.01, 0.01])))).forEach((value, i) => {
    expect(Math.abs(value - usual[i])).toBeLessThanOrEqual(0.01 * usual[i] + 1e-7);
  });
});

test('eight bits cost at most half a step of the way between two bones', () => {
  const { eightBits, fourInfluences } = measureCutCosts(new Analysis(ramped(0.03, 1.97), LIMB_BONES), [
    { name: 'slid', matrices: [IDENTITY, translation([0, 2, 0])], stressed: [] },
  ]);
  expect(eightBits.worst * 255).toBeCloseTo(0.5, 1);
  expect(fourInfluences.worst).toBe(0);
});

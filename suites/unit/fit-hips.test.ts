import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { range, sum } from '../../core/numbers.ts';
import { parameterAlong, pointAt } from '../../core/vector.ts';
import { applyPose } from '../../metrics/posed.ts';
import { buildPose } from '../../poses/body-posing.ts';
import { rangesOf } from '../../poses/ranges.ts';
import { assemble, withRightSide } from '../../samples/assemble.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { keepFaces } from '../../samples/cage.ts';
import { looseClothesSample } from '../../samples/loose-clothes.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { maxOf, verticesOf } from '../support/shapes.ts';

const SIDES = [1, -1];
const onLegs = ({ weights }) =>
  sum(Object.keys(weights).map((bone) => (/thigh|shin|foot/.test(bone) ? weights[bone] : 0)));

/** A figure one metre high, whose hip joints lie at the given width and height. */
const figureOf = (width, height, shapes) =>
  bindCharacter(
    assemble(
      'figure',
      withRightSide([
        ['hips', undefined, [0, height + 0.15, 0]],
        ['spine', 'hips', [0, height + 0.2, 0]],
        ['chest', 'spine', [0, 0.65, 0]],
        ['neck', 'chest', [0, 0.77, 0]],
        ['head', 'neck', [0, 0.83, 0]],
        ['upper_arm.L', 'chest', [0.14, 0.71, 0]],
        ['forearm.L', 'upper_arm.L', [0.28, 0.71, -0.01]],
        ['hand.L', 'forearm.L', [0.4, 0.71, 0]],
        ['thigh.L', 'hips', [width, height, 0]],
        ['shin.L', 'thigh.L', [width, height / 2 + 0.02, 0.01]],
        ['foot.L', 'shin.L', [width, 0.04, 0]],
      ]),
      shapes.map((shape, i) => ({ name: `Part${i}`, shape, colour: [1, 1, 1] })),
    ),
  );
const upperBody = SIDES.flatMap((side) => [
  [[0, 0.88, 0], [0, 0.9, 0], 0.1, 0.1],
  [[0.1 * side, 0.71, 0], [0.47 * side, 0.71, 0], 0.04, 0.035],
]);
const legOf = (side) => meltCapsules([[[0.1 * side, 0.41, 0], [0.1 * side, 0.05, 0], 0.05, 0.04]], 0.01, 0.02);

test('the waist stays on the pelvis where the legs are shells of their own', async () => {
  const trunk = SIDES.map((side) => [[0.09 * side, 0.39, 0], [0.07 * side, 0.66, 0], 0.12, 0.11]);
  const bound = await figureOf(0.1, 0.4, [meltCapsules([...trunk, ...upperBody], 0.03, 0.025), ...SIDES.map(legOf)]);
  expect(
    maxOf(
      verticesOf(bound, 'Part0')
        .filter(({ point }) => point[1] > 0.52)
        .map(onLegs),
    ),
  ).toBeLessThan(0.02);
});

test("a doll's leg turns as a whole, also where its top is left open", async () => {
  const trunk = [[[0, 0.42, 0], [0, 0.68, 0], 0.06, 0.1]];
  const legs = SIDES.map(legOf).map((leg) => keepFaces(leg, (face) => face.some((v) => leg.points[v][1] < 0.445)));
  const bound = await figureOf(0.1, 0.4, [meltCapsules([...trunk, ...upperBody], 0.03, 0.025), ...legs]);
  const outerSide = verticesOf(bound, 'Part1').filter(({ point }) => point[0] > 0.12);
  expect(Math.min(...outerSide.map(onLegs))).toBeGreaterThan(0.9);
});

test('short, stout legs blend into the trunk over more than a few rings of vertices', async () => {
  const body = SIDES.flatMap((side) => [
    [[0.09 * side, 0.29, 0], [0.02 * side, 0.68, 0], 0.14, 0.1],
    [[0.15 * side, 0.22, 0], [0.15 * side, 0.07, 0], 0.09, 0.07],
  ]);
  const bound = await figureOf(0.15, 0.2, [meltCapsules([...body, ...upperBody], 0.03, 0.025)]);
  const skin = verticesOf(bound, 'Part0');
  // The thigh is 8 cm long, and thicker than that.
  expect(maxOf(skin.filter(({ point }) => point[1] > 0.235).map(onLegs))).toBeGreaterThan(0.1);
  expect(maxOf(skin.filter(({ point }) => point[1] > 0.32).map(onLegs))).toBeLessThan(0.02);
  // Level with the hip joints, whatever the legs hold is the thighs'.
  const atHips = skin.filter(({ point }) => Math.abs(point[1] - 0.2) < 0.015 && point[0] > 0.18);
  expect(maxOf(atHips.map(({ weights }) => weights['shin.L'] ?? 0))).toBeLessThan(0.03);
});

test('the thighs stay under a skirt in a stride', async () => {
  const analysis = new Analysis(await bindCharacter(looseClothesSample(['skirt'])));
  const { surface, rig, segmentation } = analysis;
  const skirt = surface.shellOf[surface.meshOf.indexOf(1)];
  const angles = { name: 'stride', left: { leg: { forward: 60 } }, right: { leg: { forward: -25 } } };
  const posed = applyPose(analysis, buildPose(rig, angles, rangesOf(rig)).toPose('stride'));
  const { head, tail } = rig.bones[rig.humanoids[0].legs[0].upper];
  // Between the fold of the groin and the hem.
  const thighs = range(surface.vertexCount).filter(
    (v) =>
      surface.shellOf[v] !== skirt &&
      rig.bones[segmentation.owner[v]].role === 'thigh' &&
      Math.abs(parameterAlong(pointAt(surface.positions, v), head, tail) - 0.45) < 0.25,
  );
  // The skirt faces outward, so the nearest side of it that a covered vertex sees is its back.
  const isOutside = (v) => {
    const point = pointAt(posed.points, v);
    return SIDES.some((side) => posed.bvh.cast(point, [side, 0, 0], { onlyGroup: skirt })?.front);
  };
  expect(thighs.length).toBeGreaterThan(50);
  expect(thighs.filter(isOutside)).toEqual([]);
});

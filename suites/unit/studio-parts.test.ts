import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { maxBy, range } from '../../core/numbers.ts';
import { addScaled, distance, ORIGIN, pointAt } from '../../core/vector.ts';
import { planPoses } from '../../poses/plan.ts';
import { restPose } from '../../renders/views.ts';
import { morphTarget } from '../../rig/attributes.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { weightOf } from '../../rig/weights.ts';
import { Stroke } from '../../solver/paint/stroke.ts';
import { listChainMarkers, withChainMarker } from '../../studio/chain-edits.ts';
import { clearDirection } from '../../studio/framing.ts';
import { morphOffsets } from '../../studio/morphs.ts';
import { PosedSkin } from '../../studio/posed-skin.ts';
import { withWeightsByName } from '../../studio/skin.ts';
import { finishStroke } from '../../studio/stroke-end.ts';
import { runs } from '../support/arbitraries.ts';
import { distances, heatHumanoid } from '../support/shapes.ts';

const body = await heatHumanoid();
const analysis = new Analysis(body);
const { surface, rig, weights } = analysis;
const BRUSH = { kind: 'add', radius: 0.08, strength: 0.5, weight: 1, falloff: 'constant' };
const strokeOf = (bone, rules = {}) =>
  new Stroke(surface, rig, weights, BRUSH, {
    bone: boneNamed(body.joints, bone),
    locked: [],
    normalize: true,
    mirror: false,
    maxInfluences: 8,
    ...rules,
  });
const nearest = (point) => maxBy(range(surface.vertexCount), (v) => -distance(pointAt(surface.positions, v), point));

test('the end of a stroke gives the character that scattering all of its weights would', () =>
  fc.assert(
    fc.property(fc.nat(surface.triangleAreas.length - 1), (triangle) => {
      const stroke = strokeOf('head');
      stroke.dab({ triangle, u: 0.3, v: 0.3 });
      const slow = scatterWeights(
        body,
        surface,
        stroke.finish(),
        () => true,
        (v) => stroke.touches(v),
      );
      expect(Math.max(...distances(finishStroke(stroke, body, surface).character, slow))).toBeLessThan(1e-6);
    }),
    runs(8),
  ));

test('a pen paints as hard as it is pressed, and a flood is mirrored to the twin bone', () => {
  const pressed = strokeOf('head');
  const [vertex] = pressed.dab({ triangle: surface.bvh.nearest([0.1, 0.2, 0.1]).triangle, u: 0.3, v: 0.3 }, 0.4);
  expect(weightOf(pressed.finish(), vertex, boneNamed(body.joints, 'head'))).toBeCloseTo(0.2);
  const flooded = strokeOf('hand.L', { mirror: true });
  const [left, right] = [0.1, -0.1].map((x) => nearest([x, 0.2, 0.1]));
  flooded.cover(new Map([[left, 0.3]]));
  expect(weightOf(flooded.finish(), right, boneNamed(body.joints, 'hand.R'))).toBeCloseTo(0.3);
});

test('the camera sees the sole and the inner thigh from above the floor and outside the body', () => {
  const skin = new PosedSkin(surface);
  skin.pose(weights, restPose(analysis).matrices, 'linear');
  for (const [point, preferred] of [
    [
      [0.1, 0, 0.05],
      [0, -1, 0],
    ],
    [
      [0.03, 0.7, 0],
      [-1, 0, 0],
    ],
  ]) {
    const vertex = nearest(point);
    const back = clearDirection(skin, [vertex], [0, 1, 0], preferred, 0.15);
    expect(back[1]).toBeGreaterThan(0);
    expect(skin.cast(addScaled(pointAt(skin.points, vertex), back, 0.15), back)).toBeUndefined();
  }
});

test('the viewport plays morph targets as the measures do', () => {
  const meshes = body.meshes.map((mesh) => ({
    ...mesh,
    morphs: [morphTarget(() => mesh.positions.map((value) => 0.1 * value), { defaultWeight: 0.25 })],
  }));
  const morphed = new Analysis({ ...body, meshes });
  const pose = { ...restPose(morphed), morphWeights: new Map([[meshes[0].node, [1]]]) };
  const skin = new PosedSkin(morphed.surface);
  skin.pose(morphed.weights, pose.matrices, 'linear', morphOffsets(morphed.character, morphed.surface, pose));
  expect(Math.max(...morphed.pose(pose).map((value, i) => Math.abs(value - skin.points[i])))).toBeLessThan(1e-5);
});

test('the weights of a draft find their joints by name', () => {
  const reversed = { ...body, joints: body.joints.toReversed() };
  const [before, after] = [body, withWeightsByName(reversed, body)].map(({ meshes, joints }) =>
    [...meshes[0].weights.joints].map((joint) => joints[joint].name),
  );
  expect([after, withWeightsByName({ ...body, joints: body.joints.slice(1) }, body)]).toEqual([before, undefined]);
});

test('a pose with bones that the rig lacks is skipped, unless it was asked for or misspells one', () => {
  const turn = { axis: [1, 0, 0], degrees: 10 };
  const plan = (bone, poses?) =>
    planPoses(body, rig, { poses, ownPoses: [{ name: 'own', bones: { neck: turn, [bone]: turn } }] });
  expect(plan('tail.01').skipped).toContainEqual({ name: 'own', reason: expect.stringContaining('no bone "tail.01"') });
  expect(() => plan('tail.01', ['own']).sets[0].poses()).toThrow('tail.01');
  expect(() => plan('haed').sets.at(-1).poses()).toThrow('Did you mean "head"');
});

test('a dragged chain takes its twin along and keeps to the midline, unless the sides are free', () => {
  const markers = {
    body: 'generic',
    chains: {
      spine: [ORIGIN, [0, 0, 1]],
      'leg.L': [
        [1, 0, 0],
        [1, -1, 0],
      ],
    },
  };
  const tipsAfter = (chain, point, isSymmetric) =>
    Object.fromEntries(
      listChainMarkers(withChainMarker(markers, { chain, index: 1, point }, isSymmetric)).map((marker) => [
        marker.chain,
        marker.point,
      ]),
    );
  expect(tipsAfter('leg.R', [-2, -1, 0], true)).toMatchObject({ 'leg.L': [2, -1, 0], 'leg.R': [-2, -1, 0] });
  expect(tipsAfter('leg.L', [2, -1, 0], false)).toMatchObject({ 'leg.L': [2, -1, 0], 'leg.R': [-1, -1, 0] });
  expect([true, false].map((isSymmetric) => tipsAfter('spine', [1, 1, 1], isSymmetric).spine[0])).toEqual([0, 1]);
});

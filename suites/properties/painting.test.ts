import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { findMirrorMap } from '../../anatomy/mirror-map.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { nearlyEqual, transformPoint } from '../../core/transform.ts';
import { add, distance, lerp, pointAt, scale } from '../../core/vector.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { adjustPose, anglesOfPose, mirrorTurns, reachFor } from '../../poses/adjust.ts';
import { planPoses } from '../../poses/plan.ts';
import { sameEntries, weightDistance, weightOf } from '../../rig/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { BRUSH_KINDS, coverageOf, FALLOFFS } from '../../solver/paint/brush.ts';
import { Stroke } from '../../solver/paint/stroke.ts';
import { PosedSkin } from '../../studio/posed-skin.ts';
import { runs } from '../support/arbitraries.ts';
import { isValid, rowOf } from '../support/rows.ts';
import { humanoid } from '../support/shapes.ts';

const analysis = new Analysis(await bindCharacter(humanoid()));
const { surface, rig, weights, character } = analysis;
const holds = (...parts) => fc.assert(fc.property(...parts), runs(60));
const poseNamed = (name, ownPoses = []) => planPoses(character, rig, { poses: [name], ownPoses }).sets[0].poses()[0];
const share = fc.integer({ min: 1, max: 20 }).map((step) => step / 20);
const bone = fc.nat(rig.bones.length - 1);
const place = fc.nat(surface.triangleAreas.length - 1).map((triangle) => ({ triangle, u: 0.3, v: 0.3 }));
const brush = fc.record({
  kind: fc.constantFrom(...BRUSH_KINDS),
  radius: share.map((value) => 0.2 * value),
  strength: share,
  weight: share,
  falloff: fc.constantFrom(...Object.keys(FALLOFFS)),
});
const RULES = { locked: [], normalize: true, mirror: false, maxInfluences: 4 };
const images = findMirrorMap(surface, rig);
const FLAT = { radius: 0.05, strength: 0.25, weight: 0.6, falloff: 'constant' };

function stroke(settings, rules, places) {
  const painting = new Stroke(surface, rig, weights, settings, { ...RULES, ...rules });
  return { painting, touched: places.flatMap((at) => painting.dab(at)), after: painting.finish() };
}

test('any stroke keeps sums, the limit, locked bones and all that it does not touch', () =>
  holds(
    brush,
    bone,
    fc.array(place, { minLength: 1, maxLength: 3 }),
    fc.boolean(),
    (settings, painted, places, mirror) => {
      const lock = weights.joints[weights.offsets[nearestCorner(surface.triangles, places[0]) + 1] - 1];
      const { painting, after } = stroke(settings, { bone: painted, locked: [lock], mirror }, places);
      const broken = range(surface.vertexCount).filter((v) =>
        painting.touches(v)
          ? !isValid(rowOf(after, v)) || weightOf(after, v, lock) !== weightOf(weights, v, lock)
          : !sameEntries(weights, after, v),
      );
      expect(broken).toEqual([]);
    },
  ));

test.each([
  ['add', 0.25],
  ['set', 0.15],
  ['subtract', 0],
])('%s gives a known weight, however often the stroke passes', (kind, expected) => {
  const [at, head] = [surface.bvh.nearest([0.1, 0.3, 0.1]), boneNamed(rig.bones, 'head')];
  const { touched, after } = stroke({ ...FLAT, kind }, { bone: head }, [at, at, at]);
  expect(touched.length).toBeGreaterThan(0);
  for (const v of touched) expect(weightOf(after, v, head)).toBeCloseTo(expected, 6);
});

test('a mirrored stroke is symmetric, on the centre line too', () =>
  holds(brush, place, (settings, at) => {
    const arm = rig.bones[boneNamed(rig.bones, 'upper_arm.L')];
    const { touched, after } = stroke(
      { ...settings, kind: 'add', falloff: 'smooth' },
      { bone: arm.index, mirror: true, maxInfluences: 8 },
      [at],
    );
    fc.pre(touched.some((vertex) => images[vertex] >= 0));
    for (const v of touched.filter((vertex) => images[vertex] >= 0))
      expect(Math.abs(weightOf(after, v, arm.index) - weightOf(after, images[v], arm.twin))).toBeLessThan(1e-3);
  }));

test('a faint dab changes no vertex much, even one that has no room for another bone', () =>
  holds(bone, place, (painted, at) => {
    const { touched, after } = stroke({ ...FLAT, kind: 'add', strength: 0.01, radius: 0.2 }, { bone: painted }, [at]);
    expect(touched.length).toBeGreaterThan(0);
    expect(Math.max(...touched.map((v) => weightDistance(weights, v, after, v)))).toBeLessThan(0.045);
  }));

test('a mirrored dab on a piece that only one side has stays on that piece', () => {
  const plate = character.meshes.findIndex(({ name }) => name === 'Plate');
  const triangle = range(surface.triangleAreas.length).find((t) => surface.meshOf[surface.triangles[3 * t]] === plate);
  const { touched } = stroke({ ...FLAT, kind: 'add' }, { bone: 0, mirror: true }, [{ triangle, u: 0.3, v: 0.3 }]);
  expect(new Set(touched.map((v) => surface.meshOf[v]))).toEqual(new Set([plate]));
});

test('a dab on a fingertip does not reach the next finger, though that is within its radius', () => {
  const [, index, middle] = rig.hands[0].digits.map(({ bones }) => rig.bones[bones.at(-1)]);
  const radius = 1.5 * distance(index.tail, middle.tail);
  const covered = [...coverageOf(surface, surface.bvh.nearest(index.tail), { ...FLAT, radius }).keys()];
  expect([...new Set(covered.map((v) => rig.digitOf[analysis.segmentation.owner[v]]))]).toEqual([
    rig.digitOf[index.index],
  ]);
});

test.each(['linear', 'dual-quaternion'])(
  'updating the painted vertices equals posing all anew, in %s skinning',
  (skinning) => {
    const [quick, slow, { matrices }] = [new PosedSkin(surface), new PosedSkin(surface), poseNamed('run')];
    const { painting, touched, after } = stroke(
      { ...FLAT, kind: 'add', radius: 0.15 },
      { bone: boneNamed(rig.bones, 'head') },
      [surface.bvh.nearest([0.1, 0.6, 0.1])],
    );
    quick.pose(weights, matrices, skinning);
    quick.repaint(touched, painting.weightsOf(touched));
    slow.pose(after, matrices, skinning);
    expect(quick.points).toEqual(slow.points);
    for (const v of touched) expect(distance(pointAt(quick.normals, v), pointAt(slow.normals, v))).toBeLessThan(1e-4);
  },
);

test('a limb reaches any point within its length, and the pose survives as angles', () =>
  holds(fc.nat(3), fc.constantFrom('rest', 'run', 'squat'), fc.tuple(share, share, share), (index, name, shares) => {
    const [limb, base] = [[...rig.humanoids[0].arms, ...rig.humanoids[0].legs][index], poseNamed(name)];
    const at = (pose, joint) => transformPoint(pose.matrices[joint], rig.bones[joint].head);
    const target = add(
      at(base, limb.upper),
      scale(
        shares.map((value) => 0.4 + 0.6 * value),
        0.25,
      ),
    );
    const reached = adjustPose(rig, base, reachFor(rig, base, {}, limb, target));
    expect(distance(at(reached, limb.end), target)).toBeLessThan(1e-6);
    const stored = poseNamed('own', [anglesOfPose(rig, reached, 'own')]);
    expect(stored.matrices.every((matrix, joint) => nearlyEqual(matrix, reached.matrices[joint], 2, 2e-3))).toBe(true);
  }));

test('from straight, an elbow goes back and a knee forward, and a mirror does the same on the other side', () => {
  const [{ arms, legs }, rest] = [rig.humanoids[0], poseNamed('rest')];
  for (const [limb, forward] of [
    [arms[0], -1],
    [legs[0], 1],
  ]) {
    const [upper, lower, end] = [limb.upper, limb.lower, limb.end].map((joint) => rig.bones[joint]);
    const turns = mirrorTurns(rig, reachFor(rig, rest, {}, limb, lerp(upper.head, end.head, 0.7)), [
      limb.upper,
      limb.lower,
    ]);
    const { matrices } = adjustPose(rig, rest, turns);
    const [own, twin] = [lower, rig.bones[lower.twin]].map((joint) =>
      transformPoint(matrices[joint.index], joint.head),
    );
    expect(forward * (own[2] - lower.head[2])).toBeGreaterThan(0.1);
    expect(distance([-own[0], own[1], own[2]], twin)).toBeLessThan(1e-6);
  }
});

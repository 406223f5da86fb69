import { expect, test } from 'vitest';
import { bind } from '../../commands/solve.ts';
import { judge } from '../../metrics/judge.ts';
import { apart, cutMesh, seamGaps, weightOn } from '../support/garments.ts';
import { onlyMeshes, withJoints, withoutSkeleton } from '../support/rigs.ts';
import {
  distances,
  heatHumanoid,
  humanoid,
  maxOf,
  meanOf,
  near,
  paint,
  paintPatch,
  verticesOf,
  weightFaults,
} from '../support/shapes.ts';

const HEAT = { method: 'heat' } as const;
const FOREARM = [0.56, 1.42, 0.04];
const THIGH = [0.1, 0.7, 0.09];
const body = async () => onlyMeshes(await heatHumanoid(), 'Body');
const bonesOf = ({ weights }) => new Set(weights.joints).size;

test('a locked bone keeps its weights exactly, and the others are bound again', async () => {
  const painted = paintPatch(await body(), FOREARM, 0.05, { head: 0.25, 'thigh.L': 0.75 });
  const bound = await bind(painted, { ...HEAT, lock: ['head'] });
  const [before, after] = [verticesOf(painted), verticesOf(bound)];
  expect(after.map(({ weights }) => weights.head)).toEqual(before.map(({ weights }) => weights.head));
  expect(maxOf(after.filter(({ point }) => point[1] > 1.3).map((vertex) => weightOn(vertex, /thigh/)))).toBe(0);
  expect(weightFaults(bound)).toEqual([]);
});

test('keep locks the face, and what the face does not hold goes to the head', async () => {
  const chin = near([0, 1.58, 0.09], 0.03);
  const withJaw = withJoints(await body(), [['jaw', 'head', [0, 1.62, 0.02]]]);
  const painted = paint(withJaw, (point) => (chin(point) ? { jaw: 0.7, 'foot.L': 0.3 } : undefined));
  const after = verticesOf(await bind(painted, { ...HEAT, keep: ['face'] }));
  expect(after.map(({ weights }) => weights.jaw)).toEqual(verticesOf(painted).map(({ weights }) => weights.jaw));
  expect(maxOf(after.filter(({ point }) => chin(point)).map((vertex) => weightOn(vertex, /foot/)))).toBe(0);
  await expect(bind(painted, { ...HEAT, keep: ['fase'] })).rejects.toThrow(/face/);
});

test('a region is bound again, and nothing outside it changes', async () => {
  const sound = await body();
  const painted = paintPatch(paintPatch(sound, FOREARM, 0.04, { 'thigh.L': 1 }), THIGH, 0.05, { head: 1 });
  const bound = await bind(painted, { ...HEAT, region: `${FOREARM},0.1` });
  const inside = verticesOf(bound).map(({ point }) => near(FOREARM, 0.1)(point));
  expect(maxOf(distances(painted, bound).filter((_, v) => !inside[v]))).toBe(0);
  expect(maxOf(distances(sound, bound).filter((_, v) => inside[v]))).toBeLessThan(0.02);
});

test('a budget of bones is kept by merging the fingers into a mitten, on both sides alike, with a note', async () => {
  const bound = await bind(humanoid(), { ...HEAT, budgets: { bonesPerMesh: 24 } });
  expect(maxOf(bound.meshes.map(bonesOf))).toBeLessThanOrEqual(24);
  const lost = bound.merged.map(({ bone }) => bone);
  expect(lost.filter((bone) => !/^(thumb|index|middle|ring|pinky|toe)/.test(bone))).toEqual([]);
  expect(lost.map((bone) => bone.replace(/L$|R$/, (side) => (side === 'L' ? 'R' : 'L'))).sort()).toEqual(
    lost.toSorted(),
  );
  const tips = verticesOf(bound).filter(({ point }) => point[0] > 0.83);
  expect(maxOf(tips.map((vertex) => weightOn(vertex, /hand/)))).toBeLessThan(0.1);
  expect([bound.notes, weightFaults(bound)]).toEqual([[expect.stringContaining('pinky.03.L')], []]);
  const single = await bind(humanoid(), { ...HEAT, budgets: { bonesPerMesh: 1 } });
  expect(single.meshes.map(bonesOf)).toEqual([1, 1, 1, 1]);
});

test("a part that is bound to its body's skeleton meets that body at the seam, and its fingers work", async () => {
  const whole = paintPatch(await body(), [0.69, 1.42, 0], 0.06, { 'forearm.L': 0.8, 'hand.L': 0.2 });
  const isHand = ([x]) => x > 0.68;
  const rest = { ...whole, meshes: [cutMesh(whole.meshes[0], 'Body', (point) => !isHand(point))] };
  const hand = withoutSkeleton({ ...whole, meshes: [cutMesh(whole.meshes[0], 'Hand', isHand)] });
  const bound = await bind(hand, { ...HEAT, skeleton: rest });
  const gaps = seamGaps(verticesOf(bound), verticesOf(rest));
  expect([bound.meshes.length, gaps.length > 10, maxOf(gaps) < 1e-5]).toEqual([1, true, true]);
  const tips = verticesOf(bound).filter(({ point }) => point[0] > 0.83);
  expect(meanOf(tips.map((vertex) => weightOn(vertex, /\.0[23]/)))).toBeGreaterThan(0.9);
});

test('a garment follows the weights that the body beneath it has', async () => {
  const { meshes } = await heatHumanoid();
  const chest = near([0, 1.3, 0.13], 0.12);
  const painted = paint({ ...humanoid(), meshes: [meshes[0]] }, (point) =>
    chest(point) ? { spine: 0.7, chest: 0.3 } : undefined,
  );
  const bound = await bind({ ...painted, meshes: [painted.meshes[0], humanoid().meshes[1]] }, { verify: false });
  const over = verticesOf(bound, 'Shirt').filter(({ point }) => near([0, 1.3, 0.13], 0.06)(point));
  expect(maxOf(over.map((vertex) => apart(vertex, { weights: { spine: 0.7, chest: 0.3 } })))).toBeLessThan(0.15);
});

test('a quick method is checked too, when a mesh looks unbound', async () => {
  const options = { ...HEAT, meshTypes: { Body: 'hair' } } as const;
  expect((await bind(humanoid(), options)).outcomes[0].follows).toBe(false);
  expect((await bind(humanoid(), { ...options, verify: false })).outcomes[0].follows).toBeUndefined();
});

test('a check forgives merged bones only within the budget, and only where their skin went to their heirs', async () => {
  const budgets = { bonesPerMesh: 24 };
  const bound = await bind(onlyMeshes(humanoid(), 'Body'), { ...HEAT, budgets });
  const faultsOf = (character, options) =>
    judge(character, { poses: [], ...options })
      .findings.filter(({ severity, code }) => severity === 'error' && code !== 'over-budget')
      .map(({ code }) => code);
  const unforgiven = faultsOf(bound, {});
  expect([unforgiven.length > 0, faultsOf(bound, { budgets })]).toEqual([true, []]);
  expect(faultsOf(bound, { budgets: { bonesPerMesh: 10 } })).toEqual(unforgiven);
  const astray = paint(bound, ([x]) => (x > 0.81 ? { head: 1 } : undefined));
  expect(faultsOf(astray, { budgets })).toContain('lagging-skin');
});

import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { bind, transfer } from '../../commands/solve.ts';
import { multiply } from '../../core/transform.ts';
import { findDoubleSides } from '../../geometry/double-sides.ts';
import { buildWeldedMesh } from '../../geometry/welded-mesh.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { Skinner } from '../../rig/skinning.ts';
import { triangulate } from '../../samples/assemble.ts';
import { apart, cutMesh, gridShape, SKIRT_JOINTS, seamGaps, skirtShape, weightOn } from '../support/garments.ts';
import { onlyMeshes, withJoints, withMesh, withoutSkeleton } from '../support/rigs.ts';
import {
  distances,
  heatHumanoid,
  humanoid,
  maxOf,
  meanOf,
  paint,
  verticesOf,
  weightFaults,
} from '../support/shapes.ts';

const body = async () => onlyMeshes(await heatHumanoid(), 'Body');
const alone = (name, shape) => withoutSkeleton(onlyMeshes(withMesh(humanoid(), name, shape), name));

/** The same character with its arms lowered by 45°, as its bind pose. */
function inAPose(character) {
  const builder = new PoseBuilder(new Analysis(humanoid()).rig);
  builder.turnAbout(boneNamed(character.joints, 'upper_arm.L'), [0, 0, 1], -45);
  builder.turnAbout(boneNamed(character.joints, 'upper_arm.R'), [0, 0, 1], 45);
  const { matrices } = builder.toPose('a');
  return {
    ...character,
    joints: character.joints.map((joint, i) => ({ ...joint, bind: multiply(matrices[i], joint.bind) })),
    meshes: character.meshes.map((mesh) => ({
      ...mesh,
      positions: Float64Array.from(new Skinner(mesh.positions, mesh.weights, matrices.length).pose(matrices)),
      weights: undefined,
    })),
  };
}

test('a garment in another pose is matched through its skeleton, and without one gets a warning', async () => {
  const source = await body();
  const covers = ([x, y]) => y > 1 && y < 1.5 && Math.abs(x) < 0.6;
  const sweater = { ...source, meshes: [cutMesh(source.meshes[0], 'Sweater', covers)] };
  const matched = transfer(source, inAPose(sweater));
  expect(maxOf(distances(sweater, matched))).toBeLessThan(0.1);
  expect(matched.notes).toEqual([expect.stringContaining('different bind poses')]);
  const unmatched = transfer(source, inAPose(sweater), { matchPose: false });
  expect(maxOf(distances(sweater, unmatched))).toBeGreaterThan(1);
  const warning = expect.stringContaining('different poses');
  expect(transfer(source, withoutSkeleton(inAPose(sweater))).notes).toContainEqual(warning);
  expect(transfer(source, alone('Skirt', skirtShape())).notes).not.toContainEqual(warning);
});

test('a hand in its own file meets the wrist, and its fingers work', async () => {
  const whole = await body();
  const rest = { ...whole, meshes: [cutMesh(whole.meshes[0], 'Body', ([x]) => x <= 0.68)] };
  const hand = { ...whole, meshes: [cutMesh(whole.meshes[0], 'Hand', ([x]) => x > 0.68)] };
  for (const target of [withoutSkeleton(hand), hand]) {
    const result = transfer(rest, target);
    const gaps = seamGaps(verticesOf(result), verticesOf(rest));
    expect([gaps.length > 10, maxOf(gaps) < 1e-4, weightFaults(result)]).toEqual([true, true, []]);
    expect(meanOf(distances(hand, result))).toBeLessThan(0.05);
  }
  const blurred = transfer(rest, withoutSkeleton(hand), { method: 'volume' });
  expect(maxOf(seamGaps(verticesOf(blurred), verticesOf(rest)))).toBeLessThan(1e-4);
  expect(blurred.outcomes).toEqual([{ mesh: 'Hand', follows: undefined }]);
});

test('a part that overlaps the body by some rows has its weights on all of them', async () => {
  const whole = paint(await body(), ([x]) => (x > 0.6 && x < 0.72 ? { 'forearm.L': 0.8, 'hand.L': 0.2 } : undefined));
  const rest = { ...whole, meshes: [cutMesh(whole.meshes[0], 'Body', ([x]) => x <= 0.7)] };
  const hand = withoutSkeleton({ ...whole, meshes: [cutMesh(whole.meshes[0], 'Hand', ([x]) => x > 0.66)] });
  const gaps = seamGaps(verticesOf(transfer(rest, hand)), verticesOf(rest));
  expect([gaps.length > 30, maxOf(gaps) < 1e-4]).toEqual([true, true]);
});

function doubled(front, back) {
  const faces = back.faces.map((face) => face.map((point) => point + front.points.length).reverse());
  return { points: [...front.points, ...back.points], faces: [...front.faces, ...faces] };
}

test('the two sides of double-sided cloth move as one, after a transfer and after a bind', async () => {
  const shape = doubled(skirtShape(), skirtShape());
  const results = [
    transfer(await body(), alone('Skirt', shape)),
    await bind(withMesh(onlyMeshes(humanoid(), 'Body'), 'Skirt', shape), { method: 'heat' }),
  ];
  for (const result of results) {
    const vertices = verticesOf(result, 'Skirt');
    expect(maxOf(seamGaps(vertices, vertices))).toBe(0);
  }
});

test('two solids that touch over a face stay apart', () => {
  const box = (side) =>
    gridShape(6, 4, (down, round) => [round < 0.4 ? 0 : side, down, round % 0.75 === 0 ? 0 : 1], true);
  const capped = (side) => ({ ...box(side), faces: [...box(side).faces, [0, 1, 2, 3], [20, 21, 22, 23]] });
  const pairsOf = (shape) => {
    const mesh = buildWeldedMesh(Float64Array.from(shape.points.flat()), triangulate(shape));
    return findDoubleSides(mesh, new Uint32Array(mesh.vertexCount), 1e-6).length;
  };
  expect(pairsOf(doubled(capped(1), capped(-1)))).toBe(0);
  expect(pairsOf(doubled(skirtShape(), skirtShape()))).toBeGreaterThan(0);
});

test('excluded bones give nothing, and locked bones keep what they had', async () => {
  const source = await body();
  const shirt = paint(onlyMeshes(humanoid(), 'Shirt'), ([, y]) => (y > 1.4 ? { neck: 0.5, hips: 0.5 } : { hips: 1 }));
  const excluded = transfer(source, shirt, { excludeBones: ['upper_arm.L'] });
  expect(maxOf(verticesOf(excluded).map((vertex) => weightOn(vertex, /upper_arm.L/)))).toBe(0);
  const cuff = verticesOf(excluded).filter(({ point }) => point[0] > 0.33);
  expect(meanOf(cuff.map((vertex) => weightOn(vertex, /shoulder.L/)))).toBeGreaterThan(0.9);
  const locked = transfer(source, shirt, { lock: ['neck'] });
  const necks = (character) => verticesOf(character).map(({ weights }) => weights.neck);
  expect(necks(locked)).toEqual(necks(shirt));
  expect([weightFaults(excluded), weightFaults(locked)]).toEqual([[], []]);
  expect(() => transfer(source, shirt, { lock: ['nek'] })).toThrow(/neck/);
});

test('cloth bones that the source has but leaves empty keep their weights', async () => {
  const source = withJoints(await body(), SKIRT_JOINTS);
  const skirt = paint(onlyMeshes(withMesh(source, 'Skirt', skirtShape()), 'Skirt'), () => ({ flap_0_a: 1 }));
  expect(maxOf(verticesOf(transfer(source, skirt)).map((vertex) => apart(vertex, { weights: { flap_0_a: 1 } })))).toBe(
    0,
  );
});

test('the limit on influences does not cut into the bones that the source lacks', async () => {
  const source = await body();
  const own = { flap_0_a: 0.04, flap_1_a: 0.03, flap_2_a: 0.03 };
  const bare = onlyMeshes(withMesh(withJoints(source, SKIRT_JOINTS), 'Skirt', skirtShape()), 'Skirt');
  const result = transfer(
    source,
    paint(bare, () => ({ ...own, hips: 0.9 })),
  );
  expect(maxOf(verticesOf(result).map((vertex) => Math.abs(weightOn(vertex, /flap/) - 0.1)))).toBeLessThan(1e-4);
  expect(weightFaults(result)).toEqual([]);
});

test('a transfer whose result does not follow its bones says so', async () => {
  const onHead = paint(await body(), () => ({ head: 1 }));
  const result = transfer(onHead, onlyMeshes(humanoid(), 'Body'), { method: 'nearest' });
  expect([result.outcomes, result.notes[0]]).toEqual([
    [{ mesh: 'Body', follows: false }],
    expect.stringContaining('left an error'),
  ]);
});

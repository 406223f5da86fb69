// The kernels that do many things at once, against the plain functions that do one.
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { range, seededRandom } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { Bvh, type Hit, type Hits } from '../../geometry/bvh.ts';
import { kernels } from '../../kernels/arena.ts';
import { buildWeights, fitForFile, mapWeights } from '../../rig/weights.ts';
import { humanoidSample } from '../../samples/humanoid.ts';

const { surface } = new Analysis(humanoidSample(0));
const rowsOf = ({ queries, triangles, distances, us, vs }: Hits): number[][] =>
  Array.from(queries, (query, i) => [query, triangles[i], distances[i], us[i], vs[i]]);
const oneByOne = (query: (vertex: number) => Hit | undefined): number[][] =>
  range(surface.vertexCount).flatMap((v) => {
    const hit = query(v);
    return hit ? [[v, hit.triangle, hit.distance, hit.u, hit.v]] : [];
  });

test('a batch of queries finds what single queries find', () => {
  const { bvh, positions, normals, shellOf } = surface;
  const nearest = rowsOf(bvh.nearestToAll(positions, { far: 0.02, skipGroups: shellOf }));
  expect(nearest).toEqual(oneByOne((v) => bvh.nearest(pointAt(positions, v), { far: 0.02, skipGroup: shellOf[v] })));
  const cast = rowsOf(bvh.castAll(positions, normals, { facing: 'back', skipVertices: range(surface.vertexCount) }));
  expect(cast).toEqual(
    oneByOne((v) => bvh.cast(pointAt(positions, v), pointAt(normals, v), { facing: 'back', skipVertex: v })),
  );
  for (const { length } of [nearest, cast]) expect(length > 50 && length < surface.vertexCount).toBe(true);
});

test('a batch of queries on a mesh without triangles finds nothing', () => {
  const bvh = new Bvh({ positions: Float64Array.of(0, 0, 0), triangles: new Uint32Array() });
  expect([bvh.nearestToAll([0, 0, 0]), bvh.castAll([0, 0, 0], [0, 1, 0])].flatMap(rowsOf)).toEqual([]);
});

test.each([0, 1, 8, 9, 100, 1025])('%i keys are sorted as a stable sort does it', (count) => {
  const random = seededRandom(count);
  const keys = range(count).map(() => Math.floor(40 * random()));
  expect([...kernels.descendingOrder(keys)]).toEqual(range(count).sort((a, b) => keys[b] - keys[a]));
});

test.each([
  [4, 0],
  [8, 255],
])('weights are fitted to %i influences and %i steps as each vertex is for a file', (limit, steps) => {
  const random = seededRandom(1);
  const weights = buildWeights(200, (row, v) => range(v % 7).map((joint) => row.add(joint, random() ** 4)));
  const fitted = kernels.fitWeightsForFile(weights.offsets, weights.joints, weights.values, limit, steps);
  expect(fitted).toEqual(mapWeights(weights, (row) => fitForFile(row, limit, steps)));
});

import { expect, test, vi } from 'vitest';
import { judge } from '../../metrics/judge.ts';
import { tryCandidates } from '../../solver/repair/candidates.ts';
import { AT_REST } from '../../solver/repair/proof.ts';
import { onlyMeshes } from '../support/rigs.ts';
import { coarseBound, paint, verticesOf } from '../support/shapes.ts';

test('a candidate that mends an arm leaves the legs of the same shell as they were', async () => {
  const sound = onlyMeshes(await coarseBound(), 'Body');
  const wrong = paint(sound, ([x]) => (x > 0.3 ? { chest: 1 } : undefined));
  const first = judge(wrong, AT_REST);
  const { best } = await tryCandidates(first, {
    bind: async () => paint(sound, ([x, y]) => (x > 0 && y < 0.1 ? { 'foot.L': 0.9, 'shin.L': 0.1 } : undefined)),
    judge: async (candidate) => judge(candidate, AT_REST, first.analysis),
    meshTypes: {},
    meshes: ['Body'],
  });
  const [before, after] = [wrong, best.analysis.character].map((character) => verticesOf(character));
  const legsOf = (vertices) => vertices.filter(({ point }) => point[1] < 0.7);
  expect(after.filter(({ point, weights }) => point[0] > 0.5 && weights.chest)).toEqual([]);
  expect(legsOf(after)).toEqual(legsOf(before));
});

test('no other method is tried where a repair does the job', async () => {
  const sound = onlyMeshes(await coarseBound(), 'Body');
  const first = judge(
    paint(sound, ([x]) => (x > 0.3 ? { chest: 1 } : undefined)),
    AT_REST,
  );
  const mended = judge(sound, AT_REST, first.analysis);
  const [bind, mend] = [vi.fn(), vi.fn(async () => mended)];
  const { best } = await tryCandidates(first, { bind, mend, judge: vi.fn(), meshTypes: {}, meshes: ['Body'] });
  expect([best === mended, bind.mock.calls.length, mend.mock.calls.length]).toEqual([true, 0, 1]);
});

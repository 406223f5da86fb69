import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { bind, transfer } from '../../commands/solve.ts';
import { judge } from '../../metrics/judge.ts';
import { tryCandidates } from '../../solver/repair/candidates.ts';
import { AT_REST } from '../../solver/repair/proof.ts';
import { commandLineIn } from '../support/command.ts';
import { scratch } from '../support/files.ts';
import { onlyMeshes, withJoints } from '../support/rigs.ts';
import {
  coarseBound,
  coarseHumanoid,
  distances,
  fitHumanoid,
  humanoid,
  maxOf,
  paint,
  verticesOf,
  weightFaults,
} from '../support/shapes.ts';

const withMore = (character, ...meshes) => ({ ...character, meshes: [...character.meshes, ...meshes] });

test('a sound bind is left as it is, with no note', async () => {
  const bound = await bind(humanoid());
  expect([maxOf(distances(bound, await fitHumanoid())), bound.notes]).toEqual([0, []]);
});

test('what the bind cannot bring within a limit is noted', async () => {
  const { notes } = await bind(coarseHumanoid(), { config: { limits: { 'soft-joint': 0.01 } } });
  expect(notes).toEqual(expect.arrayContaining([expect.stringContaining('The bind left an error, soft-joint')]));
  expect((await bind(coarseHumanoid(), { config: { limits: { 'soft-joint': 0.01 } }, verify: false })).notes).toEqual(
    [],
  );
});

test('a shell that is grossly wrong takes a better candidate, which leaves the face bones as they were', async () => {
  const sound = withJoints(onlyMeshes(await coarseBound(), 'Body'), [['jaw', 'head', [0, 1.62, 0.02]]]);
  const onJaw = (top) => paint(sound, ([, y, z]) => (y > 1.56 && y < top && z > 0.06 ? { jaw: 1 } : undefined));
  const wrong = paint(onJaw(1.6), ([x]) => (x > 0.3 ? { chest: 1 } : undefined));
  const first = judge(wrong, AT_REST);
  const { best, notes } = await tryCandidates(first, {
    bind: async () => onJaw(1.66),
    judge: async (candidate) => judge(candidate, AT_REST, first.analysis),
    meshTypes: {},
    meshes: ['Body'],
  });
  const [before, after] = [wrong, best.analysis.character].map((character) => verticesOf(character));
  expect(notes).toEqual([expect.stringContaining('Body/shell-1 again by heat')]);
  expect(after.filter(({ point, weights }) => point[0] > 0.5 && weights.chest)).toEqual([]);
  expect(after.map(({ weights }) => weights.jaw)).toEqual(before.map(({ weights }) => weights.jaw));
});

test('spare outfits change no weight of the worn one, and follow it', async () => {
  const shirts = ['A', 'B', 'C'].map((name) => ({ ...coarseHumanoid().meshes[1], name }));
  const bound = await bind(withMore(coarseHumanoid(), ...shirts), { method: 'heat' });
  const alone = await coarseBound();
  expect(maxOf(distances(alone, bound))).toBe(0);
  expect(maxOf(distances(onlyMeshes(alone, 'Shirt'), onlyMeshes(bound, 'C')))).toBeLessThan(1e-4);
  expect(bound.outcomes.at(-1)).toMatchObject({ mesh: 'C', outcome: 'bound', variantOf: 'Shirt' });
});

test('a transfer leaves bones that the source lacks their weight', async () => {
  const body = await coarseBound();
  const shirt = paint(withJoints(onlyMeshes(body, 'Shirt'), [['hem', 'hips', [0, 1, 0.1]]]), () => ({
    hem: 0.6,
    head: 0.4,
  }));
  const result = transfer(onlyMeshes(body, 'Body'), shirt, { maxInfluences: 8 });
  expect(maxOf(verticesOf(result).map(({ weights }) => Math.abs(weights.hem - 0.6)))).toBeLessThan(1e-3);
  expect(verticesOf(result).filter(({ weights }) => weights.head > 0.3)).toEqual([]);
  expect(weightFaults(result, 8)).toEqual([]);
});

test('a mesh that does not follow its bones is not bound, and the command exits 1', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'hero.glb'), coarseHumanoid());
  const { status, stdout } = await commandLineIn(folder)('bind hero.glb --mesh Body=hair -o out.glb');
  expect([status, stdout]).toEqual([1, expect.stringContaining('not bound, as it does not follow its bones')]);
});

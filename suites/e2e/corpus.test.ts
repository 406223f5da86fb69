import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { deformingBones } from '../../anatomy/rig.ts';
import { blenderVersion, blenderWeights } from '../../bench/blender.ts';
import { CORPUS, corpusFiles, shortName } from '../../bench/corpus.ts';
import { loadInThree } from '../../bench/three-peer.ts';
import { readCharacter } from '../../commands/io/character-files.ts';
import { bind, fingers } from '../../commands/solve.ts';
import { unweighted } from '../../commands/weights.ts';
import { range } from '../../core/numbers.ts';
import { scaling } from '../../core/transform.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { digest } from '../../gate/baseline.ts';
import { judge } from '../../metrics/judge.ts';
import { poseAt } from '../../poses/clips.ts';
import { planPoses } from '../../poses/plan.ts';
import { weightDistance } from '../../rig/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { BIND_METHODS } from '../../solver/bind/methods.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import { jsonOfGlb, readBytesAsCharacter, testWith, validatorErrors } from '../support/files.ts';
import { onlyMeshes, rigOf } from '../support/rigs.ts';
import { humanoid, maxOf, meanOf, moved, renamed } from '../support/shapes.ts';

const CORE_POSES = ['overhead', 'elbow-curl', 'squat', 'stride', 'fist'];
const withNames = (files) => files.map((file) => [shortName(file), file]);
const errorsOf = (character, options?) =>
  judge(character, options)
    .findings.filter(({ severity }) => severity === 'error')
    .map(({ code }) => code);

async function expectNoNewError(file, bytes) {
  const had = file.endsWith('.fbx') ? [] : await validatorErrors(readFileSync(file), file);
  expect((await validatorErrors(bytes)).filter((code) => !had.includes(code))).toEqual([]);
}

testWith('Blender', blenderVersion())("heat is within 0.15 of Blender's weights", async () => {
  const characters = await Promise.all(
    corpusFiles('characters/{female,bunny,horse,dragon}.glb').map((file) => readCharacter(file)),
  );
  for (const character of [onlyMeshes(humanoid(), 'Body'), ...characters]) {
    const { surface, rig, weights } = new Analysis(await bindCharacter(character, { method: 'heat', overwrite: true }));
    const theirs = blenderWeights(surface, deformingBones(rig), surface.bounds).weights;
    expect(
      meanOf(range(surface.vertexCount).map((v) => weightDistance(weights, v, theirs, v))),
      character.name,
    ).toBeLessThan(0.15);
  }
});

describe.runIf(CORPUS)('the corpus', () => {
  test.each(withNames(corpusFiles()))(
    '%s: every method weights every vertex, and the default passes in a valid file',
    async (_, file) => {
      const character = await readCharacter(file);
      for (const method of BIND_METHODS.slice(1))
        expect(
          unweighted(await bindCharacter(character, { method, overwrite: true, voxelResolution: 64 })),
          method,
        ).toEqual([]);
      const bytes = await writeGlb(await bind(character, { overwrite: true }));
      await expectNoNewError(file, bytes);
      expect(errorsOf(await readBytesAsCharacter(bytes))).toEqual([]);
    },
  );

  test.each(withNames(corpusFiles('**/*.{glb,gltf,vrm}')))(
    '%s: normalize changes nothing but the skin',
    async (_, file) => {
      const character = await readCharacter(file);
      const written = await readBytesAsCharacter(
        await writeGlb(
          character.meshes.some(({ weights }) => weights) ? editWeights(character, 'normalize') : character,
        ),
      );
      // Writing mends an invalid skin, which changes its list of joints or the nodes above them.
      const isInvalid = ({ meshes }) => meshes.some(({ weights }) => weights?.storageFaults?.length);
      const skeleton = isInvalid(character) ? [] : ['nodes', 'skins', 'scenes'];
      expect(isInvalid(written)).toBe(false);
      const shapes = ({ meshes, joints, clips }) =>
        digest(
          JSON.stringify(isInvalid(character) ? [] : joints),
          ...meshes.flatMap(({ positions, triangles }) => [positions, triangles]),
          ...clips.flatMap(({ tracks }) => tracks.map(({ values }) => values)),
        );
      const described = ({ source }) =>
        [...skeleton, 'materials', 'textures', 'extensions', 'extras'].map((key) =>
          JSON.stringify(source.file.json[key]),
        );
      expect([shapes(written), described(written)]).toEqual([shapes(character), described(character)]);
    },
  );

  test('the core poses run on every humanoid, with no names and at a hundredth of the scale', async () => {
    let humanoids = 0;
    for (const file of corpusFiles()) {
      const character = await readCharacter(file);
      if (rigOf(character).humanoids.length === 0) continue;
      humanoids++;
      const names = (one) => planPoses(one, rigOf(one), { poses: CORE_POSES }).sets.map(({ name }) => name);
      expect(names(renamed(character)), file).toEqual(CORE_POSES.slice(0, rigOf(character).hands.length > 0 ? 5 : 4));
      const figures = (one) =>
        judge(one, { poses: CORE_POSES }).measuredSets.flatMap(({ results }) => Object.values(results[0].metrics));
      const small = figures(moved(character, scaling([0.01, 0.01, 0.01])));
      expect(
        figures(character).filter((value, i) => Math.abs(small[i] - value) > 0.01 * value + 1e-6),
        file,
      ).toEqual([]);
    }
    expect(humanoids).toBeGreaterThanOrEqual(11);
  });

  test('at least 80% pass with their authored weights', async () => {
    const passes = [];
    for (const file of corpusFiles()) passes.push(Number(errorsOf(await readCharacter(file)).length === 0));
    expect(meanOf(passes)).toBeGreaterThanOrEqual(0.8);
  });

  test('fused fails for its fingers, and the hand solver mends them', async () => {
    const character = await readCharacter(corpusFiles('characters/fused.glb')[0]);
    expect(errorsOf(character, { poses: ['point-middle'] })).toEqual(['cross-digit-tear']);
    const solved = await fingers(character);
    expect(solved.after.tornEdges).toBeLessThan(0.45 * solved.before.tornEdges);
    expect(
      judge(solved, { poses: ['fist', 'flat-hand'] }).measuredSets.map(({ results }) => results[0].metrics.tornEdges),
    ).toEqual([0, 0]);
  });

  test('a VRM keeps its extension and everything that it refers to', async () => {
    const [file] = corpusFiles('characters/*.vrm');
    const bytes = await writeGlb(await bindCharacter(await readCharacter(file), { overwrite: true }));
    const { extensions, nodes, materials, textures } = jsonOfGlb(readFileSync(file));
    expect(jsonOfGlb(bytes)).toMatchObject({ extensions, nodes, materials, textures });
    await expectNoNewError(file, bytes);
  });

  test.each(withNames(corpusFiles('conformance/**/*.{glb,gltf}')))(
    '%s skins as in three.js, and writes back valid',
    async (name, file) => {
      const character = await readCharacter(file);
      await expectNoNewError(
        file,
        await writeGlb(await bindCharacter(character, { method: 'envelope', overwrite: true })),
      );
      // three.js decodes Draco only in a browser, where the WebGL test takes this file.
      if (name.includes('draco')) return;
      const analysis = new Analysis(character);
      const pose = poseAt(character, analysis.rig, character.clips[0], 0.4 * (character.clips[0]?.duration ?? 0));
      const [ours, three] = [analysis.pose({ ...pose, morphWeights: undefined }), await loadInThree(character)];
      const { weldedOf, meshStart, bounds } = analysis.surface;
      const gaps = character.meshes.flatMap((_, mesh) =>
        three
          .skinnedOf(mesh)
          .slice(0, 1)
          .flatMap((skinned) =>
            [...three.skin(pose, skinned)].map((value, i) =>
              Math.abs(
                value - bounds.centre[i % 3] - ours[3 * weldedOf[meshStart[mesh] + Math.floor(i / 3)] + (i % 3)],
              ),
            ),
          ),
      );
      expect(maxOf(gaps) / bounds.size).toBeLessThan(1e-3);
    },
  );
});

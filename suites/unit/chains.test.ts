import { beforeAll, describe, expect, test } from 'vitest';
import { range } from '../../core/numbers.ts';
import { writeVrm } from '../../formats/gltf/write-vrm.ts';
import { bind, type ChainedCharacter, chains } from '../../index.ts';
import { judge } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { sameEntries } from '../../rig/weights.ts';
import { fusedBodySample } from '../../samples/fused-body.ts';
import { looseClothesSample } from '../../samples/loose-clothes.ts';
import { jsonOfGlb, readBytesAsCharacter, validatorErrors } from '../support/files.ts';
import { humanoid, quadruped, verticesOf, weightFaults } from '../support/shapes.ts';

const kindsOf = (character) => [...new Set(character.chains.map(({ kind }) => kind))];
const heldBy = ({ weights }, stem) =>
  Object.entries<number>(weights).reduce((total, [bone, value]) => total + (bone.startsWith(stem) ? value : 0), 0);

let bound: Character;
let chained: ChainedCharacter;
beforeAll(async () => {
  bound = await bind(looseClothesSample(), { threads: 1, verify: false });
  chained = await chains(bound);
});

describe('chains', () => {
  test('are found from the shape, for each thing that hangs loose', async () => {
    expect(kindsOf(chained)).toEqual(['skirt', 'cape', 'hair']);
    expect(kindsOf(await chains(fusedBodySample({ arms: 'clear', legs: 'robed', cell: 0.025 })))).toEqual(['skirt']);
  });

  test('are not given to tight clothes, to legs that touch, or to cloth that has them', async () => {
    for (const character of [humanoid(), fusedBodySample({ cell: 0.025 }), chained])
      expect((await chains(character)).chains).toEqual([]);
  });

  test('hold the hem and not the top, and leave the body bit for bit', () => {
    for (const [mesh, stem] of [
      ['Piece1', 'Skirt'],
      ['Piece2', 'Cape'],
      ['Piece3', 'Hair'],
    ]) {
      const falling = verticesOf(chained, mesh).sort((a, b) => b.point[1] - a.point[1]);
      const hem = falling.filter(({ point }) => point[1] === falling.at(-1).point[1]);
      expect(heldBy(falling[0], stem)).toBeLessThan(0.05);
      expect(Math.min(...hem.map((vertex) => heldBy(vertex, stem)))).toBeGreaterThan(0.9);
    }
    const [before, after] = [bound, chained].map(({ meshes }) => meshes[0].weights);
    expect(range(before.offsets.length - 1).every((v) => sameEntries(before, after, v))).toBe(true);
    expect(weightFaults(chained)).toEqual([]);
  });

  test('pass the check, which swings them', () => {
    const { findings, measuredSets } = judge(chained, { poses: ['swing', 'squat', 'stride'] });
    expect(measuredSets.map(({ set }) => set.name)).toContain('swing');
    expect(findings.filter(({ severity }) => severity === 'error').map(({ message }) => message)).toEqual([]);
  });

  test('are refused for an animal', async () => {
    await expect(chains(quadruped())).rejects.toThrow(/humanoid/);
  });
});

describe('a VRM', () => {
  const springsOf = (bytes) => {
    const { nodes, extensions } = jsonOfGlb(bytes);
    return extensions.VRMC_springBone?.springs.map(({ joints }) => joints.map(({ node }) => nodes[node].name));
  };

  test('lists each chain as a spring, with colliders in the body', async () => {
    const bytes = await writeVrm(chained);
    expect(await validatorErrors(bytes)).toEqual([]);
    expect(springsOf(bytes)).toEqual(chained.chains.map(({ joints }) => joints));
    const { colliders, colliderGroups } = jsonOfGlb(bytes).extensions.VRMC_springBone;
    expect(colliders.length).toBeGreaterThan(5);
    expect(colliderGroups[0].colliders).toEqual(range(colliders.length));
  });

  test('gets springs for chains that are added later, and only once', async () => {
    const plain = await writeVrm(bound);
    expect(springsOf(plain)).toBeUndefined();
    const later = await chains(await readBytesAsCharacter(plain));
    const once = await writeVrm(later);
    expect(springsOf(once)).toEqual(later.chains.map(({ joints }) => joints));
    expect(springsOf(await writeVrm(await readBytesAsCharacter(once)))).toEqual(springsOf(once));
  });
});

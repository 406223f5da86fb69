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

  /** The same file with its humanoid map in the form of VRM 0.x. */
  const asVrm0 = (bytes) => {
    const json = jsonOfGlb(bytes);
    const humanBones = Object.entries<{ node: number }>(json.extensions.VRMC_vrm.humanoid.humanBones).map(
      ([bone, { node }]) => ({ bone, node }),
    );
    const extensions = { VRM: { specVersion: '0.0', meta: {}, humanoid: { humanBones } } };
    const text = JSON.stringify({ ...json, extensions, extensionsUsed: ['VRM'] });
    const [given, chunk] = [Buffer.from(bytes), Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)))];
    const file = Buffer.concat([given.subarray(0, 20), chunk, given.subarray(20 + given.readUInt32LE(12))]);
    file.writeUInt32LE(file.length, 8);
    file.writeUInt32LE(chunk.length, 12);
    return file;
  };

  test('lists each chain as a spring, with colliders in the body', async () => {
    const bytes = await writeVrm(chained);
    expect(await validatorErrors(bytes)).toEqual([]);
    expect(springsOf(bytes)).toEqual(chained.chains.map(({ joints }) => joints));
    const { colliders, colliderGroups } = jsonOfGlb(bytes).extensions.VRMC_springBone;
    expect(colliders.length).toBeGreaterThan(5);
    expect(colliderGroups[0].colliders).toEqual(range(colliders.length));
  });

  test('of version 0.x gets its springs as secondary animation', async () => {
    const old = await readBytesAsCharacter(asVrm0(await writeVrm(bound)));
    const later = await chains(old);
    const { nodes, extensions } = jsonOfGlb(await writeVrm(later));
    const { boneGroups, colliderGroups } = extensions.VRM.secondaryAnimation;
    expect(later.chains.length).toBeGreaterThan(8);
    expect(boneGroups.map(({ bones }) => nodes[bones[0]].name)).toEqual(later.chains.map(({ joints }) => joints[0]));
    expect(boneGroups[0].colliderGroups).toEqual(range(colliderGroups.length));
    expect([colliderGroups.length > 5, extensions.VRMC_springBone]).toEqual([true, undefined]);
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

// The binding and transfer cases of the corpus, each held to its right result.

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCharacter } from '../../commands/io/character-files.ts';
import { bind, transfer } from '../../commands/solve.ts';
import { apart, weightOn } from '../support/garments.ts';
import { onlyMeshes, withoutSkeleton } from '../support/rigs.ts';
import { distances, maxOf, meanOf, verticesOf } from '../support/shapes.ts';

const CORPUS = process.env.SKINPROOF_CORPUS;
const read = (path) => readCharacter(join(CORPUS, path));
const readCase = (name, ...files) => Promise.all(files.map((file) => read(`cases/${name}/${file}.glb`)));
const AGAIN = { overwrite: true, threads: 1 };

/** How far the weights are apart on vertices that share their place to a tenth of a millimetre. */
function gapsAtSeams(first, second) {
  const keyOf = ({ point }) => String(point.map((value) => Math.round(1e4 * value)));
  const byPlace = new Map(second.map((vertex) => [keyOf(vertex), vertex]));
  return first.flatMap((vertex) => (byPlace.has(keyOf(vertex)) ? apart(vertex, byPlace.get(keyOf(vertex))) : []));
}

const heldBones = (vertices, pattern) =>
  new Set(
    vertices.flatMap(({ weights }) => Object.keys(weights).filter((bone) => pattern.test(bone) && weights[bone] > 0.5)),
  );

describe.skipIf(!CORPUS)('binding the cases of the corpus (needs SKINPROOF_CORPUS)', { timeout: 300_000 }, () => {
  test('each outfit of a wardrobe follows the body', async () => {
    const bound = await bind(await read('cases/wardrobe.glb'), AGAIN);
    const outfits = bound.meshes.filter(({ name }) => /^(Top|Bottom|Shoes)/.test(name));
    expect([outfits.length, bound.outcomes.filter(({ follows }) => follows === false)]).toEqual([18, []]);
    for (const { name } of outfits)
      expect(meanOf(verticesOf(bound, name).map((vertex) => weightOn(vertex, /head/))), name).toBeLessThan(0.02);
  });

  test('the finest level is bound as it is alone', async () => {
    const [levels] = await readCase('lods-in-one-file', 'in');
    const alone = await bind(onlyMeshes(levels, 'Body_LOD0'), AGAIN);
    expect(maxOf(distances(alone, onlyMeshes(await bind(levels, AGAIN), 'Body_LOD0')))).toBe(0);
  });

  test("a skirt's bones hold the skirt and none of the body", async () => {
    const bound = await bind((await readCase('cloth-bones-hold-body', 'in'))[0], AGAIN);
    expect(maxOf(verticesOf(bound, 'Body').map((vertex) => weightOn(vertex, /skirt/i)))).toBe(0);
    expect(heldBones(verticesOf(bound, 'Skirt'), /skirt/i).size).toBeGreaterThan(3);
  });

  test('a hand in its own file meets the wrist, and its fingers work', async () => {
    const [body, hand] = await readCase('part-in-own-file', 'body', 'hand');
    const vertices = verticesOf(transfer(body, hand));
    const gaps = gapsAtSeams(vertices, verticesOf(body));
    expect([gaps.length > 5, heldBones(vertices, /index|middle|ring|pinky/).size]).toEqual([true, 12]);
    expect(maxOf(gaps)).toBeLessThan(1e-3);
  });

  test('arms with no weights meet a torso from another file, by a transfer and by a bind', async () => {
    const [torso, arms] = await Promise.all(['torso', 'arms'].map((part) => read(`dressed/modular/${part}.glb`)));
    const fingers = /index|middle|ring|pinky|finger/i;
    const bare = withoutSkeleton(arms);
    for (const result of [transfer(torso, bare), await bind(bare, { skeleton: torso, threads: 1 })]) {
      const gaps = gapsAtSeams(verticesOf(result), verticesOf(torso));
      expect(gaps.length).toBeGreaterThan(5);
      expect(maxOf(gaps)).toBeLessThan(0.01);
      expect(heldBones(verticesOf(result), fingers).size).toBeGreaterThanOrEqual(
        heldBones(verticesOf(arms), fingers).size,
      );
    }
  });

  test('the cuffs of a garment in another pose go to the forearms', async () => {
    const [body, sweater] = await readCase('a-pose-garment', 'body', 'sweater');
    const vertices = verticesOf(transfer(body, sweater));
    const reach = maxOf(vertices.map(({ point }) => point[0]));
    const cuff = vertices.filter(({ point }) => point[0] > reach - 0.03);
    expect(meanOf(cuff.map((vertex) => weightOn(vertex, /forearm|hand/)))).toBeGreaterThan(0.95);
    expect(transfer(body, withoutSkeleton(sweater)).notes.join()).toContain('different poses');
  });

  test('the two sides of a cloth move as one', async () => {
    const vertices = verticesOf(transfer(...(await readCase('double-sided-cloth', 'body', 'skirt'))));
    const gaps = gapsAtSeams(vertices.slice(0, vertices.length / 2), vertices.slice(vertices.length / 2));
    expect([gaps.length, maxOf(gaps) < 1e-3]).toEqual([vertices.length / 2, true]);
  });

  test('a transfer keeps the weights of bones that the source lacks', async () => {
    const [body, skirt] = await readCase('transfer-wipes-cloth-bones', 'body', 'skirt');
    const [before, after] = [skirt, transfer(body, skirt)].map((each) =>
      verticesOf(each).map((vertex) => weightOn(vertex, /skirt/i)),
    );
    expect(maxOf(before)).toBeGreaterThan(0.5);
    expect(maxOf(before.map((weight, v) => Math.abs(weight - after[v])))).toBeLessThan(0.02);
  });
});

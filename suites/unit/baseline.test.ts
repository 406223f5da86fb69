import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, update } from '../../commands/check.ts';
import { multiply, scaling, transformPoints, translation } from '../../core/transform.ts';
import { buildWeights } from '../../rig/weights.ts';
import { scratch } from '../support/files.ts';
import { withJoints } from '../support/rigs.ts';
import { coarseBound, forearmOnThigh, LIMB_BONES, limb, moved, paint, paintPatch, renamed } from '../support/shapes.ts';

const poses = ['squat'];

/** The report on `after` against a baseline of `before`, with the baseline's findings alone. */
async function gate(before, after, options = {}) {
  const golden = scratch();
  await update(before, { golden, poses, ...options });
  const [report] = (await check(after, { golden, poses, ...options })).characters;
  return { ...report, findings: report.findings.filter(({ mesh }) => mesh === '') };
}
const codesOf = ({ findings }) => findings.map(({ code }) => code);

/** As an optimiser writes it: the vertices in another order, positions in 14 bits and weights in 8. */
function exportedAgain(character) {
  const meshes = character.meshes.map(({ positions, triangles, weights, firstCopies, attributes, ...mesh }) => {
    const last = positions.length / 3 - 1;
    const fill = (row, vertex) => {
      const [from, to] = weights.offsets.slice(last - vertex, last - vertex + 2);
      for (let entry = from; entry < to; entry++)
        row.add(weights.joints[entry], Math.round(255 * weights.values[entry]));
      row.normalize();
    };
    return {
      ...mesh,
      positions: positions.map((_, i) => Math.round(8192 * positions[3 * (last - Math.floor(i / 3)) + (i % 3)]) / 8192),
      triangles: triangles.map((vertex) => last - vertex),
      weights: buildWeights(last + 1, fill),
    };
  });
  return { ...character, meshes };
}

describe('after an export', () => {
  test('the same weights pass, and the report says what was compared', async () => {
    const body = await coarseBound();
    const report = await gate(body, exportedAgain(body));
    expect(codesOf(report)).toEqual([]);
    expect(report.baseline).toMatchObject({ mesh: 'exported', poses: 1, images: 1, bones: body.joints.length });
  });

  test('a clip that was sampled again is left out with a warning, unless the mesh is as it was', async () => {
    const body = await coarseBound();
    const lasting = (character, duration) => ({ ...character, clips: [{ name: 'Wave', duration, tracks: [] }] });
    const options = { poses: ['squat', 'clip:Wave'], images: false };
    const report = await gate(lasting(body, 1), lasting(exportedAgain(body), 0.97), options);
    expect(report).toMatchObject({ baseline: { poses: 1 }, findings: [{ severity: 'warning', pose: 'clip:Wave' }] });
    expect((await gate(lasting(body, 1), lasting(body, 0.97), options)).baseline.poses).toBe(2);
  });

  test('a clip is drawn from the same cameras when the bind pose is stored elsewhere, but not when the clip moves', async () => {
    const body = await coarseBound();
    const { node } = body.joints[0];
    const standing = (x) => {
      const values = Float32Array.from(body.nodes[node].translation, (value, axis) => value + (axis === 0 ? x : 0));
      const track = { node, path: 'translation', interpolation: 'STEP', times: Float32Array.of(0), values };
      return { ...body, clips: [{ name: 'Stand', duration: 0, tracks: [track] }] };
    };
    const shift = translation([0, -0.9, 0.2]);
    const boundElsewhere = (character) => ({
      ...character,
      joints: character.joints.map((joint) => ({ ...joint, bind: multiply(shift, joint.bind) })),
      meshes: character.meshes.map((mesh) => ({ ...mesh, positions: transformPoints(shift, mesh.positions) })),
    });
    const options = { poses: ['squat', 'clip:Stand'] };
    expect(codesOf(await gate(standing(0), boundElsewhere(standing(0)), options))).toEqual([]);
    expect(codesOf(await gate(standing(0), boundElsewhere(standing(0.3)), options))).toEqual(['image-changed']);
  });

  test('joints that had no name may be given one, but none may be lost or lose its own', async () => {
    const body = await coarseBound();
    const socketed = withJoints(body, [['socket', 'head', [0, 1.8, 0]]]);
    const called = (stem, character) => renamed(character, (_, index) => `${stem}_${index}`);
    const options = { images: false };
    expect(await gate(called('joint', body), called('Node', body), options)).toMatchObject({
      findings: [],
      baseline: { mesh: 'exported', bones: body.joints.length },
    });
    expect((await gate(called('joint', socketed), called('Node', body), options)).findings).toContainEqual(
      expect.objectContaining({ code: 'rig-changed', message: expect.stringContaining('1 bone is gone') }),
    );
    expect(codesOf(await gate(called('bone', body), called('Node', body), options))).toContain('rig-changed');
  });

  test('edges that rounding tips over the threshold of tearing change nothing, but those well over it do', async () => {
    const tube = paint(limb(), ([, y]) => (y > 1.01 ? { upper: 1 } : { lower: 1 }));
    /** A clip pulls one ring of edges, 5 cm long, to `ratio` times its length. They tear at 5. */
    const pulled = (ratio) => {
      const values = Float32Array.of(0, 1 + 0.05 * (ratio - 1), 0);
      const track = {
        node: tube.joints[1].node,
        path: 'translation',
        interpolation: 'STEP',
        times: Float32Array.of(0),
        values,
      };
      return { ...tube, clips: [{ name: 'Pull', duration: 0, tracks: [track] }] };
    };
    const options = { ...LIMB_BONES, poses: ['clip:Pull'], images: false };
    const messages = async (before, after) =>
      (await gate(before, after, options)).findings.map(({ message }) => message).join();
    expect(await messages(pulled(4.98), exportedAgain(pulled(5.02)))).toBe('');
    expect(await messages(pulled(5.02), exportedAgain(pulled(4.98)))).toBe('');
    expect(await messages(pulled(4.98), exportedAgain(pulled(5.15)))).toContain('tornArea');
    expect(await messages(pulled(4.98), pulled(5.02))).toContain('tornArea');
  });

  test('a fault is a regression, and names its bone', async () => {
    const body = await coarseBound();
    const { findings } = await gate(body, exportedAgain(forearmOnThigh(body)));
    expect(findings.find(({ code }) => code === 'regression').bones).toContain('thigh.L');
  });
});

describe('after an edit of the mesh', () => {
  const taller = (character) => moved(character, scaling([1, 1.01, 1]));

  test('a warning says what changed', async () => {
    const body = await coarseBound();
    expect((await gate(body, taller(body), { images: false })).findings).toMatchObject([
      { code: 'stale-baseline', severity: 'warning', message: expect.stringContaining('its size grew by 1') },
    ]);
  });

  test('a fault is still a regression', async () => {
    const body = await coarseBound();
    expect(codesOf(await gate(body, taller(forearmOnThigh(body)), { images: false }))).toContain('regression');
  });
});

describe('what no pose shows', () => {
  const withEyes = async (left, right) => {
    const body = withJoints(await coarseBound(), [
      ['eye.L', 'head', [0.03, 1.68, 0.08]],
      ['eye.R', 'head', [-0.03, 1.68, 0.08]],
    ]);
    return paintPatch(paintPatch(body, [0.04, 1.68, 0.08], 0.03, { [left]: 1 }), [-0.04, 1.68, 0.08], 0.03, {
      [right]: 1,
    });
  };

  test('swapped eyes are a regression', async () => {
    const { findings } = await gate(await withEyes('eye.L', 'eye.R'), await withEyes('eye.R', 'eye.L'));
    expect(findings).toMatchObject([{ code: 'regression', bones: expect.arrayContaining(['eye.L', 'eye.R']) }]);
  });

  test('a bone whose skin went to its parent is a regression', async () => {
    const body = await coarseBound();
    const stiff = paint(body, ([x]) => (x > 0.76 ? { 'hand.L': 1 } : undefined));
    const { findings } = await gate(body, stiff, { poses: ['head-turn'], images: false });
    expect(findings).toMatchObject([{ code: 'regression', message: expect.stringContaining('went to other bones') }]);
  });

  const wave = { name: 'Wave', duration: 1, tracks: [] };
  const withMorph = (body) => ({
    ...body,
    meshes: body.meshes.map((mesh) => ({
      ...mesh,
      morphs: [Object.assign(() => mesh.positions.map(() => 0), { targetName: 'Smile' })],
    })),
  });

  test.each([
    ['clip is gone (Wave)', (body) => ({ ...body, clips: [wave] })],
    ['gone (Smile', withMorph],
    ['bone is gone (socket)', (body) => withJoints(body, [['socket', 'head', [0, 1.8, 0]]])],
  ])('a loss is rig-changed, and a gain is not: %s', async (phrase, enrich) => {
    const body = await coarseBound();
    expect((await gate(enrich(body), body)).findings).toMatchObject([
      { code: 'rig-changed', severity: 'error', message: expect.stringContaining(phrase) },
    ]);
    expect(codesOf(await gate(body, enrich(body)))).toEqual([]);
  });

  test('a joint node that was scaled is rig-changed', async () => {
    const body = await coarseBound();
    const nodes = body.nodes.map((node) => (node.name === 'head' ? { ...node, scale: [1.2, 1.2, 1.2] } : node));
    expect((await gate(body, { ...body, nodes })).findings).toMatchObject([{ code: 'rig-changed', bones: ['head'] }]);
  });

  test('a pose that can no longer run is rig-changed, unless only some were asked for', async () => {
    const [body, golden] = [await coarseBound(), scratch()];
    await update(body, { golden, images: false });
    const path = join(golden, 'humanoid/baseline.json');
    const stored = JSON.parse(readFileSync(path, 'utf8'));
    writeFileSync(path, JSON.stringify({ ...stored, poses: { ...stored.poses, blink: stored.poses.squat } }));
    const codes = async (options) => codesOf((await check(body, { golden, ...options })).characters[0]);
    expect(await codes({})).toContain('rig-changed');
    expect(await codes({ poses })).not.toContain('rig-changed');
  });
});

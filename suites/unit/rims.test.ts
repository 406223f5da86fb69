import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { judge } from '../../metrics/judge.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { LIMB_BONES, limb, paint, tubeShape, verticesOf } from '../support/shapes.ts';

const halves = (gap, radius = 0.1) => [tubeShape({ to: 1, radius }), tubeShape({ from: 1 + gap, radius })];
const shellsOf = (...shapes) => new Analysis(limb(...shapes)).surface.shells.length;
const asOne = (a, b) => ({
  points: [...a.points, ...b.points],
  faces: [...a.faces, ...b.faces.map((face) => face.map((v) => v + a.points.length))],
});

test('rims that nearly meet are welded, between meshes and between shells', () => {
  expect(shellsOf(...halves(0.0004))).toBe(1);
  expect(shellsOf(...halves(-0.0004))).toBe(1);
  expect(shellsOf(asOne(...halves(0.0004)))).toBe(1);
  expect(shellsOf(...halves(0.003))).toBe(2);
});

test('layers that end at one rim stay apart, and each finds its own other half', () => {
  expect(shellsOf(tubeShape(), tubeShape({ radius: 0.1004 }))).toBe(2);
  const { surface } = new Analysis(limb(...halves(0.0002), ...halves(0.0002, 0.1005)));
  const shells = surface.meshStart.slice(0, 4).map((copy) => surface.shellOf[surface.weldedOf[copy]]);
  expect(shells).toEqual([0, 0, 1, 1]);
});

test('a slit in one shell stays open, as a mouth does', () => {
  const [lower, upper] = halves(0);
  const parted = upper.points.map(([x, y, z], v) => [x, v < 8 ? y + 0.0004 : y, z]);
  const character = limb(asOne(lower, { ...upper, points: parted }));
  expect(new Analysis(character).surface.vertexCount).toBe(2 * lower.points.length - 16);
});

test('version 1 of the measures leaves them apart, whatever was analysed before', () => {
  const character = limb(...halves(0.0004));
  const current = new Analysis(character);
  expect(current.surface.shells).toHaveLength(1);
  expect(new Analysis(character, { measuresVersion: 1 }, current).surface.shells).toHaveLength(2);
});

test('the check finds them weighted apart, and a bind gives them equal weights', async () => {
  const split = paint(limb(...halves(0.0004)), (_, mesh) => (mesh === 'Tube0' ? { lower: 1 } : { upper: 1 }));
  expect(judge(split, { ...LIMB_BONES, poses: [] }).findings.map(({ code }) => code)).toContain('seam-split');
  const bound = await bindCharacter(split, { ...LIMB_BONES, overwrite: true });
  const rim = (mesh) =>
    verticesOf(bound, mesh)
      .filter(({ point }) => Math.abs(point[1] - 1) < 0.001)
      .map(({ weights }) => JSON.stringify(weights));
  expect(new Set(rim('Tube1'))).toEqual(new Set(rim('Tube0')));
});

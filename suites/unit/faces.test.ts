import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { typeOfVertices } from '../../anatomy/pieces.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { meltCapsules, surfaceNets } from '../../samples/blobs.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { fitFaces } from '../../solver/bind/face.ts';
import { cutMesh, weightOn } from '../support/garments.ts';
import { onlyMeshes, withJoints, withMesh } from '../support/rigs.ts';
import { maxOf, meanOf, near, verticesOf, weightFaults } from '../support/shapes.ts';

const LIPS = 1.612;
const EYE = [0.033, 1.685, 0.086];
const minOf = (values) => -maxOf(values.map((value) => -value));
const bar = (y, z, radius) => meltCapsules([[[-0.015, y, z], [0.015, y, z], radius, radius]], 0.002, 0.003);
const onJaw = (vertices) => vertices.map((vertex) => weightOn(vertex, /jaw/));

/** The sample with a slit for a mouth, unnamed teeth and a tongue. The jaw's joint is far from the chin, as in most rigs. */
function withFace(detail) {
  const base = onlyMeshes(humanoidSample(detail), 'Body', 'Eyes');
  const isMouth = ([x, y, z]) => Math.abs(x) < 0.03 && Math.abs(y - LIPS) < 0.005 && z > 0.05;
  const slit = { ...base, meshes: [cutMesh(base.meshes[0], 'Body', (point) => !isMouth(point)), base.meshes[1]] };
  const joints = [
    ['jaw', 'head', [0, 1.64, 0.01]],
    ['eye.L', 'head', EYE],
    ['eye.R', 'head', [-EYE[0], EYE[1], EYE[2]]],
    ['upper_lid.L', 'head', [EYE[0], 1.695, 0.09]],
    ['upper_lid.R', 'head', [-EYE[0], 1.695, 0.09]],
  ];
  const parts = {
    A: bar(LIPS + 0.008, 0.085, 0.005),
    B: bar(LIPS - 0.008, 0.085, 0.005),
    C: bar(LIPS - 0.005, 0.06, 0.008),
  };
  return Object.entries(parts).reduce((made, [name, shape]) => withMesh(made, name, shape), withJoints(slit, joints));
}

async function withFittedFace(character) {
  const start = new Analysis(await bindCharacter(character, { method: 'heat' }));
  const weights = fitFaces(start, typeOfVertices(start.types), start.weights, 4);
  return scatterWeights(start.character, start.surface, weights, () => true);
}

/** A head whose mouth is a cavity, with a tongue that grows from its back and rises above the lips. */
function hollowHead() {
  const [side, cell] = [64, 0.004];
  const placeOf = (node) =>
    [-0.126, 1.55, -0.11].map((low, axis) => low + cell * (Math.floor(node / side ** axis) % side));
  const ellipsoid = (point, centre, radii) =>
    (Math.hypot(...point.map((value, axis) => (value - centre[axis]) / radii[axis])) - 1) * Math.min(...radii);
  const field = Float32Array.from({ length: side ** 3 }, (_, node) => {
    const point = placeOf(node);
    const skull = Math.min(
      ellipsoid(point, [0, 1.68, 0.01], [0.08, 0.11, 0.1]),
      ellipsoid(point, [0, 1.61, 0.05], [0.05, 0.045, 0.06]),
    );
    const air = Math.min(
      ellipsoid(point, [0, LIPS + 0.004, 0.06], [0.028, 0.022, 0.04]),
      ellipsoid(point, [0, LIPS, 0.1], [0.025, 0.004, 0.04]),
    );
    return Math.min(Math.max(skull, -air), ellipsoid(point, [0, LIPS + 0.005, 0.045], [0.014, 0.006, 0.04]));
  });
  return surfaceNets(field, [1, side, side ** 2], placeOf);
}

test('a tongue that is one surface with the face goes with the jaw, and eyes that have no bones do not', async () => {
  const base = onlyMeshes(humanoidSample(), 'Body');
  const headless = { ...base, meshes: [cutMesh(base.meshes[0], 'Body', ([, y]) => y < 1.56)] };
  const rigged = withJoints(headless, [['jaw', 'head', [0, 1.65, 0.02]]]);
  const bound = await withFittedFace(withMesh(withMesh(rigged, 'Face', hollowHead()), 'A', bar(1.685, 0.095, 0.012)));
  const at = (centre) => verticesOf(bound, 'Face').filter(({ point }) => near(centre, 0.007)(point));
  const [tongue, palate] = [at([0, LIPS + 0.008, 0.07]), at([0, LIPS + 0.027, 0.06])];
  expect([tongue.length > 0, palate.length > 0]).toEqual([true, true]);
  expect(minOf(onJaw(tongue))).toBeGreaterThan(0.9);
  expect(maxOf(onJaw([...palate, ...verticesOf(bound, 'A')]))).toBeLessThan(0.05);
});

test('the lips part, the jaw takes the chin and nothing at eye level, and a lid takes the skin over its eye', async () => {
  const bound = await withFittedFace(withFace(2));
  const skin = verticesOf(bound, 'Body');
  const at = (centre, radius) => skin.filter(({ point }) => near(centre, radius)(point));
  const lips = at([0, LIPS, 0.105], 0.014);
  const [upper, lower] = [1, -1].map((side) => lips.filter(({ point }) => side * (point[1] - LIPS) > 0));
  expect([upper.length > 0, lower.length > 0, weightFaults(bound)]).toEqual([true, true, []]);
  expect(maxOf(onJaw(upper))).toBeLessThan(0.05);
  expect(minOf(onJaw(lower))).toBeGreaterThan(0.9);
  expect(meanOf(onJaw(at([0, 1.58, 0.095], 0.02)))).toBeGreaterThan(0.7);
  expect(maxOf(onJaw(skin.filter(({ point }) => point[1] > 1.67 || point[1] < 1.5)))).toBe(0);
  expect(maxOf(skin.map((vertex) => weightOn(vertex, /eye/)))).toBe(0);
  const onLid = skin.filter((vertex) => weightOn(vertex, /lid\.L/) > 0.3);
  expect(onLid.length).toBeGreaterThan(0);
  expect(onLid.every(({ point }) => near(EYE, 0.03)(point) && point[1] > EYE[1] - 0.003)).toBe(true);
});

test('the default bind gives the lower teeth and the tongue to the jaw, and each eyeball to its bone', async () => {
  const bound = await bindCharacter(withFace(1));
  expect(maxOf(onJaw(verticesOf(bound, 'A')))).toBe(0);
  expect(minOf(onJaw([...verticesOf(bound, 'B'), ...verticesOf(bound, 'C')]))).toBe(1);
  const eyes = verticesOf(bound, 'Eyes');
  expect(minOf(eyes.map(({ point, weights }) => weights[point[0] > 0 ? 'eye.L' : 'eye.R'] ?? 0))).toBe(1);
});

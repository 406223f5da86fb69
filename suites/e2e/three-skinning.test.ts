import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { skinByDualQuaternions } from '../../adapters/three-skinning.ts';
import { Analysis } from '../../anatomy/analysis.ts';
import { swayOf } from '../../bench/fbx-writing.ts';
import { farthestApart, loadInThree, ourVertices, threeVertices } from '../../bench/posed-vertices.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { findChrome, launchChrome } from '../../renders/chrome.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { ROOT, testWith } from '../support/files.ts';
import { quadruped } from '../support/shapes.ts';

test('a file that asks for dual quaternions is posed in three.js as we pose it', async () => {
  const bound = await bindCharacter(quadruped(), { method: 'envelope' });
  const character = { ...bound, skinning: 'dual-quaternion', clips: [swayOf(bound)] };
  const analysis = new Analysis(character);
  const scene = await loadInThree(await writeGlb(character));
  const gap = () =>
    farthestApart(ourVertices(analysis, character.clips[0], 1), threeVertices(scene, 0, 1)) / analysis.surface.size;
  const linear = gap();
  skinByDualQuaternions(scene);
  expect(gap()).toBeLessThan(Math.min(1e-5, linear / 10));
});

/** Draws a tube that is twisted, bent and stretched, and counts the pixels that differ from its vertices as the CPU poses them. */
const PAGE = `
import * as T from 'three';
import { skinByDualQuaternions } from './adapters/three-skinning.ts';
const renderer = new T.WebGLRenderer();
renderer.setSize(128, 128);
renderer.shadowMap.enabled = true;
const camera = new T.PerspectiveCamera(50);
camera.position.set(1, 0.5, 4);
camera.lookAt(0, 0, 0);
function draw(mesh) {
  const wall = new T.Mesh(new T.PlaneGeometry(9, 9).translate(0, 0, -2), new T.MeshLambertMaterial());
  const light = new T.DirectionalLight(0xffffff, 3);
  light.position.set(-1, 0, 4);
  mesh.castShadow = light.castShadow = wall.receiveShadow = true;
  renderer.render(new T.Scene().add(mesh, wall, light), camera);
  const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * 128 * 128)];
  gl.readPixels(0, 0, 128, 128, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.filter((_, i) => i % 4 === 1);
}
globalThis.compare = (turn) => {
  const geometry = new T.CylinderGeometry(0.4, 0.4, 2, 12, 12);
  const { position, normal } = geometry.attributes;
  const each = (of) => Array.from({ length: position.count }, (_, v) => of(v, (position.getY(v) + 1) / 2)).flat();
  geometry.setAttribute('skinIndex', new T.Uint16BufferAttribute(each(() => [0, 1, 0, 0]), 4));
  geometry.setAttribute('skinWeight', new T.Float32BufferAttribute(each((_, t) => [1 - t, t, 0, 0]), 4));
  const paint = () => new T.MeshLambertMaterial({ color: 0xff8000 });
  const [mesh, bones] = [new T.SkinnedMesh(geometry, paint()), [new T.Bone(), new T.Bone()]];
  mesh.add(...bones).bind(new T.Skeleton(bones));
  bones[1].rotation.set(...turn);
  bones[1].position.x = 0.3;
  bones[1].scale.set(1, 1.3, 1);
  const linear = draw(mesh);
  skinByDualQuaternions(mesh);
  skinByDualQuaternions(mesh);
  const dual = draw(mesh);
  const points = each((v) => mesh.getVertexPosition(v, new T.Vector3()).toArray());
  const normals = each((v) => mesh.applyBoneTransform(v, new T.Vector4(normal.getX(v), normal.getY(v), normal.getZ(v), 0)).toArray().slice(0, 3));
  const posed = geometry.clone();
  posed.attributes.position.copyArray(points);
  posed.attributes.normal.copyArray(normals);
  const expected = draw(new T.Mesh(posed, paint()));
  return [dual, linear].map((image) => image.filter((value, i) => Math.abs(value - expected[i]) > 8).length);
};`;

testWith('Chrome', findChrome())('the shader draws a mesh and its shadow where ray casts find it', async () => {
  const { outputFiles } = await build({ stdin: { contents: PAGE, resolveDir: ROOT }, bundle: true, write: false });
  const browser = await launchChrome();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    // One turn for each way in which a quaternion is taken from a matrix.
    for (const turn of ['[0.5, 1.5, 0]', '[2.6, 0.3, 0]', '[0.3, 2.6, 0]', '[0, 0.3, 2.6]']) {
      const [dual, linear] = await page.evaluate(`compare(${turn})`);
      expect(dual, turn).toBeLessThan(10);
      expect(linear, turn).toBeGreaterThan(200);
    }
  } finally {
    await browser.close();
  }
});

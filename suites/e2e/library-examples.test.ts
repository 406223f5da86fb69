// The code in the docs, run in a project that has the built package.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { helpers, writeCharacter } from '../../index.ts';
import { blocks, exampleFolder } from '../support/docs.ts';
import { ROOT } from '../support/files.ts';
import { fitHumanoid } from '../support/shapes.ts';

async function project() {
  const folder = await exampleFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/skinproof'), 'junction');
  for (const name of ['vitest', 'fast-check', 'three', '@gltf-transform'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  return folder;
}

test('the examples of the library run as they are written', async () => {
  const folder = await project();
  const [matchers, transforms, three] = blocks('library.md', 'ts');
  const examples = {
    readme: `${blocks('../README.md', 'ts')[0]}\nconsole.log(report.ok);`,
    exporter: `${blocks('property-tests.md', 'js')[1]}\nconsole.log(true);`,
    edit: `import { readCharacter, writeCharacter } from 'skinproof';
      const hero = await readCharacter('hero.glb');\n${blocks('files.md', 'ts')[0]}
      const width = ({ meshes }) => Math.max(...meshes[0].positions.filter((_, i) => i % 3 === 0));
      console.log(Math.abs(width(await readCharacter('wider.glb')) / width(hero) - 1.1) < 1e-4);`,
    transforms: `import { NodeIO } from '@gltf-transform/core';\nconst document = await new NodeIO().read('hero.glb');\n${transforms}\nconsole.log(document.getRoot().listSkins().length > 0);`,
    three: `import { readFileSync } from 'node:fs';
      import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
      const { scene } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync('hero.glb')).buffer, '');
      const meshes = scene.getObjectsByProperty('isSkinnedMesh', true);\n${three}\nconsole.log(ok);`,
  };
  const node = (...words) => spawnSync(process.execPath, words, { cwd: folder, encoding: 'utf8' });
  for (const [name, code] of Object.entries(examples)) {
    writeFileSync(join(folder, `${name}.mjs`), code);
    expect(node(`${name}.mjs`), name).toMatchObject({ stdout: 'true\n', stderr: '' });
  }
  writeFileSync(join(folder, 'hero.test.mjs'), matchers);
  expect(node('node_modules/vitest/vitest.mjs', 'run', '-u')).toMatchObject({ status: 0 });
});

test('the example of driveHelpers turns a helper by its part of the bend', async () => {
  const folder = await project();
  await writeCharacter(join(folder, 'helped.glb'), await helpers(await fitHumanoid()));
  writeFileSync(
    join(folder, 'drive.mjs'),
    `import { readFileSync } from 'node:fs';
    import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
    const gltf = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync('helped.glb')).buffer, '');
    const bones = ['helper_bend50_forearmL', 'forearmL'].map((name) => gltf.scene.getObjectByName(name).quaternion);
    const rest = bones.map((rotation) => rotation.clone());
    ${blocks('helper-joints.md', 'ts')[0]}
    console.log((bones[0].angleTo(rest[0]) / bones[1].angleTo(rest[1])).toFixed(2));`,
  );
  expect(spawnSync(process.execPath, ['drive.mjs'], { cwd: folder, encoding: 'utf8' })).toMatchObject({
    stdout: '0.50\n',
    stderr: '',
  });
});

test('the property test finds its bug, and shrinks it to the fewest joints', async () => {
  const folder = await project();
  writeFileSync(join(folder, 'property.mjs'), blocks('property-tests.md', 'js')[0]);
  expect(spawnSync(process.execPath, ['property.mjs'], { cwd: folder, encoding: 'utf8' })).toMatchObject({
    stderr: '',
    stdout: expect.stringMatching(/^3 joints: Vertex .* do not sum to one.*0\.3333, .*0\.3333/),
  });
});

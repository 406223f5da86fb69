import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../commands/recipe.ts';
import { CONFIG_SCHEMA } from '../../config/config-schema.ts';
import { check, helpers, rig, writeCharacter } from '../../index.ts';
import { kindOf, MEASURED_CODES } from '../../metrics/findings/kinds.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { commandIn, ROOT, scratch } from '../support/files.ts';
import { withClipThrough } from '../support/motion.ts';
import { fitHumanoid, humanoid, weightFaults } from '../support/shapes.ts';

const page = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');
const blocks = (name, language) =>
  [...page(name).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, 'gs'))].map(([, text]) => text);

const PAGES = ['../README.md', ...readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'))];

/** A project with skinproof installed, and the files that the examples speak of. */
async function project() {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/skinproof'), 'junction');
  for (const name of ['vitest', 'fast-check', 'three', '@gltf-transform'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  await writeCharacter(join(folder, 'hero.glb'), await fitHumanoid());
  for (const name of ['mesh', 'coat', 'boots']) await writeCharacter(join(folder, `${name}.glb`), meshOnly(humanoid()));
  await writeCharacter(join(folder, 'run.fbx'), withClipThrough(await fitHumanoid(), ['rest', 'stride']));
  return folder;
}

// The studio runs until it is stopped, and npm's own commands are how the tests got here; other suites have those.
const commandsOf = (name) =>
  blocks(name, 'sh')
    .flatMap((block) => block.split('\n'))
    .flatMap((line) => /^(?:npx )?skinproof (?!studio)(.*?)\s*(#.*)?$/.exec(line)?.[1] ?? []);

test.each(PAGES.filter((name) => commandsOf(name).length > 0))(
  'the commands of %s run as they are written',
  async (name) => {
    const command = commandIn(await project());
    for (const line of commandsOf(name)) expect(command(line), line).toMatchObject({ status: 0, stderr: '' });
  },
);

test('the examples of the library run as they are written', async () => {
  const folder = await project();
  const [matchers, transforms, three] = blocks('library.md', 'ts');
  const examples = {
    readme: `${blocks('../README.md', 'ts')[0]}\nconsole.log(report.ok);`,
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
  writeFileSync(join(folder, 'property.mjs'), blocks('property-tests.md', 'ts')[0]);
  expect(spawnSync(process.execPath, ['property.mjs'], { cwd: folder, encoding: 'utf8' })).toMatchObject({
    stderr: '',
    stdout: expect.stringMatching(/^3 joints: Vertex .* do not sum to one.*0\.3333, .*0\.3333/),
  });
});

test('the markers build the sample a skeleton that passes', async () => {
  const markers = JSON.parse(blocks('skeleton.md', 'json')[0]);
  expect((await check(await rig(meshOnly(humanoid()), { markers }))).ok).toBe(true);
});

test('every link and picture leads somewhere', () => {
  const broken = PAGES.flatMap((name) =>
    [...page(name).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
      const target = join(ROOT, 'docs', dirname(name), path || basename(name));
      const headings = () =>
        [...readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, text]) =>
          text
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
      return !existsSync(target) || (anchor && !headings().includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the configs are valid, and the recipe runs', async () => {
  const [, , withRecipe] = ['gate.md', 'poses.md', 'weights.md'].map((name) =>
    CONFIG_SCHEMA.parse(JSON.parse(blocks(name, 'json')[0])),
  );
  expect(weightFaults(await run(humanoid(), 'hero', { config: withRecipe }))).toEqual([]);
});

test('the table of findings has the default limits', () => {
  for (const { code, measures, warning, error } of MEASURED_CODES.map(kindOf)) {
    expect(page('checking.md')).toContain(`| \`${code}\` | ${measures} | ${warning ?? '–'} | ${error ?? '–'} |`);
  }
});

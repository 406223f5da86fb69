import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { runInBlender } from '../support/blender.ts';
import { ROOT, scratch } from '../support/files.ts';

const run = (cwd, program, ...words) =>
  execFileSync(program, words, { cwd, encoding: 'utf8', stdio: 'pipe', shell: process.platform === 'win32' });

/** A repository of the working tree, with nothing built. */
function freshRepository() {
  const folder = scratch();
  const files = run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard').trim().split('\n');
  for (const file of files.filter((name) => existsSync(join(ROOT, name)))) cpSync(join(ROOT, file), join(folder, file));
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'test');
  return folder;
}

const SOURCES = {
  tarball: () => {
    const folder = scratch();
    // Packing builds, which must not pull dist/ from under the other tests.
    const copy = join(folder, 'copy');
    mkdirSync(copy);
    cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
    writeFileSync(
      join(copy, 'package.json'),
      JSON.stringify({ ...JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')), scripts: {} }),
    );
    return join(copy, run(copy, 'npm', 'pack', '--silent').trim());
  },
  'git URL': () => `git+${pathToFileURL(freshRepository()).href}`,
};

test.runIf(existsSync(join(ROOT, '.git'))).each(Object.keys(SOURCES))(
  'installed from its %s, the command and the library work',
  (source) => {
    const folder = scratch();
    writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
    run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', SOURCES[source]());
    expect(run(folder, 'npx', 'skinproof', 'demo', '-o', 'demo')).toContain('PASS');
    writeFileSync(
      join(folder, 'use.js'),
      `
    import { bind, check, readCharacter, writeCharacter } from 'skinproof';
    import 'skinproof/three';
    import 'skinproof/gltf-transform';
    await writeCharacter('hero.glb', await bind(await readCharacter('demo/unbound.glb'), { method: 'heat' }));
    console.log((await check(['hero.glb', 'demo/bound.glb'], { poses: ['squat'], threads: 2 })).ok);`,
    );
    expect(run(folder, process.execPath, 'use.js').trim()).toBe('true');
    for (const file of ['types/index.d.ts', 'config.schema.json'])
      expect(existsSync(join(folder, 'node_modules/skinproof/dist', file))).toBe(true);
    run(folder, 'npx', 'skinproof', 'blender-addon');
    if (source === 'tarball' && findBlender()) runInBlender(folder, 'installed.py');
  },
  400_000,
);

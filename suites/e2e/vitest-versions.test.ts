// The matcher reads Vitest's update mode from a field that moved between its major versions.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { ROOT, scratch } from '../support/files.ts';
import { forearmOnThigh, heatHumanoid } from '../support/shapes.ts';

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const OLDEST = manifest.peerDependencies.vitest.replace('>=', '~');

test.each([OLDEST, manifest.devDependencies.vitest])(
  'on Vitest %s, -u writes the goldens that a later run is held against',
  async (version) => {
    const folder = scratch();
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'module', dependencies: { vitest: version } }));
    const shell = process.platform === 'win32';
    execFileSync('npm', ['install', '--prefer-offline', '--no-audit', '--ignore-scripts'], {
      cwd: folder,
      stdio: 'pipe',
      shell,
    });
    // A copy, so that it finds this folder's Vitest, beside links to its own dependencies.
    const installed = join(folder, 'node_modules/skinproof');
    for (const part of ['dist', 'package.json']) cpSync(join(ROOT, part), join(installed, part), { recursive: true });
    for (const name of Object.keys(manifest.dependencies)) {
      mkdirSync(join(installed, 'node_modules', name, '..'), { recursive: true });
      symlinkSync(join(ROOT, 'node_modules', name), join(installed, 'node_modules', name), 'junction');
    }
    writeFileSync(
      join(folder, 'hero.test.js'),
      `import 'skinproof/vitest';
      import { expect, test } from 'vitest';
      test('hero', () => expect('hero.glb').toMatchGoldenPoses('golden', { poses: ['squat'] }), 60_000);`,
    );
    const run = async (character, ...flags) => {
      await writeCharacter(join(folder, 'hero.glb'), character);
      const { stdout, stderr } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...flags], {
        cwd: folder,
        encoding: 'utf8',
      });
      return stdout + stderr;
    };
    expect(await run(await heatHumanoid(), '-u')).toContain('1 passed');
    expect(existsSync(join(folder, 'golden/hero.glb/squat.png'))).toBe(true);
    expect(await run(forearmOnThigh(await heatHumanoid()))).toContain('regression');
  },
  200_000,
);

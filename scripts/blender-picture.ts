// Takes the docs' screenshot of the add-on's panel. It needs a build, Blender and Xvfb.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { runInWindow, writeSample } from '../suites/support/blender.ts';

const folder = mkdtempSync(join(tmpdir(), 'skinproof-'));
execFileSync(process.execPath, [resolve('dist/cli.js'), 'blender-addon'], { cwd: folder });
writeSample(folder, 1);
runInWindow(folder, [1100, 1000], 'picture.py', resolve('docs/pictures/blender-panel.png'));
rmSync(folder, { recursive: true });

// Finds Blender, and runs our script in it on a file.

import { spawn } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { type ErrorCode, inputError } from '../../core/errors.ts';
import { builtFile } from '../io/built-files.ts';

const isFile = (path: string): boolean => {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
};

/** Windows has a folder for each version. The newest comes first, as it opens the files of all. */
function installedOnWindows(): string[] {
  const { PROGRAMFILES } = process.env;
  try {
    const folder = join(PROGRAMFILES as string, 'Blender Foundation');
    return readdirSync(folder)
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((version) => join(folder, version, 'blender.exe'));
  } catch {
    return [];
  }
}

/**
 * The path of Blender: the one that `SKINPROOF_BLENDER` names, else the one on the path, else one in its usual place.
 * @example const canReadBlend = findBlender() !== undefined;
 */
export function findBlender(): string | undefined {
  const { SKINPROOF_BLENDER, PATH = '' } = process.env;
  const onPath = (name: string): string[] =>
    PATH.split(delimiter)
      .filter(Boolean)
      .flatMap((folder) => [join(folder, name), join(folder, `${name}.exe`)]);
  const places = SKINPROOF_BLENDER
    ? [resolve(SKINPROOF_BLENDER), ...onPath(SKINPROOF_BLENDER)]
    : [...onPath('blender'), '/Applications/Blender.app/Contents/MacOS/Blender', ...installedOnWindows()];
  return places.find(isFile);
}

/** Runs a program to its end, and gives the end of what it printed. */
function runToEnd(program: string, words: readonly string[]): Promise<string> {
  return new Promise((done, fail) => {
    let output = '';
    const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk: Buffer) => {
        output = `${output}${chunk}`.slice(-4000);
      });
    child.on('error', ({ message }) => fail(inputError('unavailable', `Blender could not be started: ${message}`)));
    child.on('close', () => done(output));
  });
}

/**
 * Gives a request to `command_line.py` in a Blender without a window, the user's add-ons or the file's scripts.
 * @example const snapshot = await askBlender<Snapshot>({ file: resolve('hero.blend') });
 */
export async function askBlender<Answer>(request: object): Promise<Answer> {
  const blender = findBlender();
  if (blender === undefined)
    throw inputError(
      'unavailable',
      process.env.SKINPROOF_BLENDER
        ? `SKINPROOF_BLENDER names "${process.env.SKINPROOF_BLENDER}", and there is no such program. Set it to the path of Blender.`
        : 'A .blend needs Blender, and none was found. Install it, or set SKINPROOF_BLENDER to its path.',
    );
  const folder = await mkdtemp(join(tmpdir(), 'skinproof-'));
  try {
    const [asked, answered] = [join(folder, 'request.json'), join(folder, 'answer.json')];
    await writeFile(asked, JSON.stringify(request));
    const script = builtFile('blender-scripts/command_line.py');
    const flags = ['--background', '--factory-startup', '--disable-autoexec', '-noaudio', '--python', script];
    const output = await runToEnd(blender, [...flags, '--', asked, answered]);
    const text = await readFile(answered, 'utf8').catch(() => undefined);
    if (text === undefined) {
      const last = output.split(/[\r\n]+/).findLast((line) => line.trim() !== '' && line !== 'Blender quit');
      throw inputError('unavailable', `${blender} stopped without an answer${last ? `: ${last.trim()}` : '.'}`);
    }
    const { answer, error, code }: { answer: Answer; error?: string; code: ErrorCode } = JSON.parse(text);
    if (error !== undefined) throw inputError(code, error);
    return answer;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

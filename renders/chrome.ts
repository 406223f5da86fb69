import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'puppeteer-core';
import { inputError } from '../core/errors.ts';

const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
  'chrome.exe',
  'msedge.exe',
];
const FLAGS = [
  '--use-gl=angle',
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The installed browsers that can draw, the preferred first. `SKINPROOF_CHROME` overrides the search. */
function findBrowsers(): string[] {
  const { SKINPROOF_CHROME, PATH = '', PROGRAMFILES, LOCALAPPDATA, 'ProgramFiles(x86)': PROGRAMFILES_32 } = process.env;
  const onWindows = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'].flatMap((path) =>
    [PROGRAMFILES, PROGRAMFILES_32, LOCALAPPDATA].flatMap((folder) => (folder ? join(folder, path) : [])),
  );
  const onMac = ['Google Chrome', 'Microsoft Edge'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  // An empty entry would stand for the working folder, which holds the files under test.
  const onPath = PATH.split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return [...new Set(SKINPROOF_CHROME ? [SKINPROOF_CHROME] : [...onPath, ...onMac, ...onWindows])].filter((path) =>
    existsSync(path),
  );
}

/**
 * The path of an installed Chrome, Chromium or Edge, or undefined.
 * @example const canUseWebgl = findChrome() !== undefined;
 */
export function findChrome(): string | undefined {
  return findBrowsers()[0];
}

/**
 * Starts the first browser that will start, headless and with software WebGL (SwiftShader). The caller closes it. No
 * browser is ever downloaded.
 * @example const browser = await launchChrome();
 */
export async function launchChrome(): Promise<Browser> {
  const browsers = findBrowsers();
  if (browsers.length === 0)
    throw inputError(
      'unavailable',
      'The WebGL renderer needs Chrome or Chromium, and none was found. Install one, or set SKINPROOF_CHROME to its path.',
    );
  const { launch } = await import('puppeteer-core');
  const failures: string[] = [];
  for (const executablePath of browsers) {
    try {
      return await launch({
        executablePath,
        pipe: true,
        args: [...FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
      });
    } catch (error) {
      // Over a pipe the error says only that the browser went away, so ask it why.
      const { stderr, error: refusal } = spawnSync(executablePath, ['--version'], { encoding: 'utf8', timeout: 5000 });
      failures.push(
        `${executablePath}: ${(refusal?.message ?? stderr).trim().split('\n')[0] || (error as Error).message}`,
      );
    }
  }
  throw inputError('unavailable', `No browser would start. ${failures.join('; ')}`);
}

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'puppeteer-core';
import { inputError } from '../core/errors.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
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

/**
 * The path of an installed Chrome or Chromium, or undefined. `SKINPROOF_CHROME` overrides the search.
 * @example const canUseWebgl = findChrome() !== undefined;
 */
export function findChrome(): string | undefined {
  const { SKINPROOF_CHROME, PATH = '', PROGRAMFILES = '' } = process.env;
  const usual = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    join(PROGRAMFILES, 'Google/Chrome/Application/chrome.exe'),
  ];
  const onPath = PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return (SKINPROOF_CHROME ? [SKINPROOF_CHROME] : [...onPath, ...usual]).find((path) => existsSync(path));
}

/**
 * Starts headless Chrome with software WebGL (SwiftShader). The caller closes it. No browser is ever downloaded.
 * @example const browser = await launchChrome();
 */
export async function launchChrome(): Promise<Browser> {
  const executablePath = findChrome();
  if (!executablePath)
    throw inputError(
      'unavailable',
      'The WebGL renderer needs Chrome or Chromium, and none was found. Install one, or set SKINPROOF_CHROME to its path.',
    );
  const { launch } = await import('puppeteer-core');
  return launch({
    executablePath,
    pipe: true,
    args: [...FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  });
}

import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { pickSpecs } from '../core/options.ts';
import { addCommand, addFlags, commonOptions, type Flags, print } from './session.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Failure is ignored: on a machine with no desktop, the printed address is enough. */
function openInBrowser(url: string): void {
  const [opener, ...words] = OPENERS[process.platform] ?? ['xdg-open'];
  spawn(opener, [...words, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}

/**
 * Adds `studio`.
 * @example addStudioCommand(program);
 */
export function addStudioCommand(program: Command): void {
  addFlags(
    addCommand(program, 'studio <file>', 'pose, check and paint a character in the browser'),
    pickSpecs(OPERATION_OPTIONS.studio, 'port'),
  )
    .option('--no-open', 'only print the address')
    .action(async (file: string, flags: Flags) => {
      const { studio } = await import('../studio/server.ts');
      const { url } = await studio(file, { ...(await commonOptions(flags)), port: flags.port });
      print(flags, { ok: true, url }, [`The studio is at ${url}`, 'Press Ctrl-C to stop it.']);
      if (flags.open) openInBrowser(url);
    });
}

// What the package offers to its users, read from a build.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { commandLineIn } from '../support/command.ts';

async function flagsUnder(root, words) {
  const { stdout } = await commandLineIn(root)(...words, '--help');
  const [options, commands = ''] = stdout.split(/^Commands:$/m);
  const flags = [...options.matchAll(/^ {2}(-\S.*?)(?: {2}|$)/gm)].flatMap(([, usage]) => usage.match(/--?[\w-]+/g));
  const names = [...commands.matchAll(/^ {2}(?!help)([a-z-]+)/gm)].map(([, name]) => name);
  const offered = flags.map((flag) => [...words, flag].join(' '));
  for (const name of names) offered.push(...(await flagsUnder(root, [...words, name])));
  return offered;
}

/** Every command with each of its flags, every entry point with each of its exports, and the exported types. */
export async function interfaceOf(root) {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const values = [];
  for (const [entry, target] of Object.entries(exports)) {
    // The Vitest entry point exports nothing: it adds matchers.
    const loads = target.default && entry !== './vitest';
    const names = loads ? Object.keys(await import(pathToFileURL(join(root, target.default)).href)) : [];
    values.push(entry, ...names.map((name) => `${entry} ${name}`));
  }
  const declarations = readFileSync(join(root, exports['.'].types), 'utf8');
  const types = [...declarations.matchAll(/export (type )?\{(.*?)\}/gs)].flatMap(([, onlyTypes, list]) =>
    list
      .split(',')
      .filter((item) => onlyTypes || item.includes('type '))
      .flatMap((item) => item.match(/\w+(?=\s*$)/) ?? []),
  );
  return { flags: await flagsUnder(root, []), exports: values, types };
}

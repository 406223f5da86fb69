import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * The path of a build output: beside this code once it is bundled, and in `dist/` when it runs from source.
 * @example const worker = new Worker(builtFile('worker.js'));
 */
export function builtFile(name: string): string {
  const beside = fileURLToPath(new URL(name, import.meta.url));
  return existsSync(beside) ? beside : fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));
}

import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';

/** The folder of real characters, where one is given. */
export const CORPUS: string | undefined = process.env.SKINPROOF_CORPUS || undefined;

export function corpusFiles(pattern: string = 'characters/**/*.{glb,gltf,vrm,fbx}'): string[] {
  return CORPUS
    ? globSync(pattern, { cwd: CORPUS })
        .sort()
        .map((file) => join(CORPUS, file))
    : [];
}

export function shortName(file: string): string {
  const folder = file.split(/[\\/]/).at(-2) ?? '';
  return ['characters', 'conformance', 'unrigged', 'dressed', 'creatures', 'validation', 'modular', ''].includes(folder)
    ? basename(file).replace(/\.\w+$/, '')
    : folder;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
}

export function printTable(head: readonly string[], rows: readonly (readonly (string | number)[])[]): void {
  const cell = (value: string | number): string =>
    typeof value === 'number' && !Number.isInteger(value)
      ? Number.isNaN(value)
        ? '–'
        : value.toFixed(2)
      : String(value);
  console.log(
    `\n${[head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n')}\n`,
  );
}

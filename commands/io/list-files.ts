import { stat } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';

/**
 * The files that paths, folders and globs name from a folder, sorted. A pattern that starts with `!` leaves files out, and
 * one that matches nothing is returned as it is. `separator` parts the folders in them, beside the slash.
 * @example await listFiles(['characters', '!characters/old'], '');
 */
export async function listFiles(given: readonly string[], from: string, separator: string = sep): Promise<string[]> {
  // A glob takes a backslash as an escape.
  const patterns = given.map((pattern) => pattern.replaceAll(separator, '/'));
  const files = new Set<string>();
  const glob = async (pattern: string | string[], cwd: string, expandDirectories: boolean = false): Promise<string[]> =>
    (await import('tinyglobby')).glob(pattern, {
      cwd,
      expandDirectories,
      absolute: true,
      caseSensitiveMatch: false,
      ignore: ['**/node_modules/**'],
    });
  for (const pattern of patterns.filter((each) => !each.startsWith('!'))) {
    const found = await stat(resolve(from, pattern)).catch(() => undefined);
    if (found?.isFile() || (!found && !/[*?{[]/.test(pattern))) {
      files.add(from === '' ? pattern : relative('', resolve(from, pattern)));
      continue;
    }
    // The folders of baselines are named as models are, so a folder's own matches are not expanded.
    const matches = await (found
      ? glob('**/*.{glb,gltf,vrm,fbx}', resolve(from, pattern))
      : glob(pattern, resolve(from), true));
    if (matches.length === 0) files.add(pattern);
    for (const match of matches) files.add(relative('', match));
  }
  const byPath = new Map([...files].sort().map((file) => [resolve(file), file]));
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  for (const path of exclusions.length > 0 ? await glob(exclusions, resolve(from), true) : [])
    byPath.delete(resolve(path));
  return [...byPath.values()];
}

import type { InputError } from '../core/errors.ts';
import { inputError } from '../core/errors.ts';

/** Well above real use. A file past one of these is refused before memory is set aside for it. */
const LIMITS = {
  'bytes in a file': 2 ** 30,
  'bytes after unpacking': 2 ** 31,
  vertices: 10_000_000,
  triangles: 20_000_000,
  joints: 4096,
  nodes: 100_000,
  'morph targets on a mesh': 4096,
  'values in a clip': 50_000_000,
  'levels of nesting': 512,
} as const;

/**
 * Refuses a count that is past its limit.
 * @example requireWithin('joints', skin.joints.length);
 */
export function requireWithin(what: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[what]) return;
  throw inputError('invalid-file', `It has ${count} ${what}, and the limit is ${LIMITS[what]}. Split or simplify it.`);
}

/**
 * The error for a damaged file.
 * @example throw damaged('it has no faces');
 */
export function damaged(cause: string): InputError {
  return inputError('invalid-file', `The file is damaged: ${cause}. Export or copy it again.`);
}

/**
 * Refuses a hierarchy that loops or is nested past the limit.
 * @example requireTree(nodes.map(({ parent }) => parent));
 */
export function requireTree(parents: readonly number[]): void {
  requireWithin('nodes', parents.length);
  const depths = parents.map(() => 0);
  parents.forEach((_, node) => {
    const path = new Set<number>();
    let at = node;
    for (; at >= 0 && depths[at] === 0; at = parents[at]) {
      if (path.has(at)) throw damaged(`its nodes form a cycle through node ${at}`);
      path.add(at);
    }
    let depth = (at < 0 ? 0 : depths[at]) + path.size;
    requireWithin('levels of nesting', depth);
    for (const member of path) depths[member] = depth--;
  });
}

import type { InputError } from './errors.ts';
import { inputError } from './errors.ts';
import { maxBy, range } from './numbers.ts';

/**
 * The Levenshtein distance: how many letters must be inserted, removed or replaced.
 * @example editDistance('haed', 'head'); // 2
 */
export function editDistance(a: string, b: string): number {
  let previous = range(b.length + 1);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    previous = row;
  }
  return previous[b.length];
}

/**
 * The known name at the least edit distance, ignoring case. Names that contain `name` are favoured.
 * @example nearestName('smoth', ['smooth', 'prune']); // 'smooth'
 */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const typed = String(name).slice(0, 200).toLowerCase();
  return maxBy(known, (candidate) => {
    const plain = candidate.slice(0, 200).toLowerCase();
    return -editDistance(typed, plain) * (plain.includes(typed) ? 0.2 : 1);
  });
}

/**
 * Narrows `name` to one of `known`, or throws an `unknown-name` error.
 * @example const side = requireChoice('side', text, ['left', 'right']);
 */
export function requireChoice<Choice extends string>(kind: string, name: string, known: readonly Choice[]): Choice {
  if (!known.includes(name as Choice)) throw unknownName(kind, name, known);
  return name as Choice;
}

/**
 * A sentence that proposes the nearest known name, with a space before it; nothing if none is known.
 * @example suggestion('smoth', ['smooth']); // ' Did you mean "smooth"?'
 */
export function suggestion(name: string, known: readonly string[]): string {
  return known.length > 0 ? ` Did you mean "${nearestName(name, known)}"?` : '';
}

/**
 * The error for a name that is not among `known`, with a suggestion.
 * @example throw unknownName('bone', 'Hps', ['Hips', 'Spine']);
 */
export function unknownName(kind: string, name: string, known: readonly string[]): InputError {
  return inputError('unknown-name', `There is no ${kind} "${name}".${suggestion(name, known)}`);
}

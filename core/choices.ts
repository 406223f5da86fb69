import type { InputError } from './errors.ts';
import { inputError } from './errors.ts';
import { maxBy, range } from './numbers.ts';

function editDistance(a: string, b: string): number {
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

export function nearestName(name: string, known: readonly string[]): string | undefined {
  const typed = name.slice(0, 200).toLowerCase();
  return maxBy(known, (candidate) => {
    const plain = candidate.slice(0, 200).toLowerCase();
    return -editDistance(typed, plain) * (plain.includes(typed) ? 0.2 : 1);
  });
}

export function unknownName(kind: string, name: string, known: readonly string[]): InputError {
  const nearest = nearestName(name, known);
  return inputError(
    'unknown-name',
    `There is no ${kind} "${name}".${nearest === undefined ? '' : ` Did you mean "${nearest}"?`}`,
  );
}

export function requireChoice<Choice extends string>(kind: string, name: string, known: readonly Choice[]): Choice {
  if (!known.includes(name as Choice)) throw unknownName(kind, name, known);
  return name as Choice;
}

/** The values that a numeric option may take, and the one that it has when it is not given. */
export interface NumberRange {
  readonly min: number;
  readonly max: number;
  readonly initial: number;
  readonly whole?: boolean;
}

export function requireNumber(
  option: string,
  value: number | undefined,
  { min, max, initial, whole }: NumberRange,
): number {
  if (value === undefined) return initial;
  if (typeof value === 'number' && value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
  throw inputError(
    'invalid-option',
    `${option} must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}, not ${value}.`,
  );
}

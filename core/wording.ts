/**
 * A fraction as a percentage with two significant digits.
 * @example percent(0.1234); // '12%'
 */
export function percent(fraction: number): string {
  return `${Number((100 * fraction).toPrecision(2))}%`;
}

/**
 * A count with its noun in the singular or plural.
 * @example counted(2, 'mesh', 'meshes'); // '2 meshes'
 */
export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/**
 * The first `shown` names, and how many more there are.
 * @example listed(['a', 'b']); // 'a, b'
 */
export const listed = (names: readonly string[], shown: number = 4): string =>
  names.slice(0, shown).join(', ') + (names.length > shown ? ` and ${names.length - shown} more` : '');

// Reads hand-edited JSON, and reports errors by line and column.

import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { inputError } from '../core/errors.ts';

/**
 * Decodes UTF-8, or the UTF-16 that Windows PowerShell writes, with or without a byte-order mark. Invalid text falls
 * back to Windows-1252.
 * @example const text = decodeText(await readBytes('bones.txt'));
 */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const encoding =
    (first === 0xff && second === 0xfe) || (first && second === 0)
      ? 'utf-16le'
      : (first === 0xfe && second === 0xff) || (first === 0 && second)
        ? 'utf-16be'
        : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/**
 * Parses JSON that may have comments and trailing commas, or throws an `InputError`.
 * @example const value = parseUserJson(await readBytes('skinproof.config.json'));
 */
export function parseUserJson(bytes: Uint8Array): unknown {
  const text = decodeText(bytes);
  if (text.trim() === '') throw inputError('invalid-file', 'The file is empty. Write {} into it, or remove it.');
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return value;
  const lines = text.slice(0, errors[0].offset).split(/\r\n|\r|\n/);
  const what = printParseErrorCode(errors[0].error)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase();
  throw inputError(
    'invalid-file',
    `It is not valid JSON: ${what} at line ${lines.length}, column ${(lines.at(-1) as string).length + 1}. Correct it there.`,
  );
}

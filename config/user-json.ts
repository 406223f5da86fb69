// JSON as people save it, and errors that say where it is wrong.

import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type { z } from 'zod';
import { nearestName } from '../core/choices.ts';
import { inputError } from '../core/errors.ts';

/** UTF-8, or the UTF-16 that Windows PowerShell writes, with or without a byte-order mark. */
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

interface SchemaNode {
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  items?: SchemaNode;
  anyOf?: SchemaNode[];
}

function keysAt(node: SchemaNode | undefined, path: readonly PropertyKey[]): string[] {
  if (node?.anyOf) return node.anyOf.flatMap((option) => keysAt(option, path));
  if (!node || path.length === 0) return Object.keys(node?.properties ?? {});
  return keysAt(node.items ?? node.properties?.[String(path[0])] ?? node.additionalProperties, path.slice(1));
}

/** The value, if the schema takes it. */
export function requireShape<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  let issue = result.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? result.error.issues[0];
  const inner =
    issue.code === 'invalid_union'
      ? issue.errors.flat().find(({ code, path }) => code !== 'invalid_type' || path.length > 0)
      : undefined;
  if (inner) issue = { ...inner, path: [...issue.path, ...inner.path] };
  const place = (path: readonly PropertyKey[]): string =>
    path
      .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
      .join('')
      .replace(/^\./, '') || 'the top level';
  const hint = (name: string, known: readonly string[]): string =>
    known.length > 0 ? ` Did you mean "${nearestName(name, known)}"?` : '';
  if (issue.code === 'unrecognized_keys') {
    throw inputError(
      'invalid-file',
      `There is no key "${place([...issue.path, issue.keys[0]])}".${hint(issue.keys[0], keysAt(schema.toJSONSchema({ io: 'input' }) as SchemaNode, issue.path))}`,
    );
  }
  if (issue.code === 'invalid_value' && issue.values.length > 1)
    throw inputError(
      'invalid-file',
      `"${place(issue.path)}" cannot be ${JSON.stringify(issue.input)}.${hint(String(issue.input), issue.values.map(String))}`,
    );
  if (issue.code === 'invalid_type' && issue.input === undefined)
    throw inputError('invalid-file', `"${place(issue.path)}" is missing. Add it.`);
  throw inputError('invalid-file', `"${place(issue.path)}" is wrong. ${issue.message}.`);
}

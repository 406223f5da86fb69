// Validation with zod, and errors that name the wrong key and the nearest right one.

import type * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { suggestion } from './choices.ts';
import type { ErrorCode } from './errors.ts';
import { inputError } from './errors.ts';

type Issue = z.core.$ZodIssue;

/** The keys that a schema allows at a path. */
function keysAt(schema: z.core.$ZodType | undefined, path: readonly PropertyKey[]): string[] {
  const def = (schema as z.core.$ZodTypes | undefined)?._zod.def;
  const [key, ...rest] = path;
  if (def?.type === 'optional' || def?.type === 'nullable') return keysAt(def.innerType, path);
  if (def?.type === 'union') return def.options.flatMap((option) => keysAt(option, path));
  if (def?.type === 'array') return keysAt(def.element, rest);
  if (def?.type === 'record') return keysAt(def.valueType, rest);
  if (def?.type !== 'object') return [];
  return key === undefined ? Object.keys(def.shape) : keysAt(def.shape[String(key)], rest);
}

/** The issue to report. An unknown key comes first, as a typo causes the others; in a union, the closest branch's. */
function mostRelevantIssue(issues: readonly Issue[]): Issue {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const branches = issue.code === 'invalid_union' ? issue.errors.flat() : [];
  const inner =
    branches.find(({ code, path }) => code === 'unrecognized_keys' || path.length > 0) ??
    branches.find(({ code }) => code !== 'invalid_type');
  return inner ? { ...inner, path: [...issue.path, ...inner.path] } : issue;
}

function formatPath(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return steps.join('').replace(/^\./, '');
}

/**
 * The value, if the schema takes it. `within` is the path to the value itself, for the message.
 * @example const config = requireShape(CONFIG_SCHEMA, JSON.parse(text));
 */
export function requireShape<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode = 'invalid-file',
  within: readonly string[] = [],
): z.infer<Schema> {
  const result = schema.safeParse(value, { reportInput: true, error: english().localeError });
  if (result.success) return result.data;
  const issue = mostRelevantIssue(result.error.issues);
  const pathTo = (...more: string[]): string => formatPath([...within, ...issue.path, ...more]);
  if (issue.code === 'unrecognized_keys')
    throw inputError(
      code,
      `There is no key "${pathTo(issue.keys[0])}".${suggestion(issue.keys[0], keysAt(schema, issue.path))}`,
    );
  if (issue.code === 'invalid_value' && issue.values.length > 1)
    throw inputError(
      code,
      `"${pathTo()}" cannot be ${JSON.stringify(issue.input)}.${suggestion(String(issue.input), issue.values.map(String))}`,
    );
  if (issue.code === 'invalid_type' && issue.input === undefined && pathTo())
    throw inputError(code, `"${pathTo()}" is missing. Add it.`);
  throw inputError(code, `${pathTo() ? `"${pathTo()}"` : 'Its content'} is wrong. ${issue.message}.`);
}

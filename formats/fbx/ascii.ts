import { damaged, requireWithin } from '../limits.ts';
import { childOf, type FbxFile, type FbxRecord, type Field, requireVersion, textAt } from './record.ts';

interface OpenRecord extends FbxRecord {
  readonly fields: Field[];
  readonly children: OpenRecord[];
}

function scalarOf(word: string): number | bigint | string {
  if (/^-?\d{16,}$/.test(word)) return BigInt(word);
  return Number.isNaN(Number(word)) ? word : Number(word);
}

/**
 * Parses ASCII FBX into the records that a binary file has. An array, written `*N { a: … }`, is one field.
 * @example const { version, root } = parseAscii(bytes);
 */
export function parseAscii(bytes: Uint8Array): FbxFile {
  const text = new TextDecoder().decode(bytes);
  const tokens = /;[^\n]*|"([^"]*)("?)|\*\d+\s*\{([^{}]*)(\}?)|([{}])|([^\s,{}";:]+)(:?)/g;
  const root: OpenRecord = { name: '', fields: [], children: [] };
  const open = [root];
  let current = root;
  for (const [, quoted, quoteEnd, array, arrayEnd, brace, word, colon] of text.matchAll(tokens)) {
    if (quoteEnd === '' || arrayEnd === '') throw damaged('it is cut short');
    if (quoted !== undefined) current.fields.push({ read: (): string => quoted.replaceAll('&quot;', '"') });
    else if (array !== undefined)
      current.fields.push({
        read: (): Float64Array =>
          Float64Array.from(
            array
              .slice(array.indexOf(':') + 1)
              .split(',')
              .filter((item) => item.trim()),
            Number,
          ),
      });
    else if (brace === '{') requireWithin('levels of nesting', open.push(current));
    else if (brace === '}' && open.length > 1) open.pop();
    else if (colon) {
      current = { name: word, fields: [], children: [] };
      open[open.length - 1].children.push(current);
    } else if (word !== undefined) current.fields.push({ read: (): number | bigint | string => scalarOf(word) });
  }
  const version = Number(textAt(childOf(childOf(root, 'FBXHeaderExtension'), 'FBXVersion')));
  if (version > 0) requireVersion(version);
  if (open.length > 1 || !(version > 0)) throw damaged('it is cut short');
  return { version, root };
}

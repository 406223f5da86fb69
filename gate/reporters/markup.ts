import { plain } from './text.ts';

/**
 * Text that is already HTML or XML, and so is not escaped again.
 * @example const lineBreak = new Markup('<br>');
 */
export class Markup {
  constructor(readonly text: string) {}
}

type Piece = Markup | string | number | undefined | false | readonly Piece[];

function serialise(piece: Piece): string {
  if (piece instanceof Markup) return piece.text;
  if (Array.isArray(piece)) return piece.map(serialise).join('');
  if (piece === undefined || piece === false) return '';
  return plain(String(piece))
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/**
 * A template tag that escapes every value except `Markup`, so that a name from a file cannot inject tags.
 * @example markup`<p>${'a<b'}</p>`.text; // '<p>a&#60;b</p>'
 */
export function markup(parts: TemplateStringsArray, ...values: Piece[]): Markup {
  return new Markup(parts.map((part, i) => part + serialise(values[i])).join(''));
}

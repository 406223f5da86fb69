import { fillRectangle, type Image } from './image.ts';

/** A 3×5 bitmap font, row by row: digits, capitals, and the signs in legends and in the names of chains. */
const GLYPHS: Record<string, string> = {
  '0': '111101101101111',
  '1': '010110010010111',
  '2': '111001111100111',
  '3': '111001111001111',
  '4': '101101111001001',
  '5': '111100111001111',
  '6': '111100111101111',
  '7': '111001001010010',
  '8': '111101111101111',
  '9': '111101111001111',
  '-': '000000111000000',
  _: '000000000000111',
  '.': '000000000000010',
  '%': '101001010100101',
  A: '010101111101101',
  B: '110101110101110',
  C: '011100100100011',
  D: '110101101101110',
  E: '111100110100111',
  F: '111100110100100',
  G: '011100101101011',
  H: '101101111101101',
  I: '111010010010111',
  J: '001001001101010',
  K: '101101110101101',
  L: '100100100100111',
  M: '101111111101101',
  N: '110101101101101',
  O: '010101101101010',
  P: '110101110100100',
  Q: '010101101111011',
  R: '110101110101101',
  S: '011100010001110',
  T: '111010010010010',
  U: '101101101101111',
  V: '101101101101010',
  W: '101101111111101',
  X: '101101010101101',
  Y: '101101010010010',
  Z: '111001010100111',
};

/**
 * The width of a text in font texels. Multiply by the texel size to get pixels.
 * @example widthOfText('CHIN'); // 15
 */
export const widthOfText = (text: string): number => 4 * text.length - 1;

/**
 * Draws light grey text in place. `left`, `top` and `texelSize` are in pixels. Unknown characters stay blank.
 * @example drawText(image, 'CHIN', 10, 10, 2);
 */
export function drawText(image: Image, text: string, left: number, top: number, texelSize: number): void {
  [...text].forEach((letter, column) => {
    [...(GLYPHS[letter] ?? '')].forEach((bit, i) => {
      if (bit === '1')
        fillRectangle(
          image,
          left + (4 * column + (i % 3)) * texelSize,
          top + Math.floor(i / 3) * texelSize,
          texelSize,
          texelSize,
          [230, 230, 230],
        );
    });
  });
}

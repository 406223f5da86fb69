import { fillRectangle, type Image } from './image.ts';

/** A 3×5 bitmap font, row by row. It has only the characters that legends and marker labels need. */
const GLYPHS: Record<string, string> = {
  '0': '111101101101111',
  '1': '010110010010111',
  '3': '111001111001111',
  '5': '111100111001111',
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
  K: '101101110101101',
  L: '100100100100111',
  M: '101111111101101',
  N: '110101101101101',
  O: '010101101101010',
  P: '110101110100100',
  R: '110101110101101',
  S: '011100010001110',
  T: '111010010010010',
  U: '101101101101111',
  W: '101101111111101',
  X: '101101010101101',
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

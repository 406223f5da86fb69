import { fillRectangle, type Image } from './image.ts';
import { colourOn, type Scale } from './paints.ts';

/** Three pixels by five, row by row: enough letters for the labels of a scale. */
const GLYPHS: Record<string, string> = {
  '0': '111101101101111',
  '1': '010110010010111',
  '3': '111001111001111',
  '5': '111100111001111',
  '.': '000000000000010',
  '%': '101001010100101',
};

/** Draws a scale with its labels along the bottom of a picture. */
export function drawLegend(image: Image, scale: Scale): void {
  const dot = Math.max(1, Math.round(image.height / 256));
  const [left, top, width] = [8 * dot, image.height - 18 * dot, 80 * dot];
  for (let x = 0; x < width; x++) fillRectangle(image, left + x, top, 1, 5 * dot, colourOn(scale, x / (width - 1)));
  scale.labels.forEach((label, place) => {
    const start = left + Math.round((place * (width - (4 * label.length - 1) * dot)) / 2);
    [...label].forEach((letter, column) => {
      [...GLYPHS[letter]].forEach((bit, i) => {
        if (bit === '1')
          fillRectangle(
            image,
            start + (4 * column + (i % 3)) * dot,
            top + (7 + Math.floor(i / 3)) * dot,
            dot,
            dot,
            [230, 230, 230],
          );
      });
    });
  });
}

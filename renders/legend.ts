import { fillRectangle, type Image } from './image.ts';
import { drawText, widthOfText } from './lettering.ts';
import { colourOn, type Scale } from './paints.ts';

/** Draws a scale with its labels along the bottom of a picture. */
export function drawLegend(image: Image, scale: Scale): void {
  const dot = Math.max(1, Math.round(image.height / 256));
  const [left, top, width] = [8 * dot, image.height - 18 * dot, 80 * dot];
  for (let x = 0; x < width; x++) fillRectangle(image, left + x, top, 1, 5 * dot, colourOn(scale, x / (width - 1)));
  scale.labels.forEach((label, place) => {
    drawText(image, label, left + Math.round((place * (width - widthOfText(label) * dot)) / 2), top + 7 * dot, dot);
  });
}

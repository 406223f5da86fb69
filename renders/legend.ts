import { fillRectangle, type Image } from './image.ts';
import { drawText, widthOfText } from './lettering.ts';
import { type ColourMap, sampleColourMap } from './paints.ts';

/**
 * Draws a colour map and its labels in the bottom left corner of an image, in place.
 * @example drawLegend(image, COLOUR_MAPS.stretch);
 */
export function drawLegend(image: Image, colourMap: ColourMap): void {
  const texelSize = Math.max(1, Math.round(image.height / 256));
  const [left, top, width] = [8 * texelSize, image.height - 18 * texelSize, 80 * texelSize];
  for (let x = 0; x < width; x++)
    fillRectangle(image, left + x, top, 1, 5 * texelSize, sampleColourMap(colourMap, x / (width - 1)));
  colourMap.labels.forEach((label, index) => {
    drawText(
      image,
      label,
      left + Math.round((index * (width - widthOfText(label) * texelSize)) / 2),
      top + 7 * texelSize,
      texelSize,
    );
  });
}

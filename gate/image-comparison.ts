import pixelmatch from 'pixelmatch';
import { blankImage, type Image } from '../renders/image.ts';

/** An image has changed if any square window `size` pixels wide has more than `pixels` that differ. */
export interface PixelWindow {
  readonly size: number;
  readonly pixels: number;
}

/** The window for pictures of the very same mesh. */
export const STRICT_WINDOW: PixelWindow = { size: 16, pixels: 6 };
const COLOUR_THRESHOLD = 0.05;

/**
 * A diff image with the changed pixels in red, or undefined if the images agree. The worst window decides, because a
 * fraction of the whole image would hide a small local defect. Where `expected` has its colours rounded to `colourStep`, the
 * threshold falls by the most that this hides.
 * @example const changed = findDifference(golden, rendered) !== undefined;
 */
export function findDifference(
  expected: Image,
  actual: Image,
  { size, pixels }: PixelWindow = STRICT_WINDOW,
  colourStep: number = 1,
): Image | undefined {
  const { width, height } = actual;
  if (expected.width !== width || expected.height !== height) return blankImage(width, height, [255, 0, 0]);
  if (Buffer.compare(expected.data, actual.data) === 0) return undefined;
  const diff = blankImage(width, height);
  const worst = pixelmatch(expected.data, actual.data, diff.data, width, height, {
    threshold: COLOUR_THRESHOLD - Math.floor(colourStep / 2) / 255,
    windowSize: size,
    alpha: 0.35,
  });
  return worst > pixels ? diff : undefined;
}

import pixelmatch from 'pixelmatch';
import { blankImage, type Image } from '../renders/image.ts';

/** An image has changed if any square window this many pixels wide has more than `MAX_DIFFERENT_PIXELS`. */
const WINDOW_SIZE = 16;
const MAX_DIFFERENT_PIXELS = 6;
const COLOUR_THRESHOLD = 0.05;

/**
 * A diff image with the changed pixels in red, or undefined if the images agree. The worst window decides, because a
 * fraction of the whole image would hide a small local defect.
 * @example const changed = findDifference(golden, rendered) !== undefined;
 */
export function findDifference(expected: Image, actual: Image): Image | undefined {
  const { width, height } = actual;
  if (expected.width !== width || expected.height !== height) return blankImage(width, height, [255, 0, 0]);
  if (Buffer.compare(expected.data, actual.data) === 0) return undefined;
  const diff = blankImage(width, height);
  const worst = pixelmatch(expected.data, actual.data, diff.data, width, height, {
    threshold: COLOUR_THRESHOLD,
    windowSize: WINDOW_SIZE,
    alpha: 0.35,
  });
  return worst > MAX_DIFFERENT_PIXELS ? diff : undefined;
}

import pixelmatch from 'pixelmatch';
import { blankImage, type Image } from '../renders/image.ts';

/** An image has changed if any square window `size` pixels wide has more than `pixels` that differ. */
export interface PixelWindow {
  readonly size: number;
  readonly pixels: number;
  /** The least difference of colour that counts, where black to white is 1. The default is 0.05. */
  readonly threshold?: number;
  /** Whether pixels that look like antialiasing count. */
  readonly includeAA?: boolean;
}

/** The window for full-size pictures of the very same mesh. */
export const STRICT_WINDOW: PixelWindow = { size: 16, pixels: 6 };

/**
 * A diff image with the changed pixels in red, or undefined if the images agree. The worst window decides, because a
 * fraction of the whole image would hide a small local defect.
 * @example const changed = findDifference(golden, rendered) !== undefined;
 */
export function findDifference(
  expected: Image,
  actual: Image,
  { size, pixels, threshold = 0.05, includeAA = false }: PixelWindow = STRICT_WINDOW,
): Image | undefined {
  const { width, height } = actual;
  if (expected.width !== width || expected.height !== height) return blankImage(width, height, [255, 0, 0]);
  if (Buffer.compare(expected.data, actual.data) === 0) return undefined;
  const diff = blankImage(width, height);
  const options = { threshold, includeAA, windowSize: size, alpha: 0.35 };
  return pixelmatch(expected.data, actual.data, diff.data, width, height, options) > pixels ? diff : undefined;
}

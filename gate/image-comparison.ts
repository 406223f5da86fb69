import pixelmatch from 'pixelmatch';
import { blankImage, type Image } from '../renders/image.ts';

/** A picture has changed when any square this wide holds more than so many different pixels. */
const WINDOW = 16;
const MOST_PIXELS = 6;
const COLOUR_THRESHOLD = 0.05;

/** The picture of what differs, in red, or nothing if the two agree. The worst patch decides: a share of the whole would hide it. */
export function findDifference(expected: Image, actual: Image): Image | undefined {
  const { width, height } = actual;
  if (expected.width !== width || expected.height !== height) return blankImage(width, height, [255, 0, 0]);
  if (Buffer.compare(expected.data, actual.data) === 0) return undefined;
  const diff = blankImage(width, height);
  const worst = pixelmatch(expected.data, actual.data, diff.data, width, height, {
    threshold: COLOUR_THRESHOLD,
    windowSize: WINDOW,
    alpha: 0.35,
  });
  return worst > MOST_PIXELS ? diff : undefined;
}

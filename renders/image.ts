/** An 8-bit RGBA image, in rows from the top. Width and height are in pixels. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
}

/** Red, green and blue, each from 0 to 255. */
export type Colour = readonly [number, number, number];

/** The clear colour of every render. */
export const BACKGROUND: Colour = [38, 41, 48];

const GUTTER: Colour = [16, 17, 20];

/** The first and third channel of a packed pixel. */
const EVEN = 0x00ff00ff;

/** A view with one integer for each pixel. */
function pixelsOf({ width, height, data }: Image): Int32Array {
  return new Int32Array(data.buffer, data.byteOffset, width * height);
}

function pack(colour: Colour): number {
  return new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];
}

/**
 * An opaque image of one colour. Sizes are in pixels.
 * @example const red = blankImage(256, 256, [255, 0, 0]);
 */
export function blankImage(width: number, height: number, colour: Colour = BACKGROUND): Image {
  const data = new Uint8Array(4 * width * height);
  new Uint32Array(data.buffer).fill(pack(colour));
  return { width, height, data };
}

/**
 * Fills a rectangle in place, clipped to the image. Coordinates are whole pixels from the top left.
 * @example fillRectangle(image, 8, 8, 80, 5, [255, 255, 255]);
 */
export function fillRectangle(
  image: Image,
  left: number,
  top: number,
  width: number,
  height: number,
  colour: Colour,
): void {
  const pixels = pixelsOf(image);
  const [from, to] = [left, left + width].map((x) => Math.max(0, Math.min(x, image.width)));
  const packed = pack(colour);
  for (let y = Math.max(0, top); y < Math.min(top + height, image.height); y++)
    pixels.fill(packed, y * image.width + from, y * image.width + to);
}

/**
 * Lays images of equal size out in a grid, with a dark line between them.
 * @example const sheet = tileImages([before, after, diff], 3);
 */
export function tileImages(tiles: readonly Image[], columns: number): Image {
  const { width, height } = tiles[0];
  const sheet = blankImage(width * Math.min(columns, tiles.length), height * Math.ceil(tiles.length / columns));
  tiles.forEach((tile, index) => {
    const corner = Math.floor(index / columns) * height * sheet.width + (index % columns) * width;
    for (let y = 0; y < height; y++)
      sheet.data.set(tile.data.subarray(4 * y * width, 4 * (y + 1) * width), 4 * (corner + y * sheet.width));
  });
  for (let x = width; x < sheet.width; x += width) fillRectangle(sheet, x - 1, 0, 2, sheet.height, GUTTER);
  for (let y = height; y < sheet.height; y += height) fillRectangle(sheet, 0, y - 1, sheet.width, 2, GUTTER);
  return sheet;
}

/**
 * Downsamples by two with a 2×2 box filter.
 * @example const antialiased = halveImage(supersampled);
 */
export function halveImage(image: Image): Image {
  const { width, height } = image;
  const half = blankImage(width >> 1, height >> 1);
  const [from, to] = [pixelsOf(image), pixelsOf(half)];
  for (let y = 0, pixel = 0; y < half.height; y++) {
    for (let at = 2 * y * width, end = pixel + half.width; pixel < end; pixel++, at += 2) {
      const a = from[at];
      const b = from[at + 1];
      const c = from[at + width];
      const d = from[at + width + 1];
      // Every other channel is masked out, which leaves room to sum two channels in one integer.
      const even = (a & EVEN) + (b & EVEN) + (c & EVEN) + (d & EVEN) + 0x20002;
      const odd = ((a >> 8) & EVEN) + ((b >> 8) & EVEN) + ((c >> 8) & EVEN) + ((d >> 8) & EVEN) + 0x20002;
      to[pixel] = ((even >> 2) & EVEN) | (((odd >> 2) & EVEN) << 8);
    }
  }
  return half;
}

/**
 * The luma of an image, rounded to multiples of `step`. Runs of equal pixels compress far better than smooth shading.
 * @example const grey = toGrey(image, 4);
 */
export function toGrey({ width, height, data }: Image, step: number): Image {
  const grey = blankImage(width, height);
  const pixels = pixelsOf(grey);
  const levels = new Int32Array(256).map(
    (_, luma) => (0x010101 * Math.min(255, step * Math.round(luma / step))) | (255 << 24),
  );
  for (let at = 0; at < data.length; at += 4)
    pixels[at >> 2] = levels[(77 * data[at] + 150 * data[at + 1] + 29 * data[at + 2]) >> 8];
  return grey;
}

/**
 * Draws a circle in place, with a dark edge so that it shows on any colour. Lengths are in pixels.
 * @example drawRing(image, [130, 130], 40, [0, 255, 255]);
 */
export function drawRing(image: Image, [x, y]: readonly [number, number], radius: number, colour: Colour): void {
  for (let pixel = 0; pixel < image.width * image.height; pixel++) {
    const off = Math.abs(
      Math.hypot((pixel % image.width) + 0.5 - x, Math.floor(pixel / image.width) + 0.5 - y) - radius,
    );
    if (off > 2.5) continue;
    for (const [paint, halfWidth] of [
      [GUTTER, 2],
      [colour, 1],
    ] as const) {
      const coverage = Math.min(1, Math.max(0, halfWidth + 0.5 - off));
      for (let channel = 0; channel < 3; channel++)
        image.data[4 * pixel + channel] += coverage * (paint[channel] - image.data[4 * pixel + channel]);
    }
  }
}

import { PNG } from 'pngjs';
import type { Image } from './image.ts';

/**
 * Encodes an image as an RGB PNG. Alpha is dropped. Rounding colours to multiples of `colourStep` turns shading into runs
 * of equal pixels, which compress far better.
 * @example await writeFile('pose.png', encodePng(image));
 */
export function encodePng({ width, height, data }: Image, colourStep: number = 1): Uint8Array {
  const level = Uint8ClampedArray.from({ length: 256 }, (_, value) => Math.round(value / colourStep) * colourStep);
  const opaque = Buffer.alloc(3 * width * height);
  for (let from = 0, to = 0; to < opaque.length; from += 4, to += 3) {
    opaque[to] = level[data[from]];
    opaque[to + 1] = level[data[from + 1]];
    opaque[to + 2] = level[data[from + 2]];
  }
  // One fixed filter: trying all five on each row takes most of the time and saves little.
  return PNG.sync.write({ width, height, data: opaque } as PNG, {
    colorType: 2,
    inputColorType: 2,
    inputHasAlpha: false,
    ...(colourStep > 1 ? { filterType: 0, deflateLevel: 7, deflateStrategy: 0 } : { filterType: 1, deflateLevel: 4 }),
  });
}

/**
 * Decodes a PNG to RGBA. It throws if the bytes are not a valid PNG.
 * @example const golden = decodePng(await readFile('pose.png'));
 */
export function decodePng(bytes: Uint8Array): Image {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return { width, height, data };
}

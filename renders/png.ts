import { PNG } from 'pngjs';
import type { Image } from './image.ts';

/**
 * Encodes an image as an RGB PNG. Alpha is dropped.
 * @example await writeFile('pose.png', encodePng(image));
 */
export function encodePng({ width, height, data }: Image): Uint8Array {
  const opaque = Buffer.alloc(3 * width * height);
  for (let from = 0, to = 0; to < opaque.length; from += 4, to += 3) {
    opaque[to] = data[from];
    opaque[to + 1] = data[from + 1];
    opaque[to + 2] = data[from + 2];
  }
  // One fixed filter: trying all five on each row takes most of the time and saves little.
  const options = { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 1, deflateLevel: 4 } as const;
  return PNG.sync.write({ width, height, data: opaque } as PNG, options);
}

/**
 * Encodes an image that is grey already as a small PNG of one channel.
 * @example await writeFile('pose.png', encodeGreyPng(toGrey(image, 4)));
 */
export function encodeGreyPng({ width, height, data }: Image): Uint8Array {
  const grey = Buffer.alloc(width * height).map((_, pixel) => data[4 * pixel]);
  const options = { colorType: 0, inputColorType: 0, inputHasAlpha: false, filterType: 4 } as const;
  return PNG.sync.write({ width, height, data: grey } as PNG, options);
}

/**
 * Decodes a PNG to RGBA. It throws if the bytes are not a valid PNG.
 * @example const golden = decodePng(await readFile('pose.png'));
 */
export function decodePng(bytes: Uint8Array): Image {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return { width, height, data };
}

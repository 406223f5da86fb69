// The picture on the README's first screen.

import { writeAtomically } from '../commands/io/disk.ts';
import { type Character, fix, render } from '../index.ts';
import { blankImage, type Image, tileImages } from '../renders/image.ts';
import { drawText } from '../renders/lettering.ts';
import { decodePng, encodePng } from '../renders/png.ts';

const [DRAWN, SHOWN] = [780, 420];

/** The upper half of the body with its arms overhead, coloured by stretch. */
async function panel(character: Character, label: string): Promise<Image> {
  const whole = decodePng(await render(character, { pose: 'overhead', show: 'stretch', azimuth: 15, size: DRAWN }));
  const image = blankImage(SHOWN, SHOWN);
  for (let row = 0; row < SHOWN; row++) {
    const start = 4 * ((row + 30) * DRAWN + (DRAWN - SHOWN) / 2);
    image.data.set(whole.data.subarray(start, start + 4 * SHOWN), 4 * row * SHOWN);
  }
  drawText(image, label, (SHOWN - 16 * label.length) / 2, 20, 4);
  return image;
}

export async function pictureFix(faulty: Character): Promise<void> {
  const panels = [await panel(faulty, 'BEFORE'), await panel(await fix(faulty), 'AFTER')];
  await writeAtomically('docs/pictures/fix.png', encodePng(tileImages(panels, 2)));
}

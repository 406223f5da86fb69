// Holds a character's pictures against the golden images of its baseline.

import { join } from 'node:path';
import { type Baseline, digest, fileNameFor } from '../gate/baseline.ts';
import type { Allowance } from '../gate/figure-changes.ts';
import { findDifference, type PixelWindow, STRICT_WINDOW } from '../gate/image-comparison.ts';
import type { ReportedFinding } from '../gate/report.ts';
import type { Image } from '../renders/image.ts';
import { decodePng } from '../renders/png.ts';
import type { GoldenPainter } from './golden-painter.ts';
import { readBytes } from './io/disk.ts';
import { readRecordedWeights, type SavePicture } from './io/golden-folder.ts';

/** What `compareImages` needs. */
export interface ImageComparison {
  /** The folder of this character's baseline. */
  readonly folder: string;
  /** The results of this run. */
  readonly actual: Baseline;
  readonly painter: GoldenPainter;
  readonly save: SavePicture | undefined;
}

/** By the names of poses, joints and clips. */
export interface ImageChanges {
  /** Those whose golden image, or the weights that it was drawn with, cannot be read. */
  readonly missing: string[];
  /** The most changed first. */
  readonly changed: { readonly name: string; readonly pictures: ReportedFinding['pictures'] }[];
}

type Difference = Record<'expected' | 'actual' | 'diff', Image>;

function differenceOf(expected: Image, actual: Image, window: PixelWindow): Difference | undefined {
  const diff = findDifference(expected, actual, window);
  return diff && { expected, actual, diff };
}

function decodeIfValid(png: Uint8Array): Image | undefined {
  try {
    return decodePng(png);
  } catch {
    return undefined;
  }
}

/** Opaque red as a little-endian word, which is how a diff marks a changed pixel. */
const RED = 0xff0000ff;

const redFraction = ({ data }: Image): number =>
  (4 * new Uint32Array(data.buffer).filter((pixel) => pixel === RED).length) / data.length;

/**
 * Finds the pictures that changed. While the mesh is as it was, the recorded weights draw the old picture again at full
 * size, and the small golden image has only to show that nothing else changed, such as a clip.
 * @example const { changed } = await compareImages(expected, { folder, actual, painter, save }, ALLOWANCES.exported);
 */
export async function compareImages(
  expected: Baseline,
  { folder, actual, painter, save }: ImageComparison,
  allowance: Allowance,
): Promise<ImageChanges> {
  const names = Object.keys(actual.images).filter((name) => Object.hasOwn(expected.images, name));
  const isUnchanged = expected.meshHash === actual.meshHash;
  const canRedraw = isUnchanged && expected.weightsHash !== undefined;
  const before = canRedraw ? await readRecordedWeights(folder, expected, painter.character) : painter.character;
  if (!before) return { missing: names, changed: [] };

  const compare = async (name: string): Promise<Difference | 'missing' | undefined> => {
    const file = expected.images[name];
    const bytes = await readBytes(join(folder, file)).catch(() => undefined);
    if (!bytes) return 'missing';
    const scene = isUnchanged ? expected.sceneHashes?.[file] : undefined;
    if (scene && scene === painter.sceneHash(name, bytes)) return undefined;
    const ofWeights =
      before !== painter.character &&
      differenceOf(await painter.draw(name, before), await painter.draw(name), STRICT_WINDOW);
    if (ofWeights) return ofWeights;
    const drawn = await painter.drawGolden(name, before, isUnchanged ? undefined : expected.shots?.[name]);
    if (digest(bytes, drawn.data) === expected.imageHashes?.[file]) return undefined;
    const golden = decodeIfValid(bytes);
    return golden ? differenceOf(golden, drawn, painter.isSmall ? allowance.smallWindow : allowance.window) : 'missing';
  };

  const missing: string[] = [];
  const changed = [];
  for (const name of names) {
    const difference = await compare(name);
    if (difference === 'missing') missing.push(name);
    else if (difference) {
      const stem = fileNameFor(name);
      const pictures = save && {
        expected: await save(`${stem}-expected`, difference.expected),
        actual: await save(`${stem}-actual`, difference.actual),
        diff: await save(`${stem}-diff`, difference.diff),
      };
      changed.push({ name, pictures, size: redFraction(difference.diff) });
    }
  }
  return { missing, changed: changed.sort((a, b) => b.size - a.size) };
}

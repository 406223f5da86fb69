import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { aboutFile } from '../../core/errors.ts';
import { counted } from '../../core/wording.ts';
import { type Baseline, digest, formatBaseline, parseBaseline, whyStale } from '../../gate/baseline.ts';
import { recordWeights, withRecordedWeights } from '../../gate/weight-record.ts';
import type { Image } from '../../renders/image.ts';
import type { Character } from '../../rig/character.ts';
import type { GoldenPainter } from '../golden-painter.ts';
import { exists, readBytes, writeAtomically } from './disk.ts';

/** The name of the baseline file in a character's golden folder. */
export const BASELINE_NAME = 'baseline.json';

const WEIGHTS_NAME = 'weights.bin';

/** Saves a picture under a name, and returns its path within the report's folder. */
export type SavePicture = (name: string, image: Image) => Promise<string>;

/**
 * Turns a character's key into a relative path that cannot escape the folder that it is joined to.
 * @example folderOfKey('../hero.glb'); // '_up_/hero.glb'
 */
export function folderOfKey(key: string): string {
  return key
    .split('/')
    .map((part) => (part === '..' ? '_up_' : part.replace(/[<>:"|?*\\]/g, '_')))
    .join('/');
}

/**
 * The baseline in a folder, or undefined if there is none.
 * @example const baseline = await readBaseline('golden/hero.glb');
 */
export async function readBaseline(folder: string): Promise<Baseline | undefined> {
  const path = join(folder, BASELINE_NAME);
  return (await exists(path))
    ? aboutFile(path, async () => parseBaseline(Buffer.from(await readBytes(path)).toString()))
    : undefined;
}

/**
 * A character with the weights that a baseline of the same mesh recorded, or undefined if they are missing or damaged.
 * @example const before = await readRecordedWeights('golden/hero.glb', baseline, hero);
 */
export async function readRecordedWeights(
  folder: string,
  { weightsHash }: Baseline,
  character: Character,
): Promise<Character | undefined> {
  const record = await readBytes(join(folder, WEIGHTS_NAME)).catch(() => undefined);
  return record && digest(record) === weightsHash ? withRecordedWeights(character, record) : undefined;
}

/**
 * Writes a baseline and its golden images, deletes obsolete images, and returns notes for the user. With `partial`,
 * poses that this run left out keep their metrics and images, if those are still valid.
 * @example const notes = await writeGolden('golden/hero.glb', baseline, painter, false);
 */
export async function writeGolden(
  folder: string,
  baseline: Baseline,
  painter: GoldenPainter,
  partial: boolean,
): Promise<string[]> {
  const old = await readBaseline(folder).catch(() => undefined);
  const kept =
    partial &&
    old &&
    !whyStale(old, baseline) &&
    old.meshHash === baseline.meshHash &&
    old.renderer === baseline.renderer
      ? old
      : undefined;
  const pictures = new Map<string, Uint8Array>();
  const imageHashes: Record<string, string> = {};
  const sceneHashes = { ...kept?.sceneHashes };
  for (const [name, file] of Object.entries(baseline.images)) {
    const image = await painter.drawGolden(name);
    pictures.set(file, painter.encode(image));
    imageHashes[file] = digest(pictures.get(file) as Uint8Array, image.data);
    const scene = painter.sceneHash(name, pictures.get(file) as Uint8Array);
    if (scene) sceneHashes[file] = scene;
  }
  // Drop the old image of a pose that was measured again: it would not match the new metrics.
  const keptImages = Object.fromEntries(
    Object.entries(kept?.images ?? {}).filter(
      ([name]) => !Object.keys(baseline.poses).some((pose) => pose === name || pose.startsWith(`${name}:`)),
    ),
  );
  // Images that are kept were drawn with the old record, so it stays unless some are drawn anew.
  const record = painter.isSmall && pictures.size > 0 ? recordWeights(painter.character) : undefined;
  const keptHash = Object.keys(keptImages).length > 0 ? kept?.weightsHash : undefined;
  const shots = Object.keys({ ...keptImages, ...baseline.images }).map((name) => [
    name,
    Object.hasOwn(baseline.images, name) ? painter.record(name) : kept?.shots?.[name],
  ]);
  const merged: Baseline = {
    ...baseline,
    shots: painter.isSmall && shots.length > 0 ? Object.fromEntries(shots) : undefined,
    weightsHash: record ? digest(record) : keptHash,
    poses: { ...kept?.poses, ...baseline.poses },
    images: { ...keptImages, ...baseline.images },
    imageHashes: { ...kept?.imageHashes, ...imageHashes },
    sceneHashes: Object.keys(sceneHashes).length > 0 ? sceneHashes : undefined,
  };
  for (const [file, bytes] of pictures) await writeAtomically(join(folder, file), bytes);
  if (record) await writeAtomically(join(folder, WEIGHTS_NAME), record);
  await writeAtomically(join(folder, BASELINE_NAME), formatBaseline(merged));
  if (old?.weightsHash && !merged.weightsHash) await rm(join(folder, WEIGHTS_NAME), { force: true });
  const current = new Set(Object.values(merged.images));
  const dropped = Object.values(old?.images ?? {}).filter((file) => !current.has(file));
  for (const file of dropped) await rm(join(folder, file), { force: true });
  return dropped.length > 0
    ? [`Removed ${counted(dropped.length, 'golden image')} that the baseline no longer has.`]
    : [];
}

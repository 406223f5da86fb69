import { extname } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import type { Markers } from '../anatomy/markers.ts';
import { markerFileOf, requireMarkers } from '../config/marker-file.ts';
import { requireOptions } from '../config/operation-options.ts';
import { parseUserJson } from '../config/user-json.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { beginStage, yieldToSignal } from '../core/work.ts';
import { drawMarkers } from '../renders/marker-sheet.ts';
import { encodePng } from '../renders/png.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { bodyOf } from '../solver/autorig/body.ts';
import { guessMarkers } from '../solver/autorig/guess.ts';
import type { SkeletonOptions } from '../solver/autorig/options.ts';
import { RigTarget } from '../solver/autorig/rig-target.ts';
import { buildSkeleton } from '../solver/autorig/skeleton.ts';
import { readBytes, writeAtomically } from './io/disk.ts';
import { type BindOptions, bind } from './solve.ts';

/** The options of `rig`: those of the skeleton and of the bind. `overwrite` replaces an existing skeleton. */
export interface RigOptions extends SkeletonOptions, Omit<BindOptions, 'skeleton' | 'bones'> {
  /** The landmarks to build from, or the path of a marker file. By default they are guessed from the mesh. */
  readonly markers?: Markers | string | undefined;
  /** False builds the skeleton without computing weights. The default is true. */
  readonly bind?: boolean | undefined;
}

/** A character with a newly built skeleton. */
export interface RiggedCharacter extends Character {
  /** The markers that the skeleton was built from. Correct them and pass them back as `markers`. */
  readonly markers: Markers;
}

/**
 * Reads and validates a marker file.
 * @example const markers = await readMarkers('hero.markers.json');
 */
export function readMarkers(path: string): Promise<Markers> {
  return aboutFile(path, async () => requireMarkers(parseUserJson(await readBytes(path))));
}

/**
 * Builds a humanoid skeleton from given or guessed markers, and binds the meshes to it.
 * @example const hero = await rig(await readCharacter('mesh.glb'), { names: 'unreal', twist: true });
 */
export async function rig(character: Character, options: RigOptions = {}): Promise<RiggedCharacter> {
  requireCharacter(character);
  requireOptions('rig', options);
  if (character.meshes.length === 0) throw inputError('not-applicable', 'It has no mesh to rig.');
  if (character.joints.length > 0 && !options.overwrite)
    throw inputError(
      'not-applicable',
      (option) =>
        `It has a skeleton already. Pass ${option('overwrite')} to replace it, or run "skinproof bind" to keep it.`,
    );
  const path = typeof options.markers === 'string' ? options.markers : undefined;
  const given = path === undefined ? options.markers && requireMarkers(options.markers) : await readMarkers(path);
  beginStage(options, 'finding the markers', 0);
  const analysis = new Analysis(character);
  const target = new RigTarget(analysis);
  const { markers, doubts } = given ? { markers: given, doubts: [] } : guessMarkers(character, target);
  await yieldToSignal(options);
  beginStage(options, 'building the skeleton', 0);
  const build = (): Character => buildSkeleton(character, markers, options, target);
  const built = path === undefined ? build() : await aboutFile(path, build);
  const bound = options.bind === false ? { ...built, notes: [] } : await bind(built, options);
  return { ...bound, markers, notes: [...doubts, ...built.notes, ...bound.notes] };
}

/**
 * The path, without extension, of the marker file and picture that go with a character's file.
 * @example markerStemOf('out/hero.glb'); // 'out/hero.markers'
 */
export function markerStemOf(file: string): string {
  return `${file.slice(0, file.length - extname(file).length)}.markers`;
}

/** The paths that `writeMarkers` used. */
export interface MarkerFiles {
  readonly picture: string;
  /** The file that guessed markers were written to. */
  readonly markerFile?: string;
  /** An existing marker file that differs from the guess, and was left untouched. */
  readonly kept?: string | undefined;
}

/**
 * Writes a picture of the markers beside `file`, and the markers too if they were guessed. An existing marker file may
 * hold the user's corrections, so it is never replaced: a different guess goes to `.markers.guess.json`.
 * @example const { picture } = await writeMarkers('hero.glb', rigged, true);
 */
export async function writeMarkers(file: string, rigged: RiggedCharacter, guessed: boolean): Promise<MarkerFiles> {
  const [text, usual] = [markerFileOf(rigged.markers), `${markerStemOf(file)}.json`];
  const taken =
    guessed &&
    (await readBytes(usual).then(
      (bytes) => Buffer.from(bytes).toString() !== text,
      () => false,
    ));
  const stem = `${markerStemOf(file)}${taken ? '.guess' : ''}`;
  const analysis = new Analysis(rigged);
  await writeAtomically(`${stem}.png`, encodePng(drawMarkers(analysis.rig, bodyOf(analysis), rigged.markers)));
  if (guessed) await writeAtomically(`${stem}.json`, text);
  return { picture: `${stem}.png`, ...(guessed && { markerFile: `${stem}.json`, kept: taken ? usual : undefined }) };
}

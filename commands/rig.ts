import { extname } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import type { AnyMarkers, Markers } from '../anatomy/markers.ts';
import { markerFileOf, requireMarkers } from '../config/marker-file.ts';
import { requireOptions } from '../config/operation-options.ts';
import { parseUserJson } from '../config/user-json.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { beginStage, yieldToSignal } from '../core/work.ts';
import { drawMarkers } from '../renders/marker-sheet.ts';
import { encodePng } from '../renders/png.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { bindInTPose, STANDING, standUpright } from '../solver/autorig/bind-pose.ts';
import { bodyOf } from '../solver/autorig/body.ts';
import type { Body } from '../solver/autorig/choose-plan.ts';
import { guessBody } from '../solver/autorig/guess.ts';
import type { BodyOptions, SkeletonOptions } from '../solver/autorig/options.ts';
import { RigTarget } from '../solver/autorig/rig-target.ts';
import { notesOnPlacement, type Skeleton, skeletonFrom } from '../solver/autorig/skeleton.ts';
import { describeBase } from '../solver/mesh-edits/describe.ts';
import { readBytes, writeAtomically } from './io/disk.ts';
import { editAndBind, type RigEditOptions } from './mesh-edits.ts';
import type { BindOptions } from './solve.ts';

/** The options of `rig`: those of the skeleton and of the bind. `overwrite` replaces an existing skeleton. */
export interface RigOptions
  extends SkeletonOptions,
    BodyOptions,
    RigEditOptions,
    Omit<BindOptions, 'skeleton' | 'bones'> {
  /** The landmarks to build from, or the path of a marker file. By default they are guessed from the mesh. */
  readonly markers?: AnyMarkers | string | undefined;
  /** False builds the skeleton without computing weights. The default is true. */
  readonly bind?: boolean | undefined;
}

/** A character with a newly built skeleton. */
export interface RiggedCharacter extends Character {
  /** The markers that the skeleton was built from. Correct them and pass them back as `markers`. */
  readonly markers: AnyMarkers;
  /** The body plan that the skeleton was built to. */
  readonly body: Body;
  /** How far that plan stood out from the others that fit, from 0 to 1. Absent where the markers were given. */
  readonly confidence?: number | undefined;
  /** The skeleton in the mesh as it came, which is where the markers lie, before it was turned or posed. */
  readonly asMarked?: Character;
}

/**
 * Reads and validates a marker file. `Kind` is what the caller expects: a humanoid's markers, or `AnyMarkers`.
 * @example const markers = await readMarkers('hero.markers.json');
 */
export function readMarkers<Kind extends AnyMarkers = Markers>(path: string): Promise<Kind> {
  return aboutFile(path, async () => requireMarkers(parseUserJson(await readBytes(path))) as Kind);
}

function requirePlan(found: Body, { body = 'auto', tPose }: BodyOptions, isGiven: boolean): void {
  if (isGiven && body !== 'auto' && body !== found)
    throw inputError(
      'invalid-option',
      (option) => `The markers are those of a ${found} body. Leave out ${option('body')}, or give other markers.`,
    );
  if (tPose && found !== 'humanoid')
    throw inputError(
      'not-applicable',
      (option) => `Only a humanoid has a T-pose, and this is a ${found} body. Leave out ${option('tPose')}.`,
    );
}

/**
 * Builds the skeleton of a humanoid or a creature from given or guessed markers, and binds the meshes to it.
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
  if (options.tPose && options.bind === false)
    throw inputError('invalid-option', (option) => `${option('tPose')} moves the skin, so it needs a bind.`);
  const path = typeof options.markers === 'string' ? options.markers : undefined;
  const given =
    path === undefined ? options.markers && requireMarkers(options.markers) : await readMarkers<AnyMarkers>(path);
  beginStage(options, 'finding the markers', 0);
  const target = new RigTarget(new Analysis(character));
  const guess = given
    ? { markers: given, doubts: [], confidence: undefined }
    : guessBody(target, options.body ?? 'auto');
  const { markers, doubts, confidence } = guess;
  const body = markers.body ?? 'humanoid';
  requirePlan(body, options, given !== undefined);
  await yieldToSignal(options);
  beginStage(options, 'building the skeleton', 0);
  const build = (): Skeleton => skeletonFrom(character, markers, options, target, !given);
  const skeleton = path === undefined ? build() : await aboutFile(path, build);
  const { character: parted, count } =
    target.base && options.separate
      ? (await import('../solver/mesh-edits/cut-base.ts')).cutOffBase(skeleton.character, target.base)
      : { character: skeleton.character, count: character.meshes.length };
  const built = options.upright ? standUpright(parted, skeleton.frame, skeleton.floor) : parted;
  const bases = built.meshes.slice(count);
  const toTPose = (bound: Character): Character =>
    bindInTPose(bound, skeleton.humanoid, options.upright ? STANDING : skeleton.frame);
  const figure = { ...built, meshes: built.meshes.slice(0, count) };
  const posed = await editAndBind(figure, options, options.tPose ? toTPose : undefined);
  const notes = [
    ...doubts,
    ...notesOnPlacement(skeleton, options.upright === true),
    ...(target.base ? [describeBase(bases)] : []),
    ...built.notes,
    ...posed.notes,
  ];
  return {
    ...posed,
    meshes: [...posed.meshes, ...bases],
    markers,
    body,
    confidence,
    asMarked: skeleton.character,
    notes,
  };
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
  const analysis = new Analysis(rigged.asMarked ?? rigged);
  await writeAtomically(`${stem}.png`, encodePng(drawMarkers(analysis.rig, bodyOf(analysis), rigged.markers)));
  if (guessed) await writeAtomically(`${stem}.json`, text);
  return { picture: `${stem}.png`, ...(guessed && { markerFile: `${stem}.json`, kept: taken ? usual : undefined }) };
}

// Characters written as FBX, as Blender, three.js and assimp read them.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Loader, LoadingManager, type Object3D, Texture } from 'three';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { seededRandom, sum } from '../core/numbers.ts';
import { multiplyRotations, rotationAbout } from '../core/transform.ts';
import { decodeCharacter } from '../formats/decode.ts';
import { writeFbx } from '../formats/fbx/write.ts';
import type { Character, Clip, Track } from '../rig/character.ts';
import { runBlender } from './blender.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';
import { farthestApart, threeVertices, unweldedVertices } from './posed-vertices.ts';

/** The parts of a clip's duration at which it is compared. They fall between keys. */
const MOMENTS = [0.13, 0.52, 0.87];

/** A clip that turns every joint by 20° about an axis of its own, and raises every morph target to a half. */
export function swayOf({ nodes, joints, meshes }: Character): Clip {
  const random = seededRandom(1);
  const track = (node: number, path: Track['path'], values: number[]): Track => ({
    node,
    path,
    interpolation: 'LINEAR',
    times: Float32Array.of(0, 1),
    values: Float32Array.from(values),
  });
  const turns = joints.map(({ node }) => {
    const turn = rotationAbout([random() - 0.5, random() - 0.5, random() - 0.5], 20);
    return track(node, 'rotation', [...nodes[node].rotation, ...multiplyRotations(nodes[node].rotation, turn)]);
  });
  const shapes = meshes.flatMap(({ node, morphs = [] }) =>
    morphs.length > 0
      ? track(
          node,
          'weights',
          [0, 0.5].flatMap((weight) => morphs.map(() => weight)),
        )
      : [],
  );
  return { name: 'sway', duration: 1, tracks: [...turns, ...shapes] };
}

/** The scene of an FBX in three.js, in centimetres. Its images are not decoded. */
export function loadFbxInThree(bytes: Uint8Array): Object3D {
  const blank = { path: '', setPath: (): void => {}, load: (): Texture => new Texture() };
  const manager = new LoadingManager().addHandler(/./, blank as unknown as Loader);
  const { warn } = console;
  // The loader looks for `window.URL`, and warns of each mesh with more than four influences.
  Object.assign(globalThis, { window: globalThis });
  console.warn = (): void => {};
  try {
    return new FBXLoader(manager).parse(Uint8Array.from(bytes).buffer, '');
  } finally {
    console.warn = warn;
    Reflect.deleteProperty(globalThis, 'window');
  }
}

/** Distances are the largest over all compared frames, as fractions of the character's size. */
export interface WritingResult {
  readonly blender: number;
  readonly three: number;
  readonly reread: number;
  /** As Blender finds them. */
  readonly shapes: number;
  readonly images: number;
  /** Nothing where assimp is not installed. */
  readonly assimpReads: boolean | undefined;
}

/** Writes each character, and compares three frames of each clip that `compared` gives with our own posing. */
export async function measureWriting(
  characters: readonly Character[],
  compared: (character: Character) => readonly Clip[],
): Promise<WritingResult[]> {
  const folder = mkdtempSync(join(tmpdir(), 'skinproof-fbx-'));
  const jobs = characters.map((character, index) => ({
    file: join(folder, `${index}.fbx`),
    frames: compared(character).flatMap(({ name, duration }) =>
      MOMENTS.map((part) => [name, part * duration] as const),
    ),
  }));
  try {
    for (const [index, { file }] of jobs.entries()) writeFileSync(file, await writeFbx(characters[index]));
    writeFileSync(join(folder, 'jobs.json'), JSON.stringify(jobs));
    runBlender('pose_fbx.py', join(folder, 'jobs.json'));
    const results: WritingResult[] = [];
    for (const [index, { file, frames }] of jobs.entries()) {
      const bytes = readFileSync(file);
      const read = await decodeCharacter(file, bytes, () => Promise.reject(new Error('All is embedded.')));
      const [given, again] = [characters[index], read].map((each) => new Analysis(each));
      const scene = loadFbxInThree(bytes);
      const gaps = frames.map(([name, time], frame) => {
        const isNamed = (clip: { name: string }): boolean => clip.name === name;
        const [ours, reread] = [given, again].map((each) =>
          unweldedVertices(each, each.character.clips.find(isNamed), time),
        );
        const blender = new Float64Array(Uint8Array.from(readFileSync(`${file}.${frame}`)).buffer);
        const three = threeVertices(scene, scene.animations.findIndex(isNamed), time, 0.01);
        return [blender, three, reread].map((theirs) => farthestApart(ours, theirs) / given.surface.size);
      });
      const [blender, three, reread] = [0, 1, 2].map((peer) => Math.max(...gaps.map((each) => each[peer])));
      const assimp = spawnSync('assimp', ['info', file, '--raw'], { maxBuffer: 2 ** 28 });
      const assimpReads = assimp.error ? undefined : assimp.status === 0;
      results.push({ blender, three, reread, assimpReads, ...JSON.parse(readFileSync(`${file}.json`, 'utf8')) });
    }
    return results;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Every character of the corpus, with all its clips. Its first clip and `swayOf` are compared. */
export async function benchFbxWriting(
  pattern: string = '{characters,dressed,creatures,validation,unrigged,generated}/**/*.{glb,gltf,vrm,fbx,obj}',
): Promise<void> {
  const rows = [];
  for (const file of corpusFiles(pattern)) {
    const read = await readCharacter(file);
    if (read.meshes.length === 0) continue;
    const character = { ...read, clips: [...read.clips, swayOf(read)].filter(({ tracks }) => tracks.length > 0) };
    const [result] = await measureWriting([character], ({ clips }) =>
      clips.length > 0 ? [...new Set([clips[0], ...clips.slice(-1)])] : [swayOf(read)],
    );
    const maps = (read.materials ?? []).flatMap(({ textures = {} }) => [
      textures.baseColor,
      textures.normal,
      textures.emissive,
    ]);
    const images = new Set(maps.flatMap((map) => (map?.texture.bytes ? map.texture : [])));
    rows.push([
      shortName(file),
      ...[result.blender, result.three, result.reread].map((gap) => (100 * gap).toFixed(3)),
      `${result.shapes} of ${sum(read.meshes.map(({ morphs = [] }) => morphs.length))}`,
      `${result.images} of ${images.size}`,
      result.assimpReads === undefined ? '–' : result.assimpReads ? 'reads' : 'fails',
    ]);
  }
  printTable(['character', 'Blender, % of the size', 'three.js', 'read again', 'shapes', 'images', 'assimp'], rows);
}

// The default bind on faces and on fused hands, beside Blender's automatic weights.

import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { bind } from '../commands/solve.ts';
import { addScaled, mean } from '../core/vector.ts';
import { applyPose } from '../metrics/posed.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { type Camera, closeUps, lookAt } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import { fusedHands } from '../solver/fingers/hand-weights.ts';
import { measureHands } from '../solver/repair/fingers.ts';
import { corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { cachedBlenderWeights } from './quality-cache.ts';
import { remeshed } from './quality-remesh.ts';
import { boundByBlender, driftOf, withoutWeights } from './quality-scores.ts';

const FACE_POSES = ['jaw-open', 'blink', 'eyes-look'];

const posesNamed = ({ character, rig }: Analysis, poses: string[]): Pose[] =>
  planPoses(character, rig, { poses, clips: false }).sets.flatMap((set) => set.poses().slice(0, 1));

async function bindBothWays(authored: Analysis): Promise<[ours: Analysis, blender: Analysis]> {
  const blender = boundByBlender(authored, cachedBlenderWeights);
  if (!blender) throw new Error(`Blender leaves most of ${authored.character.name} bare.`);
  return [authored.with(await bind(withoutWeights(authored.character))), authored.with(blender)];
}

/** One row of pictures for each set of weights. */
function writePictures(name: string, rows: Analysis[], views: [Pose, Camera[]][]): Promise<void> {
  const tiles = rows.flatMap((row) => views.flatMap(([pose, cameras]) => drawPose(row, pose, cameras, 300)));
  return writeAtomically(`bench/out/${name}.png`, encodePng(tileImages(tiles, tiles.length / rows.length)));
}

/** Drift from the artist's weights in the poses of the face, on the humanoids that have a jaw. */
export async function benchFaces(): Promise<void> {
  const rows: [string, ...number[]][] = [];
  for (const file of corpusFiles('{characters,dressed,validation}/*.{glb,vrm,fbx}')) {
    const character = await readCharacter(file);
    // The fused character is a copy of another, with weights that no artist painted.
    if (shortName(file) === 'fused' || !character.joints.some(({ name }) => /jaw/i.test(name))) continue;
    const authored = new Analysis(character);
    const { bones, faces, humanoids, size } = authored.rig;
    if (!faces[0]?.jaw || humanoids[0]?.head === undefined) continue;
    const [ours, blender] = await bindBothWays(authored);
    const poses = FACE_POSES.map((name) => posesNamed(authored, [name]).at(0));
    const ratioIn = (pose: Pose | undefined): number =>
      pose ? driftOf(applyPose(ours, pose), authored) / driftOf(applyPose(blender, pose), authored) : Number.NaN;
    rows.push([shortName(file), ...poses.map(ratioIn)]);
    const { forward, left, up } = faces[0].frame;
    const { head, tail } = bones[humanoids[0].head];
    const centre = addScaled(mean([head, head, head, tail]), forward, 0.03 * size);
    const cameras = [addScaled(forward, left, 0.3), left].map((from) => lookAt(centre, from, up, 0.13 * size));
    await writePictures(
      `face-${shortName(file)}`,
      [ours, blender, authored],
      poses.flatMap((pose, i): [Pose, Camera[]][] => (pose ? [[pose, cameras.slice(0, i === 0 ? 2 : 1)]] : [])),
    );
  }
  const means = FACE_POSES.map((_, i) => geometricMean(rows.map((row) => row[i + 1] as number).filter((x) => x > 0)));
  printTable(["drift, as a ratio to Blender's", ...FACE_POSES], [...rows, ['geometric mean', ...means]]);
  console.log("Pictures are in bench/out: ours on top, then Blender's, then the authored weights.");
}

/** Each character, and the cells along its height for a remesh. Without those it is used as it is. */
const FUSED: [pattern: string, cells?: number][] = [
  ['characters/fused.glb'],
  ['characters/rocketbox-male.fbx', 170],
  ['characters/rocketbox-female.fbx', 240],
  ['validation/rocketbox-12.fbx', 200],
  ['validation/swat.glb', 150],
];

/** Finger bleed on hands whose fingers a remesh has fused. */
export async function benchFingers(): Promise<void> {
  const rows = [];
  for (const [pattern, cells] of FUSED) {
    const [file] = corpusFiles(pattern);
    const source = new Analysis(await readCharacter(file));
    const authored = cells ? remeshed(source, cells) : source;
    if (fusedHands(authored).length === 0) {
      console.log(`${shortName(file)} is left out: its fingers stay apart in the remesh.`);
      continue;
    }
    const bound = await bindBothWays(authored);
    const [ours, theirs] = bound.map((analysis) => measureHands(analysis));
    rows.push([
      cells ? `${shortName(file)}, ${cells} cells` : shortName(file),
      authored.surface.vertexCount,
      100 * ours.fingerBleed,
      100 * theirs.fingerBleed,
      ours.fingerBleed / theirs.fingerBleed,
      ours.tornEdges,
      theirs.tornEdges,
    ]);
    await writePictures(
      `fingers-${shortName(file)}`,
      bound,
      posesNamed(authored, ['fist', 'point']).map((pose) => [pose, closeUps(authored.rig, pose, 2)]),
    );
  }
  printTable(['character', 'vertices', 'bleed (%)', "Blender's (%)", 'ratio', 'torn edges', "Blender's"], rows);
  console.log("Pictures are in bench/out: ours on top, then Blender's.");
}

// Our default bind, Blender's automatic weights and the authored weights, on poses that the fit never sees.

import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { bind, fingers } from '../commands/solve.ts';
import type { Pose } from '../poses/pose.ts';
import { closeUps, overview } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { fusedHands } from '../solver/fingers/hand-weights.ts';
import { measureHands } from '../solver/repair/fingers.ts';
import { corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { benchmarkPoses, boundByBlender, SCORES, score, withoutWeights } from './quality-scores.ts';

/** The corpus says that these were weighted by Blender, so drift from them would only measure likeness to it. */
const WEIGHTED_BY_BLENDER = [
  'male',
  'female',
  'bunny',
  'horse',
  'dragon',
  'shark',
  'mannequin',
  'mannequiny',
  'xr-hand',
];

function sideBySide(characters: readonly Character[], poses: readonly Pose[]): Uint8Array {
  const named = poses.filter(({ name }) => ['overhead', 'elbow-curl', 'squat', 'fist'].includes(name));
  const shown = named.length > 0 ? named : poses.slice(-4);
  const tiles = characters
    .map((character) => new Analysis(character))
    .flatMap((analysis) =>
      shown.flatMap((pose) =>
        drawPose(
          analysis,
          pose,
          [overview(analysis.rig, pose), ...closeUps(analysis.rig, pose, 1)].slice(-1),
          300,
          undefined,
          true,
        ),
      ),
    );
  return encodePng(tileImages(tiles, shown.length));
}

export async function benchQuality(): Promise<void> {
  const files = corpusFiles();
  const rows: [string, ...number[]][] = [];
  const hands = [];
  for (const file of files.length > 0 ? files : ['sample']) {
    const name = shortName(file);
    const authored = new Analysis(
      files.length > 0 ? await readCharacter(file) : await bind(humanoidSample(), { method: 'heat' }),
    );
    const blender = boundByBlender(authored);
    if (!blender) {
      console.log(`${name} is left out: Blender leaves most of it bare.`);
      continue;
    }
    const ours = await bind(withoutWeights(authored.character));
    const poses = benchmarkPoses(authored);
    const [theirs, own, artist] = [blender, ours, authored.character].map((character) =>
      score(character, authored, poses),
    );
    const counts = (key: (typeof SCORES)[number]): boolean =>
      theirs[key] > 1e-6 && !(key === 'drift' && (files.length === 0 || WEIGHTED_BY_BLENDER.includes(name)));
    rows.push([
      name,
      ...[own, artist].flatMap((scores, i) =>
        SCORES.slice(0, 5 - i).map((key) => (counts(key) ? scores[key] / theirs[key] : Number.NaN)),
      ),
    ]);
    await writeAtomically(`bench/out/${name}.png`, sideBySide([ours, blender, authored.character], poses));
    if (fusedHands(authored).length === 0) continue;
    const variants = {
      authored: authored.character,
      Blender: blender,
      fingers: await fingers(authored.character),
      fit: ours,
    };
    for (const [label, character] of Object.entries(variants)) {
      const { tornEdges, fingerBleed } = measureHands(new Analysis(character));
      hands.push([`${name}, ${label}`, tornEdges, `${(100 * fingerBleed).toFixed(1)}%`]);
    }
  }
  const means = rows[0]
    .slice(1)
    .map((_, column) => geometricMean(rows.map((row) => row[column + 1] as number).filter((ratio) => ratio > 0)));
  printTable(
    ['ratio to Blender', ...SCORES, ...SCORES.slice(0, 4).map((key) => `authored ${key}`)],
    [...rows, ['geometric mean', ...means]],
  );
  if (hands.length > 0) printTable(['fused hands, over four fists', 'torn edges', 'finger bleed'], hands);
  console.log("Pictures are in bench/out: ours on top, then Blender's, then the authored weights.");
}

// Our default bind, Blender's automatic weights and the authored weights, on poses that the fit never sees.

import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { bind } from '../commands/solve.ts';
import { mapWeights, weightDistance } from '../rig/weights.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { CORPUS, corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { remap } from './faults/site.ts';
import { cachedBlenderWeights } from './quality-cache.ts';
import { sideBySide } from './quality-pictures.ts';
import { remeshed } from './quality-remesh.ts';
import { benchmarkPoses, boundByBlender, SCORES, score, withoutWeights } from './quality-scores.ts';

type Row = [name: string, ...ratios: number[]];

/**
 * Authored weights this near to Blender's are Blender's own, and drift from them would only measure likeness to it. The
 * characters that the corpus names as such reach 0.12.
 */
const NEARLY_BLENDERS = 0.15;
/** Cells along a character's height, which give a human some 60,000 vertices. */
const REMESH_CELLS = 240;

/**
 * The mean L1 distance between two sets of weights on one surface. Blender gets only the deforming bones, so weight on an end
 * marker counts as its parent's.
 */
function meanWeightDistance({ surface, rig, judged, weights, area }: Analysis, other: Analysis): number {
  const heirOf = (joint: number): number => (rig.bones[joint].role === 'tip' ? rig.parents[joint] : joint);
  const folded = mapWeights(weights, (row) => remap(row, heirOf));
  return surface.areas.reduce(
    (total, own, v) => total + (judged[v] * own * weightDistance(folded, v, other.weights, v)) / area,
    0,
  );
}

/** The ratios to Blender of the default bind, then of the authored weights. */
async function compare(name: string, authored: Analysis): Promise<Row[]> {
  const blender = boundByBlender(authored, cachedBlenderWeights);
  if (!blender) {
    console.log(`${name} is left out: Blender leaves most of it bare.`);
    return [];
  }
  const sets = [await bind(withoutWeights(authored.character)), blender, authored.character];
  const poses = benchmarkPoses(authored);
  const [own, theirs, artist] = sets.map((character) => score(character, authored, poses));
  const isArtists = meanWeightDistance(authored, authored.with(blender)) > NEARLY_BLENDERS;
  await writeAtomically(`bench/out/${name}.png`, sideBySide(authored, sets, poses));
  const ratios = [own, artist].flatMap((scores, i) =>
    SCORES.slice(0, SCORES.length - i).map((key) =>
      theirs[key] > 1e-6 && (key !== 'drift' || isArtists) ? scores[key] / theirs[key] : Number.NaN,
    ),
  );
  return [[name, ...ratios]];
}

function meansOf(name: string, rows: readonly Row[]): Row {
  const column = (index: number): number[] => rows.map((row) => row[index] as number).filter((ratio) => ratio > 0);
  return [name, ...rows[0].slice(1).map((_, index) => geometricMean(column(index + 1)))];
}

const HEAD = ['ratio to Blender', ...SCORES, ...SCORES.slice(0, -1).map((key) => `authored ${key}`)];

const sample = async (): Promise<Analysis> => new Analysis(await bind(humanoidSample(), { method: 'heat' }));

/** On the folders of the corpus that SKINPROOF_FOLDERS lists, or else on the sample. */
export async function benchQuality(): Promise<void> {
  const folders = CORPUS ? (process.env.SKINPROOF_FOLDERS ?? 'dressed,creatures,validation').split(',') : [];
  const all: Row[] = [];
  for (const folder of folders) {
    const rows: Row[] = [];
    // The files of a modular character are parts of one, and lie in a folder of their own.
    for (const file of corpusFiles(`${folder}/*.{glb,gltf,vrm,fbx}`))
      rows.push(...(await compare(shortName(file), new Analysis(await readCharacter(file)))));
    if (rows.length > 0) printTable(HEAD, [...rows, meansOf(`geometric mean of ${folder}/`, rows)]);
    all.push(...rows);
  }
  printTable(HEAD, all.length > 0 ? [meansOf('geometric mean of all', all)] : await compare('sample', await sample()));
  console.log("Pictures are in bench/out: ours on top, then Blender's, then the authored weights.");
}

/** The default bind beside `heat`, on a marching-cubes remesh of a character. */
export async function benchRemesh(): Promise<void> {
  const [file] = corpusFiles('validation/rocketbox-12.fbx');
  const dense = remeshed(file ? new Analysis(await readCharacter(file)) : await sample(), REMESH_CELLS);
  const [bare, poses] = [withoutWeights(dense.character), benchmarkPoses(dense)];
  const sets = [await bind(bare), await bind(bare, { method: 'heat' })];
  const [fit, heat] = sets.map((character) => score(character, dense, poses));
  await writeAtomically('bench/out/remesh.png', sideBySide(dense, sets, poses));
  printTable(
    [`remesh of ${dense.surface.vertexCount} vertices`, 'fit ÷ heat'],
    (['stretch', 'collapse', 'crease'] as const).map((key) => [key, fit[key] / heat[key]]),
  );
  console.log(`Torn edges in a pose: fit ${fit.torn.toFixed(1)}, heat ${heat.torn.toFixed(1)}.`);
}

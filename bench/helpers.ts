// What helper joints save, from the authored weights and from our own bind, on poses that their fit never sees.

import { Analysis } from '../anatomy/analysis.ts';
import { helpers, measureDeformation } from '../commands/helpers.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { bind } from '../commands/solve.ts';
import type { Character } from '../rig/character.ts';
import { mapWeights } from '../rig/weights.ts';
import type { Deformation } from '../solver/helpers/helpers.ts';
import { blenderVersion } from './blender.ts';
import { corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { benchmarkPoses, boundByBlender, withoutWeights } from './quality-scores.ts';

/** A character that loses less of its volume than this in the mean is made of rigid segments. */
const SOFT_FROM = 1e-3;

const figuresOf = (character: Character): Deformation => {
  const analysis = new Analysis(character);
  return measureDeformation(analysis, benchmarkPoses(analysis))();
};

const atFourInfluences = (character: Character): Character => ({
  ...character,
  meshes: character.meshes.map((mesh) => ({
    ...mesh,
    weights: mesh.weights && mapWeights(mesh.weights, (row) => row.limit(4).normalize()),
  })),
});

/** The helpers stay with their parents, as in a player that neither has their keys nor runs their constraints. */
function undrivenFigures(original: Character, helped: Character): Deformation {
  const poses = benchmarkPoses(new Analysis(original)).map((pose) => ({
    ...pose,
    matrices: helped.joints.map(({ parent }, joint) => pose.matrices[joint] ?? pose.matrices[parent]),
  }));
  return measureDeformation(new Analysis(helped), poses)();
}

export async function benchHelpers(pattern: string = 'validation/*'): Promise<void> {
  const hasBlender = blenderVersion() !== undefined;
  const rows: [string, ...number[]][] = [];
  for (const file of corpusFiles(pattern)) {
    const authored = atFourInfluences(await readCharacter(file));
    const before = figuresOf(authored);
    if (before.collapse < SOFT_FROM) {
      console.log(`${shortName(file)} is left out: it is rigid.`);
      continue;
    }
    const helped = await helpers(authored);
    const ratios = (after: Deformation): number[] =>
      (['collapse', 'stretch', 'crease'] as const).map((key) => after[key] / before[key]);
    const blender = hasBlender ? boundByBlender(new Analysis(authored)) : undefined;
    const ours =
      blender && figuresOf(await helpers(await bind(withoutWeights(authored)))).collapse / figuresOf(blender).collapse;
    rows.push([
      shortName(file),
      helped.added.length,
      ...ratios(figuresOf(helped)),
      ours ?? Number.NaN,
      ...ratios(undrivenFigures(authored, helped)),
    ]);
  }
  const means = [2, 3, 4, 5, 6, 7, 8].map((column) =>
    geometricMean(rows.map((row) => Number(row[column])).filter(Number.isFinite)),
  );
  printTable(
    [
      'character',
      'joints',
      'collapse',
      'stretch',
      'crease',
      "our bind: collapse to Blender's",
      'undriven: collapse',
      'stretch',
      'crease',
    ],
    [...rows, ['geometric mean', '', ...means]],
  );
}

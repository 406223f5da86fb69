// What helper joints save, from the authored weights and from our own bind, on poses that their fit never sees.

import { Analysis } from '../anatomy/analysis.ts';
import { carriedBy, hasEnd } from '../anatomy/rig.ts';
import { helpers, measureDeformation } from '../commands/helpers.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { bind } from '../commands/solve.ts';
import { groupBy, indicesWhere, sum } from '../core/numbers.ts';
import { direction, length, parameterAlong, pointAt, reject, subtract } from '../core/vector.ts';
import { PoseBuilder } from '../poses/pose.ts';
import type { Character } from '../rig/character.ts';
import { mapWeights, weightOfSet } from '../rig/weights.ts';
import type { Deformation } from '../solver/helpers/helpers.ts';
import { corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { gapsInThree } from './helper-players.ts';
import { cachedBlenderWeights } from './quality-cache.ts';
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

/** The forearm is cut into this many rings. */
const RINGS = 12;

/**
 * The fraction of its radius that the narrowest ring of a forearm or wrist keeps, with either hand turned by 150 degrees
 * either way. It is measured on the posed vertices, from the forearm's axis.
 */
export function wrungRadius(character: Character): number {
  const analysis = new Analysis(character);
  const { rig, surface, weights, judged } = analysis;
  const kept = (rig.humanoids[0]?.arms ?? []).filter(hasEnd).flatMap(({ lower, end }) => {
    const [elbow, wrist] = [lower, end].map((bone) => subtract(rig.bones[bone].head, surface.bounds.centre));
    const [axis, { rest }, onArm] = [direction(elbow, wrist), analysis.skinner, carriedBy(rig, lower)];
    const along = (v: number): number => parameterAlong(pointAt(rest, v), elbow, wrist);
    const skin = indicesWhere(
      surface.vertexCount,
      (v) => judged[v] && weightOfSet(weights, v, onArm) > 0.5 && along(v) > 0.2 && along(v) < 1.2,
    );
    const rings = [...groupBy(skin, (v) => Math.round(RINGS * along(v))).values()];
    const radius = (points: ArrayLike<number>, ring: readonly number[]): number =>
      sum(ring.map((v) => surface.areas[v] * length(reject(subtract(pointAt(points, v), elbow), axis))));
    return [150, -150].flatMap((degrees) => {
      const builder = new PoseBuilder(rig);
      builder.turnAbout(end, axis, degrees);
      const posed = analysis.pose(builder.toPose('wrung'));
      return rings.map((ring) => radius(posed, ring) / radius(rest, ring));
    });
  });
  return kept.length > 0 ? Math.min(...kept) : Number.NaN;
}

type Row = [string, ...number[]];

/** A table of the soft-bodied characters at four influences, with the geometric mean of each of its `averaged` columns. */
async function tabulate(
  pattern: string,
  head: readonly string[],
  averaged: number,
  rowOf: (authored: Character, before: Deformation) => Promise<number[]>,
): Promise<void> {
  const rows: Row[] = [];
  for (const file of corpusFiles(pattern)) {
    const authored = atFourInfluences(await readCharacter(file));
    const before = figuresOf(authored);
    if (before.collapse < SOFT_FROM) console.log(`${shortName(file)} is left out: it is rigid.`);
    else rows.push([shortName(file), ...(await rowOf(authored, before))]);
  }
  const means = head.map((_, column) =>
    column < averaged ? geometricMean(rows.map((row) => Number(row[column + 1])).filter(Number.isFinite)) : '',
  );
  printTable(['character', ...head], [...rows, ['geometric mean', ...means]]);
}

const MEASURES = ['collapse', 'stretch', 'crease'] as const;
const ratios = (after: Deformation, before: Deformation): number[] => MEASURES.map((key) => after[key] / before[key]);

/** From the authored weights: each measure against what it was before. */
export function benchHelpers(pattern: string = 'validation/*'): Promise<void> {
  const head = [
    ...MEASURES,
    ...MEASURES.map((name) => `undriven ${name}`),
    'joints',
    'wrist before',
    'wrist after',
    'mixer, ‰ of size',
    'three-vrm, ‰ of size',
  ];
  return tabulate(pattern, head, 6, async (authored, before) => {
    const helped = await helpers(authored);
    const { mixer, constraints } = await gapsInThree(helped);
    return [
      ...ratios(figuresOf(helped), before),
      ...ratios(undrivenFigures(authored, helped), before),
      helped.added.length,
      wrungRadius(authored),
      wrungRadius(helped),
      1000 * mixer,
      1000 * constraints,
    ];
  });
}

/** From our own bind: each measure against that of Blender's automatic weights. */
export function benchHelpersOnBind(pattern: string = 'validation/*'): Promise<void> {
  return tabulate(pattern, [...MEASURES, 'wrist'], 3, async (authored) => {
    const blender = boundByBlender(new Analysis(authored), cachedBlenderWeights);
    if (!blender) return [...MEASURES, 'wrist'].map(() => Number.NaN);
    const helped = await helpers(await bind(withoutWeights(authored)));
    return [...ratios(figuresOf(helped), figuresOf(blender)), wrungRadius(helped)];
  });
}

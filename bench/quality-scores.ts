import type { Analysis } from '../anatomy/analysis.ts';
import { deformingBones } from '../anatomy/rig.ts';
import { indicesWhere } from '../core/numbers.ts';
import { pointAt } from '../core/vector.ts';
import { KdTree } from '../geometry/kd-tree.ts';
import { subMesh } from '../geometry/welded-mesh.ts';
import { measureCrease } from '../metrics/crease.ts';
import { measureSlip } from '../metrics/layers.ts';
import { applyPose, type Posed } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import { measureCollapse } from '../metrics/volume.ts';
import { poseAt } from '../poses/clips.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import type { Character } from '../rig/character.ts';
import { scatterWeights } from '../rig/surface.ts';
import { buildWeights, influenceCount } from '../rig/weights.ts';
import { type BlenderResult, blenderWeights } from './blender.ts';

export const SCORES = ['stretch', 'collapse', 'crease', 'slip', 'drift'] as const;
export type Scores = Record<(typeof SCORES)[number], number>;

/** Poses that the fit never sees: the library's, or each joint at its limits, and two frames of each of six clips. */
export function benchmarkPoses({ character, rig }: Analysis): Pose[] {
  const library = planPoses(character, rig, { clips: false })
    .sets.filter(({ name }) => name !== 'rest')
    .flatMap((set) => set.poses());
  const stride = Math.ceil(character.clips.length / 6);
  const frames = character.clips
    .filter((_, i) => i % stride === 0)
    .flatMap((clip) => [0.3, 0.7].map((share) => poseAt(character, rig, clip, share * clip.duration)));
  return [...library, ...frames];
}

export function withoutWeights(character: Character): Character {
  return { ...character, meshes: character.meshes.map((mesh) => ({ ...mesh, weights: undefined })) };
}

/**
 * Blender's weights at four influences, from whichever scale leaves the fewest vertices bare. Those take
 * their nearest neighbour's. Nothing if it leaves most of the character bare.
 */
export function boundByBlender(
  { character, surface, rig, judged }: Analysis,
  run: typeof blenderWeights = blenderWeights,
): Character | undefined {
  const members = indicesWhere(surface.vertexCount, (v) => judged[v]);
  const patch = subMesh(surface, members);
  let result: BlenderResult | undefined;
  for (const size of [20, 200, 2]) {
    const attempt = result?.bare === 0 ? result : run(patch, deformingBones(rig), surface.bounds, size);
    if (!result || attempt.bare < result.bare) result = attempt;
  }
  const weights = (result as BlenderResult).weights;
  const weighted = indicesWhere(members.length, (v) => influenceCount(weights, v) > 0);
  if (weighted.length < members.length / 2) return undefined;
  const tree = new KdTree(patch.positions, weighted);
  const localOf = new Map(members.map((vertex, local) => [vertex, local]));
  const filled = buildWeights(surface.vertexCount, (row, v) => {
    if (row.addVertex(weights, localOf.get(v) ?? weighted[0]).count === 0)
      row.addVertex(weights, tree.nearest(pointAt(surface.positions, v), 1)[0].index);
    row.limit(4).normalize();
  });
  return scatterWeights(character, surface, filled, (mesh) => mesh.weights !== undefined);
}

/** The mean distance of the skin from where the authored weights put it, as a share of the character's size. */
export function driftOf({ points, pose }: Posed, authored: Analysis): number {
  const { areas, size } = authored.surface;
  const wanted = authored.pose(pose);
  let total = 0;
  for (let v = 0; v < areas.length; v++) {
    const at = 3 * v;
    const gap = Math.hypot(points[at] - wanted[at], points[at + 1] - wanted[at + 1], points[at + 2] - wanted[at + 2]);
    total += areas[v] * authored.judged[v] * gap;
  }
  return total / authored.area / size;
}

/** Means over the poses, of the same figures as the check gives. `torn` counts edges. */
export function score(character: Character, authored: Analysis, poses: readonly Pose[]): Scores & { torn: number } {
  const analysis = authored.with(character);
  const means = { stretch: 0, collapse: 0, crease: 0, slip: 0, drift: 0, torn: 0 };
  for (const pose of poses) {
    const posed = applyPose(analysis, pose);
    const { tally, torn } = measureStretch(posed);
    means.stretch += Math.sqrt(tally.total / analysis.area) / poses.length;
    means.collapse += measureCollapse(posed).tally.total / analysis.area / poses.length;
    means.crease += Math.sqrt(measureCrease(posed).angles.total / analysis.area) / poses.length;
    means.slip += measureSlip(posed).rms / poses.length;
    means.drift += driftOf(posed, authored) / poses.length;
    means.torn += torn.length / poses.length;
  }
  return means;
}

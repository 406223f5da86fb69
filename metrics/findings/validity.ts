// Faults in the stored weights themselves, read from every copy of every vertex.

import type { Analysis } from '../../anatomy/analysis.ts';
import { FACE_ROLES } from '../../anatomy/names.ts';
import { typeOfMesh, verticesOfMesh } from '../../anatomy/parts.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { counted, percent } from '../../core/wording.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { faultAt, sumErrorAt } from '../../rig/weight-faults.ts';
import { jointsInUse } from '../../rig/weight-sets.ts';
import {
  dominantJoint,
  Influences,
  influenceCount,
  maxInfluenceCount,
  type Weights,
  weightDistance,
} from '../../rig/weights.ts';
import type { Misweight } from '../misweights.ts';
import { observeBindPose } from './bind-pose.ts';
import type { Observation } from './observation.ts';
import { observeStoredSkin } from './stored-skin.ts';

function observeMesh(
  { surface, segmentation, rig }: Analysis,
  { name, exactSums }: Mesh,
  weights: Weights,
  mesh: number,
): Observation[] {
  const welded = verticesOfMesh(surface, mesh);
  const about = (copies: readonly number[]): Pick<Observation, 'vertices' | 'bones' | 'mesh'> => ({
    vertices: [...new Set(copies.map((copy) => welded[copy]))],
    bones: copies.length > 0 ? [segmentation.owner[welded[copies[0]]]] : [],
    mesh,
  });
  const faulty = indicesWhere(welded.length, (v) => faultAt(weights, v));
  const bare = faulty.filter((v) => faultAt(weights, v) === 'no weight');
  const invalid = faulty.filter((v) => faultAt(weights, v) !== 'no weight');
  const inexact =
    exactSums && rig.measuresVersion > 1 ? indicesWhere(welded.length, (v) => sumErrorAt(weights, v)) : [];
  const sumError = inexact.reduce((most, v) => Math.max(most, sumErrorAt(weights, v)), 0);
  const kinds = [...new Set(invalid.map((v) => faultAt(weights, v)))].join(', or ');
  const most = maxInfluenceCount(weights);
  const fullest = indicesWhere(welded.length, (v) => influenceCount(weights, v) === most);
  const used = jointsInUse(weights).length;
  const vertices = (count: number): string =>
    `${counted(count, 'vertex', 'vertices')} of ${name} ${count === 1 ? 'has' : 'have'}`;
  return [
    { code: 'unweighted', value: bare.length, ...about(bare), message: `${vertices(bare.length)} no weight.` },
    { code: 'weight-sum', value: invalid.length, ...about(invalid), message: `${vertices(invalid.length)} ${kinds}.` },
    {
      code: 'weight-sum',
      value: inexact.length,
      harmless: true,
      ...about(inexact),
      message: `${vertices(inexact.length)} a sum that misses one by up to ${Number(sumError.toPrecision(2))}, which is more than glTF allows.`,
    },
    {
      code: 'too-many-influences',
      value: most,
      ...about(fullest),
      message: `${vertices(fullest.length)} ${most} influences.`,
    },
    { code: 'over-budget', value: used, ...about([]), message: `${name} uses ${used} bones.` },
  ];
}

/** A mesh with no skin and no bone to carry it is scenery, unless it stands within the character. */
function observeUnbound({ character, surface, types }: Analysis): Observation[] {
  const skinned = character.meshes.filter((mesh) => mesh.weights);
  const { low, high } = boundsOf(...skinned.map((mesh) => mesh.positions));
  const margin = 0.02 * surface.size;
  return character.meshes.flatMap((mesh, index): Observation[] => {
    if (mesh.weights || mesh.parentJoint !== undefined || typeOfMesh(surface, types, index) === 'skip') return [];
    const bounds = boundsOf(mesh.positions);
    const within = bounds.centre.every(
      (value, axis) => value > low[axis] + (axis === 1 ? margin : -margin) && value < high[axis] + 5 * margin,
    );
    if (skinned.length > 0 && (!within || surface.strayMeshes.includes(index))) return [];
    return [
      {
        code: 'unweighted',
        value: vertexCountOf(mesh),
        bones: [],
        vertices: [...new Set(verticesOfMesh(surface, index))],
        mesh: index,
        message: `${mesh.name} is not bound at all.`,
      },
    ];
  });
}

function observeSeams({ character, surface, rig, weights: welded }: Analysis): Observation[] {
  const splits = new Map<number, Misweight>();
  const difference = new Influences();
  character.meshes.forEach(({ weights }, mesh) => {
    verticesOfMesh(surface, mesh).forEach((vertex, copy) => {
      if (!weights || surface.firstCopy[vertex] === surface.meshStart[mesh] + copy) return;
      const gap = weightDistance(weights, copy, welded, vertex) / 2;
      if (
        gap < 0.005 ||
        gap <= (splits.get(vertex)?.weight ?? 0) ||
        influenceCount(welded, vertex) === 0 ||
        faultAt(weights, copy)
      )
        return;
      difference.clear().addVertex(weights, copy).addVertex(welded, vertex, -1).sort();
      const bones = [difference.joints[0], difference.joints[difference.count - 1]];
      // Lips and eyelids meet edge to edge, and are meant to part.
      const opens =
        bones.some((bone) => FACE_ROLES.includes(rig.bones[bone].role)) &&
        bones.every((bone) => ['head', ...FACE_ROLES].includes(rig.bones[bone].role));
      if (!opens) splits.set(vertex, { vertex, weight: gap, holder: bones[0], owner: bones[1] });
    });
  });
  const misweights = [...splits.values()].sort((a, b) => b.weight - a.weight);
  if (misweights.length === 0) return [];
  const [{ vertex, weight: gap, holder, owner }] = misweights;
  const bones = [...new Set([holder, owner, dominantJoint(welded, vertex)])];
  // Copies that differ a little at one vertex open no edge from end to end.
  const harmless = misweights.length === 1 && gap < 0.5;
  const message = `The copies of ${counted(splits.size, 'seam vertex', 'seam vertices')} disagree, by up to ${percent(gap)} of their weight.`;
  return [
    {
      code: 'seam-split',
      value: gap,
      bones,
      vertices: misweights.map((split) => split.vertex),
      misweights,
      harmless,
      message,
    },
  ];
}

/**
 * Missing and invalid weights, budgets, open seams, and faults in the stored skin and the bind pose.
 * @example const observations = observeValidity(analysis);
 */
export function observeValidity(analysis: Analysis): Observation[] {
  const meshes = analysis.character.meshes.flatMap((mesh, index) =>
    mesh.weights ? observeMesh(analysis, mesh, mesh.weights, index) : [],
  );
  return [
    ...meshes,
    ...observeUnbound(analysis),
    ...observeSeams(analysis),
    ...observeStoredSkin(analysis),
    ...observeBindPose(analysis),
  ];
}

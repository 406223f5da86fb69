import { FACE_ROLES } from '../../anatomy/names.ts';
import { deformingBones, deformingParent, type Rig } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import type { Work } from '../../core/work.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { subMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { carryBack, LEAST_FOR_PROXY, makeProxy } from '../shared/proxy.ts';
import { fillFromNearest } from '../shared/sampling.ts';
import { restoreBones, smoothWeights } from '../shared/smoothing.ts';
import { tightenWeights } from '../shared/tightening.ts';
import { envelopeWeights } from './envelope.ts';
import { heatWeights } from './heat.ts';
import type { BindValues } from './options.ts';
import { voxelWeights } from './voxel.ts';

/** Fills what a method leaves bare from the surface round it, or else from the envelopes. */
export function withoutGaps(patch: WeldedMesh, rig: Rig, weights: Weights): Weights {
  let envelope: Weights | undefined;
  return fillFromNearest(patch, weights, (row, v) => {
    envelope ??= envelopeWeights(patch, rig);
    row.addVertex(envelope, v);
  });
}

async function solveWhole(patch: WeldedMesh, rig: Rig, settings: BindValues, work: Work): Promise<Weights> {
  const bones = deformingBones(rig);
  if (settings.method === 'envelope') return envelopeWeights(patch, rig);
  if (settings.method !== 'voxel') return heatWeights(patch, bones, rig.size, work);
  const weights = voxelWeights(patch, bones, rig.size, settings.voxelResolution, settings.voxelFalloff);
  if (weights.values.length === 0 && !settings.splitParts)
    throw new RangeError('no bone lies within the volume of the mesh');
  return withoutGaps(patch, rig, weights);
}

async function solveByShell(patch: WeldedMesh, rig: Rig, settings: BindValues, work: Work): Promise<Weights> {
  const members = groupByKey(patch.shellOf, patch.shells.length);
  const solved: Weights[] = [];
  for (const shell of range(patch.shells.length)) {
    const part = subMesh(patch, [...neighboursOf(members, shell)]);
    const voxelResolution = Math.max(
      16,
      Math.round(settings.voxelResolution * Math.min(1, Math.sqrt(part.totalArea) / rig.size)),
    );
    solved.push(
      part.triangles.length > 0
        ? await solveWhole(part, rig, { ...settings, voxelResolution }, { signal: work.signal })
        : buildWeights(1, () => undefined),
    );
  }
  const taken = patch.shells.map(() => 0);
  return buildWeights(patch.vertexCount, (row, v) =>
    row.addVertex(solved[patch.shellOf[v]], taken[patch.shellOf[v]]++),
  );
}

/** The first weights of a method, before mesh types, tightening, smoothing and the limit. */
export async function solveByMethod(patch: WeldedMesh, rig: Rig, settings: BindValues, work: Work): Promise<Weights> {
  if (settings.method === 'blank') {
    const root = deformingBones(rig).find(({ index }) => deformingParent(rig, index) < 0)?.index ?? 0;
    return buildWeights(patch.vertexCount, (row) => row.add(root, 1));
  }
  const solve = settings.splitParts ? solveByShell : solveWhole;
  if (!settings.proxy || patch.vertexCount < LEAST_FOR_PROXY)
    return withoutGaps(patch, rig, await solve(patch, rig, settings, work));
  const proxy = await makeProxy(patch, 0.1);
  return withoutGaps(patch, rig, carryBack(patch, proxy, await solve(proxy.patch, rig, settings, work)));
}

/** Tightening and smoothing, which face bones are kept out of. */
export function refine(patch: WeldedMesh, rig: Rig, start: Weights, settings: BindValues): Weights {
  const byDefault = settings.method === 'heat-map';
  let weights = start;
  if (settings.tighten ?? (byDefault || settings.preset || settings.sections))
    weights = tightenWeights(patch, rig, weights, settings);
  if (settings.smooth ?? byDefault)
    weights = smoothWeights(patch.topology, weights, { passes: settings.smoothPasses, factor: settings.smoothFactor });
  if (weights === start || settings.protectFace === false) return weights;
  const before = new Influences();
  return mapWeights(weights, (row, v) =>
    restoreBones(row, before.clear().addVertex(start, v), (joint) => FACE_ROLES.includes(rig.bones[joint].role)),
  );
}

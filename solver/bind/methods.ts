import { FACE_ROLES } from '../../anatomy/names.ts';
import { deformingBones, deformingParent } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { rigSurface } from '../../anatomy/rigged-surface.ts';
import { range } from '../../core/numbers.ts';
import type { Work } from '../../core/work.ts';
import { SolveError } from '../../geometry/cholesky.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { subMesh } from '../../geometry/welded-mesh.ts';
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
export function withoutGaps(rigged: RiggedSurface, weights: Weights): Weights {
  const { surface } = rigged;
  let envelope: Weights | undefined;
  return fillFromNearest(surface, weights, (row, v) => {
    envelope ??= envelopeWeights(rigged);
    row.addVertex(envelope, v);
  });
}

async function solveWhole(rigged: RiggedSurface, settings: BindValues, work: Work): Promise<Weights> {
  const { surface, rig } = rigged;
  const bones = deformingBones(rig);
  if (settings.method === 'envelope') return envelopeWeights(rigged);
  if (settings.method !== 'voxel') return heatWeights(surface, bones, rig.size, work);
  const weights = voxelWeights(surface, bones, rig.size, settings.voxelResolution, settings.voxelFalloff);
  if (weights.values.length === 0 && !settings.splitParts)
    throw new SolveError('no bone lies within the volume of the mesh');
  return withoutGaps(rigged, weights);
}

async function solveByShell(rigged: RiggedSurface, settings: BindValues, work: Work): Promise<Weights> {
  const { surface, rig } = rigged;
  const members = groupByKey(surface.shellOf, surface.shells.length);
  const solved: Weights[] = [];
  for (const shell of range(surface.shells.length)) {
    const part = subMesh(surface, [...neighboursOf(members, shell)]);
    const voxelResolution = Math.max(
      16,
      Math.round(settings.voxelResolution * Math.min(1, Math.sqrt(part.totalArea) / rig.size)),
    );
    solved.push(
      part.triangles.length > 0
        ? await solveWhole(rigSurface(part, rig), { ...settings, voxelResolution }, { signal: work.signal })
        : buildWeights(1, () => undefined),
    );
  }
  const taken = surface.shells.map(() => 0);
  return buildWeights(surface.vertexCount, (row, v) =>
    row.addVertex(solved[surface.shellOf[v]], taken[surface.shellOf[v]]++),
  );
}

/** The first weights of a method, before mesh types, tightening, smoothing and the limit. */
export async function solveByMethod(rigged: RiggedSurface, settings: BindValues, work: Work): Promise<Weights> {
  const { surface, rig } = rigged;
  if (settings.method === 'blank') {
    const root = deformingBones(rig).find(({ index }) => deformingParent(rig, index) < 0)?.index ?? 0;
    return buildWeights(surface.vertexCount, (row) => row.add(root, 1));
  }
  const solve = settings.splitParts ? solveByShell : solveWhole;
  if (!settings.proxy || surface.vertexCount < LEAST_FOR_PROXY)
    return withoutGaps(rigged, await solve(rigged, settings, work));
  const proxy = await makeProxy(surface, 0.1);
  return withoutGaps(rigged, carryBack(surface, proxy, await solve(rigSurface(proxy.surface, rig), settings, work)));
}

/** Tightening and smoothing, which face bones are kept out of. */
export function refine(rigged: RiggedSurface, start: Weights, settings: BindValues): Weights {
  const { surface, rig } = rigged;
  const byDefault = settings.method === 'heat-map';
  let weights = start;
  if (settings.tighten ?? (byDefault || settings.preset || settings.sections))
    weights = tightenWeights(rigged, weights, settings);
  if (settings.smooth ?? byDefault)
    weights = smoothWeights(surface.topology, weights, {
      passes: settings.smoothPasses,
      factor: settings.smoothFactor,
    });
  if (weights === start || settings.protectFace === false) return weights;
  const before = new Influences();
  return mapWeights(weights, (row, v) =>
    restoreBones(row, before.clear().addVertex(start, v), (joint) => FACE_ROLES.includes(rig.bones[joint].role)),
  );
}

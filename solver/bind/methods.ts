import { findClothBones } from '../../anatomy/cloth-bones.ts';
import { findLining } from '../../anatomy/lining.ts';
import { FACE_ROLES } from '../../anatomy/names.ts';
import type { TypeOf } from '../../anatomy/pieces.ts';
import { deformingBones, deformingParent } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { rigSurface } from '../../anatomy/rigged-surface.ts';
import { range } from '../../core/numbers.ts';
import { poolFor, runAbortably, type Work } from '../../core/work.ts';
import { SolveError } from '../../geometry/cholesky.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { subMesh } from '../../geometry/welded-mesh.ts';
import type { Integers } from '../../kernels/host.ts';
import { OutOfMemoryError } from '../../kernels/host.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';
import type { Weights } from '../../rig/weights.ts';
import { buildWeights, Influences, mapWeights } from '../../rig/weights.ts';
import { solveHands } from '../fingers/hand-weights.ts';
import { trainingPoses, withClipFrames } from '../fit/training-poses.ts';
import { carryBack, LEAST_FOR_PROXY, makeProxy, PROXY_FROM, warmUpSimplifier } from '../shared/proxy.ts';
import { restoreBones, smoothWeights } from '../shared/smoothing.ts';
import { tightenWeights } from '../shared/tightening.ts';
import { hangOnOwnBones } from './cloth-weights.ts';
import { envelopeWeights, withoutGaps } from './envelope.ts';
import { heatWeights, prepareForHeat } from './heat.ts';
import { holdProps } from './held-props.ts';
import type { BindValues } from './options.ts';
import { solveOuterWall } from './outer-wall.ts';
import { applyTypeRules } from './type-rules.ts';
import { voxelWeights } from './voxel.ts';

/** What a method knows of the character beside its surface. Vertices are those of the surface that is solved. */
export interface BindJob {
  readonly character: Character;
  readonly settings: BindValues;
  readonly ranges: RangeOptions | undefined;
  readonly typeOf: TypeOf;
  /** An index into MESH_TYPES for each vertex: that of `body` wherever the type was only assumed. */
  readonly statedTypes: Integers;
}

interface Method {
  /** Weights for every vertex, with any number of influences. It throws a `SolveError` if it has no answer. */
  readonly solve: (rigged: RiggedSurface, job: BindJob, work: Work) => Promise<Weights>;
  /** Starts what the solve will want, so that it gets ready while the mesh is welded. */
  readonly prepare?: (vertexCount: number, work: Work) => void | Promise<void>;
  /** The steps after the solve. A method that obeys the mesh types by itself needs no `type-rules`. */
  readonly finish: readonly ('refine' | 'type-rules')[];
  /** It tightens and smooths unless it is told not to. */
  readonly refinesByDefault?: boolean;
}

type Solve = (rigged: RiggedSurface, settings: BindValues, work: Work) => Weights | Promise<Weights>;

async function solveByShell(rigged: RiggedSurface, settings: BindValues, work: Work, solve: Solve): Promise<Weights> {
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
        ? await solve(rigSurface(part, rig), { ...settings, voxelResolution }, { signal: work.signal })
        : buildWeights(1, () => undefined),
    );
  }
  const taken = surface.shells.map(() => 0);
  return buildWeights(surface.vertexCount, (row, v) =>
    row.addVertex(solved[surface.shellOf[v]], taken[surface.shellOf[v]]++),
  );
}

/** Runs a plain solve on the whole surface, on each shell or on a proxy, as the options ask. */
function onSurface(solve: Solve): Method['solve'] {
  return async (rigged, { settings }, work) => {
    const { surface, rig } = rigged;
    const run = async (part: RiggedSurface): Promise<Weights> =>
      settings.splitParts ? solveByShell(part, settings, work, solve) : solve(part, settings, work);
    if (!settings.proxy || surface.vertexCount < LEAST_FOR_PROXY) return withoutGaps(rigged, await run(rigged));
    const proxy = await makeProxy(surface, 0.1, poolFor(surface.vertexCount, work));
    return withoutGaps(rigged, await carryBack(proxy, await run(rigSurface(proxy.surface, rig))));
  };
}

const solveHeat = onSurface(({ surface, rig }, _settings, work) =>
  heatWeights(surface, deformingBones(rig), rig.size, work),
);

const solveVoxels = onSurface(async (rigged, { voxelResolution, voxelFalloff, splitParts }, work) => {
  const { surface, rig } = rigged;
  const weights = await runAbortably(
    voxelWeights(surface, deformingBones(rig), rig.size, voxelResolution, voxelFalloff),
    work,
  );
  if (weights.values.length === 0 && !splitParts) throw new SolveError('no bone lies within the volume of the mesh');
  return withoutGaps(rigged, weights);
});

async function solveFit(
  rigged: RiggedSurface,
  { character, settings, typeOf, ranges }: BindJob,
  work: Work,
): Promise<Weights> {
  const { fitWeights } = await import('../fit/fit.ts');
  const { maxInfluences: limit, splitParts, proxy, fitClips, preserveVolume } = settings;
  const cloth = findClothBones(rigged, typeOf);
  const body = cloth?.body ?? rigged;
  const training = trainingPoses(body.rig, ranges);
  const poses = fitClips ? withClipFrames(training, character, rigged.rig) : training;
  const skinning = (preserveVolume ?? character.skinning === 'dual-quaternion') ? 'dual-quaternion' : 'linear';
  const fitted = await fitWeights(body, { typeOf, poses, limit, skinning, splitParts, proxy, ranges }, work);
  const dressed = holdProps(rigged, cloth ? hangOnOwnBones(cloth, fitted, limit) : fitted);
  if (!rigged.rig.faces.some(({ jaw, eyes }) => jaw || eyes.length > 0)) return dressed;
  const { fitFaces } = await import('./face.ts');
  return fitFaces(rigged, typeOf, dressed, limit);
}

async function prepareForFit(vertexCount: number): Promise<void> {
  if (vertexCount > PROXY_FROM) await warmUpSimplifier();
}

/** The name of a bind method. */
export type BindMethod = 'fit' | 'heat' | 'heat-map' | 'envelope' | 'voxel' | 'blank';

const METHODS: Record<BindMethod, Method> = {
  fit: { solve: solveFit, prepare: prepareForFit, finish: ['refine'] },
  heat: { solve: solveHeat, prepare: prepareForHeat, finish: ['refine', 'type-rules'] },
  'heat-map': { solve: solveHeat, prepare: prepareForHeat, finish: ['refine', 'type-rules'], refinesByDefault: true },
  envelope: { solve: onSurface(envelopeWeights), finish: ['refine', 'type-rules'] },
  voxel: {
    // Voxels are too coarse to keep fingers apart.
    solve: async (rigged, job, work) =>
      solveHands(
        rigged,
        await solveVoxels(rigged, job, work),
        rigged.rig.hands,
        job.settings.maxInfluences,
        job.ranges,
      ),
    finish: ['refine', 'type-rules'],
  },
  blank: {
    solve: async ({ surface, rig }) => {
      const root = deformingBones(rig).find(({ index }) => deformingParent(rig, index) < 0)?.index ?? 0;
      return buildWeights(surface.vertexCount, (row) => row.add(root, 1));
    },
    finish: [],
  },
};

/** The names of all methods. */
export const BIND_METHODS = Object.keys(METHODS) as readonly BindMethod[];

/** Tightening and smoothing, which face bones are kept out of. */
function refine(rigged: RiggedSurface, start: Weights, settings: BindValues): Weights {
  const { surface, rig } = rigged;
  const byDefault = METHODS[settings.method].refinesByDefault;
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

function solveWhole({ solve }: Method, rigged: RiggedSurface, job: BindJob, work: Work): Promise<Weights> {
  const lining = job.settings.method === 'blank' ? undefined : findLining(rigged.surface, rigged.rig);
  if (!lining) return solve(rigged, job, work);
  return solveOuterWall(rigged, lining, (wall, vertices) => {
    const statedTypes = vertices.map((v) => job.statedTypes[v]);
    return solve(wall, { ...job, statedTypes, typeOf: (v) => job.typeOf(vertices[v]) }, work);
  });
}

function finishWeights(
  rigged: RiggedSurface,
  solved: Weights,
  { finish }: Method,
  { settings, statedTypes }: BindJob,
): Weights {
  const refined = finish.includes('refine') ? refine(rigged, solved, settings) : solved;
  return finish.includes('type-rules') ? applyTypeRules(rigged.surface, rigged.rig, refined, statedTypes) : refined;
}

/**
 * Starts what a method will want on a mesh of this size.
 * @example await prepareMethod('heat', vertexCount, work);
 */
export async function prepareMethod(method: BindMethod, vertexCount: number, work: Work): Promise<void> {
  await METHODS[method].prepare?.(vertexCount, work);
}

/**
 * Runs the chosen method. If it fails, returns envelope weights with the reason as `failure`.
 * @example const { weights, failure } = await solveByMethod(rigged, job, work);
 */
export async function solveByMethod(
  rigged: RiggedSurface,
  job: BindJob,
  work: Work,
): Promise<{ weights: Weights; failure?: string }> {
  const method = METHODS[job.settings.method];
  try {
    return { weights: finishWeights(rigged, await solveWhole(method, rigged, job, work), method, job) };
  } catch (error) {
    if (!(error instanceof SolveError || error instanceof OutOfMemoryError)) throw error;
    return { weights: finishWeights(rigged, envelopeWeights(rigged), METHODS.envelope, job), failure: error.message };
  }
}

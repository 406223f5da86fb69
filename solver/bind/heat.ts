// Bone heat: Baran and Popović 2007, "Automatic Rigging and Animation of 3D Characters".

import type { Bone } from '../../anatomy/rig.ts';
import type { Visibility, VisibilityInput } from '../../anatomy/visibility.ts';
import { findNearestBones, maxDetourRatio, NEAREST_BONES_TASK, visibilityInput } from '../../anatomy/visibility.ts';
import { range } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { beginStage, poolFor, startTask, type TaskPool, type Work, yieldToSignal } from '../../core/work.ts';
import { boundsOf, frameOf } from '../../geometry/bounds.ts';
import { cotangentLaplacian, type SparseMatrix, subMatrix } from '../../geometry/laplacian.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { factorSymbolically, type SymbolicFactor } from '../../geometry/symbolic-factor.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { kernels } from '../../kernels/arena.ts';
import { MAX_TIES } from '../../kernels/generated/layout.ts';
import { replaceWeights, weightedTriangles } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { fillFromNearest } from '../shared/sampling.ts';

/** The parameters of bone heat. */
export interface HeatSettings {
  /** A vertex at distance d is tied to its bone by a penalty of `heat` / d². More makes the joints sharper. */
  readonly heat: number;
  /** Weights under this ramp down, to zero at half of it. */
  readonly fade: number;
  /**
   * A shell that sees a bone from less than this fraction of its area takes its weights from the nearest other surface.
   */
  readonly minVisibleFraction: number;
  /** Ignore a bone that was chosen only because the normal rules out much nearer ones, as on the inside of a belt. */
  readonly rejectDetours?: boolean;
  /** Ignore a bone, given by its index in the rig, that a vertex sees but cannot belong to. */
  readonly rejects?: (vertex: number, bone: number) => boolean;
}

/** The parameters of the `heat` and `heat-map` methods. */
export const HEAT_SETTINGS: HeatSettings = { heat: 4, fade: 0.05, minVisibleFraction: 0.1 };

/** One worker gains nothing: it would start while V8 still compiles the kernels, and the caller would wait for it. */
function poolForRays(vertexCount: number, work: Work): TaskPool | undefined {
  const pool = poolFor(vertexCount, work);
  return pool && pool.size > 1 ? pool : undefined;
}

/**
 * Starts the worker threads early, if the mesh is large enough to use them.
 * @example prepareForHeat(vertexCount, work);
 */
export function prepareForHeat(vertexCount: number, work: Work): void {
  poolForRays(vertexCount, work)?.prepare(NEAREST_BONES_TASK);
}

function startVisibility(input: VisibilityInput, work: Work): () => Promise<Visibility> {
  const pool = poolForRays(input.to, work);
  if (!pool) return async (): Promise<Visibility> => findNearestBones(input);
  // The calling thread casts no rays: it does the symbolic factorisation meanwhile.
  const cut = (part: number): number => Math.floor((input.to * part) / pool.size);
  const slice = (part: number): VisibilityInput => ({ ...input, from: cut(part), to: cut(part + 1) });
  const parts = range(pool.size).map((part) => startTask(NEAREST_BONES_TASK, slice(part), pool));
  return async (): Promise<Visibility> => {
    const visibility = { seen: new Int16Array(MAX_TIES * input.to), distances: new Float32Array(input.to) };
    (await Promise.all(parts.map((finish) => finish()))).forEach(({ seen, distances }, part) => {
      visibility.seen.set(seen, MAX_TIES * cut(part));
      visibility.distances.set(distances, cut(part));
    });
    return visibility;
  };
}

function dropDetours(surface: WeldedMesh, bones: readonly Bone[], { seen }: Visibility): void {
  const detour = maxDetourRatio(surface);
  const segments = new SegmentSet(bones);
  for (let v = 0; v < surface.vertexCount; v++) {
    const least = seen[MAX_TIES * v] < 0 ? Infinity : segments.measure(pointAt(surface.positions, v));
    if (segments.distanceTo(seen[MAX_TIES * v]) > detour * least) seen[MAX_TIES * v] = -1;
  }
}

function shellsWithVisibleBones(surface: WeldedMesh, { seen }: Visibility, minVisibleFraction: number): boolean[] {
  const visible = [...kernels.visibleAreas(seen, surface.areas, surface.shellOf, surface.shells.length)];
  const hasVisibleBone = visible.map((area, shell) => area > minVisibleFraction * surface.shells[shell].area);
  return hasVisibleBone.includes(true) ? hasVisibleBone : visible.map((area) => area > 0);
}

/** Diffuses weights over occluded shells from the closest solved surface, with an inverse-square penalty. */
function fillOccludedShells(
  surface: WeldedMesh,
  laplacian: SparseMatrix,
  solved: Weights,
  occluded: Int32Array,
  size: number,
): Weights {
  const { positions, triangles, areas } = surface;
  const { penalty, rows, columns, values } = kernels.borrowedSources(
    positions,
    weightedTriangles(triangles, solved),
    frameOf(boundsOf(positions)),
    areas,
    occluded,
    solved.offsets,
    solved.joints,
    solved.values,
    0.01 * size,
  );
  return replaceWeights(
    solved,
    occluded,
    diffuse(subMatrix(laplacian, occluded), { penalty, sources: { rows, columns, values }, fade: 0.01 }),
  );
}

/**
 * Bone heat weights for every vertex, with any number of influences. `size` is the character's, in metres.
 * @example const weights = await heatWeights(surface, deformingBones(rig), rig.size);
 */
export async function heatWeights(
  surface: WeldedMesh,
  bones: readonly Bone[],
  size: number,
  work: Work = {},
  settings: HeatSettings = HEAT_SETTINGS,
): Promise<Weights> {
  await yieldToSignal(work);
  beginStage(work, 'looking for bones', 0);
  const awaitVisibility = startVisibility(visibilityInput(surface, bones, size), work);
  const laplacian = cotangentLaplacian(surface.positions, surface.topology);
  const symbolic = factorSymbolically(laplacian);
  const visibility = await awaitVisibility();
  if (settings.rejectDetours) dropDetours(surface, bones, visibility);
  const [{ seen }, { rejects }] = [visibility, settings];
  for (let at = 0; rejects && at < seen.length; at += MAX_TIES)
    if (seen[at] >= 0 && rejects(at / MAX_TIES, bones[seen[at]].index)) seen[at] = -1;

  await yieldToSignal(work);
  beginStage(work, 'spreading heat', 0.5);
  return spreadHeat(surface, bones, size, { visibility, laplacian, symbolic }, settings);
}

/**
 * `heatWeights` on the calling thread, for callers that cannot wait.
 * @example const weights = heatWeightsAtOnce(surface, deformingBones(rig), rig.size);
 */
export function heatWeightsAtOnce(surface: WeldedMesh, bones: readonly Bone[], size: number): Weights {
  const visibility = findNearestBones(visibilityInput(surface, bones, size));
  const laplacian = cotangentLaplacian(surface.positions, surface.topology);
  return spreadHeat(surface, bones, size, { visibility, laplacian }, HEAT_SETTINGS);
}

function spreadHeat(
  surface: WeldedMesh,
  bones: readonly Bone[],
  size: number,
  { visibility, laplacian, symbolic }: { visibility: Visibility; laplacian: SparseMatrix; symbolic?: SymbolicFactor },
  settings: HeatSettings,
): Weights {
  const hasVisibleBone = shellsWithVisibleBones(surface, visibility, settings.minVisibleFraction);
  const joints = bones.map(({ index }) => index);
  const { penalty, rows, columns, values, occluded } = kernels.heatSources(
    visibility.seen,
    visibility.distances,
    surface.areas,
    surface.shellOf,
    Uint8Array.from(hasVisibleBone, Number),
    joints,
    settings.heat,
    1e-5 * size,
  );
  const solved = diffuse(laplacian, { penalty, sources: { rows, columns, values }, symbolic, fade: settings.fade });
  let segments: SegmentSet | undefined;
  return fillFromNearest(
    surface,
    occluded.length > 0 ? fillOccludedShells(surface, laplacian, solved, occluded, size) : solved,
    (row, v) => {
      segments ??= new SegmentSet(bones);
      row.add(bones[segments.nearest(pointAt(surface.positions, v))].index, 1);
    },
  );
}

// Bone heat: Baran and Popović 2007, "Automatic Rigging and Animation of 3D Characters".

import type { Bone } from '../../anatomy/rig.ts';
import type { Visibility, VisibilityInput } from '../../anatomy/visibility.ts';
import { findNearestBones, maxDetourRatio, NEAREST_BONES_TASK, visibilityInput } from '../../anatomy/visibility.ts';
import { range } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { beginStage, type TaskPool, type Work } from '../../core/work.ts';
import { boundsOf, frameOf } from '../../geometry/bounds.ts';
import { cotangentLaplacian, type SparseMatrix, subMatrix } from '../../geometry/laplacian.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { factorSymbolically } from '../../geometry/symbolic-factor.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { kernels } from '../../kernels/arena.ts';
import { MAX_TIES } from '../../kernels/generated/layout.ts';
import { replaceWeights, weightedTriangles } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { fillFromNearest } from '../shared/sampling.ts';

export interface HeatSettings {
  /** A vertex at distance d is held to its bone by `heat` / d². More makes the joints sharper. */
  readonly heat: number;
  /** Weights under this fade, and are gone at half of it. */
  readonly fade: number;
  /** A shell of which less than this share sees a bone takes its weights from the surface round it. */
  readonly leastSight: number;
  /** Ignore a bone that a vertex only sees because it faces away from all nearer ones, as the inside of a belt does. */
  readonly doubts?: boolean;
}

export const HEAT_SETTINGS: HeatSettings = { heat: 4, fade: 0.05, leastSight: 0.1 };

/** With fewer vertices or workers than this, starting and feeding them costs more than it saves. */
const THREADED_FROM = { vertices: 40_000, workers: 2 };

function poolFor(vertexCount: number, { pool }: Work): TaskPool | undefined {
  return pool && pool.size >= THREADED_FROM.workers && vertexCount >= THREADED_FROM.vertices ? pool : undefined;
}

export function prepareForHeat(vertexCount: number, work: Work): void {
  poolFor(vertexCount, work)?.prepare(NEAREST_BONES_TASK);
}

function startLooking(input: VisibilityInput, work: Work): () => Promise<Visibility> {
  const pool = poolFor(input.to, work);
  if (!pool) return async (): Promise<Visibility> => findNearestBones(input);
  // The caller takes no share: it orders the matrix meanwhile.
  const cut = (part: number): number => Math.floor((input.to * part) / pool.size);
  const slice = (part: number): VisibilityInput => ({ ...input, from: cut(part), to: cut(part + 1) });
  const parts = Promise.all(range(pool.size).map((part) => pool.run(NEAREST_BONES_TASK, slice(part))));
  return async (): Promise<Visibility> => {
    const sight = { seen: new Int16Array(MAX_TIES * input.to), distances: new Float32Array(input.to) };
    (await parts).forEach(({ seen, distances }, part) => {
      sight.seen.set(seen, MAX_TIES * cut(part));
      sight.distances.set(distances, cut(part));
    });
    return sight;
  };
}

function dropDoubtful(surface: WeldedMesh, bones: readonly Bone[], { seen }: Visibility): void {
  const detour = maxDetourRatio(surface);
  const segments = new SegmentSet(bones);
  for (let v = 0; v < surface.vertexCount; v++) {
    const least = seen[MAX_TIES * v] < 0 ? Infinity : segments.measure(pointAt(surface.positions, v));
    if (segments.distanceTo(seen[MAX_TIES * v]) > detour * least) seen[MAX_TIES * v] = -1;
  }
}

function findSighted(surface: WeldedMesh, { seen }: Visibility, leastSight: number): boolean[] {
  const seeing = [...kernels.seeingAreas(seen, surface.areas, surface.shellOf, surface.shells.length)];
  const sighted = seeing.map((area, shell) => area > leastSight * surface.shells[shell].area);
  return sighted.includes(true) ? sighted : seeing.map((area) => area > 0);
}

/** Blind shells are held to the weights of the nearest solved surface, the more firmly the nearer it is. */
function coverBlindShells(
  surface: WeldedMesh,
  laplacian: SparseMatrix,
  solved: Weights,
  blind: Int32Array,
  size: number,
): Weights {
  const { positions, triangles, areas } = surface;
  const { attraction, rows, columns, values } = kernels.borrowedSources(
    positions,
    weightedTriangles(triangles, solved),
    frameOf(boundsOf(positions)),
    areas,
    blind,
    solved.offsets,
    solved.joints,
    solved.values,
    0.01 * size,
  );
  return replaceWeights(
    solved,
    blind,
    diffuse(subMatrix(laplacian, blind), { attraction, sources: { rows, columns, values }, fade: 0.01 }),
  );
}

/** Weights for every vertex of a surface, with any number of influences. */
export async function heatWeights(
  surface: WeldedMesh,
  bones: readonly Bone[],
  size: number,
  work: Work = {},
  settings: HeatSettings = HEAT_SETTINGS,
): Promise<Weights> {
  beginStage(work, 'looking for bones', 0);
  const look = startLooking(visibilityInput(surface, bones, size), work);
  const laplacian = cotangentLaplacian(surface.positions, surface.topology);
  const plan = factorSymbolically(laplacian);
  const sight = await look();
  if (settings.doubts) dropDoubtful(surface, bones, sight);

  beginStage(work, 'spreading heat', 0.5);
  const sighted = findSighted(surface, sight, settings.leastSight);
  const joints = bones.map(({ index }) => index);
  const { attraction, rows, columns, values, blind } = kernels.heatSources(
    sight.seen,
    sight.distances,
    surface.areas,
    surface.shellOf,
    Uint8Array.from(sighted, Number),
    joints,
    settings.heat,
    1e-5 * size,
  );
  const solved = diffuse(laplacian, { attraction, sources: { rows, columns, values }, plan, fade: settings.fade });
  let segments: SegmentSet | undefined;
  return fillFromNearest(
    surface,
    blind.length > 0 ? coverBlindShells(surface, laplacian, solved, blind, size) : solved,
    (row, v) => {
      segments ??= new SegmentSet(bones);
      row.add(bones[segments.nearest(pointAt(surface.positions, v))].index, 1);
    },
  );
}

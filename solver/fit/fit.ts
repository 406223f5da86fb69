import type { MeshType } from '../../anatomy/parts.ts';
import { findPieces, type TypeOf } from '../../anatomy/pieces.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { rigSurface } from '../../anatomy/rigged-surface.ts';
import { beginStage, type Work } from '../../core/work.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { Pose } from '../../poses/pose.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Skinning } from '../../rig/character.ts';
import { mapWeights, type Weights, weightDistance } from '../../rig/weights.ts';
import { withoutGaps } from '../bind/envelope.ts';
import { fusedHands, solveHands } from '../fingers/hand-weights.ts';
import { carryBack, LEAST_FOR_PROXY, makeProxy } from '../shared/proxy.ts';
import { smoothWeights } from '../shared/smoothing.ts';
import { evenShouldersAndHips } from './even-sides.ts';
import { applyCaps, capsOf, initialWeights, settlePieces, withoutIslands } from './initial-weights.ts';
import { FIT_SETTINGS, WeightOptimiser } from './optimiser.ts';
import { limitSymmetrically } from './symmetry.ts';

/** A mesh with more vertices than the first figure is fitted on a proxy with about the second. */
const PROXY_FROM = 30_000;
const PROXY_SIZE = 12_000;
/** Steps with spare candidates, then steps within the influence limit. */
const WIDE_STEPS = 96;
const LIMITED_STEPS = 48;

/** The training poses and constraints of a fit. `limit` is the most influences per vertex. */
export interface FitInput {
  readonly typeOf: TypeOf;
  readonly poses: readonly Pose[];
  readonly limit: number;
  readonly ranges?: RangeOptions | undefined;
  readonly skinning: Skinning;
  /** Ignore contacts between shells. */
  readonly splitParts?: boolean | undefined;
  /** By default, only a dense mesh gets one. */
  readonly proxy?: boolean | undefined;
}

/**
 * Up to `count` candidate joints for each vertex: its own, then those of its two-ring, so that a blend can widen.
 * @example const candidates = widenCandidates(surface, weights, () => true, 6);
 */
export function widenCandidates(
  surface: WeldedMesh,
  weights: Weights,
  isFree: (vertex: number) => unknown,
  count: number,
): Weights {
  const spread = smoothWeights(surface.topology, weights, { passes: 2, factor: 0.8, moves: isFree });
  return mapWeights(spread, (row, v) => row.addVertex(weights, v, 1000).limit(count));
}

const statedType =
  (typeOf: TypeOf) =>
  (vertex: number): MeshType | undefined =>
    typeOf(vertex).stated ? typeOf(vertex).type : undefined;

async function fitDirectly(
  rigged: RiggedSurface,
  { typeOf, poses, limit, skinning, splitParts }: FitInput,
  work: Work,
): Promise<Weights> {
  const { surface, rig } = rigged;
  const pieces = findPieces(rigged, typeOf);
  const cap = capsOf(rigged, pieces);
  const first = await initialWeights(rigged, pieces, splitParts === true, {
    ...work,
    onProgress: (stage, done) => work.onProgress?.(stage, 0.4 * done),
  });
  const slots = Math.min(SLOTS, Math.max(6, limit + 1));
  const settle = (weights: Weights, slack: number): Weights =>
    settlePieces(surface, rig, pieces, applyCaps(rigged, weights, cap, slack), statedType(typeOf));
  const start = limitSymmetrically(rigged, settle(first.weights, 0), slots);
  const isFree = (v: number): boolean =>
    ['body', 'clothing', 'belt', 'skip'].includes(pieces[surface.shellOf[v]].kind) &&
    ['body', 'clothing', 'skip', undefined].includes(statedType(typeOf)(v));
  // A robot's segments are meant to slide on each other.
  const isTied = (v: number): boolean =>
    pieces[surface.shellOf[v]].follows || pieces[surface.shellOf[v]].kind !== 'rigid';
  const contacts = first.contacts.filter(
    ({ vertex, triangle }) =>
      pieces[surface.shellOf[vertex]].kind !== 'trinket' && isTied(vertex) && isTied(surface.triangles[3 * triangle]),
  );
  const optimiser = new WeightOptimiser(rigged, {
    start,
    candidates: widenCandidates(surface, start, isFree, slots),
    contacts,
    poses,
    skinning,
    isFree,
    cap: withoutIslands(rigged, start, cap),
    settings: FIT_SETTINGS,
  });
  // Each step saw only four poses, which leaves a little noise to smooth away.
  const rough = smoothWeights(surface.topology, optimiser.run(WIDE_STEPS, 1, 0.4, work), {
    passes: 1,
    factor: 0.35,
    moves: isFree,
  });
  const limited = limitSymmetrically(rigged, rough, limit);
  optimiser.load(limited, widenCandidates(surface, limited, isFree, limit));
  const fitted = optimiser.run(LIMITED_STEPS, 0.4, 0.02, work);
  return settle(first.follow(evenShouldersAndHips(rigged, fitted)), 0.015);
}

/**
 * Starts from bone heat, and optimises the weights to minimise the deformation error over the training poses.
 * @example await fitWeights(rigged, { typeOf, poses: trainingPoses(rig), limit: 4, skinning: 'linear' }, {});
 */
export async function fitWeights(rigged: RiggedSurface, input: FitInput, work: Work): Promise<Weights> {
  const { surface, rig } = rigged;
  let weights: Weights;
  if (input.proxy === false || surface.vertexCount <= (input.proxy ? LEAST_FOR_PROXY : PROXY_FROM))
    weights = await fitDirectly(rigged, input, work);
  else {
    beginStage(work, 'making a proxy', 0);
    const proxy = await makeProxy(
      surface,
      input.proxy ? Math.min(0.1, PROXY_SIZE / surface.vertexCount) : PROXY_SIZE / surface.vertexCount,
    );
    const coarse = await fitDirectly(
      rigSurface(proxy.surface, rig),
      { ...input, typeOf: (v) => input.typeOf(proxy.sources[v]) },
      work,
    );
    beginStage(work, 'carrying the weights back', 0.9);
    const carried = withoutGaps(rigged, carryBack(surface, proxy, coarse));
    // The weights are piecewise linear over the proxy's triangles, whose edges would show as creases.
    const { offsets, neighbours } = surface.topology;
    const varies = new Uint8Array(surface.vertexCount).map((_, v) =>
      Number(offsets[v + 1] > offsets[v] && weightDistance(carried, v, carried, neighbours[offsets[v]]) > 1e-4),
    );
    weights = smoothWeights(surface.topology, carried, { passes: 2, factor: 0.7, moves: (v) => varies[v] });
  }
  beginStage(work, 'fingers and symmetry', 0.92);
  return limitSymmetrically(
    rigged,
    solveHands(rigged, weights, fusedHands(rigged), input.limit, input.ranges),
    input.limit,
  );
}

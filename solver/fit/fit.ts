import type { MeshType } from '../../anatomy/parts.ts';
import { findPieces, type TypeOf } from '../../anatomy/pieces.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { rigSurface } from '../../anatomy/rigged-surface.ts';
import { clamp } from '../../core/numbers.ts';
import { beginStage, poolFor, runAbortably, type Work, yieldToSignal } from '../../core/work.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { Pose } from '../../poses/pose.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Skinning } from '../../rig/character.ts';
import type { Weights } from '../../rig/weights.ts';
import { withoutGaps } from '../bind/envelope.ts';
import { fusedHands, solveHandsOnPool } from '../fingers/hand-weights.ts';
import { carryBack, LEAST_FOR_PROXY, makeProxy, PROXY_FROM, withoutFacets } from '../shared/proxy.ts';
import { boundsOf } from './bounds.ts';
import { widenCandidates } from './candidates.ts';
import { initialWeights, settlePieces } from './initial-weights.ts';
import { coveredThighs, findLooseCloth } from './loose-cloth.ts';
import { FIT_SETTINGS, type FitSettings, WeightOptimiser } from './optimiser.ts';
import { limitSymmetrically, mirrorImages, symmetrise } from './symmetry.ts';

/** About the most vertices of a proxy. */
const PROXY_SIZE = 12_000;
/** Steps with spare candidates, then steps within the influence limit. */
const WIDE_STEPS = 56;
const LIMITED_STEPS = 32;
/** A mesh with fewer vertices than this takes more steps in the same time, up to three times as many. */
const STEP_BUDGET = 6000;
/** Bone heat is only a first guess, so the fit may go far from it, and in long steps. */
export const FROM_HEAT: FitSettings = {
  ...FIT_SETTINGS,
  collapse: 0.94,
  crease: 0.85,
  regularisation: 0.9,
  smoothness: 0.007,
  stepSize: 1.1,
};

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

const statedType =
  (typeOf: TypeOf) =>
  (vertex: number): MeshType | undefined =>
    typeOf(vertex).stated ? typeOf(vertex).type : undefined;

async function fitDirectly(
  given: RiggedSurface,
  { typeOf, poses, limit, skinning, splitParts }: FitInput,
  work: Work,
): Promise<Weights> {
  const { surface, rig } = given;
  const pieces = findPieces(given, typeOf);
  const cloth = findLooseCloth(given, pieces);
  const { rigged } = cloth;
  const bounds = boundsOf(cloth, pieces);
  const images = mirrorImages(given);
  const first = await initialWeights(rigged, pieces, splitParts === true, {
    ...work,
    onProgress: (stage, done) => work.onProgress?.(stage, 0.4 * done),
  });
  const slots = Math.min(SLOTS, Math.max(6, limit + 1));
  const settle = (weights: Weights): Weights => settlePieces(surface, rig, pieces, weights, statedType(typeOf));
  const start = limitSymmetrically(rig, images, settle(bounds.conform(first.weights)), slots);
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
  const candidatesOf = (weights: Weights, count: number): Weights =>
    symmetrise(rig, images, widenCandidates(surface, weights, isFree, count), count, (row) => row.limit(count));
  const optimiser = new WeightOptimiser(rigged, {
    start,
    candidates: candidatesOf(start, slots),
    contacts,
    covers: coveredThighs(rigged, (v) => isFree(v) && pieces[surface.shellOf[v]].follows),
    poses,
    skinning,
    isFree,
    bounds,
    cap: bounds.capsFrom(start),
    images,
    settings: FROM_HEAT,
  });
  const stepsOf = (least: number): number => Math.round(least * clamp(STEP_BUDGET / surface.vertexCount, 1, 3));
  const limited = limitSymmetrically(
    rig,
    images,
    await runAbortably(optimiser.iterate(stepsOf(WIDE_STEPS), 1, 0.4, work), work),
    limit,
  );
  optimiser.load(limited, candidatesOf(limited, limit));
  return settle(first.follow(await runAbortably(optimiser.iterate(stepsOf(LIMITED_STEPS), 0.4, 0.02, work), work)));
}

/**
 * Starts from bone heat, and optimises the weights to minimise the deformation error over the training poses.
 * @example await fitWeights(rigged, { typeOf, poses: trainingPoses(rig), limit: 4, skinning: 'linear' }, {});
 */
export async function fitWeights(rigged: RiggedSurface, input: FitInput, work: Work): Promise<Weights> {
  const { surface, rig } = rigged;
  const pool = poolFor(surface.vertexCount, work);
  let weights: Weights;
  if (input.proxy === false || surface.vertexCount <= (input.proxy ? LEAST_FOR_PROXY : PROXY_FROM))
    weights = await fitDirectly(rigged, input, work);
  else {
    beginStage(work, 'making a proxy', 0);
    const finishPrefetch = pool && rigged.prefetch?.(pool);
    const proxy = await makeProxy(
      surface,
      input.proxy ? Math.min(0.1, PROXY_SIZE / surface.vertexCount) : PROXY_SIZE / surface.vertexCount,
      pool,
    );
    const coarse = await fitDirectly(
      rigSurface(proxy.surface, rig),
      { ...input, typeOf: (v) => input.typeOf(proxy.sources[v]) },
      work,
    );
    await yieldToSignal(work);
    beginStage(work, 'carrying the weights back', 0.9);
    weights = withoutFacets(surface, proxy, withoutGaps(rigged, await carryBack(proxy, coarse)));
    await finishPrefetch?.();
  }
  await yieldToSignal(work);
  beginStage(work, 'fingers and symmetry', 0.92);
  return limitSymmetrically(
    rig,
    mirrorImages(rigged),
    await solveHandsOnPool(rigged, weights, fusedHands(rigged), input.limit, input.ranges, pool),
    input.limit,
  );
}

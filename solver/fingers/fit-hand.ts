// The fit on one hand at its full resolution, where each finger's weight on another has a price.

import { carriedBy, type Hand, type Rig } from '../../anatomy/rig.ts';
import { range, seededRandom, smoothstep } from '../../core/numbers.ts';
import type { Task } from '../../core/work.ts';
import { type MeshData, WeldedMesh } from '../../geometry/welded-mesh.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { FingerAngles } from '../../poses/angles.ts';
import { poseHand } from '../../poses/hand-posing.ts';
import { type Pose, PoseBuilder } from '../../poses/pose.ts';
import { type RangeOptions, rangesOf } from '../../poses/ranges.ts';
import { mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { widenCandidates } from '../fit/candidates.ts';
import { type FitSettings, WeightOptimiser } from '../fit/optimiser.ts';
import { type HandRegion, PALM } from './hand-region.ts';

const HAND_SETTINGS: FitSettings = {
  stretch: 1,
  collapse: 0.3,
  crease: 0.6,
  slip: 0,
  tear: 1,
  regularisation: 8,
  smoothness: 0.02,
  stepSize: 0.2,
};

/** Grips of all depths, in which a finger is now and then left straight. */
function handPoses(rig: Rig, hand: Hand, options: RangeOptions): Pose[] {
  const ranges = rangesOf(rig, options);
  const random = seededRandom(1);
  return range(32).map((number) => {
    const curl = 0.6 + 0.4 * random();
    // Each batch of four has every finger straight at most once, so that all webs get a gradient at every step.
    const finger = (place: number): FingerAngles => {
      const own = (number + place) % 4 === 0 && random() < 0.8 ? 0.2 * random() : curl;
      return [own * ranges.knuckle, own * ranges.fingerMiddle, own * ranges.fingerEnd];
    };
    const builder = new PoseBuilder(rig);
    const [index, middle, ring, little] = range(4).map(finger);
    const thumb = (['flat', 'opposed', 'across'] as const)[number % 3];
    poseHand(builder, hand, { index, middle, ring, little, thumb }, ranges);
    return builder.toPose(`practice:${number}`);
  });
}

/** One hand's region with a first guess of its weights, as plain data that a worker can be sent. */
export interface HandProblem extends Omit<HandRegion, 'surface' | 'axes'> {
  readonly surface: MeshData<WeldedMesh>;
  readonly rig: Rig;
  readonly hand: Hand;
  readonly first: Weights;
  readonly limit: number;
  readonly ranges: RangeOptions;
}

/**
 * Fits the weights of a hand's region, so that each web is graded only as far as it has to stretch.
 * @example const fitted = fitHand({ ...region, rig, hand, first, limit: 4, ranges: {} });
 */
export function fitHand(problem: HandProblem): Weights {
  const { vertices, inMargin, labels, gaps, across, rig, hand, first, limit, ranges } = problem;
  const surface = new WeldedMesh(problem.surface);
  const limited = (weights: Weights, count: number): Weights =>
    mapWeights(weights, (row) =>
      row
        .map((value) => (value < 0.002 ? 0 : value))
        .limitSmoothly(count)
        .normalize(),
    );
  const slots = Math.min(SLOTS, Math.max(6, limit + 1));
  const start = limited(first, slots);
  // The wrist does not move in these poses, so skin that the forearm shares stays as it is.
  const inHand = carriedBy(rig, hand.wrist);
  const free = labels.map((label, v) =>
    Number(label !== PALM || (!inMargin[v] && weightOfSet(start, v, inHand) > 0.99)),
  );
  const isFree = (v: number): number => free[v];
  const digitOf = rig.bones.map(({ index }) => hand.digits.findIndex(({ bones }) => bones.includes(index)));
  // The price rises from the middle of a web, as a step along the zigzag border of the labels would show.
  const cost = (v: number, joint: number): number =>
    labels[v] === PALM || digitOf[joint] < 0
      ? 0
      : 5 * smoothstep(-1 * across, 4 * across, gaps[digitOf[joint]][v] - gaps[labels[v]][v]);
  const optimiser = new WeightOptimiser(
    { surface, rig, segmentation: { depth: new Float32Array(vertices.length).fill(9 * across) } },
    {
      start,
      candidates: widenCandidates(surface, start, isFree, slots),
      contacts: [],
      poses: handPoses(rig, hand, ranges),
      skinning: 'linear',
      isFree,
      cap: () => 1,
      cost,
      settings: HAND_SETTINGS,
    },
  );
  const narrowed = limited(optimiser.run(32, 1, 0.4), limit);
  optimiser.load(narrowed, widenCandidates(surface, narrowed, isFree, limit));
  return limited(optimiser.run(16, 0.4, 0.02), limit);
}

/** `fitHand` as a task for the worker pool. */
export const FIT_HAND_TASK: Task<HandProblem, Weights> = { name: 'fit-hand', run: fitHand };

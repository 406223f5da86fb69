// Minimises the deformation error over poses, with the weights on the simplex (compare Kavan and Sorkine 2012).

import type { Contact } from '../../anatomy/contacts.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import type { Segmentation } from '../../anatomy/segmentation.ts';
import { clamp } from '../../core/numbers.ts';
import { invert, transformPoints } from '../../core/transform.ts';
import { beginStage, runSteps, type Steps, type Work } from '../../core/work.ts';
import { Arena } from '../../kernels/arena.ts';
import { SLOT_STATE, SLOTS } from '../../kernels/generated/layout.ts';
import type { KeptArray } from '../../kernels/host.ts';
import type { Pose } from '../../poses/pose.ts';
import type { Skinning } from '../../rig/character.ts';
import { buildWeights, influenceCount, type Weights, weightOf } from '../../rig/weights.ts';
import type { Bounds } from './bounds.ts';
import { packContacts, packCovers, packEdges, packPoses, toUnitSpace } from './problem.ts';

/** The weights of the error terms, each relative to its initial value, and the optimiser's parameters. */
export interface FitSettings {
  readonly stretch: number;
  readonly collapse: number;
  readonly crease: number;
  readonly slip: number;
  /** The extra penalty on an edge that is about to tear. */
  readonly tear: number;
  /** The strength of the L2 regularisation toward the initial weights. */
  readonly regularisation: number;
  /** The strength of the Dirichlet term, as the time for which each step diffuses the weights, in limb radii squared. */
  readonly smoothness: number;
  readonly stepSize: number;
}

/** Settings that change good weights only as far as they must. */
export const FIT_SETTINGS: FitSettings = {
  stretch: 1,
  collapse: 0.9,
  crease: 0.75,
  slip: 0.08,
  tear: 2,
  regularisation: 4,
  smoothness: 0.004,
  stepSize: 0.4,
};

/** The problem that a `WeightOptimiser` solves. The number of poses is a multiple of four. */
export interface OptimiserInput {
  readonly start: Weights;
  /** The joints that each vertex may use, at most SLOTS; their values are not read. */
  readonly candidates: Weights;
  readonly contacts: readonly Contact[];
  /** Vertices that must stay beneath the cloth over them. */
  readonly covers?: readonly Contact[];
  readonly poses: readonly Pose[];
  readonly skinning: Skinning;
  readonly isFree: (vertex: number) => unknown;
  /** The upper bound on a joint's weight at a vertex, where no bound on its group holds. */
  readonly cap: (vertex: number, joint: number) => number;
  readonly bounds?: Bounds;
  /** A linear cost of a joint's weight at a vertex, as the amount by which it lowers the regularisation's target. */
  readonly cost?: (vertex: number, joint: number) => number;
  /** Each vertex's mirror image, or -1. Such pairs need mirrored candidates, and keep mirrored weights. */
  readonly images?: Int32Array;
  readonly settings: FitSettings;
}

/** What the optimiser reads of a rigged surface. */
export type FittedSurface = Pick<RiggedSurface, 'surface' | 'rig'> & {
  readonly segmentation: Pick<Segmentation, 'depth'>;
};

type ErrorWeights = Record<'stretch' | 'collapse' | 'crease' | 'slip' | 'penetration', number>;

/** The weight of penetration beside that of stretch. Its own initial value may be zero, and so cannot scale it. */
const PENETRATION = 8;

/** The decay of Adam's second moment, as `stepWeights` has it. */
const SECOND_MOMENT_DECAY = 0.95;

/**
 * Projected Adam on the deformation error, with mini-batches of four poses.
 * @example const weights = new WeightOptimiser(rigged, input).run(96, 1, 0.05);
 */
export class WeightOptimiser {
  private readonly arena: Arena = new Arena();
  private readonly counts: KeptArray<Int32Array>;
  private readonly joints: KeptArray<Int32Array>;
  private readonly kept: Record<
    | 'weights'
    | 'gradient'
    | 'state'
    | 'areas'
    | 'stepSizes'
    | 'edges'
    | 'contacts'
    | 'covers'
    | 'normals'
    | 'poses'
    | 'apart',
    KeptArray<Float32Array>
  >;
  private readonly diffusion: readonly [
    offsets: KeptArray<Int32Array>,
    neighbours: KeptArray<Int32Array>,
    shares: KeptArray<Float32Array>,
    times: KeptArray<Float32Array>,
  ];
  private readonly errorWeights: ErrorWeights;
  private steps: number = 0;

  constructor(
    private readonly rigged: FittedSurface,
    private readonly input: OptimiserInput,
  ) {
    const { arena } = this;
    const { surface, rig } = rigged;
    const { start, candidates, settings } = input;
    const count = surface.vertexCount;
    const space = toUnitSpace(surface, rig.size);
    const rest = Float32Array.from(transformPoints(space, surface.positions));
    const sole = new Int32Array(count).map((_, v) =>
      influenceCount(candidates, v) === 1 ? candidates.joints[candidates.offsets[v]] : -1,
    );
    const edges = packEdges(
      surface,
      rest,
      (a, b, c, d) => sole[a] < 0 || sole[a] !== sole[b] || sole[a] !== sole[c] || sole[a] !== sole[d],
    );
    const { groups, apart } = packPoses(rig, input.poses, space, invert(space));
    const { depth } = rigged.segmentation;
    const areas = Float32Array.from(surface.areas).map((area) => Math.max(area / surface.totalArea, 1e-3 / count));
    // Where edges are short relative to the limb's radius, neighbouring weights differ little, so steps must be small
    // too.
    const stepSizes = new Float32Array(count).map((_, v) =>
      input.isFree(v) ? settings.stepSize * clamp(Math.sqrt(surface.areas[v]) / depth[v] || 0, 0.1, 0.3) : 0,
    );
    const zeros = (perVertex: number): KeptArray<Float32Array> => arena.zeros(Float32Array, perVertex * count);
    const keep = (numbers: Float32Array): KeptArray<Float32Array> => arena.keep(Float32Array, numbers);
    this.counts = arena.zeros(Int32Array, count);
    this.joints = arena.zeros(Int32Array, SLOTS * count);
    this.kept = {
      weights: zeros(SLOTS),
      gradient: zeros(SLOTS),
      state: zeros(SLOTS * SLOT_STATE.stride),
      areas: keep(areas),
      stepSizes: keep(stepSizes),
      edges: keep(edges),
      contacts: keep(packContacts(surface, rig.size, input.contacts)),
      covers: keep(packCovers(surface, rig.size, depth, input.covers ?? [])),
      normals: keep(input.covers?.length ? Float32Array.from(surface.normals) : new Float32Array()),
      poses: keep(groups),
      apart: keep(apart),
    };
    const { offsets, neighbours, diagonal, values } = surface.clampedLaplacian;
    const shares = new Float32Array(values.length);
    for (let v = 0; v < count; v++)
      for (let i = offsets[v]; i < offsets[v + 1]; i++) shares[i] = -values[i] / diagonal[v];
    const times = stepSizes.map((size, v) =>
      size > 0 && surface.areas[v] > 0 ? (settings.smoothness * depth[v] ** 2 * diagonal[v]) / surface.areas[v] : 0,
    );
    this.diffusion = [arena.keep(Int32Array, offsets), arena.keep(Int32Array, neighbours), keep(shares), keep(times)];
    arena.kernels.useSkin(
      keep(rest),
      this.counts,
      this.joints,
      this.kept.weights,
      zeros(12),
      zeros(12),
      this.kept.gradient,
    );
    this.load(start, candidates);
    this.errorWeights = this.normaliseErrors();
  }

  /** Starts again from other weights, with other candidates. */
  load(weights: Weights, candidates: Weights): void {
    const { input } = this;
    const [counts, joints, values, state] = [
      this.counts.view,
      this.joints.view,
      this.kept.weights.view,
      this.kept.state.view,
    ];
    const fields = new Int32Array(state.buffer, state.byteOffset, state.length);
    for (let v = 0; v < counts.length; v++) {
      counts[v] = influenceCount(candidates, v);
      for (let i = 0, slot = SLOTS * v; i < counts[v]; i++, slot++) {
        const at = SLOT_STATE.stride * slot;
        joints[slot] = candidates.joints[candidates.offsets[v] + i];
        values[slot] = weightOf(weights, v, joints[slot]);
        state[at + SLOT_STATE.firstMoment] = 0;
        state[at + SLOT_STATE.initial] = weightOf(input.start, v, joints[slot]) - (input.cost?.(v, joints[slot]) ?? 0);
      }
    }
    for (let v = 0; v < counts.length; v++) if (counts[v] > 1) this.constrain(v, counts, joints, state, fields);
  }

  /** Writes the bound and the twin of each slot of a vertex. */
  private constrain(v: number, counts: Int32Array, joints: Int32Array, state: Float32Array, fields: Int32Array): void {
    const { bounds, cap, images, isFree } = this.input;
    const image = images && images[v] >= 0 && isFree(images[v]) ? images[v] : -1;
    for (let i = 0, first = SLOTS * v; i < counts[v]; i++) {
      const [joint, at] = [joints[first + i], SLOT_STATE.stride * (first + i)];
      const limit = bounds?.limit(v, joint) ?? 1;
      let [group, twin] = [1 << i, -1];
      for (let k = 0; bounds && limit < 1 && k < counts[v]; k++)
        if (bounds.groupOf[joints[first + k]] === bounds.groupOf[joint]) group |= 1 << k;
      for (let k = 0; image >= 0 && k < counts[image]; k++)
        if (joints[SLOTS * image + k] === this.rigged.rig.bones[joint].twin) twin = SLOTS * image + k;
      fields[at + SLOT_STATE.group] = group;
      fields[at + SLOT_STATE.twin] = twin;
      state[at + SLOT_STATE.upperBound] = group === 1 << i ? Math.min(limit, cap(v, joint)) : limit;
    }
  }

  /** Adds the gradient of the weighted errors over one batch of poses, and returns the errors without their weights. */
  private accumulate(batch: number, { stretch, crease, slip, collapse, penetration }: ErrorWeights): ErrorWeights {
    const {
      arena: { kernels },
      kept,
      input,
    } = this;
    const jointCount = this.rigged.rig.bones.length;
    kernels.poseSkin(kept.poses, jointCount * batch, input.skinning === 'dual-quaternion');
    const ofEdges = kernels.addEdgeGradient(kept.edges, stretch, crease, input.settings.tear);
    const slipped = kernels.addSlipGradient(kept.contacts, slip);
    const sunk = kernels.addPenetrationGradient(kept.covers, kept.normals, kept.poses, jointCount * batch, penetration);
    kernels.gatherGradient(kept.poses, jointCount * batch);
    return {
      ...ofEdges,
      slip: slipped,
      penetration: sunk,
      collapse: kernels.addCollapseGradient(kept.areas, kept.apart, jointCount, collapse),
    };
  }

  /**
   * The errors over one batch of poses, and the gradient of their weighted sum: SLOTS numbers per vertex, in the order
   * of its candidates.
   */
  evaluate(batch: number, errorWeights: ErrorWeights): { errors: ErrorWeights; gradient: Float32Array } {
    const errors = this.accumulate(batch, errorWeights);
    const gradient = this.kept.gradient.view.slice();
    this.kept.gradient.view.fill(0);
    return { errors, gradient };
  }

  /** Scales each error by what it is at the start, so that the settings mean the same on every character. */
  private normaliseErrors(): ErrorWeights {
    const { settings, poses, skinning } = this.input;
    const batches = Math.min(4, poses.length / 4);
    let [stretch, crease, slip, collapse] = [1e-6, 1e-6, 1e-5, 1e-5];
    for (let batch = 0; batch < batches; batch++) {
      const errors = this.accumulate(batch, { stretch: 0, crease: 0, slip: 0, collapse: 0, penetration: 0 });
      slip += errors.slip / batches;
      stretch += errors.stretch / batches;
      crease += errors.crease / batches;
      collapse = errors.collapse + 1e-5;
    }
    return {
      stretch: settings.stretch / stretch,
      crease: settings.crease / crease,
      slip: settings.slip / slip,
      penetration: (PENETRATION * settings.stretch) / stretch,
      collapse: skinning === 'linear' ? settings.collapse / collapse : 0,
    };
  }

  /** Takes steps whose learning rate falls from `from` to `to`, each on the next four poses. */
  run(steps: number, from: number, to: number): Weights {
    return runSteps(this.iterate(steps, from, to));
  }

  /** The steps of `run`, for a caller that can be aborted. */
  *iterate(steps: number, from: number, to: number, work: Work = {}): Steps<Weights> {
    const { arena, kept, input } = this;
    for (let step = 0; step < steps; step++) {
      if (step % 8 === 0) beginStage(work, 'fitting', 0.4 + (0.5 * this.steps) / (this.steps + steps - step + 24));
      if (step % 8 === 0) yield;
      this.accumulate(this.steps++ % (input.poses.length / 4), this.errorWeights);
      const rate = from + ((to - from) * step) / steps;
      if (step % 2 === 1) arena.kernels.diffuseWeights(...this.diffusion, this.rigged.rig.bones.length, 2 * rate);
      arena.kernels.stepWeights(
        kept.areas,
        kept.stepSizes,
        kept.state,
        rate,
        input.settings.regularisation,
        1 - SECOND_MOMENT_DECAY ** this.steps,
      );
    }
    const [counts, joints, values] = [this.counts.view, this.joints.view, kept.weights.view];
    return buildWeights(counts.length, (row, v) => {
      for (let slot = SLOTS * v; slot < SLOTS * v + counts[v]; slot++) row.add(joints[slot], values[slot]);
    });
  }
}

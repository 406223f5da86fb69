// Minimises the deformation error over poses, with the weights on the simplex (compare Kavan and Sorkine 2012).

import type { Contact } from '../../anatomy/contacts.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { clamp } from '../../core/numbers.ts';
import { invert, transformPoints } from '../../core/transform.ts';
import { beginStage, type Work } from '../../core/work.ts';
import { Arena } from '../../kernels/arena.ts';
import type { Pose } from '../../poses/pose.ts';
import type { Skinning } from '../../rig/character.ts';
import { buildWeights, type Weights, weightOf } from '../../rig/weights.ts';
import { packEdges, packPoses, packTies, toUnitSpace } from './problem.ts';

export const SLOTS = 8;

/** What each error counts for, against its own value at the start. */
export interface FitSettings {
  readonly stretch: number;
  readonly collapse: number;
  readonly crease: number;
  readonly slip: number;
  /** The extra pull on an edge that is about to tear. */
  readonly tear: number;
  /** The pull back toward the first weights. */
  readonly regularisation: number;
  readonly stepSize: number;
}

export const FIT_SETTINGS: FitSettings = {
  stretch: 1,
  collapse: 0.7,
  crease: 0.6,
  slip: 0.06,
  tear: 3,
  regularisation: 4,
  stepSize: 0.35,
};

export interface OptimiserInput {
  readonly start: Weights;
  /** The joints that each vertex may use, at most SLOTS; their values are not read. */
  readonly candidates: Weights;
  readonly contacts: readonly Contact[];
  readonly poses: readonly Pose[];
  readonly skinning: Skinning;
  readonly isFree: (vertex: number) => unknown;
  /** The most that a joint should hold of a vertex. */
  readonly cap: (vertex: number, joint: number) => number;
  readonly settings: FitSettings;
}

export class WeightOptimiser {
  private readonly arena: Arena = new Arena();
  private readonly at: Record<
    | 'counts'
    | 'joints'
    | 'weights'
    | 'gradient'
    | 'state'
    | 'areas'
    | 'stepSizes'
    | 'edges'
    | 'ties'
    | 'groups'
    | 'apart'
    | 'totals',
    number
  >;
  private readonly edgeCount: number;
  private readonly strengths: Pick<FitSettings, 'stretch' | 'collapse' | 'crease' | 'slip'>;
  private steps: number = 0;

  constructor(
    private readonly rigged: RiggedSurface,
    private readonly input: OptimiserInput,
  ) {
    const { arena } = this;
    const { surface, rig } = rigged;
    const { start, candidates, settings } = input;
    const count = surface.vertexCount;
    const space = toUnitSpace(surface, rig.size);
    const rest = Float32Array.from(transformPoints(space, surface.positions));
    const sole = new Int32Array(count).map((_, v) =>
      candidates.offsets[v + 1] - candidates.offsets[v] === 1 ? candidates.joints[candidates.offsets[v]] : -1,
    );
    const edges = packEdges(
      surface,
      rest,
      (a, b, c, d) => sole[a] < 0 || sole[a] !== sole[b] || sole[a] !== sole[c] || sole[a] !== sole[d],
    );
    const { groups, apart } = packPoses(rig, input.poses, space, invert(space));
    const { depth } = rigged.segmentation;
    const areas = Float32Array.from(surface.areas).map((area) => Math.max(area / surface.totalArea, 1e-3 / count));
    // Where the mesh is fine against the limb's thickness, neighbours differ little, and so must each step.
    const stepSizes = new Float32Array(count).map((_, v) =>
      input.isFree(v) ? settings.stepSize * clamp(Math.sqrt(surface.areas[v]) / depth[v] || 0, 0.1, 0.3) : 0,
    );
    const slots = (words: number): number => arena.reserve(4 * words * SLOTS * count);
    this.edgeCount = edges.length / 10;
    this.at = {
      counts: arena.reserve(4 * count),
      joints: slots(1),
      weights: slots(1),
      gradient: slots(1),
      state: slots(4),
      areas: arena.put(areas),
      stepSizes: arena.put(stepSizes),
      edges: arena.put(edges),
      ties: arena.put(packTies(surface, rig.size, input.contacts)),
      groups: arena.put(groups),
      apart: arena.put(apart),
      totals: arena.reserve(8),
    };
    const { at } = this;
    arena.kernels.useSkin(
      arena.put(rest),
      at.counts,
      at.joints,
      at.weights,
      arena.reserve(48 * count),
      arena.reserve(48 * count),
      at.gradient,
    );
    this.load(start, candidates);
    this.strengths = this.balance();
  }

  /** Starts again from other weights, with other candidates. */
  load(weights: Weights, candidates: Weights): void {
    const { arena, at, input } = this;
    const count = this.rigged.surface.vertexCount;
    const [counts, joints] = [arena.ints(at.counts, count), arena.ints(at.joints, SLOTS * count)];
    const [values, state] = [arena.floats(at.weights, SLOTS * count), arena.floats(at.state, 4 * SLOTS * count)];
    for (let v = 0; v < count; v++) {
      counts[v] = candidates.offsets[v + 1] - candidates.offsets[v];
      for (let i = 0, slot = SLOTS * v; i < counts[v]; i++, slot++) {
        joints[slot] = candidates.joints[candidates.offsets[v] + i];
        values[slot] = weightOf(weights, v, joints[slot]);
        state[4 * slot] = 0;
        state[4 * slot + 1] = weightOf(input.start, v, joints[slot]);
        state[4 * slot + 2] = input.cap(v, joints[slot]);
      }
    }
  }

  private pull(group: number, { stretch, crease, slip }: WeightOptimiser['strengths']): number {
    const {
      arena: { kernels },
      at,
      input,
    } = this;
    const pose = at.groups + 320 * this.rigged.rig.bones.length * group;
    kernels.poseSkin(this.rigged.surface.vertexCount, pose, Number(input.skinning === 'dual-quaternion'));
    kernels.pullEdges(at.edges, this.edgeCount, stretch, crease, input.settings.tear, at.totals);
    const slipped = kernels.pullTies(at.ties, input.contacts.length, slip);
    kernels.gatherGradient(this.rigged.surface.vertexCount, pose);
    return slipped;
  }

  /** Scales each error by what it is at the start, so that the settings mean the same on every character. */
  private balance(): WeightOptimiser['strengths'] {
    const { arena, at, input } = this;
    const { settings } = input;
    const { surface, rig } = this.rigged;
    const groups = Math.min(4, input.poses.length / 4);
    let [stretch, crease, slip] = [1e-6, 1e-6, 1e-5];
    for (let group = 0; group < groups; group++) {
      slip += this.pull(group, { stretch: 0, crease: 0, slip: 0, collapse: 0 }) / groups;
      stretch += arena.floats(at.totals, 2)[0] / groups;
      crease += arena.floats(at.totals, 2)[1] / groups;
    }
    const collapse = arena.kernels.addCollapse(surface.vertexCount, at.areas, at.apart, rig.bones.length, 0) + 1e-5;
    return {
      stretch: settings.stretch / stretch,
      crease: settings.crease / crease,
      slip: settings.slip / slip,
      collapse: input.skinning === 'linear' ? settings.collapse / collapse : 0,
    };
  }

  /** Takes steps whose size falls from `from` to `to`, each on the next four poses. */
  run(steps: number, from: number, to: number, work: Work = {}): Weights {
    const { arena, at, input, strengths } = this;
    const count = this.rigged.surface.vertexCount;
    for (let step = 0; step < steps; step++) {
      if (step % 8 === 0) beginStage(work, 'fitting', 0.4 + (0.5 * this.steps) / (this.steps + steps - step + 24));
      this.pull(this.steps++ % (input.poses.length / 4), strengths);
      arena.kernels.addCollapse(count, at.areas, at.apart, this.rigged.rig.bones.length, strengths.collapse);
      arena.kernels.stepWeights(
        count,
        at.areas,
        at.stepSizes,
        at.state,
        from + ((to - from) * step) / steps,
        input.settings.regularisation,
        1 - 0.95 ** this.steps,
      );
    }
    const [counts, joints, values] = [
      arena.ints(at.counts, count),
      arena.ints(at.joints, SLOTS * count),
      arena.floats(at.weights, SLOTS * count),
    ];
    return buildWeights(count, (row, v) => {
      for (let slot = SLOTS * v; slot < SLOTS * v + counts[v]; slot++) row.add(joints[slot], values[slot]);
    });
  }
}

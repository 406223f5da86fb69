// Ways to mend one finding, the gentlest first. Each changes only the place of the finding and a few rings round it.

import type { Analysis } from '../../anatomy/analysis.ts';
import { findTouching } from '../../anatomy/contacts.ts';
import { verticesOfMesh } from '../../anatomy/parts.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { indicesWhere, smoothstep } from '../../core/numbers.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { growRings } from '../../geometry/topology.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { Verdict } from '../../metrics/findings/verdicts.ts';
import type { Character } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import {
  type Influences,
  influenceCount,
  mapWeights,
  maxInfluenceCount,
  type Weights,
  weightDistance,
} from '../../rig/weights.ts';
import { withoutGaps } from '../bind/methods.ts';
import { dominantBone } from '../bind/type-rules.ts';
import { editWeights } from '../cleanup/operations.ts';
import { solveHands } from '../fingers/hand-weights.ts';
import { widenCandidates } from '../fit/fit.ts';
import { FIT_SETTINGS, WeightOptimiser } from '../fit/optimiser.ts';
import { trainingPoses } from '../fit/training-poses.ts';
import { inpaint } from '../shared/inpaint.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { addNeighbours, smoothWeights } from '../shared/smoothing.ts';

export type Proposal = () => Character | Promise<Character>;

/** The ways of one analysis, for the verdicts that make up one finding. */
class Mender {
  private readonly limit: number;
  private readonly place: number[];

  constructor(
    private readonly analysis: Analysis,
    private readonly verdicts: readonly Verdict[],
    private readonly reference: () => Promise<Weights>,
  ) {
    this.limit = Math.max(4, maxInfluenceCount(analysis.weights));
    this.place = [...new Set(verdicts.flatMap(({ vertices }) => vertices))];
  }

  private region(rings: number): Set<number> {
    return new Set(growRings(this.analysis.surface.topology, this.place, rings));
  }

  /** The character with new weights in a region; elsewhere, and where they are as they were, it keeps its stored values. */
  private within(region: ReadonlySet<number>, weights: Weights): Character {
    const { character, surface } = this.analysis;
    const whole = withoutGaps(this.analysis, weights);
    const finished = mapWeights(whole, (row, v) => region.has(v) && row.limit(this.limit).normalize());
    return scatterWeights(
      character,
      surface,
      finished,
      (mesh, index) => mesh.weights !== undefined && verticesOfMesh(surface, index).some((v) => region.has(v)),
      (v) => region.has(v),
    );
  }

  private change(region: ReadonlySet<number>, edit: (row: Influences, vertex: number) => unknown): Character {
    const { surface, weights } = this.analysis;
    return this.within(
      region,
      inpaint(
        surface,
        mapWeights(weights, (row, v) => region.has(v) && edit(row, v)),
        0,
      ),
    );
  }

  refill(rings: number): Character {
    return this.change(this.region(rings), (row) => row.clear());
  }

  normalize(): Character {
    return this.change(this.region(0), (row) => row.normalize());
  }

  limitTo(count: number): Character {
    return editWeights(
      this.analysis.character,
      'limit',
      { maxInfluences: Math.min(8, count), roles: this.analysis.options.roles },
      this.analysis,
    );
  }

  /** Takes the bones at fault off, which gives back what the artist had wherever something is left. */
  removeCulprits(rings: number): Character {
    const { rig, segmentation } = this.analysis;
    const digits = rig.digitOf;
    const culprits = new Set(this.verdicts.map(({ bones }) => rig.bones[bones[0]].main));
    const bleeds = this.verdicts[0].code === 'finger-bleed';
    return this.change(this.region(rings), (row, v) => {
      const own = segmentation.owner[v];
      row.map((value, joint) =>
        (
          bleeds
            ? digits[joint] >= 0 && digits[own] >= 0 && digits[joint] !== digits[own]
            : culprits.has(rig.bones[joint].main) && rig.bones[own].main !== rig.bones[joint].main
        )
          ? 0
          : value,
      );
      if (row.total() < 0.15) row.clear();
      row.normalize();
    });
  }

  /** Of the copies of each vertex, the one that agrees best with the surface round it. */
  closeSeams(): Character {
    const { character, surface, weights } = this.analysis;
    const region = this.region(0);
    const around = mapWeights(
      inpaint(
        surface,
        mapWeights(weights, (row, v) => region.has(v) && row.clear()),
        0,
      ),
      (row, v) => region.has(v) && row.count === 0 && addNeighbours(row, surface.topology, weights, v, 1),
    );
    const chosen = new Map<number, { gap: number; from: Weights; copy: number }>();
    character.meshes.forEach(({ weights: from }, mesh) => {
      verticesOfMesh(surface, mesh).forEach((v, copy) => {
        const gap =
          from && region.has(v) && influenceCount(from, copy) > 0 ? weightDistance(from, copy, around, v) : Infinity;
        if (from && gap < (chosen.get(v)?.gap ?? Infinity)) chosen.set(v, { gap, from, copy });
      });
    });
    return this.change(region, (row, v) => {
      const best = chosen.get(v);
      return best && row.clear().addVertex(best.from, best.copy);
    });
  }

  smooth(rings: number, passes: number): Character {
    const region = this.region(rings);
    return this.within(
      region,
      smoothWeights(this.analysis.surface.topology, this.analysis.weights, {
        passes,
        factor: 0.5,
        moves: (v) => region.has(v),
      }),
    );
  }

  attach(): Character {
    const { surface, weights } = this.analysis;
    const bones = new Map(
      this.verdicts.flatMap(({ vertices }) => {
        const bone = dominantBone(surface, weights, vertices);
        return vertices.map((v) => [v, bone]);
      }),
    );
    return this.change(this.region(0), (row, v) => row.clear().add(bones.get(v) as number, 1));
  }

  /** How much of each vertex lies within so many limb radii of the place, along the skin. */
  private nearness(radii: number): Map<number, number> {
    const { surface, segmentation } = this.analysis;
    const reach = radii * segmentation.radius[segmentation.owner[this.place[0]]];
    const { distances, reached } = shortestPaths(surface.positions, surface.topology, this.place, { limit: reach });
    return new Map(reached.map((v) => [v, smoothstep(reach, 0.4 * reach, distances[v])]));
  }

  private blendIn(shares: ReadonlyMap<number, number>, weights: Weights): Character {
    return this.change(new Set(shares.keys()), (row, v) =>
      row
        .normalize(1 - (shares.get(v) as number))
        .addVertex(weights, v, shares.get(v))
        .map((value) => (value < 1e-3 ? 0 : value)),
    );
  }

  async rebind(radii: number): Promise<Character> {
    return this.blendIn(this.nearness(radii), await this.reference());
  }

  /** The smaller of two shells that touch takes the weights of the larger. */
  followLayer(): Character {
    const { surface, weights, judged, segmentation } = this.analysis;
    const joints = new Set(this.verdicts.map(({ bones }) => bones[0]));
    const areaAt = (v: number): number => surface.shells[surface.shellOf[v]].area;
    const contacts = findTouching(this.analysis, (v) => judged[v], 0.02).filter(
      ({ vertex, triangle }) =>
        joints.has(segmentation.joint[vertex]) && areaAt(vertex) < areaAt(surface.triangles[3 * triangle]),
    );
    const seats = new Map(contacts.map((contact) => [contact.vertex, contact]));
    return this.change(new Set(growRings(surface.topology, seats.keys(), 1)), (row, v) => {
      const seat = seats.get(v);
      return seat ? addInterpolated(row.clear(), weights, surface.triangles, seat) : row.clear();
    });
  }

  solveFingers(radii?: number): Character {
    const { surface, rig, weights } = this.analysis;
    const hands = rig.hands.filter(({ wrist }) => this.verdicts.some(({ bones }) => carriedBy(rig, wrist)[bones[0]]));
    const solved = solveHands(this.analysis, weights, hands, this.limit);
    return radii === undefined
      ? this.within(
          new Set(indicesWhere(surface.vertexCount, (v) => weightDistance(weights, v, solved, v) > 1e-5)),
          solved,
        )
      : this.blendIn(this.nearness(radii), solved);
  }

  refit(radii: number, emphasis: Partial<typeof FIT_SETTINGS>): Character {
    const { surface, rig, weights, skinning, judged } = this.analysis;
    const region = new Set(this.nearness(radii).keys());
    const isFree = (v: number): boolean => region.has(v);
    const start = mapWeights(withoutGaps(this.analysis, weights), (row) => row.limit(SLOTS).normalize());
    const candidates = widenCandidates(surface, start, isFree, Math.min(SLOTS, this.limit));
    const contacts = findTouching(this.analysis, (v) => judged[v]);
    const optimiser = new WeightOptimiser(this.analysis, {
      start,
      candidates,
      contacts,
      poses: trainingPoses(rig),
      skinning,
      isFree,
      cap: () => 1,
      settings: { ...FIT_SETTINGS, ...emphasis },
    });
    return this.within(region, optimiser.run(72, 1, 0.05));
  }

  mirror(direction: 'left-to-right' | 'right-to-left'): Character {
    const { character, surface } = this.analysis;
    const mirrored = editWeights(character, 'mirror', { direction, roles: this.analysis.options.roles }, this.analysis);
    const weights = mapWeights(this.analysis.weights, (row, v) => {
      const from = mirrored.meshes[surface.meshOf[v]].weights;
      return from && row.clear().addVertex(from, surface.firstCopy[v] - surface.meshStart[surface.meshOf[v]]);
    });
    return this.within(this.region(1), weights);
  }
}

export function proposalsFor(
  analysis: Analysis,
  verdicts: readonly Verdict[],
  reference: () => Promise<Weights>,
): Proposal[] {
  const mend = new Mender(analysis, verdicts, reference);
  const rebinds = [() => mend.rebind(0.7), () => mend.rebind(1.5)];
  switch (verdicts[0].code) {
    case 'unweighted':
      return [() => mend.refill(0), () => mend.refill(1), ...rebinds];
    case 'weight-sum':
      return [() => mend.normalize(), () => mend.refill(0)];
    case 'too-many-influences':
      return [() => mend.limitTo(verdicts[0].limit)];
    case 'seam-split':
      return [() => mend.closeSeams(), () => mend.refill(0), () => mend.normalize()];
    case 'finger-bleed':
      return [
        () => mend.removeCulprits(0),
        () => mend.refill(0),
        () => mend.removeCulprits(1),
        () => mend.solveFingers(2),
        ...rebinds,
      ];
    case 'cross-digit-tear':
      return [() => mend.solveFingers(2), () => mend.solveFingers(), () => mend.smooth(2, 4)];
    case 'rigid-bend':
      return [() => mend.attach()];
    case 'broken-chain':
      return rebinds;
    case 'asymmetry':
      return [() => mend.mirror('left-to-right'), () => mend.mirror('right-to-left')];
    case 'tear':
    case 'crease':
      return [
        () => mend.smooth(1, 2),
        () => mend.smooth(3, 6),
        () => mend.refit(1.5, { collapse: 0.2, tear: 10 }),
        ...rebinds,
      ];
    case 'shell-gap':
    case 'poke-through':
      return [() => mend.followLayer(), () => mend.refit(2, { slip: 3 }), ...rebinds];
    case 'armpit-collapse':
    case 'twist-collapse':
    case 'volume-loss':
    case 'self-intersection':
      return [() => mend.refit(2.5, { collapse: 2 }), () => mend.rebind(2.5)];
    default:
      return [
        () => mend.removeCulprits(0),
        () => mend.refill(0),
        () => mend.removeCulprits(1),
        () => mend.refill(1),
        () => mend.refill(3),
        ...rebinds,
      ];
  }
}

// Ways to mend one finding, the gentlest first. Each changes only the place of the finding and a few rings round it.

import type { Analysis } from '../../anatomy/analysis.ts';
import { findTouching } from '../../anatomy/contacts.ts';
import { verticesOfMesh } from '../../anatomy/parts.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { groupBy, indicesWhere, smoothstep } from '../../core/numbers.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { growRings } from '../../geometry/topology.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { RepairName } from '../../metrics/findings/kinds.ts';
import { kindOf } from '../../metrics/findings/kinds.ts';
import type { Verdict } from '../../metrics/findings/limits.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';
import { withoutStorageFaults } from '../../rig/stored-skin.ts';
import { scatterWeights } from '../../rig/surface.ts';
import {
  type Influences,
  influenceCount,
  mapWeights,
  type Weights,
  weightDistance,
  weightOfSet,
} from '../../rig/weights.ts';
import { withoutGaps } from '../bind/envelope.ts';
import { dominantBone } from '../bind/type-rules.ts';
import { editWeights } from '../cleanup/operations.ts';
import { solveHands } from '../fingers/hand-weights.ts';
import { widenCandidates } from '../fit/candidates.ts';
import { FIT_SETTINGS, WeightOptimiser } from '../fit/optimiser.ts';
import { trainingPoses } from '../fit/training-poses.ts';
import { inpaint } from '../shared/inpaint.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { addNeighbours, smoothWeights } from '../shared/smoothing.ts';

/** Makes one candidate repair, when it is called. */
export type Proposal = () => Character | Promise<Character>;

/** What all repairs of one character have in common. */
export interface RepairContext {
  /** The most influences that a repair may leave on a vertex. */
  readonly limit: number;
  readonly ranges: RangeOptions | undefined;
  /** The welded weights of a fresh bind. */
  readonly reference: () => Promise<Weights>;
}

/** The edits that can be made at the place of one finding. */
class Mender {
  private readonly place: number[];

  constructor(
    private readonly analysis: Analysis,
    private readonly verdicts: readonly Verdict[],
    private readonly context: RepairContext,
  ) {
    this.place = [...new Set(verdicts.flatMap(({ vertices }) => vertices))];
  }

  private region(rings: number): Set<number> {
    return new Set(growRings(this.analysis.surface.topology, this.place, rings));
  }

  /** The character with new weights in a region; elsewhere, and where they are as they were, it keeps its stored values. */
  private within(region: ReadonlySet<number>, weights: Weights): Character {
    const { character, surface } = this.analysis;
    const whole = withoutGaps(this.analysis, weights);
    const finished = mapWeights(whole, (row, v) => region.has(v) && row.limit(this.context.limit).normalize());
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

  /** Changes no value. The writer stores new weights, and their skin, by the rules of the format. */
  storeAgain(): Character {
    const { character } = this.analysis;
    const meshes = character.meshes.map((mesh, index) =>
      mesh.weights && this.verdicts.some((verdict) => verdict.mesh === index)
        ? { ...mesh, weights: withoutStorageFaults(mesh.weights) }
        : mesh,
    );
    return { ...character, meshes };
  }

  limitInfluences(): Character {
    const count = this.verdicts[0].limit;
    return editWeights(
      this.analysis.character,
      'limit',
      { maxInfluences: Math.min(8, count), roles: this.analysis.options.roles },
      this.analysis,
    );
  }

  /** Takes some bones off a region, which gives back what the artist had wherever something is left. */
  private remove(region: ReadonlySet<number>, isRemoved: (joint: number, owner: number) => boolean): Character {
    const { owner } = this.analysis.segmentation;
    return this.change(region, (row, v) => {
      if (row.map((value, joint) => (isRemoved(joint, owner[v]) ? 0 : value)).total() < 0.15) row.clear();
      row.normalize();
    });
  }

  removeCulprits(rings: number): Character {
    const mainOf = this.analysis.rig.bones.map(({ main }) => main);
    const culprits = new Set(this.verdicts.map(({ bones }) => mainOf[bones[0]]));
    return this.remove(
      this.region(rings),
      (joint, owner) => culprits.has(mainOf[joint]) && mainOf[joint] !== mainOf[owner],
    );
  }

  removeOtherFingers(rings: number): Character {
    const { digitOf } = this.analysis.rig;
    return this.remove(
      this.region(rings),
      (joint, owner) => digitOf[joint] >= 0 && digitOf[owner] >= 0 && digitOf[joint] !== digitOf[owner],
    );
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
  private nearness(radii: number, from: readonly number[] = this.place): Map<number, number> {
    const { surface, segmentation } = this.analysis;
    const reach = radii * segmentation.radius[segmentation.owner[this.place[0]]];
    const { distances, reached } = shortestPaths(surface.positions, surface.topology, from, { limit: reach });
    return new Map(reached.map((v) => [v, smoothstep(reach, 0.4 * reach, distances[v])]));
  }

  private blendIn(fractions: ReadonlyMap<number, number>, weights: Weights): Character {
    return this.change(new Set(fractions.keys()), (row, v) =>
      row
        .normalize(1 - (fractions.get(v) as number))
        .addVertex(weights, v, fractions.get(v))
        .map((value) => (value < 1e-3 ? 0 : value)),
    );
  }

  async rebind(radii: number): Promise<Character> {
    return this.blendIn(this.nearness(radii), await this.context.reference());
  }

  /** Binds again all the skin that the bones at fault carry, and all that they hold elsewhere. */
  async rebindLimb(): Promise<Character> {
    const { rig, segmentation, weights, judged } = this.analysis;
    const inLimb = carriedBy(rig, ...this.verdicts.map(({ bones }) => bones[0]));
    const skin = indicesWhere(
      judged.length,
      (v) => judged[v] && (inLimb[segmentation.owner[v]] || weightOfSet(weights, v, inLimb) > 0.5),
    );
    return this.blendIn(this.nearness(2.5, [...this.place, ...skin]), await this.context.reference());
  }

  /** Gives the weight at fault to the bone that should have it. It needs no fresh bind, which may have the same fault. */
  reassign(rings: number): Character {
    const { surface, weights, rig } = this.analysis;
    const byVertex = groupBy(
      this.verdicts.flatMap(({ misweights = [] }) => misweights),
      ({ vertex }) => vertex,
    );
    const moved = mapWeights(weights, (row, v) => {
      const [{ weight, holder, owner }] = byVertex.get(v) ?? [{ weight: 0, holder: 0, owner: 0 }];
      if (weight === 0) return;
      // The holder stands for all the bones on its side of the joint.
      const joint = rig.paths[holder].includes(owner) ? holder : owner;
      const givers = rig.paths.map((path) => path.includes(joint) === (joint === holder));
      const held = weightOfSet(weights, v, givers);
      row
        .map((value, bone) => (givers[bone] ? value * Math.max(0, 1 - weight / held) : value))
        .add(owner, Math.min(weight, held));
    });
    const region = this.region(rings);
    // Only the surroundings are smoothed, or the fault would seep back in.
    return this.within(
      region,
      smoothWeights(surface.topology, moved, {
        passes: 2 * rings,
        factor: 0.5,
        moves: (v) => region.has(v) && !byVertex.has(v),
      }),
    );
  }

  async rebindAll(): Promise<Character> {
    const { judged } = this.analysis;
    return this.within(new Set(indicesWhere(judged.length, (v) => judged[v])), await this.context.reference());
  }

  /** Takes the whole limb off the place, and off all hair that the place touches. */
  removeLimb(): Character {
    const { rig, surface, hair, weights } = this.analysis;
    const inLimb = carriedBy(rig, ...this.verdicts.map(({ bones }) => bones[0]));
    const shells = new Set(this.place.filter((v) => hair[v]).map((v) => surface.shellOf[v]));
    const onHair = indicesWhere(
      hair.length,
      (v) => shells.has(surface.shellOf[v]) && weightOfSet(weights, v, inLimb) > 0,
    );
    return this.remove(new Set([...this.place, ...onHair]), (joint) => inLimb[joint]);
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
    const solved = solveHands(this.analysis, weights, hands, this.context.limit, this.context.ranges);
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
    const candidates = widenCandidates(surface, start, isFree, Math.min(SLOTS, this.context.limit));
    const contacts = findTouching(this.analysis, (v) => judged[v]);
    const optimiser = new WeightOptimiser(this.analysis, {
      start,
      candidates,
      contacts,
      poses: trainingPoses(rig, this.context.ranges),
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

const STRATEGIES: Record<RepairName, (mend: Mender) => Character | Promise<Character>> = {
  normalise: (mend) => mend.normalize(),
  'store-again': (mend) => mend.storeAgain(),
  limit: (mend) => mend.limitInfluences(),
  'close-seams': (mend) => mend.closeSeams(),
  inpaint: (mend) => mend.refill(0),
  'inpaint-wider': (mend) => mend.refill(1),
  'inpaint-widest': (mend) => mend.refill(3),
  'remove-bone': (mend) => mend.removeCulprits(0),
  'remove-bone-wider': (mend) => mend.removeCulprits(1),
  'remove-other-fingers': (mend) => mend.removeOtherFingers(0),
  'remove-other-fingers-wider': (mend) => mend.removeOtherFingers(1),
  'solve-fingers': (mend) => mend.solveFingers(2),
  'solve-hand': (mend) => mend.solveFingers(),
  attach: (mend) => mend.attach(),
  'mirror-left': (mend) => mend.mirror('left-to-right'),
  'mirror-right': (mend) => mend.mirror('right-to-left'),
  smooth: (mend) => mend.smooth(1, 2),
  'smooth-web': (mend) => mend.smooth(2, 4),
  'smooth-wider': (mend) => mend.smooth(3, 6),
  'follow-layer': (mend) => mend.followLayer(),
  'refit-tears': (mend) => mend.refit(1.5, { collapse: 0.2, tear: 10 }),
  'refit-slip': (mend) => mend.refit(2, { slip: 3 }),
  'refit-volume': (mend) => mend.refit(2.5, { collapse: 2 }),
  rebind: (mend) => mend.rebind(0.7),
  'rebind-wider': (mend) => mend.rebind(1.5),
  'rebind-widest': (mend) => mend.rebind(2.5),
  'rebind-limb': (mend) => mend.rebindLimb(),
  reassign: (mend) => mend.reassign(0),
  'reassign-wider': (mend) => mend.reassign(1),
  'rebind-all': (mend) => mend.rebindAll(),
  'remove-limb': (mend) => mend.removeLimb(),
};

/** The repairs that the registry lists for a finding, each made only when it is called. */
export function proposalsFor(analysis: Analysis, verdicts: readonly Verdict[], context: RepairContext): Proposal[] {
  const mend = new Mender(analysis, verdicts, context);
  return kindOf(verdicts[0].code).repairs.map((name) => () => STRATEGIES[name](mend));
}

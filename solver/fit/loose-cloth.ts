// Cloth belongs to a limb only if it goes round it. A skirt beside a hand, or a cape behind an arm, hangs from the trunk.

import { type Contact, findCovered } from '../../anatomy/contacts.ts';
import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { Piece } from '../../anatomy/pieces.ts';
import { type Bone, carriedBy, deformingBones, type Humanoid, type Limb } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { indicesWhere, maxBy } from '../../core/numbers.ts';
import {
  cross,
  direction,
  distance,
  distanceToSegment,
  dot,
  parameterAlong,
  perpendicularTo,
  pointAt,
  subtract,
} from '../../core/vector.ts';
import { connectedComponents } from '../../geometry/topology.ts';
import { Influences, mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** A shell is a limb's own, as a bracer or a knee pad is, if that limb is nearest to this share of it. */
const ON_ONE_LIMB = 0.8;
/** Cloth goes round a limb if it leaves no wider opening than this, in radians. An open coat does. */
const WIDEST_OPENING = 0.8 * Math.PI;
/** Cloth within this many arm radii of a shoulder lies on it. */
const SHOULDER_REACH = 3;
/** A skirt may stand this far from a thigh, as a fraction of the character's size. */
const SKIRT_REACH = 0.1;

/** The cloth of a character that hangs beside limbs without going round them. */
export interface LooseCloth {
  /** The surface, with the cloth beside an arm given to the trunk or the legs. */
  readonly rigged: RiggedSurface;
  /** For each vertex, whether it merely hangs near an arm. */
  readonly besideArm: Uint8Array;
  /** For each vertex, whether it hangs on one side of the legs, as a cape or an apron does. */
  readonly besideLegs: Uint8Array;
}

/** The widest angle round a limb in which none of the vertices lies, each seen from its own bone. */
function widestOpening(
  { surface, rig }: RiggedSurface,
  { frame }: Humanoid,
  owner: Uint16Array,
  vertices: readonly number[],
): number {
  const axes = rig.bones.map(({ head, tail }) => {
    const along = direction(head, tail, frame.up);
    const front = perpendicularTo(along, frame.forward, frame.up);
    return [front, cross(along, front)];
  });
  const angles = Float64Array.from(vertices, (v) => {
    const offset = subtract(pointAt(surface.positions, v), rig.bones[owner[v]].head);
    return Math.atan2(dot(offset, axes[owner[v]][1]), dot(offset, axes[owner[v]][0]));
  }).sort();
  return angles.reduce((widest, angle, i) => Math.max(widest, (angles[i + 1] ?? angles[0] + 2 * Math.PI) - angle), 0);
}

/**
 * Finds the cloth that hangs beside the limbs of each humanoid.
 * @example const { besideArm } = findLooseCloth(rigged, pieces);
 */
export function findLooseCloth(rigged: RiggedSurface, pieces: readonly Piece[]): LooseCloth {
  const { surface, rig, segmentation } = rigged;
  const { shellOf, areas, vertexCount } = surface;
  const [owner, depth] = [segmentation.owner.slice(), segmentation.depth.slice()];
  const [besideArm, besideLegs] = [new Uint8Array(vertexCount), new Uint8Array(vertexCount)];
  for (const body of rig.humanoids) {
    const limbs = [...body.arms, ...body.legs].map(({ upper }) => carriedBy(rig, upper));
    const hangs = pieces.map(({ kind, vertices }, shell) => {
      const areaOn = (inLimb: boolean[]): number =>
        vertices.reduce((total, v) => total + (inLimb[owner[v]] ? areas[v] : 0), 0);
      return (
        (kind === 'clothing' || kind === 'body') &&
        limbs.every((inLimb) => areaOn(inLimb) < ON_ONE_LIMB * surface.shells[shell].area)
      );
    });
    const ownedBy = (...owners: Limb[]): number[] => {
      const inLimb = carriedBy(rig, ...owners.map(({ upper }) => upper));
      return indicesWhere(vertexCount, (v) => hangs[shellOf[v]] && inLimb[owner[v]]);
    };
    // A pauldron or a shirt's hem ends too near the joint to hang.
    const isLow = (v: number, { upper, lower }: Limb): boolean =>
      parameterAlong(pointAt(surface.positions, v), rig.bones[upper].head, rig.bones[lower].head) > 0.6;
    const isBeside = (patch: readonly number[], limb: Limb): boolean =>
      patch.some((v) => isLow(v, limb)) && widestOpening(rigged, body, owner, patch) > WIDEST_OPENING;

    const inBody = carriedBy(rig, body.hips, ...body.spine);
    const carriers = deformingBones(rig).filter(
      ({ index, role }) =>
        body.legs.some(({ upper, lower }) => index === upper || index === lower) ||
        (inBody[index] && TRUNK_ROLES.includes(role)),
    );
    // One coat has a sleeve round the arm and a hem beside the hand, so each patch is judged alone.
    const patches = body.arms.flatMap((arm) =>
      connectedComponents(surface.topology, ownedBy(arm)).filter((patch) => isBeside(patch, arm)),
    );
    for (const v of carriers.length > 0 ? patches.flat() : []) {
      const gapTo = ({ head, tail }: Bone): number => distanceToSegment(pointAt(surface.positions, v), head, tail);
      const carrier = maxBy(carriers, (bone) => -gapTo(bone)) as Bone;
      [owner[v], depth[v], besideArm[v]] = [carrier.index, gapTo(carrier), 1];
    }
    // The tails of a coat go round the legs together, so here it is each shell.
    const hems = pieces.map((): number[] => []);
    for (const v of ownedBy(...body.legs)) hems[shellOf[v]].push(v);
    for (const v of hems.filter((hem) => isBeside(hem, body.legs[0])).flat()) besideLegs[v] = 1;
  }
  return {
    rigged: {
      surface,
      rig,
      segmentation: { ...segmentation, owner, depth },
      get mirrorMap(): Int32Array {
        return rigged.mirrorMap;
      },
      get zones(): RiggedSurface['zones'] {
        return rigged.zones;
      },
    },
    besideArm,
    besideLegs,
  };
}

/**
 * Gives what the arms hold of the cloth beside them, beyond the shoulder, to the bones that it hangs from.
 * @example const hung = hangCloth(findLooseCloth(rigged, pieces), heat);
 */
export function hangCloth({ rigged, besideArm }: LooseCloth, weights: Weights): Weights {
  const { surface, rig } = rigged;
  const { owner, depth, radius } = rigged.segmentation;
  const shoulders = rig.humanoids.flatMap(({ arms }) => arms.map(({ upper }) => rig.bones[upper]));
  const inArms = carriedBy(rig, ...shoulders.map(({ index }) => index));
  const isFar = (v: number): boolean =>
    shoulders.every(
      ({ head, index }) => distance(pointAt(surface.positions, v), head) > SHOULDER_REACH * radius[index],
    );
  const taken = indicesWhere(
    besideArm.length,
    (v) => besideArm[v] && weightOfSet(weights, v, inArms) > 0.1 && isFar(v),
  );
  if (taken.length === 0) return weights;
  // Bone heat from their new bones, with all other weights held as they are.
  const isTaken = new Set(taken);
  const sources = new TripletList();
  const row = new Influences();
  const { diagonal } = surface.clampedLaplacian;
  const penalty = surface.areas.map((area, v) => {
    const heat = isTaken.has(v) ? (4 * area) / depth[v] ** 2 + 1e-9 : 1e3 * diagonal[v] + 1;
    sources.addRow(v, isTaken.has(v) ? row.clear().add(owner[v], 1) : row.clear().addVertex(weights, v), heat);
    return heat;
  });
  const solved = diffuse(surface.clampedLaplacian, { penalty, sources, fade: 0.02 });
  return mapWeights(weights, (own, v) => isTaken.has(v) && own.clear().addVertex(solved, v));
}

/**
 * The vertices of the thighs that lie under cloth, each with the point over it. Shins are left out: one that swings
 * back would kink the hem of a skirt.
 * @example const covers = coveredThighs(rigged, () => true);
 */
export function coveredThighs(rigged: RiggedSurface, takesPart: (vertex: number) => unknown): Contact[] {
  const { bones, humanoids } = rigged.rig;
  if (humanoids.length === 0) return [];
  const { owner } = rigged.segmentation;
  const isThigh = bones.map(({ main }) => humanoids.some(({ legs }) => legs.some(({ upper }) => upper === main)));
  return findCovered(rigged, takesPart, SKIRT_REACH).filter(({ vertex }) => isThigh[owner[vertex]]);
}

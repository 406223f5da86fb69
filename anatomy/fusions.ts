// Limbs and fingers that are one solid with something that they should merely touch.

import { groupBy, maxBy, quantile, sum } from '../core/numbers.ts';
import {
  direction,
  distance,
  distanceBetween,
  distanceToSegment,
  length,
  lerp,
  nearestOnSegment,
  parameterAlong,
  pointAt,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { type FreeLimb, findFreeLimbs, projectOnLimb } from './free-limbs.ts';
import { type Crossing, findLimbSkin, traceOutline, Wrapping } from './limb-outline.ts';
import { type Bone, deformingBones } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** One place at which a limb has grown together with another part. */
export interface Fusion {
  readonly limb: FreeLimb;
  /** The bone that it is joined to, for the most part. */
  readonly partner: number;
  /** The valley round the contact. */
  readonly seam: readonly Crossing[];
  /** The seam is an arc that starts and ends at the limb's web, as for an armpit, and not a closed loop. */
  readonly endsAtWeb: boolean;
  /** It runs over the inner wall of a hollow mesh. */
  readonly inLining: boolean;
  /** The length of the contact along the limb, and the limb's radius, in metres. */
  readonly length: number;
  readonly radius: number;
  /** Where the contact ends, as a fraction of the limb's length. */
  readonly reach: number;
}

/**
 * The widest contact that is a neck, over the limb's thickness. A robe has none between the legs, while an arm may sink
 * halfway into the trunk.
 */
const NECK = { arm: 1.2, leg: 0.9 } as const;
/** A contact lies no farther from the limb's bone than this many radii. */
const FARTHEST = 2;

/** What the search for one limb's fusions works with. */
interface Search {
  readonly rigged: RiggedSurface;
  readonly limb: FreeLimb;
  readonly wrapping: Wrapping;
  readonly radius: number;
  readonly freesArms: boolean;
}

/** A cross-section of a contact. */
interface Section {
  readonly from: number;
  readonly to: number;
  readonly partner: number;
  /** The two parts are one solid here, and can be told apart. */
  readonly isBridge: boolean;
}

function midpointOf({ surface }: RiggedSurface, { inner, outer }: Crossing): Vec3 {
  return lerp(pointAt(surface.positions, inner), pointAt(surface.positions, outer), 0.5);
}

function sectionOf(
  { rigged, limb, wrapping, radius }: Search,
  crossings: readonly Crossing[],
  isLoop: boolean,
): Section {
  const [{ surface, rig }, { girth }] = [rigged, wrapping];
  const points = crossings.map((crossing) => midpointOf(rigged, crossing));
  const { tangent } = projectOnLimb(limb, points[0]);
  const farthestFrom = (from: Vec3): Vec3 =>
    maxBy(points, (point) => length(reject(subtract(point, from), tangent))) as Vec3;
  const front = farthestFrom(points[0]);
  const back = farthestFrom(front);
  const [centre, span] = [lerp(front, back, 0.5), reject(subtract(back, front), tangent)];
  const isAccessory = (role: string): boolean => rig.humanoids.length > 0 && role === 'other';
  const [own, partner] = [true, false].map((inLimb) =>
    maxBy(
      deformingBones(rig).filter(({ index, role }) => limb.carries[index] === inLimb && !isAccessory(role)),
      ({ index, head, tail }) =>
        girth(index, parameterAlong(centre, head, tail)) - distanceToSegment(centre, head, tail),
    ),
  );
  const arcs = points.map((point) => projectOnLimb(limb, point).arc);
  const extent = { from: quantile(arcs, 0), to: quantile(arcs, 1), partner: partner?.index ?? -1 };
  if (!own || !partner) return { ...extent, isBridge: false };

  const onlyGroup = surface.shellOf[crossings[0].inner];
  const wall = (from: Vec3, toward: Vec3, far: number): number =>
    surface.bvh.cast(from, toward, { facing: 'back', onlyGroup, far })?.distance ?? far;
  const coreOf = ({ head, tail }: Bone): Vec3 => nearestOnSegment(centre, head, tail);
  const reaches = (bone: Bone): boolean => {
    const far = distance(coreOf(bone), centre);
    return wall(coreOf(bone), direction(coreOf(bone), centre), far) > 0.8 * far;
  };
  const core = coreOf(own);
  const across = direction([0, 0, 0], span, tangent);
  const thickness = wall(core, across, 2 * radius) + wall(core, scale(across, -1), 2 * radius);
  const depth = distance(core, centre) / girth(own.index, parameterAlong(centre, own.head, own.tail));
  const valley = quantile(
    crossings.map(({ edge }) => wrapping.valley(edge) * radius),
    0.5,
  );
  // A loop round the limb itself has the bone at its centre.
  const isBeside = depth > 0.35 && depth < FARTHEST && reaches(own);
  if (limb.kind === 'digit') {
    // Fingers that have bones are meant to part, even those of a mitten, if it has the vertices to make fingers of.
    const edges = crossings.map(({ inner, outer }) => distanceBetween(surface.positions, inner, outer));
    const isShaped = valley > 0.5 || quantile(edges, 0.5) < distance(core, centre);
    return { ...extent, isBridge: isBeside && isShaped && rig.digitOf[partner.index] >= 0 };
  }
  // A hand may sink into a hip over more than its own width: a closed loop shows that the arm is free above it.
  const isNeck = (length(span) < NECK[limb.kind] * thickness || (isLoop && limb.kind === 'arm')) && valley > 0;
  return { ...extent, isBridge: isBeside && isNeck && (limb.kind === 'arm' || reaches(partner)) };
}

/** The stretches of a loop that lie beyond some point of the limb. A loop that does so all round is its own only one. */
function arcsBeyond({ rigged, limb }: Search, loop: readonly Crossing[], start: number): (readonly Crossing[])[] {
  const beyond = loop.map((crossing) => projectOnLimb(limb, midpointOf(rigged, crossing)).arc > start);
  const first = beyond.indexOf(false);
  if (first < 0) return [loop];
  const arcs: Crossing[][] = [];
  for (let step = 1; step < loop.length; step++) {
    const at = (first + step) % loop.length;
    if (!beyond[at]) continue;
    if (!beyond[(at + loop.length - 1) % loop.length]) arcs.push([]);
    arcs[arcs.length - 1].push(loop[at]);
  }
  return arcs;
}

/**
 * Whether a cut along a closed loop would take a piece off the mesh, once some other seams are cut too.
 * @example const isLastHold = severs(surface, fusion.seam, earlier.seam);
 */
export function severs({ topology }: WeldedMesh, loop: readonly Crossing[], others: readonly Crossing[] = []): boolean {
  const { offsets, neighbours, neighbourEdges } = topology;
  const [cut, reached] = [new Set([...loop, ...others].map(({ edge }) => edge)), new Set([loop[0].inner])];
  for (const v of reached) {
    if (v === loop[0].outer) return false;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) if (!cut.has(neighbourEdges[i])) reached.add(neighbours[i]);
  }
  return true;
}

function fusionsAlong(search: Search, loop: readonly Crossing[], web: number): Fusion[] {
  const { rigged, limb, radius } = search;
  return arcsBeyond(search, loop, web).flatMap((seam): Fusion[] => {
    const arcOf = (crossing: Crossing): number => projectOnLimb(limb, midpointOf(rigged, crossing)).arc;
    const arcs = seam.map(arcOf);
    const [from, to] = [quantile(arcs, 0), quantile(arcs, 1)];
    const endsAtWeb = seam !== loop;
    if (seam.length < 3 || to < limb.slack) return [];
    // A section must be long enough to hold both sides of the contact, however coarse the mesh.
    const count = Math.max(1, Math.min(Math.round((1.5 * (to - from)) / radius), Math.floor(seam.length / 8)));
    const sections = [...groupBy(seam, (each) => Math.floor((0.999 * count * (arcOf(each) - from)) / (to - from || 1)))]
      .sort(([a], [b]) => a - b)
      .map(([, crossings]) => sectionOf(search, crossings, !endsAtWeb));
    // A hand that is pushed into a hip, or an arm that is half inside the trunk, has no neck to show, yet must come free.
    const isSunk = search.freesArms && limb.kind === 'arm' && (endsAtWeb ? to > 0.75 * limb.length : from > limb.slack);
    const bridges = sections.filter(({ isBridge, partner }) => isBridge || (isSunk && partner >= 0));
    if (bridges.length === 0) return [];
    // Legs may be fused below a skirt, which stays whole.
    if (limb.kind === 'leg' && sections.indexOf(bridges[0]) > 1 && bridges[0].from > web)
      return fusionsAlong(search, loop, bridges[0].from).filter((fusion) => seam.includes(fusion.seam[0]));
    // A loop on an arm is a second way from the arm to the body, however little of it looks like a bridge.
    if (2 * bridges.length < sections.length && (endsAtWeb || limb.kind !== 'arm')) return [];
    const partner = maxBy(
      groupBy(bridges, (section) => section.partner),
      ([, group]) => group.length,
    )?.[0] as number;
    // Where a thigh meets its own hips, that is a hem or a buttock.
    if (limb.kind === 'leg' && rigged.rig.paths[limb.bones[0]].includes(partner)) return [];
    if (!endsAtWeb && severs(rigged.surface, seam)) return [];
    const inLining = 2 * seam.filter(({ inner }) => search.wrapping.isLining(inner)).length > seam.length;
    return [
      { limb, partner, seam, endsAtWeb, inLining, length: to - from, reach: Math.min(1, to / limb.length), radius },
    ];
  });
}

/**
 * Whether the skin of another part begins on the limb's own wall, beyond its slack. This is quick, and is false for most
 * limbs. `borders` are the edges whose ends belong to different bones.
 */
function meetsOtherSkin({ rigged, girth }: Wrapping, limb: FreeLimb, borders: readonly number[]): boolean {
  const { surface, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  const { edges } = surface.topology;
  return borders.some((edge) => {
    const isFirst = limb.carries[owner[edges[2 * edge]]];
    if (isFirst === limb.carries[owner[edges[2 * edge + 1]]]) return false;
    const vertex = edges[2 * edge + (isFirst ? 0 : 1)];
    const point = pointAt(surface.positions, vertex);
    if (projectOnLimb(limb, point).arc < limb.slack) return false;
    const { index, head, tail } = rig.bones[owner[vertex]];
    const core = nearestOnSegment(point, head, tail);
    return (
      depth[vertex] < FARTHEST * girth(index, parameterAlong(point, head, tail)) &&
      !surface.bvh.cast(core, direction(core, point), {
        facing: 'back',
        onlyGroup: surface.shellOf[vertex],
        far: 0.8 * depth[vertex],
      })
    );
  });
}

/**
 * The places where limbs are fused, from the shape alone. Two limbs that are fused to each other both report it.
 * With `freesArms`, any other surface that ties the lower arm to the body counts too, which takes longer to find.
 * @example const fused = findFusions(analysis).map(({ limb }) => limb.name);
 */
export function findFusions(
  rigged: RiggedSurface,
  limbs: readonly FreeLimb[] = findFreeLimbs(rigged.rig),
  freesArms: boolean = false,
): Fusion[] {
  const { edges, edgeCount } = rigged.surface.topology;
  const { owner } = rigged.segmentation;
  const borders: number[] = [];
  for (let edge = 0; edge < edgeCount; edge++)
    if (owner[edges[2 * edge]] !== owner[edges[2 * edge + 1]]) borders.push(edge);
  const wrapping = new Wrapping(rigged);
  return limbs.flatMap((limb) => {
    const meets = meetsOtherSkin(wrapping, limb, borders);
    if (!meets && !(freesArms && limb.kind === 'arm')) return [];
    const upper = limb.bones.slice(0, 2);
    const radius = sum(upper.map((bone) => wrapping.girth(bone, 0.6))) / upper.length;
    return traceOutline(rigged.surface, findLimbSkin(wrapping, limb, radius))
      .flatMap((loop) => fusionsAlong({ rigged, limb, wrapping, radius, freesArms }, loop, limb.web))
      .filter(({ endsAtWeb }) => meets || !endsAtWeb);
  });
}

/** An arm or a leg that is joined to the body over less than this fraction of its length is merely stout. */
const STOUT = 0.3;

/**
 * The fusions of arms and legs that are worth a user's notice. `Analysis.fusedLimbs` keeps the result.
 * @example const isFused = findFusedLimbs(analysis).length > 0;
 */
export function findFusedLimbs(rigged: RiggedSurface): Fusion[] {
  const limbs = findFreeLimbs(rigged.rig).filter(({ kind }) => kind !== 'digit');
  const stout = limbs.map((limb) => ({ ...limb, slack: Math.max(limb.slack, STOUT * limb.length) }));
  return findFusions(rigged, stout).filter(({ inLining }) => !inLining);
}

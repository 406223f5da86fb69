// Weights that suit the mesh before any pose is tried: heat on the body, and each layer following the one beneath.

import { allowancesOf } from '../../anatomy/allowances.ts';
import { type Contact, findTouching } from '../../anatomy/contacts.ts';
import { MESH_TYPES, type MeshType } from '../../anatomy/parts.ts';
import type { Piece } from '../../anatomy/pieces.ts';
import { carriedBy, deformingBones, deformingParent, jointsBetween, type Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { smoothstep } from '../../core/numbers.ts';
import { distanceToSegment, parameterAlong, pointAt } from '../../core/vector.ts';
import type { Work } from '../../core/work.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { Influences, mapWeights, type Weights, weightOf } from '../../rig/weights.ts';
import { HEAT_SETTINGS, heatWeights } from '../bind/heat.ts';
import { applyTypeRules } from '../bind/type-rules.ts';
import { twistRamp } from '../cleanup/smooth.ts';
import { diffuse } from '../shared/diffusion.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** Shells this near, as a share of the size, are layers of each other. */
const LAYER_REACH = 0.025;

/** A finger holds its neighbour's skin only in the web at their base. */
function fingerCapsOf(rigged: RiggedSurface): (vertex: number, joint: number) => number {
  const { surface, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  const digits = rig.digitOf;
  const isFirst = rig.bones.map(({ index, parent }) => digits[index] !== digits[parent]);
  const fingerOf = rig.bones.map(({ index, role }) => (role === 'thumb' && isFirst[index] ? -1 : digits[index]));
  return (vertex: number, joint: number): number => {
    const [own, other] = [rig.bones[owner[vertex]], rig.bones[joint]];
    if (fingerOf[own.index] < 0 || fingerOf[joint] < 0 || fingerOf[own.index] === fingerOf[joint]) return 1;
    if (!isFirst[own.index]) return 0;
    const point = pointAt(surface.positions, vertex);
    const between = depth[vertex] / (depth[vertex] + distanceToSegment(point, other.head, other.tail));
    return 0.5 * smoothstep(0.27, 0.47, between) * smoothstep(0.9, 0.4, parameterAlong(point, own.head, own.tail));
  };
}

/** Away from its own skin a joint may gain only a little, or the fit could raise an island of it. */
export function withoutIslands(
  rigged: RiggedSurface,
  start: Weights,
  cap: (vertex: number, joint: number) => number,
): typeof cap {
  const { surface, rig } = rigged;
  const { owner, depth } = rigged.segmentation;
  return (vertex: number, joint: number): number => {
    const { head, tail } = rig.bones[joint];
    const apart = jointsBetween(rig, owner[vertex], joint);
    const isAway =
      apart > 2 ||
      (apart === 2 &&
        distanceToSegment(pointAt(surface.positions, vertex), head, tail) > 1.3 * depth[vertex] + 0.01 * rig.size);
    return Math.min(cap(vertex, joint), isAway ? weightOf(start, vertex, joint) + 0.08 : 1);
  };
}

/** The most that each joint should hold of a vertex: somewhat less than the check would let pass. */
export function capsOf(rigged: RiggedSurface, pieces: readonly Piece[]): (vertex: number, joint: number) => number {
  const { surface, rig } = rigged;
  const { owner } = rigged.segmentation;
  const allowances = allowancesOf(rigged);
  const fingerCap = fingerCapsOf(rigged);
  const inLegs = carriedBy(rig, ...rig.humanoids.flatMap(({ legs }) => legs.map(({ upper }) => upper)));
  const rulesOf = rig.bones.map(({ index }) => allowances.filter(({ members }) => members[index]));
  return (vertex: number, joint: number): number => {
    const { kind } = pieces[surface.shellOf[vertex]];
    if (kind === 'belt' && inLegs[joint]) return 0;
    let cap = fingerCap(vertex, joint);
    for (const { guarded, at } of kind === 'hair' ? [] : rulesOf[joint])
      if (guarded[owner[vertex]]) cap = Math.min(cap, 0.9 * at(vertex) - 0.04);
    return cap;
  };
}

/** Gives what a joint holds beyond its cap to the others, or to the vertex's own bone. */
export function applyCaps(
  rigged: RiggedSurface,
  weights: Weights,
  cap: (vertex: number, joint: number) => number,
  slack: number = 0,
): Weights {
  const { rig } = rigged;
  const { owner } = rigged.segmentation;
  return mapWeights(weights, (row, v) => {
    const before = row.total();
    const within = (joint: number): boolean => cap(v, joint) >= 0.85;
    const excess = before - row.map((value, joint) => Math.min(value, cap(v, joint) + slack)).total();
    if (excess < 1e-9) return;
    const others = row.total(within);
    let heir: number = owner[v];
    while (!within(heir) && deformingParent(rig, heir) >= 0) heir = deformingParent(rig, heir);
    const shared = smoothstep(0, 0.3, others);
    row
      .map((value, joint) => (within(joint) ? value * (1 + (shared * excess) / others) : value))
      .add(heir, excess * (1 - shared));
  });
}

function followLayers(
  rigged: RiggedSurface,
  pieces: readonly Piece[],
  contacts: readonly Contact[],
  heat: Weights,
): Weights {
  const { surface, rig } = rigged;
  const { shellOf, triangles, areas } = surface;
  const leads = contacts.filter(
    (contact) =>
      pieces[shellOf[contact.vertex]].follows &&
      pieces[shellOf[nearestCorner(triangles, contact)]].rank > pieces[shellOf[contact.vertex]].rank,
  );
  if (leads.length === 0) return heat;
  const { depth } = rigged.segmentation;
  const follows = new Set(leads.map(({ vertex }) => shellOf[vertex]));
  const row = new Influences();
  let weights = heat;
  // Twice, so that a strap follows a coat that follows the body.
  for (let round = 0; round < 2; round++) {
    const attraction = areas.map((area, v) =>
      follows.has(shellOf[v]) ? (8 * area) / Math.max(depth[v], 0.005 * rig.size) ** 2 : 1,
    );
    const sources = new TripletList();
    for (let v = 0; v < attraction.length; v++)
      if (follows.has(shellOf[v])) sources.addRow(v, row.clear().addVertex(heat, v), attraction[v]);
    for (const contact of leads) {
      const hold =
        (8 * areas[contact.vertex] * smoothstep(LAYER_REACH * rig.size, 0, contact.gap)) /
        (contact.gap + 0.002 * rig.size) ** 2;
      attraction[contact.vertex] += hold;
      sources.addRow(contact.vertex, addInterpolated(row.clear(), weights, triangles, contact), hold);
    }
    const followed = diffuse(surface.clampedLaplacian, {
      attraction,
      sources,
      fade: 0.02,
    });
    weights = mapWeights(
      heat,
      (own, v) => followed.offsets[v + 1] > followed.offsets[v] && own.clear().addVertex(followed, v),
    );
  }
  return weights;
}

/** Pieces that move as one: rigid ones on a single bone, trinkets with one set of weights. */
export function settlePieces(
  surface: WeldedMesh,
  rig: Rig,
  pieces: readonly Piece[],
  weights: Weights,
  typeOf: (vertex: number) => MeshType | undefined,
): Weights {
  const types = surface.shellOf.map((shell, v) => {
    const { kind } = pieces[shell];
    return MESH_TYPES.indexOf(typeOf(v) ?? (kind === 'rigid' || kind === 'hair' ? kind : 'body'));
  });
  const typed = applyTypeRules(surface, rig, weights, types);
  const means = pieces.map(({ kind, vertices, holder }) => {
    const mean = new Influences();
    if (holder !== undefined) mean.add(holder, 1);
    if (kind === 'trinket') for (const v of vertices) mean.addVertex(typed, v);
    return mean.normalize();
  });
  return mapWeights(typed, (row, v) => {
    const mean = means[surface.shellOf[v]];
    if (mean.count > 0) row.clear();
    for (let i = 0; i < mean.count; i++) row.add(mean.joints[i], mean.values[i]);
  });
}

export interface InitialWeights {
  readonly weights: Weights;
  readonly contacts: readonly Contact[];
  /** Puts the trinkets back onto what they sit on, once that has other weights. */
  readonly follow: (weights: Weights) => Weights;
}

export async function initialWeights(
  rigged: RiggedSurface,
  pieces: readonly Piece[],
  apart: boolean,
  work: Work,
): Promise<InitialWeights> {
  const { surface, rig } = rigged;
  const heat = await heatWeights(surface, deformingBones(rig), rig.size, work, {
    ...HEAT_SETTINGS,
    heat: 6,
    leastSight: 0.25,
    doubts: true,
  });
  const loose = (v: number): boolean => pieces[surface.shellOf[v]].kind === 'hair' || surface.areas[v] === 0;
  const contacts = apart ? [] : findTouching(rigged, (v) => !loose(v), LAYER_REACH);
  const kindAt = (v: number): Piece['kind'] => pieces[surface.shellOf[v]].kind;
  const seats = new Map(
    contacts
      .filter(
        (contact) =>
          kindAt(contact.vertex) === 'trinket' && kindAt(nearestCorner(surface.triangles, contact)) !== 'trinket',
      )
      .map((contact) => [contact.vertex, contact]),
  );
  const seated = new Set([...seats.keys()].map((v) => surface.shellOf[v]));
  const follow = (weights: Weights): Weights =>
    mapWeights(weights, (row, v) => {
      const seat = seats.get(v);
      if (seat) addInterpolated(row.clear(), weights, surface.triangles, seat);
      else if (seated.has(surface.shellOf[v])) row.normalize(1e-3);
    });
  return {
    weights: mapWeights(followLayers(rigged, pieces, contacts, heat), twistRamp(surface, rig)),
    contacts,
    follow,
  };
}

// The initial guess of the fit: bone heat on the body, with each layer following the one beneath it.

import { type Contact, findTouching } from '../../anatomy/contacts.ts';
import { MESH_TYPES, type MeshType } from '../../anatomy/parts.ts';
import type { Piece } from '../../anatomy/pieces.ts';
import { carriedBy, deformingBones, type Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { smoothstep } from '../../core/numbers.ts';
import type { Work } from '../../core/work.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { HEAT_SETTINGS, heatWeights } from '../bind/heat.ts';
import { applyTypeRules } from '../bind/type-rules.ts';
import { twistRamp } from '../cleanup/twist-ramp.ts';
import { diffuse } from '../shared/diffusion.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** Shells this near, as a fraction of the character's size, are layers of each other. */
const LAYER_REACH = 0.025;

function followLayers(
  rigged: RiggedSurface,
  pieces: readonly Piece[],
  contacts: readonly Contact[],
  heat: Weights,
): Weights {
  const { surface, rig } = rigged;
  const { shellOf, triangles, areas } = surface;
  const layerContacts = contacts.filter(
    (contact) =>
      pieces[shellOf[contact.vertex]].follows &&
      pieces[shellOf[nearestCorner(triangles, contact)]].rank > pieces[shellOf[contact.vertex]].rank,
  );
  if (layerContacts.length === 0) return heat;
  const { depth } = rigged.segmentation;
  const follows = new Set(layerContacts.map(({ vertex }) => shellOf[vertex]));
  const row = new Influences();
  let weights = heat;
  // Twice, so that a strap follows a coat that follows the body.
  for (let round = 0; round < 2; round++) {
    const penalty = areas.map((area, v) =>
      follows.has(shellOf[v]) ? (8 * area) / Math.max(depth[v], 0.005 * rig.size) ** 2 : 1,
    );
    const sources = new TripletList();
    for (let v = 0; v < penalty.length; v++)
      if (follows.has(shellOf[v])) sources.addRow(v, row.clear().addVertex(heat, v), penalty[v]);
    for (const contact of layerContacts) {
      const stiffness =
        (8 * areas[contact.vertex] * smoothstep(LAYER_REACH * rig.size, 0, contact.gap)) /
        (contact.gap + 0.002 * rig.size) ** 2;
      penalty[contact.vertex] += stiffness;
      sources.addRow(contact.vertex, addInterpolated(row.clear(), weights, triangles, contact), stiffness);
    }
    const followed = diffuse(surface.clampedLaplacian, {
      penalty,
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

/**
 * Applies the mesh type rules. A rigid piece gets a single bone, and a small accessory (`trinket`) uniform weights.
 * @example const settled = settlePieces(surface, rig, pieces, weights, () => undefined);
 */
export function settlePieces(
  surface: WeldedMesh,
  rig: Rig,
  pieces: readonly Piece[],
  weights: Weights,
  typeOf: (vertex: number) => MeshType | undefined,
): Weights {
  const types = surface.shellOf.map((shell, v) => {
    const { kind } = pieces[shell];
    return MESH_TYPES.indexOf(
      kind === 'hair' && typeOf(v) === 'body'
        ? kind
        : (typeOf(v) ?? (kind === 'rigid' || kind === 'hair' ? kind : 'body')),
    );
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

/** Where hair lies on a head. The scalp has to stay under it, while a shoulder lets go of it. */
function scalpContacts(rigged: RiggedSurface, pieces: readonly Piece[]): Contact[] {
  if (!pieces.some(({ kind }) => kind === 'hair')) return [];
  const { surface, rig, segmentation } = rigged;
  const inHead = carriedBy(rig, ...rig.humanoids.flatMap(({ head }) => head ?? []));
  const isHair = (v: number): boolean => pieces[surface.shellOf[v]].kind === 'hair';
  return findTouching(rigged, (v) => inHead[segmentation.owner[v]]).filter(
    ({ vertex, triangle }) => isHair(vertex) !== isHair(surface.triangles[3 * triangle]),
  );
}

/** The initial guess, and the contacts between its layers. */
export interface InitialWeights {
  readonly weights: Weights;
  readonly contacts: readonly Contact[];
  /** Copies weights to small accessories from the surface beneath them, after that has changed. */
  readonly follow: (weights: Weights) => Weights;
}

/**
 * The weights from which the fit starts. With `splitParts`, layers do not follow each other.
 * @example const { weights, contacts } = await initialWeights(rigged, pieces, false, {});
 */
export async function initialWeights(
  rigged: RiggedSurface,
  pieces: readonly Piece[],
  splitParts: boolean,
  work: Work,
): Promise<InitialWeights> {
  const { surface, rig } = rigged;
  const [inArms, belowElbows] = (['upper', 'lower'] as const).map((part) =>
    carriedBy(rig, ...rig.humanoids.flatMap(({ arms }) => arms.map((arm) => arm[part]))),
  );
  const { owner } = rigged.segmentation;
  const heat = await heatWeights(surface, deformingBones(rig), rig.size, work, {
    ...HEAT_SETTINGS,
    heat: 4,
    minVisibleFraction: 0.25,
    rejectDetours: true,
    // A hand that hangs by the hip must not warm it.
    rejects: (v, bone) => belowElbows[bone] && !inArms[owner[v]],
  });
  const loose = (v: number): boolean => pieces[surface.shellOf[v]].kind === 'hair' || surface.areas[v] === 0;
  const contacts = splitParts ? [] : findTouching(rigged, (v) => !loose(v), LAYER_REACH);
  const kindAt = (v: number): Piece['kind'] => pieces[surface.shellOf[v]].kind;
  const anchors = new Map(
    contacts
      .filter(
        (contact) =>
          kindAt(contact.vertex) === 'trinket' && kindAt(nearestCorner(surface.triangles, contact)) !== 'trinket',
      )
      .map((contact) => [contact.vertex, contact]),
  );
  const anchored = new Set([...anchors.keys()].map((v) => surface.shellOf[v]));
  const follow = (weights: Weights): Weights =>
    mapWeights(weights, (row, v) => {
      const anchor = anchors.get(v);
      if (anchor) addInterpolated(row.clear(), weights, surface.triangles, anchor);
      else if (anchored.has(surface.shellOf[v])) row.normalize(1e-3);
    });
  return {
    weights: mapWeights(followLayers(rigged, pieces, contacts, heat), twistRamp(surface, rig)),
    contacts: splitParts ? [] : [...contacts, ...scalpContacts(rigged, pieces)],
    follow,
  };
}

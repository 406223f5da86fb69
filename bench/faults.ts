// Faults that a rigger would send back, seeded into a bound character.

import { Analysis } from '../anatomy/analysis.ts';
import { isDigit, TRUNK_ROLES } from '../anatomy/names.ts';
import { type Bone, carriedBy, deformingBones } from '../anatomy/rig.ts';
import { indicesWhere, seededRandom } from '../core/numbers.ts';
import { distance, distanceToSegment, dot, pointAt, subtract } from '../core/vector.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import type { FindingCode } from '../metrics/findings/kinds.ts';
import type { Character, Mesh } from '../rig/character.ts';
import { dominantJoint, Influences, WeightsBuilder } from '../rig/weights.ts';

/** Each kind of fault, with the errors that name it fittingly. */
export const FAULTS = {
  'far bone': ['stray-influence', 'cross-limb'],
  'opposite limb': ['cross-limb'],
  'no bone': ['unweighted'],
  'chest wall to arm': ['torso-pull'],
  'waist to thigh': ['hip-drag'],
  'seam split': ['seam-split'],
  'sums off': ['weight-sum'],
  'fingers mixed': ['finger-bleed', 'cross-digit-tear'],
} as const satisfies Record<string, readonly FindingCode[]>;

export type FaultKind = keyof typeof FAULTS;

/** Where a fault may start, which vertices it may cover, and the bone that takes each. */
interface Site {
  readonly starts: (vertex: number) => unknown;
  readonly covers?: (vertex: number) => unknown;
  readonly taker?: (start: number, vertex: number) => number | undefined;
}

function siteOf(analysis: Analysis, kind: FaultKind, pick: <Item>(items: readonly Item[]) => Item): Site | undefined {
  const { rig, surface, weights } = analysis;
  const lead = (v: number): Bone => rig.bones[Math.max(0, dominantJoint(weights, v))];
  const point = (v: number): ReturnType<typeof pointAt> => pointAt(surface.positions, v);
  const body = rig.humanoids[0];
  const trunk = (v: number): boolean => TRUNK_ROLES.includes(lead(v).role);
  if (kind === 'far bone') {
    const chosen = new Map<number, number | undefined>();
    const far = (v: number): Bone[] =>
      deformingBones(rig).filter((bone) => distanceToSegment(point(v), bone.head, bone.tail) > 0.3 * rig.size);
    return {
      starts: () => true,
      taker: (start) => (chosen.has(start) ? chosen : chosen.set(start, pick(far(start))?.index)).get(start),
    };
  }
  if (kind === 'opposite limb') {
    const sided = (v: number): boolean => lead(v).twin !== lead(v).index && lead(v).role !== 'face';
    return { starts: sided, covers: sided, taker: (_, v) => lead(v).twin };
  }
  if (kind === 'fingers mixed') {
    const neighbour = (v: number): number | undefined => {
      const hand = rig.hands.find(({ digits }) => digits.some(({ bones }) => bones.includes(lead(v).index)));
      const fingers = hand?.digits.filter(({ name }) => name !== 'thumb') ?? [];
      const own = fingers.findIndex(({ bones }) => bones.includes(lead(v).index));
      return own < 0
        ? undefined
        : (fingers[own + 1] ?? fingers[own - 1])?.bones[fingers[own].bones.indexOf(lead(v).index)];
    };
    return {
      starts: (v) => neighbour(v) !== undefined,
      covers: (v) => isDigit(lead(v).role),
      taker: (_, v) => neighbour(v),
    };
  }
  if (kind !== 'chest wall to arm' && kind !== 'waist to thigh') return { starts: () => true };
  if (!body) return undefined;
  const limb = pick(kind === 'waist to thigh' ? body.legs : body.arms);
  const [hip, shoulder] = [rig.bones[body.legs[0].upper].head, rig.bones[body.arms[0].upper].head];
  const height = (v: number): number =>
    dot(subtract(point(v), hip), body.frame.up) / dot(subtract(shoulder, hip), body.frame.up);
  const outward = (v: number): number =>
    dot(pointAt(surface.normals, v), body.frame.left) * (limb.side === 'left' ? 1 : -1);
  const onSide = (v: number): boolean =>
    distance(point(v), rig.bones[limb.upper].head) < distance(point(v), rig.bones[rig.bones[limb.upper].twin].head);
  const inLimb = carriedBy(rig, limb.upper);
  const starts = (v: number): boolean =>
    trunk(v) &&
    onSide(v) &&
    (kind === 'waist to thigh'
      ? height(v) > 0.2 && height(v) < 0.45
      : height(v) > 0.45 && height(v) < 0.75 && outward(v) > 0.5);
  return { starts, covers: (v) => !inLimb[lead(v).index], taker: () => limb.upper };
}

/** A patch of 0.1–2% of the surface at 30–100% weight, or nothing if the character has no place for this kind. */
export function seedFault(character: Character, kind: FaultKind, seed: number): Character | undefined {
  const random = seededRandom(seed);
  const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)];
  const analysis = new Analysis(character);
  const { surface, judged } = analysis;
  const site = siteOf(analysis, kind, pick);
  const [share, strength] = [0.001 * 20 ** random(), 0.3 + 0.7 * random()];
  const copies = new Uint8Array(surface.vertexCount);
  for (const vertex of surface.weldedOf) copies[vertex]++;
  const roomy = (v: number): boolean =>
    surface.shells[surface.shellOf[v]].area >= 0.001 * analysis.area && (kind !== 'seam split' || copies[v] > 1);
  const starts = indicesWhere(surface.vertexCount, (v) => judged[v] && roomy(v) && site?.starts(v));
  if (!site || starts.length === 0) return undefined;
  let left = random() * analysis.areaFraction(starts);
  const start =
    starts.find((v) => {
      left -= analysis.areaFraction([v]);
      return left <= 0;
    }) ?? starts[0];
  const patch = new Set<number>();
  let covered = 0;
  for (const v of shortestPaths(surface.positions, surface.topology, [start], { limit: 0.3 * surface.size }).reached) {
    if (covered >= share || (site.covers && !site.covers(v))) continue;
    patch.add(v);
    covered += analysis.areaFraction([v]);
  }
  if (covered < 0.001 || (site.taker && site.taker(start, start) === undefined)) return undefined;

  const spoil = (row: Influences, vertex: number, copy: number): void => {
    const parent = analysis.rig.bones[dominantJoint(analysis.weights, vertex)]?.parent ?? -1;
    const taker =
      kind === 'seam split'
        ? surface.firstCopy[vertex] === copy
          ? undefined
          : Math.max(0, parent)
        : site.taker?.(start, vertex);
    if (kind === 'no bone') row.clear();
    else if (kind === 'sums off') row.normalize(1 - 0.7 * strength);
    else if (taker !== undefined)
      row
        .normalize(1 - strength)
        .add(taker, strength)
        .limit(4)
        .normalize();
  };
  const meshes = character.meshes.map((mesh, index): Mesh => {
    if (!mesh.weights) return mesh;
    const builder = new WeightsBuilder(mesh.weights.offsets.length - 1);
    for (let copy = surface.meshStart[index]; copy < surface.meshStart[index + 1]; copy++) {
      const row = new Influences().addVertex(mesh.weights, copy - surface.meshStart[index]);
      if (patch.has(surface.weldedOf[copy])) spoil(row, surface.weldedOf[copy], copy);
      builder.push(row);
    }
    return { ...mesh, weights: builder.finish() };
  });
  return { ...character, meshes };
}

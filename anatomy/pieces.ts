// What each shell is, where its name does not say.

import { maxBy, sum } from '../core/numbers.ts';
import { direction, distance, distanceToSegment, lerp, nearestOnSegment, pointAt, scale } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { groupByKey, neighboursOf } from '../geometry/topology.ts';
import { selectPoints } from '../geometry/welded-mesh.ts';
import { Influences } from '../rig/weights.ts';
import type { MeshType } from './parts.ts';
import { type Bone, carriedBy, deformingBones } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A shell with fewer of its edges than this on a border is closed. */
const CLOSED = 0.01;
/** A segment with this much of its skin on one bone is rigid. */
const SEGMENT_SHARE = 0.85;

/** A `trinket` is small enough to take one set of weights, a `belt` goes round the waist. */
export type PieceKind = MeshType | 'trinket' | 'belt';

/** A shell, and what the bind takes it for. */
export interface Piece {
  readonly vertices: Uint32Array;
  readonly kind: PieceKind;
  /** A piece follows those that rank above it. */
  readonly rank: number;
  /** The segments of a robot stand beside each other, and follow nothing. */
  readonly follows: boolean;
  /** The wrist of the hand that holds it, if it is a prop. */
  readonly holder?: number | undefined;
}

/** The type of a vertex, and whether a name or the user said so. */
export type TypeOf = (vertex: number) => { type: MeshType; stated: boolean };

/** Whether a shell is the innermost skin round its own bones, as a robot's segment is, and not something laid on. */
function wrapsItsBones(rigged: RiggedSurface, shell: number, vertices: Uint32Array): boolean {
  const { surface, rig } = rigged;
  const { owner } = rigged.segmentation;
  const stride = Math.ceil(vertices.length / 200);
  const probes = [...vertices].filter((_, i) => i % stride === 0);
  const wrapping = probes.filter((v) => {
    const point = pointAt(surface.positions, v);
    const core = nearestOnSegment(point, rig.bones[owner[v]].head, rig.bones[owner[v]].tail);
    const [toward, far] = [direction(point, core), distance(point, core)];
    const farSide = surface.bvh.cast(core, toward, { onlyGroup: shell, facing: 'back', far: 4 * far });
    // Segments sink into each other, but clothes are never closed.
    return (
      farSide &&
      (surface.shells[shell].openness === 0 ||
        !surface.bvh.cast(point, toward, { skipGroup: shell, facing: 'front', far }))
    );
  });
  return sum(wrapping.map((v) => surface.areas[v])) > 0.5 * sum(probes.map((v) => surface.areas[v]));
}

function guessKind(rigged: RiggedSurface, shell: number, vertices: Uint32Array, isSegment: boolean): PieceKind {
  const { surface, rig } = rigged;
  const { owner } = rigged.segmentation;
  const { area, openness } = surface.shells[shell];
  const shareWhere = (test: (v: number) => unknown): number =>
    sum([...vertices].map((v) => (test(v) ? surface.areas[v] : 0))) / area;
  const owners = new Influences();
  for (const v of vertices) owners.add(rig.bones[owner[v]].main, surface.areas[v] / area);
  const { size, centre } = boundsOf(selectPoints(surface.positions, vertices));
  const isOnBone = rig.bones.some(
    ({ head, tail, deforms }) => deforms && distanceToSegment(centre, head, tail) < 0.25 * size,
  );
  // A phalanx or a ball joint of a robot: small, and threaded on its bone. A glove is as small, but has many bones.
  const isOnePart = owners.sort().values[0] > 0.6 || area > 1.5 * size * size;
  const spansFingers = owners.count > 3 && owners.values[3] > 0.01;
  if (isOnBone && isOnePart && !spansFingers && openness < 0.1 && size < (isSegment ? 0.06 : 0.025) * rig.size)
    return 'rigid';
  if (size < 0.025 * rig.size && !isSegment) return 'trinket';
  for (const { head, hips, legs, frame } of rig.humanoids) {
    const inHead = carriedBy(rig, head ?? -1);
    const liesOnAnother = (v: number): unknown =>
      surface.bvh.cast(pointAt(surface.positions, v), scale(pointAt(surface.normals, v), -1), {
        skipGroup: shell,
        facing: 'front',
        far: 0.04 * rig.size,
      });
    if (
      owners.total((bone) => inHead[bone]) > 0.3 &&
      (openness > 0.15 || shareWhere((v) => inHead[owner[v]] && liesOnAnother(v)) > 0.25)
    )
      return 'hair';
    const along = (axis: readonly number[]): number[] =>
      [...vertices].map((v) =>
        sum(pointAt(surface.positions, v).map((value, i) => (value - rig.bones[hips].head[i]) * axis[i])),
      );
    const spread = (axis: readonly number[]): [number, number] =>
      along(axis).reduce<[number, number]>(
        ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
        [Infinity, -Infinity],
      );
    const [low, high] = spread(frame.up);
    const hipHeight = sum(
      rig.bones[legs[0].upper].head.map((value, i) => (value - rig.bones[hips].head[i]) * frame.up[i]),
    );
    const circles = [frame.left, frame.forward]
      .map(spread)
      .every(([from, to]) => from < -0.03 * rig.size && to > 0.03 * rig.size);
    if (
      !isSegment &&
      circles &&
      high - low < 0.06 * rig.size &&
      low > hipHeight - 0.01 * rig.size &&
      high < hipHeight + 0.12 * rig.size
    )
      return 'belt';
  }
  return (isSegment || openness < CLOSED) && owners.sort().values[0] > (isSegment ? SEGMENT_SHARE : 0.97)
    ? 'rigid'
    : 'clothing';
}

/** A prop is a long, closed piece that stands mostly clear of the body, and comes nearest to it at a hand. */
function holderOf(rigged: RiggedSurface, shell: number, vertices: Uint32Array): number | undefined {
  const { surface, rig } = rigged;
  const { area, openness } = surface.shells[shell];
  const { depth } = rigged.segmentation;
  const clear = sum([...vertices].map((v) => (depth[v] > 0.07 * rig.size ? surface.areas[v] : 0)));
  if (openness > 0.1 || area > 0.25 * surface.totalArea || !(clear > 0.5 * area)) return undefined;
  const gapTo = ({ head, tail }: Bone): number =>
    Math.min(
      ...[0, 0.5, 1].map(
        (share) => surface.bvh.nearest(lerp(head, tail, share), { onlyGroup: shell })?.distance ?? Infinity,
      ),
    );
  const nearest = maxBy(deformingBones(rig), (bone) => -gapTo(bone));
  const wrists = rig.humanoids.flatMap(({ arms }) => arms.map(({ end }) => end));
  return nearest && gapTo(nearest) < 0.05 * rig.size
    ? wrists.find((wrist) => carriedBy(rig, wrist)[nearest.index] && rig.bones[wrist].deforms)
    : undefined;
}

/**
 * What each shell is, from its stated type or else from its shape and place.
 * @example const pieces = findPieces(rigged, typeOf);
 */
export function findPieces(rigged: RiggedSurface, typeOf: TypeOf): Piece[] {
  const { surface } = rigged;
  const { shells, totalArea } = surface;
  const members = groupByKey(surface.shellOf, shells.length);
  const largest = maxBy(shells.keys(), (shell) => shells[shell].area) as number;
  return shells.map(({ firstVertex, area, openness }, shell) => {
    const vertices = neighboursOf(members, shell);
    const { type, stated } = typeOf(firstVertex);
    const isSegment =
      !stated &&
      area > 0 &&
      (openness < CLOSED || area < 0.005 * totalArea) &&
      area < 0.3 * totalArea &&
      wrapsItsBones(rigged, shell, vertices);
    const holder = !isSegment && (!stated || type === 'rigid') ? holderOf(rigged, shell, vertices) : undefined;
    if (holder !== undefined) return { vertices, kind: 'rigid', follows: false, rank: -Infinity, holder };
    const isKnown = (stated && type !== 'clothing') || (shell === largest && !isSegment);
    const guessed = isKnown ? type : area === 0 ? 'trinket' : guessKind(rigged, shell, vertices, isSegment);
    const kind = stated && type === 'clothing' && guessed !== 'trinket' && guessed !== 'belt' ? type : guessed;
    // Rounded, so that the two pieces of a pair rank alike.
    return {
      vertices,
      kind,
      follows: !isSegment,
      rank:
        (kind === 'body' ? 100 : kind === 'clothing' ? 50 : 0) + Math.round(4 * Math.log(area / totalArea + 1e-9)) / 4,
    };
  });
}

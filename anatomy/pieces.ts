// What each shell is, where its name does not say.

import { maxBy, sum } from '../core/numbers.ts';
import { direction, distance, distanceToSegment, lerp, nearestOnSegment, pointAt, scale } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { groupByKey, neighboursOf } from '../geometry/topology.ts';
import { selectPoints, type WeldedMesh } from '../geometry/welded-mesh.ts';
import { treeOf } from '../rig/surface.ts';
import { Influences } from '../rig/weights.ts';
import type { MeshType } from './parts.ts';
import { type Bone, carriedBy, deformingBones, type Rig } from './rig.ts';
import { segmentationOf } from './segmentation.ts';

/** A shell with fewer of its edges than this on a border is closed. */
const CLOSED = 0.01;
/** A segment with this much of its skin on one bone is rigid. */
const SEGMENT_SHARE = 0.85;

/** A `trinket` is small enough to take one set of weights, a `belt` goes round the waist. */
export type PieceKind = MeshType | 'trinket' | 'belt';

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
function wrapsItsBones(patch: WeldedMesh, rig: Rig, shell: number, vertices: Uint32Array): boolean {
  const { owner } = segmentationOf(patch, rig);
  const stride = Math.ceil(vertices.length / 200);
  const probes = [...vertices].filter((_, i) => i % stride === 0);
  const wrapping = probes.filter((v) => {
    const point = pointAt(patch.positions, v);
    const core = nearestOnSegment(point, rig.bones[owner[v]].head, rig.bones[owner[v]].tail);
    const [toward, far] = [direction(point, core), distance(point, core)];
    const farSide = treeOf(patch).cast(core, toward, { onlyGroup: shell, facing: 'back', far: 4 * far });
    // Segments sink into each other, but clothes are never closed.
    return (
      farSide &&
      (patch.shells[shell].openness === 0 ||
        !treeOf(patch).cast(point, toward, { skipGroup: shell, facing: 'front', far }))
    );
  });
  return sum(wrapping.map((v) => patch.areas[v])) > 0.5 * sum(probes.map((v) => patch.areas[v]));
}

function guessKind(patch: WeldedMesh, rig: Rig, shell: number, vertices: Uint32Array, isSegment: boolean): PieceKind {
  const { owner } = segmentationOf(patch, rig);
  const { area, openness } = patch.shells[shell];
  const shareWhere = (test: (v: number) => unknown): number =>
    sum([...vertices].map((v) => (test(v) ? patch.areas[v] : 0))) / area;
  const owners = new Influences();
  for (const v of vertices) owners.add(rig.bones[owner[v]].main, patch.areas[v] / area);
  const { size, centre } = boundsOf(selectPoints(patch.positions, vertices));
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
      treeOf(patch).cast(pointAt(patch.positions, v), scale(pointAt(patch.normals, v), -1), {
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
        sum(pointAt(patch.positions, v).map((value, i) => (value - rig.bones[hips].head[i]) * axis[i])),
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
function holderOf(patch: WeldedMesh, rig: Rig, shell: number, vertices: Uint32Array): number | undefined {
  const { area, openness } = patch.shells[shell];
  const { depth } = segmentationOf(patch, rig);
  const clear = sum([...vertices].map((v) => (depth[v] > 0.07 * rig.size ? patch.areas[v] : 0)));
  if (openness > 0.1 || area > 0.25 * patch.totalArea || !(clear > 0.5 * area)) return undefined;
  const gapTo = ({ head, tail }: Bone): number =>
    Math.min(
      ...[0, 0.5, 1].map(
        (share) => treeOf(patch).nearest(lerp(head, tail, share), { onlyGroup: shell })?.distance ?? Infinity,
      ),
    );
  const nearest = maxBy(deformingBones(rig), (bone) => -gapTo(bone));
  const wrists = rig.humanoids.flatMap(({ arms }) => arms.map(({ end }) => end));
  return nearest && gapTo(nearest) < 0.05 * rig.size
    ? wrists.find((wrist) => carriedBy(rig, wrist)[nearest.index] && rig.bones[wrist].deforms)
    : undefined;
}

export function findPieces(patch: WeldedMesh, rig: Rig, typeOf: TypeOf): Piece[] {
  const { shells, totalArea } = patch;
  const members = groupByKey(patch.shellOf, shells.length);
  const largest = maxBy(shells.keys(), (shell) => shells[shell].area) as number;
  return shells.map(({ firstVertex, area, openness }, shell) => {
    const vertices = neighboursOf(members, shell);
    const { type, stated } = typeOf(firstVertex);
    const isSegment =
      !stated &&
      area > 0 &&
      (openness < CLOSED || area < 0.005 * totalArea) &&
      area < 0.3 * totalArea &&
      wrapsItsBones(patch, rig, shell, vertices);
    const holder = !isSegment && (!stated || type === 'rigid') ? holderOf(patch, rig, shell, vertices) : undefined;
    if (holder !== undefined) return { vertices, kind: 'rigid', follows: false, rank: -Infinity, holder };
    const isKnown = (stated && type !== 'clothing') || (shell === largest && !isSegment);
    const guessed = isKnown ? type : area === 0 ? 'trinket' : guessKind(patch, rig, shell, vertices, isSegment);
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

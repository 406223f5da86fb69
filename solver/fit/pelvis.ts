// Where the pelvis hands the skin over to the legs. Distance to the bones cannot tell: the side of the waist is nearer
// to the thigh than to the spine, and a coat's hem sees no leg at all.

import { TRUNK_ROLES } from '../../anatomy/names.ts';
import type { Piece } from '../../anatomy/pieces.ts';
import { carriedBy, deformingParent, type Humanoid, trunkBones } from '../../anatomy/rig.ts';
import { clamp, smoothstep } from '../../core/numbers.ts';
import {
  direction,
  distance,
  distanceToSegment,
  dot,
  mean,
  normalize,
  pointAt,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { twistRamp } from '../cleanup/twist-ramp.ts';
import type { LooseCloth } from './loose-cloth.ts';

/** What the two legs together hold of each vertex of one body. */
export interface LegShares {
  /** For each bone, whether it is in a leg, and whether it is in the trunk from the pelvis to the chest. */
  readonly inLegs: readonly boolean[];
  readonly inTrunk: readonly boolean[];
  readonly least: Float32Array;
  readonly most: Float32Array;
  /** Moves weight between the trunk and the legs, toward the usual share and into these bounds. */
  readonly shape: (weights: Weights) => Weights;
}

/** The legs' usual share at a depth below the groin line, in thigh radii. */
const usualShare = (below: number): number => clamp(1.1 / (1 + Math.exp(-2.8 * below)) - 0.05, 0, 1);

/**
 * The legs' share of each vertex, or nothing for a body without two legs on a pelvis that deforms.
 * @example const start = legSharesOf(cloth, rig.humanoids[0], pieces)?.shape(heat);
 */
export function legSharesOf(
  { rigged, besideLegs }: LooseCloth,
  body: Humanoid,
  pieces: readonly Piece[],
): LegShares | undefined {
  const { surface, rig, segmentation } = rigged;
  const { bones } = rig;
  const { owner, depth } = segmentation;
  const thighs = body.legs.map(({ upper }) => bones[upper]);
  const knees = body.legs.map(({ lower }) => bones[lower].head);
  const pelves = thighs.map(({ index }) => (bones[body.hips].deforms ? body.hips : deformingParent(rig, index)));
  if (thighs.length !== 2 || pelves.includes(-1) || thighs.some(({ deforms }) => !deforms)) return undefined;
  const inLeg = thighs.map(({ index }) => carriedBy(rig, index));
  const inLegs = bones.map(({ index }) => inLeg[0][index] || inLeg[1][index]);
  const belowKnee = carriedBy(rig, ...body.legs.map(({ lower }) => lower));
  const [trunk, inBody] = [trunkBones(rig), carriedBy(rig, body.hips, ...body.spine)];
  const inTrunk = bones.map(
    ({ index, role }) => pelves.includes(index) || (trunk[index] && inBody[index] && TRUNK_ROLES.includes(role)),
  );
  const measured = (segmentation.radius[thighs[0].index] + segmentation.radius[thighs[1].index]) / 2;
  // Under a skirt or on a short, stout leg, the usual blend must still end above the knee. Its bounds, and its upper half,
  // keep the width of the real thigh, as a narrower band would fold.
  const radius = Math.min(measured, 0.3 * distance(thighs[0].head, knees[0]));
  const widening = radius / measured;
  const middle = mean(thighs.map(({ head }) => head));
  const across = direction(thighs[1].head, thighs[0].head, body.frame.left);
  const halfWidth = Math.max(distance(middle, thighs[0].head), 0.1 * radius);
  // Halfway between the thigh and straight down, so that a leg may be bound raised.
  const downs = thighs.map(({ head }, leg) => normalize(subtract(direction(head, knees[leg]), body.frame.up)));
  const lateralOf = (point: Vec3): number => dot(subtract(point, middle), across) / halfWidth;

  // The trunk and the legs of a toy or a robot are segments that slide on each other, and neither has to blend.
  const segmentOf = ({ vertices }: Piece, shell: number): 'trunk' | 'leg' | undefined => {
    if (!vertices.some((v) => inLegs[owner[v]])) return undefined;
    const wallAt = (from: Vec3, toward: Vec3): number | undefined => {
      const hit = surface.bvh.cast(from, toward, { onlyGroup: shell });
      return hit && !hit.front ? hit.distance : undefined;
    };
    const floors = thighs.map(({ head }, leg) => wallAt(head, direction(head, knees[leg])));
    const crotch = wallAt(middle, scale(body.frame.up, -1));
    if (crotch !== undefined)
      return floors.every((floor) => floor !== undefined && floor < crotch + radius) ? 'trunk' : undefined;
    // A leg of its own is closed above the thigh, or between its hip joint and the other.
    const walls = thighs.map(
      ({ head }, leg) =>
        wallAt(mean([head, knees[leg]]), direction(knees[leg], head)) ?? wallAt(head, direction(head, middle, across)),
    );
    return walls.filter((wall) => wall !== undefined).length === 1 ? 'leg' : undefined;
  };
  const segments = pieces.map(segmentOf);
  const count = surface.vertexCount;
  const [least, most] = [new Float32Array(count), new Float32Array(count).fill(1)];
  const [usual, raised] = [new Float32Array(count).fill(Number.NaN), new Float32Array(count)];
  for (let v = 0; v < count && radius > 0; v++) {
    const segment = segments[surface.shellOf[v]];
    if ((!inLegs[owner[v]] && !inTrunk[owner[v]]) || segment === 'leg') continue;
    const point = pointAt(surface.positions, v);
    const lateral = lateralOf(point);
    const leg = lateral > 0 ? 0 : 1;
    const offset = subtract(point, thighs[leg].head);
    const drop = dot(offset, downs[leg]) / radius;
    const ahead = clamp(dot(offset, body.frame.forward) / Math.max(radius, depth[v]), -1, 1);
    // The groin line dips toward the crotch, and under the buttock.
    const below = drop - 0.1 - 0.6 * smoothstep(1.2, 0, Math.abs(lateral)) - 0.25 * Math.max(0, -ahead);
    if (pieces[surface.shellOf[v]].kind === 'belt') {
      most[v] = 0;
      continue;
    }
    if (besideLegs[v]) {
      // Contact: as much as it takes to stay clear of a leg that is raised in front, or strides back.
      const swing = Math.max(drop, 1e-3) * (0.5 + 0.375 * ahead + 0.125 * ahead ** 2);
      usual[v] = least[v] = most[v] = usualShare(below) * clamp(1 - (depth[v] / radius - 1) / swing, 0, 1);
      continue;
    }
    const toPelvis = distanceToSegment(point, bones[pelves[leg]].head, bones[pelves[leg]].tail);
    const toLeg = belowKnee[owner[v]] ? depth[v] : distanceToSegment(point, thighs[leg].head, knees[leg]);
    // A belly may hang lower than the hip joints.
    raised[v] = segment === 'trunk' ? 0 : smoothstep(0.9, 1.3, toPelvis / (toLeg || 1e-9));
    least[v] = raised[v] * usualShare((below - 0.5) * widening);
    if (belowKnee[owner[v]]) continue;
    const widened = below < 0 ? below * widening : below;
    usual[v] = usualShare(widened);
    most[v] = usualShare(widened + 0.4);
  }

  const ramp = twistRamp(surface, rig);
  const shapeRow = (row: Influences, v: number): void => {
    const [onLegs, onTrunk] = [row.total((joint) => inLegs[joint]), row.total((joint) => inTrunk[joint])];
    const toUsual = 0.7 * (usual[v] - onLegs) || 0;
    const wanted = clamp(onLegs + toUsual * (toUsual > 0 ? raised[v] : 1), least[v], most[v]);
    const moved = Math.min(wanted - onLegs, onTrunk);
    if (Math.abs(moved) < 1e-4) return;
    const first = smoothstep(-1, 1, lateralOf(pointAt(surface.positions, v)));
    // The side that gains keeps its proportions. One that had little starts from the pelvis, or the thighs by nearness.
    const seed = 0.15 * Math.abs(moved);
    if (moved > 0) row.add(thighs[0].index, seed * first).add(thighs[1].index, seed * (1 - first));
    else row.add(pelves[0], seed * first).add(pelves[1], seed * (1 - first));
    const [legs, rest] = [row.total((joint) => inLegs[joint]), row.total((joint) => inTrunk[joint])];
    row.map((value, joint) =>
      inLegs[joint] ? (value * (onLegs + moved)) / legs : inTrunk[joint] ? (value * (onTrunk - moved)) / rest : value,
    );
    ramp(row, v);
  };
  return { inLegs, inTrunk, least, most, shape: (weights: Weights): Weights => mapWeights(weights, shapeRow) };
}

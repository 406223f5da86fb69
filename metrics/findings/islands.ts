// A bone's weight should only fall on the way out from its own skin. Where it rises again there is an island, whose height
// is the topographic prominence of the weight field.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Bone } from '../../anatomy/rig.ts';
import { jointsBetween, trunkBones } from '../../anatomy/rig.ts';
import { maxBy, sum } from '../../core/numbers.ts';
import { distance, distanceToSegment, dot, pointAt, subtract } from '../../core/vector.ts';
import { MinHeap } from '../../geometry/shortest-paths.ts';
import { connectedComponents } from '../../geometry/topology.ts';

/** Lower rises than this are the ordinary unevenness of painted weights. */
const LEAST_HEIGHT = 0.12;

/** A connected component of one bone's weight that lies apart from its own skin. */
export interface Island {
  readonly bone: number;
  /** The highest first. */
  readonly vertices: number[];
  readonly heights: number[];
  /** Height times area, as a share of the surface. */
  readonly amount: number;
  /** How much farther it is from the bone than from its own, as a share of the size. */
  readonly remoteness: number;
}

/** Whether a vertex lies on the other side of the body from a bone that has a twin. */
export function isOpposite({ rig, surface, segmentation }: Analysis, bone: Bone, vertex: number): boolean {
  if (bone.twin === bone.index) return false;
  const { side } = rig.bones[segmentation.owner[vertex]];
  const leftward = dot(subtract(pointAt(surface.positions, vertex), rig.frame.centre), rig.frame.left);
  return side ? side !== bone.side : leftward * (bone.side === 'left' ? -1 : 1) > 0.02 * rig.size;
}

/** The vertices that each limb bone holds, with its twist bones. */
function holdings({ weights, rig, judged }: Analysis): { vertices: number[]; values: number[] }[] {
  const held = rig.bones.map((): { vertices: number[]; values: number[] } => ({ vertices: [], values: [] }));
  for (let v = 0; v < judged.length; v++) {
    for (let i = weights.offsets[v]; judged[v] && i < weights.offsets[v + 1]; i++) {
      const { vertices, values } = held[rig.bones[weights.joints[i]].main];
      vertices.push(v);
      values.push(weights.values[i]);
    }
  }
  return held;
}

function floodFromHome({ surface }: Analysis, home: readonly number[], weight: Float32Array, pass: Float32Array): void {
  const { offsets, neighbours } = surface.topology;
  const queue = new MinHeap();
  for (const v of home) pass[v] = weight[v];
  for (const v of home) {
    let onRim = false;
    for (let i = offsets[v]; i < offsets[v + 1] && !onRim; i++) onRim = pass[neighbours[i]] < weight[neighbours[i]];
    if (onRim) queue.push(v, -pass[v]);
  }
  while (queue.size > 0) {
    const from = queue.pop();
    for (let i = offsets[from]; i < offsets[from + 1]; i++) {
      const to = neighbours[i];
      const level = Math.min(pass[from], weight[to]);
      if (level <= pass[to]) continue;
      pass[to] = level;
      queue.push(to, -level);
    }
  }
}

function islandsOf(
  analysis: Analysis,
  bone: Bone,
  vertices: readonly number[],
  weight: Float32Array,
  pass: Float32Array,
): Island[] {
  const { surface, segmentation, rig } = analysis;
  const end = rig.bones.filter(({ main }) => main === bone.index);
  const beyond = (v: number): number => {
    const point = pointAt(surface.positions, v);
    let nearest = Infinity;
    for (const { head, tail } of end) nearest = Math.min(nearest, distanceToSegment(point, head, tail));
    return nearest - segmentation.depth[v];
  };
  const jointsTo = rig.bones.map(({ index }) => jointsBetween(rig, index, bone.index));
  const trunk = bone.role === 'upper-arm' || bone.role === 'thigh' ? trunkBones(rig) : [];
  const isBesideLimb = (v: number): boolean =>
    trunk[segmentation.owner[v]] === true && rig.bones[segmentation.owner[v]].role !== 'clavicle';
  const isNear = (v: number): boolean => {
    const apart = jointsTo[segmentation.owner[v]];
    if (apart === 0) return true;
    const owner = rig.bones[segmentation.owner[v]];
    // On the trunk a limb is at home only at its joint, so that a rise farther out shows.
    if (isBesideLimb(v) && surface.shells[surface.shellOf[v]].area > 0.1 * analysis.area)
      return distance(pointAt(surface.positions, v), bone.head) < 1.8 * analysis.zones.radius[bone.index];
    // Bones that are no part of the anatomy, such as a belly or a plate, may lie anywhere among the others.
    const loose = owner.role === 'other' || bone.role === 'other' || !bone.deforms;
    return (
      apart <= (loose ? 4 : 2) &&
      !isOpposite(analysis, bone, v) &&
      beyond(v) < (loose ? 0.6 : 0.3) * segmentation.depth[v] + 0.01 * rig.size
    );
  };
  const home = vertices.filter(isNear);
  const homeShells = new Set(home.map((v) => surface.shellOf[v]));
  floodFromHome(analysis, home, weight, pass);
  const height = (v: number): number => weight[v] - pass[v];
  return connectedComponents(
    surface.topology,
    vertices.filter((v) => height(v) > LEAST_HEIGHT),
  ).flatMap((patch) => {
    const shell = surface.shellOf[patch[0]];
    const remoteness = beyond(maxBy(patch, (v) => -beyond(v)) as number) / rig.size;
    // A separate piece follows whatever it is fixed to. Only distance, or a patch in the middle of it, gives a fault away.
    const isPatch =
      patch.length < 0.8 * surface.shells[shell].vertexCount &&
      (jointsTo[segmentation.owner[patch[0]]] > 3 || isOpposite(analysis, bone, patch[0]) || isBesideLimb(patch[0]));
    if (!homeShells.has(shell) && remoteness < (isPatch ? 0.02 : 0.15)) return [];
    const amount = sum(patch.map((v) => height(v) * surface.areas[v])) / analysis.area;
    patch.sort((a, b) => height(b) - height(a));
    return [{ bone: bone.index, vertices: patch, heights: patch.map(height), amount, remoteness }];
  });
}

/**
 * The islands of every bone.
 * @example const islands = findIslands(analysis);
 */
export function findIslands(analysis: Analysis): Island[] {
  const weight = new Float32Array(analysis.surface.vertexCount);
  const pass = new Float32Array(weight.length);
  return holdings(analysis).flatMap(({ vertices, values }, bone) => {
    if (vertices.length === 0) return [];
    vertices.forEach((v, i) => {
      weight[v] += values[i];
    });
    const islands = islandsOf(
      analysis,
      analysis.rig.bones[bone],
      vertices.filter((v, i) => v !== vertices[i - 1]),
      weight,
      pass,
    );
    for (const v of vertices) weight[v] = pass[v] = 0;
    return islands;
  });
}

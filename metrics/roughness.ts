// Noise in the weights, and the bumps that it raises in a pose.

import type { Analysis } from '../anatomy/analysis.ts';
import { clamp, sum } from '../core/numbers.ts';
import { distance, distanceBetween, pointAt } from '../core/vector.ts';
import { neighboursOf } from '../geometry/topology.ts';

/** Weights that were painted with care are uneven by this much. */
export const PAINT_NOISE = 0.1;

/** A vertex whose weight on one bone is a local extremum. */
export interface Spike {
  readonly vertex: number;
  readonly bone: number;
  /** How far the weight stands above its neighbours'. */
  readonly height: number;
}

/**
 * The highest spike of each judged vertex that has one. A blend of any steepness is monotonic, so this does not depend on
 * how the mesh is cut. A dip of one bone is a spike of another.
 * @example const worst = maxBy(findSpikes(analysis), ({ height }) => height);
 */
export function findSpikes({ restMesh }: Analysis): Spike[] {
  const { vertices, bones, heights } = restMesh.kernels.findSpikes(PAINT_NOISE);
  return Array.from(vertices, (vertex, i) => ({ vertex, bone: bones[i], height: heights[i] }));
}

/** The slope of a bump that the skin's own facets hide, for each radian that a joint turns. */
const GENTLE_SLOPE = 0.5;
const HIGHEST_GENTLE = 0.25;

/**
 * How far a spike rises above the height at which it starts to show. Among large triangles near a joint, a low one is only
 * the curve of the blend.
 * @example const showing = findSpikes(analysis).filter((spike) => excessHeight(analysis, spike) > 0);
 */
export function excessHeight({ surface, rig, zones, segmentation }: Analysis, { vertex, bone, height }: Spike): number {
  const { positions, topology } = surface;
  const [own, other] = [zones.chains[segmentation.owner[vertex]], zones.chains[bone]];
  const between = [...own, ...other].filter((joint) => own.includes(joint) !== other.includes(joint));
  const lever = Math.max(0, ...between.map((joint) => distance(pointAt(positions, vertex), rig.bones[joint].head)));
  const edges = [...neighboursOf(topology, vertex)].map((next) => distanceBetween(positions, vertex, next));
  return height - clamp((GENTLE_SLOPE * sum(edges)) / edges.length / lever, PAINT_NOISE, HIGHEST_GENTLE);
}

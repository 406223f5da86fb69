import { indicesWhere, radians } from '../../core/numbers.ts';
import { parseOption } from '../../core/options.ts';
import { addScaled, direction, dot, length, normalize, pointAt, subtract } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { interpolateAt } from '../../geometry/bvh.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { buildWeights, influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';
import { inpaint } from '../shared/inpaint.ts';
import { addInterpolated, weightedBvh } from '../shared/sampling.ts';

export interface Donor {
  readonly surface: WeldedMesh;
  /** Empty for vertices that give nothing. */
  readonly weights: Weights;
  readonly size: number;
}

/** A match for inpainting lies within this share of the diagonal, and its normal within this angle. */
const MATCH_DISTANCE = 0.05;
const MATCH_DEGREES = 30;
const PROJECTED_POINTS = 32;

function pointsOf({ surface, weights }: Donor): KdTree {
  return new KdTree(
    surface.positions,
    indicesWhere(surface.vertexCount, (v) => influenceCount(weights, v) > 0),
  );
}

export function byNearest(donor: Donor, target: WeldedMesh, samples: number): Weights {
  const points = pointsOf(donor);
  return buildWeights(target.vertexCount, (row, v) => {
    const near = points.nearest(pointAt(target.positions, v), samples + 3);
    // Of vertices in one place, as where two parts touch, the one that faces the same way is meant.
    const rank = ({ index, distance }: (typeof near)[number]): number =>
      distance - 1e-7 * donor.size * dot(pointAt(donor.surface.normals, index), pointAt(target.normals, v));
    for (const { index, distance } of near.sort((a, b) => rank(a) - rank(b)).slice(0, samples))
      row.addVertex(donor.weights, index, 1 / (distance + 1e-6 * donor.size));
    row.normalize();
  });
}

export function byProjection(donor: Donor, target: WeldedMesh, radius: number): Weights {
  const points = pointsOf(donor);
  return buildWeights(target.vertexCount, (row, v) => {
    const [point, normal] = [pointAt(target.positions, v), pointAt(target.normals, v)];
    for (const { index, distance } of points.nearest(point, PROJECTED_POINTS, radius)) {
      const inLine = Math.abs(dot(direction(point, pointAt(donor.surface.positions, index), normal), normal));
      const facing = Math.max(0.02, dot(pointAt(donor.surface.normals, index), normal));
      row.addVertex(donor.weights, index, ((inLine ** 4 + 0.01) * facing) / (distance + 0.01 * radius) ** 2);
    }
    row.normalize();
  });
}

export function byVolume(donor: Donor, target: WeldedMesh, radius: number, samples: number): Weights {
  const tree = weightedBvh(donor.surface, donor.weights);
  return buildWeights(target.vertexCount, (row, v) => {
    for (let sample = 0; sample < samples; sample++) {
      const offset = radius * ((2 * sample) / (samples - 1) - 1);
      const hit = tree.nearest(addScaled(pointAt(target.positions, v), pointAt(target.normals, v), offset));
      if (hit)
        addInterpolated(
          row,
          donor.weights,
          tree.triangles,
          hit,
          1 / (hit.distance + Math.abs(offset) + 0.1 * radius) ** 2,
        );
    }
    row.map((value) => value).normalize();
  });
}

/** The weights of the nearest surface where that is near and faces the same way, and none elsewhere. */
function matchSurface(donor: Donor, target: WeldedMesh, far: number): Weights {
  const tree = weightedBvh(donor.surface, donor.weights);
  return buildWeights(target.vertexCount, (row, v) => {
    const hit = tree.nearest(pointAt(target.positions, v), { far });
    if (!hit) return;
    const agreement = dot(
      normalize(interpolateAt(donor.surface.normals, tree.triangles, hit)),
      pointAt(target.normals, v),
    );
    const isSheet = target.shells[target.shellOf[v]].openness > 0.25;
    if ((isSheet ? Math.abs(agreement) : agreement) >= Math.cos(radians(MATCH_DEGREES)))
      addInterpolated(row, donor.weights, tree.triangles, hit)
        .map((value) => (value > 1e-6 ? value : 0))
        .normalize();
  });
}

export function byInpainting(donor: Donor, target: WeldedMesh): Weights {
  const { low, high } = boundsOf(target.positions);
  const points = pointsOf(donor);
  const same = byNearest(donor, target, 1);
  const matched = mapWeights(
    matchSurface(donor, target, MATCH_DISTANCE * Math.max(length(subtract(high, low)), 0.5 * donor.size)),
    (row, v) => {
      if (points.nearest(pointAt(target.positions, v), 1, 1e-6 * donor.size).length > 0) row.clear().addVertex(same, v);
    },
  );
  return inpaint(target, matched, 0.05 * donor.size);
}

function sampleCount(given: number | undefined, min: number, max: number, initial: number): number {
  return parseOption('samples', { about: 'samples', min, max, initial, whole: true }, given);
}

/** Each way to find the weights of a target's vertices. `radius` is in metres. */
export const TRANSFER_METHODS = {
  inpaint: (donor, target, _radius, _samples) => byInpainting(donor, target),
  nearest: (donor, target, _radius, samples) => byNearest(donor, target, sampleCount(samples, 1, 10, 1)),
  projection: (donor, target, radius, _samples) => byProjection(donor, target, radius),
  volume: (donor, target, radius, samples) => byVolume(donor, target, radius, sampleCount(samples, 2, 20, 5)),
} satisfies Record<string, (donor: Donor, target: WeldedMesh, radius: number, samples: number | undefined) => Weights>;

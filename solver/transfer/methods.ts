import { indicesWhere, radians } from '../../core/numbers.ts';
import { parseOption } from '../../core/options.ts';
import { addScaled, direction, dot, length, normalize, pointAt, scale, subtract } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type Bvh, interpolateAt } from '../../geometry/bvh.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { hasUnweightedVertex } from '../../rig/weight-sets.ts';
import { buildWeights, influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';
import { inpaint } from '../shared/inpaint.ts';
import { addInterpolated, weightedBvh } from '../shared/sampling.ts';

/** The source of a transfer. */
export interface Donor {
  readonly surface: WeldedMesh;
  /** Empty for vertices that give nothing. */
  readonly weights: Weights;
  /** Its character's, in metres. */
  readonly size: number;
  /** Over the triangles that have weights. */
  readonly bvh: Bvh;
}

/**
 * A surface and its weights as the source of a transfer.
 * @example const donor = donorOf(surface, gatherWeights(meshes, surface), surface.size);
 */
export function donorOf(surface: WeldedMesh, weights: Weights, size: number): Donor {
  return { surface, weights, size, bvh: weightedBvh(surface, weights) };
}

/** A match for inpainting lies within this fraction of the bounding box diagonal, and its normal within this angle. */
const MATCH_DISTANCE = 0.05;
const MATCH_DEGREES = 30;
/** As a fraction of the character's size. */
const THIN_WALL = 0.004;
const PROJECTED_POINTS = 32;

function pointsOf({ surface, weights }: Donor): KdTree {
  return new KdTree(
    surface.positions,
    indicesWhere(surface.vertexCount, (v) => influenceCount(weights, v) > 0),
  );
}

/**
 * Inverse-distance interpolation of the `samples` nearest source vertices.
 * @example const weights = byNearest(donor, target, 1);
 */
function byNearest(donor: Donor, target: WeldedMesh, samples: number): Weights {
  const points = pointsOf(donor);
  return buildWeights(target.vertexCount, (row, v) => {
    const near = points.nearest(pointAt(target.positions, v), samples + 3);
    // Of coincident vertices, as where two parts touch, prefer the one whose normal agrees.
    const rank = ({ index, distance }: (typeof near)[number]): number =>
      distance - 1e-7 * donor.size * dot(pointAt(donor.surface.normals, index), pointAt(target.normals, v));
    for (const { index, distance } of near.sort((a, b) => rank(a) - rank(b)).slice(0, samples))
      row.addVertex(donor.weights, index, 1 / (distance + 1e-6 * donor.size));
    row.normalize();
  });
}

/**
 * Blends source vertices within `radius` metres, favouring those that lie along the normal and face the same way.
 * @example const weights = byProjection(donor, target, 0.1);
 */
function byProjection(donor: Donor, target: WeldedMesh, radius: number): Weights {
  const points = pointsOf(donor);
  return buildWeights(target.vertexCount, (row, v) => {
    const [point, normal] = [pointAt(target.positions, v), pointAt(target.normals, v)];
    for (const { index, distance } of points.nearest(point, PROJECTED_POINTS, radius)) {
      const alignment = Math.abs(dot(direction(point, pointAt(donor.surface.positions, index), normal), normal));
      const facing = Math.max(0.02, dot(pointAt(donor.surface.normals, index), normal));
      row.addVertex(donor.weights, index, ((alignment ** 4 + 0.01) * facing) / (distance + 0.01 * radius) ** 2);
    }
    row.normalize();
  });
}

/**
 * Blends the closest source points of two or more samples along the normal, within ±`radius` metres.
 * @example const weights = byVolume(donor, target, 0.1, 5);
 */
function byVolume(donor: Donor, target: WeldedMesh, radius: number, samples: number): Weights {
  const { bvh } = donor;
  return buildWeights(target.vertexCount, (row, v) => {
    for (let sample = 0; sample < samples; sample++) {
      const offset = radius * ((2 * sample) / (samples - 1) - 1);
      const hit = bvh.nearest(addScaled(pointAt(target.positions, v), pointAt(target.normals, v), offset));
      if (hit)
        addInterpolated(
          row,
          donor.weights,
          bvh.triangles,
          hit,
          1 / (hit.distance + Math.abs(offset) + 0.1 * radius) ** 2,
        );
    }
    row.map((value) => value).normalize();
  });
}

/** Whether a vertex lies on one side of thick cloth, whose other side faces the opposite way. */
function isOnThinWall({ bvh, positions, normals, shellOf }: WeldedMesh, vertex: number, size: number): boolean {
  const query = { far: THIN_WALL * size, skipVertex: vertex, onlyGroup: shellOf[vertex], facing: 'back' } as const;
  return bvh.cast(pointAt(positions, vertex), scale(pointAt(normals, vertex), -1), query) !== undefined;
}

/** The weights of the nearest surface where that is near and faces the same way, and none elsewhere. */
function matchSurface(donor: Donor, target: WeldedMesh, far: number): Weights {
  const { bvh } = donor;
  return buildWeights(target.vertexCount, (row, v) => {
    const hit = bvh.nearest(pointAt(target.positions, v), { far });
    if (!hit) return;
    const cosine = dot(normalize(interpolateAt(donor.surface.normals, bvh.triangles, hit)), pointAt(target.normals, v));
    const isSheet = target.shells[target.shellOf[v]].openness > 0.25;
    const least = Math.cos(radians(MATCH_DEGREES));
    if (cosine >= least || (-cosine >= least && (isSheet || isOnThinWall(target, v, donor.size))))
      addInterpolated(row, donor.weights, bvh.triangles, hit)
        .map((value) => (value > 1e-6 ? value : 0))
        .normalize();
  });
}

/**
 * Copies weights where the closest source point matches in position and normal, and inpaints the rest.
 * @example const weights = byInpainting(donor, target);
 */
function byInpainting(donor: Donor, target: WeldedMesh): Weights {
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

/** The transfer methods, by name. `radius` is in metres. */
export const TRANSFER_METHODS = {
  inpaint: (donor, target, _radius, _samples) => byInpainting(donor, target),
  nearest: (donor, target, _radius, samples) => byNearest(donor, target, sampleCount(samples, 1, 10, 1)),
  projection: (donor, target, radius, _samples) => byProjection(donor, target, radius),
  volume: (donor, target, radius, samples) => byVolume(donor, target, radius, sampleCount(samples, 2, 20, 5)),
} satisfies Record<string, (donor: Donor, target: WeldedMesh, radius: number, samples: number | undefined) => Weights>;

/**
 * Weights for every vertex of the target by one method. Where that finds none, those of the closest source point are taken.
 * @example const weights = sampleDonor(donor, target, 'inpaint');
 */
export function sampleDonor(
  donor: Donor,
  target: WeldedMesh,
  method: keyof typeof TRANSFER_METHODS,
  radius: number = donor.size / 18,
  samples?: number,
): Weights {
  const sampled = TRANSFER_METHODS[method](donor, target, radius, samples);
  if (!hasUnweightedVertex(sampled)) return sampled;
  let nearest: Weights | undefined;
  return mapWeights(sampled, (row, v) => {
    const hit = row.count === 0 ? donor.bvh.nearest(pointAt(target.positions, v)) : undefined;
    if (hit) addInterpolated(row, donor.weights, donor.bvh.triangles, hit).map((value) => value);
    if (row.count > 0) return;
    nearest ??= byNearest(donor, target, 1);
    row.addVertex(nearest, v);
  });
}

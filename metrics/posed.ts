import type { Analysis } from '../anatomy/analysis.ts';
import { IDENTITY, type Matrix, transformPoint } from '../core/transform.ts';
import { subtract, type Vec3 } from '../core/vector.ts';
import type { Bvh } from '../geometry/bvh.ts';
import type { Pose } from '../poses/pose.ts';

/** A character in one pose. Valid until its analysis is posed again. */
export interface Posed {
  readonly analysis: Analysis;
  readonly pose: Pose;
  /** Both relative to the centre of the character at rest. */
  readonly rest: Float32Array;
  readonly points: Float32Array;
  /** Vertices that move as one rigid body share a number; one that blends several motions has -1. */
  readonly bodies: Int32Array;
  /** The BVH of `points`, with the shells as groups. It is refitted when it is first read. */
  readonly bvh: Bvh;
}

class PosedMesh implements Posed {
  readonly rest: Float32Array;
  #bvh: Bvh | undefined;

  constructor(
    readonly analysis: Analysis,
    readonly pose: Pose,
    readonly points: Float32Array,
  ) {
    this.rest = analysis.skinner.rest;
  }

  get bodies(): Int32Array {
    return this.analysis.deformedMesh.bodies.view;
  }

  get bvh(): Bvh {
    this.#bvh ??= this.analysis.refittedBvh(this.points);
    return this.#bvh;
  }
}

/**
 * The welded mesh in a pose, with what the measures of that pose share.
 * @example const posed = applyPose(analysis, pose);
 */
export function applyPose(analysis: Analysis, pose: Pose): Posed {
  const mesh = analysis.deformedMesh;
  const ids = new Map<Matrix, number>([[IDENTITY, 0]]);
  const bodyOf = pose.matrices.map((matrix) => ids.get(matrix) ?? ids.set(matrix, ids.size).size - 1);
  const points = analysis.pose(pose);
  mesh.kernels.setPose(points, ...mesh.weights, bodyOf);
  return new PosedMesh(analysis, pose, points);
}

/** A point of the bind pose as a bone carries it, in the coordinates of `Posed.points`. */
export function carried({ analysis, pose }: Pick<Posed, 'analysis' | 'pose'>, bone: number, point: Vec3): Vec3 {
  return subtract(transformPoint(pose.matrices[bone], point), analysis.surface.bounds.centre);
}

import { subtract, type Vec3 } from '../geometry/vector.ts';
import type { Pose } from '../poses/pose.ts';
import { IDENTITY, type Matrix, transformPoint } from '../rig/transform.ts';
import type { Subject } from './subject.ts';

/** A subject in one pose. Valid until the subject is posed again. */
export interface Posed {
  readonly subject: Subject;
  readonly pose: Pose;
  /** Both relative to the centre of the character at rest. */
  readonly rest: Float32Array;
  readonly points: Float32Array;
  /** Vertices that move as one rigid body share a number; one that blends several motions has -1. */
  readonly bodies: Int32Array;
}

export function strike(subject: Subject, pose: Pose): Posed {
  const { offsets, joints, values } = subject.weights;
  const ids = new Map<Matrix, number>([[IDENTITY, 0]]);
  const bodyOf = pose.matrices.map((matrix) => ids.get(matrix) ?? ids.set(matrix, ids.size).size - 1);
  const bodies = new Int32Array(subject.surface.vertexCount);
  for (let v = 0; v < bodies.length; v++) {
    if (offsets[v] === offsets[v + 1] || !subject.judged[v]) continue;
    let body = bodyOf[joints[offsets[v]]];
    let total = 0;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      if (bodyOf[joints[i]] !== body) body = -1;
      total += values[i];
    }
    bodies[v] = Math.abs(total - 1) < 1e-3 ? body : -1;
  }
  return { subject, pose, rest: subject.skinner.rest, points: subject.pose(pose), bodies };
}

export function movesAsOne({ bodies }: Posed, a: number, b: number, c: number = a, d: number = a): boolean {
  return bodies[a] >= 0 && bodies[a] === bodies[b] && bodies[a] === bodies[c] && bodies[a] === bodies[d];
}

/** A point of the bind pose as a bone carries it, in the coordinates of `Posed.points`. */
export function carried({ subject, pose }: Pick<Posed, 'subject' | 'pose'>, bone: number, point: Vec3): Vec3 {
  return subtract(transformPoint(pose.matrices[bone], point), subject.surface.bounds.centre);
}

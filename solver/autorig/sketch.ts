import type { Side } from '../../anatomy/names.ts';
import type { Vec3 } from '../../core/vector.ts';
import type { Part } from './naming.ts';

/** The character's own left, in body space. */
export const LEFT: Vec3 = [1, 0, 0];
/** Up, in body space. */
export const UP: Vec3 = [0, 1, 0];
/** Down, in body space. */
export const DOWN: Vec3 = [0, -1, 0];
/** Forward, in body space. */
export const FORWARD: Vec3 = [0, 0, 1];
/** Backward, in body space. */
export const BACK: Vec3 = [0, 0, -1];

/** A bone in body space, before it has a name and a bind matrix. */
export interface BoneSketch {
  readonly part: Part;
  readonly side?: Side | undefined;
  readonly parent: Part | undefined;
  readonly head: Vec3;
  readonly tail: Vec3;
  /** The direction in which its tail moves when the joint bends. */
  readonly bends: Vec3;
}

/**
 * A chain of bones through some points, of which there is one more than there are parts.
 * @example chainOf(['thigh', 'shin'], 'pelvis', [hip, knee, ankle], [0, 0, -1]);
 */
export function chainOf(
  parts: readonly Part[],
  parent: Part | undefined,
  points: readonly Vec3[],
  bends: Vec3,
): BoneSketch[] {
  return parts.map((part, i) => ({
    part,
    parent: parts[i - 1] ?? parent,
    head: points[i],
    tail: points[i + 1],
    bends,
  }));
}

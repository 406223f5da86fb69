// What a reader knows of a skin that its weights and joints do not show.
import type { Matrix } from '../core/transform.ts';
import type { Weights } from './weights.ts';

/** A way in which a file's skin breaks the rules of its format. Writing the weights anew mends it. */
export interface StorageFault {
  /** What is wrong, as a sentence without its full stop. */
  readonly description: string;
  /** Whether engines may draw the mesh differently for it. */
  readonly visible: boolean;
  /** The vertices of the mesh that it concerns, the worst first. Left out for the skin as a whole. */
  readonly vertices?: readonly number[];
  /** The fraction of the worst vertex's weight that an engine may lose. */
  readonly lostWeight?: number;
  /** The node of the joint that it concerns. */
  readonly node?: number;
}

/** An inverse bind matrix in a file that is not the inverse of its joint's `bind`. */
export interface StoredInverseBind {
  /** The node of the mesh whose skin has it. Left out where it holds for all meshes. */
  readonly meshNode?: number;
  /** From bind-pose world space, in metres, into the joint's space. */
  readonly matrix: Matrix;
}

/**
 * The same values as new weights, which a writer stores anew and so without the faults of their file.
 * @example const mended = { ...mesh, weights: withoutStorageFaults(weights) };
 */
export function withoutStorageFaults({ offsets, joints, values }: Weights): Weights {
  return { offsets, joints, values };
}

import type { Misweight } from '../misweights.ts';
import type { MeasuredCode } from './kinds.ts';

/** Something measured, before limits say whether it matters. */
export interface Observation {
  readonly code: MeasuredCode;
  readonly value: number;
  /** The bone at fault first. */
  readonly bones: readonly number[];
  /** Welded vertices, the worst first. */
  readonly vertices: readonly number[];
  readonly message: string;
  /** It breaks a rule and changes nothing that a viewer sees, so it only warns, whatever limit it passes. */
  readonly harmless?: boolean;

  /** Where it shows; left out for what is in the weights themselves. */
  readonly pose?: string;
  /** Where it is not the mesh of its first vertex. */
  readonly mesh?: number;
  /** The largest distance by which it moves the skin, as a fraction of the size. Without it, that follows from `misweights`. */
  readonly displacement?: number | undefined;
  /** The weights at fault. Without these or a displacement, they are the blends at its vertices. */
  readonly misweights?: readonly Misweight[];
  /** The fraction of a limb's radius that is lost, for a kind that has limits on that. */
  readonly pinch?: number;
}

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
  /** The largest distance that it moves the skin, as a fraction of the size. */
  readonly displacement?: number | undefined;
  /** Where it shows; left out for what is in the weights themselves. */
  readonly pose?: string;
  /** Where it is not the mesh of its first vertex. */
  readonly mesh?: number;
}

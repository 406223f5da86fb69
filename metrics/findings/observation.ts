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
  /** Where it shows; left out for what is in the weights themselves. */
  readonly pose?: string;
  /** Where it is not the mesh of its first vertex. */
  readonly mesh?: number;
}

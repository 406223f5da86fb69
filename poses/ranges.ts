import { DEFAULT_RANGES, type JointRanges } from '../anatomy/plans/joint-ranges.ts';
import { planNamed } from '../anatomy/plans/registry.ts';
import type { Rig } from '../anatomy/rig.ts';

export { DEFAULT_RANGES, type JointRanges };

/** What a user may set, in degrees: any of the ranges, and how far single bones bend and twist. */
export interface RangeOptions extends Partial<JointRanges> {
  readonly bones?: Readonly<Record<string, { readonly bend?: number; readonly twist?: number }>>;
}

/** Every range in degrees, with the user's ranges for single bones. */
export type RigRanges = JointRanges & Pick<RangeOptions, 'bones'>;

/**
 * The ranges of a rig: the user's, else its body plan's, else the defaults.
 * @example rangesOf(rig, { elbow: 90 }).knee; // 135
 */
export function rangesOf(rig: Rig, options: RangeOptions = {}): RigRanges {
  return { ...DEFAULT_RANGES, ...planNamed(rig.plan).ranges, ...options };
}

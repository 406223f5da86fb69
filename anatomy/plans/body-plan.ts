import type { Appendage, Creature, Hand, Humanoid } from '../rig.ts';
import type { JointRanges } from './joint-ranges.ts';
import type { PoseAngles } from './pose-angles.ts';

/** The parts that were found in a skeleton. */
export interface BodyParts {
  readonly humanoids: readonly Humanoid[];
  readonly hands: readonly Hand[];
  readonly creature: Creature | undefined;
}

/** One kind of body: how it is recognised, and how it is posed. */
export interface BodyPlan<Name extends string = string> {
  readonly name: Name;
  readonly fits: (parts: BodyParts) => boolean;
  /** Its default poses, in the order in which they run. */
  readonly poses: readonly PoseAngles[];
  /** The ranges that differ from `DEFAULT_RANGES`, in degrees. */
  readonly ranges: Partial<JointRanges>;
  /** Whether the file's own clips run by default. */
  readonly playsClips: boolean;
}

/**
 * How many left-right pairs of one kind of appendage a creature has.
 * @example pairsOf(dragon, 'wing'); // 1
 */
export function pairsOf(creature: Creature | undefined, kind: Appendage['kind']): number {
  return creature?.appendages.filter((limb) => limb.kind === kind && limb.side === 'left').length ?? 0;
}

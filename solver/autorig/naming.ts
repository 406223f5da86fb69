// What engines and retargeters expect each bone to be called.
import type { DigitName, Side } from '../../anatomy/names.ts';

/** The supported conventions for bone names. */
export const NAME_STYLES = ['mixamo', 'unreal', 'rigify'] as const;
/** A convention for bone names. */
export type NameStyle = (typeof NAME_STYLES)[number];

/** In the order of NAME_STYLES. `#` stands for the number of a finger bone, and `*` for the side. */
const NAMES = {
  root: ['Root', 'root', 'root'],
  pelvis: ['Hips', 'pelvis', 'DEF-spine'],
  spine1: ['Spine', 'spine_01', 'DEF-spine.001'],
  spine2: ['Spine1', 'spine_02', 'DEF-spine.002'],
  spine3: ['Spine2', 'spine_03', 'DEF-spine.003'],
  neck: ['Neck', 'neck_01', 'DEF-spine.004'],
  head: ['Head', 'head', 'DEF-spine.006'],
  clavicle: ['*Shoulder', 'clavicle_*', 'DEF-shoulder.*'],
  upperArm: ['*Arm', 'upperarm_*', 'DEF-upper_arm.*'],
  forearm: ['*ForeArm', 'lowerarm_*', 'DEF-forearm.*'],
  hand: ['*Hand', 'hand_*', 'DEF-hand.*'],
  thigh: ['*UpLeg', 'thigh_*', 'DEF-thigh.*'],
  shin: ['*Leg', 'calf_*', 'DEF-shin.*'],
  foot: ['*Foot', 'foot_*', 'DEF-foot.*'],
  toe: ['*ToeBase', 'ball_*', 'DEF-toe.*'],
  upperArmTwist: ['*ArmTwist', 'upperarm_twist_01_*', 'DEF-upper_arm.*.001'],
  forearmTwist: ['*ForeArmTwist', 'lowerarm_twist_01_*', 'DEF-forearm.*.001'],
  thighTwist: ['*UpLegTwist', 'thigh_twist_01_*', 'DEF-thigh.*.001'],
  shinTwist: ['*LegTwist', 'calf_twist_01_*', 'DEF-shin.*.001'],
  thumb: ['*HandThumb#', 'thumb_0#_*', 'DEF-thumb.0#.*'],
  index: ['*HandIndex#', 'index_0#_*', 'DEF-f_index.0#.*'],
  middle: ['*HandMiddle#', 'middle_0#_*', 'DEF-f_middle.0#.*'],
  ring: ['*HandRing#', 'ring_0#_*', 'DEF-f_ring.0#.*'],
  little: ['*HandPinky#', 'pinky_0#_*', 'DEF-f_pinky.0#.*'],
} as const;

const SIDE_NAMES = { left: ['Left', 'l', 'L'], right: ['Right', 'r', 'R'] };

/** A bone of the generated skeleton, without its side or naming convention. */
export type Part = Exclude<keyof typeof NAMES, DigitName> | `${DigitName}${1 | 2 | 3}`;

/**
 * The name of a bone in a convention.
 * @example boneName('unreal', 'index2', 'right'); // 'index_02_r'
 */
export function boneName(style: NameStyle, part: Part, side: Side = 'left'): string {
  const column = NAME_STYLES.indexOf(style);
  const pattern = NAMES[(part in NAMES ? part : part.slice(0, -1)) as keyof typeof NAMES][column];
  return `${style === 'mixamo' ? 'mixamorig:' : ''}${pattern.replace('*', SIDE_NAMES[side][column]).replace('#', part.slice(-1))}`;
}

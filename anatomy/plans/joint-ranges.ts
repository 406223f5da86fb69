/** How far joints move, in degrees from anatomical neutral. */
export const DEFAULT_RANGES = {
  shoulder: 180,
  shoulderBack: 50,
  clavicle: 30,
  elbow: 150,
  forearmTwist: 80,
  wristFlex: 80,
  wristExtend: 70,
  hipForward: 120,
  hipBack: 30,
  hipOut: 45,
  knee: 135,
  ankle: 30,
  knuckle: 90,
  fingerMiddle: 100,
  fingerEnd: 90,
  thumbKnuckle: 50,
  thumbEnd: 80,
  spineTurn: 45,
  spineBend: 45,
  neckBend: 45,
  neckTurn: 60,
  toes: 45,
  jaw: 25,
  eyes: 30,
  eyelids: 40,
  /** Over the whole tail, and over a whole chain of hair or cloth. */
  tail: 90,
  swing: 45,
  /** Over a creature's whole length. */
  bodyBend: 60,
  wing: 60,
  /** Each joint of a rig, or of a part of it, whose anatomy is not known. */
  otherBend: 40,
  otherTwist: 25,
};

/** The range of each kind of joint, in degrees. */
export type JointRanges = typeof DEFAULT_RANGES;

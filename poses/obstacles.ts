// Why a rig cannot take a pose.

import { DIGITS } from '../anatomy/names.ts';
import type { Appendage, Rig } from '../anatomy/rig.ts';
import type { PoseAngles, SideAngles } from './angles.ts';
import { unmovedBones } from './body-posing.ts';
import { looseBones, tailBones } from './chain-posing.ts';
import { movableJoints } from './joint-motions.ts';
import { toesOf } from './limb-posing.ts';

type Part = keyof SideAngles | keyof PoseAngles;

const HUMANOID_LIMB_PARTS: readonly Part[] = ['arm', 'elbow', 'forearmTwist', 'wrist', 'leg', 'knee', 'ankle'];
const CREATURE_PARTS: readonly Part[] = ['forelimb', 'hindlimb', 'wing', 'body'];

const hasAppendage =
  (...kinds: Appendage['kind'][]) =>
  ({ creature }: Rig): boolean =>
    creature?.appendages.some(({ kind }) => kinds.includes(kind)) ?? false;

/** The parts that a body may lack: each with what a message calls it, and its test. */
const OPTIONAL_PARTS: readonly (readonly [Part, string, (rig: Rig) => boolean])[] = [
  ['spine', 'spine bone', (rig) => [...rig.humanoids, rig.creature].some((body) => body?.spine.length)],
  ['neck', 'head bone', (rig) => [...rig.humanoids, rig.creature].some((body) => body?.head !== undefined)],
  ['shrug', 'clavicles', ({ humanoids }) => humanoids.some(({ arms }) => arms.some((arm) => arm.girdle !== undefined))],
  [
    'toes',
    'toe bones',
    (rig) => rig.humanoids.some(({ legs, frame }) => legs.some((leg) => toesOf(rig, frame, leg).length > 0)),
  ],
  ['forelimb', 'forelimbs', hasAppendage('foreleg', 'arm')],
  ['hindlimb', 'hind legs', hasAppendage('hindleg')],
  ['wing', 'wings or fins', hasAppendage('wing', 'fin')],
  ['body', 'spine bone', ({ creature }) => creature !== undefined],
  ['tail', 'tail', (rig) => tailBones(rig).length > 0],
  ['jaw', 'jaw bone', ({ faces }) => faces.some(({ jaw }) => jaw)],
  ['eyes', 'eye bones', ({ faces }) => faces.some(({ eyes }) => eyes.length > 0)],
  ['eyelids', 'eyelid bones', ({ faces }) => faces.some(({ lids }) => lids.length > 0)],
  ['swing', 'hair, cloth or tail bones', (rig) => looseBones(rig).length + tailBones(rig).length > 0],
  ['sweep', 'joint between two deforming bones', (rig) => movableJoints(rig).length > 0],
];

function obstacleInHands(rig: Rig, sides: SideAngles): string | undefined {
  if (Object.keys(sides).length === 0) return undefined;
  if (rig.hands.length === 0) return 'the rig has no fingers';
  const digits = rig.hands.flatMap((hand) => hand.digits.map((digit) => digit.name));
  const missing = DIGITS.find((name) => name !== 'thumb' && name in sides && !digits.includes(name));
  return missing && `the rig has no ${missing} finger`;
}

/**
 * Why a rig cannot take a pose, or nothing if it can. A pose for its kind of body runs if it has any of the parts named.
 * @example obstacleTo(handRig, { name: 'nod', neck: { bend: 20 } }); // 'the rig is no humanoid'
 */
export function obstacleTo(rig: Rig, angles: PoseAngles): string | undefined {
  const sides = { ...angles.both, ...angles.left, ...angles.right };
  const names = (...parts: readonly Part[]): boolean =>
    parts.some((part) => part in sides || angles[part as keyof PoseAngles] !== undefined);
  if (names(...CREATURE_PARTS) && !rig.creature) return `it is for creatures, and the rig's body plan is ${rig.plan}`;
  const needsHumanoid = names(...HUMANOID_LIMB_PARTS, 'shrug', 'toes') || (names('spine', 'neck') && !rig.creature);
  if (needsHumanoid && rig.humanoids.length === 0) return 'the rig is no humanoid';
  if (names(...HUMANOID_LIMB_PARTS)) return undefined;
  if (angles.sweep?.onlyUnmoved && unmovedBones(rig).length === 0)
    return 'no bone is left that the other poses do not move';
  const wanted = OPTIONAL_PARTS.filter(([part]) => names(part));
  if (wanted.length === 0) return obstacleInHands(rig, sides);
  const movesOthers = names('bones', 'fingers', ...DIGITS);
  return movesOthers || wanted.some(([, , has]) => has(rig)) ? undefined : `the rig has no ${wanted[0][1]}`;
}

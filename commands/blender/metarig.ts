// Where the bones of Rigify's human metarig lie in a character that has a humanoid skeleton.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { DigitName } from '../../anatomy/names.ts';
import type { BodyFrame, Hand, Limb, Rig } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { range } from '../../core/numbers.ts';
import {
  addScaled,
  direction,
  distance,
  dot,
  length,
  lerp,
  nearestOnSegment,
  perpendicularTo,
  pointAt,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { handOf } from '../../poses/hand-posing.ts';
import type { BonePlace } from './new-bones.ts';

type Places = [name: string, place: BonePlace][];

const DIGIT_NAMES: Record<DigitName, string> = {
  thumb: 'thumb',
  index: 'f_index',
  middle: 'f_middle',
  ring: 'f_ring',
  little: 'f_pinky',
};
/** IK needs an elbow or a knee to be off the straight line by this fraction of its limb, to know how it bends. */
const LEAST_BEND = 0.01;

function chain(names: readonly string[], points: readonly Vec3[], zAxis: Vec3): Places {
  return names.map((name, i) => [name, { head: points[i], tail: points[i + 1], zAxis }]);
}

/** The given points if they are `count`, and otherwise so many along them. The ends stay. */
function resampled(points: readonly Vec3[], count: number): Vec3[] {
  return range(count).map((i) => {
    const at = (i * (points.length - 1)) / (count - 1);
    const before = Math.min(Math.floor(at), points.length - 2);
    return lerp(points[before], points[before + 1], at - before);
  });
}

function limbPoints({ bones }: Rig, { upper, lower, end }: Limb, outward: Vec3): Vec3[] {
  const [start, joint, finish] = [upper, lower, end].map((bone) => bones[bone].head);
  const least = LEAST_BEND * distance(start, finish);
  const offset = subtract(joint, nearestOnSegment(joint, start, finish));
  const way = perpendicularTo(direction(start, finish), outward);
  const isBent = length(offset) > 5 * least;
  return [start, isBent ? joint : addScaled(joint, way, Math.max(0, least - dot(offset, way))), finish];
}

function fingerPlaces({ bones }: Rig, { digits, palm, thumbward }: Hand): Places {
  return digits
    .filter((digit) => digit.bones.length > 1)
    .flatMap(({ name, bones: own }) => {
      const kept = own.slice(0, 3);
      return chain(
        kept.map((_, i) => `${DIGIT_NAMES[name]}.0${i + 1}`),
        [...kept.map((bone) => bones[bone].head), bones[own[own.length - 1]].tail],
        name === 'thumb' ? subtract(palm, thumbward) : palm,
      );
    });
}

function armPlaces(rig: Rig, arm: Limb, neck: Vec3, { up, forward }: BodyFrame): Places {
  const points = limbPoints(rig, arm, scale(forward, -1));
  const collar = arm.girdle === undefined ? lerp(neck, points[0], 0.2) : rig.bones[arm.girdle].head;
  const hand = handOf(rig, arm);
  return [
    ...chain(['shoulder'], [collar, points[0]], up),
    ...chain(['upper_arm', 'forearm', 'hand'], [...points, rig.bones[arm.end].tail], forward),
    ...(hand ? fingerPlaces(rig, hand) : []),
  ];
}

function legPlaces({ rig, surface }: Analysis, leg: Limb, { left, up, forward }: BodyFrame): Places {
  const points = limbPoints(rig, leg, forward);
  const [, knee, ankle] = points;
  const foot = rig.bones[leg.end];
  const toe = rig.bones[foot.next] as typeof foot | undefined;
  const [ball, tip] = toe?.deforms ? [toe.head, toe.tail] : [lerp(ankle, foot.tail, 2 / 3), foot.tail];
  // The foot rolls about its heel, which is on the ground under the skin that lies farthest back.
  let [below, behind] = [0, 0];
  for (let v = 0; v < surface.vertexCount; v++) {
    const offset = subtract(pointAt(surface.positions, v), ankle);
    if (dot(offset, up) > 0 || length(offset) > 0.6 * distance(knee, ankle)) continue;
    [below, behind] = [Math.min(below, dot(offset, up)), Math.min(behind, dot(offset, forward))];
  }
  const heel = addScaled(addScaled(ankle, up, below), forward, behind);
  const halfWidth = (leg.side === 'left' ? 0.25 : -0.25) * distance(ankle, tip);
  return [
    ...chain(['thigh', 'shin'], points, scale(forward, -1)),
    ...chain(['foot'], [ankle, ball], scale(up, -1)),
    ...chain(['toe'], [ball, tip], up),
    ...chain(['heel.02'], [addScaled(heel, left, -halfWidth), addScaled(heel, left, halfWidth)], up),
  ];
}

/**
 * The places of the metarig's bones, by name. The bones that it leaves out, such as the face's, are to be removed.
 * @example const { head, tail } = Object.fromEntries(fitMetarig(analysis))['forearm.L'];
 */
export function fitMetarig(analysis: Analysis): Places {
  const { rig } = analysis;
  const { bones } = rig;
  const [body] = rig.humanoids;
  const isWholePair = (limbs: readonly Limb[]): boolean =>
    limbs.length === 2 && limbs.every(({ lower, end }) => end !== lower);
  if (body?.head === undefined || !isWholePair(body.arms) || !isWholePair(body.legs))
    throw inputError(
      'not-applicable',
      "Rigify's human metarig needs a humanoid skeleton with a head, two arms with hands and two legs with feet. Bind to this skeleton as it is.",
    );
  const { frame } = body;
  const head = bones[body.head];
  const apart = (point: Vec3, i: number, all: Vec3[]): boolean =>
    i === 0 || distance(point, all[i - 1]) > 1e-3 * rig.size;
  const trunk = [body.hips, ...body.spine].map((bone) => bones[bone].head).filter(apart);
  const neck = body.neck.length > 0 ? bones[body.neck[0]].head : lerp(trunk[trunk.length - 1], head.head, 0.75);
  const onSide = ({ side }: Limb, places: Places): Places =>
    places.map(([name, place]) => [`${name}.${side === 'left' ? 'L' : 'R'}`, place]);
  return [
    ...chain(
      range(7).map((i) => (i === 0 ? 'spine' : `spine.00${i}`)),
      [...resampled([...trunk, neck], 5), lerp(neck, head.head, 0.5), head.head, head.tail],
      frame.forward,
    ),
    ...body.arms.flatMap((arm) => onSide(arm, armPlaces(rig, arm, neck, frame))),
    ...body.legs.flatMap((leg) => onSide(leg, legPlaces(analysis, leg, frame))),
  ];
}

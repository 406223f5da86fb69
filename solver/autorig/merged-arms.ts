// Arms that lie against the trunk make no branch of the curve skeleton, but their surface still bulges out of it.

import { maxBy, range } from '../../core/numbers.ts';
import {
  addScaled,
  degreesBetween,
  direction,
  distance,
  distanceToSegment,
  lerp,
  type Vec3,
} from '../../core/vector.ts';
import type { Ball } from '../../geometry/medial-graph.ts';
import { alongLine } from '../../geometry/polyline.ts';
import type { HumanoidFit } from './fit-humanoid.ts';
import { type Arm, usualArmLength } from './guess-arm.ts';
import { below, within } from './limbs.ts';
import { DOWN, LEFT } from './sketch.ts';

/** The usual places of the elbow and the wrist, as fractions of the length from the shoulder to the fingertip. */
const [ELBOW, WRIST] = [0.39, 0.74];
/** From the elbow to the last ball of the hand, likewise. */
const FOREARM = 0.56;
/** A bone may be this many times its usual length. */
const STRETCH = { least: 0.75, most: 1.4 };
/** The search is over this many balls on each side, those with the most surface. */
const CANDIDATES = 120;
const MOST_FLEXION = 115;

/** The balls of one side that are not inside the head, the trunk or a leg. */
function spareBalls({ view, trunk, legs }: HumanoidFit, top: number, side: number): Ball[] {
  const core = [...trunk, ...(legs?.limbs.flatMap(({ path }) => path) ?? [])].map((ball) => view.balls[ball]);
  return view.balls.filter(
    ({ centre }) =>
      side * centre[0] > 0 && centre[1] < top && core.every((other) => distance(other.centre, centre) > other.radius),
  );
}

/** The point at a height that lies `inset` inside the outline of one side, as seen from the front. */
function insideOutline({ view }: HumanoidFit, [x, y, z]: Vec3, side: number, inset: number, far: number): Vec3 {
  const { cell } = view.shape;
  const steps = Math.ceil(far / cell);
  // There may be a gap between the trunk and the arm, so each row is searched from the outside.
  const outermost = range(steps + 1)
    .map((step): Vec3 => [x, y, z + ((step % 2 ? step + 1 : -step) * cell) / 2])
    .map((row) => {
      const found = range(steps).findLast((step) => view.depthAt(addScaled(row, LEFT, side * step * cell)) > inset / 2);
      return addScaled(row, LEFT, side * Math.max(inset, (found ?? 0) * cell - inset / 2));
    });
  return maxBy(outermost, (point) => side * point[0] - 0.3 * Math.abs(point[2] - z)) as Vec3;
}

/**
 * The left and the right arm below a collar. Each is the pair of bones, of about the usual lengths, that stays in the
 * solid and accounts for most of the surface that the trunk and the legs leave over.
 * @example const [left, right] = mergedArms(fit, collar);
 */
export function mergedArms(fit: HumanoidFit, collar: Vec3): Arm[] {
  const { view, height } = fit;
  const length = usualArmLength(collar[1] - view.floor, height);
  const radius = 0.09 * length;
  return [1, -1].map((side) => {
    const shoulder = insideOutline(fit, addScaled(collar, DOWN, 0.1 * length), side, 1.3 * radius, 0.8 * length);
    // What is thin, behind the back or near the middle counts for little: a skirt, a cape, a pack or a belly.
    const bulkOf = ({ centre: [x, , z], area, radius: own }: Ball): number =>
      area *
      Math.min(1, own / radius) *
      below((shoulder[2] - z) / length, 0.1, 0.35) *
      within(x / shoulder[0], 0.6, 1.1);
    const balls = spareBalls(fit, collar[1], side)
      .sort((a, b) => bulkOf(b) - bulkOf(a))
      .slice(0, CANDIDATES);
    /** How much of a tube's surface a bone accounts for, less what it costs to be outside, long or short. */
    const meritOf = (from: Vec3, to: Vec3, usual: number): number => {
      const stretch = distance(from, to) / usual;
      if (stretch < STRETCH.least || stretch > STRETCH.most) return -Infinity;
      let covered = 0;
      for (const ball of balls)
        covered +=
          bulkOf(ball) * Math.exp(-((distanceToSegment(ball.centre, from, to) / (0.5 * (radius + ball.radius))) ** 2));
      const outside = range(9).filter((step) => view.depthAt(lerp(from, to, step / 8)) === 0).length / 9;
      return (
        covered / (2 * Math.PI * radius * length) - (usual / length) * (0.25 * stretch + outside + (stretch - 1) ** 2)
      );
    };
    const hanging = [ELBOW, 1].map((t) =>
      insideOutline(fit, [collar[0], shoulder[1] - t * length, shoulder[2]], side, radius, 0.8 * length),
    );
    const points = [...balls.map(({ centre }) => centre), ...hanging];
    const options = points.flatMap((elbow) => {
      const upper = meritOf(shoulder, elbow, ELBOW * length);
      if (upper === -Infinity || side * (elbow[0] - shoulder[0]) < -radius) return [];
      // Where the surface shows little, the arm hangs.
      const departure = (tip: Vec3): number => (distance(elbow, hanging[0]) + distance(tip, hanging[1])) / length;
      return points
        .filter((tip) => degreesBetween(direction(shoulder, elbow), direction(elbow, tip)) < MOST_FLEXION)
        .map((tip) => ({ elbow, tip, merit: upper + meritOf(elbow, tip, FOREARM * length) - 0.1 * departure(tip) }));
    });
    const best = maxBy(
      options.filter(({ merit }) => merit > -Infinity),
      ({ merit }) => merit,
    );
    const line = [shoulder, best?.elbow ?? hanging[0], best?.tip ?? hanging[1]];
    const isStraight = degreesBetween(direction(line[0], line[1]), direction(line[1], line[2])) < 35;
    return { shoulder, elbow: isStraight ? alongLine(line, ELBOW) : line[1], wrist: alongLine(line, WRIST), radius };
  });
}

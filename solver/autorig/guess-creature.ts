// From the branches of an animal to its chains of joints, in body space.

import type { Chains } from '../../anatomy/chain-markers.ts';
import { clamp, maxBy } from '../../core/numbers.ts';
import { addScaled, direction, distance, lerp, mean, reject, type Vec3 } from '../../core/vector.ts';
import { smoothLine } from '../../geometry/polyline.ts';
import { centreLine, divide, jointsAlong, lineThrough, partOf, tangentAt } from './centre-lines.ts';
import { apartFrom, type CreatureFit } from './fit-creature.ts';
import { evenChain, freeLine, headChains, pairedChains } from './guess-chains.ts';
import { type Limb, limbTo } from './limbs.ts';
import type { ShapeView } from './shape.ts';
import { FORWARD, UP } from './sketch.ts';

/** The usual places of a limb's inner joints, as fractions of its length. */
const JOINTS = {
  hindleg: [0.34, 0.64, 0.88],
  foreleg: [0.34, 0.66, 0.88],
  arm: [0.4, 0.75],
  wing: [0.25, 0.55],
  fin: [0.5],
};
/** A backbone lies this fraction of the trunk's radius above its middle. */
const SPINE_RISE = 0.25;
const STEPS = 100;

/** The axis from the tail to the nose in even steps, on the mirror plane wherever it is near that. */
function axisLine({ view, axis }: CreatureFit): Vec3[] {
  const line = divide(lineThrough(view, axis), STEPS);
  const isStraight = line.filter((point) => view.mirrors([point])).length > 0.9 * STEPS;
  const raised = line.map((point, i): Vec3 => {
    const [x, y, z] = addScaled(point, reject(UP, tangentAt(line, i)), SPINE_RISE * view.depthAt(point));
    return [isStraight ? 0 : x, y, z];
  });
  return smoothLine(raised, 2);
}

/** The place on the axis that carries what is at a point: near it, and deep in the trunk. */
function stationNear(view: ShapeView, line: readonly Vec3[], point: Vec3): number {
  return maxBy(line.keys(), (i) => 0.6 * view.depthAt(line[i]) - distance(line[i], point)) as number;
}

/** The bones of a wing run near its leading edge. */
function wingLine(view: ShapeView, limb: Limb): Vec3[] {
  const line = divide(freeLine(view, limb), 12);
  const step = distance(line[0], line[1]);
  const moved = line.map((point) => {
    const chord = view.balls.filter(
      ({ centre }) =>
        Math.abs(centre[0] - point[0]) < step / 2 &&
        Math.abs(centre[1] - point[1]) < 2 * step &&
        centre[2] < point[2] + 3 * step,
    );
    return lerp(point, maxBy(chord, ({ centre }) => centre[2])?.centre ?? point, 0.7);
  });
  return limb.flatness > 0.3 ? smoothLine([line[0], ...moved.slice(1, -1), line[12]], 1) : line;
}

/** A knee stands ahead in the flesh of its thigh, and an elbow behind. */
function withBend(view: ShapeView, [root, middle, ...rest]: readonly Vec3[], ahead: number): Vec3[] {
  return [root, addScaled(middle, FORWARD, 0.4 * ahead * view.depthAt(middle)), ...rest];
}

/** A leg starts inside the trunk, above where it leaves it. */
function legLine(view: ShapeView, limb: Limb, spine: readonly Vec3[]): Vec3[] {
  const whole = centreLine(view, limb.path);
  const start = maxBy(whole.keys(), (i) => -distance(whole[i], limb.base)) as number;
  const free = partOf(whole.slice(Math.min(start, whole.length - 2)), 0.12, 1);
  const above = spine[stationNear(view, spine, free[0])];
  // The root is nearly straight above the leg, where the spine's station lies toward the middle of the trunk.
  const root: Vec3 = [lerp(free[0], above, 0.05)[0], lerp(free[0], above, 0.8)[1], lerp(free[0], above, 0.3)[2]];
  return [view.depthAt(root) > 0 ? root : lerp(free[0], above, 0.5), ...free];
}

/** Where the head starts: about three of its own radii behind the nose. */
function findNape(view: ShapeView, line: readonly Vec3[], chest: number): number {
  let [nape, radius] = [STEPS - 1, 0];
  for (; nape > chest + 0.45 * (STEPS - chest); nape--) {
    radius = Math.max(radius, view.depthAt(line[nape]));
    if (nape < STEPS - 0.25 * (STEPS - chest) && distance(line[nape], line[STEPS]) > 2.4 * radius) break;
  }
  return nape;
}

/**
 * Places the joints of an animal.
 * @example const { spine, tail } = guessCreature(fit);
 */
export function guessCreature(fit: CreatureFit): Chains {
  const { view, pairs, body } = fit;
  const line = axisLine(fit);
  const limbs = Object.entries(pairs).flatMap(([name, pair]) => {
    const kind = name as keyof typeof JOINTS;
    const sides = pair?.limbs.map((limb) =>
      kind.endsWith('leg')
        ? withBend(view, jointsAlong(legLine(view, limb, line), JOINTS[kind]), kind === 'hindleg' ? 1 : -1)
        : jointsAlong((kind === 'wing' ? wingLine : freeLine)(view, limb), JOINTS[kind]),
    );
    return sides ? [{ kind, sides }] : [];
  });
  const stationOf = (...kinds: string[]): number | undefined => {
    const roots = limbs.find(({ kind }) => kinds.includes(kind))?.sides.map(([root]) => root);
    return roots && stationNear(view, line, mean(roots));
  };
  const front = body === 'serpent' ? 80 : (stationOf('foreleg') ?? stationOf('wing', 'arm'));
  const rear = body === 'serpent' ? 45 : (stationOf('hindleg') ?? 0.65 * (front ?? 50));
  const hips = clamp(Math.round(rear), 0, 70);
  const chest = clamp(Math.round(front ?? 0.55 * hips + 45), hips + 8, 88);
  const nape = findNape(view, line, chest);
  // The neck and the tail start where they leave the trunk, beyond the joints of the limbs.
  const leaves = (from: number, to: number): number => {
    const steps = (0.6 * view.depthAt(line[from])) / distance(line[50], line[51]);
    return from + Math.sign(to - from) * Math.round(clamp(steps, 1, Math.max(1, 0.4 * Math.abs(to - from))));
  };
  const [collar, dock] = [body === 'serpent' ? nape : leaves(chest, nape), leaves(hips, 0)];
  const nose = addScaled(line[STEPS], direction(line[nape], line[STEPS]), view.depthAt(line[STEPS]) / 2);
  const skull = maxBy(line.slice(nape), (point) => view.depthAt(point)) as Vec3;
  const others = apartFrom(
    view.shape.tips.map((tip) => limbTo(view, fit.axis, tip)),
    Object.values(pairs),
  );
  const hasTail = dock > 1 && distance(line[0], line[dock]) > view.depthAt(line[hips]);
  return {
    spine: evenChain(view, line.slice(hips, collar + 1), 8, 3),
    ...(nape > collar && { neck: evenChain(view, line.slice(collar, nape + 1), 4) }),
    head: [line[nape], nose],
    ...(hasTail && { tail: evenChain(view, line.slice(0, dock + 1).reverse(), 8, body === 'serpent' ? 4 : 2) }),
    ...Object.assign({}, ...limbs.map(({ kind, sides }) => pairedChains(view, kind, sides))),
    ...(body !== 'serpent' && headChains(view, others, { centre: skull, radius: view.depthAt(skull) })),
  };
}

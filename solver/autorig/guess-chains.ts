// Chains for what a body has beside its trunk and main limbs: a tail, wings, ears and a trunk, or any branch at all.

import type { Chains } from '../../anatomy/chain-markers.ts';
import { clamp, maxBy } from '../../core/numbers.ts';
import { addScaled, distance, lerp, type Vec3 } from '../../core/vector.ts';
import { pruneTree } from '../../geometry/curve-skeleton.ts';
import type { Ball } from '../../geometry/medial-graph.ts';
import { lengthOfLine } from '../../geometry/polyline.ts';
import { flipped } from './body.ts';
import { centreLine, divide, lineThrough } from './centre-lines.ts';
import { apartFrom } from './fit-creature.ts';
import type { HumanoidFit } from './fit-humanoid.ts';
import { below, bestPair, headingOf, type Limb, type LimbPair, limbTo, overlap, within } from './limbs.ts';
import type { ShapeView } from './shape.ts';
import { UP } from './sketch.ts';

/** Chains that are mirror images to this fraction of the body's size are given once, to be mirrored. */
const ALIKE = 0.02;
/** A pair that scores less gets no chains. */
const LEAST_SCORE = 0.5;
/** A generic skeleton has at most this many chains, which stand out by this fraction of the body's size. */
const GENERIC = { chains: 24, prominence: 0.08 };

/**
 * The centre line of a limb's clear part, from just inside what it hangs from.
 * @example const joints = divide(freeLine(view, tail), 6);
 */
export function freeLine(view: ShapeView, { path, clear, flatness }: Limb): Vec3[] {
  const line = (flatness > 0.4 ? lineThrough : centreLine)(view, path);
  const { centre, radius } = view.balls[path[Math.max(0, clear - 1)]];
  const root = view.balls[path[0]];
  const start = line.findIndex(
    (point) => distance(point, root.centre) > Math.max(0.8 * root.radius, distance(centre, root.centre) - radius),
  );
  return line.slice(clamp(start, 0, line.length - 2));
}

/**
 * Joints at even steps along a line, with bones about two and a half times as long as it is thick.
 * @example const tail = evenChain(view, tailLine, 8);
 */
export function evenChain(view: ShapeView, line: readonly Vec3[], most: number, least: number = 1): Vec3[] {
  const bone = Math.max(2.5 * view.depthAt(line[line.length >> 1]), 0.07 * view.shape.size);
  return divide(line, clamp(Math.round(lengthOfLine(line) / bone), least, most));
}

/**
 * The chains of a pair, named for their sides. Where they mirror each other, only the left is given.
 * @example const chains = pairedChains(view, 'ear', [leftEar, rightEar]);
 */
export function pairedChains(view: ShapeView, name: string, [left, right]: readonly Vec3[][]): Chains {
  const images = right.map(flipped);
  if (left.every((point, i) => distance(point, images[i]) < ALIKE * view.shape.size))
    return { [`${name}.L`]: left.map((point, i) => lerp(point, images[i], 0.5)) };
  return view.mirrors([...left, ...right]) ? { [`${name}.L`]: left } : { [`${name}.L`]: left, [`${name}.R`]: right };
}

function chainsOfPair(view: ShapeView, name: string, pair: LimbPair | undefined, bones: number): Chains {
  if (!pair || pair.score < LEAST_SCORE) return {};
  return pairedChains(
    view,
    name,
    pair.limbs.map((limb) => divide(freeLine(view, limb), bones)),
  );
}

/**
 * Chains for long ears and for a trunk. Antlers, which branch, stay part of the head.
 * @example const chains = headChains(view, limbs, skull);
 */
export function headChains(
  view: ShapeView,
  limbs: readonly Limb[],
  { centre, radius }: Pick<Ball, 'centre' | 'radius'>,
): Chains {
  const onHead = limbs.filter(({ base }) => distance(base, centre) < 2.2 * radius);
  const isAntler = (limb: Limb): boolean =>
    onHead.some(
      (other) => overlap(limb, other) && Math.min(other.length, distance(other.tip, limb.tip)) > 1.5 * radius,
    );
  const ears = bestPair(
    onHead,
    (ear) =>
      within(distance(ear.tip, centre) / radius, 1.8, 2.3) *
      within(ear.length / ear.radius, 2.5, 4) *
      within((ear.base[1] - centre[1]) / radius, -0.3, 0.1) *
      below(headingOf(ear)[2], 0.6, 0.85) *
      (isAntler(ear) ? 0 : 1) *
      below(ear.length / radius, 4, 6),
  );
  const trunk = maxBy(
    onHead.filter(
      ({ base, tip, length, flatness, radius: own }) =>
        length > 2.5 * radius &&
        own > 0.15 * radius &&
        flatness < 0.3 &&
        tip[2] > centre[2] &&
        base[2] > centre[2] + 0.3 * radius &&
        Math.abs(base[0] - centre[0]) < 0.3 * radius,
    ),
    ({ length, radius: own }) => length * own,
  );
  return {
    ...chainsOfPair(view, 'ear', ears, 2),
    ...(trunk && { trunk: evenChain(view, freeLine(view, trunk), 6, 3) }),
  };
}

/**
 * The chains of a humanoid's tail, wings, ears and trunk, in body space. Long hair gets them where `isFused` says that it is
 * one shell with the body, since the bind would otherwise give it to the arms beside it.
 * @example const { tail } = humanoidChains(fit, spineRoot, neck, () => true);
 */
export function humanoidChains(
  { view, trunk, legs, arms, height }: HumanoidFit,
  root: Vec3,
  neck: Vec3,
  isFused: (point: Vec3) => boolean,
): Chains {
  const back = distance(root, neck);
  const limbs = apartFrom(
    view.shape.tips.map((tip) => limbTo(view, trunk, tip)),
    [legs, arms],
  );
  const tail = maxBy(
    limbs.filter(
      (limb) =>
        limb.length > Math.max(0.15 * height, 4 * limb.radius) &&
        limb.flatness < 0.4 &&
        limb.base[2] < root[2] &&
        Math.abs(limb.base[1] - root[1]) < 0.45 * back &&
        Math.abs(limb.base[0] - root[0]) < 0.2 * back &&
        headingOf(limb)[2] < -0.3,
    ),
    ({ length, radius }) => length * radius,
  );
  // A cape hangs low and goes on across the middle, where two wings leave a gap.
  const isCape = (tip: Vec3): boolean =>
    tip[1] < root[1] &&
    view.balls.some(
      ({ centre: [x, y, z] }, ball) =>
        view.shape.inSheet[ball] && Math.abs(x) < 0.03 * height && y < (tip[1] + root[1]) / 2 && z < root[2],
    );
  const wings = bestPair(
    limbs,
    ({ base, tip, length }) =>
      within(length / height, 0.2, 0.3) *
      within((base[1] - root[1]) / back, 0.2, 0.4, 1.1, 1.3) *
      within(Math.abs(tip[0]) / height, 0.18, 0.28) *
      (base[2] < neck[2] && !isCape(tip) ? 1 : 0) *
      // What is left over beside merged arms is most likely those.
      (arms ? 1 : within((neck[2] - tip[2]) / height, 0.1, 0.2)),
  );
  const head = maxBy(
    trunk.map((ball) => view.balls[ball]).filter(({ centre }) => centre[1] > neck[1]),
    ({ centre, radius }) => radius + 0.3 * centre[1],
  );
  // What hangs from a person's head is hair, and what is flat there is a hat.
  const isAhead = ({ base, tip }: Limb): boolean => base[2] > neck[2] && Math.abs(tip[0] - neck[0]) < 0.1 * back;
  const upright = limbs.filter((limb) => limb.flatness < 0.4 && (headingOf(limb)[1] > 0.2 || isAhead(limb)));
  const locks = limbs.filter(
    (limb) => limb.base[1] > neck[1] && limb.tip[1] < neck[1] - 0.25 * back && !isAhead(limb) && isFused(limb.tip),
  );
  const plaits = chainsOfPair(
    view,
    'hair',
    bestPair(locks, ({ tip }) => within(Math.abs(tip[0]) / back, 0.1, 0.2)),
    4,
  );
  const ponytail = Object.keys(plaits).length === 0 && maxBy(locks, ({ length, radius }) => length * radius);
  return {
    ...plaits,
    ...(ponytail && { hair: divide(freeLine(view, ponytail), 4) }),
    ...(tail && { tail: evenChain(view, freeLine(view, tail), 8, 2) }),
    ...chainsOfPair(view, 'wing', wings, 3),
    ...(head && headChains(view, upright, head)),
  };
}

/**
 * A root in the thickest part, and a chain along each branch that stands out, in body space.
 * @example const { spine, limb1 } = genericChains(view);
 */
export function genericChains(view: ShapeView): Chains {
  const { balls, shape } = view;
  const branches = pruneTree(shape.balls, shape.tree, [0], GENERIC.prominence * shape.size, GENERIC.chains);
  const axis = [0];
  const chains = branches.map(({ path }, index) => {
    const line = freeLine(view, limbTo(view, axis, path[path.length - 1]));
    axis.push(...path.slice(1));
    return [`limb${index + 1}`, evenChain(view, line, 8)];
  });
  const { centre, radius } = balls[0];
  return { spine: [centre, addScaled(centre, UP, radius / 2)], ...Object.fromEntries(chains) };
}

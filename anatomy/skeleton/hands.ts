import { maxBy, range, sum } from '../../core/numbers.ts';
import {
  cross,
  degreesBetween,
  direction,
  distance,
  dot,
  mean,
  normalize,
  perpendicularTo,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { DIGITS, type DigitName, isDigit, type Side } from '../names.ts';
import type { BodyFrame, Creature, Digit, Hand, Humanoid } from '../rig.ts';
import { hasEnd } from '../rig.ts';
import { type JointTree, subtree } from './joint-tree.ts';

/** The chains that leave a wrist, each without the joints that it shares with another. */
function digitChains(tree: JointTree, wrist: number, isTip: readonly boolean[]): number[][] {
  const { hints, children } = tree;
  const leaves = subtree(tree, wrist).filter((joint) => joint !== wrist && children[joint].length === 0);
  const lines = leaves
    .map((leaf) => lineage(tree.parents, leaf).reverse())
    .map((line) => line.slice(line.indexOf(wrist) + 1));
  const chains = lines.map((line) => {
    const shared = (joint: number): boolean =>
      lines.some((other) => other !== line && other.includes(joint) && other.length - other.indexOf(joint) > 2);
    return line.filter((joint) => !shared(joint) && hints[joint].role !== 'twist');
  });
  const named = (chain: number[]): boolean =>
    chain.some((joint) => isDigit(hints[joint].role) || /finger/.test(hints[joint].stem));
  const likely = chains.filter((chain) => chain.length >= 2 || (named(chain) && !isTip[chain[0]]));
  const longestFirst = likely
    .sort((a, b) => b.length - a.length)
    .filter((chain, i) => !likely.slice(0, i).some((other) => other[0] === chain[0]));
  return longestFirst.length >= 2 ? longestFirst : longestFirst.filter(named);
}

function findThumb({ heads, hints }: JointTree, wrist: number, chains: number[][]): number[] | undefined {
  const named = chains.find((chain) => chain.some((joint) => hints[joint].role === 'thumb'));
  if (named || chains.length < 2 || chains.every((chain) => chain.some((joint) => isDigit(hints[joint].role))))
    return named;
  const end = (chain: number[]): Vec3 => heads[chain[chain.length - 1]];
  const directionOf = (chain: number[]): Vec3 => direction(heads[chain[0]], end(chain));
  const along = direction(heads[wrist], mean(chains.map(end)));
  const farthest = Math.max(...chains.map((chain) => distance(heads[wrist], end(chain))));
  return maxBy(
    chains,
    (chain) =>
      degreesBetween(directionOf(chain), along) / 90 - dot(subtract(end(chain), heads[wrist]), along) / farthest,
  );
}

function toDigit(tree: JointTree, wrist: number, name: DigitName, chain: number[], isTip: readonly boolean[]): Digit {
  const { heads, hints } = tree;
  const bones = chain.filter((joint) => !isTip[joint]);
  const [first, second] = chain;
  const startsInPalm =
    bones.length >= 4 && distance(heads[wrist], heads[first]) < 0.6 * distance(heads[wrist], heads[second]);
  const named = hints[first].role === 'palm' || /carpal/.test(hints[first].stem);
  const hasMetacarpal = name !== 'thumb' && bones.length > 1 && (named || startsInPalm);
  return { name, bones: hasMetacarpal ? bones.slice(1) : bones, metacarpal: hasMetacarpal ? first : undefined };
}

/** How far fingers curl, and the thumb lies, toward `normal`: both do so toward the palm. */
function palmEvidence({ heads }: JointTree, digits: readonly Digit[], normal: Vec3): number {
  return sum(
    digits.map(
      ({ name, bones }) =>
        (name === 'thumb' ? 3 : 1) * dot(direction(heads[bones[0]], heads[bones[bones.length - 1]]), normal),
    ),
  );
}

function buildHand(
  tree: JointTree,
  wrist: number,
  isTip: readonly boolean[],
  body?: { frame: BodyFrame; side: Side },
): Hand | undefined {
  const { heads, hints } = tree;
  const chains = digitChains(tree, wrist, isTip);
  const thumb = findThumb(tree, wrist, chains);
  const fingers = chains.filter((chain) => chain !== thumb);
  if (fingers.length === 0) return undefined;
  const knuckle = (chain: number[]): Vec3 => heads[toDigit(tree, wrist, 'index', chain, isTip).bones[0] ?? chain[0]];
  const along = direction(heads[wrist], mean(fingers.map(knuckle)));
  const roughly = thumb
    ? direction(mean(fingers.map(knuckle)), heads[thumb[Math.min(1, thumb.length - 1)]])
    : (body?.frame.forward ?? [0, 0, 1]);
  const spans = fingers.flatMap((a) => fingers.map((b) => reject(subtract(knuckle(a), knuckle(b)), along)));
  const widest = maxBy(spans, (span) => dot(span, span)) as Vec3;
  const thumbward = perpendicularTo(
    along,
    scale(widest, dot(widest, reject(roughly, along)) < 0 ? -1 : 1),
    reject(roughly, along),
  );
  fingers.sort((a, b) => dot(subtract(knuckle(b), knuckle(a)), thumbward));

  const named = fingers.map((chain) => chain.map((joint) => hints[joint].role).find(isDigit));
  const hasSecondThumb = tree.measuresVersion >= 2 && named.includes('thumb');
  const trustNames = named.every(Boolean) && new Set(named).size === named.length && !hasSecondThumb;
  const digits = fingers
    .slice(0, 4)
    .map((chain, i) => toDigit(tree, wrist, (trustNames && named[i]) || DIGITS[i + 1], chain, isTip));
  if (thumb) digits.unshift(toDigit(tree, wrist, 'thumb', thumb, isTip));

  const leftPalm = normalize(cross(along, thumbward));
  const frame = body?.frame;
  const mirrored = frame !== undefined && dot(cross(frame.left, frame.up), frame.forward) < 0;
  const shapedLeft = body
    ? (body.side === 'left') !== mirrored
    : palmEvidence(
        tree,
        digits.filter((digit) => digit.bones.length > 0),
        leftPalm,
      ) >= 0;
  const side = body?.side ?? hints[wrist].side ?? (shapedLeft ? 'left' : 'right');
  return {
    side,
    wrist,
    digits: digits.filter((digit) => digit.bones.length > 0),
    along,
    thumbward,
    palm: scale(leftPalm, shapedLeft ? 1 : -1),
  };
}

/** Whether some mirrored pair of chains stands behind another, as legs do. Fingers lie in one row. */
function arePairsOfLegs({ heads }: JointTree, chains: readonly number[][], twins: readonly number[]): boolean {
  const starts = chains.map(([first]) => first);
  const pairs = starts
    .filter((start) => twins[start] > start && starts.includes(twins[start]))
    .map((start) => [heads[start], heads[twins[start]]]);
  return pairs.some(([a, b]) => pairs.some((other) => distance(mean([a, b]), mean(other)) > distance(a, b)));
}

/** A rig that is only a hand: a joint near the root with four or five long chains that all point one way. */
function isLoneHand(tree: JointTree, joint: number, isTip: readonly boolean[], twins: readonly number[]): boolean {
  if (tree.children[joint].length < 3 || lineage(tree.parents, joint).length > 5) return false;
  const chains = digitChains(tree, joint, isTip);
  if (chains.length > 6) return false;
  if (chains.filter((chain) => chain.some((member) => isDigit(tree.hints[member].role))).length >= 3) return true;
  if (tree.measuresVersion >= 2 && arePairsOfLegs(tree, chains, twins)) return false;
  const directions = chains.map((chain) => direction(tree.heads[joint], tree.heads[chain[chain.length - 1]]));
  return (
    chains.length >= 4 &&
    chains.every((chain) => chain.length >= 3) &&
    directions.every((directionOf) => degreesBetween(directionOf, mean(directions)) < 50)
  );
}

/**
 * The hands of the humanoids, or those of a rig that is little but hands.
 * @example findHands(tree, humanoids, isTip, twins).map(({ side }) => side); // ['left', 'right']
 */
export function findHands(
  tree: JointTree,
  humanoids: readonly Humanoid[],
  isTip: readonly boolean[],
  twins: readonly number[],
): Hand[] {
  if (humanoids.length > 0) {
    return humanoids.flatMap((humanoid) =>
      humanoid.arms
        .filter(hasEnd)
        .flatMap(({ end, side }) => buildHand(tree, end, isTip, { frame: humanoid.frame, side }) ?? []),
    );
  }
  const wrists = range(tree.heads.length).filter((joint) => isLoneHand(tree, joint, isTip, twins));
  const inHands = sum(wrists.map((wrist) => subtree(tree, wrist).length));
  if (inHands < 0.6 * tree.helper.filter((helper) => !helper).length) return [];
  return wrists.flatMap((wrist) => buildHand(tree, wrist, isTip) ?? []);
}

/**
 * The hands at the ends of a creature's arms. Front paws are not hands.
 * @example findCreatureHands(tree, creature, frame, isTip).length; // 2 for a theropod with fingers
 */
export function findCreatureHands(
  tree: JointTree,
  creature: Creature,
  frame: BodyFrame,
  isTip: readonly boolean[],
): Hand[] {
  return creature.appendages.flatMap(({ kind, joints, side }) =>
    kind === 'arm' && joints.length > 2 ? (buildHand(tree, joints[2], isTip, { frame, side }) ?? []) : [],
  );
}

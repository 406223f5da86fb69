import { maxBy, range } from '../../core/numbers.ts';
import {
  AXES,
  add,
  cross,
  degreesBetween,
  direction,
  distance,
  dot,
  length,
  mean,
  normalize,
  ORIGIN,
  perpendicularTo,
  pointAt,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import type { BodyFrame, Humanoid, Limb } from '../rig.ts';
import { attach } from './attach.ts';
import { type JointTree, longestChain, relink, subtree } from './joint-tree.ts';
import { ARM_ROLES, LEG_ROLES, type LimbJoints, limbByShape, limbsByName, limbsByUpperNames } from './limbs.ts';
import { findBranchPairs, namedLeft, type Plane } from './symmetry.ts';

/** A body whose legs leave the line of its spine by more than this many degrees walks on four, or leans like a bird. */
const UPRIGHT_DEGREES = 50;

/** The fewest joints of a body, with hands and feet and without them. */
const LEAST_JOINTS = [13, 9];

type LimbPair = readonly LimbJoints[];

/** The lowest common ancestor of some limbs. */
function carrierOf({ parents }: JointTree, limbs: LimbPair): number | undefined {
  const lines = limbs.map(([upper]) => lineage(parents, parents[upper]));
  return lines[0].find((above) => lines.every((line) => line.includes(above)));
}

const centreOf = (tree: JointTree, limbs: LimbPair, part: number): Vec3 =>
  mean(limbs.map((limb) => tree.heads[limb[part]]));

function standsUpright(tree: JointTree, arms: LimbPair, legs: LimbPair): boolean {
  const spine = subtract(centreOf(tree, arms, 0), centreOf(tree, legs, 0));
  const stance = subtract(centreOf(tree, legs, 0), centreOf(tree, legs, 2));
  return length(stance) > 0.2 * length(spine) && degreesBetween(spine, stance) < UPRIGHT_DEGREES;
}

/** A bird's ankles may be in line with its trunk, but the feet that it stands on are not. */
function leansLikeABird(tree: JointTree, arms: LimbPair, legs: LimbPair): boolean {
  const hips = centreOf(tree, legs, 0);
  const feet = mean(legs.flatMap(([, , ankle]) => longestChain(tree, ankle).map((joint) => tree.heads[joint])));
  const shoulders = centreOf(tree, arms, 0);
  const carrier = tree.heads[carrierOf(tree, legs) ?? legs[0][0]];
  // The joint that carries the legs may be a handle behind the back, and no pelvis.
  const pelvis = distance(carrier, hips) < distance(carrier, shoulders) ? carrier : hips;
  return degreesBetween(subtract(shoulders, pelvis), subtract(hips, feet)) > UPRIGHT_DEGREES + 15;
}

/** The length of a limb from its first main joint to its third, in metres. */
const spanOf = ({ heads }: JointTree, [[a, b, c]]: LimbPair): number =>
  distance(heads[a], heads[b]) + distance(heads[b], heads[c]);

function pairsByShape(tree: JointTree, members: ReadonlySet<number>): LimbPair[] {
  const pairs: LimbPair[] = [];
  const taken = new Set<number>();
  for (const [a, b] of findBranchPairs(tree)) {
    if (!members.has(a) || taken.has(a) || taken.has(b)) continue;
    const [first, second] = [a, b].map((root) => tree.heads[longestChain(tree, root)[1]]);
    const plane: Plane = { normal: direction(second, first), centre: mean([first, second]) };
    const limbs = [a, b].flatMap((root) => {
      const limb = limbByShape(tree, root, plane);
      return limb ? [limb] : [];
    });
    if (limbs.length < 2) continue;
    pairs.push(limbs);
    for (const joint of [...subtree(tree, a), ...subtree(tree, b)]) taken.add(joint);
  }
  if (tree.measuresVersion < 2) return pairs.slice(0, 6);
  // Strands of hair may be longer than limbs, but their bones are shorter.
  return pairs
    .filter(([limb]) => !limb.some((joint) => ['wing', 'fin', 'hair'].includes(tree.hints[joint].role ?? '')))
    .sort((a, b) => spanOf(tree, b) - spanOf(tree, a))
    .slice(0, 6);
}

/** Of the pairs of limbs, the two that make the likeliest arms and legs. */
function chooseLimbs(tree: JointTree, members: ReadonlySet<number>): [LimbPair, LimbPair] | undefined {
  const [namedArms, namedLegs] = [ARM_ROLES, LEG_ROLES].map((roles) => {
    const [whole, partly] = [limbsByName, limbsByUpperNames].map((find) =>
      find(tree, roles).filter(([upper]) => members.has(upper)),
    );
    return whole.length < 2 && partly.length === 2 && tree.measuresVersion >= 2 ? partly : whole;
  });
  const shaped = pairsByShape(tree, members);
  const options = (named: LimbPair): LimbPair[] =>
    named.length >= 2 ? [named] : named.length ? [...shaped, named] : shaped;
  const depth = (limbs: LimbPair): number => lineage(tree.parents, carrierOf(tree, limbs) ?? -1).length;
  const fingered = ([[, , end]]: LimbPair): boolean => tree.children[end].length >= 3;
  const bodies = options(namedArms).flatMap((arms) =>
    options(namedLegs).map((legs): [LimbPair, LimbPair] => [arms, legs]),
  );
  const likely = maxBy(
    bodies.filter(([arms, legs]) => arms[0][0] !== legs[0][0] && arms[0][0] !== legs.at(-1)?.[0]),
    ([arms, legs]) => {
      const higher = centreOf(tree, arms, 0)[1] > centreOf(tree, legs, 0)[1];
      const bonus = (fingered(arms) ? 4 : 1) * (depth(arms) > depth(legs) ? 2 : 1) * (higher ? 1.5 : 1);
      return spanOf(tree, arms) * spanOf(tree, legs) * bonus * (standsUpright(tree, arms, legs) ? 1.3 : 1);
    },
  );
  if (!likely || !standsUpright(tree, ...likely)) return undefined;
  return tree.measuresVersion >= 2 && leansLikeABird(tree, ...likely) ? undefined : likely;
}

/** Feet point forward: by their toes where the rig has them, else by the mesh round the ankles. */
function feetDirection(tree: JointTree, legs: LimbPair, points: ArrayLike<number>): Vec3 {
  let total = ORIGIN;
  for (const [, knee, ankle] of legs.filter(([, lower, end]) => lower !== end)) {
    const here = tree.heads[ankle];
    const shin = distance(tree.heads[knee], here);
    const toes = longestChain(tree, ankle)
      .slice(1)
      .map((joint) => tree.heads[joint]);
    const flesh = toes.length
      ? toes
      : range(points.length / 3)
          .map((v) => pointAt(points, v))
          .filter((point) => distance(point, here) < 0.6 * shin);
    if (flesh.length) total = add(total, scale(subtract(mean(flesh), here), 1 / shin));
  }
  return total;
}

/** Knees bend forward: how far they stand out from the line from hip to ankle, in lengths of that line. */
function kneesDirection({ heads }: JointTree, legs: LimbPair): Vec3 {
  return mean(
    legs.map(([hip, knee, ankle]) =>
      scale(
        reject(subtract(heads[knee], heads[hip]), direction(heads[hip], heads[ankle])),
        1 / (distance(heads[hip], heads[ankle]) || 1),
      ),
    ),
  );
}

function findFrame(tree: JointTree, arms: LimbPair, legs: LimbPair, points: ArrayLike<number>): BodyFrame {
  const pair = legs.length > 1 ? legs : arms;
  const stance = direction(centreOf(tree, legs, 2), centreOf(tree, arms, 0));
  const span = direction(
    tree.heads[pair[pair.length - 1][0]],
    tree.heads[pair[0][0]],
    perpendicularTo(stance, [1, 0, 0]),
  );
  // Hips that are not level would tilt the whole body.
  const across = Math.abs(dot(span, stance)) < 0.05 ? span : perpendicularTo(stance, span);
  // A stooping character still stands on level ground, so a world axis that is close enough is the better up.
  const up = perpendicularTo(across, AXES.find((axis) => degreesBetween(axis, stance) < 20) ?? stance);
  const ahead = cross(across, up);
  const byName = Math.sign(dot(namedLeft(tree, [...arms, ...legs].flat()), across));
  const byFeet = dot(feetDirection(tree, legs, points), ahead);
  // A stump of a foot may lie mostly behind its ankle, so without toes it does not outvote both the names and the knees.
  const isOutvoted =
    tree.measuresVersion >= 2 &&
    legs.every(([, , ankle]) => tree.children[ankle].length === 0) &&
    byName * dot(kneesDirection(tree, legs), ahead) > 0.02;
  const facing = Math.abs(byFeet) > 0.08 && !isOutvoted ? Math.sign(byFeet) : byName || Math.sign(ahead[2]) || 1;
  return { left: scale(across, byName || facing), up, forward: scale(ahead, facing), centre: centreOf(tree, pair, 0) };
}

function findHead(tree: JointTree, top: number, limbRoots: readonly number[], frame: BodyFrame): number[] {
  const { heads, hints } = tree;
  const inLimb = new Set(limbRoots.flatMap((root) => subtree(tree, root)));
  const isHair = (joint: number): boolean => tree.measuresVersion >= 2 && hints[joint].role === 'hair';
  const above = subtree(tree, top).filter((joint) => joint !== top && !inLimb.has(joint) && !isHair(joint));
  const pathTo = (joint: number): number[] =>
    lineage(tree.parents, joint).slice(0, -lineage(tree.parents, top).length).reverse();
  const named = above.find((joint) => hints[joint].role === 'head');
  if (named !== undefined) return pathTo(named);
  const offset = (joint: number): Vec3 => subtract(heads[joint], heads[top]);
  const central = above.filter((joint) => Math.abs(dot(offset(joint), frame.left)) < 0.02 * tree.size);
  const crown = maxBy(central, (joint) => dot(offset(joint), frame.up) - 0.5 * length(reject(offset(joint), frame.up)));
  if (crown === undefined) return [];
  const path = pathTo(crown);
  const fork = path.findIndex((joint) => tree.children[joint].length >= 2);
  if (fork >= 0) return path.slice(0, fork + 1);
  // The skull is longer than any bone of the neck, so a last joint after the longest step marks the crown.
  const step = (i: number): number => distance(heads[path[i]], heads[path[i - 1]]);
  return path.length > 2 && step(path.length - 1) > 1.3 * step(path.length - 2) ? path.slice(0, -1) : path;
}

/**
 * The joint that carries the legs, unless the next axial joint toward the hip joints is twice as near to them: Biped hangs
 * the thighs from the spine, and some rigs from a root on the ground. `height` is measured from the hip joints.
 */
function findPelvis(tree: JointTree, carrier: number, top: number, height: (joint: number) => number): number {
  const { hints, parents } = tree;
  const isInSpine = height(carrier) > 0 && hints[carrier].role !== 'hips';
  const isOnGround = height(carrier) < -0.25 * tree.size && tree.measuresVersion >= 2;
  const above = lineage(parents, parents[top]).find((joint) => parents[joint] === carrier);
  const next = (isInSpine ? parents[carrier] : isOnGround ? above : undefined) ?? -1;
  const isNearer = next >= 0 && hints[next].role !== 'root' && Math.abs(height(next)) < 0.5 * Math.abs(height(carrier));
  return isNearer ? next : carrier;
}

function assemble(tree: JointTree, arms: LimbPair, legs: LimbPair, points: ArrayLike<number>): Humanoid | undefined {
  const { heads, hints, parents } = tree;
  const frame = findFrame(tree, arms, legs, points);
  const sideways = (joint: number): number => dot(subtract(heads[joint], frame.centre), frame.left);
  const carrier = (limbs: LimbPair): number | undefined =>
    limbs.length > 1
      ? carrierOf(tree, limbs)
      : lineage(parents, limbs[0][0])
          .slice(1)
          .find((joint) => !hints[joint].side);
  const [top, legCarrier] = [carrier(arms), carrier(legs)];
  if (top === undefined || legCarrier === undefined) return undefined;
  const rootOf = ([upper]: LimbJoints, from: number): number =>
    lineage(parents, upper).find((joint) => parents[joint] === from) ?? upper;
  const [armRoots, legRoots] = [arms.map((arm) => rootOf(arm, top)), legs.map((leg) => rootOf(leg, legCarrier))];

  const height = (joint: number): number => dot(subtract(heads[joint], frame.centre), frame.up);
  const hips = findPelvis(tree, legCarrier, top, height);
  const trunk = lineage(parents, top)
    .filter((joint) => !lineage(parents, hips).includes(joint))
    .reverse();
  const beyond = findHead(tree, top, [...armRoots, ...legRoots], frame);
  // Biped hangs the clavicles from the neck.
  const neckCarriesArms =
    trunk.length > 1 && (hints[top].role === 'neck' || (beyond.length === 1 && height(top) > height(arms[0][0])));
  const spine = neckCarriesArms ? trunk.slice(0, -1) : trunk;
  for (const root of legRoots) attach(parents, root, hips);
  for (const root of armRoots) attach(parents, root, spine.at(-1) ?? hips);
  relink(tree);

  const toLimb =
    (roots: number[]) =>
    ([upper, lower, end]: LimbJoints, i: number): Limb => ({
      side: sideways(lower) >= 0 ? 'left' : 'right',
      girdle: roots[i] === upper ? undefined : roots[i],
      upper,
      lower,
      end,
    });
  const leftFirst = (a: Limb, b: Limb): number => (a.side === b.side ? 0 : a.side === 'left' ? -1 : 1);
  return {
    hips,
    spine,
    neck: [...(neckCarriesArms ? [top] : []), ...beyond.slice(0, -1)],
    head: beyond.at(-1),
    arms: arms.map(toLimb(armRoots)).sort(leftFirst),
    legs: legs.map(toLimb(legRoots)).sort(leftFirst),
    frame: { ...frame, left: normalize(frame.left) },
  };
}

/** The parts of the skeleton that could each be a body: its trees, split where one root carries several. */
function candidateBodies(tree: JointTree): number[][] {
  const hands = limbsByName(tree, ARM_ROLES).map(([upper]) => upper);
  const feet = limbsByName(tree, LEG_ROLES).map(([upper]) => upper);
  const holdsBody = (root: number): boolean =>
    [hands, feet].every((limbs) => limbs.some((joint) => lineage(tree.parents, joint).includes(root)));
  const split = (root: number): number[][] => {
    const bodies = tree.children[root].filter(holdsBody);
    const inner = bodies.flatMap(split);
    return inner.length > 1 ? inner : [subtree(tree, root)];
  };
  return range(tree.parents.length)
    .filter((joint) => tree.parents[joint] < 0 && !tree.helper[joint])
    .flatMap(split);
}

/**
 * Finds the upright bodies, and relinks the tree so that their legs hang from the hips and their arms from the chest.
 * @example findHumanoids(tree, points)[0]?.arms;
 */
export function findHumanoids(tree: JointTree, points: ArrayLike<number>): Humanoid[] {
  return candidateBodies(tree).flatMap((members) => {
    const limbs =
      members.length >= LEAST_JOINTS[tree.measuresVersion < 2 ? 0 : 1]
        ? chooseLimbs(tree, new Set(members))
        : undefined;
    return (limbs && assemble(tree, ...limbs, points)) ?? [];
  });
}

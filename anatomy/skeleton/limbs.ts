import { indicesWhere, maxBy, range } from '../../core/numbers.ts';
import { degreesBetween, distance, dot, subtract, type Vec3 } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { isDigit, type Role } from '../names.ts';
import { type JointTree, longestChain } from './joint-tree.ts';
import type { Plane } from './symmetry.ts';

/** The three main joints of a limb: shoulder, elbow and wrist, or hip, knee and ankle. */
export type LimbJoints = readonly [number, number, number];

/** The roles of the three main bones of an arm or a front leg. */
export const ARM_ROLES: readonly Role[] = ['upper-arm', 'forearm', 'hand'];
/** The roles of the three main bones of a leg. */
export const LEG_ROLES: readonly Role[] = ['thigh', 'shin', 'foot'];

/**
 * Drops the joints that only divide a bone for twisting: those named so, and those that cut it in exactly equal parts.
 * @example withoutTwists(tree, [arm, armTwist, forearm, hand]); // [arm, forearm, hand]
 */
export function withoutTwists({ heads, hints }: JointTree, path: readonly number[]): number[] {
  const kept = path.filter((joint, i) => {
    if (i === 0 || i === path.length - 1) return true;
    const [before, after] = [subtract(heads[joint], heads[path[i - 1]]), subtract(heads[path[i + 1]], heads[joint])];
    const even = Math.abs(dot(before, before) - dot(after, after)) < 0.01 * dot(before, before);
    return hints[joint].role !== 'twist' && !(even && degreesBetween(before, after) < 0.5);
  });
  return kept.length >= 3 ? kept : [...path];
}

/**
 * The shoulder and elbow, or hip and knee, are where the two longest bones of the chain start.
 * @example limbByShape(tree, clavicle, plane); // [upperArm, forearm, hand]
 */
export function limbByShape(tree: JointTree, root: number, plane: Plane): LimbJoints | undefined {
  const { heads } = tree;
  const chain = longestChain(tree, root);
  const branches = (joint: number): number =>
    tree.children[joint].filter((child) => tree.children[child].length > 0).length;
  const wrist = chain.findIndex((joint, i) => i >= 2 && branches(joint) >= 3);
  const path = withoutTwists(tree, wrist < 0 ? chain : chain.slice(0, wrist + 1));
  const outward = (point: Vec3): number => Math.abs(dot(subtract(point, plane.centre), plane.normal));
  const startsOnMidline = (i: number): boolean => outward(heads[path[i]]) < 0.2 * outward(heads[path[i + 1]]);
  // A girdle and two bones: the limb has no hand or foot.
  if (tree.measuresVersion >= 2 && path.length === 3 && startsOnMidline(0)) return [path[1], path[2], path[2]];
  const start = maxBy(range(Math.max(0, path.length - 2)), (i) => {
    const [a, b, c] = path.slice(i, i + 3).map((joint) => heads[joint]);
    const endsNearWrist = wrist < 0 || distance(c, heads[chain[wrist]]) < 0.4 * distance(b, c);
    const [upper, lower] = [distance(a, b), distance(b, c)];
    const balance = Math.sqrt(Math.min(upper, lower) / Math.max(upper, lower, 1e-30));
    const straightness = 1 - degreesBetween(subtract(b, a), subtract(c, b)) / 200;
    return upper * lower * balance * straightness * (startsOnMidline(i) ? 0.05 : 1) * (endsNearWrist ? 1 : 0.01);
  });
  return start === undefined ? undefined : [path[start], path[start + 1], path[start + 2]];
}

/**
 * The limbs that names, the humanoid map or the config point out, with the joints that they leave unnamed filled in.
 * @example limbsByName(tree, LEG_ROLES).length; // 2
 */
export function limbsByName(tree: JointTree, [upperRole, lowerRole, endRole]: readonly Role[]): LimbJoints[] {
  const { hints, parents, certain } = tree;
  const has =
    (role: Role) =>
    (joint: number): boolean =>
      hints[joint].role === role && !tree.helper[joint];
  const pick = (joints: number[], role: Role): number | undefined =>
    joints.filter(has(role)).find((joint) => certain[joint]) ?? joints.find(has(role));
  const limbs: LimbJoints[] = [];
  for (const candidate of range(hints.length).filter(has(endRole))) {
    const line = lineage(parents, candidate).reverse();
    if (pick(line, endRole) !== candidate) continue;
    const above = line.slice(0, -1);
    const plain = withoutTwists(tree, line).slice(0, -1);
    const namedUpper = pick(above, upperRole);
    const afterUpper = plain.find(
      (joint) => namedUpper !== undefined && above.indexOf(joint) > above.indexOf(namedUpper),
    );
    const lower = pick(above, lowerRole) ?? afterUpper ?? plain.at(-1);
    if (lower === undefined) continue;
    const upper = namedUpper ?? plain.findLast((joint) => above.indexOf(joint) < above.indexOf(lower));
    if (upper === undefined || above.indexOf(upper) >= above.indexOf(lower) || isDigit(hints[upper].role)) continue;
    const rival = limbs.findIndex(([other]) => other === upper);
    if (rival < 0) limbs.push([upper, lower, candidate]);
    else if (tree.reach[candidate] > tree.reach[limbs[rival][2]]) limbs[rival] = [upper, lower, candidate];
  }
  return limbs;
}

/**
 * The limbs that are named at the shoulder or elbow, or at the hip or knee, whatever their end is called. One that has no hand
 * or foot bone repeats its second joint.
 * @example limbsByUpperNames(tree, ARM_ROLES); // [[upperArm, forearm, mitten], …]
 */
export function limbsByUpperNames(tree: JointTree, [upperRole, lowerRole]: readonly Role[]): LimbJoints[] {
  const { hints, parents, helper } = tree;
  const isNamed = (joint: number): boolean =>
    !helper[joint] && hints[joint].side !== undefined && [upperRole, lowerRole].includes(hints[joint].role as Role);
  const firsts = indicesWhere(hints.length, (joint) => lineage(parents, joint).findLast(isNamed) === joint);
  return firsts.flatMap((first): LimbJoints[] => {
    const line = [...lineage(parents, first).slice(1).reverse(), ...longestChain(tree, first)].filter(
      (joint, i, all) =>
        hints[joint].side === hints[first].side &&
        hints[joint].role !== 'twist' &&
        !hints[joint].marksEnd &&
        // The second half of a divided bone repeats its name.
        !(isNamed(joint) && hints[joint].role === hints[all[i - 1]]?.role),
    );
    const start = line.indexOf(first) - Number(hints[first].role === lowerRole);
    const [upper, lower, end = lower] = line.slice(start);
    return start >= 0 && lower !== undefined ? [[upper, lower, end]] : [];
  });
}

// Single bones that carry a rigid piece of their own, such as a sword, a shield or a pouch.

import { indicesWhere, maxBy } from '../../core/numbers.ts';
import { addScaled, direction, dot, mean, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import type { Surface } from '../../rig/surface.ts';
import { type Humanoid, hasEnd } from '../rig.ts';
import { isOutside, nearestShell } from './inside.ts';
import type { JointTree } from './joint-tree.ts';

/** A prop has at most this fraction of its edges on a border. */
const OPENNESS = 0.1;
/** Its bone starts in it, or within this fraction of the character's size. */
const REACH = 0.02;

/** The point at which a bone from `head` through the middle of a shell has passed all of it. */
function farEnd({ positions, shellOf, shells }: Surface, shell: number, head: Vec3): Vec3 {
  const vertices = indicesOfKeys(
    shellOf,
    shells.map((_, other) => other === shell),
  );
  const points = Array.from(vertices, (v) => pointAt(positions, v));
  const along = direction(head, mean(points));
  const ahead = (point: Vec3): number => dot(subtract(point, head), along);
  return addScaled(head, along, ahead(maxBy(points, ahead) as Vec3));
}

/**
 * The tail of each prop's bone, in metres. Such a bone has no known name and ends no chain, and lies in a closed shell that
 * its parent is outside of.
 * @example findProps(tree, humanoids, surface).get(sword); // the tip of the blade
 */
export function findProps(tree: JointTree, humanoids: readonly Humanoid[], surface: Surface): Map<number, Vec3> {
  const { heads, hints, helper, parents, children, size } = tree;
  if (humanoids.length === 0 || surface.shells.length < 2 || tree.measuresVersion < 2) return new Map();
  const limbs = humanoids.flatMap(({ arms, legs }) => [...arms, ...legs]);
  const inBody = new Set([...limbs.map(({ end }) => end), ...humanoids.map(({ head }) => head)]);
  const hands = new Set(humanoids.flatMap(({ arms }) => arms.filter(hasEnd).map(({ end }) => end)));
  const isSingle = (joint: number): boolean =>
    children[joint].length === 0 && (children[parents[joint]]?.length > 1 || hands.has(parents[joint]));
  const isUnknown = (joint: number): boolean => !helper[joint] && !hints[joint].role && !hints[joint].marksEnd;
  const largest = maxBy(surface.shells.keys(), (shell) => surface.shells[shell].area);
  const props = new Map<number, Vec3>();
  for (const joint of indicesWhere(heads.length, (each) => isUnknown(each) && isSingle(each) && !inBody.has(each))) {
    const shell = nearestShell(surface, heads[joint]);
    if (shell === undefined || shell === largest || surface.shells[shell].openness > OPENNESS) continue;
    const isInIt =
      !isOutside(surface, heads[joint], shell) ||
      surface.bvh.nearest(heads[joint], { onlyGroup: shell, far: REACH * size });
    if (isInIt && isOutside(surface, heads[parents[joint]], shell))
      props.set(joint, farEnd(surface, shell, heads[joint]));
  }
  return props;
}

// The curve skeleton of a solid: shortest paths through its medial balls, pruned as in TEASAR (Sato and others 2000).

import { maxBy } from '../core/numbers.ts';
import type { Ball, Link } from './medial-graph.ts';
import { MinHeap } from './shortest-paths.ts';

/** Shortest paths through medial balls. */
export interface BallTree {
  /** The next ball toward a source, or -1 at a source and where none is reached. */
  readonly parents: Int32Array;
  /** The arc length from the source. */
  readonly lengths: Float64Array;
  /** The balls that are reached, each after its parent. */
  readonly order: readonly number[];
}

/** A branch of a curve skeleton. */
export interface SkeletonBranch {
  /** Its balls, from the one where it leaves an earlier branch, or the root, to its tip. */
  readonly path: readonly number[];
  /** How far it stands out of the balls of the earlier branches. */
  readonly prominence: number;
}

/**
 * A constriction costs far more than a length. So a path to a hand that rests on a hip runs down the arm, whatever
 * their sizes, and a path through a flat wing keeps to its thick edge.
 */
function costOf(balls: readonly Ball[], from: number, { to, length, waist }: Link): number {
  const widest = Math.max(balls[from].radius, balls[to].radius);
  return length * (widest / waist) ** 3 * Math.sqrt(balls[0].radius / waist);
}

/**
 * The paths from some balls to all others, which keep to the middle of the solid. Each source has a cost to start with.
 * @example const { parents } = growTree(balls, new Map([[0, 0]]));
 */
export function growTree(
  balls: readonly Ball[],
  sources: ReadonlyMap<number, number>,
  isOpen: (ball: number) => boolean = () => true,
): BallTree {
  const costs = new Float64Array(balls.length).fill(Infinity);
  const [parents, lengths] = [new Int32Array(balls.length).fill(-1), new Float64Array(balls.length)];
  const [queue, order] = [new MinHeap(), [] as number[]];
  for (const [source, cost] of sources) {
    costs[source] = cost;
    queue.push(source, cost);
  }
  while (queue.size > 0) {
    const cost = queue.leastCost;
    const from = queue.pop();
    if (cost > costs[from]) continue;
    order.push(from);
    for (const link of balls[from].links) {
      const total = cost + costOf(balls, from, link);
      if (total >= costs[link.to] || !isOpen(link.to)) continue;
      costs[link.to] = total;
      parents[link.to] = from;
      lengths[link.to] = lengths[from] + link.length;
      queue.push(link.to, total);
    }
  }
  return { parents, lengths, order };
}

/**
 * The balls from a tree's source to one of them.
 * @example const leg = pathTo(tree, toe);
 */
export function pathTo({ parents }: BallTree, ball: number): number[] {
  const path = [];
  for (let at = ball; at >= 0; at = parents[at]) path.push(at);
  return path.reverse();
}

/**
 * Prunes a tree to the branches that stand out by at least `least`, the bulkiest first. The balls in `given` count
 * as part of the skeleton from the start.
 * @example const tips = pruneTree(balls, tree, [0], 0.03 * size).map(({ path }) => path.at(-1));
 */
export function pruneTree(
  balls: readonly Ball[],
  tree: BallTree,
  given: Iterable<number>,
  least: number,
  most: number = 40,
): SkeletonBranch[] {
  const clearances = new Float64Array(balls.length).fill(Infinity);
  const spheres = Float64Array.from(balls.flatMap(({ centre, radius }) => [...centre, radius]));
  const taken = new Set<number>();
  const take = (ball: number): void => {
    taken.add(ball);
    const { centre, radius } = balls[ball];
    const [x, y, z] = centre;
    for (let other = 0; other < balls.length; other++) {
      const dx = spheres[4 * other] - x;
      const dy = spheres[4 * other + 1] - y;
      const dz = spheres[4 * other + 2] - z;
      const clearance = Math.sqrt(dx * dx + dy * dy + dz * dz) + spheres[4 * other + 3] - radius;
      if (clearance < clearances[other]) clearances[other] = clearance;
    }
  };
  for (const ball of given) take(ball);
  const branches: SkeletonBranch[] = [];
  const [forks, bulks] = [new Int32Array(balls.length), new Float64Array(balls.length)];
  while (branches.length < most) {
    for (const ball of tree.order) {
      const parent = taken.has(ball) ? -1 : tree.parents[ball];
      const step = parent < 0 ? 0 : tree.lengths[ball] - tree.lengths[parent];
      forks[ball] = parent < 0 ? ball : forks[parent];
      bulks[ball] = parent < 0 ? 0 : bulks[parent] + Math.min(step, clearances[ball]) * balls[ball].radius;
    }
    const tip = maxBy(
      tree.order.filter((ball) => clearances[ball] > least && forks[ball] !== ball),
      (ball) => bulks[ball],
    );
    if (tip === undefined) break;
    const whole = pathTo(tree, tip);
    const path = whole.slice(whole.indexOf(forks[tip]));
    branches.push({ path, prominence: Math.max(...path.slice(1).map((ball) => clearances[ball])) });
    for (const ball of path) take(ball);
  }
  return branches;
}

/**
 * The balls from one to another, through their common ancestor.
 * @example const axis = pathBetween(tree, tailTip, nose);
 */
export function pathBetween(tree: BallTree, from: number, to: number): number[] {
  const [up, down] = [pathTo(tree, from), pathTo(tree, to)];
  const shared = up.findLastIndex((ball, i) => down[i] === ball);
  return [...up.slice(shared + 1).reverse(), ...down.slice(shared)];
}

import type { Points, Vec3 } from '../core/vector.ts';

/** A point that a search found, and its distance from the query. */
export interface Neighbour {
  readonly index: number;
  readonly distance: number;
}

/**
 * A k-d tree for k-nearest-neighbour queries. It is implicit: the median of each range of `order` is that range's node.
 * @example const nearestThree = new KdTree(positions, vertices).nearest([0, 1, 0], 3);
 */
export class KdTree {
  private readonly order: Uint32Array;

  constructor(
    private readonly points: Points,
    members: ArrayLike<number>,
  ) {
    this.order = Uint32Array.from(members);
    this.split(0, members.length, 0);
  }

  private split(begin: number, end: number, axis: number): void {
    if (end - begin < 2) return;
    const { order, points } = this;
    const middle = (begin + end) >> 1;
    for (let [low, high] = [begin, end - 1]; low < high; ) {
      const pivot = points[3 * order[(low + high) >> 1] + axis];
      let [i, j] = [low, high];
      while (i <= j) {
        while (points[3 * order[i] + axis] < pivot) i++;
        while (points[3 * order[j] + axis] > pivot) j--;
        if (i > j) break;
        const swapped = order[i];
        order[i++] = order[j];
        order[j--] = swapped;
      }
      if (j < middle) low = i;
      if (i > middle) high = j;
    }
    this.split(begin, middle, (axis + 1) % 3);
    this.split(middle + 1, end, (axis + 1) % 3);
  }

  /** Up to `count` points within `far`, the nearest first. */
  nearest(point: Vec3, count: number, far: number = Infinity): Neighbour[] {
    const { order, points } = this;
    const found: Neighbour[] = [];
    let radius = far;
    const visit = (begin: number, end: number, axis: number): void => {
      if (begin >= end) return;
      const middle = (begin + end) >> 1;
      const index = order[middle];
      const x = point[0] - points[3 * index],
        y = point[1] - points[3 * index + 1],
        z = point[2] - points[3 * index + 2];
      const distance = Math.sqrt(x * x + y * y + z * z);
      if (distance <= radius) {
        found.splice(found.findLastIndex((other) => other.distance <= distance) + 1, 0, { index, distance });
        found.length = Math.min(found.length, count);
        if (found.length === count) radius = found[count - 1].distance;
      }
      const planeOffset = axis === 0 ? x : axis === 1 ? y : z;
      visit(planeOffset < 0 ? begin : middle + 1, planeOffset < 0 ? middle : end, (axis + 1) % 3);
      if (Math.abs(planeOffset) <= radius)
        visit(planeOffset < 0 ? middle + 1 : begin, planeOffset < 0 ? end : middle, (axis + 1) % 3);
    };
    visit(0, order.length, 0);
    return found;
  }
}

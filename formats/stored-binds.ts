import { IDENTITY, invert, isSingular, type Matrix, multiply, nearlyEqual } from '../core/transform.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { Joint } from '../rig/character.ts';
import type { StoredInverseBind } from '../rig/stored-skin.ts';
import type { BindPose, Skin } from './bind-pose.ts';

/**
 * Collects the inverse bind matrices that one bind pose for each joint does not account for, so that the check can draw
 * the character as an engine would. `world` has the current world matrix of each node.
 * @example const joints = listed.map((joint) => stored.on(joint));
 */
export class StoredBinds {
  readonly #byNode: Map<number, StoredInverseBind[]> = new Map();

  constructor(
    private readonly pose: BindPose,
    private readonly world: readonly Matrix[],
  ) {}

  /** Takes note of the skin of one mesh. `placement` has taken it to `positions`, and `weighted` are slots of the skin. */
  add(skin: Skin, weighted: ReadonlySet<number>, meshNode: number, placement: Matrix, positions: Float64Array): void {
    const { size } = boundsOf(positions);
    const intoMesh = invert(placement);
    skin.inverseBinds.forEach((stored, slot) => {
      const node = skin.joints[slot];
      const earlier = this.#byNode.get(node) ?? [];
      const keep = (scope: Pick<StoredInverseBind, 'meshNode'>): unknown =>
        this.#byNode.set(node, [...earlier, { ...scope, matrix: multiply(stored, intoMesh) }]);
      if (weighted.has(slot)) {
        if (isSingular(stored) || !nearlyEqual(placement, multiply(this.pose.binds[node], stored), size))
          keep({ meshNode });
      } else if (earlier.length === 0 && this.#isRootAtRest(node, stored, size)) keep({});
    });
  }

  /** A root at the origin looks like a joint that was given no bind pose, but its matrix undoes its node exactly. */
  #isRootAtRest(node: number, stored: Matrix, size: number): boolean {
    return (
      this.pose.placeholders.has(node) &&
      !nearlyEqual(IDENTITY, stored, size) &&
      nearlyEqual(IDENTITY, multiply(this.world[node], stored), size)
    );
  }

  /** The joint, with the matrices that were noted for it. */
  on(joint: Joint): Joint {
    const storedInverseBinds = this.#byNode.get(joint.node);
    return storedInverseBinds ? { ...joint, storedInverseBinds } : joint;
  }
}

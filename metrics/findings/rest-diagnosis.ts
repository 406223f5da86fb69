// Which joint is at fault, where the skinning matrices at rest do not fit together.
import { maxBy } from '../../core/numbers.ts';
import { IDENTITY, invert, isSingular, type Matrix, transformPoint } from '../../core/transform.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { childrenOf, lineage, parentsFirst } from '../../rig/character.ts';
import type { HeldSkin } from './held-skin.ts';
import { COLLAPSED, FITS, type Misfit, type RestPose } from './rest-pose.ts';

/** A joint at fault. */
export interface Mismatch extends Misfit {
  readonly joint: number;
  /** The skinning matrix that its skin would follow without the fault. */
  readonly expected: Matrix;
}

/** Disjoint sets of joints, each known by one of its members. */
class JointSets {
  readonly #leaders: Map<number, number> = new Map();

  find(joint: number): number {
    let at = joint;
    while (this.#leaders.has(at)) at = this.#leaders.get(at) as number;
    if (at !== joint) this.#leaders.set(joint, at);
    return at;
  }

  unite(a: number, b: number): void {
    if (this.find(a) !== this.find(b)) this.#leaders.set(this.find(a), this.find(b));
  }
}

/**
 * Collects the joints at fault in `found`. `held` are the joints that hold skin; no others are judged.
 * @example new Diagnosis(rest, skin, new Set([0, 1])).findDetached();
 */
export class Diagnosis {
  readonly found: Map<number, Mismatch> = new Map();
  /** The joints that hold skin, parents first; the nearest of them above each joint, and those next below. */
  readonly #holders: number[];
  readonly #above: number[];
  readonly #below: number[][];
  readonly #parents: number[];
  /** Joints that hang together as a pose would have them. */
  readonly #parts: JointSets = new JointSets();

  constructor(
    private readonly rest: RestPose,
    private readonly skin: HeldSkin,
    held: ReadonlySet<number>,
  ) {
    this.#parents = rest.joints.map(({ parent }) => parent);
    const holds = (joint: number): boolean => held.has(joint) && !isSingular(rest.skinning[joint]);
    for (const joint of held) {
      const inherited = lineage(this.#parents, joint)
        .slice(1)
        .some((above) => held.has(above) && rest.isFlattened(above));
      if (!holds(joint) && !inherited) this.#blame(joint, COLLAPSED, IDENTITY);
    }
    this.#holders = parentsFirst(this.#parents).filter(holds);
    this.#above = this.#parents.map((_, joint) =>
      holds(joint) ? (lineage(this.#parents, joint).slice(1).find(holds) ?? -1) : -1,
    );
    this.#below = childrenOf(this.#above);
  }

  #blame(joint: number, misfit: Misfit, expected: Matrix): void {
    if (misfit.value > Math.max(1, this.found.get(joint)?.value ?? 0))
      this.found.set(joint, { ...misfit, joint, expected });
  }

  #isBelow(joint: number, top: number): boolean {
    return lineage(this.#parents, joint).includes(top);
  }

  /** The joints that are turned against their parents, of those not found at fault. */
  get #turned(): number[] {
    return this.#holders.filter((joint) => {
      const above = this.#above[joint];
      return above >= 0 && !this.found.has(joint) && !this.found.has(above) && this.rest.degrees(joint, above) > 1;
    });
  }

  get #isPosed(): boolean {
    return this.#turned.length > 0;
  }

  /** The matrix that the joints on all sides of one agree on, if they do. A pose would have carried its children along. */
  #surrounding(joint: number): Matrix | undefined {
    const { rest } = this;
    const [above, below] = [this.#above[joint], this.#below[joint]];
    const outer = above >= 0 ? rest.skinning[above] : IDENTITY;
    const witnesses = below.length > 0 ? below : rest.boundChildren(joint);
    if (witnesses.length === 0 || rest.follows(joint, outer)) return undefined;
    const shared = above < 0 && below.length > 1 ? rest.skinning[below[0]] : outer;
    return witnesses.every((child) => rest.follows(child, shared)) && !rest.follows(joint, shared) ? shared : undefined;
  }

  /** Whether a turn takes the joints below one into their skin, where the bind pose has them outside it. */
  #turnsIntoSkin(joint: number, turn: Matrix, leastWitnesses: number): boolean {
    const { rest, skin } = this;
    let [bound, turned] = [0, 0];
    const witnesses = this.#holders.filter((other) => other !== joint && this.#isBelow(other, joint));
    for (const below of witnesses) {
      const [head, area, centre] = [rest.heads[below], skin.area(below), skin.centre(below)];
      bound += area * distance(head, centre);
      turned += area * (distance(transformPoint(turn, head), centre) + 0.01 * rest.size);
    }
    return witnesses.length >= leastWitnesses && 2 * turned < bound;
  }

  /** Whether a turn gives a joint the axes that its twin has within its own skin, where the bind pose does not. */
  #turnsLikeTwin(joint: number, turn: Matrix, twin: number): boolean {
    const { rest, skin } = this;
    if (twin === joint || !this.#holders.includes(twin)) return false;
    const local = (of: number, before: Matrix): number[] =>
      transformPoint(rest.inverseBinds[of], transformPoint(before, skin.centre(of))).map(Math.abs);
    const model = local(twin, IDENTITY);
    const gap = (before: Matrix): number => distance(pointAt(local(joint, before), 0), pointAt(model, 0));
    return gap(IDENTITY) > 5 * gap(invert(turn)) + 0.1 * Math.hypot(...model);
  }

  /** Finds inverse bind matrices that are wrong, though a pose could give each of their joints such a skinning matrix. */
  findWrongMatrices(twins?: readonly number[]): void {
    const { rest } = this;
    // Among the many turns of a pose, one may suit a single bone by chance.
    const few = this.#turned.length <= 2;
    for (const joint of this.#holders) {
      const above = this.#above[joint];
      if (this.found.has(above)) continue;
      const surrounding = this.#surrounding(joint);
      if (surrounding) this.#blame(joint, rest.misbinding(joint, surrounding), surrounding);
      if (surrounding || above < 0 || !twins || rest.degrees(joint, above) < 10) continue;
      const turn = rest.relative(joint, rest.skinning[above]);
      if (this.#turnsIntoSkin(joint, turn, few ? 1 : 3) || (few && this.#turnsLikeTwin(joint, turn, twins[joint])))
        this.#blame(joint, rest.misbinding(joint, rest.skinning[above]), rest.skinning[above]);
    }
  }

  #misfitWithParent(joint: number): Misfit {
    const { rest, skin } = this;
    const above = this.#above[joint];
    const misfit = above < 0 ? FITS : rest.misfit(joint, above);
    if (misfit.value <= 1) return misfit;
    // A prop may be put elsewhere in a pose, and an IK target stands apart from the root that it hangs from.
    const apart = !skin.touching(joint).has(above);
    const loose = [...skin.touching(joint)].every((other) => this.#isBelow(other, joint));
    return rest.misfit(joint, above, apart && (this.#above[above] < 0 || (loose && this.#isPosed)));
  }

  /** Finds joints that have come away from their parent, and from all skin that is joined to it. */
  findDetached(): void {
    const { rest, skin } = this;
    const misfits = new Map(this.#holders.map((joint) => [joint, this.#misfitWithParent(joint)]));
    const fits = (joint: number): boolean => (misfits.get(joint) as Misfit).value <= 1;
    const tops = this.#holders.filter((joint) => this.#above[joint] < 0);
    const strained = this.#holders.filter((joint) => !fits(joint));
    for (const joint of this.#holders)
      if (this.#above[joint] >= 0 && fits(joint)) this.#parts.unite(joint, this.#above[joint]);
    for (const joint of tops.length > 1 ? [...tops, ...strained] : strained)
      for (const other of skin.touching(joint))
        if (misfits.has(other) && !this.#isBelow(other, joint) && rest.misfit(joint, other).value <= 1)
          this.#parts.unite(joint, other);
    const detached = strained.filter((joint) => this.#parts.find(joint) !== this.#parts.find(this.#above[joint]));
    for (const joint of detached) this.#blameLink(joint, misfits.get(joint) as Misfit, detached);
    this.#findDetachedTops(tops);
  }

  /** Where the nodes are as far apart as the bind pose has them, the parent's inverse bind matrix is at fault. */
  #blameLink(joint: number, misfit: Misfit, detached: readonly number[]): void {
    const { rest } = this;
    const above = this.#above[joint];
    const [outer, siblings] = [this.#above[above], this.#below[above]];
    if (this.found.has(above) && (outer < 0 || rest.misfit(joint, outer).value <= 1)) return;
    const parentIsWrong =
      outer < 0
        ? siblings.length > 2 && siblings.every((sibling) => detached.includes(sibling))
        : misfit.shifted && siblings.every((sibling) => rest.keepsDistance(sibling, above, outer));
    if (parentIsWrong) this.#blame(above, misfit, rest.skinning[outer < 0 ? joint : outer]);
    else this.#blame(rest.culpritBetween(joint, above), misfit, rest.skinning[above]);
  }

  /** Joints with no skin above them are held against the main part of the character that they belong to. */
  #findDetachedTops(tops: readonly number[]): void {
    const { rest, skin } = this;
    const characters = new JointSets();
    for (const joint of this.#holders) characters.unite(joint, lineage(this.#parents, joint).at(-1) as number);
    for (const joint of tops.length > 1 ? this.#holders : [])
      for (const other of skin.touching(joint)) characters.unite(joint, other);
    const partOf = (top: number): number[] =>
      this.#holders.filter((joint) => this.#parts.find(joint) === this.#parts.find(top));
    const offRoot = (top: number): Misfit => {
      const root = rest.boundAncestor(top);
      return root < 0 ? FITS : rest.misfit(top, root, true);
    };
    const leads = [...new Map(tops.map((top) => [this.#parts.find(top), top])).values()];
    for (const character of new Set(leads.map((top) => characters.find(top)))) {
      const rivals = leads.filter((top) => characters.find(top) === character && !this.found.has(top));
      const rooted = rivals.filter((top) =>
        rest.boundAncestor(top) < 0 ? rest.follows(top, IDENTITY) : offRoot(top).value <= 1,
      );
      const areaOf = (top: number): number => partOf(top).reduce((area, joint) => area + skin.area(joint), 0);
      const main = rivals.length > 1 ? maxBy(rooted.length > 0 ? rooted : rivals, areaOf) : rivals[0];
      if (main === undefined) continue;
      const body = partOf(main);
      if (rooted.length === 0 && !this.#isPosed)
        this.#blame(main, offRoot(main), rest.skinning[rest.boundAncestor(main)]);
      for (const top of tops.filter((each) => characters.find(each) === character && !body.includes(each))) {
        const part = partOf(top);
        const loose = part.every((joint) => [...skin.touching(joint)].every((other) => part.includes(other)));
        if (loose && this.#isPosed) continue;
        const nearest = maxBy(body, (joint) => -rest.misfit(top, joint, true).value) as number;
        this.#blame(rest.culpritBetween(top, -1), rest.misfit(top, nearest, true), rest.skinning[nearest]);
      }
    }
  }
}

// Which bones of one skeleton move which of another: by role where both have one body plan, and else by name.

import { DIGITS, wordsOf } from '../../anatomy/names.ts';
import { type Creature, type Hand, type Humanoid, hasEnd, type Limb, type Rig } from '../../anatomy/rig.ts';
import { maxBy, sum } from '../../core/numbers.ts';
import { distance, dot } from '../../core/vector.ts';
import { handOf } from '../hand-posing.ts';
import { phalangesOf, toeOf } from './neutral-pose.ts';

/** Where a bone takes its rotation from. */
export type Link =
  /** The rotation in the world of `from`, blended toward that of `to`. */
  | { readonly kind: 'role'; readonly from: number; readonly to: number; readonly blend: number }
  /** A long bone: as `from`, and pointing exactly from the source's joint `start` to its joint `end`. */
  | { readonly kind: 'limb'; readonly from: number; readonly start: number; readonly end: number }
  /** The motion of its namesake against that one's parent. */
  | { readonly kind: 'name'; readonly from: number };

/** By bone of the target. A bone with no link moves with its parent. */
export type BoneMap = ReadonlyMap<number, Link>;

/** The middle of each bone along its chain, from 0 for the first to 1 for the last. */
function stationsOf({ bones }: Rig, chain: readonly number[]): number[] {
  const lengths = chain.map((bone, i) => distance(bones[bone].head, bones[chain[i + 1]]?.head ?? bones[bone].tail));
  const middles = lengths.map((length, i) => sum(lengths.slice(0, i)) + (length - lengths[0]) / 2);
  return middles.map((middle) => middle / (middles[middles.length - 1] || 1));
}

const defined = (...bones: (number | undefined)[]): number[] => bones.filter((bone) => bone !== undefined);

class Linker {
  readonly links = new Map<number, Link>();

  constructor(
    private readonly source: Rig,
    private readonly target: Rig,
  ) {}

  /** Chains of one length are linked bone by bone. Otherwise the source's is resampled along its length. */
  chain(from: readonly number[], to: readonly number[]): void {
    if (from.length === 0) return;
    const [known, wanted] = [stationsOf(this.source, from), stationsOf(this.target, to)];
    to.forEach((bone, i) => {
      if (this.links.has(bone)) return;
      const isAlike = from.length === to.length;
      const passed = known.findLastIndex((station) => station <= wanted[i]);
      const before = isAlike ? i : Math.max(0, passed);
      const after = isAlike ? i : Math.min(before + 1, from.length - 1);
      const blend = after === before ? 0 : (wanted[i] - known[before]) / (known[after] - known[before] || 1);
      this.links.set(bone, { kind: 'role', from: from[before], to: from[after], blend });
    });
  }

  hand(from: Hand | undefined, to: Hand | undefined): void {
    for (const { name, bones } of (from && to?.digits) ?? []) {
      const nearest = maxBy(
        (from as Hand).digits.filter((digit) => (digit.name === 'thumb') === (name === 'thumb')),
        (digit) => -Math.abs(DIGITS.indexOf(digit.name) - DIGITS.indexOf(name)),
      );
      if (nearest) this.chain(phalangesOf(this.source, nearest.bones), phalangesOf(this.target, bones));
    }
  }

  private limb(from: Limb, to: Limb): void {
    const { source, target, links } = this;
    this.chain(defined(from.girdle), defined(to.girdle));
    // Where the upper bone is cut in segments, the last has all of its roll.
    const rolled = target.parents[to.lower] === to.upper ? source.parents[from.lower] : from.upper;
    links.set(to.upper, { kind: 'limb', from: rolled, start: from.upper, end: from.lower });
    if (hasEnd(from)) links.set(to.lower, { kind: 'limb', from: from.lower, start: from.lower, end: from.end });
    else this.chain([from.lower], [to.lower]);
    this.chain([from.end], [to.end]);

    this.hand(handOf(source, from), handOf(target, to));
  }

  humanoid(from: Humanoid, to: Humanoid): void {
    const trunk = ({ hips, spine }: Humanoid): number[] => [hips, ...spine];
    const neck = (body: Humanoid): number[] => defined(trunk(body).at(-1), ...body.neck, body.head);
    this.chain(trunk(from), trunk(to));
    this.chain(neck(from), neck(to));
    for (const part of ['arms', 'legs'] as const)
      for (const limb of to[part]) {
        const match = from[part].find(({ side }) => side === limb.side);
        if (!match) continue;
        this.limb(match, limb);
        if (part === 'legs') this.chain(defined(toeOf(this.source, match)), defined(toeOf(this.target, limb)));
      }
  }

  creature(from: Creature, to: Creature): void {
    const { source, target } = this;
    const chainsOf = ({ bones, frame, plan }: Rig, { root, spine, neck, head, tail }: Creature): number[][] => {
      const line = plan === 'serpent' ? defined(...tail.toReversed(), ...spine, ...neck, head) : spine;
      const ahead = (bone: number): number =>
        dot(bones[bone].head, frame.forward) +
        dot(bones[bone].head, frame.up) * Number(plan !== 'serpent' && plan !== 'quadruped');
      const behind = line.filter((bone) => ahead(bone) < ahead(root)).length;
      const trunk = line.toSpliced(behind, 0, root);
      return plan === 'serpent' ? [trunk] : [trunk, defined(trunk.at(-1), ...neck, head), [trunk[0], ...tail]];
    };
    const known = chainsOf(source, from);
    for (const [i, chain] of chainsOf(target, to).entries()) this.chain(known[i], chain);
    for (const limb of to.appendages) {
      const alike = ({ appendages }: Creature): Creature['appendages'] =>
        appendages.filter(({ kind, side }) => kind === limb.kind && side === limb.side);
      const match = alike(from)[alike(to).indexOf(limb)];
      if (!match) continue;
      this.chain(match.girdle.slice(-1), limb.girdle.slice(-1));
      const [fromHand, toHand] = [
        source.hands.find(({ wrist }) => match.joints.includes(wrist)),
        target.hands.find(({ wrist }) => limb.joints.includes(wrist)),
      ];
      this.hand(fromHand, toHand);
      this.chain(match.joints, limb.joints);
    }
  }

  /** Among other bones a name counts only with the same role and the same parent, as "Bone.001" may be anything. */
  namesakes(byRole: boolean): void {
    const { source, target, links } = this;
    const keyOf = ({ bones }: Rig, bone: number): string =>
      (byRole ? [bone, bones[bone].parent] : [bone])
        .map((each) => wordsOf(bones[each]?.name ?? '').join(' '))
        .join('/');
    const known = new Map(source.bones.map(({ index }) => [keyOf(source, index), index]));
    for (const { index, role } of target.bones) {
      const from = known.get(keyOf(target, index));
      if (from === undefined || links.has(index)) continue;
      if (!byRole) links.set(index, { kind: 'name', from });
      else if (role === 'twist') this.chain([from], [index]);
      else if (role !== 'root' && target.parents[index] >= 0 && [role, 'tip'].includes(source.bones[from].role))
        links.set(index, { kind: 'name', from });
    }
  }
}

/**
 * Whether two skeletons can be matched by the roles of their bones.
 * @example sharesBodyPlan(horseRig, stagRig); // true
 */
export function sharesBodyPlan(source: Rig, target: Rig): boolean {
  return source.plan === target.plan && [source, target].every((rig) => rig.humanoids.length > 0 || rig.creature);
}

/**
 * Links the bones of a target to those of a source.
 * @example const link = mapBones(mocapRig, heroRig).get(forearm);
 */
export function mapBones(source: Rig, target: Rig): BoneMap {
  const linker = new Linker(source, target);
  const byRole = sharesBodyPlan(source, target);
  if (byRole && source.creature && target.creature) linker.creature(source.creature, target.creature);
  else if (byRole) linker.humanoid(source.humanoids[0], target.humanoids[0]);
  linker.namesakes(byRole);
  return linker.links;
}

// The skinning matrices with which an engine draws a character at rest, and how far two of them are from any pose.
import { maxBy, sum } from '../../core/numbers.ts';
import {
  axisOf,
  decompose,
  degreesOf,
  determinant,
  invert,
  isSingular,
  type Matrix,
  multiply,
  nearlyEqual,
  transformPoint,
  translationOf,
} from '../../core/transform.ts';
import { distance, length, type Vec3 } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { type Character, type Joint, lineage, worldMatrices } from '../../rig/character.ts';
import type { HeldSkin } from './held-skin.ts';

/** How a joint departs from every pose. */
export interface Misfit {
  /** As a multiple of the most that a pose explains. */
  readonly value: number;
  /** What is wrong, to follow the joint's name in a sentence. */
  readonly fault: string;
  /** It is the joint's place that is wrong, and not its scale or its axes. */
  readonly shifted?: boolean;
}

/** Squash and stretch scale a bone by up to this factor, and its skin by as much between two joints. */
const STRETCH = 1.5;
/** As fractions of the size: how far any joint may slide, as those of a face do, and how far a free one may step. */
const [SLIDE, STEP] = [0.02, 0.2];
/** A turn in degrees that is let pass though it is known to be no pose. */
const TURN = 10;
const MOST = 1000;

/** The misfit of a joint that stands as a pose would have it. */
export const FITS: Misfit = { value: 0, fault: '' };
/** The misfit of a joint whose skinning matrix has no inverse. */
export const COLLAPSED: Misfit = { value: MOST, fault: 'has a scale or an inverse bind matrix of zero' };

const worstOf = (...misfits: Misfit[]): Misfit => maxBy(misfits, ({ value }) => value) as Misfit;

/**
 * The nodes' own pose against the bind pose, by joint. With `meshNode`, it uses the matrices of that mesh's skin.
 * @example const { value } = new RestPose(hero, skin, size).misfit(hand, forearm);
 */
export class RestPose {
  readonly joints: readonly Joint[];
  readonly inverseBinds: readonly Matrix[];
  /** The world matrix of each joint's node times its inverse bind matrix. */
  readonly skinning: readonly Matrix[];
  /** In the bind pose, in metres. */
  readonly heads: readonly Vec3[];
  /** Whether the file says where the joint was bound. */
  readonly #bound: readonly boolean[];
  /** By node. */
  readonly #world: readonly Matrix[];
  readonly #nodeParents: readonly number[];

  constructor(
    { joints, nodes }: Character,
    private readonly skin: HeldSkin,
    readonly size: number,
    meshNode?: number,
  ) {
    const stored = joints.map((joint) => joint.storedInverseBinds?.find((each) => each.meshNode === meshNode)?.matrix);
    this.joints = joints;
    this.#world = worldMatrices(nodes);
    this.#nodeParents = nodes.map(({ parent }) => parent);
    this.inverseBinds = joints.map(({ bind }, joint) => stored[joint] ?? (isSingular(bind) ? bind : invert(bind)));
    this.skinning = joints.map(({ node }, joint) => multiply(this.#world[node], this.inverseBinds[joint]));
    this.heads = this.inverseBinds.map((matrix) => translationOf(invert(matrix)));
    this.#bound = joints.map(
      ({ placeholder }, joint) =>
        (stored[joint] !== undefined || (!placeholder && meshNode === undefined)) && !isSingular(this.skinning[joint]),
    );
  }

  /** Whether a joint's node is scaled to nothing, and with it all below. */
  isFlattened(joint: number): boolean {
    return isSingular(this.#world[this.joints[joint].node]);
  }

  /** The children of a joint that have a bind pose of their own. */
  boundChildren(joint: number): number[] {
    return this.joints.flatMap(({ parent }, child) => (parent === joint && this.#bound[child] ? [child] : []));
  }

  /** The nearest joint above one that has a bind pose of its own, or -1. */
  boundAncestor(joint: number): number {
    let above = this.joints[joint].parent;
    while (above >= 0 && !this.#bound[above]) above = this.joints[above].parent;
    return above;
  }

  /** What a joint does to its skin beyond what another skinning matrix does, in bind-pose world space. */
  relative(joint: number, to: Matrix): Matrix {
    return multiply(invert(to), this.skinning[joint]);
  }

  /** Whether a joint's skinning matrix is the given one. */
  follows(joint: number, matrix: Matrix): boolean {
    return nearlyEqual(matrix, this.skinning[joint], this.size * length(axisOf(matrix, 0)));
  }

  /** The angle by which a joint is turned against another. */
  degrees(joint: number, other: number): number {
    return degreesOf(decompose(this.relative(joint, this.skinning[other])).rotation);
  }

  /** The least distance in metres that is left between a joint and its bound place, however the nodes above it turn. */
  #gap(joint: number, other: number): number {
    const back = invert(this.skinning[other]);
    const line = lineage(this.#nodeParents, this.joints[joint].node);
    const chain = line.slice(0, Math.max(1, line.indexOf(this.joints[other].node)));
    const corners = [...chain.map((node) => transformPoint(back, translationOf(this.#world[node]))), this.heads[joint]];
    const sides = corners.slice(1).map((corner, i) => distance(corner, corners[i]));
    return Math.max(0, 2 * Math.max(...sides) - sum(sides));
  }

  /** Whether a joint is exactly as far from its parent's node as it was bound, as seen from a joint above both. */
  keepsDistance(joint: number, parent: number, outer: number): boolean {
    const back = invert(this.skinning[outer]);
    const [own, pivot] = [joint, parent].map((each) =>
      transformPoint(back, translationOf(this.#world[this.joints[each].node])),
    );
    return Math.abs(distance(own, pivot) - distance(this.heads[joint], pivot)) < 1e-4 * this.size;
  }

  #scaling(joint: number, to: Matrix): Misfit {
    const local = multiply(this.inverseBinds[joint], this.relative(joint, to), invert(this.inverseBinds[joint]));
    if (determinant(local) < 0) return { value: MOST, fault: 'is mirrored against its bind pose' };
    const factors = [0, 1, 2].map((axis) => length(axisOf(local, axis)));
    const factor = maxBy(factors, (each) => Math.abs(Math.log(each))) as number;
    return {
      value: Math.min(MOST, Math.abs(Math.log(factor)) / Math.log(STRETCH)),
      fault: `has ${Number(factor.toPrecision(3))} times the scale of its bind pose`,
    };
  }

  #shift(joint: number, gap: number, slack: number): Misfit {
    const least = Math.max(slack, SLIDE * this.size);
    const allowed = gap > least ? Math.max(least, (STRETCH - 1) * this.skin.blendWidth(joint)) : least;
    return {
      value: Math.min(MOST, gap / allowed),
      fault: `stands ${percent(gap / this.size)} of the character's size from where it was bound`,
      shifted: true,
    };
  }

  /** How far a joint is from hanging together with another. A `free` one may stand a step away. */
  misfit(joint: number, other: number, free: boolean = false): Misfit {
    const { heads, size, skinning } = this;
    const relative = this.relative(joint, skinning[other]);
    const isAbove = lineage(this.#nodeParents, this.joints[joint].node).includes(this.joints[other].node);
    // Of two joints that are not in one line, either may be the hinge. A free one is measured from where it was bound.
    const hinges = isAbove ? [heads[joint]] : [heads[joint], heads[other]];
    const direct = Math.min(...hinges.map((head) => distance(transformPoint(relative, head), head)));
    const gap = isAbove ? Math.min(direct, this.#gap(joint, other)) : direct;
    const stretch = Math.min(STEP * size, (1 - 1 / STRETCH) * distance(heads[joint], heads[other]));
    return worstOf(this.#scaling(joint, skinning[other]), this.#shift(joint, gap, free ? STEP * size : stretch));
  }

  /** How far a joint is from the skinning matrix that it is known to be meant to have. No turn is then a pose. */
  misbinding(joint: number, meant: Matrix): Misfit {
    const relative = this.relative(joint, meant);
    const degrees = degreesOf(decompose(relative).rotation);
    const head = this.heads[joint];
    const scaling = this.#scaling(joint, meant);
    if (scaling.value > 1) return scaling;
    return worstOf(scaling, this.#shift(joint, distance(transformPoint(relative, head), head), 0), {
      value: degrees / TURN,
      fault: `has an inverse bind matrix that is turned by ${Math.round(degrees)}° against its node`,
    });
  }

  /** Of a joint and those between it and one above (or -1), the one that departs most from its own parent. */
  culpritBetween(joint: number, above: number): number {
    const line = [joint];
    for (let at = this.boundAncestor(joint); at >= 0 && at !== above; at = this.boundAncestor(at)) line.push(at);
    const departure = (each: number, i: number): number => {
      const parent = line[i + 1] ?? above;
      return parent < 0 ? 0 : this.misfit(each, parent).value;
    };
    const departures = line.map(departure);
    const most = Math.max(...departures);
    return most > 1 ? line[departures.indexOf(most)] : joint;
  }
}

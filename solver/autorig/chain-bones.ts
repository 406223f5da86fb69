// From chains of markers to named bones.

import type { Chains } from '../../anatomy/chain-markers.ts';
import { maxBy } from '../../core/numbers.ts';
import type { Matrix } from '../../core/transform.ts';
import { direction, distanceToSegment, type Vec3 } from '../../core/vector.ts';
import { frameAlong } from './axes.ts';
import type { NameStyle } from './naming.ts';
import { BACK, DOWN, FORWARD } from './sketch.ts';

/** A bone in body space. `parent` is its place in the same list, or -1. */
export interface PlacedBone {
  readonly name: string;
  readonly parent: number;
  readonly head: Vec3;
  readonly tail: Vec3;
  readonly frame: Matrix;
  /** What a chain may hang from: the trunk carries any, the head only its own, and a limb only those of no known kind. */
  readonly region: 'trunk' | 'head' | 'limb';
}

/** The names by which the check knows the bones of a limb. */
const LIMB_BONES: ReadonlyMap<string, readonly string[]> = new Map([
  ['hindleg', ['thigh', 'shin', 'foot', 'toe']],
  ['foreleg', ['upper_arm', 'forearm', 'hand', 'front_toe']],
  ['arm', ['upper_arm', 'forearm', 'hand']],
]);
const AXIS = ['spine', 'neck', 'head'];
const ON_TRUNK = ['tail', 'wing', 'fin', ...LIMB_BONES.keys()];
const ON_HEAD = ['ear', 'hair', 'trunk'];

function nameOf(style: NameStyle | undefined, kind: string, side: string, index: number, count: number): string {
  const number = String(index + 1).padStart(2, '0');
  if (style === 'mixamo')
    return `mixamorig:${{ L: 'Left', R: 'Right' }[side] ?? ''}${kind[0].toUpperCase()}${kind.slice(1)}${index + 1}`;
  if (style === 'unreal') return `${kind}_${number}${side && `_${side.toLowerCase()}`}`;
  const ends =
    kind === 'spine' ? { [count - 1]: 'chest', 0: 'hips' }[index] : kind === 'head' && index === 0 ? kind : undefined;
  const own = style ? undefined : (ends ?? LIMB_BONES.get(kind)?.[index]);
  return `${style ? 'DEF-' : ''}${own ?? `${kind}.${number}`}${side && `.${side}`}`;
}

/**
 * Adds the bones of some chains to a skeleton, or to none. Each chain hangs from the nearest bone that may carry it.
 * `style` is that of a humanoid's names; a creature has none.
 * @example const bones = withChains([], markers.chains, undefined);
 */
export function withChains(
  skeleton: readonly PlacedBone[],
  chains: Chains,
  style: NameStyle | undefined,
): PlacedBone[] {
  const bones = [...skeleton];
  const rank = (name: string): number => (AXIS.includes(name) ? AXIS.indexOf(name) : AXIS.length);
  for (const [name, points] of Object.entries(chains).sort(([a], [b]) => rank(a) - rank(b))) {
    const [, kind, side = ''] = /^(.*?)(?:\.([LR]))?$/s.exec(name) as string[];
    const onHead = ON_HEAD.includes(kind) && bones.some(({ region }) => region === 'head');
    const mayCarry = ({ region }: PlacedBone): boolean =>
      onHead ? region === 'head' : !ON_TRUNK.includes(kind) || region === 'trunk';
    const nearest = maxBy(
      [...bones.keys()].filter((bone) => mayCarry(bones[bone])),
      (bone) => -distanceToSegment(points[0], bones[bone].head, bones[bone].tail),
    );
    // The hips carry the hind legs and the tail, even where the next bone of the spine is nearer.
    const hips = style === undefined && (kind === 'hindleg' || kind === 'tail') ? 0 : undefined;
    const parent = AXIS.includes(name) && !style ? bones.length - 1 : (hips ?? nearest ?? -1);
    points.slice(1).forEach((tail, i) => {
      const head = points[i];
      const isUpright = Math.abs(direction(head, tail)[1]) > 0.8;
      const bends = LIMB_BONES.has(kind) && isUpright ? BACK : isUpright ? FORWARD : DOWN;
      bones.push({
        name: nameOf(style, kind, side, i, points.length - 1),
        parent: i === 0 ? parent : bones.length - 1,
        head,
        tail,
        frame: frameAlong({ head, tail, bends }),
        region: name === 'spine' ? 'trunk' : name === 'head' ? 'head' : 'limb',
      });
    });
  }
  return bones;
}

// What hangs from a head. The check and the bind both go by this.

import { flagsOf } from '../core/numbers.ts';
import { dot, lerp, subtract } from '../core/vector.ts';
import { pickIndices } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import type { MeshType, PartTypes } from './parts.ts';
import { typeAt } from './parts.ts';
import { carriedBy } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A shell with this much of its area on a head hangs from that head. */
const ON_HEAD = 0.15;
/** So does one with this much, if it is no wider than this many times the shoulders, as a cloak would be. */
const ROOTED = { onHead: 0.02, width: 1.4 };
/** The skull starts this far above the head's joint, as a fraction of the character's size. A collar ends below. */
const SKULL = 0.04;
/** More than this on the arms is a sleeve, so the shell is a hood or a body. */
const ON_ARMS = 0.3;

/**
 * Whether a shell passes in front of a mouth or a throat, as a face, a mask or a hood does, and hair does not.
 * @example const isHead = coversFace(analysis, shell);
 */
export function coversFace({ surface, rig }: Pick<RiggedSurface, 'surface' | 'rig'>, shell: number): boolean {
  return rig.humanoids.some(({ head, neck, frame }) =>
    [head ?? [], neck].flat().some((bone) => {
      const from = lerp(rig.bones[bone].head, rig.bones[bone].tail, 0.1);
      return surface.bvh.cast(from, frame.forward, { onlyGroup: shell });
    }),
  );
}

/**
 * Whether a shell is a second layer on the face that the shell `skin` has, as a veil or a curtain of hair is, and a hood is not.
 * @example const goesWithHead = veilsFace(analysis, shell, body);
 */
export function veilsFace(
  { surface, rig }: Pick<RiggedSurface, 'surface' | 'rig'>,
  shell: number,
  skin: number,
): boolean {
  return rig.humanoids.some(({ head, frame }) => {
    if (head === undefined) return false;
    const from = lerp(rig.bones[head].head, rig.bones[head].tail, 0.4);
    return [shell, skin].every((onlyGroup) => surface.bvh.cast(from, frame.forward, { onlyGroup }));
  });
}

/**
 * For each shell, whether it is hair by its type, or lies on a head and is neither a body nor a garment with sleeves.
 * @example const hangs = findHanging(analysis, (v) => typeAt(analysis.types, v))[shell];
 */
export function findHanging(rigged: RiggedSurface, typeOf: (vertex: number) => MeshType): boolean[] {
  const { surface, rig, segmentation } = rigged;
  const { shells, shellOf, areas, positions } = surface;
  const { owner } = segmentation;
  const hangs = shells.map(() => false);
  const areaOn = (roots: readonly number[]): Float64Array =>
    kernels.areaOnBones(areas, shellOf, shells.length, owner, flagsOf(carriedBy(rig, ...roots)));
  const onArms = areaOn(rig.humanoids.flatMap(({ arms }) => arms.map(({ upper }) => upper)));
  const isSleeveless = (shell: number): boolean => onArms[shell] < ON_ARMS * shells[shell].area;
  for (const { head, arms, legs, frame } of rig.humanoids) {
    if (head === undefined) continue;
    const origin = rig.bones[head].head;
    const [onHead, onEnds] = [areaOn([head]), areaOn([...arms, ...legs].map(({ lower }) => lower))];
    const { onSkull, halfWidth } = kernels.measureShellsAtHead(
      positions,
      areas,
      shellOf,
      shells.length,
      owner,
      flagsOf(carriedBy(rig, head)),
      origin,
      frame.up,
      frame.left,
      SKULL * rig.size,
    );
    const shoulder = Math.max(
      0,
      ...arms.map(({ upper }) => Math.abs(dot(subtract(rig.bones[upper].head, origin), frame.left))),
    );
    shells.forEach(({ area, firstVertex }, shell) => {
      const liesOnHead = onHead[shell] > ON_HEAD * area && onEnds[shell] === 0 && isSleeveless(shell);
      const isRooted = onSkull[shell] > ROOTED.onHead * area && halfWidth[shell] < ROOTED.width * shoulder;
      if (!liesOnHead && !isRooted) return;
      // A mesh that is called a body or a head often has the hair in it.
      const isLoose = (): boolean =>
        isRooted && area < 0.3 * surface.totalArea && onHead[shell] < 0.95 * area && !coversFace(rigged, shell);
      hangs[shell] ||= typeOf(firstVertex) !== 'body' || isLoose();
    });
  }
  return shells.map(
    ({ firstVertex }, shell) => hangs[shell] || (typeOf(firstVertex) === 'hair' && isSleeveless(shell)),
  );
}

/**
 * 1 for each vertex of a shell that hangs from a head.
 * @example const isHair = findHair(analysis, analysis.types)[vertex] === 1;
 */
export function findHair(rigged: RiggedSurface, types: PartTypes): Uint8Array {
  const hangs = findHanging(rigged, (v) => typeAt(types, v));
  return new Uint8Array(pickIndices(hangs.map(Number), rigged.surface.shellOf));
}

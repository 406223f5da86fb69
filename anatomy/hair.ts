// What hangs from a head. The check and the bind both go by this.

import { dot, lerp, pointAt, subtract } from '../core/vector.ts';
import { pickIndices } from '../geometry/topology.ts';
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
  const inArms = carriedBy(rig, ...rig.humanoids.flatMap(({ arms }) => arms.map(({ upper }) => upper)));
  const onArms = new Float64Array(shells.length);
  for (let v = 0; v < shellOf.length; v++) if (inArms[owner[v]]) onArms[shellOf[v]] += areas[v];
  const isSleeveless = (shell: number): boolean => onArms[shell] < ON_ARMS * shells[shell].area;
  for (const { head, arms, legs, frame } of rig.humanoids) {
    if (head === undefined) continue;
    const inHead = carriedBy(rig, head);
    const inEnds = carriedBy(rig, ...[...arms, ...legs].map(({ lower }) => lower));
    const origin = rig.bones[head].head;
    const [onHead, onSkull, onEnds, halfWidth] = [0, 1, 2, 3].map(() => new Float64Array(shells.length));
    for (let v = 0; v < shellOf.length; v++) {
      const [shell, offset] = [shellOf[v], subtract(pointAt(positions, v), origin)];
      if (inHead[owner[v]]) onHead[shell] += areas[v];
      if (inHead[owner[v]] && dot(offset, frame.up) > SKULL * rig.size) onSkull[shell] += areas[v];
      if (inEnds[owner[v]]) onEnds[shell] += areas[v];
      halfWidth[shell] = Math.max(halfWidth[shell], Math.abs(dot(offset, frame.left)));
    }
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

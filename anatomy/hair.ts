import { pickIndices } from '../geometry/topology.ts';
import type { PartTypes } from './parts.ts';
import { typeAt } from './parts.ts';
import { carriedBy } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A shell with this much of its area on a head hangs from that head. */
const ON_HEAD = 0.15;
/** More than this on the arms is a sleeve, so the shell is a hood or a body. */
const ON_ARMS = 0.3;

/**
 * 1 for each vertex of a shell that is hair by its type, or that lies on a head and is neither a body nor a garment with sleeves.
 * @example const isHair = findHair(analysis, analysis.types)[vertex] === 1;
 */
export function findHair({ surface, rig, segmentation }: RiggedSurface, types: PartTypes): Uint8Array {
  const { shells, shellOf, areas } = surface;
  const inHead = carriedBy(rig, ...rig.humanoids.flatMap(({ head }) => head ?? []));
  const inArms = carriedBy(rig, ...rig.humanoids.flatMap(({ arms }) => arms.map(({ upper }) => upper)));
  const beyondReach = carriedBy(
    rig,
    ...rig.humanoids.flatMap(({ arms, legs }) => [...arms, ...legs].map(({ lower }) => lower)),
  );
  const [onHead, onArms, onEnds] = [inHead, inArms, beyondReach].map((members) => {
    const totals = new Float64Array(shells.length);
    for (let v = 0; v < shellOf.length; v++) if (members[segmentation.owner[v]]) totals[shellOf[v]] += areas[v];
    return totals;
  });
  const hangs = shells.map(
    ({ area, firstVertex }, shell) =>
      onArms[shell] < ON_ARMS * area &&
      (typeAt(types, firstVertex) === 'hair' ||
        (typeAt(types, firstVertex) !== 'body' && onHead[shell] > ON_HEAD * area && onEnds[shell] === 0)),
  );
  return new Uint8Array(pickIndices(hangs.map(Number), shellOf));
}

// Eyeballs that do not turn with their bones.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Bone } from '../../anatomy/rig.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { groupBy, sum } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { indicesOfKeys } from '../../geometry/topology.ts';
import { dominantJoint, weightOfSet } from '../../rig/weights.ts';
import type { Misweight } from '../misweights.ts';
import type { Observation } from './observation.ts';

/** An eyeball is a piece that lies wholly within this fraction of the distance between the eyes from its joint. */
const EYEBALL = 0.5;

/** The weight on the pieces round an eye joint that is neither on that eye nor on the head or its other face bones. */
function foreignWeight(
  { surface, rig, weights, judged }: Analysis,
  eye: Bone,
): { misweights: Misweight[]; area: number } {
  const reach = EYEBALL * distance(eye.head, rig.bones[eye.twin].head);
  const isNear = (v: number): boolean => judged[v] === 1 && distance(pointAt(surface.positions, v), eye.head) < reach;
  const candidates = indicesOfKeys(
    surface.shellOf,
    surface.shells.map(({ firstVertex }) => isNear(firstVertex)),
  );
  const shells = groupBy(candidates.filter(isNear), (v) => surface.shellOf[v]);
  const vertices = [...shells].flatMap(([shell, near]) =>
    near.length === surface.shells[shell].vertexCount ? near : [],
  );
  const [own, other] = [carriedBy(rig, eye.index), carriedBy(rig, eye.twin)];
  const isForeign = rig.bones.map(
    ({ index, role }) => other[index] || !(own[index] || role === 'head' || role === 'face'),
  );
  const misweights = vertices.map((vertex) => ({
    vertex,
    weight: weightOfSet(weights, vertex, isForeign),
    holder: dominantJoint(weights, vertex),
    owner: eye.index,
  }));
  return {
    misweights: misweights.filter(({ weight, holder }) => weight > 0 && isForeign[holder]),
    area: sum(vertices.map((v) => surface.areas[v])),
  };
}

/**
 * Eyeballs on the jaw, on the other eye or on any bone outside the head. One that stays with the head is let pass, as
 * many rigs leave their eye bones unused.
 * @example const [{ bones }] = observeEyes(analysis); // [leftEye, jaw]
 */
export function observeEyes(analysis: Analysis): Observation[] {
  const { rig, surface } = analysis;
  return rig.faces.flatMap(({ eyes }) =>
    eyes.flatMap((index): Observation[] => {
      const { misweights, area } = foreignWeight(analysis, rig.bones[index]);
      if (misweights.length === 0) return [];
      const [{ holder }] = misweights;
      return [
        {
          code: 'lagging-skin',
          value: sum(misweights.map(({ vertex, weight }) => weight * surface.areas[vertex])) / area,
          bones: [index, holder],
          vertices: misweights.map(({ vertex }) => vertex),
          misweights,
          message: `The eyeball round ${rig.bones[index].name} moves with ${rig.bones[holder].name}.`,
        },
      ];
    }),
  );
}

import { range } from '../../geometry/numbers.ts';
import type { Patch } from '../../geometry/patch.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { pointAt } from '../../geometry/vector.ts';
import { reflect } from '../../rig/anatomy/symmetry.ts';
import { hasSymmetricSkeleton, mirrorPlane, mirrorVertices } from '../../rig/mirror-map.ts';
import type { Rig } from '../../rig/rig.ts';
import { treeOf } from '../../rig/surface.ts';
import { territoryOf } from '../../rig/territory.ts';
import { Influences, mapWeights, type Weights, weightOf } from '../../rig/weights.ts';
import { evenSides, swapSides } from '../cleanup/mirror.ts';
import { addAtPlace } from '../sampling.ts';
import { applyCaps } from './first-weights.ts';

/** Limits the weights, and makes them exactly symmetric on each shell that mostly has a mirror image. */
export function limitSymmetrically(patch: Patch, rig: Rig, weights: Weights, limit: number): Weights {
  const exact = mirrorVertices(patch, rig);
  const paired = patch.shells.map(() => 0);
  for (let v = 0; v < exact.length; v++) if (exact[v] >= 0) paired[patch.shellOf[v]]++;
  const counts = (v: number): boolean =>
    v >= 0 && paired[patch.shellOf[v]] > 0.9 * patch.shells[patch.shellOf[v]].vertexCount;
  const images = exact.map((image, v) => (counts(v) && counts(image) ? image : -1));
  const half = mapWeights(weights, (row, v) => {
    if (images[v] === v) return evenSides(row, rig, limit);
    if (images[v] > v) swapSides(row.clear().addVertex(weights, images[v]), rig).addVertex(weights, v);
    return row
      .normalize()
      .map((value) => (value < 0.002 ? 0 : value))
      .limitSmoothly(limit)
      .normalize();
  });
  return mapWeights(
    half,
    (row, v) => images[v] >= 0 && images[v] < v && swapSides(row.clear().addVertex(half, images[v]), rig),
  );
}

/** On a body that is only nearly symmetric, a limb may hold this much more of the trunk than its twin holds opposite. */
const BEYOND_TWIN = 0.17;

/** Keeps the fit from giving one shoulder or hip much more of the trunk than the other, where no vertices pair up. */
export function evenShouldersAndHips(patch: Patch, rig: Rig, weights: Weights): Weights {
  // Lowering one side lowers what the other may hold, and can leave a neighbour standing as a peak.
  return range(3).reduce((current) => evenOnce(patch, rig, current), weights);
}

function evenOnce(patch: Patch, rig: Rig, weights: Weights): Weights {
  if (rig.humanoids.length === 0 || !hasSymmetricSkeleton(rig)) return weights;
  const { owner } = territoryOf(patch, rig);
  const opposite = new Influences();
  const isUneven = mirrorVertices(patch, rig).filter((image) => image >= 0).length < 0.9 * patch.vertexCount;
  // On an uneven mesh the rim of the limb counts too: on which side of the line a vertex falls there is close to chance.
  const isTrunk = (vertex: number): boolean => ['hips', 'spine', 'chest'].includes(rig.bones[owner[vertex]].role);
  return applyCaps(patch, rig, weights, (vertex, joint) => {
    const { role, twin } = rig.bones[joint];
    const onTrunk =
      (role === 'thigh' || role === 'upper-arm') &&
      (isTrunk(vertex) ||
        (isUneven && weightOf(weights, vertex, joint) < 0.5 && neighboursOf(patch.topology, vertex).some(isTrunk)));
    if (!onTrunk || patch.areas[vertex] === 0 || weightOf(weights, vertex, joint) <= BEYOND_TWIN) return 1;
    const hit = treeOf(patch).nearest(reflect(pointAt(patch.positions, vertex), mirrorPlane(rig)), {
      far: 0.015 * rig.size,
      onlyGroup: patch.shellOf[vertex],
    });
    const byTwin = hit ? addAtPlace(opposite.clear(), weights, patch.triangles, hit).get(twin) + BEYOND_TWIN : 1;
    const cap = Math.min(
      byTwin,
      Math.max(...[...neighboursOf(patch.topology, vertex)].map((next) => weightOf(weights, next, joint))) + 0.08,
    );
    return cap < weightOf(weights, vertex, joint) ? Math.min(cap, 0.84) : 1;
  });
}

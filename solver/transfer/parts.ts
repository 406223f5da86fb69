// A part in a file of its own, such as a hand, continues the source instead of lying on it.

import { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { isDigit } from '../../anatomy/names.ts';
import { carriedBy, deformingBones, type Rig } from '../../anatomy/rig.ts';
import { indicesWhere, sum } from '../../core/numbers.ts';
import { dot, pointAt } from '../../core/vector.ts';
import { listed } from '../../core/wording.ts';
import { type Hit, nearestCorner } from '../../geometry/bvh.ts';
import { spreadIndices } from '../../geometry/overlap.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { buildWeights, dominantJoint, mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { meetAnchors } from '../bind/anchors.ts';
import { heatWeightsAtOnce } from '../bind/heat.ts';
import { addInterpolated } from '../shared/sampling.ts';
import type { Donor } from './methods.ts';

/** As fractions of the character's size: rims this near are a seam, and a surface this near lies on the source. */
const SEAM = 5e-4;
const COVERED = 0.02;
/** A shell with this much of its area on limbs that the source does not have is a part of its own. */
const UNCOVERED = 0.1;

function rimOf({ topology: { edgeUses, edges } }: WeldedMesh): Set<number> {
  const rim = new Set<number>();
  for (let edge = edgeUses.indexOf(1); edge >= 0; edge = edgeUses.indexOf(1, edge + 1))
    rim.add(edges[2 * edge]).add(edges[2 * edge + 1]);
  return rim;
}

/** The target's vertices that lie on the donor where it continues the donor: a common rim, or the rows by which the two overlap. */
function findSeam({ bvh, size, surface }: Donor, target: WeldedMesh): Map<number, Hit> {
  const ofDonor = rimOf(surface);
  const hits = new Map<number, Hit | undefined>();
  const seam = new Map<number, Hit>();
  const isNewlyOn = (v: number): boolean =>
    !hits.has(v) && hits.set(v, bvh.nearest(pointAt(target.positions, v), { far: SEAM * size })).get(v) !== undefined;
  for (const start of ofDonor.size > 0 ? rimOf(target) : []) {
    const band = isNewlyOn(start) ? [start] : [];
    for (const v of band) band.push(...neighboursOf(target.topology, v).filter(isNewlyOn));
    // A copy of a mesh shares its rims too, but never leaves it.
    const leaves = (v: number): boolean =>
      ofDonor.has(nearestCorner(bvh.triangles, hits.get(v) as Hit)) &&
      neighboursOf(target.topology, v).some((next) => !hits.get(next));
    if (band.some(leaves)) for (const v of band) seam.set(v, hits.get(v) as Hit);
  }
  return seam;
}

/**
 * Gives the target the donor's very weights where the two meet, and blends into them.
 * @example const weights = closeSeams(donor, target, sampled);
 */
export function closeSeams(donor: Donor, target: WeldedMesh, weights: Weights): Weights {
  const { bvh, size } = donor;
  const seam = findSeam(donor, target);
  if (seam.size === 0) return weights;
  const anchors = buildWeights(target.vertexCount, (row, v) => {
    const hit = seam.get(v);
    if (hit)
      addInterpolated(row, donor.weights, bvh.triangles, hit)
        .map((value) => (value > 1e-4 ? value : 0))
        .normalize();
  });
  return meetAnchors(target, weights, anchors, size, Infinity);
}

/** The rig of the whole body, of which the donor and the target each are a part. */
function rigOfBoth(character: Character, ...surfaces: WeldedMesh[]): Rig {
  const meshes = surfaces.map(
    ({ positions, triangles }, index): Mesh => ({
      name: `part ${index}`,
      node: -1,
      positions,
      triangles,
      materials: [''],
      triangleMaterials: new Uint16Array(triangles.length / 3),
    }),
  );
  return new Analysis({ ...character, meshes }).rig;
}

/** For each bone, whether it is of a limb, a head or a finger that holds no skin of the donor's. */
function findUnserved(rig: Rig, { weights }: Donor): boolean[] {
  const served = new Uint8Array(rig.bones.length);
  for (let i = 0; i < weights.joints.length; i++) if (weights.values[i] > 0.6) served[weights.joints[i]] = 1;
  for (const bone of rig.order.toReversed()) if (served[bone] && rig.parents[bone] >= 0) served[rig.parents[bone]] = 1;
  const roots = rig.bones.filter(
    ({ index, role }) => !served[index] && (ESSENTIAL_ROLES.includes(role) || isDigit(role)),
  );
  return carriedBy(rig, ...roots.map(({ index }) => index));
}

/** The meshes that take weights, as one surface, with any weights that they had. */
export interface Receiver {
  readonly character: Character;
  readonly surface: WeldedMesh;
  readonly old: Weights | undefined;
}

/**
 * Finds shells that reach out over bones of which the donor knows nothing. They keep their own weights there, or get bone
 * heat, and `sampled` only where they lie on the donor. It returns nothing if there is no such shell.
 * @example const weights = bindUncovered(donor, receiver, sampled, () => false)?.weights ?? sampled;
 */
export function bindUncovered(
  donor: Donor,
  { character, surface, old }: Receiver,
  sampled: Weights,
  isExcluded: (joint: number) => boolean,
): { weights: Weights; notes: string[] } | undefined {
  const { positions, normals, areas, shellOf, shells, vertexCount } = surface;
  const { bvh, size } = donor;
  const isFar = (v: number): boolean => !bvh.nearest(pointAt(positions, v), { far: COVERED * size });
  const samples = spreadIndices(vertexCount, 200);
  if (samples.filter(isFar).length < (UNCOVERED / 2) * samples.length) return undefined;
  const rig = rigOfBoth(character, donor.surface, surface);
  const unserved = findUnserved(rig, donor);
  const bones = deformingBones(rig).filter(({ index }) => !isExcluded(index));
  if (!bones.some(({ index }) => unserved[index])) return undefined;
  const segments = new SegmentSet(bones);
  const beyond = indicesWhere(vertexCount, (v) => {
    const point = pointAt(positions, v);
    // Skin far from every bone is out of place, and no part of this body.
    return unserved[bones[segments.nearest(point)].index] && segments.measure(point) < 0.1 * size && isFar(v);
  });
  const areaBeyond = shells.map(() => 0);
  for (const v of beyond) areaBeyond[shellOf[v]] += areas[v];
  const isPart = shells.map(({ area }, shell) => areaBeyond[shell] > UNCOVERED * area);
  if (!isPart.includes(true)) return undefined;

  const keepsOwn = old && sum(beyond.map((v) => weightOfSet(old, v, unserved))) > 0.5 * beyond.length;
  const own = keepsOwn ? old : heatWeightsAtOnce(surface, bones, rig.size);
  const fresh = mapWeights(own, (row, v) => row.count === 0 && row.addVertex(sampled, v));
  const rim = rimOf(donor.surface);
  const anchors = mapWeights(sampled, (row, v) => {
    if (!isPart[shellOf[v]]) return;
    const hit = bvh.nearest(pointAt(positions, v), { far: COVERED * size });
    const corner = hit ? nearestCorner(bvh.triangles, hit) : -1;
    const liesOn =
      hit &&
      !rim.has(corner) &&
      dot(pointAt(normals, v), pointAt(donor.surface.normals, corner)) > 0.5 &&
      weightOfSet(fresh, v, unserved) < 0.9;
    if (!liesOn) row.clear();
  });
  const names = [...new Set(beyond.map((v) => dominantJoint(fresh, v)))]
    .sort((a, b) => a - b)
    .map((joint) => rig.bones[joint].name);
  return {
    weights: meetAnchors(surface, fresh, anchors, size, Infinity),
    notes: [
      `The source does not cover ${listed(names, 3)}, so the target ${keepsOwn ? 'keeps its own weights' : 'was bound by bone heat'} there.`,
    ],
  };
}

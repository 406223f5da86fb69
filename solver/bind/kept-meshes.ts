// A mesh that is bound beside meshes that keep their weights must move with those weights.

import { verticesOfMesh } from '../../anatomy/parts.ts';
import { smoothstep } from '../../core/numbers.ts';
import { dot, pointAt } from '../../core/vector.ts';
import { Bvh, nearestCorner } from '../../geometry/bvh.ts';
import { measureOverlap } from '../../geometry/overlap.ts';
import { type Character, type Mesh, uniqueNames } from '../../rig/character.ts';
import { type Surface, weldMeshes } from '../../rig/surface.ts';
import { buildWeights, influenceCount, mapWeights, type Weights, weightDistance } from '../../rig/weights.ts';
import { addInterpolated, weightedBvh } from '../shared/sampling.ts';
import { meetAnchors } from './anchors.ts';

/** A surface this near, as a fraction of the character's size, is a layer on the one beneath. */
const LAYER_REACH = 0.025;

/**
 * The valid weights that some meshes have on each welded vertex. Vertices of other meshes get none.
 * @example const kept = weightsOfMeshes(character.meshes, surface, [0]);
 */
export function weightsOfMeshes(meshes: readonly Mesh[], surface: Surface, chosen: readonly number[]): Weights {
  const [meshOf, copyOf] = [new Int32Array(surface.vertexCount).fill(-1), new Uint32Array(surface.vertexCount)];
  for (const mesh of chosen)
    verticesOfMesh(surface, mesh).forEach((v, copy) => {
      [meshOf[v], copyOf[v]] = [mesh, copy];
    });
  return buildWeights(surface.vertexCount, (row, v) => {
    const weights = meshes[meshOf[v]]?.weights;
    if (weights) row.addVertex(weights, copyOf[v]).normalize();
  });
}

/** Adds to each layer what the kept weights beneath it differ by from the new ones there. */
function anchorLayers(surface: Surface, fresh: Weights, kept: Weights, limit: number): Weights {
  const { positions, normals, shellOf, shells } = surface;
  const bvh = weightedBvh(surface, kept);
  const bends = shells.map(() => false);
  for (let v = 0; v < surface.vertexCount; v++)
    bends[shellOf[v]] ||= weightDistance(fresh, v, fresh, shells[shellOf[v]].firstVertex) > 1e-4;
  return mapWeights(kept, (row, v) => {
    if (influenceCount(kept, v) > 0 || !bends[shellOf[v]]) return;
    const hit = bvh.nearest(pointAt(positions, v), { far: LAYER_REACH * surface.size });
    const beneath = hit ? nearestCorner(bvh.triangles, hit) : -1;
    if (!hit || shellOf[beneath] === shellOf[v] || dot(pointAt(normals, v), pointAt(normals, beneath)) < 0.3) return;
    // Hair on a shoulder touches it, but has other bones.
    const tie = smoothstep(1.2, 0.6, weightDistance(fresh, v, fresh, beneath));
    if (tie === 0) return;
    addInterpolated(row.addVertex(fresh, v), kept, bvh.triangles, hit, tie);
    addInterpolated(row, fresh, bvh.triangles, hit, -tie)
      .map((value) => (value > 1e-3 ? value : 0))
      .limitSmoothly(limit)
      .normalize();
  });
}

/**
 * Corrects new welded weights so that they meet the `kept` ones at seams and, with `asLayers`, where they lie on them.
 * @example const welded = followKept(surface, fresh, weightsOfMeshes(meshes, surface, [0]), 4, true);
 */
export function followKept(surface: Surface, fresh: Weights, kept: Weights, limit: number, asLayers: boolean): Weights {
  return meetAnchors(surface, fresh, asLayers ? anchorLayers(surface, fresh, kept, limit) : kept, surface.size, limit);
}

/**
 * The weighted meshes of `donor` that continue the surface of `character` at a seam, as a body continues a hand. They
 * have names that the character does not use.
 * @example const neighbours = findNeighbours(hand, body);
 */
export function findNeighbours({ meshes: own }: Character, donor: Character): Mesh[] {
  const weighted = donor.meshes.filter(({ weights }) => weights);
  if (weighted.length === 0 || own.length === 0) return [];
  const whole = weldMeshes(own);
  if (!whole.topology.edgeUses.includes(1)) return [];
  const bvh = new Bvh(whole);
  const others = weighted.filter((mesh) => measureOverlap(mesh, whole, bvh, 1e-3 * whole.size).near < 0.5);
  const joined = weldMeshes([...own, ...others]);
  const names = uniqueNames(
    [...own, ...others].map(({ name }) => name),
    'mesh',
  );
  return others.flatMap((mesh, i) =>
    verticesOfMesh(joined, own.length + i).some((v) => joined.meshOf[v] < own.length)
      ? [{ ...mesh, name: names[own.length + i] }]
      : [],
  );
}

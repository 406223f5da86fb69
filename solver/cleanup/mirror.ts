import { mirrorPlane } from '../../anatomy/mirror-map.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { reflect } from '../../anatomy/skeleton/symmetry.ts';
import { inputError } from '../../core/errors.ts';
import { distance, dot, pointAt, subtract } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { Bvh } from '../../geometry/bvh.ts';
import { selectTriangles } from '../../geometry/welded-mesh.ts';
import { type Character, lineage } from '../../rig/character.ts';
import { Influences, influenceCount, mapWeights } from '../../rig/weights.ts';
import { addInterpolated } from '../shared/sampling.ts';
import type { EditScope } from './edit-scope.ts';

/**
 * Replaces each joint with its twin on the other side, in place.
 * @example swapSides(row.clear().addVertex(weights, mirrorVertex), rig);
 */
export function swapSides(row: Influences, { bones }: Rig): Influences {
  for (let i = 0; i < row.count; i++) row.joints[i] = bones[row.joints[i]].twin;
  return row;
}

/**
 * Symmetrises a vertex on the mirror plane, in place. Twin bones are kept or dropped together to meet the limit.
 * @example evenSides(row, rig, 4);
 */
export function evenSides(row: Influences, rig: Rig, limit: number): Influences {
  const { bones } = rig;
  const even = new Influences();
  for (let i = 0; i < row.count; i++)
    even.add(row.joints[i], row.values[i] / 2).add(bones[row.joints[i]].twin, row.values[i] / 2);
  row.clear();
  for (const [i, joint] of even.sort().joints.slice(0, even.count).entries()) {
    const { twin } = bones[joint];
    if (row.get(joint) === 0 && row.count + (twin === joint ? 1 : 2) <= limit)
      row.set(joint, even.values[i]).set(twin, even.values[i]);
  }
  if (row.count > 0 || even.count === 0) return row.normalize();
  return row.add(
    lineage(rig.parents, even.joints[0]).find((above) => bones[above].twin === above) ?? even.joints[0],
    1,
  );
}

/** How far from a vertex's mirror image the skin may lie, as a fraction of the character's size. */
const SEARCH_RADIUS = 0.03;
/** How far a mesh's mirrored bounding box may be from its partner's, as a fraction of its size. */
const BOX_TOLERANCE = 0.15;

/** For each mesh, the one opposite it, or else itself. A left and a right glove may be two meshes. */
function mirrorPartners({ meshes }: Character, plane: ReturnType<typeof mirrorPlane>): number[] {
  const boxes = meshes.map(({ positions }) => boundsOf(positions));
  return boxes.map(({ centre, size }, mesh) => {
    const image = reflect(centre, plane);
    const partner = boxes.findIndex(
      (other) => distance(image, other.centre) + Math.abs(size - other.size) < BOX_TOLERANCE * size,
    );
    return partner < 0 ? mesh : partner;
  });
}

/**
 * Copies weights across the mirror plane, by closest point where a vertex has no exact counterpart.
 * @example const mirrored = mirror(scope, { direction: 'left-to-right' });
 */
export function mirror(scope: EditScope, { direction }: { direction: 'left-to-right' | 'right-to-left' }): Character {
  const { surface, rig, character } = scope.analysis;
  const { limit } = scope;
  if (rig.bones.every((bone) => bone.twin === bone.index))
    throw inputError(
      'not-applicable',
      'Its skeleton has no left and right bones that pair up, so there is nothing to mirror.',
    );
  const plane = mirrorPlane(rig);
  const images = scope.analysis.mirrorMap;
  /** 1 on the side that is copied from, -1 on the other, and 0 on the centre line. */
  const sides = Int8Array.from(images, (image, v) => {
    const offset =
      dot(subtract(pointAt(surface.positions, v), plane.centre), plane.normal) *
      (direction === 'left-to-right' ? 1 : -1);
    return image === v || (image < 0 && Math.abs(offset) < 1e-4 * rig.size) ? 0 : Math.sign(offset);
  });
  const source = mapWeights(scope.analysis.weights, (row, v) =>
    sides[v] === 0 ? evenSides(row, rig, limit) : row.limit(limit).normalize(),
  );
  const isSource = (v: number): boolean =>
    sides[v] >= 0 && influenceCount(source, v) > 0 && character.meshes[surface.meshOf[v]].weights !== undefined;
  const triangles = selectTriangles(surface.triangles, (t) =>
    surface.triangles.subarray(3 * t, 3 * t + 3).every(isSource),
  );
  const bvh = new Bvh({ positions: surface.positions, triangles }, surface.meshOf);
  const far = SEARCH_RADIUS * rig.size;
  const partners = mirrorPartners(character, plane);
  return scope.edit((row, v) => {
    if (sides[v] === 0) return row.clear().addVertex(source, v);
    if (sides[v] > 0) return undefined;
    if (images[v] >= 0 && isSource(images[v])) return swapSides(row.clear().addVertex(source, images[v]), rig);
    const image = reflect(pointAt(surface.positions, v), plane);
    const hit =
      bvh.nearest(image, { far, onlyGroup: surface.meshOf[v] }) ??
      bvh.nearest(image, { far, onlyGroup: partners[surface.meshOf[v]] });
    // A piece with nothing opposite it, such as one shoulder plate, keeps its weights.
    return hit && swapSides(addInterpolated(row.clear(), source, triangles, hit), rig);
  });
}

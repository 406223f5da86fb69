import { distance } from '../core/vector.ts';
import type { BatchQuery } from '../geometry/bvh.ts';
import { pickIndices } from '../geometry/topology.ts';
import { selectPoints, type WeldedMesh } from '../geometry/welded-mesh.ts';
import { kernels } from '../kernels/arena.ts';
import type { Rig } from './rig.ts';
import { type Plane, reflect } from './skeleton/symmetry.ts';

/** A vertex this near to a reflected one, as a fraction of the size, is its mirror image. */
const MATCH_DISTANCE = 2e-4;

/**
 * The plane between the rig's left and right sides.
 * @example const plane = mirrorPlane(analysis.rig);
 */
export function mirrorPlane({ frame }: Rig): Plane {
  return { normal: frame.left, centre: frame.centre };
}

/** Whether the bones that pair up really stand at each other's mirror image. */
function hasSymmetricSkeleton(rig: Rig): boolean {
  const pairs = rig.bones.filter((bone) => bone.deforms && bone.twin !== bone.index);
  return (
    pairs.length > 0 &&
    pairs.every((bone) => distance(reflect(bone.head, mirrorPlane(rig)), rig.bones[bone.twin].head) < 0.01 * rig.size)
  );
}

/** For each vertex its exact mirror image, which is itself on the centre line, or -1 where it has none. */
export function findMirrorMap(surface: WeldedMesh, rig: Rig): Int32Array {
  if (!hasSymmetricSkeleton(rig)) return new Int32Array(surface.vertexCount).fill(-1);
  const { positions, normals, triangles, shellOf } = surface;
  const { centre, normal } = mirrorPlane(rig);
  const far = MATCH_DISTANCE * rig.size;
  const reflected = kernels.reflectPoints(positions, centre, normal);
  const plain = kernels.findPlainImages(positions, normals, reflected, normal, far);
  if (plain.unsure.length === 0) return kernels.keepMutual(plain.images);
  const match = (
    known: Int32Array,
    vertices: Int32Array,
    query: BatchQuery,
  ): ReturnType<typeof kernels.matchImages> => {
    const { queries, triangles: hit, us, vs } = surface.bvh.nearestToAll(selectPoints(reflected, vertices), query);
    return kernels.matchImages(
      positions,
      normals,
      triangles,
      reflected,
      normal,
      far,
      known,
      pickIndices(vertices, queries),
      hit,
      us,
      vs,
    );
  };
  const first = match(plain.images, plain.unsure, { far });
  // Where two layers coincide, the nearest may be the one that faces the other way.
  const { images } = match(first.images, first.reversed, { far, skipGroups: pickIndices(shellOf, first.others) });
  return kernels.keepMutual(images);
}

import { distance, dot, pointAt, type Vec3 } from '../core/vector.ts';
import { nearestCorner, type SurfacePoint } from '../geometry/bvh.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import type { Rig } from './rig.ts';
import { type Plane, reflect } from './skeleton/symmetry.ts';

/** A vertex this near to a reflected one, as a share of the size, is its mirror image. */
const MATCH_DISTANCE = 2e-4;

/**
 * The plane between the rig's left and right sides.
 * @example const plane = mirrorPlane(analysis.rig);
 */
export function mirrorPlane({ frame }: Rig): Plane {
  return { normal: frame.left, centre: frame.centre };
}

/** Whether the bones that pair up really stand at each other's mirror image. */
export function hasSymmetricSkeleton(rig: Rig): boolean {
  const pairs = rig.bones.filter((bone) => bone.deforms && bone.twin !== bone.index);
  return (
    pairs.length > 0 &&
    pairs.every((bone) => distance(reflect(bone.head, mirrorPlane(rig)), rig.bones[bone.twin].head) < 0.01 * rig.size)
  );
}

/** For each vertex its exact mirror image, which is itself on the centre line, or -1 where it has none. */
export function findMirrorMap(surface: WeldedMesh, rig: Rig): Int32Array {
  const images = new Int32Array(surface.vertexCount).fill(-1);
  if (!hasSymmetricSkeleton(rig)) return images;
  const plane = mirrorPlane(rig);
  const tree = surface.bvh;
  const far = MATCH_DISTANCE * rig.size;
  const matches = (v: number, image: Vec3, skipGroup?: number): number => {
    const hit = tree.nearest(image, { far, skipGroup });
    const other = hit ? nearestCorner(surface.triangles, hit) : -1;
    if (other < 0 || distance(pointAt(surface.positions, other), image) > far) return -1;
    const facesAlike =
      dot(reflect(pointAt(surface.normals, v), { ...plane, centre: [0, 0, 0] }), pointAt(surface.normals, other)) > 0.5;
    return facesAlike ? other : skipGroup === undefined ? matches(v, image, surface.shellOf[other]) : -1;
  };
  for (let v = 0; v < images.length; v++) images[v] = matches(v, reflect(pointAt(surface.positions, v), plane));
  return images.map((image, v) => (images[image] === v ? image : -1));
}

/** The place on a vertex's own shell that is nearest to its mirror image, on a body that is only nearly symmetric. */
export function pointOpposite(surface: WeldedMesh, rig: Rig, vertex: number): SurfacePoint | undefined {
  return surface.bvh.nearest(reflect(pointAt(surface.positions, vertex), mirrorPlane(rig)), {
    far: 0.015 * rig.size,
    onlyGroup: surface.shellOf[vertex],
  });
}

import { nearestCornerOf } from '../geometry/bvh-batch';
import { squaredDistance } from '../geometry/points';
import { Doubles, Floats, Ints, uninitialised } from '../runtime/list';

/** For each vertex its image or -1; and the vertices that met one which faces the other way, with those others. */
@unmanaged
export class ImageArrays {
  images!: Ints;
  reversed!: Ints;
  others!: Ints;
}

/**
 * Pairs some vertices with the corners at which their reflections hit the mesh, if those lie within `far` and face alike.
 * `across` is the normal of the mirror.
 * @example kernels.matchImages(points, normals, triangles, reflected, across, far, vertices, hitTriangles, us, vs);
 */
export function matchImages(
  points: Doubles,
  normals: Floats,
  triangles: Ints,
  reflected: Doubles,
  across: Doubles,
  far: f64,
  vertices: Ints,
  hitTriangles: Ints,
  us: Floats,
  vs: Floats,
): ImageArrays {
  const images = uninitialised<i32>(points.length / 3).fill(-1);
  const reversed = uninitialised<i32>(vertices.length);
  const others = uninitialised<i32>(vertices.length);
  let count = 0;
  for (let i = 0; i < vertices.length; i++) {
    const v = vertices[i];
    const other = nearestCornerOf(triangles, hitTriangles[i], us[i], vs[i]);
    if (sqrt(squaredDistance(points, other, reflected, v)) > far) continue;
    let outward = 0.0;
    for (let axis = 0; axis < 3; axis++) outward += across[axis] * normals[3 * v + axis];
    let cosine = 0.0;
    for (let axis = 0; axis < 3; axis++)
      cosine += (<f64>normals[3 * v + axis] - 2 * outward * across[axis]) * normals[3 * other + axis];
    if (cosine > 0.5) images[v] = other;
    else {
      reversed[count] = v;
      others[count++] = other;
    }
  }
  return { images, reversed: reversed.truncate(count), others: others.truncate(count) };
}

/**
 * The images that are each other's, and -1 for the rest.
 * @example kernels.keepMutual([1, 0, 0]); // [1, 0, -1]
 */
export function keepMutual(images: Ints): Ints {
  const mutual = uninitialised<i32>(images.length);
  for (let v = 0; v < images.length; v++) mutual[v] = images[v] >= 0 && images[images[v]] == v ? images[v] : -1;
  return mutual;
}

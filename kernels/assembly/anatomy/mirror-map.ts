import { nearestCornerOf } from '../geometry/bvh-batch';
import { findBox, hashCell, squaredDistance } from '../geometry/points';
import { Doubles, Floats, Ints, uninitialised } from '../runtime/list';

/** Whether a vertex's normal, mirrored along `across`, is about that of another. */
function facesAlike(normals: Floats, v: i32, other: i32, across: Doubles): bool {
  let outward = 0.0;
  for (let axis = 0; axis < 3; axis++) outward += across[axis] * normals[3 * v + axis];
  let cosine = 0.0;
  for (let axis = 0; axis < 3; axis++)
    cosine += (<f64>normals[3 * v + axis] - 2 * outward * across[axis]) * normals[3 * other + axis];
  return cosine > 0.5;
}

/** For each vertex its image or -1, and the vertices for which that takes a closer look. */
@unmanaged
export class PlainImages {
  images!: Ints;
  unsure!: Ints;
}

/**
 * Settles the plain cases with a spatial hash: no vertex lies within `far` of a reflection, or just one does, right on it.
 * @example const { images, unsure } = kernels.findPlainImages(points, normals, reflected, across, far);
 */
export function findPlainImages(
  points: Doubles,
  normals: Floats,
  reflected: Doubles,
  across: Doubles,
  far: f64,
): PlainImages {
  const count = points.length / 3;
  const low = findBox(points);
  const perCell = 1 / (8 * far);
  const mask = (1 << (32 - clz(count))) - 1;
  const heads = uninitialised<i32>(mask + 1).fill(-1);
  const links = uninitialised<i32>(count);
  const cells = uninitialised<i32>(6);
  for (let v = 0; v < count; v++) {
    for (let axis = 0; axis < 3; axis++) cells[axis] = cellOf(points[3 * v + axis] - low[axis], perCell);
    const slot = hashCell(cells[0], cells[1], cells[2], mask);
    links[v] = heads[slot];
    heads[slot] = v;
  }
  const images = uninitialised<i32>(count).fill(-1);
  const unsure = uninitialised<i32>(count);
  let unsureCount = 0;
  for (let v = 0; v < count; v++) {
    for (let axis = 0; axis < 3; axis++) {
      cells[axis] = cellOf(reflected[3 * v + axis] - far - low[axis], perCell);
      cells[3 + axis] = cellOf(reflected[3 * v + axis] + far - low[axis], perCell);
    }
    let near = -1;
    let isSole = true;
    for (let x = cells[0]; x <= cells[3]; x++)
      for (let y = cells[1]; y <= cells[4]; y++)
        for (let z = cells[2]; z <= cells[5]; z++)
          for (let other = heads[hashCell(x, y, z, mask)]; other >= 0 && isSole; other = links[other]) {
            if (other == near || squaredDistance(points, other, reflected, v) > far * far) continue;
            isSole = near < 0;
            near = other;
          }
    if (near < 0) continue;
    const isOnIt = squaredDistance(points, near, reflected, v) < 1e-6 * far * far;
    if (isSole && isOnIt && facesAlike(normals, v, near, across)) images[v] = near;
    else unsure[unsureCount++] = v;
  }
  return { images, unsure: unsure.truncate(unsureCount) };
}

/** A stray piece can lie any number of cells away, so the farthest share one. */
function cellOf(offset: f64, perCell: f64): i32 {
  return min(max(<i32>(offset * perCell), 0), 1 << 30);
}

/** For each vertex its image or -1; and the vertices that met one which faces the other way, with those others. */
@unmanaged
export class ImageArrays {
  images!: Ints;
  reversed!: Ints;
  others!: Ints;
}

/**
 * Pairs some vertices with the corners at which their reflections hit the mesh, if those lie within `far` and face alike.
 * `across` is the normal of the mirror, and `images` has the pairs that are known.
 * @example kernels.matchImages(points, normals, triangles, reflected, across, far, images, vertices, hitTriangles, us, vs);
 */
export function matchImages(
  points: Doubles,
  normals: Floats,
  triangles: Ints,
  reflected: Doubles,
  across: Doubles,
  far: f64,
  images: Ints,
  vertices: Ints,
  hitTriangles: Ints,
  us: Floats,
  vs: Floats,
): ImageArrays {
  const reversed = uninitialised<i32>(vertices.length);
  const others = uninitialised<i32>(vertices.length);
  let count = 0;
  for (let i = 0; i < vertices.length; i++) {
    const v = vertices[i];
    const other = nearestCornerOf(triangles, hitTriangles[i], us[i], vs[i]);
    if (sqrt(squaredDistance(points, other, reflected, v)) > far) continue;
    if (facesAlike(normals, v, other, across)) images[v] = other;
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

import { Doubles, Floats, Ints, uninitialised, zeros } from '../runtime/list';

/**
 * Each triangle's normal, twice as long as the triangle's area.
 * @example const faceNormals = kernels.areaNormals(positions, triangles);
 */
export function areaNormals(points: Doubles, triangles: Ints): Floats {
  const normals = uninitialised<f32>(triangles.length);
  for (let i = 0, end = triangles.length; i < end; i += 3) {
    const a = 3 * triangles[i];
    const b = 3 * triangles[i + 1];
    const c = 3 * triangles[i + 2];
    const ux = points[b] - points[a];
    const uy = points[b + 1] - points[a + 1];
    const uz = points[b + 2] - points[a + 2];
    const vx = points[c] - points[a];
    const vy = points[c + 1] - points[a + 1];
    const vz = points[c + 2] - points[a + 2];
    normals[i] = <f32>(uy * vz - uz * vy);
    normals[i + 1] = <f32>(uz * vx - ux * vz);
    normals[i + 2] = <f32>(ux * vy - uy * vx);
  }
  return normals;
}

/** The length of the vector that starts at element `at`. */
export function lengthAt(vectors: Floats, at: i32): f64 {
  const x: f64 = vectors[at];
  const y: f64 = vectors[at + 1];
  const z: f64 = vectors[at + 2];
  return sqrt(x * x + y * y + z * z);
}

/**
 * Normalises packed vectors in place. Zero vectors stay zero.
 * @example const unit = kernels.normalizeAll(faceNormals);
 */
export function normalizeAll(vectors: Floats): Floats {
  for (let i = 0, end = vectors.length; i < end; i += 3) {
    const size = lengthAt(vectors, i);
    const inverse = size > 0 ? 1 / size : 1;
    for (let at = i; at < i + 3; at++) vectors[at] = <f32>(<f64>vectors[at] * inverse);
  }
  return vectors;
}

/** Unit vertex normals: the normalised sums of the given face normals. */
export function smoothNormals(points: Doubles, triangles: Ints, faces: Floats): Floats {
  const normals = zeros<f32>(points.length);
  for (let i = 0, end = triangles.length; i < end; i += 3) {
    for (let corner = i; corner < i + 3; corner++) {
      const at = 3 * triangles[corner];
      normals[at] += faces[i];
      normals[at + 1] += faces[i + 1];
      normals[at + 2] += faces[i + 2];
    }
  }
  return normalizeAll(normals);
}

/**
 * Area-weighted unit vertex normals.
 * @example const normals = kernels.vertexNormals(positions, triangles);
 */
export function vertexNormals(points: Doubles, triangles: Ints): Floats {
  return smoothNormals(points, triangles, areaNormals(points, triangles));
}

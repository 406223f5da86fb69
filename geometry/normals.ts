import type { TriangleMesh } from './topology.ts';

/** Each triangle's normal, twice as long as the triangle's area. */
export function areaNormals(
  { positions, triangles }: TriangleMesh,
  normals: Float32Array = new Float32Array(triangles.length),
): Float32Array {
  for (let i = 0; i < triangles.length; i += 3) {
    const a = 3 * triangles[i],
      b = 3 * triangles[i + 1],
      c = 3 * triangles[i + 2];
    const ux = positions[b] - positions[a],
      uy = positions[b + 1] - positions[a + 1],
      uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a],
      vy = positions[c + 1] - positions[a + 1],
      vz = positions[c + 2] - positions[a + 2];
    normals[i] = uy * vz - uz * vy;
    normals[i + 1] = uz * vx - ux * vz;
    normals[i + 2] = ux * vy - uy * vx;
  }
  return normals;
}

/** Scales packed vectors to length one, in place. Zero vectors stay zero. */
export function normalizeAll(vectors: Float32Array): Float32Array {
  for (let i = 0; i < vectors.length; i += 3) {
    const x = vectors[i],
      y = vectors[i + 1],
      z = vectors[i + 2];
    const inverse = 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
    vectors[i] = x * inverse;
    vectors[i + 1] = y * inverse;
    vectors[i + 2] = z * inverse;
  }
  return vectors;
}

export function vertexNormals(mesh: TriangleMesh, faces: Float32Array = areaNormals(mesh)): Float32Array {
  const { triangles } = mesh;
  const normals = new Float32Array(mesh.positions.length);
  for (let i = 0; i < triangles.length; i += 3) {
    for (let corner = i; corner < i + 3; corner++) {
      const at = 3 * triangles[corner];
      normals[at] += faces[i];
      normals[at + 1] += faces[i + 1];
      normals[at + 2] += faces[i + 2];
    }
  }
  return normalizeAll(normals);
}

export function triangleAreas(faces: Float32Array): Float64Array {
  const areas = new Float64Array(faces.length / 3);
  for (let t = 0; t < areas.length; t++) {
    const x = faces[3 * t],
      y = faces[3 * t + 1],
      z = faces[3 * t + 2];
    areas[t] = Math.sqrt(x * x + y * y + z * z) / 2;
  }
  return areas;
}

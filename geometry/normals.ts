import { kernels } from '../kernels/arena.ts';
import type { TriangleMesh } from './topology.ts';

/**
 * Each triangle's normal, twice as long as the triangle's area.
 * @example const faceNormals = normalizeAll(areaNormals(mesh));
 */
export function areaNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return kernels.areaNormals(positions, triangles);
}

/**
 * A normalised copy of packed vectors. Zero vectors stay zero.
 * @example normalizeAll(Float32Array.of(0, 2, 0)); // [0, 1, 0]
 */
export function normalizeAll(vectors: Float32Array): Float32Array {
  return kernels.normalizeAll(vectors);
}

/**
 * Area-weighted unit vertex normals.
 * @example const normals = vertexNormals({ positions, triangles });
 */
export function vertexNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return kernels.vertexNormals(positions, triangles);
}

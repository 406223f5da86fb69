import { kernels } from '../kernels/arena.ts';
import type { TriangleMesh } from './topology.ts';

/** Each triangle's normal, twice as long as the triangle's area. */
export function areaNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return kernels.areaNormals(positions, triangles);
}

/** Packed vectors at length one. Zero vectors stay zero. */
export function normalizeAll(vectors: Float32Array): Float32Array {
  return kernels.normalizeAll(vectors);
}

export function vertexNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return kernels.vertexNormals(positions, triangles);
}

import { asDoubles, compute } from '../kernels/compute.ts';
import type { TriangleMesh } from './topology.ts';

/** Each triangle's normal, twice as long as the triangle's area. */
export function areaNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return compute('findAreaNormals', [asDoubles(positions), triangles], Float32Array)[0];
}

/** Packed vectors at length one. Zero vectors stay zero. */
export function normalizeAll(vectors: Float32Array): Float32Array {
  return compute('normalizeAll', [vectors], Float32Array)[0];
}

export function vertexNormals({ positions, triangles }: TriangleMesh): Float32Array {
  return compute('findVertexNormals', [asDoubles(positions), triangles], Float32Array)[0];
}

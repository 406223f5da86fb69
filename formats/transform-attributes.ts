// Takes normals, tangents and morph offsets between a mesh's own space and the world.
import { axisOf, determinant, fromAxes, type Matrix, transformPoints } from '../core/transform.ts';
import { cross, dot, ORIGIN, scale } from '../core/vector.ts';
import { normalizeAll } from '../geometry/normals.ts';
import { type MorphTarget, mapAttributes, morphTarget, type VertexAttributes } from '../rig/attributes.ts';

/** How far a matrix may be from a similarity, relative to its squared scale, and still count as one. */
const SIMILARITY_TOLERANCE = 1e-4;

/**
 * A transform without its translation.
 * @example const offsets = transformPoints(linearPart(placement), stored);
 */
export const linearPart = (matrix: Matrix): Matrix => [...matrix.slice(0, 12), 0, 0, 0, 1];

/**
 * The geometric mean of a transform's three scales.
 * @example meanScale(scaling([1, 2, -4])); // 2
 */
export const meanScale = (matrix: Matrix): number => Math.cbrt(Math.abs(determinant(matrix)));

/** The inverse transpose, scaled to the size of the matrix. A similarity is then its own normal matrix. */
function normalMatrix(matrix: Matrix): Matrix {
  const axes = [0, 1, 2].map((axis) => axisOf(matrix, axis));
  const squared = (meanScale(matrix) || 1) ** 2;
  const isSimilarity = axes.every((a, i) =>
    axes.every((b, j) => Math.abs(dot(a, b) / squared - Number(i === j)) < SIMILARITY_TOLERANCE),
  );
  if (isSimilarity) return linearPart(matrix);
  const factor = squared / (determinant(matrix) || 1);
  const [x, y, z] = axes.map((_, i) => scale(cross(axes[(i + 1) % 3], axes[(i + 2) % 3]), factor));
  return fromAxes(x, y, z, ORIGIN);
}

/**
 * Packed normals under a transform. They are not normalised.
 * @example const inWorld = normalizeAll(transformNormals(placement, normals));
 */
export function transformNormals(matrix: Matrix, normals: Float32Array): Float32Array {
  return Float32Array.from(transformPoints(normalMatrix(matrix), normals));
}

function transformTangents(matrix: Matrix, tangents: Float32Array): Float32Array {
  const directions = tangents.filter((_, i) => i % 4 < 3);
  const unit = normalizeAll(Float32Array.from(transformPoints(linearPart(matrix), directions)));
  // A reflection turns the bitangent, which is a cross product, the other way.
  const handedness = determinant(matrix) < 0 ? -1 : 1;
  return tangents.map((value, i) => (i % 4 < 3 ? unit[i - (i >> 2)] : handedness * value));
}

/**
 * Attributes under a transform, computed when they are read. Normals and tangents come out at unit length.
 * @example const inWorld = transformAttributes(placement, stored);
 */
export function transformAttributes(matrix: Matrix, attributes: VertexAttributes | undefined): VertexAttributes {
  return mapAttributes(attributes, (attribute, semantic) => {
    if (semantic === 'NORMAL' && attribute.size === 3)
      return { ...attribute, read: (): Float32Array => normalizeAll(transformNormals(matrix, attribute.read())) };
    if (semantic === 'TANGENT' && attribute.size === 4)
      return { ...attribute, read: (): Float32Array => transformTangents(matrix, attribute.read()) };
    return attribute;
  });
}

/**
 * A morph target under a transform, computed when it is read.
 * @example const morphs = stored.map((target) => transformMorph(placement, target));
 */
export function transformMorph(matrix: Matrix, target: MorphTarget): MorphTarget {
  const attributes = mapAttributes(target.attributes, (offsets, semantic) => {
    if (semantic !== 'NORMAL' && semantic !== 'TANGENT') return offsets;
    const read = (): Float32Array => {
      const moved = transformPoints(semantic === 'NORMAL' ? normalMatrix(matrix) : linearPart(matrix), offsets.read());
      // They are added to unit vectors, so the transform's scale is taken out.
      const size = meanScale(matrix) || 1;
      return Float32Array.from(moved, (value) => value / size);
    };
    return { ...offsets, read };
  });
  return morphTarget(() => transformPoints(linearPart(matrix), target()), { ...target, attributes });
}

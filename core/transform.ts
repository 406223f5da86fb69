// gl-matrix on plain arrays: its own arrays hold 32 bits, which is too few for a chain of joints.
import { mat4, quat, vec3 } from 'gl-matrix';
import { radians } from './numbers.ts';
import { cross, dot, length, normalize, perpendicularTo, pointAt, scale, subtract, type Vec3 } from './vector.ts';

/** Sixteen numbers, column by column. */
export type Matrix = number[];
/** A quaternion: x, y, z, w. */
export type Rotation = number[];

export interface Trs {
  readonly translation: Vec3;
  readonly rotation: Rotation;
  readonly scale: Vec3;
}

export const IDENTITY: Matrix = mat4.identity([]) as Matrix;
export const NO_ROTATION: Rotation = [0, 0, 0, 1];

export function multiply(...matrices: Matrix[]): Matrix {
  return matrices.reduce((product, next) => mat4.multiply([], product, next) as Matrix);
}

/** A matrix that flattens space has no inverse, and gives the identity. */
export function invert(matrix: Matrix): Matrix {
  return (mat4.invert([], matrix) ?? IDENTITY) as Matrix;
}

export const determinant = (matrix: Matrix): number => mat4.determinant(matrix);
export const translationOf = (matrix: Matrix): Vec3 => [matrix[12], matrix[13], matrix[14]];
export const axisOf = (matrix: Matrix, axis: number): Vec3 => [
  matrix[4 * axis],
  matrix[4 * axis + 1],
  matrix[4 * axis + 2],
];
export const translation = (by: Vec3): Matrix => mat4.fromTranslation([], by) as Matrix;
export const scaling = (by: Vec3): Matrix => mat4.fromScaling([], by) as Matrix;
export const rotationMatrix = (rotation: Rotation): Matrix => mat4.fromQuat([], rotation) as Matrix;

export function fromAxes(x: Vec3, y: Vec3, z: Vec3, origin: Vec3): Matrix {
  return [...x, 0, ...y, 0, ...z, 0, ...origin, 1];
}

export function compose(placement: Trs): Matrix {
  return mat4.fromRotationTranslationScale([], placement.rotation, placement.translation, placement.scale) as Matrix;
}

export function decompose(matrix: Matrix): Trs {
  const [x, y, z] = [0, 1, 2].map((axis) => axisOf(matrix, axis));
  const sign = dot(cross(x, y), z) < 0 ? -1 : 1;
  const axes = [...normalize(scale(x, sign), [1, 0, 0]), ...normalize(y, [0, 1, 0]), ...normalize(z, [0, 0, 1])];
  return {
    translation: translationOf(matrix),
    rotation: quat.normalize([], quat.fromMat3([], axes)) as Rotation,
    scale: [sign * length(x), length(y), length(z)],
  };
}

export function transformPoint(matrix: Matrix, point: Vec3): Vec3 {
  return vec3.transformMat4([], point, matrix) as unknown as Vec3;
}

export function transformDirection(matrix: Matrix, toward: Vec3): Vec3 {
  return subtract(transformPoint(matrix, toward), translationOf(matrix));
}

export function transformPoints(m: Matrix, points: ArrayLike<number>): Float64Array {
  const moved = new Float64Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    for (let row = 0; row < 3; row++) {
      moved[i + row] = m[row] * points[i] + m[4 + row] * points[i + 1] + m[8 + row] * points[i + 2] + m[12 + row];
    }
  }
  return moved;
}

/** Whether two matrices agree to a thousandth: their axes of each other's length, their origins of `size`. */
export function nearlyEqual(a: Matrix, b: Matrix, size: number, tolerance: number = 1e-3): boolean {
  const axesAgree = [0, 1, 2].every(
    (axis) => length(subtract(axisOf(a, axis), axisOf(b, axis))) <= tolerance * length(axisOf(a, axis)),
  );
  return axesAgree && length(subtract(pointAt(a, 4), pointAt(b, 4))) <= tolerance * size;
}

export function rotationAbout(axis: Vec3, degrees: number): Rotation {
  return quat.setAxisAngle([], normalize(axis, [1, 0, 0]), radians(degrees)) as Rotation;
}

/** The shortest rotation between two directions. */
export function rotationBetween(from: Vec3, to: Vec3): Rotation {
  const [a, b] = [normalize(from), normalize(to)];
  if (dot(a, b) < -0.999999) return rotationAbout(perpendicularTo(a), 180);
  return quat.normalize([], [...cross(a, b), 1 + dot(a, b)]) as Rotation;
}

/** The rotation that takes `from` to `to`, and `fromSide` as near to `toSide` as that allows. */
export function rotationBetweenFrames(from: Vec3, fromSide: Vec3, to: Vec3, toSide: Vec3): Rotation {
  const frame = (along: Vec3, side: Vec3): Rotation => {
    const square = perpendicularTo(along, side);
    return quat.fromMat3([], [...along, ...square, ...cross(along, square)]) as Rotation;
  };
  return multiplyRotations(frame(normalize(to), toSide), conjugate(frame(normalize(from), fromSide)));
}

/** The rotations as one; the last acts first. */
export function multiplyRotations(...rotations: Rotation[]): Rotation {
  return rotations.reduce((product, next) => quat.multiply([], product, next) as Rotation);
}

export const conjugate = (rotation: Rotation): Rotation => quat.conjugate([], rotation) as Rotation;
export const slerp = (a: Rotation, b: Rotation, share: number): Rotation => quat.slerp([], a, b, share) as Rotation;
export const rotate = (rotation: Rotation, toward: Vec3): Vec3 =>
  vec3.transformQuat([], toward, rotation) as unknown as Vec3;

export function degreesOf([x, y, z, w]: Rotation): number {
  return (360 / Math.PI) * Math.atan2(length([x, y, z]), Math.abs(w));
}

/** How far a rotation turns about a unit axis, from -180 to 180 degrees. */
export function twistOf([x, y, z, w]: Rotation, axis: Vec3): number {
  return (360 / Math.PI) * Math.atan2(dot([x, y, z], axis) * (w < 0 ? -1 : 1), Math.abs(w));
}

export function rotationAround(rotation: Rotation, pivot: Vec3): Matrix {
  return mat4.fromRotationTranslation([], rotation, subtract(pivot, rotate(rotation, pivot))) as Matrix;
}

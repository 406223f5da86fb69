// gl-matrix on plain arrays: its default Float32Array loses too much precision along a chain of joints.
import { mat4, quat, vec3 } from 'gl-matrix';
import { radians } from './numbers.ts';
import { cross, dot, length, normalize, perpendicularTo, pointAt, scale, subtract, type Vec3, XYZ } from './vector.ts';

/** A 4×4 matrix, column-major. */
export type Matrix = number[];
/** A quaternion: x, y, z, w. */
export type Rotation = number[];

/** A transform as translation, rotation and scale. Scale acts first, as in glTF. */
export interface Trs {
  readonly translation: Vec3;
  readonly rotation: Rotation;
  readonly scale: Vec3;
}

// Results are written into arrays of doubles of the right length. An empty one would be allocated three times as it filled.
const newMatrix = (): Matrix => [0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
const newRotation = (): Rotation => [0.5, 0, 0, 0];
const newVector = (): number[] => [0.5, 0, 0];

/** The identity matrix. */
export const IDENTITY: Matrix = mat4.identity(newMatrix()) as Matrix;
/** The identity quaternion. */
export const NO_ROTATION: Rotation = [0, 0, 0, 1];

/**
 * The matrix product; the last acts first.
 * @example const world = multiply(parentWorld, local);
 */
export function multiply(...matrices: Matrix[]): Matrix {
  return matrices.reduce((product, next) => mat4.multiply(newMatrix(), product, next) as Matrix);
}

/**
 * The inverse, or the identity for a singular matrix.
 * @example const inverseBind = invert(joint.bind);
 */
export function invert(matrix: Matrix): Matrix {
  return (mat4.invert(newMatrix(), matrix) ?? IDENTITY) as Matrix;
}

/**
 * The determinant, which is negative for a transform that mirrors.
 * @example determinant(scaling([-1, 1, 1])); // -1
 */
export const determinant = (matrix: Matrix): number => mat4.determinant(matrix);
/**
 * The translation column.
 * @example const head = translationOf(joint.bind);
 */
export const translationOf = (matrix: Matrix): Vec3 => [matrix[12], matrix[13], matrix[14]];
/**
 * Basis vector 0, 1 or 2 of a matrix, with its scale.
 * @example axisOf(IDENTITY, 1); // [0, 1, 0]
 */
export const axisOf = (matrix: Matrix, axis: number): Vec3 => [
  matrix[4 * axis],
  matrix[4 * axis + 1],
  matrix[4 * axis + 2],
];
/**
 * A translation matrix.
 * @example const lift = translation([0, 1, 0]);
 */
export const translation = (by: Vec3): Matrix => mat4.fromTranslation(newMatrix(), by) as Matrix;
/**
 * A scale matrix.
 * @example const toMetres = scaling([0.01, 0.01, 0.01]);
 */
export const scaling = (by: Vec3): Matrix => mat4.fromScaling(newMatrix(), by) as Matrix;
/**
 * The matrix of a unit quaternion.
 * @example rotationMatrix(rotationAbout([0, 1, 0], 90));
 */
export const rotationMatrix = (rotation: Rotation): Matrix => mat4.fromQuat(newMatrix(), rotation) as Matrix;

/**
 * The local-to-world matrix of a frame.
 * @example const toWorld = fromAxes(left, up, forward, centre);
 */
export function fromAxes(x: Vec3, y: Vec3, z: Vec3, origin: Vec3): Matrix {
  return [...x, 0, ...y, 0, ...z, 0, ...origin, 1];
}

/**
 * The matrix T·R·S.
 * @example compose({ translation: [0, 1, 0], rotation: NO_ROTATION, scale: [1, 1, 1] });
 */
export function compose(trs: Trs): Matrix {
  return mat4.fromRotationTranslationScale(newMatrix(), trs.rotation, trs.translation, trs.scale) as Matrix;
}

/**
 * Splits a matrix into T, R and S. Shear is lost, and a mirror becomes a negative X scale.
 * @example const { rotation } = decompose(joint.bind);
 */
export function decompose(matrix: Matrix): Trs {
  // No spreading or destructuring, as each pose calls this for each joint.
  const x = axisOf(matrix, 0);
  const y = axisOf(matrix, 1);
  const z = axisOf(matrix, 2);
  const sign = dot(cross(x, y), z) < 0 ? -1 : 1;
  const a = normalize(scale(x, sign), XYZ[0]);
  const b = normalize(y, XYZ[1]);
  const c = normalize(z, XYZ[2]);
  const axes = [a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]];
  return {
    translation: translationOf(matrix),
    rotation: quat.normalize(newRotation(), quat.fromMat3(newRotation(), axes)) as Rotation,
    scale: [sign * length(x), length(y), length(z)],
  };
}

/**
 * Applies a matrix to a point.
 * @example transformPoint(translation([1, 0, 0]), [0, 2, 0]); // [1, 2, 0]
 */
export function transformPoint(matrix: Matrix, point: Vec3): Vec3 {
  return vec3.transformMat4(newVector(), point, matrix) as unknown as Vec3;
}

/**
 * Applies a matrix without its translation. The result is not normalised.
 * @example transformDirection(joint.bind, [0, 1, 0]);
 */
export function transformDirection(matrix: Matrix, vector: Vec3): Vec3 {
  return subtract(transformPoint(matrix, vector), translationOf(matrix));
}

/**
 * Applies an affine matrix to packed points, into a new array.
 * @example const world = transformPoints(toWorld, positions);
 */
export function transformPoints(m: Matrix, points: ArrayLike<number>): Float64Array {
  const moved = new Float64Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    for (let row = 0; row < 3; row++) {
      moved[i + row] = m[row] * points[i] + m[4 + row] * points[i + 1] + m[8 + row] * points[i + 2] + m[12 + row];
    }
  }
  return moved;
}

/**
 * Whether two matrices agree within `tolerance`: a fraction of each axis's length, and of `size` for the origins.
 * @example nearlyEqual(first.bind, second.bind, rig.size);
 */
export function nearlyEqual(a: Matrix, b: Matrix, size: number, tolerance: number = 1e-3): boolean {
  const axesAgree = [0, 1, 2].every(
    (axis) => length(subtract(axisOf(a, axis), axisOf(b, axis))) <= tolerance * length(axisOf(a, axis)),
  );
  return axesAgree && length(subtract(pointAt(a, 4), pointAt(b, 4))) <= tolerance * size;
}

/**
 * The right-handed rotation about an axis of any length, in degrees.
 * @example const quarterTurn = rotationAbout([0, 1, 0], 90);
 */
export function rotationAbout(axis: Vec3, degrees: number): Rotation {
  return quat.setAxisAngle(newRotation(), normalize(axis, [1, 0, 0]), radians(degrees)) as Rotation;
}

/**
 * The shortest rotation between two directions.
 * @example degreesOf(rotationBetween([1, 0, 0], [0, 1, 0])); // about 90
 */
export function rotationBetween(from: Vec3, to: Vec3): Rotation {
  const a = normalize(from);
  const b = normalize(to);
  if (dot(a, b) < -0.999999) return rotationAbout(perpendicularTo(a), 180);
  const axis = cross(a, b);
  return quat.normalize(newRotation(), [axis[0], axis[1], axis[2], 1 + dot(a, b)]) as Rotation;
}

/**
 * The rotation that takes `from` to `to`, and `fromSide` as near to `toSide` as that allows.
 * @example rotationBetweenFrames([0, 1, 0], [0, 0, 1], boneAxis, bendAxis);
 */
export function rotationBetweenFrames(from: Vec3, fromSide: Vec3, to: Vec3, toSide: Vec3): Rotation {
  const frame = (along: Vec3, side: Vec3): Rotation => {
    const perpendicular = perpendicularTo(along, side);
    return quat.fromMat3(newRotation(), [...along, ...perpendicular, ...cross(along, perpendicular)]) as Rotation;
  };
  return multiplyRotations(frame(normalize(to), toSide), conjugate(frame(normalize(from), fromSide)));
}

/**
 * The quaternion product; the last acts first.
 * @example const rotation = multiplyRotations(swing, twist);
 */
export function multiplyRotations(...rotations: Rotation[]): Rotation {
  return rotations.reduce((product, next) => quat.multiply(newRotation(), product, next) as Rotation);
}

/**
 * The conjugate, which is the inverse of a unit quaternion.
 * @example const local = multiplyRotations(conjugate(parent), world);
 */
export const conjugate = (rotation: Rotation): Rotation => quat.conjugate(newRotation(), rotation) as Rotation;
/**
 * Spherical linear interpolation, from `a` at t = 0 to `b` at t = 1.
 * @example const half = slerp(NO_ROTATION, bend, 0.5);
 */
export const slerp = (a: Rotation, b: Rotation, t: number): Rotation => quat.slerp(newRotation(), a, b, t) as Rotation;
/**
 * Rotates a vector.
 * @example rotate(rotationAbout([0, 0, 1], 90), [1, 0, 0]); // about [0, 1, 0]
 */
export const rotate = (rotation: Rotation, vector: Vec3): Vec3 =>
  vec3.transformQuat(newVector(), vector, rotation) as unknown as Vec3;

/**
 * The angle of a rotation, from 0 to 180 degrees.
 * @example degreesOf(NO_ROTATION); // 0
 */
export function degreesOf(q: Rotation): number {
  return (360 / Math.PI) * Math.atan2(Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]), Math.abs(q[3]));
}

/**
 * The twist angle of the swing-twist decomposition about a unit axis, from -180 to 180 degrees.
 * @example twistOf(rotationAbout([0, 1, 0], 30), [0, 1, 0]); // about 30
 */
export function twistOf([x, y, z, w]: Rotation, axis: Vec3): number {
  return (360 / Math.PI) * Math.atan2(dot([x, y, z], axis) * (w < 0 ? -1 : 1), Math.abs(w));
}

/**
 * The matrix of a rotation about a pivot point.
 * @example rotationAround(bend, elbow.head);
 */
export function rotationAround(rotation: Rotation, pivot: Vec3): Matrix {
  return mat4.fromRotationTranslation(newMatrix(), rotation, subtract(pivot, rotate(rotation, pivot))) as Matrix;
}

/**
 * Whether a transform flattens space, so that it has no inverse.
 * @example isSingular(scaling([1, 0, 1])); // true
 */
export function isSingular(matrix: Matrix): boolean {
  const longest = Math.max(...[0, 1, 2].map((axis) => length(axisOf(matrix, axis))));
  return !(Math.abs(determinant(matrix)) > 1e-12 * longest ** 3);
}

import {
  axisOf,
  compose,
  conjugate,
  determinant,
  IDENTITY,
  type Matrix,
  multiplyRotations,
  type Rotation,
  rotate,
  rotationAbout,
  rotationMatrix,
  type Trs,
} from '../../core/transform.ts';
import { add, distance, ORIGIN, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { damaged } from '../limits.ts';
import type { FbxObject, FbxObjects } from './objects.ts';

const ORDERS = ['XYZ', 'XZY', 'YZX', 'YXZ', 'ZXY', 'ZYX'];

/** The properties of a model that clips animate. */
export const TRS_PROPERTIES = ['Lcl Translation', 'Lcl Rotation', 'Lcl Scaling'] as const;
/** The same, as tracks call them. */
export const TRS_PATHS = ['translation', 'rotation', 'scale'] as const;

/** Two vectors multiplied axis by axis, as a scale acts. */
export const product = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** The scale that undoes one. */
export const reciprocal = (a: Vec3): Vec3 => [1 / a[0], 1 / a[1], 1 / a[2]];

/**
 * The rotation of Euler angles. `order` lists the axes in the order in which they are applied.
 * @example const rotation = fromEuler([0, 90, 0]);
 */
export function fromEuler(degrees: Vec3, order: string = 'XYZ'): Rotation {
  const about = (step: number): Rotation => {
    const axis = 'XYZ'.indexOf(order[step]);
    return rotationAbout(axisOf(IDENTITY, axis), degrees[axis]);
  };
  return multiplyRotations(about(2), about(1), about(0));
}

/**
 * The Euler angles of a rotation in degrees, in the order XYZ. Of all that give it, they are the nearest to `near`.
 * @example const degrees = toEuler(rotationAbout([1, 0, 0], -170), [180, 0, 0]); // about [190, 0, 0]
 */
export function toEuler(rotation: Rotation, near: Vec3 = ORIGIN): Vec3 {
  const m = rotationMatrix(rotation);
  const angle = (sine: number, cosine: number): number => (180 / Math.PI) * Math.atan2(sine, cosine);
  const level = Math.hypot(m[0], m[1]);
  // In gimbal lock X and Z turn about one axis, so Z stays where it was. X is whatever Y and Z leave.
  const [y, z] = [angle(-m[2], level), level < 1e-6 ? near[2] : angle(m[1], m[0])];
  const rest = multiplyRotations(conjugate(fromEuler([0, y, z])), rotation);
  const x = 2 * angle(rest[0], rest[3]);
  const [first, second] = [
    [x, y, z],
    [x + 180, 180 - y, z + 180],
  ].map((angles) =>
    pointAt(
      angles.map((value, axis) => value + 360 * Math.round((near[axis] - value) / 360)),
      0,
    ),
  );
  return distance(first, near) <= distance(second, near) ? first : second;
}

/**
 * A vector property of a model, or its default.
 * @example const degrees = vectorOf(objects, model, 'PreRotation');
 */
export function vectorOf(objects: FbxObjects, model: FbxObject, name: string): Vec3 {
  return pointAt(objects.property(model, name) ?? (name.endsWith('Scaling') ? [1, 1, 1] : [0, 0, 0]), 0);
}

/**
 * A model's transform within its parent, as a function of the nine values of `TRS_PROPERTIES`: in the file's unit of
 * length, in degrees, and as factors. Its pre-rotation, post-rotation and rotation order count unless `RotationActive`
 * switches them off, which the first release (`asFirst`) did not heed.
 * @example const { rotation } = localTransformOf(objects, model, false)([0, 0, 0, 0, 90, 0, 1, 1, 1]);
 */
export function localTransformOf(
  objects: FbxObjects,
  model: FbxObject,
  asFirst: boolean,
): (values: readonly number[]) => Trs {
  const get = (name: string): Vec3 => vectorOf(objects, model, name);
  const number = (name: string): number | undefined => objects.property(model, name)?.[0];
  const isActive = asFirst || (number('RotationActive') !== 0 && !number('RotationSpaceForLimitOnly'));
  const order = isActive ? ORDERS[number('RotationOrder') ?? 0] : undefined;
  const [pre, post] = ['PreRotation', 'PostRotation'].map((name) => fromEuler(isActive ? get(name) : ORIGIN));
  const [rotationPivot, scalePivot] = [get('RotationPivot'), get('ScalingPivot')];
  const toRotationPivot = add(get('RotationOffset'), rotationPivot);
  const toScalePivot = subtract(add(get('ScalingOffset'), scalePivot), rotationPivot);
  return (values: readonly number[]): Trs => {
    const scale = pointAt(values, 2);
    const rotation = multiplyRotations(pre, fromEuler(pointAt(values, 1), order), conjugate(post));
    const origin = subtract(toScalePivot, product(scale, scalePivot));
    return { translation: add(add(pointAt(values, 0), toRotationPivot), rotate(rotation, origin)), rotation, scale };
  };
}

/**
 * Moves a model's mesh, but not its children.
 * @example const points = transformPoints(geometricMatrixOf(objects, model), stored);
 */
export function geometricMatrixOf(objects: FbxObjects, model: FbxObject): Matrix {
  const get = (name: string): Vec3 => vectorOf(objects, model, `Geometric${name}`);
  return compose({ translation: get('Translation'), rotation: fromEuler(get('Rotation')), scale: get('Scaling') });
}

/**
 * From the file's units and axes to metres with Y up.
 * @example const bind = multiply(worldMatrixOf(objects), transformLink);
 */
export function worldMatrixOf(objects: FbxObjects): Matrix {
  const metres = (objects.setting('UnitScaleFactor') ?? 1) / 100;
  const matrix: Matrix = IDENTITY.map((_, i) => Number(i === 15));
  ['CoordAxis', 'UpAxis', 'FrontAxis'].forEach((name, row) => {
    matrix[4 * (objects.setting(name) ?? row) + row] = metres * (objects.setting(`${name}Sign`) ?? 1);
  });
  if (matrix.length !== 16 || !(Math.abs(determinant(matrix)) > 0)) throw damaged('its unit or axes are not valid');
  return matrix;
}

import type { Matrix } from '../../core/transform.ts';
import {
  determinant,
  IDENTITY,
  invert,
  multiply,
  multiplyRotations,
  rotationAbout,
  rotationMatrix,
  scaling,
  translation,
} from '../../core/transform.ts';
import { pointAt, scale, type Vec3 } from '../../core/vector.ts';
import { damaged } from '../limits.ts';
import type { FbxObject, FbxObjects } from './objects.ts';

const ORDERS = ['XYZ', 'XZY', 'YZX', 'YXZ', 'ZXY', 'ZYX'];

/** The properties of a model that clips animate. */
export const TRS_PROPERTIES = ['Lcl Translation', 'Lcl Rotation', 'Lcl Scaling'] as const;
/** Values for those properties: in the file's unit of length, in degrees, and as factors. */
export type TrsValues = Partial<Record<(typeof TRS_PROPERTIES)[number], Vec3>>;

/** `order` lists the axes in the order in which they are applied. */
function euler(degrees: Vec3, order: string = 'XYZ'): Matrix {
  const axes = [...order].reverse().map((letter) => 'XYZ'.indexOf(letter));
  return rotationMatrix(
    multiplyRotations(
      ...axes.map((axis) => rotationAbout([Number(axis === 0), Number(axis === 1), Number(axis === 2)], degrees[axis])),
    ),
  );
}

/**
 * A vector property of a model, or its default.
 * @example const degrees = vectorOf(objects, model, 'PreRotation');
 */
export function vectorOf(objects: FbxObjects, model: FbxObject, name: string): Vec3 {
  return pointAt(objects.property(model, name) ?? (name.endsWith('Scaling') ? [1, 1, 1] : [0, 0, 0]), 0);
}

/**
 * A model's matrix within its parent, as a function of the three properties that clips move.
 * @example const local = localMatrixOf(objects, model)({ 'Lcl Rotation': [0, 90, 0] });
 */
export function localMatrixOf(objects: FbxObjects, model: FbxObject): (animated?: TrsValues) => Matrix {
  const get = (name: string): Vec3 => vectorOf(objects, model, name);
  const order = ORDERS[objects.property(model, 'RotationOrder')?.[0] ?? 0];
  const [rotationPivot, scalePivot] = [get('RotationPivot'), get('ScalingPivot')];
  const beforeRotation = multiply(
    translation(get('RotationOffset')),
    translation(rotationPivot),
    euler(get('PreRotation')),
  );
  const beforeScale = multiply(
    invert(euler(get('PostRotation'))),
    translation(scale(rotationPivot, -1)),
    translation(get('ScalingOffset')),
    translation(scalePivot),
  );
  const rest = TRS_PROPERTIES.map(get);
  return (animated: TrsValues = {}): Matrix => {
    const [position, angles, factors] = TRS_PROPERTIES.map((name, i) => animated[name] ?? rest[i]);
    return multiply(
      translation(position),
      beforeRotation,
      euler(angles, order),
      beforeScale,
      scaling(factors),
      translation(scale(scalePivot, -1)),
    );
  };
}

/**
 * Moves a model's mesh, but not its children.
 * @example const points = transformPoints(geometricMatrixOf(objects, model), stored);
 */
export function geometricMatrixOf(objects: FbxObjects, model: FbxObject): Matrix {
  const get = (name: string): Vec3 => vectorOf(objects, model, `Geometric${name}`);
  return multiply(translation(get('Translation')), euler(get('Rotation')), scaling(get('Scaling')));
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

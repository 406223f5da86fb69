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

export const MOVING = ['Lcl Translation', 'Lcl Rotation', 'Lcl Scaling'] as const;
export type Motion = Partial<Record<(typeof MOVING)[number], Vec3>>;

/** The order names the axis that turns first. */
function euler(degrees: Vec3, order: string = 'XYZ'): Matrix {
  const axes = [...order].reverse().map((letter) => 'XYZ'.indexOf(letter));
  return rotationMatrix(
    multiplyRotations(
      ...axes.map((axis) => rotationAbout([Number(axis === 0), Number(axis === 1), Number(axis === 2)], degrees[axis])),
    ),
  );
}

export function vectorOf(objects: FbxObjects, model: FbxObject, name: string): Vec3 {
  return pointAt(objects.property(model, name) ?? (name.endsWith('Scaling') ? [1, 1, 1] : [0, 0, 0]), 0);
}

/** A model's matrix within its parent, as a function of the three properties that clips move. */
export function localMatrixOf(objects: FbxObjects, model: FbxObject): (motion?: Motion) => Matrix {
  const get = (name: string): Vec3 => vectorOf(objects, model, name);
  const order = ORDERS[objects.property(model, 'RotationOrder')?.[0] ?? 0];
  const [turnPivot, scalePivot] = [get('RotationPivot'), get('ScalingPivot')];
  const beforeTurn = multiply(translation(get('RotationOffset')), translation(turnPivot), euler(get('PreRotation')));
  const beforeScale = multiply(
    invert(euler(get('PostRotation'))),
    translation(scale(turnPivot, -1)),
    translation(get('ScalingOffset')),
    translation(scalePivot),
  );
  const rest = MOVING.map(get);
  return (motion: Motion = {}): Matrix => {
    const [shift, turn, size] = MOVING.map((name, i) => motion[name] ?? rest[i]);
    return multiply(
      translation(shift),
      beforeTurn,
      euler(turn, order),
      beforeScale,
      scaling(size),
      translation(scale(scalePivot, -1)),
    );
  };
}

/** Moves a model's mesh, but not its children. */
export function geometricMatrixOf(objects: FbxObjects, model: FbxObject): Matrix {
  const get = (name: string): Vec3 => vectorOf(objects, model, `Geometric${name}`);
  return multiply(translation(get('Translation')), euler(get('Rotation')), scaling(get('Scaling')));
}

/** From the file's units and axes to metres with Y up. */
export function worldMatrixOf(objects: FbxObjects): Matrix {
  const metres = (objects.setting('UnitScaleFactor') ?? 1) / 100;
  const matrix: Matrix = IDENTITY.map((_, i) => Number(i === 15));
  ['CoordAxis', 'UpAxis', 'FrontAxis'].forEach((name, row) => {
    matrix[4 * (objects.setting(name) ?? row) + row] = metres * (objects.setting(`${name}Sign`) ?? 1);
  });
  if (matrix.length !== 16 || !(Math.abs(determinant(matrix)) > 0)) throw damaged('its unit or axes are not valid');
  return matrix;
}

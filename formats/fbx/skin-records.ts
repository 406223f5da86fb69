import type { Matrix } from '../../core/transform.ts';
import type { Skinning } from '../../rig/character.ts';
import { entries, record } from './builder.ts';
import { doubleField } from './pack.ts';
import type { FbxRecord } from './record.ts';

/** The weight of each control point that one joint holds. */
export type Column = ReadonlyMap<number, number>;

/**
 * The record that says how a skin is blended.
 * @example const type = skinningType(character.skinning);
 */
export function skinningType(skinning: Skinning | undefined): FbxRecord {
  return record('SkinningType', [skinning === 'dual-quaternion' ? 'DualQuaternion' : 'Linear']);
}

/**
 * The contents of a new skin deformer.
 * @example const skin = file.add('Deformer', label, 'Skin', skinRecords('linear'));
 */
export function skinRecords(skinning: Skinning | undefined): FbxRecord[] {
  // The misspelling is the format's.
  return [...entries({ Version: 101, Link_DeformAcuracy: doubleField(50) }), skinningType(skinning)];
}

/**
 * The arrays of a cluster. One that holds no point has none.
 * @example const arrays = weightRecords(new Map([[0, 1]]));
 */
export function weightRecords(column: Column): FbxRecord[] {
  return column.size === 0
    ? []
    : entries({ Indexes: Int32Array.from(column.keys()), Weights: Float64Array.from(column.values()) });
}

/**
 * The contents of a new cluster. `meshToJoint` is its inverse bind matrix, and `bind` is in the file's units and axes.
 * @example const cluster = file.add('Deformer', label, 'Cluster', clusterRecords(column, invert(bind), bind));
 */
export function clusterRecords(column: Column, meshToJoint: Matrix, bind: Matrix): FbxRecord[] {
  return [
    record('Version', [100]),
    record('UserData', ['', '']),
    ...weightRecords(column),
    ...entries({ Transform: Float64Array.from(meshToJoint), TransformLink: Float64Array.from(bind) }),
  ];
}

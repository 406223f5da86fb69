// Weights as they are stored, read and written without the package's own helpers, which merge and skip invalid entries.
import { range, sum } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { MISSING_JOINT } from '../../rig/weights.ts';

/** Gives each vertex the `[joint, value]` pairs that `rowAt` returns for its position, valid or not. */
export function withRows(character, rowAt) {
  const meshes = character.meshes.map((mesh) => {
    const rows = range(mesh.positions.length / 3).map((v) => rowAt(pointAt(mesh.positions, v)));
    const offsets = new Uint32Array(rows.length + 1);
    for (const [v, row] of rows.entries()) offsets[v + 1] = offsets[v] + row.length;
    const entries = rows.flat();
    const joints = new Uint16Array(entries.map(([joint]) => joint));
    return { ...mesh, weights: { offsets, joints, values: new Float32Array(entries.map(([, value]) => value)) } };
  });
  return { ...character, meshes };
}

export function rowOf({ offsets, joints, values }, vertex) {
  const row = [];
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) row.push([joints[i], values[i]]);
  return row;
}

/** Every vertex of every mesh, with its stored pairs. */
export const rowsOf = ({ meshes }) =>
  meshes.flatMap(({ name, positions, weights }) =>
    range(positions.length / 3).map((v) => ({ mesh: name, point: pointAt(positions, v), row: rowOf(weights, v) })),
  );

const isUsable = ([joint, value]) => value > 0 && value < Infinity && joint !== MISSING_JOINT;

const totalOf = (row) => sum(row.map(([, value]) => value));
export const heldBy = (row, joint) => totalOf(row.filter(([own]) => own === joint));

/** The pairs that mean something, each joint once, the strongest first; of equal ones, the lower joint. */
export function usable(row) {
  const kept = row.filter(isUsable);
  return [...new Set(kept.map(([joint]) => joint))]
    .map((joint) => [joint, heldBy(kept, joint)])
    .sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

export const normalised = (row) => row.map(([joint, value]) => [joint, value / totalOf(row)]);

export const sameRows = (a, b) =>
  a.length === b.length && a.every(([joint, value], i) => joint === b[i][0] && Object.is(value, b[i][1]));

/** The same joints in any order, with values within rounding. */
export const nearRows = (a, b) =>
  a.length === b.length && [...a, ...b].every(([joint]) => Math.abs(heldBy(a, joint) - heldBy(b, joint)) < 1e-5);

export const isValid = (row, limit = 4) =>
  row.length <= limit && usable(row).length === row.length && Math.abs(totalOf(row) - 1) < 1e-5;

/** The vertices whose weights differ from those of an earlier copy. */
export function tornCopies(vertices) {
  const first = new Map();
  return vertices.filter(({ mesh, point, row }) => {
    const key = `${mesh} ${point}`;
    if (!first.has(key)) first.set(key, row);
    return !sameRows(first.get(key), row);
  });
}

import { range } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { selectVertices } from '../../rig/select-vertices.ts';

/** A quad grid, whose points are given by fractions down and across. With `closed` its last column joins its first. */
export function gridShape(rows, columns, pointOf, closed = false) {
  const points = range(rows * columns).map((i) =>
    pointOf(Math.floor(i / columns) / (rows - 1), (i % columns) / (columns - (closed ? 0 : 1))),
  );
  const faces = range((rows - 1) * columns)
    .filter((i) => closed || i % columns < columns - 1)
    .map((i) => {
      const next = i - (i % columns) + ((i + 1) % columns);
      return [i, next, next + columns, i + columns];
    });
  return { points, faces };
}

/** A flared skirt for the sample humanoid, from its waist to above its knees. */
export const skirtShape = (lift = 0) =>
  gridShape(
    10,
    24,
    (down, round) => [
      (0.17 + lift + 0.08 * down) * Math.sin(2 * Math.PI * round),
      1.02 - 0.4 * down,
      (0.125 + lift + 0.08 * down) * Math.cos(2 * Math.PI * round),
    ],
    true,
  );

/** Four chains of two bones that lie in that skirt. */
export const SKIRT_JOINTS = range(4).flatMap((i) => {
  const at = (down) => skirtShape().points[24 * down + 6 * i];
  return [
    [`flap_${i}_a`, 'hips', at(2)],
    [`flap_${i}_b`, `flap_${i}_a`, at(5)],
  ];
});

/** The triangles of a mesh whose centres pass a test. */
export function cutMesh(mesh, name, keeps) {
  const kept = range(mesh.triangles.length / 3).filter((t) => {
    const corners = range(3).map((i) => pointAt(mesh.positions, mesh.triangles[3 * t + i]));
    return keeps(range(3).map((axis) => (corners[0][axis] + corners[1][axis] + corners[2][axis]) / 3));
  });
  const corners = kept.flatMap((t) => [...mesh.triangles.subarray(3 * t, 3 * t + 3)]);
  const local = new Map([...new Set(corners)].map((vertex, i) => [vertex, i]));
  return {
    ...selectVertices(mesh, [...local.keys()]),
    name,
    triangles: Uint32Array.from(corners, (vertex) => local.get(vertex)),
    triangleMaterials: new Uint16Array(kept.length),
  };
}

/** The L1 distance between two vertices of `verticesOf`. */
export const apart = (a, b) =>
  Object.keys({ ...a.weights, ...b.weights }).reduce(
    (total, bone) => total + Math.abs((a.weights[bone] ?? 0) - (b.weights[bone] ?? 0)),
    0,
  );

/** For each vertex of `first` that `second` has too, how far their weights are apart. */
export function seamGaps(first, second) {
  const byPlace = new Map(second.map((vertex) => [String(vertex.point), vertex]));
  return first.flatMap((vertex) =>
    byPlace.has(String(vertex.point)) ? apart(vertex, byPlace.get(String(vertex.point))) : [],
  );
}

/** The total weight of the bones whose names match, on a vertex of `verticesOf`. */
export const weightOn = ({ weights }, pattern) =>
  Object.keys(weights).reduce((total, bone) => total + (pattern.test(bone) ? weights[bone] : 0), 0);

import { range, sum } from '../../core/numbers.ts';
import { cross, dot, pointAt } from '../../core/vector.ts';
import { weldMeshes } from '../../rig/surface.ts';

/** How many directed edges of the stored triangles, once welded, lack an opposite. A closed, oriented mesh has none. */
export function unmatchedEdges({ meshes }) {
  const { weldedOf, meshStart } = weldMeshes(meshes);
  const uses = new Map();
  meshes.forEach(({ triangles }, mesh) => {
    for (const at of range(triangles.length)) {
      const next = at - (at % 3) + ((at + 1) % 3);
      const key = [at, next].map((corner) => weldedOf[meshStart[mesh] + triangles[corner]]).join();
      uses.set(key, (uses.get(key) ?? 0) + 1);
    }
  });
  return [...uses].filter(([key, count]) => uses.get(key.split(',').reverse().join()) !== count).length;
}

/** The signed volume of the stored triangles, in cubic metres. */
export function volumeOf({ meshes }) {
  return sum(
    meshes.flatMap(({ positions, triangles }) =>
      range(triangles.length / 3).map((t) => {
        const [a, b, c] = pointAt(triangles, t).map((v) => pointAt(positions, v));
        return dot(a, cross(b, c)) / 6;
      }),
    ),
  );
}

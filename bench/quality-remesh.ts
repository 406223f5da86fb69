// A character as a scanner or a generator would make it: one dense shell, with slivers, and with fingers that touch fused.

import { triTable } from 'three/addons/objects/MarchingCubes.js';
import { Analysis } from '../anatomy/analysis.ts';
import { clamp, range } from '../core/numbers.ts';
import { lerp, pointAt, type Vec3 } from '../core/vector.ts';
import { buildWeldedMesh, subMesh, type WeldedMesh } from '../geometry/welded-mesh.ts';
import { buildWeights } from '../rig/weights.ts';
import { addInterpolated } from '../solver/shared/sampling.ts';

/** The corners and edges of a cell, in the order of the table of Lorensen and Cline's cases. */
const CORNERS = [0, 1, 3, 2, 4, 5, 7, 6];
const EDGES = [...range(8).map((i) => [i, (i & 4) + ((i + 1) % 4)]), ...range(4).map((i) => [i, i + 4])];
/** The skin is this many cells outside the original, which is over a half so that no gap in it lets the outside in. */
const OFFSET = 0.55;

/** The outer offset surface of a mesh, by marching cubes of side `cell` metres. */
export function marchCubes(surface: WeldedMesh, low: Vec3, high: Vec3, cell: number): WeldedMesh {
  const counts = range(3).map((axis) => Math.ceil((high[axis] - low[axis]) / cell) + 7);
  const strides = [1, counts[0], counts[0] * counts[1]];
  const placeOf = (node: number): Vec3 =>
    range(3).map(
      (axis) => low[axis] + ((Math.floor(node / strides[axis]) % counts[axis]) - 2.87) * cell,
    ) as unknown as Vec3;
  // Flooded from a corner, so that what is never reached counts as inside. Far from the mesh, one query serves many nodes.
  const field = new Float32Array(strides[2] * counts[2]).fill(Number.NaN);
  const queue = new Int32Array(field.length);
  field[0] = OFFSET;
  for (let next = 0, end = 1; next < end; next++) {
    const from = queue[next];
    for (const step of strides.flatMap((stride) => [stride, -stride])) {
      const node = from + step;
      if (!Number.isNaN(field[node])) continue;
      field[node] =
        field[from] > 3 ? field[from] - 1 : (surface.bvh.nearest(placeOf(node))?.distance ?? 0) / cell - OFFSET;
      if (field[node] > 0) queue[end++] = node;
    }
  }
  const offsets = CORNERS.map((bits) => (bits & 1) + (bits & 2 ? strides[1] : 0) + (bits & 4 ? strides[2] : 0));
  const [points, triangles]: number[][] = [[], []];
  const pointOfEdge = new Map<number, number>();
  const pointOn = (a: number, b: number): number => {
    const key = 3 * Math.min(a, b) + strides.indexOf(Math.abs(a - b));
    if (!pointOfEdge.has(key)) {
      pointOfEdge.set(key, points.length / 3);
      points.push(...lerp(placeOf(a), placeOf(b), clamp(field[a] / (field[a] - field[b]), 0.01, 0.99)));
    }
    return pointOfEdge.get(key) as number;
  };
  for (let node = 0; node + offsets[6] < field.length; node++) {
    let inside = 0;
    for (let i = 0; i < 8; i++) if (!(field[node + offsets[i]] > 0)) inside |= 1 << i;
    for (let at = 16 * inside; triTable[at] >= 0; at++)
      triangles.push(pointOn(node + offsets[EDGES[triTable[at]][0]], node + offsets[EDGES[triTable[at]][1]]));
  }
  return buildWeldedMesh(Float64Array.from(points), Uint32Array.from(triangles));
}

/** The largest shell of a remesh with `cells` along the character's height, with the weights of the nearest point. */
export function remeshed({ character, surface, weights }: Analysis, cells: number): Analysis {
  const all = marchCubes(surface, surface.bounds.low, surface.bounds.high, surface.size / cells);
  const largest = all.shells.reduce((best, { area }, shell) => (area > all.shells[best].area ? shell : best), 0);
  const { positions, triangles, vertexCount } = subMesh(
    all,
    range(all.vertexCount).filter((v) => all.shellOf[v] === largest),
  );
  const mesh = {
    name: 'Remesh',
    node: character.meshes[0].node,
    positions,
    triangles,
    materials: [''],
    triangleMaterials: new Uint16Array(triangles.length / 3),
    weights: buildWeights(vertexCount, (row, v) => {
      const hit = surface.bvh.nearest(pointAt(positions, v));
      if (hit) addInterpolated(row, weights, surface.triangles, hit).limit(4).normalize();
    }),
  };
  return new Analysis({ ...character, meshes: [mesh], clips: [] });
}

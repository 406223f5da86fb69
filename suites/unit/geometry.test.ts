import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Vector3 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import { describe, expect, test } from 'vitest';
import { range, seededRandom, sum } from '../../core/numbers.ts';
import { distance, distanceToSegment, dot, normalize, pointAt } from '../../core/vector.ts';
import { Bvh } from '../../geometry/bvh.ts';
import { SolveError, solveSparse } from '../../geometry/cholesky.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import { cotangentLaplacian } from '../../geometry/laplacian.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { factorSymbolically } from '../../geometry/symbolic-factor.ts';
import { voxelise } from '../../geometry/voxels.ts';
import { weld } from '../../geometry/weld.ts';
import { buildWeldedMesh } from '../../geometry/welded-mesh.ts';
import { triangulate } from '../../samples/assemble.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { maxOf, tubeShape } from '../support/shapes.ts';

const patchOf = (shape) => buildWeldedMesh(Float64Array.from(shape.points.flat()), triangulate(shape));
const ball = () => meltCapsules([[[0, 0, 0], [0, 0, 0], 1, 1]], 0.1, 0.12);
const random = seededRandom(7);
const somewhere = () => [0, 1, 2].map(() => 4 * random() - 2);

function times({ offsets, neighbours, diagonal, values }, x) {
  return [...diagonal].map(
    (own, v) =>
      own * x[v] +
      sum(range(offsets[v + 1] - offsets[v]).map((i) => values[offsets[v] + i] * x[neighbours[offsets[v] + i]])),
  );
}

describe('the cotangent Laplacian', () => {
  test('gives the area of a tube as the energy of its height', () => {
    const { positions, topology, totalArea, vertexCount } = patchOf(tubeShape());
    const height = range(vertexCount).map((v) => positions[3 * v + 1]);
    const laplacian = cotangentLaplacian(positions, topology);
    expect(sum(times(laplacian, height).map((value, v) => value * height[v]))).toBeCloseTo(totalArea, 9);
    expect(
      maxOf(
        times(
          laplacian,
          height.map(() => 1),
        ).map(Math.abs),
      ),
    ).toBeLessThan(1e-12);
  });

  test('stays finite on a triangle with no area', () => {
    const { positions, topology } = patchOf({
      points: [
        [0, 0, 0],
        [1, 0, 0],
        [2, 0, 0],
        [1, 1, 0],
      ],
      faces: [
        [0, 1, 2],
        [0, 2, 3],
      ],
    });
    expect(cotangentLaplacian(positions, topology).values.every(Number.isFinite)).toBe(true);
  });
});

describe('the sparse Cholesky', () => {
  const { positions, topology, vertexCount } = patchOf(ball());
  const laplacian = cotangentLaplacian(positions, topology);

  test.each([
    [0.01, 0, 1e-9],
    [3, 1e-3, 0.02],
  ])('solves 19 sides with a hold of %d and a floor of %d', (hold, floor, residual) => {
    const matrix = { ...laplacian, diagonal: laplacian.diagonal.map((value) => value + hold) };
    const rows = range(19).map(() => Math.floor(random() * vertexCount));
    const solved = rows.map(() => new Float64Array(vertexCount));
    const found = solveSparse(matrix, { rows, columns: range(19), values: rows.map(() => 1) }, floor);
    for (const i of range(found.rows.length)) solved[found.columns[i]][found.rows[i]] = found.values[i];
    const errors = solved.flatMap((x, column) =>
      times(matrix, x).map((value, v) => Math.abs(value - Number(v === rows[column]))),
    );
    expect(maxOf(errors)).toBeLessThan(residual);
  });

  test('fills far less than a band would', () => {
    const grid = patchOf(tubeShape({ rings: 120, sides: 120 }));
    expect(factorSymbolically(grid.topology).panelStart.at(-1) / grid.vertexCount).toBeLessThan(80);
  });

  test('refuses a matrix that is not positive definite', () => {
    expect(() =>
      solveSparse(
        { ...laplacian, diagonal: laplacian.diagonal.map((value) => value - 1) },
        { rows: [0], columns: [0], values: [1] },
        0,
      ),
    ).toThrow(SolveError);
  });
});

describe('fast queries agree with slow ones', () => {
  const positions = Float32Array.from(
    range(300).flatMap(() => {
      const centre = somewhere();
      return range(9).map((i) => centre[i % 3] + random() - 0.5);
    }),
  );
  const triangles = Uint32Array.from(range(900));
  const oracle = new MeshBVH(new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3)));
  const tree = new Bvh({ positions, triangles });

  test('rays and nearest points', () => {
    for (const from of range(400).map(somewhere)) {
      const toward = normalize(somewhere());
      expect(tree.cast(from, toward)?.distance ?? -1).toBeCloseTo(
        oracle.raycastFirst(new Ray(new Vector3(...from), new Vector3(...toward)), DoubleSide)?.distance ?? -1,
        3,
      );
      expect(tree.nearest(from).distance).toBeCloseTo(oracle.closestPointToPoint(new Vector3(...from)).distance, 4);
    }
  });

  test('nearest vertices and segments', () => {
    const points = new KdTree(positions, range(900));
    const segments = range(13).map(() => ({ head: somewhere(), tail: somewhere() }));
    const set = new SegmentSet(segments);
    for (const from of range(100).map(somewhere)) {
      const slow = range(900).sort(
        (a, b) => distance(from, pointAt(positions, a)) - distance(from, pointAt(positions, b)),
      );
      expect(points.nearest(from, 5).map(({ index }) => index)).toEqual(slow.slice(0, 5));
      expect(set.measure(from)).toBeCloseTo(
        Math.min(...segments.map(({ head, tail }) => distanceToSegment(from, head, tail))),
        4,
      );
    }
  });
});

describe('welding', () => {
  const count = (points, corners) =>
    weld(
      { positions: Float64Array.from(points.flat()), triangles: Uint32Array.from(corners) },
      1e-5,
      new Uint32Array(points.length),
    ).firstCopy.length;

  test('joins a triangle soup', () => {
    const shape = ball();
    const soup = [...triangulate(shape)].map((vertex) => shape.points[vertex]);
    expect(count(soup, range(soup.length))).toBe(shape.points.length);
  });

  test('joins a seam but not closed lips', () => {
    const pair = (wing) => count([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [1, 0, 0], wing], range(6));
    expect([pair([0, -1, 0]), pair([0, 0, 1]), pair([0, 1, 0.05])]).toEqual([4, 4, 6]);
  });

  test('leaves closed parts that touch apart', () => {
    const tetrahedron = [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2];
    const base = [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
    ];
    expect(
      count([...base, [0, 0, 1], ...base, [0, 0, -1]], [...tetrahedron, ...tetrahedron.map((corner) => corner + 4)]),
    ).toBe(8);
  });
});

test('a surface faces outward whatever its winding', () => {
  const shape = ball();
  const { positions, normals, vertexCount } = patchOf({
    ...shape,
    faces: shape.faces.map((face) => (random() < 0.7 ? [...face].reverse() : face)),
  });
  expect(range(vertexCount).every((v) => dot(pointAt(normals, v), pointAt(positions, v)) > 0.9)).toBe(true);
});

test('voxels fill a ball that has a hole in it', () => {
  const shape = ball();
  const { solid, cell } = voxelise(
    patchOf({ ...shape, faces: shape.faces.filter((face) => shape.points[face[0]][1] < 0.95) }),
    64,
  );
  expect((sum(solid) * cell ** 3) / ((4 * Math.PI) / 3)).toBeCloseTo(1.05, 1);
});

test('missing faces do not make a shell open, but a rim does', () => {
  const shape = ball();
  const pitted = patchOf({ ...shape, faces: shape.faces.filter((_, face) => face % 97 !== 0) });
  expect([pitted.topology.edgeUses.includes(1), pitted.shells[0].openness]).toEqual([true, 0]);
  expect(patchOf(tubeShape({ rings: 2 })).shells[0].openness).toBe(0.5);
});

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

  test('weights each edge by half the cotangent opposite it, which is negative at an obtuse corner', () => {
    const { positions, topology } = patchOf({
      points: [
        [0, 0, 0],
        [4, 0, 0],
        [1, 1, 0],
      ],
      faces: [[0, 1, 2]],
    });
    // The cotangents at the three corners are 1, 3 and -1/2.
    expect(times(cotangentLaplacian(positions, topology), [1, 0, 0])).toEqual(
      [1.25, 0.25, -1.5].map((value) => expect.closeTo(value, 9)),
    );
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

  test('finds a solution of both signs, from a side whose entries repeat', () => {
    const matrix = { ...laplacian, diagonal: laplacian.diagonal.map((value) => value + 0.1) };
    const known = range(vertexCount).map((v) => Math.cos(v));
    const halves = times(matrix, known).map((value) => value / 2);
    const rows = [...range(vertexCount), ...range(vertexCount)];
    const found = solveSparse(matrix, { rows, columns: rows.map(() => 0), values: [...halves, ...halves] }, 0);
    expect(found.rows.length).toBe(vertexCount);
    expect(maxOf([...found.rows].map((v, i) => Math.abs(found.values[i] - known[v])))).toBeLessThan(1e-9);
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

describe('queries on three stacked triangles', () => {
  // At heights 0, 1 and 2, each a group of its own, and facing up.
  const tree = new Bvh(
    {
      positions: Float64Array.from(range(3).flatMap((z) => [0, 0, z, 10, 0, z, 0, 10, z])),
      triangles: Uint32Array.from(range(9)),
    },
    range(9).map((v) => Math.floor(v / 3)),
  );
  const FROM = [2, 3, 2.5];
  const hitOn = (triangle) =>
    triangle === undefined
      ? undefined
      : expect.objectContaining({
          triangle,
          distance: expect.closeTo(2.5 - triangle, 4),
          u: expect.closeTo(0.2, 4),
          v: expect.closeTo(0.3, 4),
        });

  test.each([
    [{}, 2],
    [{ far: 0.51 }, 2],
    [{ far: 0.49 }, undefined],
    [{ skipGroup: 2 }, 1],
    [{ onlyGroup: 0 }, 0],
    [{ onlyGroup: 0, far: 2 }, undefined],
  ])('a ray and the nearest point with %j find %s', (query, triangle) => {
    expect([tree.cast(FROM, [0, 0, -1], query), tree.nearest(FROM, query)]).toEqual([hitOn(triangle), hitOn(triangle)]);
  });

  test.each([
    [{ near: 0.6 }, 1],
    [{ skipVertex: 7 }, 1],
    [{ facing: 'front' }, 2],
    [{ facing: 'back' }, undefined],
  ])('a ray with %j finds %s', (query, triangle) => {
    expect(tree.cast(FROM, [0, 0, -1], query)).toEqual(hitOn(triangle));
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

  test('joins copies that lie within the tolerance of each other, and no others', () => {
    const shape = ball();
    const corners = [...triangulate(shape)];
    const shaken = corners.map((vertex) => shape.points[vertex].map((value) => value + 0.9e-5 * random()));
    expect(count(shaken, range(corners.length))).toBe(shape.points.length);
    const across = (gap) =>
      count(
        [
          [0, 0, 0],
          [1, 0, 0],
          [0, 1, 0],
          [0, 0, gap],
          [1, 0, gap],
          [0, -1, 0],
        ],
        range(6),
      );
    expect([across(0.9e-5), across(1.1e-5)]).toEqual([4, 6]);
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

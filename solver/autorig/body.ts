// Separates the body from its props, and finds its planes of symmetry.

import type { Analysis } from '../../anatomy/analysis.ts';
import { wordsOf } from '../../anatomy/names.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { type Plane, reflect } from '../../anatomy/skeleton/symmetry.ts';
import { inputError } from '../../core/errors.ts';
import { maxBy } from '../../core/numbers.ts';
import { fromAxes, invert, type Matrix, transformPoints } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import {
  addScaled,
  cross,
  dot,
  lerp,
  mean,
  normalize,
  ORIGIN,
  pointAt,
  reject,
  scale,
  subtract,
} from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { interpolateAt } from '../../geometry/bvh.ts';
import { indicesOfKeys, previousCorner, type TriangleMesh } from '../../geometry/topology.ts';
import { subMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';

const PROP_NAMES = /\b(sword|shield|axe|gun|rifle|weapon|prop|staff|spear|dagger|hammer|cape|cloak)s?\b/;
const SAMPLES = 600;
/** A point is symmetric if its reflection is within this fraction of the body's size from the surface. */
const MATCH = 0.02;
const LEAST_SYMMETRY = 0.6;

/**
 * The welded mesh without stray meshes, and without those named as props or capes.
 * @example const body = bodyOf(new Analysis(character));
 */
export function bodyOf({ character: { meshes }, surface }: Analysis): WeldedMesh {
  const near = meshes.map((_, mesh) => !surface.strayMeshes.includes(mesh));
  const worn = meshes.map(({ name }, mesh) => near[mesh] && !PROP_NAMES.test(wordsOf(name).join(' ')));
  const own = indicesOfKeys(surface.meshOf, worn);
  const body = subMesh(surface, own.length > 0.2 * surface.vertexCount ? own : indicesOfKeys(surface.meshOf, near));
  if (!(body.totalArea > 0)) throw inputError('not-applicable', 'It has no mesh to rig.');
  return body;
}

/** Points spread evenly by area. */
function samplesOf({ positions, triangles, triangleAreas, totalArea }: WeldedMesh): Vec3[] {
  const samples: Vec3[] = [];
  let passed = 0;
  triangleAreas.forEach((area, triangle) => {
    for (passed += area; samples.length + 0.5 < (SAMPLES * passed) / totalArea; )
      samples.push(interpolateAt(positions, triangles, { triangle, u: 1 / 3, v: 1 / 3 }));
  });
  return samples;
}

function mirrorPointOn(body: WeldedMesh, point: Vec3, plane: Plane, far: number): Vec3 | undefined {
  const hit = body.bvh.nearest(reflect(point, plane), { far });
  return hit && interpolateAt(body.positions, body.triangles, hit);
}

/**
 * Fits a mirror plane by ICP: each round bisects the pairs of samples and their mirror points. With `up`, it may rotate
 * about that.
 */
function fitMirrorPlane(
  body: WeldedMesh,
  { left: start, centre: near }: BodyFrame,
  up?: Vec3,
): Plane & { symmetry: number } {
  const { size, centre: middle } = boundsOf(body.positions);
  const samples = samplesOf(body);
  let plane = { normal: start, centre: near };
  const pairsWithin = (far: number): Vec3[][] =>
    samples.flatMap((point) =>
      [mirrorPointOn(body, point, plane, far)].flatMap((image) => (image ? [[point, image]] : [])),
    );
  for (const reach of [2, 1, 1, 1, 0.5, 0.5, 0.25, 0.25]) {
    const pairs = pairsWithin(reach * MATCH * size);
    const offsets = pairs.map(([point, image]) => subtract(point, image));
    const across = offsets.reduce((total, offset) => addScaled(total, offset, dot(offset, plane.normal)), ORIGIN);
    if (pairs.length > 0)
      plane = {
        normal: up ? normalize(reject(across, up), plane.normal) : start,
        centre: mean(pairs.map(([point, image]) => lerp(point, image, 0.5))),
      };
  }
  // Stray details pull the plane off a little, so the origin or the middle is taken if it fits better.
  const exactly = (centre: Vec3): number =>
    samples.filter((point) => mirrorPointOn(body, point, { ...plane, centre }, 1e-4 * size)).length;
  const tidy = [ORIGIN, middle].filter(
    (centre) => Math.abs(dot(subtract(centre, plane.centre), plane.normal)) < MATCH * size,
  );
  const centre = maxBy([plane.centre, ...tidy], exactly) as Vec3;
  plane = {
    ...plane,
    centre: addScaled(plane.centre, plane.normal, dot(subtract(centre, plane.centre), plane.normal)),
  };
  return {
    ...plane,
    symmetry: (pairsWithin(MATCH * size).length + 0.1 * pairsWithin(0.1 * MATCH * size).length) / samples.length,
  };
}

/**
 * A frame moved exactly onto the body's mirror plane, if it has one near there. A frame along the axes is not turned.
 * @example const exact = onMirrorPlane(body, frame);
 */
export function onMirrorPlane(body: WeldedMesh, frame: BodyFrame): BodyFrame {
  const isSquare = frame.left.some((component) => Math.abs(component) > 1 - 1e-9);
  const { normal, centre, symmetry } = fitMirrorPlane(body, frame, isSquare ? undefined : frame.up);
  if (symmetry < LEAST_SYMMETRY) return frame;
  return { up: frame.up, left: normal, forward: cross(normal, frame.up), centre: scale(normal, dot(centre, normal)) };
}

/**
 * Removes the shells that have neither a mirror image nor a twin of the same area on the other side: an axe, a pouch, one shoulder pad.
 * @example const symmetric = withoutOneSided(body, plane);
 */
export function withoutOneSided(body: WeldedMesh, plane: Plane): WeldedMesh {
  const far = 1.5 * MATCH * boundsOf(body.positions).size;
  const [tried, matched] = [body.shells.map(() => 0), body.shells.map(() => 0)];
  for (let v = 0; v < body.vertexCount; v++) {
    const shell = body.shellOf[v];
    if (v % Math.ceil(body.shells[shell].vertexCount / 100) > 0) continue;
    tried[shell] += body.areas[v];
    if (mirrorPointOn(body, pointAt(body.positions, v), plane, far)) matched[shell] += body.areas[v];
  }
  const sides = body.shells.map(() => 0);
  for (let v = 0; v < body.vertexCount; v++)
    sides[body.shellOf[v]] += body.areas[v] * dot(subtract(pointAt(body.positions, v), plane.centre), plane.normal);
  const byArea = [...body.shells.keys()].sort((a, b) => body.shells[a].area - body.shells[b].area);
  const twinned = new Set(
    byArea.filter((shell, i) =>
      byArea
        .slice(Math.max(0, i - 8), i + 9)
        .some(
          (other) =>
            sides[shell] * sides[other] < 0 && Math.abs(body.shells[other].area / body.shells[shell].area - 1) < 0.01,
        ),
    ),
  );
  return subMesh(
    body,
    indicesOfKeys(
      body.shellOf,
      body.shells.map(
        ({ area }, shell) => area > 0.3 * body.totalArea || twinned.has(shell) || matched[shell] >= 0.6 * tried[shell],
      ),
    ),
  );
}

/**
 * The matrix from body space, which has X to the character's left, Y up and Z forward.
 * @example const world = transformPoint(bodyToWorld(frame), point);
 */
export function bodyToWorld({ left, up, forward, centre }: BodyFrame): Matrix {
  return fromAxes(left, up, forward, centre);
}

/**
 * A copy of a mesh in body space.
 * @example const upright = inBodySpace(body, frame);
 */
export function inBodySpace({ positions, triangles }: TriangleMesh, frame: BodyFrame): TriangleMesh {
  return { positions: transformPoints(invert(bodyToWorld(frame)), positions), triangles };
}

/**
 * The mirror image of a point in body space.
 * @example flipped([1, 2, 3]); // [-1, 2, 3]
 */
export const flipped = ([x, y, z]: Vec3): Vec3 => [-x, y, z];

/**
 * Leaves out the shells that hang across both legs and do not go on to the head, as a skirt or a robe does.
 * @example const withBareLegs = withoutSkirts(body, frame);
 */
export function withoutSkirts(body: WeldedMesh, frame: BodyFrame): WeldedMesh {
  const { positions, triangles } = inBodySpace(body, frame);
  const { low, high } = boundsOf(positions);
  const relativeHeight = (vertex: number): number => (positions[3 * vertex + 1] - low[1]) / (high[1] - low[1]);
  const [spansLegs, hasHead] = [body.shells.map(() => false), body.shells.map(() => false)];
  triangles.forEach((from, corner) => {
    const to = triangles[previousCorner(corner)];
    spansLegs[body.shellOf[from]] ||= relativeHeight(from) < 0.3 && positions[3 * from] * positions[3 * to] <= 0;
    hasHead[body.shellOf[from]] ||= relativeHeight(from) > 0.9;
  });
  return subMesh(
    body,
    indicesOfKeys(
      body.shellOf,
      spansLegs.map((spans, shell) => !spans || hasHead[shell]),
    ),
  );
}

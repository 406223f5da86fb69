// The measures that run over every edge, triangle or vertex of a pose. They skip what moves rigidly.
import { previousCorner } from '../geometry/topology';
import { Bytes, Doubles, Floats, Ints, Joints, Kept, uninitialised, zeros } from '../runtime/list';

/** One measure: by joint its sum, its highest value and the vertex of that or -1; its value at each vertex; the edges over a limit. */
@unmanaged
export class TalliedField {
  sums!: Doubles;
  peaks!: Doubles;
  peakVertices!: Ints;
  field!: Floats;
  edges!: Ints;
}

/** All that the measures read of a vertex, in half a cache line. Each coordinate is there at rest and posed. */
@unmanaged
export class PosedVertex {
  restX!: f32;
  x!: f32;
  restY!: f32;
  y!: f32;
  restZ!: f32;
  z!: f32;
  joint!: i32;
  isJudged!: i32;
}

/** An edge from a to b, and the far corners of its triangles a-b-c and b-a-d. Unless it has just two, those repeat a. */
@unmanaged
export class WingedEdge {
  a!: i32;
  b!: i32;
  c!: i32;
  d!: i32;
}

let vertices: Floats = changetype<Floats>(0);
export let triangles: Ints = changetype<Ints>(0);
let edges: Ints = changetype<Ints>(0);
let edgeAreas: Doubles = changetype<Doubles>(0);
/** For each vertex, the number of the rigid body that it moves with, or -1. */
export let bodies: Ints = changetype<Ints>(0);
/** The edges whose four vertices are not one rigid body in this pose. */
let movedEdges: Ints = changetype<Ints>(0);
let movedCount: i32 = 0;
let jointCount: i32 = 0;

/** The record of a vertex. */
export function vertexAt(v: i32): PosedVertex {
  return vertices.record<PosedVertex>(v);
}

/** One coordinate of a vertex in the pose. */
export function posed(v: i32, axis: i32): f64 {
  return load<f32>(changetype<usize>(vertexAt(v)) + 8 * axis, 4);
}

/**
 * Chooses the mesh that the other kernels here measure, and the arrays in which they keep it and its pose.
 * @example arena.kernels.useDeformedMesh(vertices, triangles, wingedEdges, edgeAreas, bodies, movedEdges, 65);
 */
export function useDeformedMesh(
  posedVertices: Kept<Floats>,
  meshTriangles: Kept<Ints>,
  wingedEdges: Kept<Ints>,
  areasOfEdges: Kept<Doubles>,
  rigidBodies: Kept<Ints>,
  roomForEdges: Kept<Ints>,
  count: i32,
): void {
  vertices = posedVertices;
  triangles = meshTriangles;
  edges = wingedEdges;
  edgeAreas = areasOfEdges;
  bodies = rigidBodies;
  movedEdges = roomForEdges;
  jointCount = count;
}

/**
 * Fills in the vertices and the edges at rest.
 * @example arena.kernels.setRestPose(rest, judged, jointOf, edges, edgeCorners, edgeUses);
 */
export function setRestPose(
  rest: Floats,
  judged: Bytes,
  jointOf: Joints,
  ends: Ints,
  corners: Ints,
  uses: Bytes,
): void {
  for (let v = 0; v < judged.length; v++) {
    const vertex = vertexAt(v);
    vertex.restX = rest[3 * v];
    vertex.restY = rest[3 * v + 1];
    vertex.restZ = rest[3 * v + 2];
    vertex.joint = jointOf[v];
    vertex.isJudged = judged[v];
  }
  for (let i = 0; i < uses.length; i++) {
    const edge = edges.record<WingedEdge>(i);
    edge.a = ends[2 * i];
    edge.b = ends[2 * i + 1];
    edge.c = uses[i] == 2 ? triangles[previousCorner(corners[2 * i])] : edge.a;
    edge.d = uses[i] == 2 ? triangles[previousCorner(corners[2 * i + 1])] : edge.a;
  }
}

/** An empty tally, with a field of this length and room for so many edges. */
export function newTally(fieldLength: i32, edgeRoom: i32): TalliedField {
  const tally = new TalliedField();
  tally.sums = zeros<f64>(jointCount);
  tally.peaks = zeros<f64>(jointCount);
  tally.peakVertices = uninitialised<i32>(jointCount).fill(-1);
  tally.field = zeros<f32>(fieldLength);
  tally.edges = uninitialised<i32>(edgeRoom);
  return tally;
}

/** Adds `amount` to the sum of a vertex's joint, and keeps `value` if it is that joint's peak. */
export function addToTally(tally: TalliedField, vertex: i32, amount: f64, value: f64): void {
  const joint = vertexAt(vertex).joint;
  tally.sums[joint] += amount;
  if (value <= tally.peaks[joint]) return;
  tally.peaks[joint] = value;
  tally.peakVertices[joint] = vertex;
}

/** The rest and the posed value of one coordinate, side by side, so that one operation serves both. */
function both(v: i32, axis: i32): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(changetype<usize>(vertexAt(v)) + 8 * axis));
}

function crossTerm(a: v128, b: v128, c: v128, d: v128): v128 {
  return f64x2.sub(f64x2.mul(a, b), f64x2.mul(c, d));
}

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return f64x2.add(f64x2.add(f64x2.mul(ax, bx), f64x2.mul(ay, by)), f64x2.mul(az, bz));
}

/**
 * Takes the points of a pose. Vertices that move as one rigid body get the same number, and one that blends several
 * motions gets -1.
 * @example arena.kernels.setPose(points, offsets, joints, values, bodyOfJoint);
 */
export function setPose(points: Floats, offsets: Ints, joints: Joints, values: Floats, bodyOf: Ints): void {
  for (let v = 0, end = bodies.length; v < end; v++) {
    const vertex = vertexAt(v);
    vertex.x = points[3 * v];
    vertex.y = points[3 * v + 1];
    vertex.z = points[3 * v + 2];
    let body = 0;
    if (offsets[v] < offsets[v + 1] && vertex.isJudged) {
      body = bodyOf[joints[offsets[v]]];
      let total = 0.0;
      for (let i = offsets[v]; i < offsets[v + 1]; i++) {
        if (bodyOf[joints[i]] != body) body = -1;
        total += values[i];
      }
      if (!(abs(total - 1) < 1e-3)) body = -1;
    }
    bodies[v] = body;
  }
  const bodyAt = bodies;
  const moved = movedEdges;
  let found = 0;
  for (let i = 0, end = moved.length, all = edges; i < end; i++) {
    const edge = all.record<WingedEdge>(i);
    const body = bodyAt[edge.a];
    moved[found] = i;
    found += <i32>(((body >> 31) | (body ^ bodyAt[edge.b]) | (body ^ bodyAt[edge.c]) | (body ^ bodyAt[edge.d])) != 0);
  }
  movedCount = found;
}

/** ln(a / b). Most edges hardly change, and for those a short series of 2 artanh is exact to double precision. */
function logOfRatio(a: f64, b: f64): f64 {
  const t = (a - b) / (a + b);
  if (!(abs(t) < 0.06)) return Math.log(a / b);
  const s = t * t;
  return t * (2 + s * (2.0 / 3 + s * (2.0 / 5 + s * (2.0 / 7 + s * (2.0 / 9 + s * (2.0 / 11))))));
}

/** The angle of (x, y) for y ≥ 0. Most edges hardly fold, and for those a short series is exact to double precision. */
function angleOf(y: f64, x: f64): f64 {
  if (!(y < 0.06 * x)) return Math.atan2(y, x);
  const t = y / x;
  const s = t * t;
  return t * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * (1.0 / 9 - s * (1.0 / 11))))));
}

/**
 * Tallies area × ln(ratio)² of the edges' lengths, and lists those that pass both `tornRatio` and `tornGrowth`.
 * @example const { sums, edges } = arena.kernels.tallyStretch(1e-5, 5, 0.004);
 */
export function tallyStretch(shortest: f64, tornRatio: f64, tornGrowth: f64): TalliedField {
  const tally = newTally(bodies.length, movedCount);
  const field = tally.field;
  let torn = 0;
  for (let i = 0; i < movedCount; i++) {
    const edge = movedEdges[i];
    const a = edges.record<WingedEdge>(edge).a;
    const b = edges.record<WingedEdge>(edge).b;
    if ((bodies[a] >= 0 && bodies[a] == bodies[b]) || !vertexAt(a).isJudged) continue;
    const x = f64x2.sub(both(a, 0), both(b, 0));
    const y = f64x2.sub(both(a, 1), both(b, 1));
    const z = f64x2.sub(both(a, 2), both(b, 2));
    const lengths = f64x2.pmax(f64x2.sqrt(dot(x, y, z, x, y, z)), f64x2.splat(shortest));
    const before = f64x2.extract_lane(lengths, 0);
    const after = f64x2.extract_lane(lengths, 1);
    const strain = inline.always(logOfRatio(after, before));
    inline.always(addToTally(tally, a, edgeAreas[edge] * strain * strain, after / before));
    field[a] = select<f32>(<f32>strain, field[a], abs(strain) > abs(field[a]));
    field[b] = select<f32>(<f32>strain, field[b], abs(strain) > abs(field[b]));
    if (after > tornRatio * before && after - before > tornGrowth) tally.edges[torn++] = edge;
  }
  tally.edges.truncate(torn);
  return tally;
}

/**
 * The volume that the cone between each joint and its skin loses. `pivots` has each joint's x, y and z, at rest and posed
 * in turn.
 * @example const lost = arena.kernels.tallyVolume(pivots);
 */
export function tallyVolume(pivots: Doubles): Doubles {
  const lost = zeros<f64>(jointCount);
  for (let first = 0, end = triangles.length; first < end; first += 3) {
    const a = triangles[first];
    const b = triangles[first + 1];
    const c = triangles[first + 2];
    if ((bodies[a] >= 0 && bodies[a] == bodies[b] && bodies[a] == bodies[c]) || !vertexAt(a).isJudged) continue;
    const ax = both(a, 0);
    const ay = both(a, 1);
    const az = both(a, 2);
    const ex = f64x2.sub(both(b, 0), ax);
    const ey = f64x2.sub(both(b, 1), ay);
    const ez = f64x2.sub(both(b, 2), az);
    const fx = f64x2.sub(both(c, 0), ax);
    const fy = f64x2.sub(both(c, 1), ay);
    const fz = f64x2.sub(both(c, 2), az);
    const nx = crossTerm(ey, fz, ez, fy);
    const ny = crossTerm(ez, fx, ex, fz);
    const nz = crossTerm(ex, fy, ey, fx);
    for (let corner = first; corner < first + 3; corner++) {
      const joint = vertexAt(triangles[corner]).joint;
      const x = f64x2.sub(ax, pivots.vector(3 * joint));
      const y = f64x2.sub(ay, pivots.vector(3 * joint + 1));
      const z = f64x2.sub(az, pivots.vector(3 * joint + 2));
      const sixfold = dot(x, y, z, nx, ny, nz);
      lost[joint] += f64x2.extract_lane(sixfold, 0) - f64x2.extract_lane(sixfold, 1);
    }
  }
  for (let joint = 0; joint < jointCount; joint++) lost[joint] /= 18;
  return lost;
}

/** The change of the dihedral angle between the triangles a-b-c and b-a-d, from 0 to π. */
function foldOf(a: i32, b: i32, c: i32, d: i32): f64 {
  const x = both(a, 0);
  const y = both(a, 1);
  const z = both(a, 2);
  const ex = f64x2.sub(both(b, 0), x);
  const ey = f64x2.sub(both(b, 1), y);
  const ez = f64x2.sub(both(b, 2), z);
  const cx = f64x2.sub(both(c, 0), x);
  const cy = f64x2.sub(both(c, 1), y);
  const cz = f64x2.sub(both(c, 2), z);
  const dx = f64x2.sub(both(d, 0), x);
  const dy = f64x2.sub(both(d, 1), y);
  const dz = f64x2.sub(both(d, 2), z);
  const nx = crossTerm(ey, cz, ez, cy);
  const ny = crossTerm(ez, cx, ex, cz);
  const nz = crossTerm(ex, cy, ey, cx);
  const sines = f64x2.mul(dot(nx, ny, nz, dx, dy, dz), f64x2.sqrt(dot(ex, ey, ez, ex, ey, ez)));
  const cosines = dot(nx, ny, nz, crossTerm(dy, ez, dz, ey), crossTerm(dz, ex, dx, ez), crossTerm(dx, ey, dy, ex));
  const restSine = f64x2.extract_lane(sines, 0);
  const restCosine = f64x2.extract_lane(cosines, 0);
  const sine = f64x2.extract_lane(sines, 1);
  const cosine = f64x2.extract_lane(cosines, 1);
  const across = abs(sine * restCosine - cosine * restSine);
  const along = cosine * restCosine + sine * restSine;
  // A triangle with no area has no angle of its own, and counts as flat.
  if (across == 0 && along == 0) return abs(Math.atan2(sine, cosine) - Math.atan2(restSine, restCosine));
  return inline.always(angleOf(across, along));
}

/** Two tallies of the folds. */
@unmanaged
export class Folds {
  sums!: Doubles;
  peaks!: Doubles;
  peakVertices!: Ints;
  curvatureSums!: Doubles;
  curvaturePeaks!: Doubles;
  curvatureVertices!: Ints;
}

/**
 * Tallies area × angle² and area × (angle / width)² over the edges that two triangles share.
 * @example const { sums, curvatureSums } = arena.kernels.tallyCrease(0.01);
 */
export function tallyCrease(leastWidth: f64): Folds {
  const angles = newTally(0, 0);
  const curvature = newTally(0, 0);
  for (let i = 0; i < movedCount; i++) {
    const edge = edges.record<WingedEdge>(movedEdges[i]);
    const a = edge.a;
    const from = vertexAt(a);
    const to = vertexAt(edge.b);
    if (edge.c == a || !from.isJudged) continue;
    const b = edge.b;
    const c = edge.c;
    const d = edge.d;
    const change = inline.always(foldOf(a, b, c, d));
    const area = edgeAreas[movedEdges[i]];
    const x = <f64>from.restX - to.restX;
    const y = <f64>from.restY - to.restY;
    const z = <f64>from.restZ - to.restZ;
    const width = (3 * area) / sqrt(x * x + y * y + z * z);
    const bend = change / select<f64>(width, leastWidth, width > leastWidth);
    inline.always(addToTally(angles, a, area * change * change, change));
    inline.always(addToTally(curvature, a, area * bend * bend, bend));
  }
  const folds = new Folds();
  folds.sums = angles.sums;
  folds.peaks = angles.peaks;
  folds.peakVertices = angles.peakVertices;
  folds.curvatureSums = curvature.sums;
  folds.curvaturePeaks = curvature.peaks;
  folds.curvatureVertices = curvature.peakVertices;
  return folds;
}

function determinant(m: Doubles, at: i32): f64 {
  return (
    m[at] * (m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9]) -
    m[at + 4] * (m[at + 1] * m[at + 10] - m[at + 2] * m[at + 9]) +
    m[at + 8] * (m[at + 1] * m[at + 6] - m[at + 2] * m[at + 5])
  );
}

/**
 * Tallies 1 − det of each vertex's blended matrix, against the blend of the determinants. A matrix is 16 numbers.
 * @example const { field } = arena.kernels.tallyCollapse(offsets, joints, values, areas, matrices);
 */
export function tallyCollapse(
  offsets: Ints,
  joints: Joints,
  values: Floats,
  areas: Doubles,
  matrices: Doubles,
): TalliedField {
  const tally = newTally(bodies.length, 0);
  const scales = uninitialised<f64>(matrices.length >> 4);
  for (let joint = 0; joint < scales.length; joint++) scales[joint] = determinant(matrices, 16 * joint);
  const blend = uninitialised<f64>(12);
  for (let v = 0, end = bodies.length; v < end; v++) {
    if (bodies[v] >= 0) continue;
    for (let k = 0; k < 6; k++) blend.setVector(k, f64x2.splat(0));
    let expected = 0.0;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      const joint = <i32>joints[i];
      const weight = f64x2.splat(values[i]);
      for (let k = 0; k < 6; k++)
        blend.setVector(k, f64x2.add(blend.vector(k), f64x2.mul(weight, matrices.vector(8 * joint + k))));
      expected += values[i] * scales[joint];
    }
    const collapse = <f32>(abs(expected) > 1e-9 ? 1 - inline.always(determinant(blend, 0)) / expected : 0);
    tally.field[v] = collapse;
    inline.always(addToTally(tally, v, areas[v] * collapse, collapse));
  }
  return tally;
}

/**
 * The largest distance between two posings of the same vertices, and the sum of the distances times `areas`.
 * @example const [worst, total] = kernels.measureGaps(exact, rough, areas, judged);
 */
export function measureGaps(first: Floats, second: Floats, areas: Doubles, isJudged: Bytes): Doubles {
  let worst = 0.0;
  let total = 0.0;
  for (let v = 0, end = areas.length; v < end; v++) {
    if (!isJudged[v]) continue;
    const x = <f64>first[3 * v] - second[3 * v];
    const y = <f64>first[3 * v + 1] - second[3 * v + 1];
    const z = <f64>first[3 * v + 2] - second[3 * v + 2];
    const gap = sqrt(x * x + y * y + z * z);
    worst = max(worst, gap);
    total += gap * areas[v];
  }
  const result = uninitialised<f64>(2);
  result[0] = worst;
  result[1] = total;
  return result;
}

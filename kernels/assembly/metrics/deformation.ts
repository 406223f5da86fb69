// The measures that run over every edge, triangle or vertex of a pose. They skip what moves rigidly.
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

let rest: Floats = changetype<Floats>(0);
let points: Floats = changetype<Floats>(0);
let triangles: Ints = changetype<Ints>(0);
let edges: Ints = changetype<Ints>(0);
let edgeCorners: Ints = changetype<Ints>(0);
let edgeAreas: Doubles = changetype<Doubles>(0);
let judged: Bytes = changetype<Bytes>(0);
let jointOf: Joints = changetype<Joints>(0);
let bodies: Ints = changetype<Ints>(0);
let jointCount: i32 = 0;

/**
 * Chooses the mesh that the other kernels here measure, and the arrays that hold its pose.
 * @example arena.kernels.useDeformedMesh(rest, points, triangles, edges, corners, areas, judged, jointOf, bodies, 65);
 */
export function useDeformedMesh(
  restPoints: Kept<Floats>,
  posedPoints: Kept<Floats>,
  meshTriangles: Kept<Ints>,
  meshEdges: Kept<Ints>,
  cornersOfEdges: Kept<Ints>,
  areasOfEdges: Kept<Doubles>,
  isJudged: Kept<Bytes>,
  nearestJoints: Kept<Joints>,
  rigidBodies: Kept<Ints>,
  count: i32,
): void {
  rest = restPoints;
  points = posedPoints;
  triangles = meshTriangles;
  edges = meshEdges;
  edgeCorners = cornersOfEdges;
  edgeAreas = areasOfEdges;
  judged = isJudged;
  jointOf = nearestJoints;
  bodies = rigidBodies;
  jointCount = count;
}

function newTally(fieldLength: i32, edgeRoom: i32): TalliedField {
  const tally = new TalliedField();
  tally.sums = zeros<f64>(jointCount);
  tally.peaks = zeros<f64>(jointCount);
  tally.peakVertices = uninitialised<i32>(jointCount).fill(-1);
  tally.field = zeros<f32>(fieldLength);
  tally.edges = uninitialised<i32>(edgeRoom);
  return tally;
}

function count(tally: TalliedField, vertex: i32, amount: f64, value: f64): void {
  const joint = <i32>jointOf[vertex];
  tally.sums[joint] += amount;
  if (value <= tally.peaks[joint]) return;
  tally.peaks[joint] = value;
  tally.peakVertices[joint] = vertex;
}

function distance(from: Floats, a: i32, b: i32): f64 {
  const x = <f64>from[3 * a] - from[3 * b];
  const y = <f64>from[3 * a + 1] - from[3 * b + 1];
  const z = <f64>from[3 * a + 2] - from[3 * b + 2];
  return sqrt(x * x + y * y + z * z);
}

/**
 * Gives vertices that move as one rigid body the same number, and -1 to one that blends several motions.
 * @example arena.kernels.findRigidBodies(offsets, joints, values, bodyOfJoint);
 */
export function findRigidBodies(offsets: Ints, joints: Joints, values: Floats, bodyOf: Ints): void {
  for (let v = 0, end = bodies.length; v < end; v++) {
    let body = 0;
    if (offsets[v] < offsets[v + 1] && judged[v]) {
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
}

/**
 * Tallies area × ln(ratio)² of the edges' lengths, and lists those that pass both `tornRatio` and `tornGrowth`.
 * @example const { sums, edges } = arena.kernels.tallyStretch(1e-5, 5, 0.004);
 */
export function tallyStretch(shortest: f64, tornRatio: f64, tornGrowth: f64): TalliedField {
  const edgeCount = edgeAreas.length;
  const tally = newTally(bodies.length, edgeCount);
  const field = tally.field;
  let torn = 0;
  for (let edge = 0; edge < edgeCount; edge++) {
    const a = edges[2 * edge];
    const b = edges[2 * edge + 1];
    if ((bodies[a] >= 0 && bodies[a] == bodies[b]) || !judged[a]) continue;
    const before = max(distance(rest, a, b), shortest);
    const after = max(distance(points, a, b), shortest);
    const strain = Math.log(after / before);
    count(tally, a, edgeAreas[edge] * strain * strain, after / before);
    if (abs(strain) > abs(field[a])) field[a] = <f32>strain;
    if (abs(strain) > abs(field[b])) field[b] = <f32>strain;
    if (after > tornRatio * before && after - before > tornGrowth) tally.edges[torn++] = edge;
  }
  tally.edges.truncate(torn);
  return tally;
}

/** The rest and the posed value of one coordinate, side by side, so that one operation serves both. */
function both(index: i32): v128 {
  return f64x2(rest[index], points[index]);
}

function crossTerm(a: v128, b: v128, c: v128, d: v128): v128 {
  return f64x2.sub(f64x2.mul(a, b), f64x2.mul(c, d));
}

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return f64x2.add(f64x2.add(f64x2.mul(ax, bx), f64x2.mul(ay, by)), f64x2.mul(az, bz));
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
    if ((bodies[a] >= 0 && bodies[a] == bodies[b] && bodies[a] == bodies[c]) || !judged[a]) continue;
    const ax = both(3 * a);
    const ay = both(3 * a + 1);
    const az = both(3 * a + 2);
    const ex = f64x2.sub(both(3 * b), ax);
    const ey = f64x2.sub(both(3 * b + 1), ay);
    const ez = f64x2.sub(both(3 * b + 2), az);
    const fx = f64x2.sub(both(3 * c), ax);
    const fy = f64x2.sub(both(3 * c + 1), ay);
    const fz = f64x2.sub(both(3 * c + 2), az);
    const nx = crossTerm(ey, fz, ez, fy);
    const ny = crossTerm(ez, fx, ex, fz);
    const nz = crossTerm(ex, fy, ey, fx);
    for (let corner = first; corner < first + 3; corner++) {
      const joint = <i32>jointOf[triangles[corner]];
      const x = f64x2.sub(ax, pivots.vector(3 * joint));
      const y = f64x2.sub(ay, pivots.vector(3 * joint + 1));
      const z = f64x2.sub(az, pivots.vector(3 * joint + 2));
      const sixfold = dot(x, y, z, nx, ny, nz);
      lost[joint] += (f64x2.extract_lane(sixfold, 0) - f64x2.extract_lane(sixfold, 1)) / 18;
    }
  }
  return lost;
}

/** The change of the dihedral angle between the triangles a-b-c and b-a-d, from 0 to π. */
function foldOf(a: i32, b: i32, c: i32, d: i32): f64 {
  const x = both(3 * a);
  const y = both(3 * a + 1);
  const z = both(3 * a + 2);
  const ex = f64x2.sub(both(3 * b), x);
  const ey = f64x2.sub(both(3 * b + 1), y);
  const ez = f64x2.sub(both(3 * b + 2), z);
  const cx = f64x2.sub(both(3 * c), x);
  const cy = f64x2.sub(both(3 * c + 1), y);
  const cz = f64x2.sub(both(3 * c + 2), z);
  const dx = f64x2.sub(both(3 * d), x);
  const dy = f64x2.sub(both(3 * d + 1), y);
  const dz = f64x2.sub(both(3 * d + 2), z);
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
  return Math.atan2(across, along);
}

function oppositeVertex(corner: i32): i32 {
  return triangles[corner % 3 == 0 ? corner + 2 : corner - 1];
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
 * @example const { sums, curvatureSums } = arena.kernels.tallyCrease(edgeUses, 0.01);
 */
export function tallyCrease(edgeUses: Bytes, leastWidth: f64): Folds {
  const angles = newTally(0, 0);
  const curvature = newTally(0, 0);
  for (let edge = 0, end = edgeAreas.length; edge < end; edge++) {
    const a = edges[2 * edge];
    if (edgeUses[edge] != 2 || !judged[a]) continue;
    const b = edges[2 * edge + 1];
    const c = oppositeVertex(edgeCorners[2 * edge]);
    const d = oppositeVertex(edgeCorners[2 * edge + 1]);
    const body = bodies[a];
    if (body >= 0 && body == bodies[b] && body == bodies[c] && body == bodies[d]) continue;
    const change = foldOf(a, b, c, d);
    const area = edgeAreas[edge];
    const width = (3 * area) / distance(rest, a, b);
    const bend = change / (width > leastWidth ? width : leastWidth);
    count(angles, a, area * change * change, change);
    count(curvature, a, area * bend * bend, bend);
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
    blend.fill(0);
    let expected = 0.0;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      const joint = <i32>joints[i];
      const weight = f64x2.splat(values[i]);
      for (let k = 0; k < 6; k++)
        blend.setVector(k, f64x2.add(blend.vector(k), f64x2.mul(weight, matrices.vector(8 * joint + k))));
      expected += values[i] * scales[joint];
    }
    const collapse = <f32>(abs(expected) > 1e-9 ? 1 - determinant(blend, 0) / expected : 0);
    tally.field[v] = collapse;
    count(tally, v, areas[v] * collapse, collapse);
  }
  return tally;
}

/** Whether a vertex and a triangle move as one rigid body. */
function holdsTogether(vertex: i32, first: i32): bool {
  const body = bodies[vertex];
  return (
    body >= 0 &&
    body == bodies[triangles[first]] &&
    body == bodies[triangles[first + 1]] &&
    body == bodies[triangles[first + 2]]
  );
}

/** One coordinate of the way to a vertex from the point of a triangle that has the barycentric coordinates u and v. */
function offsetAlong(axis: i32, vertex: i32, first: i32, u: f64, v: f64): f64 {
  const onTriangle =
    (1 - u - v) * points[3 * triangles[first] + axis] +
    u * points[3 * triangles[first + 1] + axis] +
    v * points[3 * triangles[first + 2] + axis];
  return points[3 * vertex + axis] - onTriangle;
}

/**
 * Tallies area × slip² of contacts, where slip is the growth of the gap over `size`. A contact has its vertex and triangle
 * in `pairs`, and its u, v and gap at rest in `places`.
 * @example const { sums } = arena.kernels.tallySlip(pairs, places, areas, 1.8);
 */
export function tallySlip(pairs: Ints, places: Doubles, areas: Doubles, size: f64): TalliedField {
  const tally = newTally(0, 0);
  for (let i = 0, end = pairs.length >> 1; i < end; i++) {
    const vertex = pairs[2 * i];
    const first = 3 * pairs[2 * i + 1];
    if (holdsTogether(vertex, first)) continue;
    const x = offsetAlong(0, vertex, first, places[3 * i], places[3 * i + 1]);
    const y = offsetAlong(1, vertex, first, places[3 * i], places[3 * i + 1]);
    const z = offsetAlong(2, vertex, first, places[3 * i], places[3 * i + 1]);
    const slip = max(0, sqrt(x * x + y * y + z * z) - places[3 * i + 2]) / size;
    count(tally, vertex, areas[vertex] * slip * slip, slip);
  }
  return tally;
}

/**
 * The contacts, packed as for `tallySlip`, whose vertex stands at least `height` above the plane of its triangle.
 * @example const risen = arena.kernels.findRisen(pairs, places, 0.001);
 */
export function findRisen(pairs: Ints, places: Doubles, height: f64): Ints {
  const risen = uninitialised<i32>(pairs.length >> 1);
  let found = 0;
  for (let i = 0; i < risen.length; i++) {
    const vertex = pairs[2 * i];
    const first = 3 * pairs[2 * i + 1];
    if (holdsTogether(vertex, first)) continue;
    const a = 3 * triangles[first];
    const b = 3 * triangles[first + 1];
    const c = 3 * triangles[first + 2];
    let rise = 0.0;
    let squared = 0.0;
    for (let axis = 0; axis < 3; axis++) {
      const p = axis == 2 ? 0 : axis + 1;
      const q = axis == 0 ? 2 : axis - 1;
      const normal =
        (<f64>points[b + p] - points[a + p]) * (<f64>points[c + q] - points[a + q]) -
        (<f64>points[b + q] - points[a + q]) * (<f64>points[c + p] - points[a + p]);
      rise += normal * offsetAlong(axis, vertex, first, places[3 * i], places[3 * i + 1]);
      squared += normal * normal;
    }
    if (squared > 0 && rise >= height * sqrt(squared)) risen[found++] = i;
  }
  return risen.truncate(found);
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

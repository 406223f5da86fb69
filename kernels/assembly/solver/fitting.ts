// The deformation error of a skin and its gradient with respect to the weights, for four poses at once, one in each
// SIMD lane. Posed points, and the gradient with respect to them, take three vectors per vertex.
import { Floats, Ints, Kept, uninitialised, zeros } from '../runtime/list';

/** How many candidate joints a vertex may have. */
export const SLOTS = 8;
/** Keeps the gradient of crease finite where a triangle is folded flat onto its neighbour. */
const FOLD_DAMPING: f32 = 0.01;

/** A joint in four poses: its 3×4 matrix by rows, then its dual quaternion. */
@unmanaged
export class JointPose {
  m00!: v128;
  m01!: v128;
  m02!: v128;
  m03!: v128;
  m10!: v128;
  m11!: v128;
  m12!: v128;
  m13!: v128;
  m20!: v128;
  m21!: v128;
  m22!: v128;
  m23!: v128;
  qx!: v128;
  qy!: v128;
  qz!: v128;
  qw!: v128;
  dx!: v128;
  dy!: v128;
  dz!: v128;
  dw!: v128;
}

/** The rest state of an edge, for the stretch and crease errors. */
@unmanaged
export class FitEdge {
  /** Its ends, and the opposite corners of its two triangles; `c` is -1 where it has no dihedral angle. */
  a!: i32;
  b!: i32;
  c!: i32;
  d!: i32;
  inverseLength!: f32;
  area!: f32;
  restCosine!: f32;
  restSine!: f32;
  /** Added to the squared normals, so that a collapsed triangle has a finite gradient. */
  damping!: f32;
  /** The stretch ratio beyond which the tear penalty starts. */
  tearRatio!: f32;
}

/** A vertex that should keep its distance from a point on another shell, or stay beneath it. */
@unmanaged
export class FitContact {
  vertex!: i32;
  /** That point's triangle, and its barycentric coordinates. */
  a!: i32;
  b!: i32;
  c!: i32;
  atA!: f32;
  atB!: f32;
  atC!: f32;
  /** The distance to keep, and the weight of its squared error. */
  gap!: f32;
  stiffness!: f32;
}

/** The optimiser's state for one candidate joint of one vertex. */
@unmanaged
export class SlotState {
  firstMoment!: f32;
  /** The weight that regularisation pulls toward. */
  initial!: f32;
  /** A bit for each of the vertex's slots that shares this one's bound, and the most that they may hold together. */
  group!: i32;
  upperBound!: f32;
  /** The slot that holds the twin joint at the mirror image of the vertex, or -1. */
  twin!: i32;
  /** Used in a vertex's first slot only, as all its slots take one step size. */
  secondMoment!: f32;
}

/** The stretch and crease errors, each summed over area and the four poses. */
@unmanaged
export class EdgeErrors {
  stretch!: f32;
  crease!: f32;
}

let rest: Floats = changetype<Floats>(0);
let counts: Ints = changetype<Ints>(0);
let joints: Ints = changetype<Ints>(0);
let weights: Floats = changetype<Floats>(0);
let posed: Floats = changetype<Floats>(0);
let pointGradient: Floats = changetype<Floats>(0);
let gradient: Floats = changetype<Floats>(0);

/**
 * Selects the arrays that the other fitting kernels work on.
 * @example arena.kernels.useSkin(rest, counts, joints, weights, posed, pointGradient, gradient);
 */
export function useSkin(
  ownRest: Kept<Floats>,
  ownCounts: Kept<Ints>,
  ownJoints: Kept<Ints>,
  ownWeights: Kept<Floats>,
  ownPosed: Kept<Floats>,
  ownPointGradient: Kept<Floats>,
  ownGradient: Kept<Floats>,
): void {
  rest = ownRest;
  counts = ownCounts;
  joints = ownJoints;
  weights = ownWeights;
  posed = ownPosed;
  pointGradient = ownPointGradient;
  gradient = ownGradient;
}

function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}
function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}
function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}
function splat(value: f32): v128 {
  return f32x4.splat(value);
}

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return add(add(mul(ax, bx), mul(ay, by)), mul(az, bz));
}

/** One component of a cross product: a·d − b·c. */
function determinant(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, d), mul(b, c));
}

function horizontalSum(lanes: v128): f32 {
  const pairs = add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

function transformX(m: JointPose, x: v128, y: v128, z: v128): v128 {
  return add(dot(m.m00, m.m01, m.m02, x, y, z), m.m03);
}

function transformY(m: JointPose, x: v128, y: v128, z: v128): v128 {
  return add(dot(m.m10, m.m11, m.m12, x, y, z), m.m13);
}

function transformZ(m: JointPose, x: v128, y: v128, z: v128): v128 {
  return add(dot(m.m20, m.m21, m.m22, x, y, z), m.m23);
}

function setPosed(vertex: i32, x: v128, y: v128, z: v128): void {
  posed.setVector(3 * vertex, x);
  posed.setVector(3 * vertex + 1, y);
  posed.setVector(3 * vertex + 2, z);
}

function accumulate(vertex: i32, by: v128, x: v128, y: v128, z: v128): void {
  const at = pointGradient.span(12 * vertex, 12);
  v128.store(at, add(v128.load(at), mul(by, x)));
  v128.store(at, add(v128.load(at, 16), mul(by, y)), 16);
  v128.store(at, add(v128.load(at, 32), mul(by, z)), 32);
}

function poseDual(vertex: i32, poses: Floats, pose: i32, x: v128, y: v128, z: v128): void {
  let qx = splat(0);
  let qy = qx;
  let qz = qx;
  let qw = qx;
  let dx = qx;
  let dy = qx;
  let dz = qx;
  let dw = qx;
  for (let slot = SLOTS * vertex, end = slot + counts[vertex]; slot < end; slot++) {
    const dual = poses.record<JointPose>(pose + joints[slot]);
    const w = splat(weights[slot]);
    qx = add(qx, mul(w, dual.qx));
    qy = add(qy, mul(w, dual.qy));
    qz = add(qz, mul(w, dual.qz));
    qw = add(qw, mul(w, dual.qw));
    dx = add(dx, mul(w, dual.dx));
    dy = add(dy, mul(w, dual.dy));
    dz = add(dz, mul(w, dual.dz));
    dw = add(dw, mul(w, dual.dw));
  }
  const twice = f32x4.div(splat(2), add(add(dot(qx, qy, qz, qx, qy, qz), mul(qw, qw)), splat(1e-12)));
  const ax = add(add(determinant(qy, qz, y, z), mul(qw, x)), dx);
  const ay = add(add(determinant(qz, qx, z, x), mul(qw, y)), dy);
  const az = add(add(determinant(qx, qy, x, y), mul(qw, z)), dz);
  setPosed(
    vertex,
    add(x, mul(twice, add(determinant(qy, qz, ay, az), determinant(qw, dw, qx, dx)))),
    add(y, mul(twice, add(determinant(qz, qx, az, ax), determinant(qw, dw, qy, dy)))),
    add(z, mul(twice, add(determinant(qx, qy, ax, ay), determinant(qw, dw, qz, dz)))),
  );
}

/**
 * Skins every vertex in the four poses whose joints start at record `pose`, and clears the point gradient.
 * @example arena.kernels.poseSkin(poses, jointCount * batch, false);
 */
export function poseSkin(poses: Floats, pose: i32, dual: bool): void {
  const count = counts.length;
  memory.fill(pointGradient.span(0, 12 * count), 0, <usize>count * 48);
  for (let vertex = 0; vertex < count; vertex++) {
    const x = splat(rest[3 * vertex]);
    const y = splat(rest[3 * vertex + 1]);
    const z = splat(rest[3 * vertex + 2]);
    if (dual) {
      poseDual(vertex, poses, pose, x, y, z);
      continue;
    }
    let px = splat(0);
    let py = px;
    let pz = px;
    for (let slot = SLOTS * vertex, end = slot + counts[vertex]; slot < end; slot++) {
      const matrix = poses.record<JointPose>(pose + joints[slot]);
      const w = splat(weights[slot]);
      px = add(px, mul(w, transformX(matrix, x, y, z)));
      py = add(py, mul(w, transformY(matrix, x, y, z)));
      pz = add(pz, mul(w, transformZ(matrix, x, y, z)));
    }
    setPosed(vertex, px, py, pz);
  }
}

/**
 * Adds stretch and crease to the point gradient, and returns both errors. Stretch is r + 1/r − 2 for an edge's length
 * ratio r, which is ln²r near 1. Crease is 8 − 8cos(θ/2) for the change θ of its dihedral angle, which is θ² near 0
 * and still pushes back on a sharp fold.
 * @example const { stretch, crease } = arena.kernels.addEdgeGradient(edges, 1, 0.6, 3);
 */
export function addEdgeGradient(edges: Floats, stretch: f32, bend: f32, tear: f32): EdgeErrors {
  let stretched = splat(0);
  let bent = splat(0);
  for (let i = 0, end = edges.recordCount<FitEdge>(); i < end; i++) {
    const edge = edges.record<FitEdge>(i);
    const a = edge.a;
    const b = edge.b;
    const c = edge.c;
    const d = edge.d;
    const area = splat(edge.area);
    const x = posed.vector(3 * a);
    const y = posed.vector(3 * a + 1);
    const z = posed.vector(3 * a + 2);
    const ex = sub(posed.vector(3 * b), x);
    const ey = sub(posed.vector(3 * b + 1), y);
    const ez = sub(posed.vector(3 * b + 2), z);
    const inverse = splat(edge.inverseLength);
    const ratio = f32x4.pmax(mul(f32x4.sqrt(dot(ex, ey, ez, ex, ey, ez)), inverse), splat(0.1));
    const shrink = f32x4.div(splat(1), ratio);
    stretched = add(stretched, mul(area, sub(add(ratio, shrink), splat(2))));
    const tearing = mul(splat(tear), f32x4.pmin(f32x4.pmax(sub(ratio, splat(edge.tearRatio)), splat(0)), splat(3)));
    const derivative = add(f32x4.pmax(sub(splat(1), mul(shrink, shrink)), splat(-6)), tearing);
    const perLength = mul(inverse, shrink);
    const tension = mul(mul(mul(area, splat(stretch)), derivative), mul(inverse, perLength));
    accumulate(b, tension, ex, ey, ez);
    accumulate(a, f32x4.neg(tension), ex, ey, ez);
    if (c < 0) continue;

    const cx = sub(posed.vector(3 * c), x);
    const cy = sub(posed.vector(3 * c + 1), y);
    const cz = sub(posed.vector(3 * c + 2), z);
    const dx = sub(posed.vector(3 * d), x);
    const dy = sub(posed.vector(3 * d + 1), y);
    const dz = sub(posed.vector(3 * d + 2), z);
    const nx = determinant(ey, ez, cy, cz);
    const ny = determinant(ez, ex, cz, cx);
    const nz = determinant(ex, ey, cx, cy);
    const mx = determinant(dy, dz, ey, ez);
    const my = determinant(dz, dx, ez, ex);
    const mz = determinant(dx, dy, ex, ey);
    const least = splat(edge.damping);
    const nn = dot(nx, ny, nz, nx, ny, nz);
    const mm = dot(mx, my, mz, mx, my, mz);
    const length = f32x4.div(ratio, inverse);
    const unit = f32x4.div(splat(1), add(f32x4.sqrt(mul(nn, mm)), splat(1e-30)));
    const cosine = mul(dot(nx, ny, nz, mx, my, mz), unit);
    const sine = mul(mul(dot(nx, ny, nz, dx, dy, dz), length), unit);
    const restCosine = splat(edge.restCosine);
    const restSine = splat(edge.restSine);
    // A crushed edge has its length clamped, which can take the sine beyond one.
    const change = f32x4.pmax(add(mul(cosine, restCosine), mul(sine, restSine)), splat(-1));
    const halfCosine = f32x4.sqrt(add(mul(splat(0.5), change), splat(0.5 + FOLD_DAMPING)));
    bent = add(bent, mul(area, mul(splat(8), f32x4.abs(sub(splat(sqrt<f32>(1 + FOLD_DAMPING)), halfCosine)))));
    const turning = f32x4.div(determinant(sine, cosine, restSine, restCosine), halfCosine);
    const torque = mul(mul(mul(area, splat(2 * bend)), turning), length);
    const onC = f32x4.div(torque, add(nn, least));
    const onD = f32x4.div(torque, add(mm, least));
    const perSquare = mul(perLength, perLength);
    const fromC = mul(onC, mul(dot(cx, cy, cz, ex, ey, ez), perSquare));
    const fromD = mul(onD, mul(dot(dx, dy, dz, ex, ey, ez), perSquare));
    const restC = sub(onC, fromC);
    const restD = sub(onD, fromD);
    accumulate(c, onC, nx, ny, nz);
    accumulate(d, onD, mx, my, mz);
    accumulate(
      b,
      splat(-1),
      add(mul(fromC, nx), mul(fromD, mx)),
      add(mul(fromC, ny), mul(fromD, my)),
      add(mul(fromC, nz), mul(fromD, mz)),
    );
    accumulate(
      a,
      splat(-1),
      add(mul(restC, nx), mul(restD, mx)),
      add(mul(restC, ny), mul(restD, my)),
      add(mul(restC, nz), mul(restD, mz)),
    );
  }
  return { stretch: horizontalSum(stretched), crease: horizontalSum(bent) };
}

function gapAlong(contact: FitContact, axis: i32): v128 {
  let gap = posed.vector(3 * contact.vertex + axis);
  gap = sub(gap, mul(splat(contact.atA), posed.vector(3 * contact.a + axis)));
  gap = sub(gap, mul(splat(contact.atB), posed.vector(3 * contact.b + axis)));
  return sub(gap, mul(splat(contact.atC), posed.vector(3 * contact.c + axis)));
}

/**
 * Adds slip between layers to the point gradient, and returns Σ stiffness × (change of the gap)².
 * @example const slip = arena.kernels.addSlipGradient(contacts, 0.06);
 */
export function addSlipGradient(contacts: Floats, strength: f32): f32 {
  let slipped = splat(0);
  for (let i = 0, end = contacts.recordCount<FitContact>(); i < end; i++) {
    const contact = contacts.record<FitContact>(i);
    const x = gapAlong(contact, 0);
    const y = gapAlong(contact, 1);
    const z = gapAlong(contact, 2);
    const gap = f32x4.sqrt(add(dot(x, y, z, x, y, z), splat(1e-14)));
    const change = sub(gap, splat(contact.gap));
    const weighted = mul(change, splat(contact.stiffness));
    slipped = add(slipped, mul(weighted, change));
    const tension = f32x4.div(mul(weighted, splat(2 * strength)), add(gap, splat(1e-4)));
    accumulate(contact.vertex, tension, x, y, z);
    accumulate(contact.a, mul(tension, splat(-contact.atA)), x, y, z);
    accumulate(contact.b, mul(tension, splat(-contact.atB)), x, y, z);
    accumulate(contact.c, mul(tension, splat(-contact.atC)), x, y, z);
  }
  return horizontalSum(slipped);
}

/**
 * Adds a one-sided contact penalty to the point gradient, and returns Σ stiffness × (depth of the cloth under a plane
 * that lies `gap` above the skin)². The skin gets no gradient, so that it is not dented.
 * @example const penetration = arena.kernels.addPenetrationGradient(covers, normals, poses, jointCount * batch, 1);
 */
export function addPenetrationGradient(covers: Floats, normals: Floats, poses: Floats, pose: i32, strength: f32): f32 {
  let total = splat(0);
  for (let i = 0, end = covers.recordCount<FitContact>(); i < end; i++) {
    const cover = covers.record<FitContact>(i);
    const vertex = cover.vertex;
    const x = splat(normals[3 * vertex]);
    const y = splat(normals[3 * vertex + 1]);
    const z = splat(normals[3 * vertex + 2]);
    let nx = splat(0);
    let ny = nx;
    let nz = nx;
    for (let slot = SLOTS * vertex, stop = slot + counts[vertex]; slot < stop; slot++) {
      const m = poses.record<JointPose>(pose + joints[slot]);
      const w = splat(weights[slot]);
      nx = add(nx, mul(w, dot(m.m00, m.m01, m.m02, x, y, z)));
      ny = add(ny, mul(w, dot(m.m10, m.m11, m.m12, x, y, z)));
      nz = add(nz, mul(w, dot(m.m20, m.m21, m.m22, x, y, z)));
    }
    const underSkin = dot(nx, ny, nz, gapAlong(cover, 0), gapAlong(cover, 1), gapAlong(cover, 2));
    const depth = f32x4.pmax(add(underSkin, splat(cover.gap)), splat(0));
    const weighted = mul(depth, splat(cover.stiffness));
    total = add(total, mul(weighted, depth));
    accumulate(cover.a, mul(weighted, splat(-2 * strength * cover.atA)), nx, ny, nz);
    accumulate(cover.b, mul(weighted, splat(-2 * strength * cover.atB)), nx, ny, nz);
    accumulate(cover.c, mul(weighted, splat(-2 * strength * cover.atC)), nx, ny, nz);
  }
  return horizontalSum(total);
}

/**
 * Applies the chain rule, from the point gradient to the weight gradient. A weight moves its vertex toward where that
 * joint alone would put it.
 * @example arena.kernels.gatherGradient(poses, jointCount * batch);
 */
export function gatherGradient(poses: Floats, pose: i32): void {
  const count = counts.length;
  for (let vertex = 0; vertex < count; vertex++) {
    if (counts[vertex] < 2) continue;
    const x = splat(rest[3 * vertex]);
    const y = splat(rest[3 * vertex + 1]);
    const z = splat(rest[3 * vertex + 2]);
    const fx = pointGradient.vector(3 * vertex);
    const fy = pointGradient.vector(3 * vertex + 1);
    const fz = pointGradient.vector(3 * vertex + 2);
    const px = posed.vector(3 * vertex);
    const py = posed.vector(3 * vertex + 1);
    const pz = posed.vector(3 * vertex + 2);
    for (let slot = SLOTS * vertex, end = slot + counts[vertex]; slot < end; slot++) {
      const matrix = poses.record<JointPose>(pose + joints[slot]);
      const work = dot(
        fx,
        fy,
        fz,
        sub(transformX(matrix, x, y, z), px),
        sub(transformY(matrix, x, y, z), py),
        sub(transformZ(matrix, x, y, z), pz),
      );
      gradient[slot] = gradient[slot] + horizontalSum(work);
    }
  }
}

/**
 * Adds the volume loss of linear blend skinning to the weight gradient, and returns Σ area × collapse. Collapse is Σ
 * wⱼwₖ·apart(j, k) over pairs of joints, which for two joints is 1 − det of the blended matrix.
 * @example const collapse = arena.kernels.addCollapseGradient(areas, apart, jointCount, 0.7);
 */
export function addCollapseGradient(areas: Floats, apart: Floats, jointCount: i32, strength: f32): f32 {
  const count = counts.length;
  let total: f32 = 0;
  for (let vertex = 0; vertex < count; vertex++) {
    const first = SLOTS * vertex;
    for (let slot = first, end = first + counts[vertex]; slot < end; slot++) {
      let derivative: f32 = 0;
      for (let other = first; other < end; other++)
        derivative += weights[other] * apart[joints[slot] * jointCount + joints[other]];
      derivative *= areas[vertex];
      total += 0.5 * derivative * weights[slot];
      gradient[slot] = gradient[slot] + strength * derivative;
    }
  }
  return total;
}

/** Writes the Euclidean projection of the chosen `values` onto the simplex that sums to `size` (Michelot 1986). */
function projectOntoSimplex(values: Floats, first: i32, chosen: i32, size: f32): void {
  let level: f32 = size > 1e-6 ? -1e30 : 1e30;
  for (let before = -1, kept = 0; kept != before; ) {
    let total: f32 = 0;
    before = kept;
    kept = 0;
    for (let left = chosen; left != 0; left &= left - 1) {
      if (values[ctz(left)] <= level) continue;
      total += values[ctz(left)];
      kept++;
    }
    if (kept > 0) level = max<f32>(level, (total - size) / <f32>kept);
  }
  for (let left = chosen; left != 0; left &= left - 1)
    weights[first + ctz(left)] = max<f32>(0, values[ctz(left)] - level);
}

/**
 * Writes the weights nearest to `values` that sum to one and obey the bounds. Holding a group at its bound only raises
 * the others, so no group has to be let go again. Where the bounds sum to less than one, the last group takes the rest.
 */
function projectOntoBounds(values: Floats, state: Floats, first: i32, count: i32): void {
  let free = (1 << count) - 1;
  let size: f32 = 1;
  for (let before = 0; free != before; ) {
    projectOntoSimplex(values, first, free, size);
    before = free;
    for (let i = 0; i < count; i++) {
      const slot = state.record<SlotState>(first + i);
      if (slot.upperBound >= 1 || (slot.group & free) == 0 || slot.group == free) continue;
      let held: f32 = 0;
      for (let left = slot.group; left != 0; left &= left - 1) held += weights[first + ctz(left)];
      if (held <= slot.upperBound) continue;
      projectOntoSimplex(values, first, slot.group, slot.upperBound);
      free &= ~slot.group;
      size -= slot.upperBound;
    }
  }
}

/**
 * One Jacobi sweep of implicit diffusion, which is the proximal step of the Dirichlet energy. `neighbourShares` sum to
 * one round each vertex, and `times` is the diffusion time over the vertex's own time scale.
 * The next step restores the constraints.
 * @example arena.kernels.diffuseWeights(offsets, neighbours, shares, times, jointCount, 1);
 */
export function diffuseWeights(
  offsets: Ints,
  neighbours: Ints,
  neighbourShares: Floats,
  times: Floats,
  jointCount: i32,
  rate: f32,
): void {
  const count = counts.length;
  const means = zeros<f32>(jointCount);
  const changes = uninitialised<f32>(weights.length);
  for (let vertex = 0; vertex < count; vertex++) {
    if (counts[vertex] < 2 || times[vertex] == 0) continue;
    const first = SLOTS * vertex;
    const end = first + counts[vertex];
    for (let slot = first; slot < end; slot++) means[joints[slot]] = 0;
    for (let i = offsets[vertex], last = offsets[vertex + 1]; i < last; i++) {
      const share = neighbourShares[i];
      for (let slot = SLOTS * neighbours[i], stop = slot + counts[neighbours[i]]; slot < stop; slot++)
        means[joints[slot]] += share * weights[slot];
    }
    // A whole step would swap the two ends of a short edge instead of joining them.
    const factor = (rate * times[vertex]) / (1 + 1.5 * rate * times[vertex]);
    for (let slot = first; slot < end; slot++) changes[slot] = factor * (means[joints[slot]] - weights[slot]);
  }
  for (let vertex = 0; vertex < count; vertex++) {
    if (counts[vertex] < 2 || times[vertex] == 0) continue;
    for (let slot = SLOTS * vertex, end = slot + counts[vertex]; slot < end; slot++) weights[slot] += changes[slot];
  }
}

/**
 * One step of projected Adam (Kingma and Ba 2015), with one second moment for each vertex. The weights stay
 * within their bounds and equal to their twins. It clears the gradient.
 * @example arena.kernels.stepWeights(areas, stepSizes, state, 1, 4, 1 - 0.95 ** step);
 */
export function stepWeights(
  areas: Floats,
  stepSizes: Floats,
  state: Kept<Floats>,
  rate: f32,
  regularisation: f32,
  biasCorrection: f32,
): void {
  const count = counts.length;
  const values = uninitialised<f32>(SLOTS);
  for (let vertex = 0; vertex < count; vertex++) {
    const first = SLOTS * vertex;
    const end = first + counts[vertex];
    let mean: f32 = 0;
    for (let slot = first; slot < end; slot++) {
      const weight = weights[slot];
      const derivative =
        gradient[slot] / areas[vertex] + regularisation * (weight - state.record<SlotState>(slot).initial);
      gradient[slot] = derivative;
      mean += derivative * weight;
    }
    let square: f32 = 0;
    for (let slot = first; slot < end; slot++) {
      const derivative = gradient[slot] - mean;
      if (derivative < 0 || weights[slot] > 0) square += derivative * derivative;
      state.record<SlotState>(slot).firstMoment = 0.85 * state.record<SlotState>(slot).firstMoment + 0.15 * derivative;
      gradient[slot] = 0;
    }
    if (end - first < 2 || stepSizes[vertex] == 0) continue;
    const secondMoment: f32 = state.record<SlotState>(first).secondMoment * 0.95 + square * 0.05;
    state.record<SlotState>(first).secondMoment = secondMoment;
    const step: f32 = (rate * stepSizes[vertex]) / (sqrt(secondMoment / biasCorrection) + 0.3);
    for (let slot = first; slot < end; slot++)
      values[slot - first] = weights[slot] - step * state.record<SlotState>(slot).firstMoment;
    projectOntoBounds(values, state, first, end - first);
    // The constraints are convex, so the mean with a twin that has had its step obeys them too.
    for (let slot = first; slot < end; slot++) {
      const twin = state.record<SlotState>(slot).twin;
      if (twin < 0 || twin >= slot) continue;
      const shared = (weights[slot] + weights[twin]) / 2;
      weights[slot] = shared;
      weights[twin] = shared;
    }
  }
}

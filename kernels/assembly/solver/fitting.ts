// The deformation error of a skin and its gradient in the weights, for four poses at once, one in each lane.
// A vertex has SLOTS candidate joints. A joint's pose is 20 quads: a 3×4 matrix by rows, then a dual quaternion.
// Posed points and forces are three quads a vertex.
import { float, int, quad, setFloat, setQuad } from '../runtime/memory';

const SLOTS = 8;
const JOINT_BYTES: usize = 320;

let rest: usize = 0;
let counts: usize = 0;
let joints: usize = 0;
let weights: usize = 0;
let posed: usize = 0;
let forces: usize = 0;
let gradient: usize = 0;

export function useSkin(
  restAt: usize,
  countsAt: usize,
  jointsAt: usize,
  weightsAt: usize,
  posedAt: usize,
  forcesAt: usize,
  gradientAt: usize,
): void {
  rest = restAt;
  counts = countsAt;
  joints = jointsAt;
  weights = weightsAt;
  posed = posedAt;
  forces = forcesAt;
  gradient = gradientAt;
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
function all(value: f32): v128 {
  return f32x4.splat(value);
}

function dot(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return add(add(mul(ax, bx), mul(ay, by)), mul(az, bz));
}

/** One component of a cross product: a·d − b·c. */
function turn(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, d), mul(b, c));
}

function lanesSum(lanes: v128): f32 {
  const pairs = add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

function row(matrix: usize, first: i32, x: v128, y: v128, z: v128): v128 {
  return add(
    dot(quad(matrix, first), quad(matrix, first + 1), quad(matrix, first + 2), x, y, z),
    quad(matrix, first + 3),
  );
}

function place(vertex: i32, x: v128, y: v128, z: v128): void {
  setQuad(posed, 3 * vertex, x);
  setQuad(posed, 3 * vertex + 1, y);
  setQuad(posed, 3 * vertex + 2, z);
}

function push(vertex: i32, by: v128, x: v128, y: v128, z: v128): void {
  const at = forces + <usize>vertex * 48;
  v128.store(at, add(v128.load(at), mul(by, x)));
  v128.store(at, add(v128.load(at, 16), mul(by, y)), 16);
  v128.store(at, add(v128.load(at, 32), mul(by, z)), 32);
}

function poseDual(vertex: i32, pose: usize, x: v128, y: v128, z: v128): void {
  let qx = all(0);
  let qy = qx;
  let qz = qx;
  let qw = qx;
  let dx = qx;
  let dy = qx;
  let dz = qx;
  let dw = qx;
  for (let slot = SLOTS * vertex, end = slot + int(counts, vertex); slot < end; slot++) {
    const dual = pose + <usize>int(joints, slot) * JOINT_BYTES + 192;
    const w = all(float(weights, slot));
    qx = add(qx, mul(w, quad(dual, 0)));
    qy = add(qy, mul(w, quad(dual, 1)));
    qz = add(qz, mul(w, quad(dual, 2)));
    qw = add(qw, mul(w, quad(dual, 3)));
    dx = add(dx, mul(w, quad(dual, 4)));
    dy = add(dy, mul(w, quad(dual, 5)));
    dz = add(dz, mul(w, quad(dual, 6)));
    dw = add(dw, mul(w, quad(dual, 7)));
  }
  const twice = f32x4.div(all(2), add(add(dot(qx, qy, qz, qx, qy, qz), mul(qw, qw)), all(1e-12)));
  const ax = add(add(turn(qy, qz, y, z), mul(qw, x)), dx);
  const ay = add(add(turn(qz, qx, z, x), mul(qw, y)), dy);
  const az = add(add(turn(qx, qy, x, y), mul(qw, z)), dz);
  place(
    vertex,
    add(x, mul(twice, add(turn(qy, qz, ay, az), turn(qw, dw, qx, dx)))),
    add(y, mul(twice, add(turn(qz, qx, az, ax), turn(qw, dw, qy, dy)))),
    add(z, mul(twice, add(turn(qx, qy, ax, ay), turn(qw, dw, qz, dz)))),
  );
}

/** Poses every vertex and clears its force. */
export function poseSkin(count: i32, pose: usize, dual: bool): void {
  memory.fill(forces, 0, <usize>count * 48);
  for (let vertex = 0; vertex < count; vertex++) {
    const x = all(float(rest, 3 * vertex));
    const y = all(float(rest, 3 * vertex + 1));
    const z = all(float(rest, 3 * vertex + 2));
    if (dual) {
      poseDual(vertex, pose, x, y, z);
      continue;
    }
    let px = all(0);
    let py = px;
    let pz = px;
    for (let slot = SLOTS * vertex, end = slot + int(counts, vertex); slot < end; slot++) {
      const matrix = pose + <usize>int(joints, slot) * JOINT_BYTES;
      const w = all(float(weights, slot));
      px = add(px, mul(w, row(matrix, 0, x, y, z)));
      py = add(py, mul(w, row(matrix, 4, x, y, z)));
      pz = add(pz, mul(w, row(matrix, 8, x, y, z)));
    }
    place(vertex, px, py, pz);
  }
}

/**
 * An edge is ten words: its ends, the two opposite corners (the first -1 where it has no hinge), 1 / rest length, area,
 * the cosine and sine of its rest angle, the least squared normal, and the ratio beyond which it is about to tear.
 * The error is r + 1/r − 2 for the ratio r of its lengths, which is ln²r near 1, and 2 − 2cos of the change of its
 * angle. Leaves the two sums in `totals`.
 */
export function pullEdges(edges: usize, count: i32, stretch: f32, bend: f32, tear: f32, totals: usize): void {
  let stretched = all(0);
  let bent = all(0);
  for (let edge = edges, end = edges + <usize>count * 40; edge < end; edge += 40) {
    const a = int(edge, 0);
    const b = int(edge, 1);
    const c = int(edge, 2);
    const d = int(edge, 3);
    const area = all(float(edge, 5));
    const x = quad(posed, 3 * a);
    const y = quad(posed, 3 * a + 1);
    const z = quad(posed, 3 * a + 2);
    const ex = sub(quad(posed, 3 * b), x);
    const ey = sub(quad(posed, 3 * b + 1), y);
    const ez = sub(quad(posed, 3 * b + 2), z);
    const inverse = all(float(edge, 4));
    const ratio = f32x4.pmax(mul(f32x4.sqrt(dot(ex, ey, ez, ex, ey, ez)), inverse), all(0.1));
    const shrink = f32x4.div(all(1), ratio);
    stretched = add(stretched, mul(area, sub(add(ratio, shrink), all(2))));
    const tearing = mul(all(tear), f32x4.pmin(f32x4.pmax(sub(ratio, all(float(edge, 9))), all(0)), all(3)));
    const slope = add(f32x4.pmax(sub(all(1), mul(shrink, shrink)), all(-6)), tearing);
    const perLength = mul(inverse, shrink);
    const tension = mul(mul(mul(area, all(stretch)), slope), mul(inverse, perLength));
    push(b, tension, ex, ey, ez);
    push(a, f32x4.neg(tension), ex, ey, ez);
    if (c < 0) continue;

    const cx = sub(quad(posed, 3 * c), x);
    const cy = sub(quad(posed, 3 * c + 1), y);
    const cz = sub(quad(posed, 3 * c + 2), z);
    const dx = sub(quad(posed, 3 * d), x);
    const dy = sub(quad(posed, 3 * d + 1), y);
    const dz = sub(quad(posed, 3 * d + 2), z);
    const nx = turn(ey, ez, cy, cz);
    const ny = turn(ez, ex, cz, cx);
    const nz = turn(ex, ey, cx, cy);
    const mx = turn(dy, dz, ey, ez);
    const my = turn(dz, dx, ez, ex);
    const mz = turn(dx, dy, ex, ey);
    const least = all(float(edge, 8));
    const nn = dot(nx, ny, nz, nx, ny, nz);
    const mm = dot(mx, my, mz, mx, my, mz);
    const length = f32x4.div(ratio, inverse);
    const unit = f32x4.div(all(1), add(f32x4.sqrt(mul(nn, mm)), all(1e-30)));
    const cosine = mul(dot(nx, ny, nz, mx, my, mz), unit);
    const sine = mul(mul(dot(nx, ny, nz, dx, dy, dz), length), unit);
    const restCosine = all(float(edge, 6));
    const restSine = all(float(edge, 7));
    bent = add(bent, mul(area, sub(all(2), mul(all(2), add(mul(cosine, restCosine), mul(sine, restSine))))));
    const torque = mul(mul(mul(area, all(2 * bend)), turn(sine, cosine, restSine, restCosine)), length);
    const onC = f32x4.div(torque, add(nn, least));
    const onD = f32x4.div(torque, add(mm, least));
    const perSquare = mul(perLength, perLength);
    const fromC = mul(onC, mul(dot(cx, cy, cz, ex, ey, ez), perSquare));
    const fromD = mul(onD, mul(dot(dx, dy, dz, ex, ey, ez), perSquare));
    const restC = sub(onC, fromC);
    const restD = sub(onD, fromD);
    push(c, onC, nx, ny, nz);
    push(d, onD, mx, my, mz);
    push(
      b,
      all(-1),
      add(mul(fromC, nx), mul(fromD, mx)),
      add(mul(fromC, ny), mul(fromD, my)),
      add(mul(fromC, nz), mul(fromD, mz)),
    );
    push(
      a,
      all(-1),
      add(mul(restC, nx), mul(restD, mx)),
      add(mul(restC, ny), mul(restD, my)),
      add(mul(restC, nz), mul(restD, mz)),
    );
  }
  setFloat(totals, 0, lanesSum(stretched));
  setFloat(totals, 1, lanesSum(bent));
}

function gapAlong(tie: usize, axis: i32): v128 {
  let gap = quad(posed, 3 * int(tie, 0) + axis);
  for (let corner = 1; corner < 4; corner++)
    gap = sub(gap, mul(all(float(tie, 3 + corner)), quad(posed, 3 * int(tie, corner) + axis)));
  return gap;
}

/** A tie is nine words: a vertex, three corners with their shares, the gap at rest, and area. Returns Σ area × change². */
export function pullTies(ties: usize, count: i32, strength: f32): f32 {
  let slipped = all(0);
  for (let tie = ties, end = ties + <usize>count * 36; tie < end; tie += 36) {
    const x = gapAlong(tie, 0);
    const y = gapAlong(tie, 1);
    const z = gapAlong(tie, 2);
    const gap = f32x4.sqrt(add(dot(x, y, z, x, y, z), all(1e-14)));
    const change = sub(gap, all(float(tie, 7)));
    const weighted = mul(change, all(float(tie, 8)));
    slipped = add(slipped, mul(weighted, change));
    const tension = f32x4.div(mul(weighted, all(2 * strength)), add(gap, all(1e-4)));
    push(int(tie, 0), tension, x, y, z);
    for (let corner = 1; corner < 4; corner++)
      push(int(tie, corner), mul(tension, all(-float(tie, 3 + corner))), x, y, z);
  }
  return lanesSum(slipped);
}

/** Adds to each slot's slope the work that its vertex's force does on the way to where that joint alone would put it. */
export function gatherGradient(count: i32, pose: usize): void {
  for (let vertex = 0; vertex < count; vertex++) {
    if (int(counts, vertex) < 2) continue;
    const x = all(float(rest, 3 * vertex));
    const y = all(float(rest, 3 * vertex + 1));
    const z = all(float(rest, 3 * vertex + 2));
    const fx = quad(forces, 3 * vertex);
    const fy = quad(forces, 3 * vertex + 1);
    const fz = quad(forces, 3 * vertex + 2);
    const px = quad(posed, 3 * vertex);
    const py = quad(posed, 3 * vertex + 1);
    const pz = quad(posed, 3 * vertex + 2);
    for (let slot = SLOTS * vertex, end = slot + int(counts, vertex); slot < end; slot++) {
      const matrix = pose + <usize>int(joints, slot) * JOINT_BYTES;
      const work = dot(
        fx,
        fy,
        fz,
        sub(row(matrix, 0, x, y, z), px),
        sub(row(matrix, 4, x, y, z), py),
        sub(row(matrix, 8, x, y, z), pz),
      );
      setFloat(gradient, slot, float(gradient, slot) + lanesSum(work));
    }
  }
}

/** Collapse is Σ wⱼwₖ·apart(j, k) over pairs, which is 1 − det for two joints. Adds its slope, and returns Σ area × collapse. */
export function addCollapse(count: i32, areas: usize, apart: usize, jointCount: i32, strength: f32): f32 {
  let total: f32 = 0;
  for (let vertex = 0; vertex < count; vertex++) {
    const first = SLOTS * vertex;
    for (let slot = first, end = first + int(counts, vertex); slot < end; slot++) {
      let slope: f32 = 0;
      for (let other = first; other < end; other++)
        slope += float(weights, other) * float(apart, int(joints, slot) * jointCount + int(joints, other));
      slope *= float(areas, vertex);
      total += 0.5 * slope * float(weights, slot);
      setFloat(gradient, slot, float(gradient, slot) + strength * slope);
    }
  }
  return total;
}

/** The nearest weights that are not negative and sum to one (Michelot 1986). */
function project(first: i32, end: i32): void {
  let level: f32 = -1e30;
  for (let before = -1, kept = 0; kept != before; ) {
    let total: f32 = 0;
    before = kept;
    kept = 0;
    for (let slot = first; slot < end; slot++) {
      if (float(weights, slot) <= level) continue;
      total += float(weights, slot);
      kept++;
    }
    level = max<f32>(level, (total - 1) / <f32>kept);
  }
  for (let slot = first; slot < end; slot++) setFloat(weights, slot, max<f32>(0, float(weights, slot) - level));
}

/**
 * One step of Adam (Kingma and Ba 2015) with one scale for each vertex, and clears the gradient. `state` holds four floats
 * a slot: momentum, the weight to stay near, the cap, and in a vertex's first slot the mean square of its slope.
 */
export function stepWeights(
  count: i32,
  areas: usize,
  stepSizes: usize,
  state: usize,
  rate: f32,
  regularisation: f32,
  biasCorrection: f32,
): void {
  for (let vertex = 0; vertex < count; vertex++) {
    const first = SLOTS * vertex;
    const end = first + int(counts, vertex);
    let mean: f32 = 0;
    for (let slot = first; slot < end; slot++) {
      const weight = float(weights, slot);
      const slope =
        float(gradient, slot) / float(areas, vertex) +
        regularisation * (weight - float(state, 4 * slot + 1)) +
        400 * max<f32>(0, weight - float(state, 4 * slot + 2));
      setFloat(gradient, slot, slope);
      mean += slope * weight;
    }
    let square: f32 = 0;
    for (let slot = first; slot < end; slot++) {
      const slope = float(gradient, slot) - mean;
      if (slope < 0 || float(weights, slot) > 0) square += slope * slope;
      setFloat(state, 4 * slot, 0.85 * float(state, 4 * slot) + 0.15 * slope);
      setFloat(gradient, slot, 0);
    }
    if (end - first < 2 || float(stepSizes, vertex) == 0) continue;
    const spread: f32 = float(state, 4 * first + 3) * 0.95 + square * 0.05;
    setFloat(state, 4 * first + 3, spread);
    const step: f32 = (rate * float(stepSizes, vertex)) / (sqrt(spread / biasCorrection) + 0.3);
    for (let slot = first; slot < end; slot++)
      setFloat(weights, slot, float(weights, slot) - step * float(state, 4 * slot));
    project(first, end);
  }
}

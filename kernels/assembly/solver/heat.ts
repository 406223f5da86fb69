// The penalty terms and right-hand sides of bone heat.
import { buildTemporaryBvh, MAX_TIES } from '../anatomy/visibility';
import { nearestPoint } from '../geometry/bvh-query';
import { inFrame } from '../geometry/points';
import { Bytes, Doubles, Floats, Ints, Joints, Shorts, uninitialised, withCapacity, zeros } from '../runtime/list';

/**
 * For each shell, the area from which a bone is visible, in square metres.
 * @example const visible = kernels.visibleAreas(seen, areas, shellOf, shellCount);
 */
export function visibleAreas(seen: Shorts, areas: Doubles, shellOf: Ints, shellCount: i32): Doubles {
  const visible = zeros<f64>(shellCount);
  for (let v = 0, end = areas.length; v < end; v++) if (seen[MAX_TIES * v] >= 0) visible[shellOf[v]] += areas[v];
  return visible;
}

/** The diagonal penalty, the right-hand sides as triplets, and the vertices of occluded shells. */
@unmanaged
export class HeatArrays {
  penalty!: Doubles;
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
  occluded!: Ints;
}

/**
 * The bone heat system: each visible nearest bone adds a penalty of `heat` × area / d², with d at least `near` metres.
 * Shells without `hasVisibleBone` get no sources, and their vertices are listed as occluded.
 * @example const { penalty } = kernels.heatSources(seen, distances, areas, shellOf, hasVisibleBone, joints, 4, 1e-5);
 */
export function heatSources(
  seen: Shorts,
  distances: Floats,
  areas: Doubles,
  shellOf: Ints,
  hasVisibleBone: Bytes,
  joints: Ints,
  heat: f64,
  near: f64,
): HeatArrays {
  const penalty = zeros<f64>(areas.length);
  const rows = uninitialised<i32>(seen.length);
  const columns = uninitialised<i32>(seen.length);
  const values = uninitialised<f64>(seen.length);
  const occluded = uninitialised<i32>(areas.length);
  let count = 0;
  let occludedCount = 0;
  for (let v = 0, end = areas.length; v < end; v++) {
    if (!hasVisibleBone[shellOf[v]]) {
      occluded[occludedCount++] = v;
      penalty[v] = 1;
      continue;
    }
    const distance = max(<f64>distances[v], near);
    const stiffness = (heat * areas[v]) / (distance * distance);
    for (let i = MAX_TIES * v; i < MAX_TIES * (v + 1) && seen[i] >= 0; i++) {
      penalty[v] += stiffness;
      rows[count] = v;
      columns[count] = joints[seen[i]];
      values[count++] = stiffness;
    }
  }
  return {
    penalty,
    rows: rows.truncate(count),
    columns: columns.truncate(count),
    values: values.truncate(count),
    occluded: occluded.truncate(occludedCount),
  };
}

/** The diagonal penalty, and the right-hand sides as triplets. */
@unmanaged
export class SourceArrays {
  penalty!: Doubles;
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

/**
 * Penalty terms that tie occluded vertices to the weights at the closest point of the `solved` triangles. `slack`, in
 * metres, is added to each distance. Rows are indices into `occluded`.
 * @example kernels.borrowedSources(positions, solved, frame, areas, occluded, offsets, joints, values, 0.01);
 */
export function borrowedSources(
  points: Doubles,
  solved: Ints,
  frame: Doubles,
  areas: Doubles,
  occluded: Ints,
  offsets: Ints,
  joints: Joints,
  weights: Floats,
  slack: f64,
): SourceArrays {
  const hit = buildTemporaryBvh(points, solved, frame, false);
  const penalty = zeros<f64>(occluded.length);
  let rows = uninitialised<i32>(8 * occluded.length);
  let columns = uninitialised<i32>(8 * occluded.length);
  let values = uninitialised<f64>(8 * occluded.length);
  let count = 0;
  for (let local = 0, end = solved.length > 0 ? occluded.length : 0; local < end; local++) {
    const v = occluded[local];
    const triangle = nearestPoint(
      inFrame(points, v, 0, frame),
      inFrame(points, v, 1, frame),
      inFrame(points, v, 2, frame),
      Infinity,
      -1,
      -1,
    );
    if (triangle < 0) continue;
    const distance = hit.distance * frame[3] + slack;
    penalty[local] = (4 * areas[v]) / (distance * distance);
    const first = count;
    for (let corner = 0; corner < 3; corner++) {
      const barycentric = max(0, corner == 0 ? 1 - <f64>hit.u - hit.v : <f64>(corner == 1 ? hit.u : hit.v));
      const from = solved[3 * triangle + corner];
      const needed = count + offsets[from + 1] - offsets[from];
      rows = withCapacity(rows, count, needed);
      columns = withCapacity(columns, count, needed);
      values = withCapacity(values, count, needed);
      for (let i = offsets[from]; i < offsets[from + 1]; i++) {
        let slot = first;
        while (slot < count && columns[slot] != joints[i]) slot++;
        if (slot == count) values[count++] = 0;
        rows[slot] = local;
        columns[slot] = joints[i];
        values[slot] += weights[i] * barycentric;
      }
    }
    for (let slot = first; slot < count; slot++) values[slot] *= penalty[local];
  }
  return { penalty, rows: rows.truncate(count), columns: columns.truncate(count), values: values.truncate(count) };
}

// What bone heat puts into its solves.
import { buildTemporaryBvh, inFrame, MAX_TIES } from '../anatomy/visibility';
import { nearestPoint } from '../geometry/bvh-query';
import { Bytes, Doubles, Floats, Ints, Joints, Shorts, uninitialised, withCapacity, zeros } from '../runtime/list';

/** The area of each shell that sees a bone. */
export function seeingAreas(seen: Shorts, areas: Doubles, shellOf: Ints, shellCount: i32): Doubles {
  const seeing = zeros<f64>(shellCount);
  for (let v = 0, end = areas.length; v < end; v++) if (seen[MAX_TIES * v] >= 0) seeing[shellOf[v]] += areas[v];
  return seeing;
}

@unmanaged
export class HeatArrays {
  attraction!: Doubles;
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
  blind!: Ints;
}

/** How firmly each vertex is held, its sources as entries, and the vertices of shells that are not `sighted`. */
export function heatSources(
  seen: Shorts,
  distances: Floats,
  areas: Doubles,
  shellOf: Ints,
  sighted: Bytes,
  joints: Ints,
  heat: f64,
  near: f64,
): HeatArrays {
  const attraction = zeros<f64>(areas.length);
  const rows = uninitialised<i32>(seen.length);
  const columns = uninitialised<i32>(seen.length);
  const values = uninitialised<f64>(seen.length);
  const blind = uninitialised<i32>(areas.length);
  let count = 0;
  let blindCount = 0;
  for (let v = 0, end = areas.length; v < end; v++) {
    if (!sighted[shellOf[v]]) {
      blind[blindCount++] = v;
      attraction[v] = 1;
      continue;
    }
    const distance = max(<f64>distances[v], near);
    const hold = (heat * areas[v]) / (distance * distance);
    for (let i = MAX_TIES * v; i < MAX_TIES * (v + 1) && seen[i] >= 0; i++) {
      attraction[v] += hold;
      rows[count] = v;
      columns[count] = joints[seen[i]];
      values[count++] = hold;
    }
  }
  return {
    attraction,
    rows: rows.truncate(count),
    columns: columns.truncate(count),
    values: values.truncate(count),
    blind: blind.truncate(blindCount),
  };
}

@unmanaged
export class SourceArrays {
  attraction!: Doubles;
  rows!: Ints;
  columns!: Ints;
  values!: Doubles;
}

/** The attraction and sources of blind vertices: the weights of the nearest place on the `solved` triangles. */
export function borrowedSources(
  points: Doubles,
  solved: Ints,
  frame: Doubles,
  areas: Doubles,
  blind: Ints,
  offsets: Ints,
  joints: Joints,
  weights: Floats,
  slack: f64,
): SourceArrays {
  const hit = buildTemporaryBvh(points, solved, frame, false);
  const attraction = zeros<f64>(blind.length);
  let rows = uninitialised<i32>(8 * blind.length);
  let columns = uninitialised<i32>(8 * blind.length);
  let values = uninitialised<f64>(8 * blind.length);
  let count = 0;
  for (let local = 0, end = solved.length > 0 ? blind.length : 0; local < end; local++) {
    const v = blind[local];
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
    attraction[local] = (4 * areas[v]) / (distance * distance);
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
    for (let slot = first; slot < count; slot++) values[slot] *= attraction[local];
  }
  return { attraction, rows: rows.truncate(count), columns: columns.truncate(count), values: values.truncate(count) };
}

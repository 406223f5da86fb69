// What bone heat puts into its solves.

import { buildBvh, inFrame, MAX_TIES } from '../anatomy/visibility';
import { nearestPoint } from '../geometry/bvh-query';
import { Bytes, Doubles, Floats, give, Ints, List, uncleared, withRoom, zeros } from '../runtime/list';

/** The area of each shell that sees a bone. */
export function seeingAreas(seen: List<i16>, areas: Doubles, shellOf: Ints, shellCount: i32): void {
  const seeing = zeros<f64>(shellCount);
  for (let v = 0, end = areas.length; v < end; v++) if (seen[MAX_TIES * v] >= 0) seeing[shellOf[v]] += areas[v];
  give(seeing);
}

/** How firmly each vertex is held, its sources as entries, and the vertices of shells that are not `sighted`. */
export function heatSources(
  seen: List<i16>,
  distances: Floats,
  areas: Doubles,
  shellOf: Ints,
  sighted: Bytes,
  joints: Ints,
  heat: f64,
  near: f64,
): void {
  const holds = zeros<f64>(areas.length);
  const rows = uncleared<i32>(seen.length);
  const columns = uncleared<i32>(seen.length);
  const values = uncleared<f64>(seen.length);
  const blind = uncleared<i32>(areas.length);
  let count = 0;
  let blindCount = 0;
  for (let v = 0, end = areas.length; v < end; v++) {
    if (!sighted[shellOf[v]]) {
      blind[blindCount++] = v;
      holds[v] = 1;
      continue;
    }
    const distance = max(<f64>distances[v], near);
    const hold = (heat * areas[v]) / (distance * distance);
    for (let i = MAX_TIES * v; i < MAX_TIES * (v + 1) && seen[i] >= 0; i++) {
      holds[v] += hold;
      rows[count] = v;
      columns[count] = joints[seen[i]];
      values[count++] = hold;
    }
  }
  give(holds);
  give(rows.cut(count));
  give(columns.cut(count));
  give(values.cut(count));
  give(blind.cut(blindCount));
}

/** The holds and sources of blind vertices: the weights of the nearest place on the `solved` triangles. */
export function borrowedSources(
  points: Doubles,
  solved: Ints,
  frame: Doubles,
  areas: Doubles,
  blind: Ints,
  offsets: Ints,
  joints: List<u16>,
  weights: Floats,
  slack: f64,
): void {
  const answer = buildBvh(points, solved, frame, false);
  const holds = zeros<f64>(blind.length);
  let rows = uncleared<i32>(8 * blind.length);
  let columns = uncleared<i32>(8 * blind.length);
  let values = uncleared<f64>(8 * blind.length);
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
    const distance = answer[0] * frame[3] + slack;
    holds[local] = (4 * areas[v]) / (distance * distance);
    const first = count;
    for (let corner = 0; corner < 3; corner++) {
      const share = max(0, corner == 0 ? 1 - <f64>answer[1] - answer[2] : <f64>answer[corner]);
      const from = solved[3 * triangle + corner];
      const needed = count + offsets[from + 1] - offsets[from];
      rows = withRoom(rows, count, needed);
      columns = withRoom(columns, count, needed);
      values = withRoom(values, count, needed);
      for (let i = offsets[from]; i < offsets[from + 1]; i++) {
        let slot = first;
        while (slot < count && columns[slot] != joints[i]) slot++;
        if (slot == count) values[count++] = 0;
        rows[slot] = local;
        columns[slot] = joints[i];
        values[slot] += weights[i] * share;
      }
    }
    for (let slot = first; slot < count; slot++) values[slot] *= holds[local];
  }
  give(holds);
  give(rows.cut(count));
  give(columns.cut(count));
  give(values.cut(count));
}

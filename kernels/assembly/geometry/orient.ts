import { Bytes, Doubles, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { distanceBetween } from './points';

/** For each component, whether it encloses a negative volume once the `flipped` triangles are turned over. */
function findInward(points: Doubles, triangles: Ints, componentOf: Ints, seeds: Ints, flipped: Bytes): Bytes {
  const centres = zeros<f64>(3 * seeds.length);
  const cornerCounts = zeros<i32>(seeds.length);
  for (let t = 0, end = componentOf.length; t < end; t++) {
    cornerCounts[componentOf[t]] += 3;
    for (let axis = 0; axis < 3; axis++)
      centres[3 * componentOf[t] + axis] +=
        points[3 * triangles[3 * t] + axis] +
        points[3 * triangles[3 * t + 1] + axis] +
        points[3 * triangles[3 * t + 2] + axis];
  }
  for (let i = 0; i < centres.length; i++) centres[i] /= cornerCounts[i / 3];
  const volumes = zeros<f64>(seeds.length);
  const unsignedVolumes = zeros<f64>(seeds.length);
  for (let t = 0, end = componentOf.length; t < end; t++) {
    const x = centres[3 * componentOf[t]];
    const y = centres[3 * componentOf[t] + 1];
    const z = centres[3 * componentOf[t] + 2];
    const a = 3 * triangles[3 * t];
    const b = 3 * triangles[3 * t + 1];
    const c = 3 * triangles[3 * t + 2];
    const signedVolume =
      (points[a] - x) * ((points[b + 1] - y) * (points[c + 2] - z) - (points[b + 2] - z) * (points[c + 1] - y)) +
      (points[a + 1] - y) * ((points[b + 2] - z) * (points[c] - x) - (points[b] - x) * (points[c + 2] - z)) +
      (points[a + 2] - z) * ((points[b] - x) * (points[c + 1] - y) - (points[b + 1] - y) * (points[c] - x));
    volumes[componentOf[t]] += flipped[t] ? -signedVolume : signedVolume;
    unsignedVolumes[componentOf[t]] += abs(signedVolume);
  }
  const inward = zeros<u8>(seeds.length);
  for (let i = 0; i < seeds.length; i++) {
    // A flat component has no inside, and rounding must not choose one for it.
    const edge = distanceBetween(points, triangles[3 * seeds[i]], triangles[3 * seeds[i] + 1]);
    if (volumes[i] < -1e-6 * unsignedVolumes[i] && unsignedVolumes[i] > 1e-9 * edge * edge * edge) inward[i] = 1;
  }
  return inward;
}

/**
 * The triangles with consistent winding, and each connected component facing outward. Empty if none had to be flipped.
 * @example const oriented = kernels.orientOutward(positions, triangles, cornerEdges, edgeCorners, edgeUses);
 */
export function orientOutward(
  points: Doubles,
  triangles: Ints,
  cornerEdges: Ints,
  edgeCorners: Ints,
  edgeUses: Bytes,
): Indices {
  const count = triangles.length / 3;
  const flipped = zeros<u8>(count);
  const componentOf = uninitialised<i32>(count).fill(-1);
  const seeds = uninitialised<i32>(count);
  let componentCount = 0;
  const queue = uninitialised<i32>(count);
  for (let seed = 0; seed < count; seed++) {
    if (componentOf[seed] >= 0) continue;
    componentOf[seed] = componentCount;
    seeds[componentCount++] = seed;
    queue[0] = seed;
    let tail = 1;
    for (let head = 0; head < tail; head++) {
      const t = queue[head];
      for (let corner = 3 * t; corner < 3 * t + 3; corner++) {
        const edge = cornerEdges[corner];
        if (edgeUses[edge] != 2) continue;
        const across = edgeCorners[2 * edge] + edgeCorners[2 * edge + 1] - corner;
        const next = across / 3;
        if (componentOf[next] >= 0) continue;
        componentOf[next] = componentOf[t];
        flipped[next] = flipped[t] ^ (triangles[across] == triangles[corner] ? 1 : 0);
        queue[tail++] = next;
      }
    }
  }
  const inward = findInward(points, triangles, componentOf, seeds.truncate(componentCount), flipped);
  let anyFlipped = false;
  for (let t = 0; t < count; t++) {
    if (flipped[t] == inward[componentOf[t]]) continue;
    const second = triangles[3 * t + 1];
    triangles[3 * t + 1] = triangles[3 * t + 2];
    triangles[3 * t + 2] = second;
    anyFlipped = true;
  }
  return triangles.truncate(anyFlipped ? 3 * count : 0);
}

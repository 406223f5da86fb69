import { Bytes, Doubles, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { distanceBetween } from './points';

function facesInward(points: Doubles, triangles: Ints, component: Ints, count: i32, flipped: Bytes): bool {
  let x = 0.0;
  let y = 0.0;
  let z = 0.0;
  for (let i = 0; i < count; i++) {
    for (let corner = 3 * component[i]; corner < 3 * component[i] + 3; corner++) {
      x += points[3 * triangles[corner]];
      y += points[3 * triangles[corner] + 1];
      z += points[3 * triangles[corner] + 2];
    }
  }
  x /= 3.0 * count;
  y /= 3.0 * count;
  z /= 3.0 * count;
  let volume = 0.0;
  let unsignedVolume = 0.0;
  for (let i = 0; i < count; i++) {
    const a = 3 * triangles[3 * component[i]];
    const b = 3 * triangles[3 * component[i] + 1];
    const c = 3 * triangles[3 * component[i] + 2];
    const signedVolume =
      (points[a] - x) * ((points[b + 1] - y) * (points[c + 2] - z) - (points[b + 2] - z) * (points[c + 1] - y)) +
      (points[a + 1] - y) * ((points[b + 2] - z) * (points[c] - x) - (points[b] - x) * (points[c + 2] - z)) +
      (points[a + 2] - z) * ((points[b] - x) * (points[c + 1] - y) - (points[b + 1] - y) * (points[c] - x));
    volume += flipped[component[i]] ? -signedVolume : signedVolume;
    unsignedVolume += abs(signedVolume);
  }
  // A flat component has no inside, and rounding must not choose one for it.
  const edge = distanceBetween(points, triangles[3 * component[0]], triangles[3 * component[0] + 1]);
  return volume < -1e-6 * unsignedVolume && unsignedVolume > 1e-9 * edge * edge * edge;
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
  const seen = zeros<u8>(count);
  const queue = uninitialised<i32>(count);
  for (let seed = 0; seed < count; seed++) {
    if (seen[seed]) continue;
    seen[seed] = 1;
    queue[0] = seed;
    let tail = 1;
    for (let head = 0; head < tail; head++) {
      const t = queue[head];
      for (let corner = 3 * t; corner < 3 * t + 3; corner++) {
        const edge = cornerEdges[corner];
        if (edgeUses[edge] != 2) continue;
        const across = edgeCorners[2 * edge] + edgeCorners[2 * edge + 1] - corner;
        const next = across / 3;
        if (seen[next]) continue;
        seen[next] = 1;
        flipped[next] = flipped[t] ^ (triangles[across] == triangles[corner] ? 1 : 0);
        queue[tail++] = next;
      }
    }
    if (facesInward(points, triangles, queue, tail, flipped)) for (let i = 0; i < tail; i++) flipped[queue[i]] ^= 1;
  }
  let anyFlipped = false;
  for (let t = 0; t < count; t++) {
    if (!flipped[t]) continue;
    const second = triangles[3 * t + 1];
    triangles[3 * t + 1] = triangles[3 * t + 2];
    triangles[3 * t + 2] = second;
    anyFlipped = true;
  }
  return triangles.truncate(anyFlipped ? 3 * count : 0);
}

import type { Topology, TriangleMesh } from './topology.ts';
import { distanceBetween, type Points } from './vector.ts';

/** Six times the signed volume between a triangle and a point. */
export function coneVolume(points: Points, triangles: Uint32Array, t: number, x: number, y: number, z: number): number {
  const a = 3 * triangles[3 * t],
    b = 3 * triangles[3 * t + 1],
    c = 3 * triangles[3 * t + 2];
  const bx = points[b] - x,
    by = points[b + 1] - y,
    bz = points[b + 2] - z;
  const cx = points[c] - x,
    cy = points[c + 1] - y,
    cz = points[c + 2] - z;
  return (
    (points[a] - x) * (by * cz - bz * cy) +
    (points[a + 1] - y) * (bz * cx - bx * cz) +
    (points[a + 2] - z) * (bx * cy - by * cx)
  );
}

function facesInward({ positions, triangles }: TriangleMesh, piece: Uint32Array, flipped: Uint8Array): boolean {
  let x = 0,
    y = 0,
    z = 0;
  for (let i = 0; i < piece.length; i++) {
    for (let corner = 3 * piece[i]; corner < 3 * piece[i] + 3; corner++) {
      x += positions[3 * triangles[corner]];
      y += positions[3 * triangles[corner] + 1];
      z += positions[3 * triangles[corner] + 2];
    }
  }
  const corners = 3 * piece.length;
  let volume = 0;
  let bulk = 0;
  for (let i = 0; i < piece.length; i++) {
    const cone = coneVolume(positions, triangles, piece[i], x / corners, y / corners, z / corners);
    volume += flipped[piece[i]] ? -cone : cone;
    bulk += Math.abs(cone);
  }
  // A flat piece has no inside, and rounding must not choose one for it.
  return (
    volume < -1e-6 * bulk &&
    bulk > 1e-9 * distanceBetween(positions, triangles[3 * piece[0]], triangles[3 * piece[0] + 1]) ** 3
  );
}

/** Which triangles to turn over so that neighbours agree and each piece faces outward, whatever the file's winding. */
export function findFlipped(mesh: TriangleMesh, { cornerEdges, edgeCorners, edgeUses }: Topology): Uint8Array {
  const { triangles } = mesh;
  const count = triangles.length / 3;
  const flipped = new Uint8Array(count);
  const seen = new Uint8Array(count);
  const queue = new Uint32Array(count);
  for (let seed = 0; seed < count; seed++) {
    if (seen[seed]) continue;
    seen[seed] = 1;
    queue[0] = seed;
    let tail = 1;
    for (let head = 0; head < tail; head++) {
      const t = queue[head];
      for (let corner = 3 * t; corner < 3 * t + 3; corner++) {
        const edge = cornerEdges[corner];
        if (edgeUses[edge] !== 2) continue;
        const across = edgeCorners[2 * edge] + edgeCorners[2 * edge + 1] - corner;
        const next = (across / 3) | 0;
        if (seen[next]) continue;
        seen[next] = 1;
        flipped[next] = flipped[t] ^ (triangles[across] === triangles[corner] ? 1 : 0);
        queue[tail++] = next;
      }
    }
    if (facesInward(mesh, queue.subarray(0, tail), flipped)) for (let i = 0; i < tail; i++) flipped[queue[i]] ^= 1;
  }
  return flipped;
}

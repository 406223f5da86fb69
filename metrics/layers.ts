import { cross, dot, normalize, pointAt, scale, subtract, type Vec3 } from '../core/vector.ts';
import { interpolateAt, nearestCorner } from '../geometry/bvh.ts';
import { JointStatistic } from './joint-statistic.ts';
import type { Posed } from './posed.ts';

function faceNormal({ analysis, points }: Posed, triangle: number): Vec3 {
  const [a, b, c] = [0, 1, 2].map((corner) => pointAt(points, analysis.surface.triangles[3 * triangle + corner]));
  return cross(subtract(b, a), subtract(c, a));
}

/** The area-weighted normal. It runs for thousands of vertices in each pose, so it makes no vectors on the way. */
function posedNormal({ analysis, points }: Posed, vertex: number): Vec3 {
  const { triangles, topology } = analysis.surface;
  const { offsets, neighbourEdges, edgeCorners } = topology;
  let [x, y, z] = [0, 0, 0];
  for (let side = 2 * offsets[vertex]; side < 2 * offsets[vertex + 1]; side++) {
    const corner = edgeCorners[2 * neighbourEdges[side >> 1] + (side & 1)];
    if (corner < 0) continue;
    const first = corner - (corner % 3);
    const a = 3 * triangles[first],
      b = 3 * triangles[first + 1],
      c = 3 * triangles[first + 2];
    const ex = points[b] - points[a],
      ey = points[b + 1] - points[a + 1],
      ez = points[b + 2] - points[a + 2];
    const fx = points[c] - points[a],
      fy = points[c + 1] - points[a + 1],
      fz = points[c + 2] - points[a + 2];
    x += ey * fz - ez * fy;
    y += ez * fx - ex * fz;
    z += ex * fy - ey * fx;
  }
  return normalize([x, y, z]);
}

/** How far shells that touch at rest move apart in a pose. */
export interface Slip {
  /** The RMS over all touching points, as a share of the size. */
  readonly rms: number;
  /** Sums of area × slip², and the touching area, by joint. */
  readonly tally: JointStatistic;
  readonly areas: Float64Array;
}

/**
 * The slip of a pose, as a fraction of the character's size.
 * @example const slip = measureSlip(applyPose(analysis, pose));
 */
export function measureSlip({ analysis: { surface, layers, deformedMesh } }: Posed): Slip {
  const { kernels, contacts, areas } = deformedMesh;
  const tally = JointStatistic.of(kernels.tallySlip(...contacts.touching, areas, surface.size));
  return { rms: Math.sqrt(tally.total / (layers.touchingArea || 1)), tally, areas: layers.touchingAreas };
}

/** Area that was under a layer and is now outside that same layer, with the height by which it stands out as the peak. */
export function measurePokeThrough(posed: Posed): JointStatistic {
  const { analysis, points } = posed;
  const { surface, segmentation, rig } = analysis;
  const tally = new JointStatistic(rig.bones.length);
  const { kernels, contacts } = analysis.deformedMesh;
  for (const risen of kernels.findRisen(...contacts.covered, 5e-4 * surface.size)) {
    const contact = analysis.layers.covered[risen];
    const { vertex, triangle } = contact;
    const point = pointAt(points, vertex);
    const outward = normalize(faceNormal(posed, triangle));
    const height = dot(subtract(point, interpolateAt(points, surface.triangles, contact)), outward);
    const layer = { onlyGroup: surface.shellOf[surface.triangles[3 * triangle]], far: 0.05 * surface.size };
    const tree = posed.bvh;
    const shows = tree.cast(point, scale(outward, -1), layer)?.front && !tree.cast(point, outward, layer);
    if (shows) tally.add(segmentation.joint[vertex], surface.areas[vertex], height / surface.size, vertex);
  }
  return tally;
}

/** How deep a shell passes through itself at each joint that the pose works, as a share of the size. */
export function measureSelfIntersection(posed: Posed): JointStatistic {
  const { analysis, points, pose } = posed;
  const { surface, segmentation, rig } = analysis;
  const tally = new JointStatistic(rig.bones.length);
  const worked = new Set(pose.stressed.slice(0, 32));
  for (const vertex of worked.size > 0 ? analysis.probes : []) {
    const joint = segmentation.joint[vertex];
    if (!worked.has(joint)) continue;
    const query = { onlyGroup: surface.shellOf[vertex], skipVertex: vertex, far: 2 * segmentation.radius[joint] };
    const [point, normal] = [pointAt(points, vertex), posedNormal(posed, vertex)];
    const hit = posed.bvh.cast(point, normal, query);
    if (!hit || hit.front || segmentation.joint[nearestCorner(surface.triangles, hit)] !== joint) continue;
    // The ray leaves through the far side of what it is inside of, so the depth is to the nearer wall.
    const back = posed.bvh.cast(point, scale(normal, -1), query);
    const depth = Math.min(hit.distance, back?.distance ?? Infinity) / surface.size;
    tally.add(joint, surface.areas[vertex], depth, vertex);
  }
  return tally;
}

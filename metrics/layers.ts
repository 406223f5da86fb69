// How shells move against each other, and through each other.

import type { Analysis } from '../anatomy/analysis.ts';
import { type Contact, findCovered, findTouching } from '../anatomy/contacts.ts';
import { indicesWhere, sum } from '../core/numbers.ts';
import { remembered } from '../core/remembered.ts';
import { add, cross, distance, dot, normalize, pointAt, scale, subtract, type Vec3 } from '../core/vector.ts';
import { Bvh, interpolateAt, nearestCorner } from '../geometry/bvh.ts';
import { neighboursOf } from '../geometry/topology.ts';
import { type Surface, treeOf } from '../rig/surface.ts';
import { JointStatistic } from './joint-statistic.ts';
import { movesAsOne, type Posed } from './posed.ts';

/** Rays are cast from no more than about this many vertices of a character. */
const MOST_PROBES = 6000;

const layersOf = remembered((analysis: Analysis) => {
  const judged = (v: number): number => analysis.judged[v];
  const touching = findTouching(analysis.surface, analysis.rig, judged);
  return {
    touching,
    touchingArea: sum(touching.map(({ vertex }) => analysis.surface.areas[vertex])),
    covered: findCovered(analysis.surface, analysis.rig, judged),
  };
});

const posedTreeOf = remembered((surface: Surface) => {
  const { centre } = surface.bounds;
  return new Bvh(
    { positions: surface.positions.map((value, i) => value - centre[i % 3]), triangles: surface.triangles },
    surface.shellOf,
  );
});

const treeIn = remembered(({ analysis, points }: Posed): Bvh => {
  const tree = posedTreeOf(analysis.surface);
  tree.refit(points);
  return tree;
});

function holdsTogether(posed: Posed, { vertex, triangle }: Contact): boolean {
  const { triangles } = posed.analysis.surface;
  return movesAsOne(posed, vertex, triangles[3 * triangle], triangles[3 * triangle + 1], triangles[3 * triangle + 2]);
}

function faceNormal({ analysis, points }: Posed, triangle: number): Vec3 {
  const [a, b, c] = [0, 1, 2].map((corner) => pointAt(points, analysis.surface.triangles[3 * triangle + corner]));
  return cross(subtract(b, a), subtract(c, a));
}

function posedNormal(posed: Posed, vertex: number): Vec3 {
  const { offsets, neighbourEdges, edgeCorners } = posed.analysis.surface.topology;
  let total: Vec3 = [0, 0, 0];
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
    for (const corner of edgeCorners.subarray(2 * neighbourEdges[i], 2 * neighbourEdges[i] + 2))
      if (corner >= 0) total = add(total, faceNormal(posed, Math.floor(corner / 3)));
  }
  return normalize(total);
}

export interface Slip {
  /** The RMS over all touching points, as a share of the size. */
  readonly rms: number;
  /** Sums of area × slip², and the touching area, by joint. */
  readonly tally: JointStatistic;
  readonly areas: Float64Array;
}

export function measureSlip(posed: Posed): Slip {
  const { analysis, points } = posed;
  const { surface, segmentation, rig } = analysis;
  const { touching, touchingArea } = layersOf(analysis);
  const tally = new JointStatistic(rig.bones.length);
  const areas = new Float64Array(rig.bones.length);
  for (const contact of touching) {
    const { vertex } = contact;
    areas[segmentation.joint[vertex]] += surface.areas[vertex];
    if (holdsTogether(posed, contact)) continue;
    const slip =
      Math.max(0, distance(pointAt(points, vertex), interpolateAt(points, surface.triangles, contact)) - contact.gap) /
      surface.size;
    tally.add(segmentation.joint[vertex], surface.areas[vertex] * slip * slip, slip, vertex);
  }
  return { rms: Math.sqrt(tally.total / (touchingArea || 1)), tally, areas };
}

/** Area that was under a layer and is now outside that same layer, with the height by which it stands out as the peak. */
export function measurePokeThrough(posed: Posed): JointStatistic {
  const { analysis, points } = posed;
  const { surface, segmentation, rig } = analysis;
  const tally = new JointStatistic(rig.bones.length);
  for (const contact of layersOf(analysis).covered) {
    if (holdsTogether(posed, contact)) continue;
    const { vertex, triangle } = contact;
    const point = pointAt(points, vertex);
    const outward = normalize(faceNormal(posed, triangle));
    const height = dot(subtract(point, interpolateAt(points, surface.triangles, contact)), outward);
    if (height < 5e-4 * surface.size) continue;
    const layer = { onlyGroup: surface.shellOf[surface.triangles[3 * triangle]], far: 0.05 * surface.size };
    const tree = treeIn(posed);
    const shows = tree.cast(point, scale(outward, -1), layer)?.front && !tree.cast(point, outward, layer);
    if (shows) tally.add(segmentation.joint[vertex], surface.areas[vertex], height / surface.size, vertex);
  }
  return tally;
}

/** Vertices spread over the surface that are not inside their own shell at rest. */
const probesOf = remembered((analysis: Analysis): number[] => {
  const { surface } = analysis;
  const stride = Math.ceil(surface.vertexCount / MOST_PROBES);
  const isClear = (v: number): boolean =>
    treeOf(surface).cast(pointAt(surface.positions, v), pointAt(surface.normals, v), {
      onlyGroup: surface.shellOf[v],
      skipVertex: v,
      far: 0.1 * surface.size,
    })?.front !== false;
  return indicesWhere(
    surface.vertexCount,
    (v) => v % stride === 0 && analysis.judged[v] && neighboursOf(surface.topology, v).length > 2 && isClear(v),
  );
});

/** How deep a shell passes through itself at each joint that the pose works, as a share of the size. */
export function measureSelfIntersection(posed: Posed): JointStatistic {
  const { analysis, points, pose } = posed;
  const { surface, segmentation, rig } = analysis;
  const tally = new JointStatistic(rig.bones.length);
  const worked = new Set(pose.stressed.slice(0, 32));
  for (const vertex of worked.size > 0 ? probesOf(analysis) : []) {
    const joint = segmentation.joint[vertex];
    if (!worked.has(joint)) continue;
    const query = { onlyGroup: surface.shellOf[vertex], skipVertex: vertex, far: 2 * segmentation.radius[joint] };
    const hit = treeIn(posed).cast(pointAt(points, vertex), posedNormal(posed, vertex), query);
    if (!hit || hit.front || segmentation.joint[nearestCorner(surface.triangles, hit)] !== joint) continue;
    // The ray leaves through the far side of what it is inside of, so the depth is to the nearer wall.
    const back = treeIn(posed).cast(pointAt(points, vertex), scale(posedNormal(posed, vertex), -1), query);
    const depth = Math.min(hit.distance, back?.distance ?? Infinity) / surface.size;
    tally.add(joint, surface.areas[vertex], depth, vertex);
  }
  return tally;
}

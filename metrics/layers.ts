import { flagsOf, sum } from '../core/numbers.ts';
import { pointAt, scale } from '../core/vector.ts';
import { nearestCorner, placeOfHit } from '../geometry/bvh.ts';
import { JointStatistic } from './joint-statistic.ts';
import type { Posed } from './posed.ts';

/** How far shells that touch at rest move apart in a pose. */
export interface Slip {
  /** The RMS over all touching points, as a fraction of the size. */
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
  return { rms: Math.sqrt(tally.total / (sum(layers.touchingAreas) || 1)), tally, areas: layers.touchingAreas };
}

/** Area that was under a layer and is now outside that same layer, with the height by which it stands out as the peak. */
export function measurePokeThrough(posed: Posed): JointStatistic {
  const { surface, segmentation, rig, layers, deformedMesh } = posed.analysis;
  const tally = new JointStatistic(rig.bones.length);
  const { indices, origins, directions, heights } = deformedMesh.kernels.findRisen(
    ...deformedMesh.contacts.covered,
    5e-4 * surface.size,
  );
  if (indices.length === 0) return tally;
  const far = 0.05 * surface.size;
  const onlyGroups = indices.map((contact) => surface.shellOf[surface.triangles[3 * layers.covered[contact].triangle]]);
  const { queries, fronts } = posed.bvh.castAll(
    origins,
    directions.map((value) => -value),
    { onlyGroups, far },
  );
  queries.forEach((ray, hit) => {
    if (
      !fronts[hit] ||
      posed.bvh.cast(pointAt(origins, ray), pointAt(directions, ray), { onlyGroup: onlyGroups[ray], far })
    )
      return;
    const { vertex } = layers.covered[indices[ray]];
    tally.add(segmentation.joint[vertex], surface.areas[vertex], heights[ray] / surface.size, vertex);
  });
  return tally;
}

/** How deep a shell passes through itself at each joint that the pose works, as a fraction of the size. */
export function measureSelfIntersection(posed: Posed): JointStatistic {
  const { surface, segmentation, rig, deformedMesh } = posed.analysis;
  const { joint: jointOf, radius } = segmentation;
  const tally = new JointStatistic(rig.bones.length);
  const stressed = posed.pose.stressed.slice(0, 32);
  if (stressed.length === 0) return tally;
  const worked = flagsOf(rig.bones.map(({ index }) => stressed.includes(index)));
  const { indices: vertices, origins, directions } = deformedMesh.kernels.aimProbes(...deformedMesh.probes, worked);
  if (vertices.length === 0) return tally;
  const onlyGroups = vertices.map((vertex) => surface.shellOf[vertex]);
  const far = new Float64Array(vertices).map((vertex) => 2 * radius[jointOf[vertex]]);
  const hits = posed.bvh.castAll(origins, directions, { onlyGroups, skipVertices: vertices, far });
  hits.queries.forEach((ray, hit) => {
    const vertex = vertices[ray];
    if (hits.fronts[hit] || jointOf[nearestCorner(surface.triangles, placeOfHit(hits, hit))] !== jointOf[vertex])
      return;
    // The ray leaves through the far side of what it is inside of, so the depth is to the nearer wall.
    const query = { onlyGroup: onlyGroups[ray], skipVertex: vertex, far: far[ray] };
    const back = posed.bvh.cast(pointAt(origins, ray), scale(pointAt(directions, ray), -1), query);
    const depth = Math.min(hits.distances[hit], back?.distance ?? Infinity) / surface.size;
    tally.add(jointOf[vertex], surface.areas[vertex], depth, vertex);
  });
  return tally;
}

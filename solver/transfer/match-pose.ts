// A garment is often made in another pose than the body that gives it weights.

import { readName } from '../../anatomy/names.ts';
import { maxBy, quantile, sum } from '../../core/numbers.ts';
import {
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  rotationBetween,
  rotationBetweenFrames,
  rotationMatrix,
  scaling,
  translation,
  translationOf,
} from '../../core/transform.ts';
import {
  addScaled,
  cross,
  direction,
  distance,
  length,
  normalize,
  pointAt,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { spreadIndices } from '../../geometry/overlap.ts';
import { buildWeldedMesh, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { childrenOf, type Joint, parentsFirst } from '../../rig/character.ts';
import { Skinner } from '../../rig/skinning.ts';
import { dominantJoint, type Weights } from '../../rig/weights.ts';
import { type Donor, donorOf } from './methods.ts';

/** Skeletons whose joints agree to this fraction of their size stand in one pose. */
const SAME_POSE = 0.005;
const SAMPLES = 200;

/** The way from a joint to one below it, in both skeletons. */
type Link = readonly [Vec3, Vec3];

/** The turn that takes the source's links to the target's. One link leaves the twist open, which then is the parent's. */
function turnOf(links: readonly Link[], above: Rotation): Rotation {
  const main = maxBy(links, ([from]) => length(from));
  if (!main) return above;
  const [along, to] = main.map((link) => normalize(link));
  const spread = ([from]: Link): number => length(cross(from, along));
  const side = maxBy(links, spread) as Link;
  return spread(side) > 0.2 * length(main[0])
    ? rotationBetweenFrames(along, side[0], to, side[1])
    : multiplyRotations(rotationBetween(rotate(above, along), to), above);
}

/**
 * The skinning matrices that put the source's joints on the target's, or nothing if they are there already. Only the joints'
 * places are read, so the two may have other bone axes. `direct` has the target joint of each source joint that has one.
 * @example const matrices = matchPose(body.joints, coat.joints, direct);
 */
export function matchPose(
  source: readonly Joint[],
  target: readonly Joint[],
  direct: readonly (number | undefined)[],
): Matrix[] | undefined {
  const from = source.map(({ bind }) => translationOf(bind));
  const to = direct.map((joint) => (joint === undefined ? undefined : translationOf(target[joint].bind)));
  const least = SAME_POSE * boundsOf(from.flat()).size;
  if (to.every((head, joint) => !head || distance(head, from[joint]) < least)) return undefined;
  const parents = source.map(({ parent }) => parent);
  const children = childrenOf(parents);
  const nextMatched = (joint: number): number[] =>
    children[joint].flatMap((child) =>
      to[child] && distance(from[child], from[joint]) > least ? child : nextMatched(child),
    );
  const links = to.map((head, joint) =>
    head
      ? nextMatched(joint).map((child): Link => [subtract(from[child], from[joint]), subtract(to[child] as Vec3, head)])
      : [],
  );
  const ratios = links.flat().map(([a, b]) => length(b) / length(a));
  const factor = (ratios.length > 0 && quantile(ratios, 0.5)) || 1;
  const [turns, matrices]: [Rotation[], Matrix[]] = [[], []];
  for (const joint of parentsFirst(parents)) {
    const head = to[joint];
    turns[joint] = turnOf(
      links[joint].filter(([, link]) => length(link) > 0),
      turns[parents[joint]] ?? NO_ROTATION,
    );
    matrices[joint] = head
      ? multiply(
          translation(head),
          rotationMatrix(turns[joint]),
          scaling([factor, factor, factor]),
          translation(scale(from[joint], -1)),
        )
      : (matrices[parents[joint]] ?? scaling([1, 1, 1]));
  }
  return matrices;
}

/**
 * The donor in a pose, if that brings it clearly nearer to the target. `weights` are the donor's on its own joints.
 * @example const donor = poseIfNearer(unposed, weights, matrices, target) ?? unposed;
 */
export function poseIfNearer(
  donor: Donor,
  weights: Weights,
  matrices: readonly Matrix[],
  target: WeldedMesh,
): Donor | undefined {
  const { positions, triangles } = donor.surface;
  const surface = buildWeldedMesh(
    Float64Array.from(new Skinner(positions, weights, matrices.length).pose(matrices)),
    triangles,
  );
  const posed = donorOf(
    surface,
    donor.weights,
    donor.size * Math.sqrt(surface.totalArea / donor.surface.totalArea || 1),
  );
  const samples = spreadIndices(target.vertexCount, SAMPLES).map((v) => pointAt(target.positions, v));
  const gapTo = ({ bvh }: Donor): number => sum(samples.map((point) => bvh.nearest(point)?.distance ?? 0));
  return gapTo(posed) < 0.9 * gapTo(donor) ? posed : undefined;
}

/**
 * Whether open tubes of the target, such as sleeves, have no limb of the donor in them. A hat or a hood may be empty.
 * @example if (hasEmptySleeves(donor, target, joints)) notes.push('The poses differ.');
 */
export function hasEmptySleeves({ bvh, weights, size }: Donor, target: WeldedMesh, joints: readonly Joint[]): boolean {
  const { positions, normals, shellOf, shells } = target;
  const samples = spreadIndices(target.vertexCount, SAMPLES);
  const empty = samples.filter((v) => {
    const [point, inward] = [pointAt(positions, v), scale(pointAt(normals, v), -1)];
    if (shells[shellOf[v]].openness === 0 || bvh.nearest(point, { far: 0.02 * size })) return false;
    const across = target.bvh.cast(point, inward, { onlyGroup: shellOf[v], skipVertex: v, far: 0.12 * size });
    if (!across || across.distance < 0.02 * size || bvh.cast(point, inward, { far: across.distance })) return false;
    const middle = addScaled(point, inward, across.distance / 2);
    const hit = bvh.nearest(middle);
    if (!hit || hit.distance < 0.4 * across.distance) return false;
    const isInside = bvh.cast(middle, direction(point, middle))?.front === false;
    const { role } = readName(joints[dominantJoint(weights, nearestCorner(bvh.triangles, hit))].name);
    return !isInside && role !== 'head' && role !== 'hair';
  });
  return empty.length > 0.04 * samples.length;
}

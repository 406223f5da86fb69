// Adds edge loops at joints by slicing the triangles there with planes, which leaves the rest shape as it is.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy, deformingParent } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { clamp, range, smoothstep } from '../../core/numbers.ts';
import { add, direction, distance, dot, lerp, normalize, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { type Character, vertexCountOf } from '../../rig/character.ts';
import { gatherWeights, type Surface, weldMeshes } from '../../rig/surface.ts';
import { type Influences, weightOfSet } from '../../rig/weights.ts';
import { type EdgeSplit, splitEdges } from './split-edges.ts';

/** The bend is spread over this many radii of the limb on each side of the joint. The outer loops lie at one radius. */
const BEND_WIDTH = 1.25;
/** A loop goes round skin that is up to this many radii from the joint. */
const REACH = 4;
/** A vertex that is nearer to a loop than this fraction of the distance between loops is part of it already. */
const SNAP = 0.3;

/** A joint as a place to slice at. Lengths are in metres. */
interface Hinge {
  readonly centre: Vec3;
  readonly axis: Vec3;
  readonly radius: number;
  /** For each bone, whether the joint moves it. */
  readonly beyond: readonly boolean[];
  /** Whether a vertex of a mesh is skin of the joint's own limb. */
  readonly isOwn: (mesh: number, vertex: number) => boolean;
}

function hingeAt({ character, surface, rig, segmentation }: Analysis, joint: number): Hinge {
  const { name, head, tail, parent } = rig.bones[joint];
  if (deformingParent(rig, joint) < 0)
    throw inputError('not-applicable', `${name} has no bone above it that holds skin, so nothing bends there.`);
  const beyond = carriedBy(rig, joint);
  const inLimb = rig.bones.map(({ index, main }) => beyond[index] || main === rig.bones[parent].main);
  return {
    centre: head,
    axis: normalize(add(direction(head, tail), direction(rig.bones[parent].head, head)), rig.frame.up),
    radius: (segmentation.radius[joint] + segmentation.radius[parent]) / 2,
    beyond,
    isOwn: (mesh: number, vertex: number): boolean =>
      vertex >= vertexCountOf(character.meshes[mesh]) ||
      inLimb[segmentation.owner[surface.weldedOf[surface.meshStart[mesh] + vertex]]],
  };
}

/** Rescales a row so that the bones beyond a joint hold `share` of it. */
function setShare(row: Influences, beyond: readonly boolean[], share: number): void {
  const held = row.normalize().total((joint) => beyond[joint]);
  if (held > 1e-6 && held < 1 - 1e-6)
    row.map((value, joint) => value * (beyond[joint] ? share / held : (1 - share) / (1 - held)));
}

/** The edges that cross the plane `level` radii beyond a joint. */
function sliceAt(character: Character, surface: Surface, hinge: Hinge, level: number, snap: number): EdgeSplit[] {
  const { centre, axis, radius, beyond } = hinge;
  const { positions, topology, meshOf, meshStart, firstCopy } = surface;
  const weights = gatherWeights(character.meshes, surface);
  const along = range(surface.vertexCount).map((v) => dot(subtract(pointAt(positions, v), centre), axis) / radius);
  const isOwn = (v: number): boolean => hinge.isOwn(meshOf[v], firstCopy[v] - meshStart[meshOf[v]]);
  // The slope keeps the profile rising beyond the bend, so that it can be inverted on any edge.
  const profile = (at: number): number => smoothstep(-BEND_WIDTH, BEND_WIDTH, at) + 1e-4 * at;
  return range(topology.edgeCount).flatMap((edge): EdgeSplit[] => {
    const [from, to] = [topology.edges[2 * edge], topology.edges[2 * edge + 1]];
    const [start, end] = [along[from], along[to]];
    if (Math.min(start, end) > level - snap || Math.max(start, end) < level + snap) return [];
    const fraction = (level - start) / (end - start);
    const point = lerp(pointAt(positions, from), pointAt(positions, to), fraction);
    if (!(isOwn(from) || isOwn(to)) || !(distance(point, centre) < REACH * radius)) return [];
    // Plain interpolation would bend just as the long edge did. The change of weight is drawn in to the joint.
    const progress = (profile(level) - profile(start)) / (profile(end) - profile(start));
    const [first, last] = [from, to].map((v) => weightOfSet(weights, v, beyond));
    const share = first + progress * (last - first);
    const reweigh = (row: Influences): void => setShare(row, beyond, clamp(1.004 * share - 0.002, 0, 1));
    return [{ from, to, fractions: [fraction], reweigh }];
  });
}

/**
 * Gives each of some joints `loops` edge loops within one limb radius of it. The old vertices keep their numbers and all
 * their values. The new ones lie on the old edges, and have weights that put the bend at the joint.
 * @example const refined = addEdgeLoops(analysis, [forearm, shin], 3);
 */
export function addEdgeLoops(analysis: Analysis, joints: readonly number[], loops: number): Character {
  const step = 2 / (loops - 1);
  let { character, surface } = analysis;
  for (const hinge of joints.map((joint) => hingeAt(analysis, joint))) {
    for (const loop of range(loops)) {
      const splits = sliceAt(character, surface, hinge, loop * step - 1, SNAP * step);
      if (splits.length === 0) continue;
      const meshes = splitEdges(character, surface, splits).editors.map((editor) => editor.finish());
      [character, surface] = [{ ...character, meshes }, weldMeshes(meshes)];
    }
  }
  return character;
}

import { sum } from '../../core/numbers.ts';
import { axisOf, invert, isSingular, type Matrix, multiply, nearlyEqual } from '../../core/transform.ts';
import { length } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { type Weights, WeightsBuilder } from '../../rig/weights.ts';
import { damaged } from '../limits.ts';
import type { SceneSkin } from '../scene.ts';
import type { FbxHierarchy } from './hierarchy.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { childOf, numbersIn, textAt } from './record.ts';

/** The skin deformer of a geometry, and its clusters with their bones. */
export interface FbxSkin {
  readonly skin: FbxObject | undefined;
  readonly clusters: readonly { readonly cluster: FbxObject; readonly bone: FbxObject }[];
}

/**
 * The skin of a geometry. It has no clusters if the geometry is not skinned.
 * @example const { clusters } = skinOf(objects, geometry);
 */
export function skinOf(objects: FbxObjects, geometry: FbxObject): FbxSkin {
  const skin = objects.childrenOf(geometry, 'Deformer').find(({ subkind }) => subkind === 'Skin');
  return {
    skin,
    clusters: objects.childrenOf(skin, 'Deformer').flatMap((cluster) =>
      objects
        .childrenOf(cluster, 'Model')
        .slice(0, 1)
        .map((bone) => ({ cluster, bone })),
    ),
  };
}

/**
 * The weights of each vertex, by cluster. FBX weights count relative to their sum, and with `normalises` are divided by
 * it. Those of a vertex with a negative one stay as they are, for the check to report.
 * @example const weights = readWeights(skinOf(objects, geometry), pointOf, true);
 */
export function readWeights({ clusters }: FbxSkin, pointOf: readonly number[], normalises: boolean): Weights {
  const [points, slots, values]: number[][] = [[], [], []];
  const pointCount = pointOf.reduce((count, point) => Math.max(count, point + 1), 0);
  const totals = new Float64Array(pointCount);
  clusters.forEach(({ cluster: { record, name } }, slot) => {
    const [indices, weights] = [numbersIn(record, 'Indexes'), numbersIn(record, 'Weights')];
    if (indices.length !== weights.length) throw damaged(`the cluster "${name}" has not one weight for each vertex`);
    for (let i = 0; i < indices.length; i++) {
      if (weights[i] === 0 || !(Number.isInteger(indices[i]) && indices[i] >= 0 && indices[i] < pointCount)) continue;
      points.push(indices[i]);
      slots.push(slot);
      values.push(weights[i]);
      totals[indices[i]] += weights[i] > 0 ? weights[i] : Number.NaN;
    }
  });
  const entries = groupByKey(points, pointCount);
  const builder = new WeightsBuilder(pointOf.length);
  for (const point of pointOf) {
    const total = normalises && Number.isFinite(totals[point]) ? totals[point] : 1;
    for (const entry of neighboursOf(entries, point)) builder.entry(slots[entry], values[entry] / total);
    builder.endVertex();
  }
  return builder.finish();
}

/** Each cluster says where the mesh was bound. The first counts that another cluster, or the mesh's model, agrees with. */
function agreedSpace(spaces: readonly Matrix[], model: Matrix, positions: Float64Array): Matrix {
  const sound = spaces.filter((space) => !isSingular(space));
  const extent = boundsOf(positions).size;
  const isSeconded = (space: Matrix): boolean =>
    [...sound, model].some((other) => other !== space && nearlyEqual(space, other, extent * length(axisOf(space, 0))));
  return sound.find(isSeconded) ?? sound[0] ?? model;
}

/**
 * The joints and bind matrices of the skin of the mesh on a node. `world` has the world matrix of each node.
 * @example const { joints, inverseBinds } = readBindings(skin, hierarchy, world, { node, positions });
 */
export function readBindings(
  { clusters }: FbxSkin,
  { models, indexOf }: FbxHierarchy,
  world: readonly Matrix[],
  { node, positions }: { node: number; positions: Float64Array },
): SceneSkin {
  const joints = clusters.map(({ bone }) => indexOf.get(bone) as number);
  const stored = (slot: number, matrix: string): Matrix | undefined =>
    [Array.from(numbersIn(clusters[slot].cluster.record, matrix))].find(({ length }) => length === 16);
  const binds = joints.map((joint, slot) => {
    const link = stored(slot, 'TransformLink');
    return link ? multiply(world[models.length], link) : world[joint];
  });
  const inverseBinds = binds.map((bind, slot) => stored(slot, 'Transform') ?? multiply(invert(bind), world[node]));
  const spaces = binds.map((bind, slot) => multiply(bind, inverseBinds[slot]));
  return { joints, inverseBinds, space: agreedSpace(spaces, world[node], positions) };
}

/**
 * How far a skin is blended by dual quaternions: 0 or 1, or for a blend of both methods the mean over its points.
 * @example const isLinear = dualQuaternionBlend(skin, pointCount) === 0;
 */
export function dualQuaternionBlend({ skin }: FbxSkin, pointCount: number): number {
  const type = textAt(childOf(skin?.record, 'SkinningType'));
  if (type !== 'Blend') return Number(type === 'DualQuaternion');
  return sum(Array.from(numbersIn(skin?.record, 'BlendWeights'))) / pointCount || 0;
}

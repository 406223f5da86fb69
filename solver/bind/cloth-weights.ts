// Hands a piece over to its own bones, from where they begin.

import type { ClothBones } from '../../anatomy/cloth-bones.ts';
import { type Bone, carriedBy } from '../../anatomy/rig.ts';
import { clamp, indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { distance, distanceToSegment, parameterAlong, pointAt } from '../../core/vector.ts';
import { subMatrix } from '../../geometry/laplacian.ts';
import { lineage } from '../../rig/character.ts';
import { replaceWeights } from '../../rig/weight-sets.ts';
import { Influences, mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** Skin at distance d is tied to its cloth bone by a penalty of this over d². */
const HEAT = 3;
/** As fractions of the character's size: the least such distance, and that by which the rest is tied to its weights. */
const NEAREST = 0.015;
const FIRM = 0.02;

/**
 * Gives each piece that has bones of its own to those bones, and blends into `onBody`, the weights that it has without them,
 * above their roots. A rigid piece gets one bone, and a small one uniform weights.
 * @example const weights = hangOnOwnBones(cloth, await fitWeights(cloth.body, input, work), 4);
 */
export function hangOnOwnBones({ body, pieces, ofShell }: ClothBones, onBody: Weights, limit: number): Weights {
  const { surface, rig, segmentation } = body;
  const { positions, areas, shellOf } = surface;
  const members = Int32Array.from(indicesWhere(surface.vertexCount, (v) => ofShell[shellOf[v]].length > 0));
  if (members.length === 0) return onBody;
  const isCloth = new Set(ofShell.flatMap((bones) => bones.map(({ index }) => index)));
  const rootOf = rig.bones.map(({ index }) => lineage(rig.parents, index).findLast((above) => isCloth.has(above)));
  const lengthOf = rig.bones.map(({ index }) =>
    sum(rig.bones.map((bone) => (rootOf[bone.index] === rootOf[index] ? distance(bone.head, bone.tail) : 0))),
  );
  const inArms = carriedBy(rig, ...rig.humanoids.flatMap(({ arms }) => arms.map(({ upper }) => upper)));
  const ownBoneAt = (v: number): Bone | undefined => {
    const point = pointAt(positions, v);
    const gapTo = ({ head, tail }: Bone): number => distanceToSegment(point, head, tail);
    const bone = maxBy(ofShell[shellOf[v]], (each) => -gapTo(each)) as Bone;
    if (pieces[shellOf[v]].kind === 'rigid') return bone;
    const isAboveRoot = rootOf[bone.index] === bone.index && parameterAlong(point, bone.head, bone.tail) <= 0;
    const isSleeve = !inArms[bone.index] && weightOfSet(onBody, v, inArms) > 0.5 && gapTo(bone) > segmentation.depth[v];
    const reach = clamp(0.75 * lengthOf[bone.index], 0.5 * segmentation.depth[v], 2 * segmentation.depth[v]);
    return isAboveRoot || isSleeve || gapTo(bone) > reach ? undefined : bone;
  };
  const [penalty, sources, row] = [new Float64Array(members.length), new TripletList(), new Influences()];
  members.forEach((v, local) => {
    const bone = ownBoneAt(v);
    const gap = bone
      ? Math.max(distanceToSegment(pointAt(positions, v), bone.head, bone.tail), NEAREST * rig.size)
      : FIRM * rig.size;
    penalty[local] = (HEAT * areas[v]) / gap ** 2;
    sources.addRow(local, bone ? row.clear().add(bone.index, 1) : row.clear().addVertex(onBody, v), penalty[local]);
  });
  const spread = diffuse(subMatrix(surface.clampedLaplacian, members), { penalty, sources, fade: 0.03 });
  const means = pieces.map(() => new Influences());
  members.forEach((v, local) => void means[shellOf[v]].addVertex(spread, local, areas[v]));
  const hung = mapWeights(spread, (own, local) => {
    const [v, { kind }] = [members[local], pieces[shellOf[members[local]]]];
    if (kind === 'rigid' || kind === 'trinket') {
      const { joints, values, count } = means[shellOf[v]].limit(kind === 'rigid' ? 1 : limit);
      own.clear();
      for (let i = 0; i < count; i++) own.add(joints[i], values[i]);
    } else if (own.total((joint) => isCloth.has(joint)) === 0) own.clear().addVertex(onBody, v);
    own.limitSmoothly(limit).normalize();
  });
  return replaceWeights(onBody, members, hung);
}

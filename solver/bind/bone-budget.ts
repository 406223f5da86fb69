// Brings each mesh within an engine's limit on bones, by merging the least useful into those that carry them.

import { FACE_ROLES } from '../../anatomy/names.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { maxBy, sum } from '../../core/numbers.ts';
import { cross, distance, distanceToSegment, length, pointAt, subtract } from '../../core/vector.ts';
import { type Character, lineage, type Mesh, vertexCountOf } from '../../rig/character.ts';
import { buildWeights, Influences, type Weights } from '../../rig/weights.ts';

/** A bone whose weights went to another, by name. */
export interface MergedBone {
  readonly bone: string;
  readonly into: string;
}

function vertexAreas(mesh: Mesh): Float64Array {
  const { positions, triangles } = mesh;
  const areas = new Float64Array(vertexCountOf(mesh));
  for (let corner = 0; corner < triangles.length; corner += 3) {
    const corners = triangles.subarray(corner, corner + 3);
    const [a, b, c] = Array.from(corners, (v) => pointAt(positions, v));
    for (const v of corners) areas[v] += length(cross(subtract(b, a), subtract(c, a))) / 6;
  }
  return areas;
}

/** For each bone, the area of its skin and the sum of that area times its distance from the joint. */
function measureSkin(meshes: readonly Mesh[], { bones }: Rig): { area: number; leverage: number }[] {
  const totals = bones.map(() => ({ area: 0, leverage: 0 }));
  const row = new Influences();
  for (const mesh of meshes)
    vertexAreas(mesh).forEach((area, v) => {
      row.clear().addVertex(mesh.weights as Weights, v);
      for (let i = 0; i < row.count; i++) {
        const total = totals[row.joints[i]];
        total.area += area * row.values[i];
        total.leverage += area * row.values[i] * distance(pointAt(mesh.positions, v), bones[row.joints[i]].head);
      }
    });
  return totals;
}

/** How far a joint turns in use, beside a limb's. */
const mobilityOf = ({ role }: Bone): number =>
  role === 'twist' || role === 'palm' || (FACE_ROLES.includes(role) && role !== 'jaw' && role !== 'eye') ? 0.1 : 1;

/**
 * Merges bones until none of the `chosen` meshes uses more than `budget`. Each step takes the bone, with its mirror image,
 * whose loss moves the least skin. All chosen meshes lose the same bones, so that their seams and layers hold.
 * @example const { meshes, merged } = mergeToBudget(bound, rig, 24, [0, 1]);
 */
export function mergeToBudget(
  character: Character,
  rig: Rig,
  budget: number,
  chosen: readonly number[],
  locked: readonly boolean[] = [],
): { meshes: readonly Mesh[]; merged: MergedBone[] } {
  const { bones } = rig;
  const skinned = chosen.map((mesh) => character.meshes[mesh]);
  const used = skinned.map(({ weights }) => [...new Set(weights?.joints)]);
  if (used.every((joints) => joints.length <= budget)) return { meshes: character.meshes, merged: [] };
  const skin = measureSkin(skinned, rig);
  const into = bones.map(({ index }) => index);
  const holders = new Set(used.flat());
  // A finger that is down to one bone joins its neighbour, so that the hand ends as a mitten and can still close.
  const knuckles = rig.hands.map(({ digits }) =>
    digits.filter(({ name }) => name !== 'thumb').map((digit) => digit.bones),
  );
  const neighbourOf = (bone: number): number | undefined => {
    const fingers = knuckles.find((hand) =>
      hand.some(([first, ...rest]) => first === bone && !rest.some((next) => holders.has(next))),
    );
    return maxBy(
      (fingers ?? []).map(([first]) => first).filter((other) => other !== bone && holders.has(other) && !locked[other]),
      (other) => -distance(bones[other].head, bones[bone].head),
    );
  };
  const heirOf = (bone: number): number | undefined =>
    neighbourOf(bone) ??
    lineage(rig.parents, bone).find((above) => above !== bone && holders.has(above) && !locked[above]) ??
    maxBy(
      [...holders].filter((other) => other !== bone && !locked[other]),
      (other) => -distanceToSegment(bones[bone].head, bones[other].head, bones[other].tail),
    );
  const membersOf = (bone: number): Bone[] => bones.filter(({ index }) => into[index] === bone);
  const lossOf = (bone: number): number => {
    const isRoot = !lineage(rig.parents, bone).some((above) => above !== bone && holders.has(above));
    // A finger gives up its joints from the tip.
    if (rig.digitOf[bone] >= 0 && holders.has(bones[bone].next)) return Number.MAX_VALUE;
    const leverage = membersOf(bone).map(
      ({ index, head }) => skin[index].leverage + skin[index].area * distance(head, bones[bone].head),
    );
    return sum(leverage) * (isRoot ? 1e6 : neighbourOf(bone) === undefined ? mobilityOf(bones[bone]) : 0.1);
  };
  for (;;) {
    const crowded = used
      .map((joints) => new Set(joints.map((joint) => into[joint])))
      .filter(({ size }) => size > budget);
    const candidates = [...new Set(crowded.flatMap((joints) => [...joints]))].filter((bone) => !locked[bone]);
    const least = maxBy(candidates, (bone) => -lossOf(bone));
    if (least === undefined || heirOf(least) === undefined) break;
    for (const bone of new Set([least, bones[least].twin])) {
      const heir = holders.has(bone) && !locked[bone] ? heirOf(bone) : undefined;
      if (heir === undefined) continue;
      for (const { index } of membersOf(bone)) into[index] = heir;
      holders.delete(bone);
    }
  }
  const remap = ({ offsets, joints, values }: Weights): Weights =>
    buildWeights(offsets.length - 1, (row, v) => {
      for (let i = offsets[v]; i < offsets[v + 1]; i++) row.add(into[joints[i]], values[i]);
    });
  return {
    meshes: character.meshes.map((mesh, index) =>
      mesh.weights && chosen.includes(index) ? { ...mesh, weights: remap(mesh.weights) } : mesh,
    ),
    merged: bones.flatMap(({ index, name }) =>
      into[index] === index ? [] : { bone: name, into: bones[into[index]].name },
    ),
  };
}

// Finds joints whose skin an engine draws where no pose of the bound mesh would put it.
import type { Analysis } from '../../anatomy/analysis.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { IDENTITY, invert, nearlyEqual, transformPoint } from '../../core/transform.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { lineage, type Mesh } from '../../rig/character.ts';
import { weightOf } from '../../rig/weights.ts';
import { HeldSkin } from './held-skin.ts';
import type { Observation } from './observation.ts';
import { Diagnosis, type Mismatch } from './rest-diagnosis.ts';
import { RestPose } from './rest-pose.ts';

function describe(analysis: Analysis, rest: RestPose, { joint, value, fault, expected }: Mismatch): Observation {
  const { surface, weights, judged, rig } = analysis;
  const parents = rest.joints.map(({ parent }) => parent);
  const moved = indicesWhere(parents.length, (other) => lineage(parents, other).includes(joint));
  const shifts = new Float64Array(surface.vertexCount);
  const { offsets, joints, values } = weights;
  const back = invert(expected);
  for (let v = 0; v < shifts.length; v++) {
    const point = pointAt(surface.positions, v);
    for (let i = offsets[v]; judged[v] && i < offsets[v + 1]; i++)
      if (moved.includes(joints[i]))
        shifts[v] += values[i] * distance(transformPoint(back, transformPoint(rest.skinning[joints[i]], point)), point);
  }
  const own = indicesWhere(shifts.length, (v) => judged[v] && weightOf(weights, v, joint) > 0);
  const vertices = own.length > 0 ? own : indicesWhere(shifts.length, (v) => shifts[v] > 0);
  const displacement = shifts.reduce((most, shift) => Math.max(most, shift), 0) / surface.size;
  return {
    code: 'bind-pose-mismatch',
    value,
    displacement,
    bones: [joint],
    vertices: vertices.sort((a, b) => shifts[b] - shifts[a]),
    pose: 'rest',
    message: `At rest, ${rig.bones[joint].name} ${fault}. Its skin is drawn up to ${percent(displacement)} of the character's size out of place.`,
  };
}

/**
 * Holds the nodes against the bind pose, as an engine does when it draws the character at rest. A value is a multiple of
 * the most that a pose explains, and only those above 1 are returned.
 * @example const bones = observeBindPose(new Analysis(hero)).map(({ bones }) => bones[0]);
 */
export function observeBindPose(analysis: Analysis): Observation[] {
  const { character, surface, rig } = analysis;
  const skin = new HeldSkin(analysis);
  const skinned = character.meshes.filter(({ weights }, mesh) => weights && !surface.strayMeshes.includes(mesh));
  const ownSkins = new Set(character.joints.flatMap((joint) => joint.storedInverseBinds ?? []).map((s) => s.meshNode));
  const worst = new Map<number, Observation>();
  // A mesh whose skin has other matrices than the skeleton is drawn with those, so it is judged again by itself.
  for (const mesh of [undefined, ...skinned.filter(({ node }) => ownSkins.has(node))]) {
    const rest = new RestPose(character, skin, surface.size, mesh?.node);
    if (rest.skinning.every((matrix) => nearlyEqual(IDENTITY, matrix, surface.size))) continue;
    const diagnosis = new Diagnosis(rest, skin, holdersOf(mesh ? [mesh] : skinned, rest.joints.length));
    diagnosis.findWrongMatrices(mesh ? undefined : rig.bones.map(({ twin }) => twin));
    diagnosis.findDetached();
    for (const [joint, mismatch] of diagnosis.found)
      if (mismatch.value > (worst.get(joint)?.value ?? 0)) worst.set(joint, describe(analysis, rest, mismatch));
  }
  return [...worst.values()];
}

function holdersOf(meshes: readonly Mesh[], jointCount: number): Set<number> {
  const holds = new Uint8Array(jointCount);
  for (const { weights } of meshes)
    for (let i = 0; weights && i < weights.joints.length; i++) if (weights.values[i] > 0) holds[weights.joints[i]] = 1;
  return new Set(indicesWhere(jointCount, (joint) => holds[joint]));
}

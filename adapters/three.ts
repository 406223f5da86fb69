// Binds, edits and checks three.js skinned meshes. It uses no files or workers, so it runs in a browser.

import { Float32BufferAttribute, type Object3D, type SkinnedMesh, Uint16BufferAttribute } from 'three';
import { requireOptions, requireWeightOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { range } from '../core/numbers.ts';
import { parseOption } from '../core/options.ts';
import { multiply } from '../core/transform.ts';
import { type SceneMesh, toCharacter } from '../formats/scene.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import { type JudgeOptions, judge } from '../metrics/judge.ts';
import { type Character, vertexCountOf } from '../rig/character.ts';
import { buildWeights, fitForFile, Influences, type Weights } from '../rig/weights.ts';
import type { BindOptions } from '../solver/bind/options.ts';
import { editWeights, type OperationName, type OperationOptions } from '../solver/cleanup/operations.ts';
import { bindAndCheck } from '../solver/repair/checked-bind.ts';

export { driveHelpers, type LoadedGltf } from './three-helpers.ts';
export { skinByDualQuaternions } from './three-skinning.ts';

/** One mesh, or all the meshes of a character, which are then solved together. */
export type Skinned = SkinnedMesh | readonly SkinnedMesh[];

function readMesh({ geometry, name }: SkinnedMesh, node: number, skin: number): SceneMesh {
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const triangles = Uint32Array.from(geometry.index?.array ?? range(position.count));
  const weights =
    skinIndex &&
    skinWeight &&
    buildWeights(position.count, (row, v) => {
      for (let slot = 0; slot < 4; slot++) row.add(skinIndex.getComponent(v, slot), skinWeight.getComponent(v, slot));
    });
  return {
    name,
    node,
    skin,
    positions: new Float64Array(3 * position.count).map((_, i) => position.getComponent(Math.floor(i / 3), i % 3)),
    triangles,
    materials: [''],
    triangleMaterials: new Uint16Array(triangles.length / 3),
    // Empty weights mark the mesh as skinned, so that it is placed by the inverse bind matrices.
    weights: weights ?? buildWeights(position.count, () => undefined),
  };
}

function readSkinned(meshes: readonly SkinnedMesh[]): { character: Character; objects: Object3D[] } {
  if (meshes.length === 0)
    throw inputError('invalid-option', 'The list of meshes is empty. Pass at least one SkinnedMesh.');
  if (meshes.some((mesh) => !mesh.skeleton))
    throw inputError('not-applicable', 'The SkinnedMesh has no skeleton. Call its bind(skeleton) first.');
  const members = new Set<Object3D>();
  for (const object of meshes.flatMap((mesh) => [mesh, ...mesh.skeleton.bones]))
    for (let at: Object3D | null = object; at; at = at.parent) members.add(at);
  const objects = [...members];
  const { character } = toCharacter(meshes[0].name, {
    nodes: objects.map(({ name, parent, position, quaternion, scale }) => ({
      name,
      parent: parent ? objects.indexOf(parent) : -1,
      translation: position.toArray(),
      rotation: quaternion.toArray(),
      scale: scale.toArray(),
    })),
    skins: meshes.map(({ skeleton, bindMatrix }) => ({
      joints: skeleton.bones.map((bone) => objects.indexOf(bone)),
      inverseBinds: skeleton.boneInverses.map((inverse) => multiply(inverse.toArray(), bindMatrix.toArray())),
    })),
    meshes: meshes.map((mesh, index) => readMesh(mesh, objects.indexOf(mesh), index)),
    clips: [],
  });
  return {
    objects,
    character: {
      ...character,
      meshes: character.meshes.map((mesh) => (mesh.weights?.values.length ? mesh : { ...mesh, weights: undefined })),
    },
  };
}

async function changeSkinned(
  skinned: Skinned,
  maxInfluences: number | undefined,
  change: (character: Character) => Character | Promise<Character>,
): Promise<void> {
  parseOption(
    'maxInfluences',
    { about: 'three.js takes four influences per vertex', min: 1, max: 4, whole: true },
    maxInfluences,
  );
  const meshes = [skinned].flat();
  const { character, objects } = readSkinned(meshes);
  const result = await change(character);
  const row = new Influences();
  result.meshes.forEach((mesh, index) => {
    if (!mesh.weights || mesh.weights === character.meshes[index].weights) return;
    const { geometry, skeleton } = meshes[index];
    const slots = result.joints.map(({ node }) => (skeleton.bones as Object3D[]).indexOf(objects[node]));
    const [joints, values] = [new Uint16Array(4 * vertexCountOf(mesh)), new Float32Array(4 * vertexCountOf(mesh))];
    for (let v = 0; v < vertexCountOf(mesh); v++) {
      fitForFile(
        row
          .clear()
          .addVertex(mesh.weights as Weights, v)
          .map((value, joint) => (slots[joint] < 0 ? 0 : value)),
        4,
      );
      for (let i = 0; i < row.count; i++)
        [joints[4 * v + i], values[4 * v + i]] = [slots[row.joints[i]], row.values[i]];
    }
    geometry
      .setAttribute('skinIndex', new Uint16BufferAttribute(joints, 4))
      .setAttribute('skinWeight', new Float32BufferAttribute(values, 4));
  });
}

/** Where the notes of a bind go, such as errors that its own check found. The default is `console.warn`. */
interface BindListener {
  readonly onNote?: ((note: string) => void) | undefined;
}

/**
 * Computes weights, and writes them to the geometry's `skinIndex` and `skinWeight` attributes. Each mesh must have a
 * skeleton already. `maxInfluences` is at most 4, and a mesh that has weights keeps them unless `overwrite` is set.
 * @example
 * mesh.bind(skeleton);
 * await bind(mesh, { method: 'heat' });
 */
export async function bind(
  skinned: Skinned,
  options: Omit<BindOptions, 'skeleton'> & BindListener = {},
): Promise<void> {
  requireOptions('bind', options);
  return changeSkinned(skinned, options.maxInfluences, async (character) => {
    const bound = await bindAndCheck(character, options);
    for (const note of bound.notes) (options.onNote ?? console.warn)(note);
    return bound;
  });
}

/**
 * Runs an operation of `skinproof weights` on the geometry in place. `remove-unused` is not available.
 * @example await weights(mesh, 'smooth', { passes: 2 });
 */
export async function weights<Name extends Exclude<OperationName, 'remove-unused'>>(
  skinned: Skinned,
  operation: Name,
  options?: OperationOptions<Name>,
): Promise<void> {
  requireWeightOptions(operation, options ?? {});
  return changeSkinned(skinned, options?.maxInfluences, (character) => editWeights(character, operation, options));
}

/**
 * Repairs invalid weights, prunes tiny ones, limits influences, normalises and smooths spikes, in place.
 * @example await cleanup([body, shirt], { maxInfluences: 4 });
 */
export function cleanup(skinned: Skinned, options?: OperationOptions<'cleanup'>): Promise<void> {
  return weights(skinned, 'cleanup', options);
}

/**
 * Pose-tests the meshes against the limits, without changing the scene. `findings` lists the errors and warnings. `ok`
 * is false if there is an error that is not accepted, or if no pose can run on the skeleton.
 * @example const { ok, findings } = check([body, shirt]);
 */
export function check(
  skinned: Skinned,
  options: Omit<JudgeOptions, 'pool'> = {},
): { ok: boolean; findings: Finding[] } {
  requireOptions('check', options);
  const { findings, ranPoses } = judge(readSkinned([skinned].flat()).character, options);
  return {
    ok: ranPoses && findings.every(({ severity, accepted }) => severity !== 'error' || accepted !== undefined),
    findings,
  };
}

// Dual-quaternion skinning (Kavan et al. 2008) in three.js, which has only linear blend skinning.

import {
  type Material,
  Matrix4,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
  type SkinnedMesh,
  Vector3,
  Vector4,
} from 'three';
import { range } from '../core/numbers.ts';
import { skinOnce } from '../rig/skinning.ts';
import { buildWeights } from '../rig/weights.ts';

/** As `skinOnce` does it: each matrix is split into a stretch, which is blended linearly, and a rigid motion. */
const BLEND_FUNCTIONS = `
#ifdef USE_SKINNING
vec4 dqRotationOf(mat4 bone) {
  mat3 m = mat3(normalize(bone[0].xyz), normalize(bone[1].xyz), normalize(bone[2].xyz));
  if (determinant(m) < 0.0) m[0] = -m[0];
  vec3 skew = vec3(m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]);
  vec3 sums = vec3(m[1][2] + m[2][1], m[2][0] + m[0][2], m[0][1] + m[1][0]);
  float trace = m[0][0] + m[1][1] + m[2][2];
  if (trace > 0.0) return normalize(vec4(skew, 1.0 + trace));
  if (m[0][0] > max(m[1][1], m[2][2])) return normalize(vec4(1.0 + 2.0 * m[0][0] - trace, sums.z, sums.y, skew.x));
  if (m[1][1] > m[2][2]) return normalize(vec4(sums.z, 1.0 + 2.0 * m[1][1] - trace, sums.x, skew.y));
  return normalize(vec4(sums.y, sums.x, 1.0 + 2.0 * m[2][2] - trace, skew.z));
}
mat3 dqMatrixOf(vec4 q) {
  mat3 skew = mat3(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
  return mat3(1.0) + 2.0 * (q.w * skew + skew * skew);
}
mat4 dqBlend(mat4 bones[4], vec4 weights) {
  int dominant = 0;
  for (int i = 1; i < 4; i++) if (weights[i] > weights[dominant]) dominant = i;
  vec4 pivot = dqRotationOf(bones[dominant]), real = vec4(0.0), dual = vec4(0.0);
  mat3 stretch = mat3(0.0);
  for (int i = 0; i < 4; i++) {
    if (weights[i] == 0.0) continue;
    vec4 q = dqRotationOf(bones[i]);
    vec3 t = 0.5 * bones[i][3].xyz;
    float weight = dot(q, pivot) < 0.0 ? -weights[i] : weights[i];
    real += weight * q;
    dual += weight * vec4(q.w * t + cross(t, q.xyz), -dot(t, q.xyz));
    stretch += weights[i] * transpose(dqMatrixOf(q)) * mat3(bones[i]);
  }
  mat4 blend = mat4(dqMatrixOf(normalize(real)) * stretch);
  blend[3].xyz = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz)) / dot(real, real);
  return blend;
}
#endif`;

/** All four bones get the blended matrix, so three's own code moves positions, normals and tangents by it. */
const BLEND_CALL = `
#ifdef USE_SKINNING
boneMatX = boneMatY = boneMatZ = boneMatW = dqBlend(mat4[4](boneMatX, boneMatY, boneMatZ, boneMatW), skinWeight);
#endif`;

const CACHE_KEY = 'skinproof-dual-quaternion';

function patchMaterial<Kind extends Material>(material: Kind): Kind {
  const { onBeforeCompile } = material;
  const key = material.customProgramCacheKey();
  if (key.includes(CACHE_KEY)) return material;
  material.onBeforeCompile = (shader, renderer): void => {
    onBeforeCompile.call(material, shader, renderer);
    shader.vertexShader = shader.vertexShader
      .replace('#include <skinning_pars_vertex>', `$&${BLEND_FUNCTIONS}`)
      .replaceAll('#include <skinbase_vertex>', `$&${BLEND_CALL}`);
  };
  material.customProgramCacheKey = (): string => `${key} ${CACHE_KEY}`;
  material.needsUpdate = true;
  return material;
}

/** What ray casting and bounds ask of a mesh, with the result that the shader gives. */
function applyBoneTransform<Target extends Vector3 | Vector4>(
  this: SkinnedMesh,
  vertex: number,
  target: Target,
): Target {
  const { skinIndex, skinWeight } = this.geometry.attributes;
  const { bones, boneInverses } = this.skeleton;
  const matrices = range(4).map((slot) => {
    const bone = skinIndex.getComponent(vertex, slot);
    return new Matrix4().multiplyMatrices(bones[bone].matrixWorld, boneInverses[bone]).elements;
  });
  const weights = buildWeights(2, (row) => {
    for (let slot = 0; slot < 4; slot++) row.add(slot, skinWeight.getComponent(vertex, slot));
  });
  const { x, y, z, w } = new Vector4(target.x, target.y, target.z, 'w' in target ? target.w : 1).applyMatrix4(
    this.bindMatrix,
  );
  // A direction, whose w is zero, is the difference between a point and the origin.
  const posed = skinOnce(Float32Array.of(x, y, z, 0, 0, 0), weights, matrices, 'dual-quaternion');
  const moved = new Vector3().fromArray(posed).addScaledVector(new Vector3().fromArray(posed, 3), w - 1);
  const local = new Vector4(moved.x, moved.y, moved.z, w).applyMatrix4(this.bindMatrixInverse);
  return target.fromArray(local.toArray()) as Target;
}

/**
 * Makes the skinned meshes under an object blend their bones as dual quaternions: in `WebGLRenderer`, in shadows and in
 * ray casts. Their materials are changed in place. Call it again for a clone, or after giving a mesh another material.
 * @example if (gltf.userData.skinproof?.skinning === 'dual-quaternion') skinByDualQuaternions(gltf.scene);
 */
export function skinByDualQuaternions(root: Object3D): void {
  for (const mesh of root.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[]) {
    for (const material of [mesh.material].flat()) patchMaterial(material);
    mesh.customDepthMaterial = patchMaterial(mesh.customDepthMaterial ?? new MeshDepthMaterial());
    mesh.customDistanceMaterial = patchMaterial(mesh.customDistanceMaterial ?? new MeshDistanceMaterial());
    mesh.applyBoneTransform = applyBoneTransform;
  }
}

// The parts of VRM 0.x and 1.0 that refer to joints, meshes and morph targets.
import type { GLTF } from '@gltf-transform/core';

/** VRM 0.x names a mesh by its own index, and VRM 1.0 by its node. `index` is a morph target. */
interface MeshReference {
  mesh?: number;
  node?: number;
  index?: number;
}

interface VrmExtensions {
  VRM?: {
    humanoid?: { humanBones?: { bone: string; node: number }[] };
    blendShapeMaster?: { blendShapeGroups?: { binds?: MeshReference[] }[] };
    firstPerson?: { meshAnnotations?: MeshReference[] };
  };
  VRMC_vrm_animation?: { humanoid?: { humanBones?: Record<string, { node: number }> } };
  VRMC_vrm?: {
    humanoid?: { humanBones?: Record<string, { node: number }> };
    expressions?: Partial<Record<'preset' | 'custom', Record<string, { morphTargetBinds?: MeshReference[] }>>>;
    firstPerson?: { meshAnnotations?: MeshReference[] };
  };
}

/**
 * By node, its name in the file's humanoid map.
 * @example readHumanoidNames(json).get(node) === 'leftUpperArm';
 */
export function readHumanoidNames(json: GLTF.IGLTF): Map<number, string> {
  const { VRM, VRMC_vrm, VRMC_vrm_animation } = (json.extensions ?? {}) as VrmExtensions;
  return new Map([
    ...(VRM?.humanoid?.humanBones ?? []).map(({ bone, node }): [number, string] => [node, String(bone)]),
    ...Object.entries((VRMC_vrm ?? VRMC_vrm_animation)?.humanoid?.humanBones ?? {}).map(
      ([bone, { node }]): [number, string] => [node, bone],
    ),
  ]);
}

/** What has become of the mesh of a node. */
export interface MeshMove {
  readonly node: number;
  /** Its index in the file's meshes before, and now. A mesh that was removed has no `to`. */
  readonly from: number;
  readonly to?: number;
  /** For each of its morph targets, the index that it had, or -1. */
  readonly morphs: readonly number[];
}

/**
 * Makes expressions and first-person annotations follow a mesh and its morph targets, and drops those of what is gone.
 * @example updateVrm(json, { node: 3, from: 1, to: 1, morphs: [1, 0] });
 */
export function updateVrm(json: GLTF.IGLTF, { node, from, to, morphs }: MeshMove): void {
  const { VRM, VRMC_vrm } = (json.extensions ?? {}) as VrmExtensions;
  const follow = (reference: MeshReference): MeshReference[] => {
    const index = reference.index === undefined ? undefined : morphs.indexOf(reference.index);
    return to === undefined || index === -1 ? [] : [{ ...reference, index }];
  };
  const stillUsed = to !== from && json.nodes?.some(({ mesh }) => mesh === from);
  const byMesh = (references: MeshReference[] | undefined): MeshReference[] | undefined =>
    references?.flatMap((each) =>
      each.mesh === from ? [...(stillUsed ? [each] : []), ...follow({ ...each, mesh: to })] : [each],
    );
  const byNode = (references: MeshReference[] | undefined): MeshReference[] | undefined => {
    const kept = references?.flatMap((each) => (each.node === node ? follow(each) : [each]));
    // VRM 1.0 allows no empty list.
    return kept?.length === 0 && references?.length ? undefined : kept;
  };
  for (const group of VRM?.blendShapeMaster?.blendShapeGroups ?? []) group.binds = byMesh(group.binds);
  if (VRM?.firstPerson) VRM.firstPerson.meshAnnotations = byMesh(VRM.firstPerson.meshAnnotations);
  const { preset = {}, custom = {} } = VRMC_vrm?.expressions ?? {};
  for (const expression of [...Object.values(preset), ...Object.values(custom)])
    expression.morphTargetBinds = byNode(expression.morphTargetBinds);
  if (VRMC_vrm?.firstPerson) VRMC_vrm.firstPerson.meshAnnotations = byNode(VRMC_vrm.firstPerson.meshAnnotations);
}

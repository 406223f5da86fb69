// The bones that each type of mesh may use.

import { FACE_ROLES, type Role } from '../../anatomy/names.ts';
import { MESH_TYPES, type MeshType } from '../../anatomy/parts.ts';
import { type Bone, carriedBy, deformingBones, type Rig } from '../../anatomy/rig.ts';
import { maxBy } from '../../core/numbers.ts';
import { distanceToSegment, dot, mean, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { connectedComponents, indicesOfKeys } from '../../geometry/topology.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Integers } from '../../kernels/host.ts';
import { replaceWeights } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';
import { buildWeights, Influences, weightOfSet } from '../../rig/weights.ts';

/**
 * The joint with the largest area-weighted total over some vertices.
 * @example const joint = dominantBone(surface, weights, shellVertices);
 */
export function dominantBone(surface: WeldedMesh, weights: Weights, vertices: Iterable<number>): number {
  const total = new Influences();
  for (const v of vertices) total.addVertex(weights, v, surface.areas[v] + 1e-12 * surface.totalArea);
  return total.sort().joints[0];
}

/** Finds the deforming bone of a role that is nearest to a point. */
function roleFinder(rig: Rig): (role: Role, point: Vec3) => Bone | undefined {
  const byRole = new Map<Role, Bone[]>();
  for (const bone of deformingBones(rig)) byRole.set(bone.role, [...(byRole.get(bone.role) ?? []), bone]);
  return (role: Role, point: Vec3): Bone | undefined => {
    const bones = byRole.get(role) ?? [];
    return bones.length < 2 ? bones[0] : maxBy(bones, (bone) => -distanceToSegment(point, bone.head, bone.tail));
  };
}

/** By vertex, the single bone of each connected component that moves rigidly. */
function soleBones(surface: WeldedMesh, rig: Rig, weights: Weights, types: Integers): Map<number, number> {
  const sole = new Map<number, number>();
  const nearestOfRole = roleFinder(rig);
  for (const type of ['rigid', 'eyes', 'teeth', 'tongue'] as const) {
    const members = [
      ...indicesOfKeys(
        types,
        MESH_TYPES.map((other) => other === type),
      ),
    ];
    const middle = mean(members.map((v) => pointAt(surface.positions, v)));
    for (const component of connectedComponents(surface.topology, members)) {
      const centre = mean(component.map((v) => pointAt(surface.positions, v)));
      const own = type === 'rigid' ? undefined : nearestOfRole(type === 'eyes' ? 'eye' : type, centre);
      if (type === 'tongue' && own) continue;
      const lower =
        type === 'tongue' || (type === 'teeth' && dot(subtract(centre, middle), rig.frame.up) < -1e-4 * rig.size);
      const bone =
        type === 'rigid'
          ? undefined
          : (own ?? (lower ? nearestOfRole('jaw', centre) : undefined) ?? nearestOfRole('head', centre));
      const joint = bone?.index ?? dominantBone(surface, weights, component);
      for (const v of component) sole.set(v, joint);
    }
  }
  return sole;
}

/**
 * Moves weight off the bones that a vertex's mesh type forbids. `types` has an index into MESH_TYPES for each vertex.
 * @example const ruled = applyTypeRules(surface, rig, weights, types);
 */
export function applyTypeRules(surface: WeldedMesh, rig: Rig, weights: Weights, types: Integers): Weights {
  const typeOf = (vertex: number): MeshType => MESH_TYPES[types[vertex]];
  const ruled = indicesOfKeys(
    types,
    MESH_TYPES.map((type) => type !== 'body'),
  );
  if (ruled.length === 0) return weights;
  const sole = soleBones(surface, rig, weights, types);
  const nearestOfRole = roleFinder(rig);
  const inHead = carriedBy(rig, ...rig.bones.filter(({ role }) => role === 'head').map(({ index }) => index));
  const isFace = ({ role }: Bone): boolean => FACE_ROLES.includes(role);
  const allowed: Partial<Record<MeshType, { forbidden: boolean[]; otherwise: Role }>> = {
    clothing: { forbidden: rig.bones.map(isFace), otherwise: 'head' },
    hair: {
      forbidden: rig.bones.map((bone) => bone.role !== 'hair' && (!inHead[bone.index] || isFace(bone))),
      otherwise: 'head',
    },
    tongue: { forbidden: rig.bones.map(({ role }) => role !== 'tongue'), otherwise: 'tongue' },
  };
  const changed = ruled.filter((v) => sole.has(v) || weightOfSet(weights, v, allowed[typeOf(v)]?.forbidden ?? []) > 0);
  const rows = buildWeights(changed.length, (row, index) => {
    const v = changed[index];
    const rule = allowed[typeOf(v)];
    if (sole.has(v) || !rule) return row.add(sole.get(v) as number, 1);
    const forbiddenWeight = row.addVertex(weights, v).total((joint) => rule.forbidden[joint]);
    const fallback = nearestOfRole(rule.otherwise, pointAt(surface.positions, v));
    return (
      fallback && row.map((value, joint) => (rule.forbidden[joint] ? 0 : value)).add(fallback.index, forbiddenWeight)
    );
  });
  return replaceWeights(weights, changed, rows);
}

import { type Character, vertexCountOf } from '../../rig/character.ts';

/** How much an edit has added to one mesh. */
export interface MeshGrowth {
  readonly mesh: string;
  readonly addedVertices: number;
  readonly addedTriangles: number;
}

/**
 * The meshes whose triangles an edit has changed.
 * @example const [{ addedVertices }] = listGrowth(hero, refined);
 */
export function listGrowth(before: Character, after: Character): MeshGrowth[] {
  return after.meshes.flatMap((mesh, index) => {
    const old = before.meshes[index];
    if (mesh.triangles === old.triangles) return [];
    const addedTriangles = (mesh.triangles.length - old.triangles.length) / 3;
    return [{ mesh: mesh.name, addedVertices: vertexCountOf(mesh) - vertexCountOf(old), addedTriangles }];
  });
}

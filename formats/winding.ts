// A mirror turns triangles inside out. Viewers make up for that, so whoever bakes the mirror into the vertices must too.
import { gatherElements, mapAttributes } from '../rig/attributes.ts';
import type { Mesh } from '../rig/character.ts';

/**
 * The mesh with the last two corners of each triangle swapped, also in the attributes that are stored by corner.
 * @example const outward = determinant(placement) < 0 ? withReversedWinding(mesh) : mesh;
 */
export function withReversedWinding<Shape extends Pick<Mesh, 'triangles' | 'attributes'>>(mesh: Shape): Shape {
  const corners = mesh.triangles.map((_, corner) => corner + [0, 1, -1][corner % 3]);
  const attributes = mapAttributes(mesh.attributes, (attribute) => {
    const { size, domain, read } = attribute;
    const reordered = (): Float32Array =>
      gatherElements(read(), size, corners, new Float32Array(size * corners.length));
    return domain === 'corner' ? { ...attribute, read: reordered } : attribute;
  });
  return { ...mesh, triangles: corners.map((corner) => mesh.triangles[corner]), attributes };
}

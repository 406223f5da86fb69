// Levels of detail and alternative outfits: meshes that take one place, and are never drawn together.
import { boundsOf } from '../geometry/bounds.ts';
import { type Character, surfaceAreaOf } from '../rig/character.ts';

const LEVEL = /[\s_.-]*lod[\s_.-]*\d+/i;
/** Variants' bounds agree to this fraction of their size, and their areas to this fraction. */
const SAME = { bounds: 0.02, area: 0.15 };

/**
 * For each mesh, the mesh that it is a variant of, or -1. Variants have one name but for a level such as `_LOD1`, or nearly
 * the same bounds and area. The one with the most triangles stands for the others.
 * @example findVariants(character); // [-1, 0, 0] for Body_LOD0, Body_LOD1 and Body_LOD2
 */
export function findVariants({ meshes }: Character): number[] {
  const bounds = meshes.map(({ positions }) => boundsOf(positions));
  const areVariants = (a: number, b: number): boolean => {
    if (meshes[a].name.replace(LEVEL, '') === meshes[b].name.replace(LEVEL, '')) return true;
    const sidesAgree = (side: 'low' | 'high'): boolean =>
      bounds[a][side].every((value, axis) => Math.abs(value - bounds[b][side][axis]) <= SAME.bounds * bounds[a].size);
    return (
      sidesAgree('low') &&
      sidesAgree('high') &&
      Math.abs(surfaceAreaOf(meshes[b]) / surfaceAreaOf(meshes[a]) - 1) <= SAME.area
    );
  };
  const finestFirst = [...meshes.keys()]
    .filter((mesh) => meshes[mesh].parentJoint === undefined)
    .sort((a, b) => meshes[b].triangles.length - meshes[a].triangles.length);
  const variantOf = meshes.map(() => -1);
  const primaries: number[] = [];
  for (const mesh of finestFirst) {
    variantOf[mesh] = primaries.find((primary) => areVariants(primary, mesh)) ?? -1;
    if (variantOf[mesh] < 0) primaries.push(mesh);
  }
  return variantOf;
}

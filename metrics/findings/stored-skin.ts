// What the reader found wrong with how a skin is stored.
import type { Analysis } from '../../anatomy/analysis.ts';
import { verticesOfMesh } from '../../anatomy/parts.ts';
import { distance, pointAt } from '../../core/vector.ts';
import type { StorageFault } from '../../rig/stored-skin.ts';
import { dominantJoint } from '../../rig/weights.ts';
import type { Observation } from './observation.ts';

function describe(analysis: Analysis, mesh: number, faults: readonly StorageFault[]): Observation {
  const { character, surface, weights, rig, segmentation } = analysis;
  const welded = verticesOfMesh(surface, mesh);
  const vertices = [...new Set(faults.flatMap((fault) => fault.vertices ?? []).map((copy) => welded[copy]))];
  const named = character.joints.findIndex(({ node }) => faults.some((fault) => fault.node === node));
  const place = vertices[0] ?? welded[0];
  const bone = [named, dominantJoint(weights, place)].find((joint) => joint >= 0) ?? segmentation.owner[place];
  const lost = Math.max(...faults.map(({ lostWeight = 0 }) => lostWeight));
  // A turn of 60° moves a vertex as far as it is from the joint.
  const lever = distance(pointAt(surface.positions, place), rig.bones[bone].head);
  return {
    code: 'invalid-skin',
    value: faults.length,
    harmless: !faults[0].visible,
    displacement: lost > 0 ? (lost * lever) / surface.size : undefined,
    bones: [bone],
    vertices,
    mesh,
    message: `In ${character.meshes[mesh].name}, ${faults.map(({ description }) => description).join('; ')}.`,
  };
}

/**
 * For each mesh, the faults that engines may draw differently, and those that they do not. A value is a count of faults.
 * @example const messages = observeStoredSkin(new Analysis(hero)).map(({ message }) => message);
 */
export function observeStoredSkin(analysis: Analysis): Observation[] {
  return analysis.character.meshes.flatMap(({ weights }, mesh) =>
    [true, false].flatMap((visible) => {
      const faults = weights?.storageFaults?.filter((fault) => fault.visible === visible) ?? [];
      return faults.length > 0 ? [describe(analysis, mesh, faults)] : [];
    }),
  );
}

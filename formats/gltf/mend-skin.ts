import type { Scene } from '../scene.ts';
import type { GltfEditor } from './editor.ts';
import { hierarchyFaults, skinOf } from './skin-faults.ts';
import { parentsOf } from './structure.ts';
import { ensureCommonRoot } from './write-skins.ts';

/**
 * Mends what `findSkinFaults` finds in the skin of a node, and leaves its joints in their slots. `read` is the skin as
 * it was read, if the node still has that one.
 * @example mendSkin(editor, mesh.node, source.skins[0]);
 */
export function mendSkin(editor: GltfEditor, node: number, read?: Scene['skins'][number]): void {
  const { json } = editor;
  const skin = skinOf(json, node);
  ensureCommonRoot(editor, skin.joints);
  const { roots, wrongSkeleton, lackingScenes } = hierarchyFaults(json, parentsOf(json), node);
  if (wrongSkeleton) skin.skeleton = undefined;
  for (const scene of lackingScenes) scene.nodes = [...scene.nodes, ...roots];
  if (!read?.madeAffine || skin.inverseBindMatrices === undefined) return;
  const old = skin.inverseBindMatrices;
  skin.inverseBindMatrices = undefined;
  editor.release([old]);
  skin.inverseBindMatrices = editor.addAccessor(Float32Array.from(read.inverseBinds.flat()), 'MAT4');
}

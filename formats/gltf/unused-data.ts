import type { GLTF } from '@gltf-transform/core';
import { COMPONENT } from './constants.ts';
import type { GltfEditor } from './editor.ts';
import { GPU_INSTANCING, usedAccessors, usedViews } from './references.ts';
import { DRACO_EXTENSION, MESHOPT_EXTENSIONS } from './structure.ts';

/**
 * Empties the accessors and buffer views that `before` used and the edited file does not. Their entries stay, so that
 * the others keep their indices. An extension that nothing uses any more is no longer declared.
 * @example clearUnusedData(editor, source.file.json);
 */
export function clearUnusedData(editor: GltfEditor, before: GLTF.IGLTF): void {
  const { json } = editor;
  const { accessors = [], bufferViews = [], meshes = [], nodes = [] } = json;
  const liveAccessors = usedAccessors(json);
  for (const index of usedAccessors(before))
    if (!liveAccessors.has(index)) accessors[index] = { componentType: COMPONENT.float, count: 1, type: 'SCALAR' };
  const liveViews = usedViews(json);
  for (const index of usedViews(before)) if (!liveViews.has(index)) editor.addView(new Uint8Array(4), undefined, index);
  const owners = [...bufferViews, ...nodes, ...meshes.flatMap(({ primitives }) => primitives)];
  const unused = [DRACO_EXTENSION, GPU_INSTANCING, ...MESHOPT_EXTENSIONS].filter(
    (name) => !owners.some(({ extensions }) => extensions?.[name]),
  );
  for (const key of ['extensionsUsed', 'extensionsRequired'] as const) {
    const names = json[key]?.filter((name) => !unused.includes(name));
    json[key] = names?.length ? names : undefined;
  }
}

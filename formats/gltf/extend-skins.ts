import { invert, multiply } from '../../core/transform.ts';
import { type Character, inverseBindsOf, lineage } from '../../rig/character.ts';
import type { Scene } from '../scene.ts';
import type { GltfEditor } from './editor.ts';
import type { GltfSource } from './read.ts';
import { ensureCommonRoot } from './write-skins.ts';

/**
 * Appends the joints that were added to a skeleton to the skins that list a joint above them, or to all skins if none
 * does. The old joints keep their slots, so the meshes keep their weights. Returns the skins as they now are.
 * @example const skins = extendSkins(editor, character, source);
 */
export function extendSkins(editor: GltfEditor, character: Character, source: GltfSource): Scene['skins'] {
  const { joints, droppedJoints, retiredNodes } = character;
  if (retiredNodes?.length) return source.skins;
  const known = new Set(source.original.joints.map(({ node }) => node));
  const parents = joints.map(({ parent }) => parent);
  const added = joints.flatMap((joint, index) => {
    if (known.has(joint.node) || droppedJoints?.includes(index)) return [];
    const above = lineage(parents, index).map((each) => joints[each].node);
    const related = source.skins.filter((skin) => skin.joints.some((node) => above.includes(node)));
    return [{ joint, skins: related.length > 0 ? related : source.skins }];
  });
  return source.skins.map((skin, index) => {
    const own = added
      .filter(({ joint, skins }) => skins.includes(skin) && !skin.joints.includes(joint.node))
      .map(({ joint }) => joint);
    if (own.length === 0) return skin;
    const anchor = source.original.joints.find(({ node, placeholder }) => !placeholder && skin.joints.includes(node));
    const placement =
      source.origins.find(({ mesh }) => mesh.weights && source.file.json.nodes?.[mesh.node].skin === index)
        ?.placement ??
      (anchor && multiply(anchor.bind, skin.inverseBinds[skin.joints.indexOf(anchor.node)]));
    const definition = editor.json.skins?.[index];
    if (!placement || !definition) return skin;
    const extended = {
      joints: [...skin.joints, ...own.map(({ node }) => node)],
      inverseBinds: [...skin.inverseBinds, ...own.map(({ bind }) => multiply(invert(bind), placement))],
    };
    const old = definition.inverseBindMatrices;
    const nodeParents = character.nodes.map(({ parent }) => parent);
    const keepsRoot = own.every(({ node }) => lineage(nodeParents, node).includes(definition.skeleton ?? -1));
    Object.assign(definition, {
      joints: extended.joints,
      inverseBindMatrices: undefined,
      skeleton: keepsRoot ? definition.skeleton : undefined,
    });
    editor.release(old === undefined ? [] : [old]);
    const matrices = Float32Array.from([...skin.inverseBinds.flat(), ...inverseBindsOf(own, placement)]);
    definition.inverseBindMatrices = editor.addAccessor(matrices, 'MAT4');
    ensureCommonRoot(editor, extended.joints);
    return extended;
  });
}

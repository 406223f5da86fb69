import type { Document, Node, Skin, Transform } from '@gltf-transform/core';
import { requireOptions, requireWeightOptions } from '../config/operation-options.ts';
import { multiply, nearlyEqual } from '../core/transform.ts';
import { encodeWeights } from '../formats/gltf/encode-weights.ts';
import { sceneOfDocument } from '../formats/gltf/read-document.ts';
import { toCharacter } from '../formats/scene.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { type Character, inverseBindsOf } from '../rig/character.ts';
import type { BindOptions } from '../solver/bind/options.ts';
import { editWeights, type OperationName, type OperationOptions } from '../solver/cleanup/operations.ts';
import { bindAndCheck } from '../solver/repair/checked-bind.ts';

/** Joints need a node above them all. */
function ensureCommonRoot(document: Document, joints: readonly Node[]): void {
  const rootOf = (node: Node): Node => {
    const parent = node.getParentNode();
    return parent ? rootOf(parent) : node;
  };
  const roots = new Set(joints.map(rootOf));
  if (roots.size < 2) return;
  const armature = document.createNode('Armature');
  for (const root of roots) armature.addChild(root);
  (document.getRoot().getDefaultScene() ?? document.getRoot().listScenes()[0])?.addChild(armature);
}

function transformOf(name: string, change: (character: Character) => Character | Promise<Character>): Transform {
  const transform = async (document: Document): Promise<void> => {
    const { scene, blocks } = sceneOfDocument(document);
    const { character, placements } = toCharacter('document', scene);
    const result = await change(character);
    for (const note of result.notes) document.getLogger().warn(`${name}: ${note}`);
    const nodes = document.getRoot().listNodes();
    const buffer = document.getRoot().listBuffers()[0] ?? document.createBuffer();
    const slotOf = new Map(result.joints.map((_, joint) => [joint, joint]));
    const { size } = boundsOf(...character.meshes.map(({ positions }) => positions));
    const skins = new Map<string, Skin>();
    const replaced: { listParents(): unknown[]; dispose(): void }[] = [];
    result.meshes.forEach(({ weights, node: index }, mesh) => {
      const node = nodes[index];
      const shared = node.getMesh();
      if (!weights || weights === character.meshes[mesh].weights || !shared) return;
      const alone = nodes.filter((other) => other.getMesh() === shared).length === 1;
      const own = alone ? shared : shared.clone();
      if (!alone)
        for (const primitive of own.listPrimitives()) own.removePrimitive(primitive).addPrimitive(primitive.clone());
      for (const block of blocks[mesh]) {
        const sets = encodeWeights(block, weights, character.meshes[mesh].weights, slotOf, false).flatMap((set, i) => [
          {
            semantic: `JOINTS_${i}`,
            accessor: document
              .createAccessor('', buffer)
              .setType('VEC4')
              .setArray(set.joints as Uint16Array<ArrayBuffer>),
          },
          {
            semantic: `WEIGHTS_${i}`,
            accessor: document
              .createAccessor('', buffer)
              .setType('VEC4')
              .setArray(set.weights as Float32Array<ArrayBuffer>)
              .setNormalized(!(set.weights instanceof Float32Array)),
          },
        ]);
        for (const primitive of block.primitives.map((i) => own.listPrimitives()[i])) {
          for (const semantic of primitive.listSemantics().filter((key) => /^(JOINTS|WEIGHTS)_/.test(key))) {
            replaced.push(...[primitive.getAttribute(semantic) ?? []].flat());
            primitive.setAttribute(semantic, null);
          }
          for (const { semantic, accessor } of sets) primitive.setAttribute(semantic, accessor);
        }
      }
      const key = JSON.stringify(placements[mesh]);
      const stored = scene.skins[scene.meshes[mesh].skin ?? -1];
      const stillFits = result.joints.every(
        ({ node: joint, bind }, slot) =>
          stored?.joints[slot] === joint &&
          nearlyEqual(multiply(bind, stored.inverseBinds[slot]), placements[mesh], size),
      );
      if (stillFits) skins.set(key, node.getSkin() as Skin);
      if (!skins.has(key)) {
        const matrices = inverseBindsOf(result.joints, placements[mesh]);
        const skin = document
          .createSkin(node.getSkin()?.getName())
          .setInverseBindMatrices(document.createAccessor('', buffer).setType('MAT4').setArray(matrices));
        for (const joint of result.joints) skin.addJoint(nodes[joint.node]);
        ensureCommonRoot(document, skin.listJoints());
        skins.set(key, skin);
      }
      replaced.push(...[node.getSkin() ?? [], node.getSkin()?.getInverseBindMatrices() ?? []].flat());
      node.setMesh(own).setSkin(skins.get(key) as Skin);
    });
    for (const property of replaced) if (property.listParents().length === 1) property.dispose();
  };
  return Object.defineProperty(transform, 'name', { value: name });
}

/** Binds the meshes of a document to its own skeleton. What the bind's own check finds goes to the document's logger. */
export function bind(options: Omit<BindOptions, 'skeleton'> = {}): Transform {
  return transformOf('skinproofBind', (character) => {
    requireOptions('bind', options);
    return bindAndCheck(character, options);
  });
}

/** Runs any operation of `skinproof weights` on a document. */
export function weights<Name extends Exclude<OperationName, 'remove-unused'>>(
  operation: Name,
  options?: OperationOptions<Name>,
): Transform {
  return transformOf('skinproofWeights', (character) => {
    requireWeightOptions(operation, options ?? {});
    return editWeights(character, operation, options);
  });
}

/**
 * A transform that runs `weights cleanup` on a document's skins.
 * @example await document.transform(cleanup({ maxInfluences: 4 }));
 */
export function cleanup(options?: OperationOptions<'cleanup'>): Transform {
  return weights('cleanup', options);
}

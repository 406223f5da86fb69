import type {
  Accessor,
  Document,
  GLTF,
  Mesh,
  Node,
  Primitive,
  Property,
  Skin,
  Transform,
  TypedArray,
} from '@gltf-transform/core';
import { requireOptions, requireWeightOptions } from '../config/operation-options.ts';
import { type Matrix, multiply, nearlyEqual } from '../core/transform.ts';
import type { AccessorData } from '../formats/gltf/editor.ts';
import { type EncodedSet, encodeWeights } from '../formats/gltf/encode-weights.ts';
import { isSkinSemantic } from '../formats/gltf/read-attributes.ts';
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

/** The mesh of a node, copied first if another node uses it too. */
function ownMeshOf(document: Document, node: Node): Mesh {
  const mesh = node.getMesh() as Mesh;
  const users = document
    .getRoot()
    .listNodes()
    .filter((other) => other.getMesh() === mesh);
  if (users.length === 1) return mesh;
  const own = mesh.clone();
  for (const primitive of own.listPrimitives()) own.removePrimitive(primitive).addPrimitive(primitive.clone());
  node.setMesh(own);
  return own;
}

function addAccessor(document: Document, type: GLTF.AccessorType, array: AccessorData): Accessor {
  const buffer = document.getRoot().listBuffers()[0] ?? document.createBuffer();
  return document
    .createAccessor('', buffer)
    .setType(type)
    .setArray(array as TypedArray);
}

/** Gives some primitives new `JOINTS_n` and `WEIGHTS_n`, and returns the accessors that they had. */
function replaceSets(document: Document, primitives: readonly Primitive[], sets: readonly EncodedSet[]): Accessor[] {
  const replaced: Accessor[] = [];
  for (const primitive of primitives)
    for (const semantic of primitive.listSemantics().filter(isSkinSemantic)) {
      replaced.push(primitive.getAttribute(semantic) as Accessor);
      primitive.setAttribute(semantic, null);
    }
  for (const [index, set] of sets.entries()) {
    const joints = addAccessor(document, 'VEC4', set.joints);
    const values = addAccessor(document, 'VEC4', set.weights).setNormalized(!(set.weights instanceof Float32Array));
    for (const primitive of primitives)
      primitive.setAttribute(`JOINTS_${index}`, joints).setAttribute(`WEIGHTS_${index}`, values);
  }
  return replaced;
}

/** A skin of all joints, for meshes that `placement` takes to the world. */
function addSkin(document: Document, name: string | undefined, { joints }: Character, placement: Matrix): Skin {
  const nodes = document.getRoot().listNodes();
  const matrices = addAccessor(document, 'MAT4', inverseBindsOf(joints, placement));
  const skin = document.createSkin(name).setInverseBindMatrices(matrices);
  for (const { node } of joints) skin.addJoint(nodes[node]);
  ensureCommonRoot(document, skin.listJoints());
  return skin;
}

function transformOf(name: string, change: (character: Character) => Character | Promise<Character>): Transform {
  const transform = async (document: Document): Promise<void> => {
    const { scene, blocks } = sceneOfDocument(document);
    const { character, placements } = toCharacter('document', scene);
    const result = await change(character);
    for (const note of result.notes) document.getLogger().warn(`${name}: ${note}`);
    const nodes = document.getRoot().listNodes();
    const slotOf = new Map(result.joints.map((_, joint) => [joint, joint]));
    const { size } = boundsOf(...character.meshes.map(({ positions }) => positions));
    const skins = new Map<string, Skin>();
    const replaced: (Property | null | undefined)[] = [];

    for (const [mesh, { weights, node: index }] of result.meshes.entries()) {
      const [node, before, placement] = [nodes[index], character.meshes[mesh].weights, placements[mesh]];
      if (!weights || weights === before) continue;
      const primitives = ownMeshOf(document, node).listPrimitives();
      for (const block of blocks[mesh]) {
        const own = block.primitives.map((primitive) => primitives[primitive]);
        replaced.push(...replaceSets(document, own, encodeWeights(block, weights, before, slotOf, false)));
      }
      const [old, stored] = [node.getSkin(), scene.skins[scene.meshes[mesh].skin ?? -1]];
      const stillFits = result.joints.every(
        ({ node: joint, bind }, slot) =>
          stored?.joints[slot] === joint && nearlyEqual(multiply(bind, stored.inverseBinds[slot]), placement, size),
      );
      const key = JSON.stringify(placement);
      const skin = (stillFits ? old : skins.get(key)) ?? addSkin(document, old?.getName(), result, placement);
      skins.set(key, skin);
      replaced.push(old, old?.getInverseBindMatrices());
      node.setSkin(skin);
    }
    // What nothing uses any more has the document's root as its only parent.
    for (const property of replaced) if (property?.listParents().length === 1) property.dispose();
  };
  return Object.defineProperty(transform, 'name', { value: name });
}

/**
 * A transform that binds the meshes of a document to its own skeleton. What the bind's own check finds goes to the
 * document's logger.
 * @example await document.transform(bind({ maxInfluences: 4 }));
 */
export function bind(options: Omit<BindOptions, 'skeleton'> = {}): Transform {
  return transformOf('skinproofBind', (character) => {
    requireOptions('bind', options);
    return bindAndCheck(character, options);
  });
}

/**
 * A transform that runs an operation of `skinproof weights` on a document. `remove-unused` is not available.
 * @example await document.transform(weights('smooth', { passes: 2 }));
 */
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

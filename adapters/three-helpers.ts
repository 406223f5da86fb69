// Drives helper joints in a three.js scene whose bones are moved by code, such as by IK or a ragdoll.

import type { Object3D } from 'three';
import { IDENTITY } from '../core/transform.ts';
import { readConstraint } from '../formats/gltf/constraints.ts';
import type { SceneNode } from '../rig/character.ts';
import { constrainedRotation, constraintOrder, type PosedNodes } from '../rig/constraints.ts';
import { withHelperConstraints } from '../rig/helper-names.ts';

/** What is used of the result of three's `GLTFLoader`. */
export interface LoadedGltf {
  readonly scene: Object3D;
  readonly parser: {
    // biome-ignore lint/suspicious/noExplicitAny: three's own type for the file's JSON.
    readonly json: any;
    readonly associations: ReadonlyMap<unknown, { readonly nodes?: number | undefined } | undefined>;
  };
}

/**
 * Returns a function that turns the helper joints to follow their bones. Make it while the character is at rest, and call
 * it after each change of pose. Under any object, such as a clone or an FBX, helpers are known by their names. Given a
 * loaded glTF, it runs all of the file's `VRMC_node_constraint`s, such as those on twist bones.
 * @example
 * const drive = driveHelpers(gltf);
 * forearm.rotation.x = 2;
 * drive();
 */
export function driveHelpers(model: Object3D | LoadedGltf): () => void {
  const objects: Object3D[] = [];
  ('parser' in model ? model.scene : model).traverse((object) => objects.push(object));
  const indexOf = new Map<Object3D | null, number>(objects.map((object, index) => [object, index]));
  const stored = objects.map((object) =>
    'parser' in model ? model.parser.associations.get(object)?.nodes : undefined,
  );
  const nodes = withHelperConstraints(
    objects.map(({ name, parent, position, quaternion, scale }, index): SceneNode => {
      const node = stored[index];
      const { constraint } = 'parser' in model && node !== undefined ? readConstraint(model.parser.json, node) : {};
      const source = constraint ? stored.indexOf(constraint.source) : -1;
      return {
        name,
        parent: indexOf.get(parent) ?? -1,
        translation: position.toArray(),
        rotation: quaternion.toArray(),
        scale: scale.toArray(),
        constraint: constraint && source >= 0 ? { ...constraint, source } : undefined,
      };
    }),
  );
  const order = constraintOrder(nodes);
  const posed: PosedNodes = {
    rotationOf: (node) => objects[node].quaternion.toArray(),
    worldOf: (node) => {
      objects[node]?.updateWorldMatrix(true, false);
      return objects[node]?.matrixWorld.elements ?? IDENTITY;
    },
  };
  return () => {
    for (const node of order) objects[node].quaternion.fromArray(constrainedRotation(nodes, node, posed));
  };
}

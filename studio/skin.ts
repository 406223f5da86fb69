// A character as plain data, in two parts: its shape, which is sent once, and its skin, which every edit replaces.
import { morphTarget } from '../rig/attributes.ts';
import { type Character, type Mesh, vertexCountOf } from '../rig/character.ts';
import type { Weights } from '../rig/weights.ts';

/** What no edit in the studio changes. Morph offsets are included only where a clip drives them, or they show at rest. */
export interface Shape extends Pick<Character, 'name' | 'clips' | 'expectedForward'> {
  readonly meshes: readonly (Omit<Mesh, 'morphs' | 'look' | 'attributes'> & {
    readonly morphs?:
      | readonly { readonly offsets: Float64Array; readonly defaultWeight?: number | undefined }[]
      | undefined;
  })[];
}

/** What an edit in the studio can change. */
export interface Skin extends Pick<Character, 'joints' | 'nodes' | 'skinning' | 'droppedJoints' | 'retiredNodes'> {
  readonly meshes: readonly Pick<Mesh, 'weights' | 'parentJoint'>[];
}

/** A character without functions, so that it can be sent to a page or a worker. */
export interface PlainCharacter {
  readonly shape: Shape;
  readonly skin: Skin;
}

/**
 * The skeleton and weights of a character.
 * @example history.push(skinOf(character));
 */
export function skinOf({ joints, nodes, skinning, droppedJoints, retiredNodes, meshes }: Character): Skin {
  return {
    joints,
    nodes,
    skinning,
    droppedJoints,
    retiredNodes,
    meshes: meshes.map(({ weights, parentJoint }) => ({ weights, parentJoint })),
  };
}

/**
 * A character as plain data, without its attributes, materials and source.
 * @example worker.postMessage(toPlain(character));
 */
export function toPlain(character: Character): PlainCharacter {
  const { name, clips, expectedForward } = character;
  const morphed = new Set(
    clips.flatMap(({ tracks }) => tracks.filter(({ path }) => path === 'weights').map(({ node }) => node)),
  );
  const meshes = character.meshes.map(({ look, attributes, weights, morphs, ...mesh }) => ({
    ...mesh,
    morphs: morphs
      ?.filter(({ defaultWeight }) => defaultWeight || morphed.has(mesh.node))
      .map((read) => ({ offsets: read(), defaultWeight: read.defaultWeight })),
  }));
  return { shape: { name, clips, expectedForward, meshes }, skin: skinOf(character) };
}

/**
 * The character that plain data stands for.
 * @example const character = fromPlain(message.data);
 */
export function fromPlain({ shape, skin }: PlainCharacter): Character {
  const meshes = shape.meshes.map(
    ({ morphs, ...mesh }, index): Mesh => ({
      ...mesh,
      ...skin.meshes[index],
      morphs: morphs?.map(({ offsets, defaultWeight }) => morphTarget(() => offsets, { defaultWeight })),
    }),
  );
  return { ...shape, ...skin, meshes, notes: [] };
}

/**
 * A character with another skin. An unchanged skeleton stays the same object, so that what was derived from it is kept.
 * @example await writeCharacter(path, withSkin(character, skin));
 */
export function withSkin(character: Character, skin: Skin): Character {
  const same = skin.joints === character.joints || JSON.stringify(skin.joints) === JSON.stringify(character.joints);
  const { joints, nodes, retiredNodes } = same ? character : skin;
  const meshes = character.meshes.map((mesh, index) => ({
    ...mesh,
    weights: skin.meshes[index].weights,
    parentJoint: skin.meshes[index].parentJoint,
  }));
  return {
    ...character,
    joints,
    nodes,
    retiredNodes,
    meshes,
    skinning: skin.skinning,
    droppedJoints: skin.droppedJoints,
  };
}

/**
 * Whether a skin that was received has weights of the right length for each mesh.
 * @example if (fitsCharacter(character, skin)) save(withSkin(character, skin));
 */
export function fitsCharacter({ meshes }: Character, skin: Skin): boolean {
  const fits = (weights: Weights | undefined, mesh: Mesh): boolean =>
    !weights ||
    (weights.offsets?.length === vertexCountOf(mesh) + 1 &&
      [weights.joints?.length, weights.values?.length].every((length) => length === weights.offsets.at(-1)));
  const whole = Array.isArray(skin?.joints) && Array.isArray(skin.nodes) && skin.meshes?.length === meshes.length;
  return whole && meshes.every((mesh, index) => fits(skin.meshes[index].weights, mesh));
}

/**
 * A character with the weights of a skin from another version of its file, whose joints may be in another order. It is
 * undefined if the meshes or the names of the joints do not fit.
 * @example const restored = withWeightsByName(character, draft.skin);
 */
export function withWeightsByName(character: Character, skin: Skin): Character | undefined {
  if (!fitsCharacter(character, skin)) return undefined;
  const jointOf = skin.joints.map(({ name }) => character.joints.findIndex((joint) => joint.name === name));
  if (jointOf.includes(-1)) return undefined;
  const meshes = character.meshes.map((mesh, index): Mesh => {
    const { weights, parentJoint } = skin.meshes[index];
    return {
      ...mesh,
      weights: weights && { ...weights, joints: weights.joints.map((joint) => jointOf[joint] ?? joint) },
      parentJoint: jointOf[parentJoint ?? -1],
    };
  });
  return { ...character, meshes };
}

import type { GLTF } from '@gltf-transform/core';
import { decompose, IDENTITY, invert, multiply, nearlyEqual } from '../../core/transform.ts';
import { type Character, type Mesh, worldMatrices } from '../../rig/character.ts';
import { ARRAY_BUFFER, GltfEditor, nodeFields } from './editor.ts';
import { type EncodedSet, encodeWeights } from './encode-weights.ts';
import type { GltfSource, MeshOrigin } from './read.ts';
import { retireNodes } from './retire-nodes.ts';
import { DRACO_EXTENSION } from './structure.ts';
import { chooseSkin, type SkinChoice, writeSkin, writeSkins } from './write-skins.ts';

/** A node whose mesh needs other skin data: for each vertex block its sets, which are none if it lost its skin. */
interface Change {
  readonly origin: MeshOrigin;
  readonly encoded: readonly EncodedSet[][];
}

const isSkinAttribute = (name: string): boolean => /^(JOINTS|WEIGHTS)_\d+$/.test(name);
const sameBytes = (a: ArrayBufferView, b: ArrayBufferView): boolean =>
  Buffer.from(a.buffer, a.byteOffset, a.byteLength).equals(Buffer.from(b.buffer, b.byteOffset, b.byteLength));
const sameSets = (a: readonly EncodedSet[], b: readonly EncodedSet[]): boolean =>
  a.length === b.length &&
  a.every((set, i) => sameBytes(set.joints, b[i].joints) && sameBytes(set.weights, b[i].weights));

/** glTF ignores a node's transform only while it is skinned, so a mesh that loses its skin needs the right one. */
function keepInPlace(editor: GltfEditor, character: Character, { mesh, placement }: MeshOrigin): void {
  const node = (editor.json.nodes as GLTF.INode[])[mesh.node];
  const world = worldMatrices(character.nodes);
  node.skin = undefined;
  if (nearlyEqual(world[mesh.node], placement, 1, 1e-6)) return;
  if (node.children?.length || character.joints.some((joint) => joint.node === mesh.node)) {
    editor.addNode(
      {
        name: node.name,
        mesh: node.mesh,
        weights: node.weights,
        ...nodeFields(decompose(multiply(invert(world[mesh.node]), placement))),
      },
      mesh.node,
    );
    Object.assign(node, { mesh: undefined, weights: undefined });
    return;
  }
  const above = world[character.nodes[mesh.node].parent] ?? IDENTITY;
  Object.assign(node, { matrix: undefined }, nodeFields(decompose(multiply(invert(above), placement))));
}

/** Nodes that share a mesh go on sharing it only if they still agree. Returns the change for each glTF mesh. */
function separateInstances({ nodes = [], meshes = [] }: GLTF.IGLTF, changes: readonly Change[]): Map<number, Change> {
  const changed = new Set(changes.map((change) => change.origin.mesh.node));
  const taken = new Set(nodes.flatMap((node, index) => (changed.has(index) ? [] : [node.mesh])));
  const versions: { from: number; to: number; change: Change }[] = [];
  for (const change of changes) {
    const node = nodes[change.origin.mesh.node];
    const from = node.mesh as number;
    let version = versions.find(
      (other) =>
        other.from === from && other.change.encoded.every((sets, block) => sameSets(sets, change.encoded[block])),
    );
    if (!version) {
      version = { from, to: taken.has(from) ? meshes.push(structuredClone(meshes[from])) - 1 : from, change };
      versions.push(version);
      taken.add(from);
    }
    node.mesh = version.to;
  }
  return new Map(versions.map(({ to, change }) => [to, change]));
}

function writeAttributes(editor: GltfEditor, changes: readonly Change[]): void {
  const byMesh = separateInstances(editor.json, changes);
  const meshes = editor.json.meshes ?? [];
  const stale: number[] = [];
  for (const primitive of [...byMesh.keys()].flatMap((mesh) => meshes[mesh].primitives)) {
    const compressed =
      (primitive.extensions?.[DRACO_EXTENSION] as Pick<GLTF.IMeshPrimitive, 'attributes'> | undefined)?.attributes ??
      {};
    for (const name of Object.keys(primitive.attributes)
      .filter(isSkinAttribute)
      .sort((a, b) => primitive.attributes[a] - primitive.attributes[b])) {
      stale.push(primitive.attributes[name]);
      delete primitive.attributes[name];
      delete compressed[name];
    }
  }
  editor.release(stale);
  for (const [mesh, { origin, encoded }] of byMesh) {
    origin.blocks.forEach((block, index) => {
      encoded[index].forEach(({ joints, weights }, set) => {
        const normalized = weights instanceof Float32Array ? undefined : true;
        const attributes = {
          [`JOINTS_${set}`]: editor.addAccessor(joints, 'VEC4', { target: ARRAY_BUFFER }),
          [`WEIGHTS_${set}`]: editor.addAccessor(weights, 'VEC4', { target: ARRAY_BUFFER, normalized }),
        };
        for (const primitive of block.primitives)
          Object.assign(meshes[mesh].primitives[primitive].attributes, attributes);
      });
    });
  }
}

/** glTF has no field for dual-quaternion skinning, so the choice is kept in `extras`. */
function writeSkinning(json: GLTF.IGLTF, { skinning }: Character): void {
  const extras = (json.extras ?? {}) as Record<string, unknown>;
  if (typeof extras !== 'object' || Array.isArray(extras)) return;
  if (skinning === 'dual-quaternion') json.extras = { ...extras, skinproof: { version: 1, skinning } };
  else delete extras.skinproof;
}

/** The source file with the character's skin in place of its own. */
export function patchGltf(character: Character, source: GltfSource): GltfEditor {
  const editor = new GltfEditor(source.file);
  for (const node of character.nodes.slice(source.file.json.nodes?.length ?? 0)) {
    const index = editor.json.nodes?.length ?? 0;
    const children = character.nodes.flatMap((child, at) => (child.parent === index ? [at] : []));
    const fields = { name: node.name, ...nodeFields(node), children: children.length > 0 ? children : undefined };
    if (node.parent < 0) editor.addNode(fields, -1);
    else editor.json.nodes?.push(fields);
  }
  const changes: Change[] = [];
  const choices = new Map<number, SkinChoice>();
  for (const origin of source.origins) {
    const mesh = character.meshes.find((candidate) => candidate.node === origin.mesh.node) as Mesh;
    const { weights } = mesh;
    if (weights === origin.mesh.weights && !(weights && character.droppedJoints?.length)) continue;
    if (!weights) {
      changes.push({ origin, encoded: origin.blocks.map(() => []) });
      continue;
    }
    const choice = chooseSkin(character, source, mesh, origin);
    const original = character.joints === source.joints ? origin.mesh.weights : undefined;
    choices.set(mesh.node, choice);
    changes.push({
      origin,
      encoded: origin.blocks.map((block) =>
        encodeWeights(block, weights, original, choice.slotOf, choice.existing !== undefined),
      ),
    });
  }
  writeAttributes(editor, changes);
  writeSkins(editor, character, choices);
  for (const { origin } of changes) if (!choices.has(origin.mesh.node)) keepInPlace(editor, character, origin);
  // Other programs know a skeleton that holds no mesh yet only by a skin that lists it.
  if (character.retiredNodes && character.meshes.every(({ weights }) => !weights))
    writeSkin(editor, editor.json.skins?.length ?? 0, character.joints, IDENTITY);
  writeSkinning(editor.json, character);
  if (character.retiredNodes?.length) retireNodes(editor, character);
  return editor;
}

import type { GLTF } from '@gltf-transform/core';
import { InputError } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { decompose, IDENTITY, type Matrix, NO_ROTATION } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { counted, listed } from '../../core/wording.ts';
import type { Character, Mesh, SceneNode } from '../../rig/character.ts';
import type { Texture } from '../../rig/materials.ts';
import { findBareJoints } from '../bare-joints.ts';
import { damaged } from '../limits.ts';
import { type Scene, type SceneMesh, toCharacter } from '../scene.ts';
import { notesOnHidden, Source, type SourceDetails, unreadHidden } from '../source.ts';
import { readConstraint } from './constraints.ts';
import { type GltfFile, openGltf, type ReadResource } from './container.ts';
import { type DecodedGeometry, decodeGeometry } from './decode.ts';
import { readClips } from './read-clips.ts';
import { readMaterials } from './read-materials.ts';
import type { MeshLayout } from './read-mesh.ts';
import { readMesh } from './read-mesh.ts';
import { findShownMeshes } from './shown-nodes.ts';
import { asAffine, findSkinFaults, isAffine } from './skin-faults.ts';
import { checkStructure, parentsOf } from './structure.ts';
import { readHumanoidNames } from './vrm.ts';

/** How a mesh stood in the file when it was read. */
export interface MeshOrigin extends MeshLayout {
  readonly mesh: Mesh;
  /** From the file's vertices to the world. */
  readonly placement: Matrix;
}

/**
 * The glTF file that a character was read from. `origins` are in the order of `original.meshes`.
 * @example if (character.source instanceof GltfSource) patchGltf(character, character.source, context);
 */
export class GltfSource extends Source {
  constructor(
    readonly file: GltfFile,
    readonly skins: Scene['skins'],
    readonly origins: readonly MeshOrigin[],
    readonly textures: readonly Texture[],
    readonly readResource: ReadResource,
    details: SourceDetails,
  ) {
    super(details);
  }
}

/**
 * The nodes of a file, with any matrix decomposed.
 * @example const world = worldMatrices(readNodes(json));
 */
export function readNodes(json: GLTF.IGLTF): SceneNode[] {
  const parents = parentsOf(json);
  return (json.nodes ?? []).map((node, index) => ({
    name: String(node.name ?? ''),
    parent: parents[index],
    ...readConstraint(json, index),
    ...(node.matrix
      ? decompose(node.matrix)
      : {
          translation: pointAt(node.translation ?? [0, 0, 0], 0),
          rotation: node.rotation ?? NO_ROTATION,
          scale: pointAt(node.scale ?? [1, 1, 1], 0),
        }),
  }));
}

/** Extensions whose effect is in the character once it is read. */
const READ_EXTENSIONS =
  /^KHR_(draco|mesh_quant|texture_|node_visibility|animation_pointer)|^(EXT|KHR)_meshopt|^EXT_texture_/;

function listUnread({ extensionsUsed = [], cameras = [] }: GLTF.IGLTF, hidden: readonly string[]): string[] {
  const extensions = extensionsUsed.filter((name) => !READ_EXTENSIONS.test(name));
  return [
    ...unreadHidden(hidden),
    ...(cameras.length > 0 ? [counted(cameras.length, 'camera')] : []),
    ...(extensions.length > 0 ? [`the data of the extensions ${listed(extensions, 8)}`] : []),
  ];
}

function storedInverseBinds({ joints, inverseBindMatrices }: GLTF.ISkin, floats: DecodedGeometry['floats']): Matrix[] {
  const stored = inverseBindMatrices === undefined ? undefined : floats(inverseBindMatrices);
  return joints.map((_, slot) => (stored ? [...stored.subarray(16 * slot, 16 * slot + 16)] : IDENTITY));
}

/** The nodes that hold a mesh, a camera or a light. */
function occupiedNodes({ nodes = [] }: GLTF.IGLTF): Set<number> {
  const isOccupied = ({ mesh, camera, extensions }: GLTF.INode): unknown =>
    mesh !== undefined || camera !== undefined || extensions?.KHR_lights_punctual;
  return new Set(indicesWhere(nodes.length, (node) => isOccupied(nodes[node])));
}

/** `asFirst` reads by the rules of the first release: every mesh, only the skins' joints, and no animation pointers. */
function readFile(
  name: string,
  file: GltfFile,
  geometry: DecodedGeometry,
  readResource: ReadResource,
  asFirst: boolean,
): Character {
  const { json } = file;
  const { meshes: decoded, floats } = geometry;
  const nodes = readNodes(json);
  const matrices = (json.skins ?? []).map((skin) => storedInverseBinds(skin, floats));
  const skins = (json.skins ?? []).map(({ joints }, skin) => ({
    joints,
    inverseBinds: matrices[skin].map(asAffine),
    madeAffine: !matrices[skin].every(isAffine),
  }));
  const parents = nodes.map(({ parent }) => parent);
  const withFaults = (mesh: SceneMesh, blocks: MeshLayout['blocks']): SceneMesh => {
    if (!mesh.weights || mesh.skin === undefined) return mesh;
    const storageFaults = findSkinFaults(json, parents, mesh.node, blocks, matrices[mesh.skin]);
    return storageFaults.length > 0 ? { ...mesh, weights: { ...mesh.weights, storageFaults } } : mesh;
  };
  const holders = indicesWhere(nodes.length, (node) => json.nodes?.[node].mesh !== undefined);
  const shown = findShownMeshes(json);
  // A file that shows nothing is a library of meshes, and is taken whole.
  const isRead = (node: number): boolean => asFirst || shown.size === 0 || shown.has(node);
  const read = holders
    .filter(isRead)
    .map((node) => readMesh(json, node, decoded[json.nodes?.[node].mesh as number].listPrimitives()))
    .filter(({ blocks }) => blocks.length > 0);
  const hidden = holders.filter((node) => !isRead(node)).map((node) => nodes[node].name || `node ${node}`);
  const humanoidNames = readHumanoidNames(json);
  const mapped = asFirst ? [] : [...humanoidNames.keys()].filter((node) => nodes[node]);

  const { materials, textures } = readMaterials(file, readResource);
  const { character, placements } = toCharacter(name, {
    nodes,
    skins,
    meshes: read.map(({ mesh, blocks }) =>
      withFaults(shown.get(mesh.node) ? { ...mesh, lod: shown.get(mesh.node) } : mesh, blocks),
    ),
    clips: readClips(json, floats, !asFirst),
    materials,
    bareJoints: [...(skins.length === 0 ? findBareJoints(nodes, occupiedNodes(json)) : []), ...mapped],
    humanoidNames,
  });
  const origins = character.meshes.map((mesh, index) => ({
    mesh,
    blocks: read[index].blocks,
    parts: read[index].parts,
    placement: placements[index],
  }));
  const { skinproof } = (json.extras ?? {}) as { skinproof?: { skinning?: unknown } };
  const original: Character = {
    ...character,
    skinning: skinproof?.skinning === 'dual-quaternion' ? 'dual-quaternion' : undefined,
    ...(json.extensions?.VRM && !json.extensions.VRMC_vrm ? { expectedForward: [0, 0, -1] } : {}),
    notes: notesOnHidden(hidden),
  };
  const readsDifferently =
    hidden.length > 0 || mapped.length > 0 || json.extensionsUsed?.includes('KHR_animation_pointer');
  const source = new GltfSource(file, skins, origins, textures, readResource, {
    original,
    unread: listUnread(json, hidden),
    readAsFirst:
      readsDifferently && !asFirst ? (): Character => readFile(name, file, geometry, readResource, true) : undefined,
  });
  return { ...original, source };
}

/**
 * Reads a glTF or VRM file.
 * @example const hero = await readGltf('hero.glb', bytes, readResource);
 */
export async function readGltf(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Character> {
  try {
    const file = await openGltf(bytes, readResource);
    checkStructure(file);
    return readFile(name, file, await decodeGeometry(file), readResource, false);
  } catch (error) {
    // JSON of the wrong shape fails in many ways, in our code and the decoders'; all mean the same to a user.
    throw error instanceof InputError ? error : damaged(`it is not valid glTF (${(error as Error).message})`);
  }
}

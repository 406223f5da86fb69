import type { Accessor, GLTF } from '@gltf-transform/core';
import { InputError } from '../../core/errors.ts';
import { decompose, IDENTITY, type Matrix, NO_ROTATION } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { type Character, type Clip, type Mesh, type SceneNode, type Track, uniqueNames } from '../../rig/character.ts';
import type { Texture } from '../../rig/materials.ts';
import { damaged } from '../limits.ts';
import { findBareJoints, type Scene, type SceneMesh, toCharacter } from '../scene.ts';
import { readConstraint } from './constraints.ts';
import { type GltfFile, openGltf, type ReadResource } from './container.ts';
import { decodeGeometry } from './decode.ts';
import { floatsOf } from './read-attributes.ts';
import { readMaterials } from './read-materials.ts';
import type { MeshLayout } from './read-mesh.ts';
import { readMesh } from './read-mesh.ts';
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
export class GltfSource {
  constructor(
    readonly file: GltfFile,
    readonly skins: Scene['skins'],
    readonly origins: readonly MeshOrigin[],
    /** The character as it was read. */
    readonly original: Character,
    readonly textures: readonly Texture[],
    readonly readResource: ReadResource,
  ) {}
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

function readClips({ animations = [], nodes = [] }: GLTF.IGLTF, floats: (accessor: number) => Float32Array): Clip[] {
  const names = uniqueNames(
    animations.map((animation) => animation.name && String(animation.name)),
    'clip',
  );
  return animations.map(({ channels, samplers }, index) => {
    const tracks = channels.flatMap(({ target: { node, path }, sampler }): Track[] => {
      if (node === undefined || !nodes[node] || !['translation', 'rotation', 'scale', 'weights'].includes(path))
        return [];
      const { input, output, interpolation = 'LINEAR' } = samplers[sampler];
      return floats(input).length === 0
        ? []
        : [{ node, path: path as Track['path'], interpolation, times: floats(input), values: floats(output) }];
    });
    return {
      name: names[index],
      duration: tracks.reduce((end, { times }) => Math.max(end, times[times.length - 1]), 0),
      tracks,
    };
  });
}

async function readFile(name: string, file: GltfFile, readResource: ReadResource): Promise<Character> {
  const { json } = file;
  checkStructure(file);
  const root = (await decodeGeometry(file)).getRoot();
  const accessors = new Map(root.listAccessors().map((accessor) => [accessor.getName(), accessor]));
  const floats = (index: number): Float32Array => floatsOf(accessors.get(String(index)) as Accessor);
  const nodes = readNodes(json);
  const matrices = (json.skins ?? []).map(({ joints, inverseBindMatrices }) => {
    const stored = inverseBindMatrices === undefined ? undefined : floats(inverseBindMatrices);
    return joints.map((_, slot) => (stored ? [...stored.subarray(16 * slot, 16 * slot + 16)] : IDENTITY));
  });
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
  const decoded = root.listMeshes();
  const read = (json.nodes ?? [])
    .flatMap(({ mesh }, node) => (mesh === undefined ? [] : [readMesh(json, node, decoded[mesh].listPrimitives())]))
    .filter(({ blocks }) => blocks.length > 0);
  const occupied = new Set(
    (json.nodes ?? []).flatMap((node, index) =>
      node.mesh !== undefined || node.camera !== undefined || node.extensions?.KHR_lights_punctual ? [index] : [],
    ),
  );
  const { materials, textures } = readMaterials(file, readResource);
  const { character, placements } = toCharacter(name, {
    nodes,
    skins,
    meshes: read.map(({ mesh, blocks }) => withFaults(mesh, blocks)),
    clips: readClips(json, floats),
    materials,
    bareJoints: skins.length === 0 ? findBareJoints(nodes, occupied) : [],
    humanoidNames: readHumanoidNames(json),
  });
  const origins = character.meshes.map((mesh, index) => ({
    mesh,
    blocks: read[index].blocks,
    parts: read[index].parts,
    placement: placements[index],
  }));
  const { skinproof } = (json.extras ?? {}) as { skinproof?: { skinning?: unknown } };
  return {
    ...character,
    skinning: skinproof?.skinning === 'dual-quaternion' ? 'dual-quaternion' : undefined,
    source: new GltfSource(file, skins, origins, character, textures, readResource),
  };
}

/**
 * Reads a glTF or VRM file.
 * @example const hero = await readGltf('hero.glb', bytes, readResource);
 */
export async function readGltf(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Character> {
  try {
    return await readFile(name, await openGltf(bytes, readResource), readResource);
  } catch (error) {
    // JSON of the wrong shape fails in many ways, in our code and the decoders'; all mean the same to a user.
    throw error instanceof InputError ? error : damaged(`it is not valid glTF (${(error as Error).message})`);
  }
}

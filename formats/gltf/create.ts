// A new glTF file for a character that did not come from one. It has no skin: patching adds that, as for any file.
import type { GLTF } from '@gltf-transform/core';
import { decompose, IDENTITY, invert, transformPoints } from '../../core/transform.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { normalizeAll, vertexNormals } from '../../geometry/normals.ts';
import { selectTriangles } from '../../geometry/welded-mesh.ts';
import { type Character, type Clip, childrenOf, type Mesh, type SceneNode } from '../../rig/character.ts';
import { packGlb } from './container.ts';
import { ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, GltfEditor, nodeFields } from './editor.ts';

export function imageTypeOf(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0x89 && bytes[1] === 0x50) return 'image/png';
  return bytes[0] === 0xff && bytes[1] === 0xd8 ? 'image/jpeg' : undefined;
}

function addMaterial(editor: GltfEditor, { materials, look }: Mesh, index: number): number {
  const { json } = editor;
  json.materials ??= [];
  const known = json.materials.findIndex((material) => material.name === materials[index]);
  if (known >= 0) return known;
  const shading: GLTF.IMaterialPbrMetallicRoughness = {
    baseColorFactor: [...(look?.colours?.[index] ?? [0.8, 0.8, 0.8]), 1],
    metallicFactor: 0,
    roughnessFactor: 0.7,
  };
  const texture = look?.uvs && look.textures?.[index];
  const mimeType = texture?.bytes && imageTypeOf(texture.bytes);
  if (texture?.bytes && mimeType) {
    json.images = [...(json.images ?? []), { name: texture.name, mimeType, bufferView: editor.addView(texture.bytes) }];
    json.textures = [...(json.textures ?? []), { source: json.images.length - 1 }];
    shading.baseColorTexture = { index: json.textures.length - 1 };
  }
  return (
    json.materials.push({
      name: materials[index],
      pbrMetallicRoughness: shading,
      extras: texture && !mimeType ? { texture: texture.name } : undefined,
    }) - 1
  );
}

function addPositions(editor: GltfEditor, points: Float64Array): number {
  const positions = Float32Array.from(points);
  const { low, high } = boundsOf(positions);
  return editor.addAccessor(positions, 'VEC3', { target: ARRAY_BUFFER, min: [...low], max: [...high] });
}

function addMesh(editor: GltfEditor, character: Character, mesh: Mesh): number {
  const toLocal = mesh.parentJoint === undefined ? IDENTITY : invert(character.joints[mesh.parentJoint].bind);
  const turn = [...toLocal.slice(0, 12), 0, 0, 0, 1];
  const normals = normalizeAll(Float32Array.from(transformPoints(turn, mesh.look?.normals ?? vertexNormals(mesh))));
  for (let i = 0; i < normals.length; i += 3)
    if (!(normals[i] || normals[i + 1] || normals[i + 2])) normals.set([0, 1, 0], i);
  const attributes: Record<string, number> = {
    POSITION: addPositions(editor, transformPoints(toLocal, mesh.positions)),
    NORMAL: editor.addAccessor(normals, 'VEC3', { target: ARRAY_BUFFER }),
  };
  if (mesh.look?.uvs) attributes.TEXCOORD_0 = editor.addAccessor(mesh.look.uvs, 'VEC2', { target: ARRAY_BUFFER });
  const targets = mesh.morphs?.length
    ? mesh.morphs.map((read) => ({ POSITION: addPositions(editor, transformPoints(turn, read())) }))
    : undefined;
  const primitives = mesh.materials.flatMap((name, material): GLTF.IMeshPrimitive[] => {
    const corners = selectTriangles(mesh.triangles, (t) => mesh.triangleMaterials[t] === material).slice();
    if (corners.length === 0) return [];
    const indices = editor.addAccessor(corners, 'SCALAR', { target: ELEMENT_ARRAY_BUFFER });
    return [
      {
        attributes: { ...attributes },
        indices,
        targets,
        material: name ? addMaterial(editor, mesh, material) : undefined,
      },
    ];
  });
  editor.json.meshes ??= [];
  return (
    editor.json.meshes.push({
      name: mesh.name,
      primitives: primitives.length > 0 ? primitives : [{ attributes, mode: 0 }],
    }) - 1
  );
}

function addClip(editor: GltfEditor, { name, tracks }: Clip): GLTF.IAnimation {
  const inputs = new Map<Float32Array, number>();
  const samplers = tracks.map(({ path, times, values, interpolation }) => {
    if (!inputs.has(times))
      inputs.set(times, editor.addAccessor(times, 'SCALAR', { min: [times[0]], max: [times[times.length - 1]] }));
    const output = editor.addAccessor(values, path === 'rotation' ? 'VEC4' : path === 'weights' ? 'SCALAR' : 'VEC3');
    return { input: inputs.get(times) as number, output, interpolation };
  });
  return { name, samplers, channels: tracks.map(({ node, path }, sampler) => ({ sampler, target: { node, path } })) };
}

/** Returns the file, and the character with its meshes on the nodes that they have in it. */
export function createGltf(character: Character): { bytes: Uint8Array; character: Character } {
  const nodes: SceneNode[] = [...character.nodes];
  const busy = new Set([...nodes.map((node) => node.parent), ...character.joints.map((joint) => joint.node)]);
  const moved = new Set<number>();
  const meshes = character.meshes.map((mesh): Mesh => {
    const node = busy.has(mesh.node) ? nodes.length : mesh.node;
    nodes[node] = {
      name: mesh.name,
      parent: mesh.parentJoint === undefined ? -1 : character.joints[mesh.parentJoint].node,
      ...decompose(IDENTITY),
    };
    busy.add(node);
    moved.add(node);
    return { ...mesh, node };
  });
  const children = childrenOf(nodes.map((node) => node.parent));
  const json: GLTF.IGLTF = {
    asset: { version: '2.0', generator: 'skinproof' },
    scene: 0,
    scenes: [{ nodes: nodes.flatMap((node, index) => (node.parent < 0 ? [index] : [])) }],
    nodes: nodes.map((node, index) => ({
      name: node.name,
      ...nodeFields(node),
      children: children[index].length > 0 ? children[index] : undefined,
    })),
  };
  const editor = new GltfEditor({ json, buffers: [] });
  for (const mesh of meshes) (editor.json.nodes as GLTF.INode[])[mesh.node].mesh = addMesh(editor, character, mesh);
  const clips = character.clips
    .map((clip) => ({
      ...clip,
      tracks: clip.tracks.filter((track) => track.path === 'weights' || !moved.has(track.node)),
    }))
    .filter((clip) => clip.tracks.length > 0);
  if (clips.length > 0) editor.json.animations = clips.map((clip) => addClip(editor, clip));
  const binary = editor.pack();
  return { bytes: packGlb(editor.json, binary), character: { ...character, nodes, meshes } };
}
